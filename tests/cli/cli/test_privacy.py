"""What a failed command printed reaches the terminal and nothing else; copies are private."""

import json
import os
import stat

import pytest

from support.documents import benchmark, metric, run, write_document
from support.project import wait_until
from support.stand_in_slurm import StandInSlurm
from support.suites import commit_size, commit_sizes, sized, untimed
from support.verdicts import hook, write_result

SECRET = "made-up-value"
ENV = {"PASSWORD": SECRET}
FAILS = 'echo "$PASSWORD"; echo "$PASSWORD" >&2; exit 1'
QUOTED = f"`job` exited with status 1\n  | first\n  | {SECRET}"
GOOGLE = ('{\\"context\\": {}, \\"benchmarks\\": [{\\"name\\": \\"a\\", \\"run_type\\": '
          '\\"iteration\\", \\"error_occurred\\": true, \\"error_message\\": \\"$PASSWORD\\"}]}')


def holders(*folders):
    return [path for folder in folders for path in folder.rglob("*")
            if path.is_file() and SECRET.encode() in path.read_bytes()]


def only_at(size):
    return f'[ "$(wc -c < data)" != {size} ] || {{ {FAILS}; }}'


@pytest.mark.slow
@pytest.mark.parametrize("keys, suite", [
    ({"command": FAILS}, {}),
    ({"command": only_at(100)}, {}),
    ({"command": FAILS, "warmup": 1}, {}),
    ({"command": FAILS, "mode": "tandem"}, {}),
    ({"command": 'echo "$PASSWORD"; sleep 60', "timeout": "1s"}, {}),
    ({"setup": FAILS}, {}),
    ({"prepare": FAILS, "warmup": 1}, {}),
    ({"cleanup": FAILS}, {}),
    ({}, {"build": FAILS}),
    ({}, {"build": only_at(100)}),
    ({}, {"prebuilt": FAILS, "prebuilt_wait": "0.3s"}),
    ({"command": f'echo "{GOOGLE}"', "results": "google-benchmark"}, {}),
    ({"command": 'echo "[{\\"name\\": \\"a\\", \\"unit\\": \\"s\\", \\"value\\": '
                 '\\"$PASSWORD\\"}]" > out', "results": {"file": "out"}}, {}),
], ids=["command", "base", "traced", "tandem", "timeout", "setup", "prepare", "cleanup", "build",
        "base's build", "prebuilt", "inner failure", "parser"])
def test_output_is_shown_and_goes_nowhere_else(project, receiver, keys, suite):
    project.config(sized(**keys), notify=[{"url_env": "HOOK", "when": "always"}], **suite)
    commit_size(project, 100)
    commit_size(project, 101)
    outcome = project.benchreg_json("compare", "-q", "HEAD~1", "HEAD", status=(0, 3),
                                    env={**ENV, "HOOK": receiver.url})
    assert SECRET in outcome.err and SECRET not in outcome.out
    assert [SECRET.encode() in request.body for request in receiver.requests] == [False]
    assert holders(project.path) == []


def test_a_metric_that_cannot_be_read_keeps_none_of_the_output(project):
    project.config(untimed('echo "took $PASSWORD"', metrics={"took": {"regex": r"took (\S+)"}}))
    outcome = project.benchreg_json("run", env=ENV, status=None)
    assert outcome.metric("took")["status"] == "missing"
    assert SECRET in outcome.err and SECRET not in outcome.out and holders(project.path) == []


@pytest.mark.parametrize("arguments", [("bisect", "HEAD~2", "HEAD"), ("backfill", "main")])
def test_walks_over_history_keep_no_output(project, arguments):
    commit_sizes(project, 100, 100, 101, build=only_at(101))
    outcome = project.benchreg_json(*arguments, "-q", env=ENV, status=(0, 3))
    assert SECRET in outcome.err and SECRET not in outcome.out and holders(project.path) == []


def test_what_git_printed_in_a_failed_checkout_is_not_stored(project):
    commit_sizes(project, 100)
    project.commit({".gitattributes": "data filter=broken\n"})
    project.git("config", "filter.broken.smudge", FAILS)
    project.git("config", "filter.broken.clean", "cat")
    project.git("config", "filter.broken.required", "true")
    outcome = project.benchreg_json("backfill", "main", env=ENV, status=3)
    assert SECRET in outcome.err and SECRET not in outcome.out and holders(project.path) == []


