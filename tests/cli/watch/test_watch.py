"""`watch`, following a bare repository in a folder."""

import json
import random
import signal
import subprocess
import time
from contextlib import contextmanager

import pytest

from support.board import Board
from support.lines import BROKEN, CRASHES, HANGS, Line
from support.project import wait_until
from support.suites import untimed


class Lab(Line):
    """The project tracks a remote, to which push() adds commits."""

    def __init__(self, project, *benchmarks, receiver=None, when="regression", **options):
        if receiver:
            options["notify"] = [{"url": receiver.url, "timeout": "1s", "when": when}]
        super().__init__(project, *benchmarks, **options)
        self.remote = project.outside / "remote.git"
        project.git("init", "-q", "--bare", "-b", "main", self.remote)
        self.push(100)
        project.git("remote", "add", "origin", self.remote)
        project.git("fetch", "-q", "origin")
        project.git("checkout", "-q", "--track", "origin/main")

    def push(self, *commits, **options):
        return self.add(*commits, repository=self.remote, **options)

    def once(self, *flags, **options):
        return self.project.benchreg("watch", "--once", *flags, **options)

    def status(self):
        watchers = self.project.benchreg_json("watch", "--status").json["watchers"]
        return watchers[0] if watchers else {}

    @contextmanager
    def watching(self, *flags):
        process = self.project.start("watch", "--interval=50ms", *flags, stderr=subprocess.DEVNULL)
        try:
            yield process
        finally:
            process.terminate()
            self.project.finish(process, (128 + signal.SIGTERM, -signal.SIGKILL))

    def wait_for(self, condition):
        wait_until(lambda: time.sleep(0.1) or condition(self.status()), seconds=200)

    def wait_until_caught_up(self):
        self.wait_for(lambda seen: seen.get("tip") == self.hashes[-1] and not seen["backlog"]
                      and not seen["failing"] and len(self.stored()) >= len(self.hashes))


def notices(receiver, kind="regression"):
    return [request.json for request in receiver.delivered
            if request.json["type"] == f"benchreg.{kind}"]


@pytest.mark.slow
def test_random_kills_and_a_webhook_that_is_down_lose_and_repeat_nothing(project, receiver):
    lab = Lab(project, receiver=receiver)
    began = time.monotonic()
    lab.once()
    lifetime = 2 * (time.monotonic() - began)  # so that kills land everywhere, at any speed
    draw = random.Random(1)
    receiver.reply(503, times=10_000)
    commits = [100, 100, BROKEN, 100, 100, 150, 150, 150, 150, 150]
    lab.push(*commits[:2])
    kills = 0
    while kills < 15 or len(receiver.requests) < 2:
        if kills == 3:
            lab.push(*commits[2:])
        with lab.watching("--publish-branch=results") as process:
            time.sleep(draw.uniform(0, lifetime * (1 + kills / 10)))
            process.kill()
        kills += 1
        assert kills < 200
    assert not receiver.delivered
    receiver.replies.clear()
    for _ in range(3):
        with lab.watching("--publish-branch=results") as process:
            time.sleep(draw.uniform(0, lifetime))
            process.kill()
    lab.once("--publish-branch=results", status=(0, 1, 3))

    assert sorted(lab.stored()) == list(range(11))
    assert project.sql("PRAGMA integrity_check") == [("ok",)]
    assert project.sql("SELECT commit_hash FROM runs JOIN benchmarks ON run = runs.id"
                       " WHERE status != 'ok'") == [(lab.hashes[3],)]
    assert {notice["culprit"] for notice in notices(receiver)} == {lab.hashes[6]}
    assert len({request.id for request in receiver.requests}) == 1
    status = lab.status()
    assert [step["culprit"] for step in status["steps"]] == [lab.hashes[6]]
    assert (status["backlog"], status["undelivered"], status["failed"]) == (0, 0, 1)
    assert published_commits(lab, "results") == set(lab.hashes)


@pytest.mark.parametrize("signal_number", [signal.SIGKILL, signal.SIGTERM])
def test_a_push_that_holds_the_remotes_lock_is_left_to_finish(project, signal_number):
    lab = Lab(project)
    locked, struck = project.outside / "locked", project.outside / "struck"
    project.write(lab.remote / "hooks/reference-transaction", f"""
        #!/bin/sh
        [ "$1" = prepared ] || exit 0
        touch '{locked}'
        until [ -e '{struck}' ]; do sleep 0.01; done
        sleep 0.2""", executable=True)
    with lab.watching("--publish-branch=results") as process:
        wait_until(locked.exists)
        process.send_signal(signal_number)
        struck.touch()
    wait_until((lab.remote / "refs/heads/results").exists, seconds=20)
    assert published_commits(lab, "results") == set(lab.hashes)


