"""`submit` on a real Slurm with two nodes and no accounting."""

import os
import signal

import pytest

from bench import slurm
from support.project import wait_until
from support.shards import NAMES, commit_suite, verdicts

COMPARE = ("compare", "HEAD~1", "HEAD")


@pytest.fixture(scope="module")
def daemons():
    if why := slurm.obstacle():
        pytest.skip(why)
    with slurm.two_nodes() as cluster:
        yield cluster


@pytest.fixture
def cluster(daemons, project):
    project.env["PATH"] = f"{daemons.clients}:{project.env['PATH']}"
    daemons.await_idle_nodes()
    return daemons


class Barrier:
    """A command that notes its task and its node, and waits until the test lets it go."""

    def __init__(self, project):
        self.folder = project.outside
        self.command = (f'echo $SLURM_ARRAY_JOB_ID > {self.folder}/at-$SLURM_ARRAY_TASK_ID-'
                        f'$SLURMD_NODENAME; until [ -e {self.folder}/open ]; do sleep 0.1; done')

    def await_tasks(self, count):
        wait_until(lambda: sum(bool(at.read_text()) for at in self.folder.glob("at-*")) >= count)

    def job(self, task):
        return next(self.folder.glob(f"at-{task}-*")).read_text().strip()

    def open(self):
        (self.folder / "open").touch()


def on_one_machine(project, *command):
    return verdicts(project.benchreg_json(*command, "--no-notify", "--db",
                                          project.outside / "one.db", status=1).json)


def test_two_nodes_give_the_verdicts_of_one_machine(project, cluster, receiver):
    barrier = Barrier(project)
    base, head = commit_suite(project, barrier.command, notify=[{"url_env": "HOOK"}])
    process = project.start("submit", *COMPARE, "--shards", "3", "--format", "json", "--time", "5m",
                            "--partition", "all", env={"HOOK": receiver.url})
    barrier.await_tasks(2)
    # Each node has four CPUs, so only --exclusive keeps the third task waiting.
    assert sorted(cluster.ask("squeue", "--noheader", "--array", "--format=%T %N %l")) == [
        "PENDING  5:00", "RUNNING n1 5:00", "RUNNING n2 5:00"]
    project.config({"name": "edited while queued", "command": "false"})
    project.commit({"a": "x" * 999})
    barrier.open()
    outcome = project.finish(process, 1)
    project.git("reset", "-q", "--hard", head)
    assert verdicts(outcome.json) == on_one_machine(project, *COMPARE)
    sides = [(run["commit"], run["machine"]["name"]) for run in outcome.json["runs"]]
    assert sides == [(commit, node) for _, node in sides[::2] for commit in (base, head)]
    assert {node for _, node in sides} == set(slurm.NODES)
    assert len(receiver.requests) == 1 and "(3 of 3)" in outcome.err


@pytest.mark.parametrize("how", [[], ["--full", "--signal=KILL"]], ids=["cancelled", "SIGKILL"])
def test_a_killed_task_is_run_again(project, cluster, how):
    barrier = Barrier(project)
    commit_suite(project, barrier.command)
    process = project.start("submit", *COMPARE, "--shards", "2", "--format", "json")
    barrier.await_tasks(2)
    first = barrier.job(2)
    cluster.ask("scancel", *how, f"{first}_2")
    wait_until(lambda: any(job != first for job in cluster.ask("squeue", "-h", "--format=%F")))
    barrier.open()
    outcome = project.finish(process, 1)
    assert "shard 2/2 was lost" in outcome.err and "shard 1/2 was lost" not in outcome.err
    assert verdicts(outcome.json) == on_one_machine(project, *COMPARE)
    assert len(project.benchreg_json("history").json["runs"]) == 4


def test_ctrl_c_cancels_running_and_waiting_tasks(project, cluster):
    barrier = Barrier(project)
    commit_suite(project, barrier.command)
    process = project.start("submit", *COMPARE, "--shards", "4", start_new_session=True,
                            env={"SCANCEL_STATE": "PENDING"})
    barrier.await_tasks(2)
    os.killpg(process.pid, signal.SIGINT)
    assert project.finish(process, 130).out == ""
    wait_until(lambda: not cluster.ask("squeue", "--noheader"))
    assert set(cluster.ask("squeue", "--noheader", "--states=all", f"--jobs={barrier.job(1)}",
                           "--format=%T")) == {"CANCELLED"}
    assert not [*project.tmp.iterdir(), *project.path.glob(".benchreg/jobs/*")]


def test_ctrl_c_keeps_the_commits_that_a_backfill_has_finished(project, cluster):
    barrier = Barrier(project)
    _, head = commit_suite(project, f"[ $(wc -c < b) = 150 ] || {{ {barrier.command}; }}")
    process = project.start("submit", "backfill", "HEAD", "--shards", "1")
    barrier.await_tasks(1)
    process.send_signal(signal.SIGINT)
    project.finish(process, 130)
    assert [run["commit"] for run in project.benchreg_json("history").json["runs"]] == [head]


def test_a_backfill_makes_the_history_that_a_run_is_judged_by(project, cluster):
    base, _ = commit_suite(project)
    pool = ("--shards", "2", "--machine", "pool")
    runs = project.benchreg_json("submit", "backfill", base, *pool).json["runs"]
    assert sorted(benchmark["name"] for run in runs for benchmark in run["benchmarks"]) == NAMES
    outcome = project.benchreg_json("submit", "run", *pool, status=1)
    project.benchreg("backfill", base, "--db", project.outside / "one.db")
    assert verdicts(outcome.json) == on_one_machine(project, "run")


def test_options_reach_sbatch(project, cluster):
    commit_suite(project)
    outcome = project.benchreg_json("submit", "run", "--shards", "1", "--constraint", "right",
                                    "--sbatch", "--comment a b", "--folder", "50%j \\'$x")
    assert outcome.json["runs"][-1]["machine"]["name"] == "n2"
    assert "a b" in cluster.ask("squeue", "--noheader", "--states=all", "--format=%k")
    assert "nowhere" in project.benchreg("submit", "run", "-p", "nowhere", status=2).err
