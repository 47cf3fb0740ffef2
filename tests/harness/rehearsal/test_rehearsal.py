"""`run --rehearse`, and the timelines that every run stores."""

import os
import re
import subprocess

import h5py
import numpy as np
import pytest

MACHINE = """\
name: test rig
ranks_per_node: 2
within_node:
  all_to_all: {rate: 1 MB/s, latency: 1 s}
  all_reduce: {rate: 2 MB/s, latency: 10 s}
between_nodes:
  all_to_all: {rate: 800 kb/s, latency: 2 s}
  all_reduce: {rate: 1 MB/s, latency: 100 s}
"""
ONCE = "measure: {warmup: 0, repetitions: 1}\nbenchmarks:\n"


@pytest.fixture
def machine(tmp_path):
    """Its links are so slow that the work's own time does not matter."""
    (tmp_path / "rig.yaml").write_text(MACHINE)
    return tmp_path / "rig.yaml"


def timelines(path):
    with h5py.File(path) as file:
        return [
            {name: data[:] for name, data in case["timeline"].items()}
            | dict(case["timeline"].attrs)
            | {"rank_seconds": case["rank_seconds"][:], "samples": case["samples"][:]}
            for case in file["cases"].values()
        ]


def of_kind(timeline, *kinds):
    return np.isin(timeline["kind_names"][timeline["kind"]], [kind.encode() for kind in kinds])


def test_all_workloads_keep_their_answers(run_scenario, machine, backend):
    scenario = ONCE + "".join(
        f"- {{workload: {workload}, backend: {backend}, threads: 1, ranks: [1, 3]}}\n"
        for workload in [
            "pow, difficulty: 10, searches: 2",
            "plot, k: 16, bucket_bits: 12, sink: discard",
            "nf, rows: 700, columns: 60",
            "precommit2, nodes: 512",
        ]
    )

    cases = run_scenario(scenario, "--rehearse", machine, ranks=3)

    assert [case["status"] for case in cases] == ["ok"] * 8
    for alone, three in zip(cases[::2], cases[1::2], strict=True):
        assert alone["fingerprint"] == three["fingerprint"]
        assert alone["samples"][0] < 2 < three["samples"][0]
    for case in cases:
        assert "rehearsed" in case["flags"]
        assert not {"shared-gpu", "oversubscribed"} & set(case["flags"])


def test_the_links_decide_the_time_of_the_ceilings(run_scenario, machine):
    scenario = ONCE + (
        "- {workload: ceilings, resource: [all_to_all, all_reduce], bytes: 600kB, backend: cpu, "
        "ranks: [2, 4]}\n"
    )

    cases = run_scenario(scenario, "--rehearse", machine, ranks=4)

    per_operation = {
        (case["parameters"]["resource"], case["ranks"]): case["samples"][0] / 20 for case in cases
    }
    assert per_operation == pytest.approx(
        {
            ("all_to_all", 2): 1 + 0.6,
            ("all_to_all", 4): 2 + 0.4 / 0.1,
            ("all_reduce", 2): 10 + 0.6 / 2,
            ("all_reduce", 4): 100 + 0.6 * 1.5,
        },
        rel=0.01,
    )


def test_a_vote_costs_the_latency_of_the_hosts_and_not_that_of_a_sum(run_scenario, machine):
    scenario = ONCE + "- {workload: ceilings, resource: collective, backend: cpu, ranks: [2, 3]}\n"
    machine.write_text(MACHINE.replace("between", "  collective: {latency: 3 s}\nbetween"))

    within, between = run_scenario(scenario, "--rehearse", machine, ranks=3)

    assert within["samples"][0] / 200 == pytest.approx(3, rel=0.01)
    assert between["samples"][0] / 200 == pytest.approx(100, rel=0.01)


