"""--only, --skip, --redo, repeating a result, and a command's repetitions."""

import json
import random
import signal
import statistics

import pytest

#: Each run prints the number in the file `time`, after running the file `hook`.
SCENARIO = """
measure: {warmup: 0, repetitions: 1}
benchmarks:
- workload: command
  label: P
  run: [sh, -c, 'n={n}; . ./hook; cat time']
  with: {n: 1..4}
  seconds: '.+'
"""
AXES = {"difficulty": [3, 4, 5, 6], "prefix": ["a", "A", "b, c=d"], "ranks": [1, 2, 4]}


class Study:
    def __init__(self, scalemark, folder):
        self.scalemark, self.folder = scalemark, folder
        (folder / "s.yaml").write_text(SCENARIO)

    def run(self, seconds, *arguments, source="s.yaml", hook="", **options):
        (self.folder / "time").write_text(str(seconds))
        (self.folder / "hook").write_text(hook)
        return self.scalemark.run("run", source, *arguments, cwd=self.folder, **options)

    def times(self, name="r.h5"):
        cases = self.scalemark.export(self.folder / name)
        return {case["parameters"]["n"]: case["median_seconds"] for case in cases}

    def notes(self):
        return self.scalemark.run("show", self.folder / "r.h5").stderr


@pytest.fixture
def study(scalemark, tmp_path):
    return Study(scalemark, tmp_path)


@pytest.fixture
def plan(scalemark, tmp_path):
    benchmarks = [{"workload": "pow", **AXES}, {"workload": "plot", "k": 20, "bucket_bits": 16}]
    (tmp_path / "p.yaml").write_text(json.dumps({"benchmarks": benchmarks}))
    return lambda *words, **options: scalemark.run(
        "plan", tmp_path / "p.yaml", "--ranks", 4, "--json", *words, **options
    )


def indices(done):
    return [case["index"] for case in json.loads(done.stdout)]


def test_filters_select_what_their_conditions_say(plan):
    generator = random.Random(3)
    cases = [
        {"difficulty": difficulty, "prefix": prefix, "ranks": ranks}
        for difficulty in AXES["difficulty"]
        for prefix in AXES["prefix"]
        for ranks in AXES["ranks"]
    ] + [{"ranks": 4}]

    def condition():
        keys = generator.sample(sorted(AXES), generator.randint(1, 3))
        return {key: generator.sample(AXES[key], generator.randint(1, 2)) for key in keys}

    def text(wanted):
        return ",".join(
            f"{key}=" + ",".join(str(value).replace(",", "\\,") for value in values)
            for key, values in wanted.items()
        )

    def fits(case, conditions):
        return any(all(case.get(key) in one[key] for key in one) for one in conditions)

    for _ in range(15):
        only, skip = ([condition() for _ in range(generator.randint(0, 2))] for _ in range(2))
        expected = [
            index
            for index, case in enumerate(cases)
            if (not only or fits(case, only)) and not fits(case, skip)
        ]
        words = [f"--only={text(one)}" for one in only] + [f"--skip={text(one)}" for one in skip]
        done = plan(*words, status=0 if expected else 2)
        assert not expected or indices(done) == expected, words


def test_values_are_written_as_in_a_scenario(plan):
    assert indices(plan("--only", "workload=PLOT, k=2e1, sync=yes, sink=File")) == [36]
    assert indices(plan("--only", "difficulty=5..9,ranks=2^2,prefix=a")) == [20, 29]
    assert "matches no case" in plan("--skip", "ranks=8").stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--only", "dificulty=3"], "did you mean 'difficulty'?"),
        (["--skip", "dificulty=3"], "did you mean 'difficulty'?"),
        (["--only", "difficulty=9"], "the values of difficulty are 3, 4, 5, 6"),
        (["--only", "workload=plot,difficulty=3"], "no case has them together"),
        (["--only", "plot"], "write key=value"),
        (["--only", "k=20,"], "write key=value"),
        (["--skip", "ranks=1..4"], "leaves no case"),
    ],
)
def test_a_mistaken_filter_is_refused(plan, words, message):
    assert message in plan(*words, status=2).stderr


def test_pieces_add_up_in_one_file(study):
    study.run(1, "-o", "r.h5", "--only", "n=1..3", "--skip", "n=2")
    assert (study.times(), study.notes()) == ({1: 1, 3: 1}, "")

    study.run(2, "-o", "r.h5", "--resume", "--only", "n=3,4")
    study.run(3, "-o", "r.h5", "--resume")

    assert study.times() == {1: 1, 2: 3, 3: 1, 4: 2}


