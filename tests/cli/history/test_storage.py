"""The history database: what it keeps, and what it refuses."""

import json
import re
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from support import ROOT
from support.documents import benchmark, merge_runs, metric, run
from support.project import wait_until
from support.suites import Tally, commit_size, commit_sizes, sized, untimed


def history(project, *arguments, **options):
    return project.benchreg_json("history", *arguments, **options).json["runs"]


def test_history_gives_back_what_was_measured(project):
    name = "Robert'); DROP TABLE runs;-- é"
    project.config(sized(name=name, runs=5), untimed("echo oops; false", name="broken"))
    parent = commit_size(project, 1)
    commit = commit_size(project, 2, message='it\'s "quoted" %s')
    measured = project.benchreg_json("run", "--machine", "a'b", status=3).json["runs"]
    assert history(project) == measured
    assert project.sql("SELECT commit_hash, parents, subject, dirty, machine FROM runs") == [
        (commit, parent, 'it\'s "quoted" %s', 0, "a'b")]
    ((samples,),) = project.sql("SELECT samples FROM metrics WHERE name = 'wall_time'")
    assert json.loads(samples) == measured[0]["benchmarks"][0]["metrics"]["wall_time"]["samples"]


def test_the_default_database_is_one_file_that_git_ignores(project):
    commit_sizes(project, 1)
    project.benchreg("run")
    assert project.git("status", "--porcelain") == ""
    assert [path.name for path in project.database.parent.glob("history*")] == ["history.db"]


def test_history_needs_no_config_or_repository(project):
    commit_sizes(project, 1)
    project.benchreg("run")
    assert len(history(project, "--db", project.database, cwd=project.outside)) == 1


@pytest.mark.parametrize("name", [":memory:", "file:x?mode=memory", "a b'é.db"])
def test_a_databases_name_is_only_a_name(project, name):
    project.config(untimed())
    project.benchreg("run", "--db", name)
    assert (project.path / name).stat().st_size
    assert len(history(project, "--db", name)) == 1


def test_history_is_in_the_order_of_ancestry(project):
    commits = commit_sizes(project, 100, 100, 100)
    for index in (2, 0, 1):
        project.git("checkout", "-q", commits[index])
        project.benchreg("run")
    project.git("checkout", "-q", "main")
    assert [run["commit"] for run in history(project)] == commits


def test_a_commit_that_was_amended_away_is_kept_and_labelled(project):
    (old,) = commit_sizes(project, 100)
    project.benchreg("run")
    project.git("commit", "-q", "--amend", "-m", "amended")
    project.git("reflog", "expire", "--expire=now", "--all")
    project.git("gc", "-q", "--prune=now")
    assert project.benchreg_json("run").json["verdict"] == "new"
    assert {run["commit"]: run.get("off_branch", False) for run in history(project)} == {
        old: True, project.git("rev-parse", "HEAD"): False}
    assert old[:7] in project.benchreg("history").out


@pytest.mark.slow
def test_twelve_writers_at_once_lose_nothing(project):
    project.config(*(sized(name=f"bench-{index}") for index in range(3)))
    commit_size(project, 100)
    writers = [project.start("run", "--format", "json") for _ in range(12)]
    reported = [project.finish(writer).json["runs"][-1] for writer in writers]
    assert {run["id"]: run for run in history(project)} == {run["id"]: run for run in reported}
    assert project.sql("SELECT count(*) FROM benchmarks") == [(36,)]
    assert project.sql("PRAGMA integrity_check") == [("ok",)]
    assert project.sql("PRAGMA foreign_key_check") == []


def test_no_lock_is_held_while_measuring_and_a_held_one_is_waited_for(project):
    started, go = project.outside / "started", project.outside / "go"
    project.config(untimed(f"touch {started}; until test -e {go}; do sleep 0.01; done", runs=1))
    process = project.start("run")
    wait_until(started.exists)
    with closing(sqlite3.connect(project.database, timeout=0)) as other:
        other.execute("BEGIN EXCLUSIVE")
        go.touch()
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.5)
    project.finish(process)
    assert len(history(project)) == 1


