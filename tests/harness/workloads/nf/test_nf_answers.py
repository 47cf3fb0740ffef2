"""The answers for real, tricky and synthetic alignments, on every back end and rank count."""

import json
import math
import os
from pathlib import Path

import h5py
import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[4]
QUIRKS = ROOT / "tests/data/msa/quirks"
REAL = Path(os.environ.get("SCALEMARK_SHARED_DIR", ROOT.parent / "shared")).resolve() / "data/msa"
MODBC = ROOT / "scenarios/data/modbc_paired.fasta.gz"
ROSETTAFOLD = ROOT / "scenarios/data/rosettafold_ss.a3m"


def expectations(folder):
    """(path, convention, expected) for each entry of the folder's expected.json."""
    return [
        (folder / name, convention, expected)
        for name, entry in json.loads((folder / "expected.json").read_text()).items()
        for convention, expected in entry.get("conventions", {"identity": entry}).items()
    ]


def scenario(backend, benchmarks):
    entries = [json.dumps({"workload": "nf", "backend": backend, **keys}) for keys in benchmarks]
    head = "measure: {warmup: 0, repetitions: 1}\nbenchmarks:\n"
    return head + "".join(f"  - {entry}\n" for entry in entries)


@pytest.fixture
def run_cases(run_scenario, tmp_path):
    """Runs benchmarks in one job, and returns the cases with their details."""

    def run(backend, benchmarks, **options):
        cases = run_scenario(scenario(backend, benchmarks), **options)
        with h5py.File(tmp_path / "result.h5", locking=False) as file:
            for case, stored in zip(cases, file["cases"].values(), strict=True):
                case["details"] = dict(stored["details"].attrs) if "details" in stored else {}
        return cases

    return run


def assert_answer(found, expected):
    assert (found["rows"], found["columns"]) == (expected["N"], expected["L"])
    assert found["neighbour_sum"] == expected["neighbour_sum"]
    assert found["meff"] == pytest.approx(expected["Meff"], rel=1e-10)
    assert found["nf"] == pytest.approx(expected["Nf"], rel=1e-10)


@pytest.mark.parametrize("folder", [QUIRKS, REAL], ids=["quirks", "real"])
def test_files_give_their_expected_values_on_1_and_3_ranks(run_cases, backend, folder):
    if not folder.is_dir():
        pytest.skip(f"no real alignments in {folder}; SCALEMARK_SHARED_DIR names their place")
    answers = [entry for entry in expectations(folder) if "error" not in entry[2]]
    benchmarks = [
        {"input": str(path), "convention": convention, "ranks": [1, 3]}
        for path, convention, _ in answers
    ]

    cases = run_cases(backend, benchmarks, ranks=3)

    for (_, _, expected), alone, split in zip(answers, cases[::2], cases[1::2], strict=True):
        assert (alone["status"], split["status"]) == ("ok", "ok")
        assert_answer(alone["details"], expected)
        assert (split["fingerprint"], split["details"]) == (alone["fingerprint"], alone["details"])


@pytest.mark.parametrize("ranks", [1, 3])
def test_files_without_an_answer_get_one_message(scalemark, backend, ranks):
    refusals = [entry for entry in expectations(QUIRKS) if "error" in entry[2]]
    assert len(refusals) == 5
    for path, convention, expected in refusals:
        arguments = [path, "--convention", convention, "--backend", backend, "--share-gpus"]

        done = scalemark.run("nf", *arguments, ranks=ranks, status=2)

        assert done.stdout == ""
        assert done.stderr.count(f"{path}: {expected['error']}: ") == 1
        message = done.stderr.partition(path.name)[2].splitlines()[0]
        assert all(part in message for part in expected.get("message_names", []))


def test_the_command_prints_the_answer_for_a_shipped_example(scalemark, backend):
    found = scalemark.json("nf", MODBC, "--backend", backend)

    expected = {"N": 4823, "L": 501, "neighbour_sum": 15185}
    assert_answer(found, {**expected, "Meff": 3193.79143315, "Nf": 142.688078204})
    assert found["seconds"] > 0


def test_standard_input_reaches_every_rank_and_rejected_rows_are_told(scalemark, backend):
    arguments = ["--format", "a3m", "--convention", "plmc", "--backend", backend, "--share-gpus"]

    done = scalemark.run("nf", "-", *arguments, "--json", input=ROSETTAFOLD.read_text(), ranks=2)

    expected = {"N": 422, "L": 138, "neighbour_sum": 940}
    assert_answer(json.loads(done.stdout), {**expected, "Meff": 288.600505051, "Nf": 24.5673064705})
    assert done.stderr.count("rejected 4 of 426 rows") == 1