def test_redo_replaces_only_the_matching_measurements(study):
    study.run(1, "-o", "r.h5", "--skip", "n=4")

    study.run(2, "-o", "r.h5", "--redo", "n=2..4")
    failed = study.run(3, "-o", "r.h5", "--redo", "n=1,2", hook="[ $n = 1 ] || exit 9", status=1)

    assert (study.times(), study.notes()) == ({1: 3, 2: 2, 3: 2}, "")
    assert "the file keeps the earlier measurement" in failed.stderr
    before = (study.folder / "r.h5").read_bytes()
    for words, message in [
        (["-o", "r.h5", "--redo", "n=4"], "holds none that match"),
        (["-o", "r.h5", "--redo", "n=1", "--force"], "give one of them"),
        (["-o", "new.h5", "--redo", "n=1"], "holds no results"),
    ]:
        assert message in study.run(5, *words, status=2).stderr
    assert (study.folder / "r.h5").read_bytes() == before


def test_a_killed_redo_loses_nothing(study):
    study.run(1, "-o", "r.h5")
    kill_the_job = "[ $n != 3 ] || kill -9 $(cut -d' ' -f4 /proc/$PPID/stat)"

    study.run(2, "-o", "r.h5", "--redo", "n=2..4", hook=kill_the_job, status=-signal.SIGKILL)
    assert study.times() == {1: 1, 2: 2, 3: 1, 4: 1}

    study.run(3, "--redo", "n=3", "--trust", source="r.h5")
    assert (study.times(), study.notes()) == ({1: 1, 2: 2, 3: 3, 4: 1}, "")


def test_a_result_starts_its_programs_only_when_trusted(study, scalemark):
    study.run(1, "-o", "r.h5", "--set", "n=5..7", "--skip", "n=6")
    (study.folder / "s.yaml").unlink()

    refused = study.run(2, "-o", "again.h5", source="r.h5", hook="touch ran", status=2)
    assert "sh -c 'n=7; . ./hook; cat time'" in refused.stderr and "--trust" in refused.stderr
    assert not {"ran", "again.h5"} & {path.name for path in study.folder.iterdir()}

    scalemark.run("run", study.folder / "r.h5", "-o", study.folder / "again.h5", "--trust")
    assert study.times("again.h5") == {5: 2, 7: 2}
    replacing = study.run(3, "-o", "r.h5", "--force", "--trust", source="r.h5", status=2)
    assert "input" in replacing.stderr


@pytest.mark.parametrize(
    ("output", "is_edited", "is_found"),
    [("a/r.h5", True, True), ("a/b/r.h5", False, True), ("a/b/r.h5", True, False)],
)
def test_another_file_of_the_same_name_far_above_is_not_the_scenario(
    study, scalemark, output, is_edited, is_found
):
    study.run(1, "-o", output)
    result = study.folder / output
    (study.folder / "s.yaml").write_text(SCENARIO + "# Another.\n" * is_edited)

    refused = scalemark.run("run", result, "-o", study.folder / "again.h5", status=2)

    folder = refused.stderr.split("directory:")[1].splitlines()[0].strip()
    assert folder == str(study.folder if is_found else result.parent)


def test_a_result_without_programs_needs_no_trust_unless_it_forces(
    run_scenario, scalemark, tmp_path
):
    plot = "{workload: plot, k: 16, bucket_bits: 12, backend: cpu, sink: discard}"
    [first] = run_scenario(f"measure: {{repetitions: 1}}\nbenchmarks: [{plot}]")
    repeat = ["run", tmp_path / "result.h5", "-o", tmp_path / "again.h5", "--force"]

    scalemark.run(*repeat)
    forced = scalemark.run(*repeat, "--set", "force=true", status=2)

    [second] = scalemark.export(tmp_path / "again.h5")
    assert (second["case_id"], second["fingerprint"]) == (first["case_id"], first["fingerprint"])
    assert second["samples"] != first["samples"]
    assert "may replace existing files" in forced.stderr


def test_a_command_repeats_and_prints_the_median(scalemark, source_root, tmp_path):
    words = ["plot", "-k", 16, "--bucket-bits", 12, "--backend", "cpu", "--folder", tmp_path]
    words += ["--plot-id", "ab" * 32]
    once = scalemark.json(*words)
    often = scalemark.json(*words, "--repetitions", 7, "--warmup", 2)

    assert len(often["samples"]) == 7 and "samples" not in once
    assert often["seconds"] == statistics.median(often["samples"])
    assert often["ci95_seconds"] == [min(often["samples"]), max(often["samples"])]
    assert (often["fingerprint"], often["path"]) == (once["fingerprint"], once["path"])
    alignment = source_root / "scenarios/data/rosettafold_ss.a3m"
    many = scalemark.run("nf", alignment, alignment, "--warmup", 1, status=2)
    assert "need a single input" in many.stderr
