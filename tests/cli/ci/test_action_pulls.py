"""The Action on pull requests: the base, the verdict, the comment and forks."""

import json
import re
import time
from pathlib import Path

import pytest

from support.forge import REPOSITORY
from support.github import BOT, PERSONAL, READ_ONLY
from support.site import example, sizes_in
from support.suites import sized

MARKER = "<!-- benchreg: bench-X64 -->"
FORK = "stranger/project"


@pytest.mark.slow
def test_a_regression_fails_and_is_reported_everywhere(site):
    job = site.run(site.propose(120), example("github.yml")["jobs"]["benchreg"]["steps"], status=1)
    assert job.outputs["verdict"] == job.result["verdict"] == "regression"
    assert job.annotations("error") == ["regression: bench size +20.0%"]
    assert job.annotations("warning") == []
    assert site.comment == f"{MARKER}\n{job.summary}"
    assert job.summary == Path(job.outputs["summary"]).read_text()
    assert "+20.0%" in job.log and "<html" in Path(job.outputs["report"]).read_text()
    shown, folded = job.summary.split("<details>")
    assert shown.startswith("### regression: bench size +20.0%") and "| size |" in shown
    assert "| cpu_time |" in folded and "cpu_time" not in shown
    assert (site.artifacts[job.event.run]["benchreg-result-bench-X64"] / "bench-X64.json").exists()
    assert site.caches == {} and "benchreg-data" not in site.project.git("ls-remote",
                                                                         site.github.bare)


@pytest.mark.slow
def test_the_command_in_the_comment_repeats_the_measurement(site):
    site.project.config(sized(name="a b"), sized(name="other"), file="bench/it's.yaml")
    site.job(site.propose(120), status=1, config="bench/it's.yaml",
             args="--filter 'a b' \\\n  --no-confirm --machine ci\n")
    script = "\n".join(re.findall(r"^    (.*)", site.comment.split("yourself:")[1], re.MULTILINE))
    site.project.git("clone", "-q", site.github.bare.as_uri(), site.base / "mine")
    out = site.project.shell("sh", "-c", f"{script}; echo exit $?", cwd=site.base / "mine", env={
        "PATH": f"{site.project.program.parent}:{site.project.env['PATH']}"})
    assert out.endswith("regression: a b size +20.0%\nexit 1")


@pytest.mark.slow
def test_the_culprit_is_named_after_the_changes_and_before_the_rest(site):
    site.project.write("count.c", """
        #include <stdio.h>
        void per_byte(void) {}
        int main(void) { while (getchar() != EOF) per_byte(); }""")
    site.project.config(sized(command="./count", stdin="data"),
                        build="cc -finstrument-functions -o count count.c")
    del site.inputs["explain"]
    job = site.job(site.propose(120), status=1, args="--sampler calls --event calls")
    assert re.search(r"\| size \|.*\| per_byte \|.*<details>", site.comment, re.DOTALL)
    assert list(Path(job.outputs["folder"]).glob("*.svg")) and ".svg" not in site.comment


@pytest.mark.slow
def test_one_comment_follows_the_pull_request_to_its_repair(site):
    site.job(site.propose(120), status=1, comment="change")
    site.commit(120, "a second push, which must not become its own base")
    assert sizes_in(site.job(site.pull_request(), status=1, comment="change")) == (100, 120)
    site.commit(100)
    site.job(site.pull_request(), comment="change")
    assert site.comment.startswith(f"{MARKER}\n### unchanged")


@pytest.mark.slow
@pytest.mark.parametrize("size, comment, status", [(100, "change", 0), (120, "never", 1)])
def test_a_quiet_job_adds_no_comment(site, size, comment, status):
    job = site.job(site.propose(size), status, comment=comment)
    assert job.summary and site.github.comments == []


@pytest.mark.slow
@pytest.mark.parametrize("checked_out, sizes", [("merge", (80, 80)), ("head", (100, 100))])
def test_a_speed_up_that_was_merged_later_is_not_held_against_it(site, checked_out, sizes):
    site.commit(100)
    site.switch("topic", "main")
    site.project.commit({"unrelated": "text"})
    site.switch("main")
    for _ in range(40):  # past the first fetch's depth
        site.project.git("commit", "-q", "--allow-empty", "-m", "meanwhile")
    site.commit(80)
    site.push()
    site.switch("topic")
    job = site.job(site.pull_request(), checkout={"ref": f"refs/pull/7/{checked_out}"})
    assert sizes_in(job) == sizes