def test_a_tie_is_decided_exactly_where_binary_fractions_fail(run_cases, backend, tmp_path):
    # 0.57 * 100 is just below 57 as a double, and 0.55 * 100 just above 55.
    rows = ["A" * 100, "A" * 57 + "C" * 43, "D" * 45 + "A" * 55]
    (tmp_path / "tie.txt").write_text("\n".join(rows))
    sums = {
        ("identity", "0.57"): 3,
        ("identity", "0.5699999999999999999"): 5,
        ("plmc", "55%"): 7,
        ("plmc", "0.5500000000000000001"): 5,
        ("identity", "1"): 3,
        ("plmc", "0"): 9,
    }
    benchmarks = [{"input": "tie.txt", "convention": c, "threshold": t} for c, t in sums]

    cases = run_cases(backend, benchmarks)

    assert [case["details"]["neighbour_sum"] for case in cases] == list(sums.values())


def test_a_family_has_one_answer_however_it_is_run(run_cases, backend):
    family = {"rows": 2100, "columns": 70, "seed": 7}
    benchmarks = [
        {**family, "ranks": [1, 2, 3, 5], "matrix": [False, True]},
        {**family, "ranks": [1, 3], "matrix": ["triangle", "device"]},
        {**family, "ranks": 1, "variant": "baseline", "matrix": True},
        {**family, "ranks": 1, "variant": "baseline"},
        {**family, "ranks": 2, "scaling": "replicated"},
        {**family, "ranks": 1, "backend": "cpu"},
        {**family, "ranks": 1, "seed": 8},
        {**family, "ranks": 4, "scaling": "weak"},
    ]

    *same, reseeded, grown = run_cases(backend, benchmarks, ranks=5)

    assert {(case["status"], case["fingerprint"]) for case in same} == {
        ("ok", same[0]["fingerprint"])
    }
    assert all(("matrix" in case["stages"]) == bool(case["parameters"]["matrix"]) for case in same)
    assert {case["parameters"]["matrix"] for case in same} == {False, True, "triangle", "device"}
    assert reseeded["fingerprint"] != same[0]["fingerprint"]
    assert grown["details"]["rows"] == 4200
    assert len({case["details"]["meff"] for case in same}) == 1


def test_gpus_that_gather_the_rows_have_the_answer_of_one(run_cases, gpu):
    # With how many times the rows are sent, where no two ranks face each other in the ring.
    benchmarks = [
        ({"rows": 80_000, "columns": 700, "ranks": [1, 3]}, 1),
        ({"rows": 9000, "columns": 500, "ranks": [1, 3], "matrix": "device"}, 2),
        ({"rows": 40_001, "columns": 120, "ranks": [1, 4], "convention": "nongap"}, None),
        ({"rows": 300, "columns": 15_000, "ranks": [1, 4]}, None),
    ]

    cases = run_cases("cuda", [keys for keys, _ in benchmarks], ranks=4)

    for keys, copies in benchmarks:
        alone, split = (case for case in cases if case["details"]["rows"] == keys["rows"])
        assert split["fingerprint"] == alone["fingerprint"]
        assert split["details"]["meff"] == alone["details"]["meff"]
        if copies is not None:
            assert split["demands"]["all_to_all"] == copies * keys["rows"] * keys["columns"]


def test_meff_is_the_correctly_rounded_sum_of_the_weights(scalemark, backend, tmp_path):
    path = tmp_path / "weights.npy"

    found = scalemark.json("nf", MODBC, "--backend", backend, "--weights", path)

    assert found["meff"] == math.fsum(np.load(path))


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"input": "absent.a3m"}, "absent.a3m: cannot open it"),
        ({"input": str(QUIRKS / "ragged.fasta")}, "ragged: row 3"),
        ({"input": str(ROSETTAFOLD), "rows": 5}, "cannot go with an input"),
        ({"rows": 5, "threshold": 80}, "80%"),
        ({"rows": 2**31}, "2147483647"),
        ({}, "needs an alignment"),
    ],
)
def test_a_bad_benchmark_is_refused_before_anything_runs(scalemark, tmp_path, keys, cause):
    path = tmp_path / "bad.yaml"
    path.write_text(scenario("cpu", [{"rows": 10}, keys]))

    done = scalemark.run("run", path, "-o", tmp_path / "result.h5", status=2)

    assert cause in done.stderr
    assert "bad.yaml:4" in done.stderr
    assert list(tmp_path.iterdir()) == [path]