def published_commits(lab, branch):
    git = lab.project.git
    names = git("ls-tree", "-r", "--name-only", branch, "results", cwd=lab.remote).split()
    return {run["commit"] for name in names
            for run in json.loads(git("show", f"{branch}:{name}", cwd=lab.remote))["runs"]}


@pytest.mark.slow
def test_the_newest_comes_first_then_the_culprit_and_then_the_gaps(project, receiver):
    lab = Lab(project, receiver=receiver)
    lab.once()
    lab.push(*[100] * 6, 130, 130)
    before = project.state()
    outcome = lab.once(status=1)
    assert lab.stored()[:5] == [0, 8, 4, 6, 7] and sorted(lab.stored()) == list(range(9))
    assert outcome.out == f"{lab.hashes[7][:10]} regression: bench size +30.0% (commit 7)\n"
    (notice,) = notices(receiver)
    assert notice["culprit"] == lab.hashes[7]
    assert [row["change"] for row in notice["data"]["comparisons"]] == [pytest.approx(0.3)]
    changed = {name for name, _ in project.state().items() ^ before.items()}
    assert all(name.startswith((".git/objects/", ".git/refs/benchreg/")) for name in changed)
    assert "commit 8" in (project.path / ".benchreg/report.html").read_text()

    builds = len(lab.built)
    assert lab.once().out == ""
    assert (len(lab.built), len(receiver.requests)) == (builds, 1)


@pytest.mark.slow
def test_each_culprit_gets_one_notice_with_all_that_it_changed(project, receiver):
    lab = Lab(project, untimed(name="other", runs=1, metrics={"size": {"file_size": "more"}}),
              receiver=receiver)
    lab.push({"data": 100, "more": 100})
    lab.once(status=(0, 3))
    lab.push(*({"data": data, "more": more} for data, more in
               [(100, 100), (150, 120), (150, 120), (170, 120), (170, 120)]))
    lab.once(status=1)
    assert {notice["culprit"]: sorted(row["benchmark"] for row in notice["data"]["comparisons"])
            for notice in notices(receiver)} == {lab.hashes[3]: ["bench", "other"],
                                                 lab.hashes[5]: ["bench"]}
    assert len(receiver.requests) == 2


def test_a_step_that_measuring_again_does_not_show_is_not_announced(project, receiver):
    mood = project.outside / "mood"
    lab = Lab(project, untimed(f"cat {mood}", name="moody", runs=3, metrics={
        "took": {"regex": r"took (\d+)"}}), receiver=receiver)
    mood.write_text("took 100")
    lab.once()
    mood.write_text("took 200")
    lab.push(100)
    assert "comparing" in lab.once("-v").err
    assert not receiver.requests and lab.status()["steps"] == []


@pytest.mark.slow
def test_creep_is_announced_once_as_a_range(project, receiver):
    lab = Lab(project, receiver=receiver)
    lab.push(*[100] * 3, 101, 101, 102, 102, 103, 103, 104, 104, 105, 105, 105, 105)
    project.git("branch", "all", "main", cwd=lab.remote)
    for commit in lab.hashes[3::4]:
        project.git("branch", "-f", "main", commit, cwd=lab.remote)
        lab.once(status=(0, 1))
    (notice,) = notices(receiver)
    (step,) = lab.status()["steps"]
    assert (notice["culprit"], step["outcome"]) == (None, "spread")


@pytest.mark.slow
def test_improvements_are_traced_for_a_webhook_that_wants_them(project, receiver):
    lab = Lab(project, receiver=receiver, when="change")
    lab.push(100, 70, 70)
    lab.once()
    assert [notice["culprit"] for notice in notices(receiver, "improvement")] == [lab.hashes[2]]


def test_a_regression_that_its_commit_owns_up_to_alerts_nobody(project, receiver):
    lab = Lab(project, receiver=receiver)
    project.commit({"data": "x" * 150}, message="grow\n\nBenchreg-Accept: bench more tables")
    project.git("push", "-q")
    lab.once()
    assert not notices(receiver)


@pytest.mark.slow
def test_a_commit_that_hangs_or_does_not_build_is_tried_once_and_may_hide_a_culprit(project,
                                                                                    receiver):
    lab = Lab(project, receiver=receiver, timeout="2s")
    lab.once()
    lab.push(HANGS, BROKEN, 150)
    lab.once(status=3)
    lab.once()
    assert lab.ran.count(1) == lab.built.count(2) == 1
    assert len(receiver.requests) == len(notices(receiver)) == 1
    (step,) = lab.status()["steps"]
    assert (step["culprit"], step["after"], step["commit"]) == (None, lab.hashes[0], lab.hashes[3])


@pytest.mark.slow
def test_a_branch_that_stays_broken_is_announced_once(project, receiver):
    lab = Lab(project, receiver=receiver)
    lab.once()
    for commit in (CRASHES, CRASHES):
        lab.push(commit)
        lab.once(status=3)
    lab.push(100)
    lab.once()
    assert len(receiver.requests) == len(notices(receiver, "failed")) == 1