def test_what_a_killed_writer_left_half_done_is_rolled_back(project):
    commit_sizes(project, 1)
    project.benchreg("run")
    project.shell(sys.executable, "-c", f"""if True:
        import os, sqlite3
        db = sqlite3.connect({str(project.database)!r})
        db.execute("PRAGMA cache_size = 1")
        db.execute("DELETE FROM runs")
        db.execute("INSERT INTO settings VALUES ('spill', zeroblob(1000000))")
        os._exit(0)""")
    assert project.database.with_name("history.db-journal").exists()
    assert len(history(project)) == 1


def make_foreign(project):
    project.database.unlink()
    project.sql("CREATE TABLE recipes (name)")


@pytest.mark.parametrize("spoil, said", [
    (make_foreign, "another program"),
    (lambda project: project.sql("PRAGMA user_version = 99"), "newer benchreg"),
    (lambda project: project.database.write_text("commit,value\n" * 99), "not a database"),
    (lambda project: project.database.write_bytes(project.database.read_bytes()[:5000]),
     "malformed"),
], ids=["foreign", "newer", "text", "truncated"])
def test_a_database_that_is_not_ours_to_write_is_refused_untouched(project, spoil, said):
    project.config(untimed())
    project.benchreg("run")
    spoil(project)
    before = project.database.read_bytes()
    tally = Tally(project)
    project.config(untimed(tally.command), build=tally.command)
    for command in ("run", "history"):
        refusal = project.benchreg(command, status=2).err
        assert said in refusal and "history.db" in refusal
    assert tally.count == 0
    assert project.database.read_bytes() == before


def test_an_empty_file_becomes_a_database(project):
    project.config(untimed())
    project.write(".benchreg/history.db", "")
    project.benchreg("run")
    documented = re.search(r"is the format, which is (\d+)", (ROOT / "docs/storage.md").read_text())
    assert project.sql("SELECT * FROM pragma_application_id, pragma_user_version") == [
        (int.from_bytes(b"BREG", "big"), int(documented[1]))]


def test_reading_a_missing_database_does_not_make_one(project):
    assert "typo.db" in project.benchreg("history", "--db", "typo.db", status=2).err
    assert not list(project.path.iterdir())


def test_a_result_that_cannot_be_stored_is_still_shown(project):
    project.config(sized())
    commit_size(project, 7)
    project.benchreg("run")
    project.sql("CREATE TRIGGER full BEFORE INSERT ON metrics"
                " BEGIN SELECT RAISE(ABORT, 'no room'); END")
    outcome = project.benchreg_json("run", status=2)
    assert "no room" in outcome.err
    assert outcome.metric("size")["samples"] == [7, 7]
    assert project.sql("SELECT count(*) FROM runs") == [(1,)]


def test_the_manuals_query_works(project):
    (commit,) = commit_sizes(project, 1)
    mean = project.benchreg_json("run").metric("cpu_time")["mean"]
    query = (ROOT / "docs/storage.md").read_text().split("```sql")[1].split("```")[0]
    assert project.sql(query) == [(commit[:10], "bench", pytest.approx(mean))]


def test_metrics_that_differ_in_any_way_are_indexed_apart_and_once(project):
    variants = [{}, {"unit": "ms"}, {"meter": "other"}, {"scope": "user"}, {"better": "higher"},
                {"exact": True}]
    benchmarks = [benchmark(f"b{index}", metrics={f"m{n}": metric(1, **keys) for n in range(50)})
                  for index, keys in enumerate(variants)]
    for commit in ("c1", "c2"):
        merge_runs(project, *(run(commit + copy, commit, *benchmarks) for copy in "ab"))
    assert project.sql("SELECT count(*) FROM measures") == [(50 * len(variants),)]