def test_a_whole_clone_in_a_folder_of_its_own_stays_whole(site):
    job = site.job(site.propose(120), status=1, checkout={"fetch-depth": 0, "path": "code"},
                   working_directory="code")
    assert not (job.workspace / "code/.git/shallow").exists()


@pytest.mark.slow
def test_a_benchmark_whose_script_the_base_lacks_is_new(site):
    site.propose(100)
    site.project.config(sized(), sized(command="sh added.sh", name="added"))
    site.project.commit({"added.sh": "true"})
    job = site.job(site.pull_request())
    assert re.search(r"\| added \| size \|.*\| new \|", job.summary.split("<details>")[0])


@pytest.mark.slow
@pytest.mark.parametrize("fail_on, status", [
    ("never", 0), ("failure", 0), ("failure", 3), ("regression", 3)])
def test_fail_on(site, fail_on, status):
    site.project.config(sized(command="test $(wc -c <data) = 100" if status else "true"))
    job = site.job(site.propose(120), status, fail_on=fail_on)
    assert job.outputs["verdict"] == ("failed" if status else "regression")
    assert site.comment.startswith(f"{MARKER}\n### {job.outputs['verdict']}")


@pytest.mark.slow
@pytest.mark.parametrize("fail_on, status", [("regression", 0), ("inconclusive", 4)])
def test_an_open_verdict_fails_only_when_asked(site, fail_on, status):
    site.project.config({"name": "once", "command": "true", "runs": 1, "warmup": 0})
    job = site.job(site.propose(100), status, fail_on=fail_on)
    assert job.outputs["verdict"] == "inconclusive" and job.annotations("warning")


@pytest.mark.slow
@pytest.mark.parametrize("fail_on, status", [("regression", 0), ("inconclusive", 4)])
def test_a_repair_of_a_failed_base_fails_only_when_asked(site, fail_on, status):
    site.project.config(sized(command="test $(wc -c <data) = 120"))
    job = site.job(site.propose(120), status, fail_on=fail_on)
    assert job.outputs["verdict"] == "new" and "exited with status 1" in job.summary


@pytest.mark.slow
def test_an_error_fails_whatever_fail_on_says_and_replaces_the_old_verdict(site):
    site.propose(100)
    site.github.add_comment(7, BOT, f"{MARKER}\n### unchanged")
    site.project.commit({"benchreg.yaml": "benchmarcks: []"})
    job = site.job(site.pull_request(), status=2, fail_on="never")
    assert job.outputs["verdict"] == "error" and "benchmarcks" in job.annotations("error")[0]
    assert "no verdict" in site.comment and "benchmarcks" in job.summary


@pytest.mark.parametrize("inputs, advice", [
    ({"fail_on": "sometimes"}, "regression, inconclusive, failure, never"),
    ({"args": "--filter 'open"}, "never closed"),
    ({"args": "--thresold 2%"}, "did you mean --threshold"),
    ({"args": "HEAD~3"}, "come from the event"),
    ({"args": "--webhook http://127.0.0.1:9/secret"}, "shown to all"),
    ({"mode": "comment"}, "workflow_run"),
    ({"mode": "merge", "shard": "1/2"}, "takes no `shard`"),
    ({"program": "no-such-benchreg"}, "nothing that can be run"),
    ({}, "actions/checkout"),
])
def test_a_mistake_in_the_workflow_is_named(site, inputs, advice):
    given = {name.replace("_", "-"): value for name, value in inputs.items()}
    job = site.run(site.event("schedule", "1" * 40), [{"uses": "./", "with": given}], status=2)
    (message,) = job.annotations("error")
    assert advice in message and "/secret" not in job.log


def test_an_event_with_secrets_runs_none_of_the_pull_requests_code(site):
    site.project.config(sized(command=f"touch {site.base}/ran"))
    event = site.propose(120)
    for privileged in (event._replace(name="pull_request_target"), site.after(event)):
        assert "secrets" in site.job(privileged, status=2).annotations("error")[0]
    assert not (site.base / "ran").exists()


