"""submit, the job scripts and doctor on a real Slurm of two nodes."""

import json
import os

import h5py
import private_slurm
import pytest

LAUNCHERS = ["srun --mpi=pmix", "mpirun"]
AWKWARD = "a b 'c' \"d\" $(touch x) `touch x` $HOME %j #e; *"
QUICK = """
name: scaling
measure: {warmup: 0, repetitions: 2}
benchmarks:
  - {workload: probe, backend: cpu, threads: 1, ranks: doubling, folder: shared}
"""
# The second case lasts long enough for a signal to meet it.
SLOW = """
name: slow
measure: {warmup: 0, repetitions: 12}
benchmarks:
  - {workload: probe, backend: cpu, threads: 1, sleep_ms: [0, 250]}
"""


@pytest.fixture(scope="module")
def slurm():
    if reason := private_slurm.obstacle():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"no Slurm: {reason}")
    with private_slurm.running_cluster() as cluster:
        yield cluster


@pytest.fixture
def submit(slurm, probe, tmp_path):
    """Runs `submit` in tmp_path. Jobs that a test leaves are cancelled, and its logs shown."""

    def run(scenario, *arguments, status=0, env=None, **site):
        (tmp_path / "scenario.yaml").write_text(scenario)
        (tmp_path / "site.yaml").write_text(json.dumps({"gpus_per_node": 2, "time": 10} | site))
        words = ["submit", "scenario.yaml", "--site", "site.yaml", *arguments]
        return slurm.run(probe.path, *words, cwd=tmp_path, status=status, env=env)

    yield run
    for job in slurm.queue():
        slurm.run("scancel", job)
    for log in tmp_path.rglob("*.log"):
        print(log.name, log.read_text(), sep="\n")


def job_numbers(submitted):
    return [line.split()[0] for line in submitted.stdout.splitlines()]


def hosts_by_attempt(path):
    with h5py.File(path) as file:
        return [list(attempt["ranks/host"].asstr()) for attempt in file["attempts"].values()]


def wait_for_slow_case(slurm, folder, attempt=1):
    def has_begun():
        starts = "".join(log.read_text() for log in folder.glob("slow-n*.log")).count("to run")
        return starts == attempt and any(folder.rglob("slow-n*.h5"))

    slurm.wait_until(has_begun, "the slow case")


def restart_at_once(slurm, job):
    """Slurm holds a requeued job for two minutes, and cannot restart it in the same second."""
    requeued = slurm.wait_for_end(job)
    assert (requeued["JobState"], requeued["Restarts"]) == ("PENDING", "1")
    # The next start reuses the step's number, and with it the files of a daemon that lingers.
    slurm.wait_until(lambda: not any(slurm.folder.glob(f"n?/*.{job}.0")), "the step's files to go")
    slurm.run("scontrol", "update", f"job={job}", "StartTime=now+2")
    slurm.wait_until(lambda: slurm.job(job)["JobState"] != "PENDING", "the restart")


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_submit_leads_to_results_and_a_report(slurm, submit, scalemark, tmp_path, launcher):
    folder, scratch = tmp_path / AWKWARD, tmp_path / f"scratch \\ {AWKWARD}".replace("$", "$ ")
    folder.mkdir()
    submitted = submit(
        QUICK,
        *["--nodes", "1,2", "-o", AWKWARD, "--set", f"label={AWKWARD}"],
        launcher=launcher,
        partition="gpu",
        cpus_per_rank=2,
        scratch=str(scratch),
        directives=[f"--comment={AWKWARD} \\"],
    )

    jobs = job_numbers(submitted)
    assert [slurm.wait_for_end(job)["JobState"] for job in jobs] == ["COMPLETED"] * 3
    comment = slurm.run("squeue", "--noheader", "--states=all", "--format=%k", "--job", jobs[0])
    assert comment.stdout == f"{AWKWARD} \\\n"
    assert hosts_by_attempt(folder / "scaling-n2.h5") == [["n1", "n1", "n2", "n2"]]
    cases = scalemark.export(folder / "scaling-n2.h5")
    assert [(case["ranks"], case["status"]) for case in cases] == [(1, "ok"), (4, "ok")]
    assert [case["ranks"] for case in scalemark.export(folder / "scaling-n1.h5")] == [1, 2]
    assert {case["parameters"]["label"] for case in cases} == {AWKWARD}
    assert "scaling-n1.h5" in (folder / "report/index.html").read_text()
    assert (folder / f"scaling-n2-{jobs[1]}.log").exists()
    assert not list(scratch.iterdir()) and not list(tmp_path.rglob("x"))


