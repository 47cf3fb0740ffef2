"""A plot's transfers run beside its work."""

import h5py

# Every transfer takes a minute, so it outlasts whatever work runs beside it.
MACHINE = """
ranks_per_node: 2
within_node:
  all_to_all: {rate: 1 GB/s, latency: 60 s}
"""
SCENARIO = """
measure: {warmup: 0, repetitions: 1}
benchmarks:
  - {workload: plot, k: 22, bucket_bits: 17, sink: discard, backend: cpu, threads: 1, ranks: 2}
"""


def spans_of(path):
    """Each has a rank, a kind, a stage, a begin and an end."""
    with h5py.File(path) as file:
        (case,) = file["cases"].values()
        timeline = {name: data[:] for name, data in case["timeline"].items()}
    kinds, stages = (timeline[f"{of}_names"][timeline[of]] for of in ("kind", "stage"))
    columns = timeline["rank"], kinds, stages, timeline["begin_ns"], timeline["end_ns"]
    return list(zip(*columns, strict=True))


def test_every_transfer_but_one_has_work_beside_it(run_scenario, tmp_path):
    (tmp_path / "machine.yaml").write_text(MACHINE)

    run_scenario(SCENARIO, "--rehearse", tmp_path / "machine.yaml", ranks=2)

    # A transfer begins with its slower rank, when the other may have run out of work.
    spans = spans_of(tmp_path / "result.h5")
    work = [(stage, begin) for _, kind, stage, begin, _ in spans if kind == b"work"]
    beside = [
        {stage for stage, at in work if begin <= at < end}
        for rank, kind, _, begin, end in spans
        if (rank, kind) == (0, b"all_to_all")
    ]
    idle = beside.index(set())  # The first round's part of the last slice.
    slices, rounds = beside[:idle], beside[idle + 1 :]
    assert slices and all(stages == {b"table1"} for stages in slices)
    assert all(rounds) and b"match" in rounds[0] and rounds[-1] == {b"table2"}
    assert rounds.count({b"match", b"table2"}) >= 2


def test_gpus_on_two_nodes_repeat_work_and_keep_the_answer(run_scenario, tmp_path, gpu):
    between_nodes = "between_nodes:\n  all_to_all: {rate: 1 GB/s, latency: 1 s}\n"
    (tmp_path / "machine.yaml").write_text(MACHINE + between_nodes)
    scenario = """
    measure: {warmup: 0, repetitions: 1}
    benchmarks:
      - {workload: plot, k: 27, sink: discard, backend: cuda, ranks: [1, 2, 4]}
    """

    cases = run_scenario(scenario, "--rehearse", tmp_path / "machine.yaml", ranks=4)

    assert [case["details"]["repeating_nodes"] for case in cases] == [1, 1, 2]
    assert len({case["fingerprint"] for case in cases}) == 1