@pytest.mark.slow
def test_a_trailer_deep_in_a_shallow_pull_request_accepts_it(site):
    site.propose(120, "Grow\n\nBenchreg-Accept: ben* a bigger table is worth it")
    for _ in range(35):
        site.project.git("commit", "-q", "--allow-empty", "-m", "later")
    job = site.job(site.pull_request())
    assert job.annotations("error") == []
    assert job.annotations("notice") == [
        "regression, accepted: bench size +20.0%: a bigger table is worth it"]
    assert "accepted" in site.comment.split("<details>")[0]


@pytest.mark.slow
@pytest.mark.parametrize("label, status", [
    ("Benchreg-Accept", 0), ("benchreg-accept: ben*", 0), ("benchreg-accept: other", 1),
    ("benchreg-accepted", 1)])
def test_a_label_that_was_added_after_the_event_accepts_it(site, label, status):
    event = site.propose(120)
    site.github.pulls[7]["labels"] = [{"name": "bug"}, {"name": label}]
    site.job(event, status)
    assert ("the pull request has the label" in site.comment) == (status == 0)


@pytest.mark.slow
def test_a_label_holds_in_the_merge_queue_and_after_the_merge(site):
    merge = site.propose(120).sha
    queued = site.event("merge_group", merge, merge_group={
        "base_sha": site.tips["main"], "head_sha": merge,
        "head_ref": f"refs/heads/gh-readonly-queue/main/pr-7-{site.tips['main']}"})
    assert sizes_in(site.job(queued, status=1)) == (100, 120)
    site.github.pulls[7]["labels"] = [{"name": "benchreg-accept"}]
    site.job(queued)
    assert site.caches == {}
    site.switch("main", merge)
    assert "accepted" in site.job(site.push()).summary
    assert site.github.comments == []


@pytest.mark.slow
@pytest.mark.parametrize("token", [None, PERSONAL])
def test_our_comment_is_found_on_the_third_page_and_no_other_is_touched(site, token):
    event = site.propose(120)
    for index in range(230):
        site.github.add_comment(7, "someone", f"{MARKER}\nan imitation" if index % 50 else "hi")
    site.github.add_comment(7, BOT, f"> {MARKER}\n> quoted by another workflow")
    site.github.add_comment(7, BOT, "<!-- benchreg: bench-ARM64 -->\nanother job's")
    ours = site.github.add_comment(7, token.login if token else BOT, f"{MARKER}\r\nold")
    others = json.dumps(site.github.comments[:-1])
    site.job(event, status=1, **({"token": token} if token else {}))
    assert json.dumps(site.github.comments[:-1]) == others and site.github.comments[-1] is ours
    assert "### regression" in ours["body"]


@pytest.mark.slow
def test_a_slow_job_leaves_the_comment_to_a_newer_one(site):
    old = site.propose(120)
    site.commit(100)
    site.job(site.pull_request())
    site.job(old, status=1)
    assert "### unchanged" in site.comment


@pytest.mark.slow
@pytest.mark.parametrize("status", [403, 429])
def test_a_short_rate_limit_is_waited_out(site, status):
    site.github.fail("POST", status, {"Retry-After": "2"}, "a secondary rate limit")
    site.job(site.propose(120), status=1)
    refused, accepted = [call.time for call in site.github.calls if call.method == "POST"]
    assert accepted - refused >= 2 and "### regression" in site.comment


@pytest.mark.slow
def test_a_long_rate_limit_costs_only_the_comment(site):
    spent = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": int(time.time()) + 3000}
    site.github.fail("GET", 403, spent, "API rate limit exceeded", times=20)
    job = site.job(site.propose(120, labels=["benchreg-accept"]))
    (warning,) = job.annotations("warning")
    assert "rate limit" in warning and "permission" not in warning
    assert "accepted" in job.summary and len(site.github.calls) == 3


@pytest.mark.slow
def test_a_post_whose_answer_was_lost_is_not_made_twice(site):
    site.github.fail("POST", 502, after_working=True)
    job = site.job(site.propose(120), status=1)
    assert "### regression" in site.comment and job.annotations("warning") == []


@pytest.mark.slow
def test_a_missing_permission_is_named_and_changes_no_verdict(site):
    job = site.job(site.propose(100), token=READ_ONLY)
    assert "pull-requests: write" in job.annotations("warning")[0]