def test_the_ranks_take_turns_and_each_is_timed_alone(run_probe, machine, tmp_path):
    (case,) = run_probe("{backend: cpu, ranks: 2, sleep_ms: 20, fault: alone}",
                        "--rehearse", str(machine), ranks=2, cwd=tmp_path)  # fmt: skip

    assert case["status"] == "ok" and 10.02 < case["samples"][0] < 12
    assert not case.get("series")
    (together,) = run_probe("{backend: cpu, ranks: 2, sleep_ms: 500, fault: alone}",
                            ranks=2, status=1, cwd=tmp_path)  # fmt: skip
    assert "not alone" in together["reason"]


@pytest.mark.parametrize("rank", [0, 1, 2])
def test_a_failure_in_one_turn_ends_the_case_alone(run_probe, machine, rank):
    cases = run_probe(f"{{backend: cpu, ranks: 3, fault: [throw, none], fault_rank: {rank}}}",
                      "--rehearse", str(machine), ranks=3, status=1)  # fmt: skip

    assert [case["status"] for case in cases] == ["failed", "ok"]
    assert f"rank {rank} on" in cases[0]["reason"] and "rehearsed" in cases[0]["flags"]


def test_what_it_cannot_predict_is_skipped(run_probe, machine, tmp_path):
    machine.write_text(MACHINE.partition("between_nodes")[0])

    on_disk, too_wide, replicas = run_probe(
        f"{{backend: cpu, ranks: 2, folder: {tmp_path}/files, disk: 1MB}}",
        "{backend: cpu, ranks: 3}",
        "{backend: cpu, ranks: 3, scaling: replicated}",
        "--rehearse", str(machine), ranks=3,
    )  # fmt: skip

    assert "file system" in on_disk["reason"] and "no link between nodes" in too_wide["reason"]
    assert replicas["status"] == "ok" and replicas["samples"][0] < 1


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1 MB/s, latency: 1 s", "1 MB/s, latency: 5", r"rig.yaml:4: .*needs a unit"),
        ("800 kb/s", "50", r"rig.yaml:7: .*not a rate"),
        ("ranks_per_node: 2", "rank_per_node: 2", "did you mean 'ranks_per_node'"),
        ("ranks_per_node: 2", "ranks_per_node: 2\nports_per_node: 3", "rig.yaml:3: ports_per_node"),
        ("between", "  collective: {rate: 1 MB/s}\nbetween", "rig.yaml:6: .*rate"),
        (", latency: 10 s", "", "rig.yaml:5: 'latency' is missing"),
    ],
)
def test_a_bad_machine_is_refused_with_its_line(scalemark, source_root, machine, old, new, message):
    machine.write_text(MACHINE.replace(old, new))
    output = machine.with_name("result.h5")

    done = scalemark.run(
        "run", source_root / "scenarios/quick.yaml", "--rehearse", machine, "-o", output, status=2
    )

    assert re.search(message, done.stderr) and not output.exists()


def test_a_measured_file_is_not_continued_as_a_rehearsal(run_probe, probe, machine, tmp_path):
    run_probe("{backend: cpu}")
    run = ["run", tmp_path / "scenario.yaml", "--rehearse", machine, "-o"]

    assert "--rehearse" in probe.run(*run, tmp_path / "result.h5", "--resume", status=2).stderr
    probe.run(*run, machine, "--force", status=2)
    assert machine.read_text() == MACHINE


def test_measured_ceilings_serve_as_a_machine(run_scenario, scalemark, tmp_path):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("needs two cores")
    scenario = ONCE + "- {workload: ceilings, resource: all_to_all, backend: cpu, threads: 1, "
    scenario += "ranks: 2, bytes: [64, 1MB]}\n"
    scenario += "- {workload: ceilings, resource: collective, backend: cpu, threads: 1, ranks: 2}\n"
    # Twenty operations take at least a second, whatever else the machine is doing.
    slow = {"LD_PRELOAD": str(scalemark.path.with_name("libslow_link.so"))}
    slow |= {
        "SLOW_LINK_BYTES_PER_SECOND": "2e7",
        "ASAN_OPTIONS": "verify_asan_link_order=0:detect_leaks=0",
    }
    measured = run_scenario(scenario, ranks=2, env=slow)
    cluster = (tmp_path / "result.h5").rename(tmp_path / "cluster.h5")

    rehearsed = run_scenario(scenario, "--rehearse", cluster, ranks=2)

    assert measured[1]["samples"][0] >= 1
    assert rehearsed[1]["samples"][0] == pytest.approx(measured[1]["samples"][0], rel=0.2)
    latency = re.search(r"collective after (\S+) us", rehearsed[2]["rehearsal"]["links"])[1]
    assert float(latency) * 200e-6 == pytest.approx(measured[2]["samples"][0], rel=1e-3)
    again = ["run", tmp_path / "scenario.yaml", "-o", tmp_path / "again.h5", "--rehearse"]
    refusal = scalemark.run(*again, tmp_path / "result.h5", ranks=2, status=2).stderr
    assert "does not describe a machine" in refusal