def test_the_action_leaves_output_in_its_log(site):
    site.project.config(sized(command=FAILS))
    site.commit(100)
    job = site.job(site.push(), status=3, env=ENV)
    assert SECRET in job.log
    assert SECRET not in job.summary + json.dumps(job.result) + str(job.annotations("error"))
    (artifacts,) = site.artifacts.values()
    assert holders(*site.caches.values(), *artifacts.values()) == []
    assert SECRET not in site.project.git("log", "-p", "benchreg-data", cwd=site.github.bare)


@pytest.mark.slow
def test_the_action_erases_old_output_from_the_database_that_it_caches(site):
    site.commit(100)
    site.job(site.push(), history="cache")
    with_old_output(site.project, list(site.caches.values())[-1] / "history.db")
    site.commit(100)
    site.job(site.push(), history="cache")
    assert holders(list(site.caches.values())[-1]) == []


def with_old_output(project, database):
    project.shell("python3", "-c", "import sqlite3, sys\n"
                  "with sqlite3.connect(sys.argv[1]) as db:\n"
                  "    db.execute('UPDATE benchmarks SET failure = ?', sys.argv[2:])\n"
                  "    db.execute(\"DELETE FROM settings WHERE name != 'config'\")",
                  database, QUOTED)
    assert SECRET.encode() in database.read_bytes()


OLD_REASONS = [QUOTED, f"{QUOTED}\n  Two copies were running at once",
               f"`job`: its output: line 1: '{SECRET}' is no number",
               f"`job`: out.json: value is '{SECRET}'", f"`job`: BM_a failed: {SECRET}"]


@pytest.mark.parametrize("reason", OLD_REASONS)
def test_an_old_history_opens_whole_and_sends_on_no_output(project, reason):
    project.config(untimed(), untimed("false", name="broken"))
    project.commit()
    project.benchreg("run", status=3)
    project.sql("UPDATE benchmarks SET failure = ? WHERE name = 'broken'", reason)
    project.sql("INSERT INTO caveats SELECT id, 99, 'base-failed', ? FROM benchmarks", reason)
    project.sql("UPDATE metrics SET reason = ?", f"'{SECRET}' in the output is not a plain number")
    shown = project.benchreg("export")
    assert shown.benchmark("broken")["reason"].startswith("`job`") and SECRET not in shown.out
    assert shown.metric("cpu_time", "bench")["count"] == 2
    project.benchreg("export", "-o", project.outside / "all.csv")
    project.benchreg("report", "-o", project.outside / "report.html")
    project.benchreg("merge", project.database, "--db", project.outside / "merged.db")
    assert holders(project.outside) == [] and holders(project.path) == [project.database]


@pytest.mark.parametrize("command", ["merge", "import"])
def test_an_old_document_brings_no_output_in(project, command):
    failed = [benchmark(f"b{i}", status="failed", reason=reason, metrics={},
                        caveats=[f"unconfirmed: because {reason}"])
              for i, reason in enumerate(OLD_REASONS)]
    failed.append(benchmark(metrics={"n": metric(
        status="missing", reason=f"'{SECRET}' in the output is not a plain number")}))
    project.benchreg(command, write_document(project, "old.json", run("one", "c1", *failed)))
    assert len(project.sql("SELECT * FROM benchmarks")) == len(failed)
    assert holders(project.database.parent) == []


@pytest.mark.parametrize("body", [
    {"data": {"runs": [{"reason": QUOTED, "caveats": [f"base-failed: {OLD_REASONS[2]}"]}],
              "comparisons": [{"note": OLD_REASONS[4]}]}},
    {"text": f"failed `a`\n↳ `'job': its output: '{SECRET}'`\nfailed `last`"},
    {"text": f"`job`\n↳ `no value: '{SECRET}' in the output is not a plain number`\n`last`"},
    {"inlines": [{"text": OLD_REASONS[2]},
                 {"text": f"no value: '{SECRET}' in the output is not a plain number"}]},
], ids=["json", "markdown", "metric", "teams"])
def test_a_message_that_an_old_release_queued_goes_out_without_output(project, receiver, body):
    hook(project, url=receiver.url)
    receiver.reply(401)
    project.benchreg("notify", write_result(project))
    project.sql("UPDATE outbox SET body = ?", json.dumps(body))
    assert SECRET not in project.benchreg("notify", "--dry-run").out
    project.benchreg("notify", "--strict")
    sent = receiver.requests[-1]
    assert sent.json.keys() == body.keys() and b"job" in sent.body
    assert SECRET.encode() not in sent.body and ("text" not in body or b"last" in sent.body)