@pytest.mark.slow
def test_a_force_push_is_followed_and_the_old_results_stay(project, receiver):
    lab = Lab(project, receiver=receiver)
    lab.push(100, 100)
    lab.once()
    lab.push(100, 140, parent=lab.hashes[0])
    lab.once(status=1)
    assert sorted(lab.stored()) == [0, 1, 2, 3, 4]
    assert [notice["culprit"] for notice in notices(receiver)] == [lab.hashes[4]]


@pytest.mark.slow
def test_depth_bounds_the_first_start_but_leaves_no_hole_later(project):
    lab = Lab(project)
    lab.push(100, 100, 100)
    lab.once("--depth=2")
    lab.push(100, 100, 100, 100)
    lab.once("--depth=2")
    assert sorted(lab.stored()) == list(range(2, 8))


@pytest.mark.slow
def test_a_lost_network_is_reported_and_outlived(project):
    lab = Lab(project)
    away = lab.remote.with_name("away")
    with lab.watching():
        lab.wait_until_caught_up()
        lab.push(100)
        lab.remote.rename(away)
        lab.wait_for(lambda seen: seen["failing"])
        text = project.benchreg("watch", "--status").out
        assert ": running" in text and "cannot fetch main of origin" in text
        away.rename(lab.remote)
        lab.push(100)
        lab.wait_until_caught_up()
    text = project.benchreg("watch", "--status").out
    assert all(part in text for part in ("not running", "last success: 2", "backlog: 0 commits",
                                         "(it has passed)"))


@pytest.mark.slow
def test_offline_the_backlog_is_worked_on_but_no_failure_is_believed(project):
    online = project.outside / "online"
    lab = Lab(project, build=f"[ $(cat number) != 1 ] || [ -e {online} ]")
    lab.push(100, 100)
    lab.once("--depth=1")
    away = lab.remote.rename(lab.remote.with_name("away"))
    assert "may be the network's fault" in lab.once(status=2).err
    assert (lab.stored(), lab.status()["backlog"]) == ([2, 0], 1)
    away.rename(lab.remote)
    online.touch()
    lab.once()
    assert project.sql("SELECT status, count(*) FROM benchmarks") == [("ok", 3)]


@pytest.mark.slow
def test_a_disk_that_fills_up_spoils_no_commit(project):
    disk, go = project.outside / "disk", project.outside / "go"
    disk.mkdir()
    script = (f"mount -t tmpfs -o size=16m none {disk} || exit 77; cd {project.path}; "
              f"export XDG_CACHE_HOME={disk}; watch='{project.program} watch --db {disk}/h.db'; "
              f"$watch --once; git -C {project.outside}/remote.git branch -f main next; "
              f"$watch --interval 50ms 2>{project.outside}/log & pid=$!; "
              f"until [ -e {go} ]; do sleep 0.1; done; cat /dev/zero >{disk}/filler; "
              f"git -C {project.outside}/remote.git branch -f main last; "
              f"until grep -q error {project.outside}/log; do sleep 0.1; done; "
              f"$watch --status >{project.outside}/status; rm {disk}/filler; "
              f"until [ $(grep -c stored {project.outside}/log) = 3 ]; do sleep 0.1; done; "
              f"kill $pid; wait $pid; cp {disk}/h.db* {project.outside}")
    if subprocess.run(["unshare", "-rm", "mount", "-t", "tmpfs", "none", disk]).returncode:
        pytest.skip("a small file system needs a mount namespace")
    lab = Lab(project)
    lab.push(100, branch="next")
    lab.push(100, 100, branch="last")
    log = project.outside / "log"
    with subprocess.Popen(["unshare", "-rm", "timeout", "200", "sh", "-c", script],
                          env=project.env) as process:
        wait_until(lambda: log.exists() and "stored" in log.read_text())
        go.touch()
        assert process.wait() == 0, log.read_text()
    assert "disk is full" in (project.outside / "status").read_text()
    runs = project.benchreg_json("export", "--db", project.outside / "h.db").json["runs"]
    assert sorted((run["commit"], run["benchmarks"][0]["status"]) for run in runs) == sorted(
        (commit, "ok") for commit in lab.hashes)


@pytest.mark.slow
def test_wrong_clocks_change_nothing(project, receiver):
    """The commits are all of 1970, and the first run seems to lie in the future."""
    lab = Lab(project, receiver=receiver)
    lab.once()
    project.sql("UPDATE watchers SET succeeded = '2999-01-01T00:00:00Z'")
    project.sql("UPDATE runs SET started = '2999-01-01T00:00:00Z', ordinal = 32472144000000000")
    lab.push(100, 130)
    lab.once(status=1)
    assert [notice["culprit"] for notice in notices(receiver)] == [lab.hashes[2]]
    assert lab.status()["last_success"] < "2999"