def test_the_report_pools_the_launches_of_a_study(slurm, submit, scalemark, tmp_path):
    jobs = job_numbers(submit(QUICK, "--launches", "2", "-o", "out"))

    assert [slurm.wait_for_end(job)["JobState"] for job in jobs] == ["COMPLETED"] * 3
    pooled = scalemark.export(tmp_path / "out", "--pool")
    assert [(case["ranks"], case["launches"]) for case in pooled] == [(1, 2), (2, 2)]
    assert "pooled 2 launches" in (tmp_path / "out/report/index.html").read_text()


def write_program(path, body):
    path.write_text(f"#!/bin/bash\n{body}\n")
    path.chmod(0o755)


@pytest.mark.parametrize("launcher", [*LAUNCHERS, "./ibrun"])
def test_a_warned_job_requeues_and_finishes(slurm, submit, scalemark, tmp_path, launcher):
    # A site's own launcher: a script that neither passes on signals nor the ranks' status.
    write_program(tmp_path / "ibrun", 'mpirun -n "$SLURM_NTASKS" --bind-to none "$@" || exit 1')
    job, report = job_numbers(submit(SLOW, "--nodes", "2", "-o", "out", launcher=launcher))
    slurm.run("scontrol", "hold", report)
    wait_for_slow_case(slurm, tmp_path / "out")

    slurm.run("scancel", "--batch", "--signal=USR1", job)
    restart_at_once(slurm, job)

    assert slurm.job(report)["Dependency"] == f"afterany:{job}(unfulfilled)"
    assert slurm.wait_for_end(job)["JobState"] == "COMPLETED"
    output = tmp_path / "out/slow-n2.h5"
    assert [case["status"] for case in scalemark.export(output)] == ["ok", "ok"]
    assert hosts_by_attempt(output) == [["n1", "n1", "n2", "n2"]] * 2
    assert "1 cases to run of 2" in (tmp_path / f"out/slow-n2-{job}.log").read_text()


def test_a_printed_script_requeues_no_more_than_allowed(slurm, submit, scalemark, tmp_path):
    script = submit(SLOW, "--dry-run", requeues=1).stdout
    job = slurm.run("sbatch", "--parsable", input=script, cwd=tmp_path).stdout.strip()

    wait_for_slow_case(slurm, tmp_path)
    slurm.run("scancel", "--batch", "--signal=TERM", job)
    restart_at_once(slurm, job)
    wait_for_slow_case(slurm, tmp_path, attempt=2)
    slurm.run("scancel", "--batch", "--signal=USR1", job)

    ended = slurm.wait_for_end(job)
    assert (ended["JobState"], ended["ExitCode"], ended["Restarts"]) == ("FAILED", "75:0", "1")
    assert [case["status"] for case in scalemark.export(tmp_path / "results/slow")] == ["ok"]


def test_the_time_limit_itself_warns_in_time(slurm, submit, tmp_path, long_tests):
    job, _ = job_numbers(submit(SLOW, "-o", "out", "--time=1", "--set", "measure.repetitions=400"))

    assert slurm.wait_for_end(job)["Restarts"] == "1"
    assert "stopped by a signal" in (tmp_path / f"out/slow-n1-{job}.log").read_text()


def test_a_cancelled_job_stays_cancelled_and_keeps_its_cases(slurm, submit, scalemark, tmp_path):
    job, report = job_numbers(submit(SLOW, "-o", "out"))
    wait_for_slow_case(slurm, tmp_path / "out")

    slurm.run("scancel", report, job)

    ended = slurm.wait_for_end(job)
    assert (ended["JobState"], ended["Restarts"]) == ("CANCELLED", "0")
    assert [case["status"] for case in scalemark.export(tmp_path / "out")] == ["ok"]


@pytest.mark.parametrize(
    ("nodes", "site"), [("1,3", {}), ("1", {"gpus_per_node": 3}), ("1", {"partition": "none"})]
)
def test_nothing_is_queued_if_one_job_could_never_start(slurm, submit, tmp_path, nodes, site):
    before = slurm.queue()
    refused = submit(QUICK, "--nodes", nodes, status=2, **site)
    assert "nothing was submitted, since Slurm refuses" in refused.stderr
    assert set(slurm.queue()) <= set(before)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["scenario.yaml", "site.yaml"]