@pytest.mark.parametrize("command", [("stat",), ("versus", "-r", 2, "true")])
def test_commands_without_a_config_hide_the_projects_webhooks(project, command):
    project.config(untimed(), notify=[{"url_env": "CHAT", "secret_env": "KEY"}])
    project.commit({"deep/file": ""})
    seen = project.outside / "seen"
    project.benchreg(*command, f"env > {seen}", cwd=project.path / "deep", status=(0, 1),
                     env={"CHAT": f"http://127.0.0.1/{SECRET}", "KEY": SECRET, "OTHER": "kept"})
    assert SECRET not in seen.read_text() and "OTHER=kept" in seen.read_text()


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize("existing", [False, True])
def test_the_cache_is_private_and_its_trees_have_the_usual_modes(project, named, existing):
    cache = project.outside / "cache" if named else project.cache / "benchreg"
    if existing:
        (cache / "builds").mkdir(parents=True, mode=0o755)
    commit_sizes(project, 1, 1, build="touch made")
    project.benchreg("compare", "HEAD~1", "HEAD", umask=0o022,
                     env={"BENCHREG_CACHE": str(cache)} if named else None)
    assert mode(cache) == mode(cache / "builds") == 0o700
    tree = next(cache.glob("builds/*/tree"))
    assert (mode(tree), mode(tree / "data"), mode(tree / "made")) == (0o755, 0o644, 0o644)


def test_a_named_cache_that_serves_other_ends_keeps_its_mode(project):
    project.outside.chmod(0o755)
    (project.outside / "other").touch()
    commit_sizes(project, 1, 1)
    project.benchreg("compare", "HEAD~1", "HEAD", env={"BENCHREG_CACHE": str(project.outside)})
    assert (mode(project.outside), mode(project.outside / "builds")) == (0o755, 0o700)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can make another user's folder")
def test_another_users_builds_are_not_used(project):
    theirs = project.outside / "builds"
    theirs.mkdir()
    os.chown(theirs, 65534, 65534)
    commit_sizes(project, 1, 1)
    project.benchreg("compare", "HEAD~1", "HEAD", env={"BENCHREG_CACHE": str(project.outside)})
    assert list(theirs.iterdir()) == [] and mode(project.outside / "builds-0") == 0o700


def test_a_dead_runs_folder_is_swept_and_no_other(project):
    def start(name):
        process = project.start("versus", "true", f"touch {project.outside / name}; sleep 300",
                                env={"BENCHREG_LOCK": "none"})
        wait_until((project.outside / name).exists)
        return process

    (project.tmp / "benchreg-master").mkdir()
    live = start("live")
    try:
        kept = set(project.tmp.iterdir())
        dead = start("dead")
        dead.kill()
        project.finish(dead, None)
        left = set(project.tmp.iterdir()) - kept
        assert len(left) == 2
        if os.geteuid() == 0:
            theirs = left.pop()
            os.chown(theirs, 65534, 65534)
            kept.add(theirs)
        project.benchreg("stat", "true", env={"BENCHREG_LOCK": "none"})
        assert set(project.tmp.iterdir()) == kept
    finally:
        live.terminate()
        project.finish(live, None)


@pytest.mark.parametrize("committed", [False, True])
def test_a_slurm_job_gets_no_webhook_url_and_relays_output(project, receiver, committed):
    StandInSlurm(project)
    project.commit()
    project.config(untimed('echo "$WORD"; false'), notify=[{"url": f"{receiver.url}/{SECRET}"}])
    if committed:
        project.commit()
    outcome = project.benchreg_json("submit", "run", "-q", "--keep", "--shards", 1, status=3,
                                    env={"WORD": "last-words"})
    assert "last-words" in outcome.err and "last-words" not in outcome.out
    (folder,) = project.path.glob(".benchreg/jobs/*")
    assert mode(folder) == 0o700 and holders(folder) == []
    assert not (committed and outcome.json["runs"][-1]["dirty"])