def relay(site, event, status=0):
    steps = example("github-forks.yml")["jobs"]["comment"]["steps"]
    return site.run(site.after(event), steps, status)


@pytest.mark.slow
def test_a_fork_gets_its_verdict_and_a_second_workflow_posts_it(site):
    event = site.propose(120, source=FORK, branch="fix&head=$(id)#1")
    job = site.job(event, status=1, token=READ_ONLY)
    assert job.summary.startswith("### regression") and site.github.comments == []
    assert "second workflow" in job.annotations("notice")[0] and job.annotations("warning") == []
    second = relay(site, event)
    assert list(second.workspace.iterdir()) == []
    assert site.comment.startswith(f"{MARKER}\n{job.summary.split('[The log')[0]}")
    assert f"/actions/runs/{event.run})" in site.comment
    assert f"**{REPOSITORY.split('/')[1]} on " in site.comment

    site.project.commit({"benchreg.yaml": "["})
    broken = site.pull_request(source=FORK)
    site.job(broken, status=2, token=READ_ONLY)
    relay(site, broken)
    assert "no verdict" in site.comment
    relay(site, event)
    assert "no verdict" in site.comment, "a result for an older commit was posted"


@pytest.mark.slow
def test_the_second_workflow_does_not_trust_the_saved_result(site):
    event = site.propose(120, source=FORK)
    site.pull_request(number=8)
    honest = site.job(event, status=1, token=READ_ONLY).result
    saved = site.artifacts[event.run]["benchreg-result-bench-X64"] / "bench-X64.json"

    def posted(content):
        saved.write_text(content)
        relay(site, event)
        assert site.github.comments[0]["number"] == 7
        return site.comment

    text = "@team <img src=x> [link](http://example.invalid) #1"
    honest.update(number=8, pull_request={"number": 8})
    for run in honest["runs"]:
        run.update(commit="main; touch pwned", subject=text)
    for row in honest["comparisons"]:
        row.update(benchmark=text, note=f"{text}\n</details>\n# heading")
    comment = posted(json.dumps(honest))
    prose = "\n".join(line for line in comment.splitlines()[1:] if not line.startswith("      "))
    assert "### regression" in comment and "git fetch" not in comment
    assert not re.search(r"@team|(?<!\\)<img|http://example|#1|^# heading", prose, re.MULTILINE)

    honest["runs"][-1]["suite"] = "long" * 50000
    assert re.search("too long|no verdict", posted(json.dumps(honest)))
    for content in ("", "[" * 100000, '{"schema": 1, "runs": [], "comparisons": []}'):
        assert "no verdict" in posted(content)

    saved.unlink()
    saved.symlink_to(site.job(event, status=1, token=READ_ONLY).outputs["result"])
    site.artifacts[event.run] = {"benchreg-result-x": saved.parent}
    assert "not a plain file" in relay(site, event).annotations("warning")[0]
    for index in range(11):
        (saved.parent / f"more{index}.json").write_text("{}")
    assert "limit" in relay(site, event, status=2).log


@pytest.mark.slow
def test_two_thousand_benchmarks_fit_worst_first(site):
    event = site.propose(120, source=FORK)
    result = site.job(event, status=1, token=READ_ONLY).result
    (row,) = [row for row in result["comparisons"] if row["metric"] == "size"]
    result["comparisons"] = [{**row, "benchmark": f"漢字-{index}", "change": index / 1000}
                             for index in range(1, 2001)]
    saved = site.artifacts[event.run]["benchreg-result-bench-X64"] / "bench-X64.json"
    saved.write_text(json.dumps(result))
    relay(site, event)
    shown = [int(index) for index in re.findall(r"^\| 漢字-(\d+) ", site.comment, re.MULTILINE)]
    assert len(shown) > 500 and shown == list(range(2000, 2000 - len(shown), -1))
    assert f"{2000 - len(shown)} of 2000 rows are left out" in site.comment
    assert "benchreg compare" in site.comment


@pytest.mark.slow
def test_annotations_stay_within_the_runners_limit(site):
    site.project.config(sized(name="b{n}", params={"n": list(range(12))}))
    errors = site.job(site.propose(120), status=1).annotations("error")
    assert errors[-1] == f"and {12 - (len(errors) - 1)} more; see the summary"