@pytest.mark.parametrize("is_rehearsed", [False, True])
def test_a_timeline_accounts_for_the_median_sample(
    run_scenario, machine, tmp_path, backend, is_rehearsed
):
    scenario = "measure: {warmup: 0, repetitions: 3}\nbenchmarks:\n"
    scenario += (
        f"- {{workload: plot, k: 16, bucket_bits: 12, sink: discard, backend: {backend}, ranks: 3}}"
    )

    (case,) = run_scenario(scenario, *["--rehearse", machine] * is_rehearsed, ranks=3)

    (timeline,) = timelines(tmp_path / "result.h5")
    assert timeline["samples"][timeline["repetition"]] == np.median(timeline["samples"])
    seconds = (
        (timeline["end_ns"] - timeline["begin_ns"])
        / 1e9
        * of_kind(timeline, "work", "copy", "wait")
    )
    assert np.bincount(timeline["rank"], seconds) == pytest.approx(
        timeline["rank_seconds"][timeline["repetition"]], abs=1e-6
    )
    row, first_peer, peers, sent = timeline["peers"].T
    assert sent.sum() == timeline["bytes"][of_kind(timeline, "all_to_all")].sum()
    assert sent.sum() == case["demands"]["all_to_all"]
    assert (peers == 1).all() and (first_peer != timeline["rank"][row]).all()
    wait, awaited = timeline["waits"].T
    assert of_kind(timeline, "wait")[wait].all() and of_kind(timeline, "all_to_all")[awaited].any()
    assert (timeline["rank"][wait] == timeline["rank"][awaited]).all()


def test_a_timeline_shows_the_writes(run_scenario, tmp_path):
    run_scenario(
        ONCE + "- {workload: plot, k: 16, bucket_bits: 12, backend: cpu, sink: file, folder: .}"
    )

    (timeline,) = timelines(tmp_path / "result.h5")
    assert timeline["bytes"][of_kind(timeline, "file")].sum() >= 2**16 * 4


def test_cases_and_stages_are_nvtx_ranges(probe):
    listener = probe.path.with_name("libnvtx_listener.so")
    if b"InitializeInjectionNvtx2" not in listener.read_bytes():
        pytest.skip("built without NVTX")

    log = probe.run(
        "probe", "--backend", "cpu", env={"NVTX_INJECTION64_PATH": str(listener)}
    ).stderr

    case, *rest = re.findall(r"^nvtx (.*)", log, re.M)
    assert case.startswith("push probe") and rest == ["push add", "pop", "pop"]


@pytest.mark.parametrize(
    ("gpus", "rehearses"), [([], False), (["a", "a"], True), (["a", "b"], False)]
)
def test_make_run_rehearses_on_one_gpu(source_root, tmp_path, gpus, rehearses):
    ranks = ",".join(f'{{"gpu":{{"uuid":"GPU-{gpu}"}}}}' for gpu in gpus)
    (tmp_path / "mpirun").write_text(f"#!/bin/sh\necho '{ranks}' \"$@\"\n")
    (tmp_path / "mpirun").chmod(0o755)

    command = subprocess.check_output(
        [source_root / "cmake/first-run", "program", "out.h5"],
        env=os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"},
        text=True,
    )

    assert ("--rehearse" in command) == rehearses and "program run" in command
