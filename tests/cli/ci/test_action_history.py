"""The Action on pushes and schedules: the history, on a data branch or in the cache; and shards."""

import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support.github import READ_ONLY
from support.pages import Page
from support.site import NO_COMMIT, example, sizes_in
from support.suites import UNTIMED, sized


def modes(job):
    return {row["mode"] for row in job.result["comparisons"] if row["metric"] == "size"}


def pushed(site, size, **options):
    site.commit(size)
    return site.push(**options)


@pytest.mark.slow
@pytest.mark.parametrize("history", ["branch", "cache"])
def test_pushes_extend_the_history_and_are_judged_by_it(site, history):
    def job(event, status=0):
        if history == "branch":
            site.caches.clear()
        return site.job(event, status, history=history, args="--no-confirm")

    events = [pushed(site, 100)]
    first = job(events[0])
    assert first.outputs["verdict"] == "new" and first.annotations("warning") == []
    site.commit(100)
    events.append(pushed(site, 120))
    slower = job(events[1], status=1)
    assert sizes_in(slower) == (100, 120) and modes(slower) == {"history"}
    events.append(pushed(site, 120))
    after = job(events[2])
    assert sizes_in(after) == (120, 120) and modes(after) == {"history"}, "the failure was lost"
    assert site.github.comments == []
    if history == "branch":
        assert site.stored() == {event.sha for event in events}
    else:
        assert "benchreg-data" not in site.project.git("ls-remote", site.github.bare)


@pytest.mark.slow
def test_the_cache_spares_reading_the_whole_branch_and_may_be_damaged(site):
    site.job(pushed(site, 100))
    assert "has 1 new result\n" in site.job(pushed(site, 100)).log
    assert "has 1 new result\n" in site.job(pushed(site, 100)).log
    (list(site.caches.values())[-1] / "history.db").write_text("not a database" * 100)
    job = site.job(pushed(site, 120), status=1)
    assert "has 3 new results" in job.log and "put aside" in job.annotations("warning")[0]


@pytest.mark.slow
def test_a_push_whose_base_was_measured_on_another_machine_is_compared_with_it(site):
    site.job(pushed(site, 100), args="--machine one")
    site.job(pushed(site, 120), status=1, args="--machine other")
    assert sizes_in(site.job(pushed(site, 120), args="--machine one")) == (120, 120)


@pytest.mark.slow
def test_with_no_right_to_push_it_says_so_and_still_judges(site):
    pushed(site, 100)
    job = site.job(pushed(site, 120), status=1, token=READ_ONLY)
    assert "contents: write" in job.annotations("warning")[0] and len(site.caches) == 1


@pytest.mark.slow
def test_a_new_branch_and_a_force_push_go_against_where_they_forked(site):
    pushed(site, 100)
    site.switch("topic", "main")
    assert sizes_in(site.job(pushed(site, 120, branch="topic"), status=1)) == (100, 120)
    site.switch("main")
    pushed(site, 110)
    site.switch("topic", "main")
    assert sizes_in(site.job(pushed(site, 110, branch="topic", forced=True))) == (110, 110)


@pytest.mark.slow
def test_a_force_push_whose_old_tip_is_gone_is_judged_by_history(site):
    site.job(pushed(site, 100))
    event = pushed(site, 120, forced=True)
    event.payload["before"] = "1" * 40
    job = site.job(event, status=1)
    assert sizes_in(job) == (100, 120) and "only the history" in job.annotations("warning")[0]


@pytest.mark.slow
def test_a_schedule_may_find_nothing_new_and_a_deletion_is_skipped(site):
    sha = pushed(site, 100).sha
    for _ in range(2):
        site.job(site.event("schedule", sha, schedule="0 0 * * *"), data_branch="perf/data")
    assert site.stored("perf/data") == {sha}
    job = site.job(site.event("push", sha, ref="refs/heads/old", before=sha, after=NO_COMMIT,
                              deleted=True))
    assert (job.outputs["verdict"], job.summary) == ("skipped", "")


@pytest.mark.slow
@pytest.mark.parametrize("branch_exists", [False, True])
def test_two_racing_pushes_both_reach_the_data_branch(site, branch_exists):
    earlier = [pushed(site, 100)]
    if branch_exists:
        site.job(earlier[0])
    events = [pushed(site, 100), pushed(site, 100)]
    both_ready, attempts = threading.Barrier(2), []

    def hold_the_first_two():
        attempts.append(1)
        if len(attempts) <= 2:
            both_ready.wait(120)

    site.github.before_push = hold_the_first_two
    with ThreadPoolExecutor() as pool:
        jobs = list(pool.map(site.job, events))
    assert len(attempts) >= 3 and [job.annotations("warning") for job in jobs] == [[], []]
    assert site.stored() == {event.sha for event in earlier + events}