@pytest.mark.slow
@pytest.mark.parametrize("wreck", ["{}.lock", "{}"])
def test_what_a_power_cut_leaves_of_its_ref_is_cleared_away(project, wreck):
    lab = Lab(project)
    lab.once()
    (ref,) = (project.path / ".git/refs/benchreg/watch").iterdir()
    ref.with_name(wreck.format(ref.name)).write_text("")
    lab.push(100)
    lab.once()
    assert lab.stored() == [0, 1]


@pytest.mark.slow
def test_a_throttled_commit_is_measured_again_later_but_not_for_ever(project):
    lab = Lab(project, cool_down="off")
    board = Board(project)
    board.put("bin/flags", "0x5")
    lab.once()
    assert lab.status()["backlog"] == 1
    board.put("bin/flags", "0x0")
    lab.once()
    assert (lab.stored(), lab.status()["backlog"]) == ([0, 0], 0)
    lab.push(100)
    board.put("bin/flags", "0x5")
    for _ in range(4):
        lab.once()
    assert (lab.stored().count(1), lab.status()["failed"]) == (3, 1)


@pytest.mark.slow
def test_two_watchers_of_one_database_do_not_collide(project, receiver):
    lab = Lab(project, receiver=receiver)
    lab.push(100, 100, 140, 140)
    project.git("branch", "twin", "main", cwd=lab.remote)
    processes = [project.start("watch", "--once", *flags) for flags in ([], [], ["--branch=twin"])]
    for process in processes:
        project.finish(process, (0, 1))
    assert sorted(lab.stored()) == list(range(5)) and len(receiver.requests) == 1


@pytest.mark.slow
def test_cron_leaves_the_work_to_a_watcher_that_is_running(project):
    lab = Lab(project)
    with lab.watching():
        lab.wait_until_caught_up()
        assert "leaving the work to it" in lab.once().err


@pytest.mark.slow
def test_results_reach_a_folder_once_it_can_be_written(project):
    lab = Lab(project)
    share, report = project.outside / "share", project.outside / "index.html"
    flags = ("--publish-folder", share, "--report", report)
    share.write_text("in the way")
    assert "cannot publish" in lab.once(*flags, status=2).err
    share.unlink()
    for _ in range(2):
        lab.push(100)
        lab.once(*flags)
    lab.once(*flags)
    files = sorted(share.iterdir())
    assert len(files) == 2 and "commit 2" in report.read_text()
    project.benchreg("merge", "--db", project.outside / "all.db", *files)
    runs = project.benchreg_json("export", "--db", project.outside / "all.db").json["runs"]
    assert sorted(run["commit"] for run in runs) == sorted(lab.hashes)


def test_a_url_can_be_followed_and_its_password_is_shown_nowhere(project):
    lab = Lab(project)
    lab.once("--remote", lab.remote.as_uri(), "--branch", "main")
    assert lab.stored() == [0]
    outcome = lab.once("--remote", "http://bot:s3cret@127.0.0.1:1/x.git", status=2)
    assert "s3cret" not in outcome.err + project.benchreg("watch", "--status").out
    assert b"s3cret" not in project.database.read_bytes()


def test_the_status_needs_no_config_and_makes_no_database(project):
    assert "no watch has used" in project.benchreg("watch", "--status").out
    assert not project.database.exists()


@pytest.mark.parametrize("words, advice", [
    (["--interval=soon"], "--interval must be a duration"),
    (["--depth=0"], "at least 1"),
    (["--branch=a..b"], "cannot be the name of a branch"),
    (["--remote=--upload-pack=x"], "cannot be a remote"),
    (["--publish-branch=main"], "must not be the branch that is watched"),
    (["--report=/no/such/folder/r.html"], "cannot write"),
    (["--report=.benchreg/history.db"], "is a database"),
    (["--format=json"], "need --status or --once"),
])
def test_mistakes_are_refused_at_the_start(project, words, advice):
    lab = Lab(project)
    assert advice in project.benchreg("watch", *words, status=2).err
    assert not lab.built


def test_a_branch_with_no_upstream_says_what_to_name(project):
    Line(project).add(100)
    assert "--remote and --branch" in project.benchreg("watch", status=2).err


@pytest.mark.slow
def test_changes_takes_what_watch_traced_as_confirmation(project):
    lab = Lab(project)
    lab.once()
    culprit = lab.push(100, 150)[-1]
    lab.once(status=1)

    def confirmations():
        return [(step["commit"], step["confirmed"])
                for step in project.benchreg_json("changes").json["changes"]
                if step["metric"] == "size"]

    assert confirmations() == [(culprit, True)]
    project.sql("DELETE FROM watch_findings")
    assert confirmations() == [(culprit, False)]