def test_the_users_shell_does_not_change_the_job(slurm, submit, scalemark, tmp_path):
    shell = {
        "SBATCH_PARTITION": "debug",
        "SBATCH_TIMELIMIT": "5",
        "SBATCH_JOB_NAME": "other",
        "SBATCH_GRES": "gpu:1",
        "SBATCH_ARRAY_INX": "1-3",
        "SBATCH_NO_REQUEUE": "1",
        "SBATCH_ACCOUNT": "lab",
        "SLURM_MPI_TYPE": "pmix",  # As a site's MPI module may set it. This one must stay.
        # As in a shell that is itself part of a job.
        "SLURM_NTASKS": "1",
        "SLURM_GPUS_PER_TASK": "2",
        "SRUN_CPUS_PER_TASK": "4",
    }
    site = {"partition": "gpu", "gpu_request": "gpus-per-node", "mpi_plugin": "default"}
    submitted = submit(QUICK, "--time=2h", "-o", "out", env=shell, **site)
    job, report = job_numbers(submitted)
    slurm.run("scancel", report)

    ended = slurm.wait_for_end(job)
    assert "ignored: SBATCH_ARRAY_INX, SBATCH_GRES," in submitted.stderr
    assert "ArrayJobId" not in ended
    assert ended["TresPerNode"] in ("gres:gpu:2", "gres/gpu:2")
    keys = ["JobState", "JobName", "Partition", "TimeLimit", "Requeue", "Account"]
    assert [ended[key] for key in keys] == [
        "COMPLETED",
        "scaling-n1",
        "gpu",
        "02:00:00",
        "1",
        "lab",
    ]
    assert hosts_by_attempt(tmp_path / "out/scaling-n1.h5") == [["n1", "n1"]]


def test_ranks_get_the_profiles_variables_under_export_none(slurm, submit, tmp_path):
    write_program(tmp_path / "wrapper", f'echo "$SETTING" >>{tmp_path}/seen; exec "$@"')
    write_program(tmp_path / "launcher", f'exec srun --mpi=pmix {tmp_path}/wrapper "$@"')
    site = {
        "directives": "--export=NONE",
        "environment": {"SETTING": "job <SLURM_JOB_ID>", **private_slurm.JOB_ENVIRONMENT},
        "launcher": "./launcher",
    }
    job, report = job_numbers(submit(QUICK, "--nodes=2", **site))
    slurm.run("scancel", report)

    assert slurm.wait_for_end(job)["JobState"] == "COMPLETED"
    assert (tmp_path / "seen").read_text() == f"job {job}\n" * 4


def test_unconnected_tasks_store_no_result(slurm, submit, tmp_path):
    # Without that variable Open MPI starts each task alone, as other MPIs do under any plain srun.
    write_program(tmp_path / "launcher", 'exec srun env -u SLURM_STEP_ID "$@"')
    job, report = job_numbers(submit(QUICK, "-o", "out", launcher="./launcher"))
    slurm.run("scancel", report)

    assert slurm.wait_for_end(job)["ExitCode"] == "2:0"
    assert "MPI has not connected them" in (tmp_path / f"out/scaling-n1-{job}.log").read_text()
    assert not list(tmp_path.rglob("*.h5*"))


def test_the_example_script_runs(slurm, scalemark, probe, source_root, tmp_path):
    (tmp_path / "scenario.yaml").write_text(QUICK)
    smaller = ["--ntasks-per-node=2", "--gres=gpu:2", "--cpus-per-task=2"]
    words = [
        "sbatch",
        "--parsable",
        *smaller,
        source_root / "slurm/example.sbatch",
        "scenario.yaml",
    ]
    job = slurm.run(*words, cwd=tmp_path, env={"SCALEMARK": str(probe.path)}).stdout.strip()

    assert slurm.wait_for_end(job)["JobState"] == "COMPLETED"
    assert [case["ranks"] for case in scalemark.export(tmp_path / "results")] == [1, 2, 4]


def test_doctor_sees_the_nodes_and_a_folder_that_they_do_not_share(slurm, scalemark, tmp_path):
    # Each node starts in a folder of its own, as if that were on a local disk.
    in_own_folder = [
        "sh",
        "-c",
        'mkdir -p "$SLURMD_NODENAME"; cd "$SLURMD_NODENAME"; exec "$@"',
        "",
    ]
    srun = ["srun", "--mpi=pmix", "--nodes=2", "--ntasks-per-node=2", *in_own_folder]
    done = slurm.run(*srun, scalemark.path, "doctor", "--json", cwd=tmp_path, status=1)

    findings = {finding["check"]: finding for finding in json.loads(done.stdout)["findings"]}
    assert findings["launcher"]["text"] == "4 ranks on 2 nodes"
    assert findings["mpi"]["verdict"] == "ok"
    assert findings["scratch"]["verdict"] == "problem"
    assert "is not shared: rank 2 on n2" in findings["scratch"]["text"]


def test_srun_without_pmix_serves_one_task_and_advises_several(slurm, scalemark, tmp_path):
    alone = slurm.run("srun", "--ntasks=1", scalemark.path, "doctor", cwd=tmp_path)
    assert "1 rank on 1 node" in alone.stdout
    several = slurm.run("srun", "--ntasks=2", scalemark.path, "doctor", cwd=tmp_path, status=1)
    assert "pass --mpi=pmix to srun" in several.stdout