@pytest.mark.parametrize("name, why", [("main", "not benchreg's"), ("a..b", "does not allow")])
def test_a_branch_that_is_not_for_results_is_left_alone(site, name, why):
    event = pushed(site, 100)
    job = site.job(event, data_branch=name)
    assert all(why in warning for warning in job.annotations("warning"))
    assert len(job.annotations("warning")) == 2
    assert site.project.git("ls-remote", "--heads", site.github.bare).split() == [
        event.sha, "refs/heads/main"]


@pytest.mark.slow
def test_a_bad_file_on_the_data_branch_costs_only_itself(site):
    site.job(pushed(site, 100))
    site.project.git("fetch", "-q", site.github.bare, "benchreg-data")
    site.switch("data", "FETCH_HEAD")
    site.project.commit({"results/00/torn.json": '{"schema": 1, "runs": [{'})
    site.send("refs/heads/benchreg-data")
    site.switch("main")
    site.caches.clear()
    job = site.job(pushed(site, 120), status=1, args="--no-confirm")
    assert modes(job) == {"history"} and "torn.json" in job.annotations("warning")[0]


@pytest.mark.slow
def test_the_report_has_the_configs_thresholds_whatever_the_args(site):
    site.project.config(sized(thresholds={**UNTIMED, "size": "7%"}))
    site.job(pushed(site, 100), args="--no-confirm")
    job = site.job(pushed(site, 120), status=1, args="--no-confirm")
    (step,) = Page(Path(job.outputs["report"])).series("bench", "size")["steps"]
    assert step["threshold"] == 0.07


@pytest.mark.slow
def test_the_pages_example_publishes_a_regression_too(site):
    steps = example("github-pages.yml")["jobs"]["measure"]["steps"]
    first = site.run(pushed(site, 100), steps).event
    last = site.run(pushed(site, 120), steps, status=1).event
    page = (site.artifacts[last.run]["github-pages"] / "index.html").read_text()
    assert first.sha[:10] in page and last.sha[:10] in page


def run_shards(site, event, lost=()):
    jobs = example("github-shards.yml")["jobs"]
    matrix = jobs["shard"]["strategy"]["matrix"]
    path = {"PATH": f"{site.project.program.parent}:{site.project.env['PATH']}"}
    for board in matrix["board"]:
        for shard in matrix["shard"]:
            if (board, shard) not in lost:
                job = site.run(event, jobs["shard"]["steps"], token=READ_ONLY, env=path,
                               matrix={"board": board, "shard": shard})
                assert job.summary == "" and job.annotations("error") == []
    return jobs["verdict"]["steps"]


@pytest.mark.slow
def test_the_matrix_example_gives_one_verdict_and_misses_no_shard(site):
    site.project.config(sized(), sized("benchreg.yaml", name="steady"))
    event = site.propose(120)
    steps = run_shards(site, event)
    job = site.run(event, steps, status=1)
    assert sorted(job.annotations("error")) == [
        f"regression: bench size +20.0% on {board}" for board in ("pi4", "pi5")]
    assert all(word in site.comment for word in ("pi4", "pi5", "steady", "benchreg compare"))

    artifacts = site.artifacts[event.run]
    for lost in ("benchreg-shard-shards+pi5+2_2", "benchreg-shard-shards+pi5+1_2"):
        del artifacts[lost]
        assert "pi5" in site.run(event, steps, status=2).annotations("error")[0]
        assert "no verdict" in site.comment


@pytest.mark.slow
def test_shards_of_pushes_reach_the_history_once(site):
    site.project.config(sized(), sized("benchreg.yaml", name="steady"))
    events = []
    for size, status in ((100, 0), (120, 1)):
        events.append(pushed(site, size))
        for shard in ("1/2", "2/2"):
            site.job(events[-1], shard=shard, token=READ_ONLY)
        assert site.job(events[-1], status, mode="merge").annotations("warning") == []
    assert site.stored() == {event.sha for event in events}
    assert site.project.git("rev-list", "--count", "benchreg-data", cwd=site.github.bare) == "2"
