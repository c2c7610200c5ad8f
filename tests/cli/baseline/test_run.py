"""`run`: which history it judges by, and confirming."""

import pytest

from support.suites import Tally, caveats_in, commit_size, commit_sizes, sized, sizes_in, untimed


def run(project, *flags, **options):
    return project.benchreg_json("run", *flags, **options)


@pytest.mark.slow
def test_a_program_made_three_times_slower_is_a_regression(project):
    project.config({"name": "spin", "command": ["sh", "spin.sh"]})
    loop = "i=0; while [ $i -lt {} ]; do i=$((i + 1)); done"
    project.commit({"spin.sh": loop.format(10_000)})
    assert run(project, "-r", "3").json["verdict"] == "new"
    project.commit({"spin.sh": loop.format(30_000)})
    assert run(project, "-r", "12", status=1).comparison("cpu_time")["change"] > 1


def test_it_is_judged_against_the_nearest_measured_ancestor(project):
    commit_sizes(project, 100)
    assert run(project).json["verdict"] == "new"
    commit_size(project, 999)
    commit_size(project, 150)
    assert sizes_in(run(project, status=1)) == (100, 150)
    commit_size(project, 150)
    assert run(project).json["verdict"] == "unchanged"


def test_running_a_commit_twice_passes(project):
    commit_sizes(project, 100)
    assert run(project).json["runs"][-1]["id"] != run(project).json["runs"][-1]["id"]
    assert project.sql("SELECT count(*) FROM runs") == [(2,)]


def test_a_retry_does_not_turn_a_regression_into_a_pass(project):
    commit_sizes(project, 100)
    run(project)
    commit_size(project, 150)
    for _ in range(2):
        assert sizes_in(run(project, status=1)) == (100, 150)


@pytest.mark.slow
def test_ancestry_orders_history_and_dates_and_storing_do_not(project):
    project.config(sized())
    old = commit_size(project, 300)
    dates = {f"GIT_{role}_DATE": "2001-01-01T00:00:00Z" for role in ("AUTHOR", "COMMITTER")}
    commit_size(project, 100, env=dates)
    run(project)
    project.git("checkout", "-q", "-b", "side", old)
    run(project)
    commit_size(project, 200)
    run(project)
    project.git("checkout", "-q", "main")
    commit_size(project, 150)
    assert sizes_in(run(project, status=1)) == (100, 150)


def test_a_merge_is_judged_against_the_branch_that_it_lands_on(project):
    commit_sizes(project, 100)
    run(project)
    project.git("checkout", "-q", "-b", "topic")
    commit_size(project, 150)
    run(project, status=1)
    project.git("checkout", "-q", "main")
    project.git("merge", "-q", "--no-ff", "-m", "merge", "topic")
    assert sizes_in(run(project, status=1)) == (100, 150)


def test_edits_are_judged_against_head_and_never_become_a_baseline(project):
    commit_sizes(project, 100)
    run(project)
    project.write("data", "x" * 150)
    edited = run(project, status=1)
    assert edited.json["runs"][-1]["dirty"] and sizes_in(edited) == (100, 150)
    project.commit()
    assert sizes_in(run(project, status=1)) == (100, 150)


def test_a_failed_ancestor_is_passed_over(project):
    project.config(sized(command="test -s data"))
    for size, status in ((100, 0), (0, 3), (150, 1)):
        commit_size(project, size)
        outcome = run(project, status=status)
    assert sizes_in(outcome) == (100, 150)


@pytest.mark.slow
def test_another_machine_or_suite_is_no_baseline(project):
    commit_sizes(project, 100)
    run(project, "--machine", "one")
    commit_size(project, 150)
    assert run(project, "--machine", "two").json["verdict"] == "new"
    other = project.config(sized(), file=project.outside / "other.yaml")
    assert run(project, other, "--machine", "one").json["verdict"] == "new"
    run(project, "--machine", "one", status=1)
    project.sql("UPDATE runs SET fingerprint = 'another CPU'")
    assert run(project, "--machine", "one").json["verdict"] == "new"


@pytest.mark.parametrize("change, afresh", [
    ({"command": "true again"}, True), ({"env": {"A": "b"}}, True), ({"prepare": "true"}, True),
    ({"runs": 3, "timeout": "9m", "warmup": 1}, False)], ids=str)
def test_only_a_change_to_the_work_redefines_a_benchmark(project, change, afresh):
    commit_sizes(project, 100)
    run(project)
    project.config(sized(**change))
    commit_size(project, 150)
    outcome = run(project, status=1)
    assert (outcome.comparison("size")["mode"] != "history") == afresh
    assert ("redefined" in caveats_in(outcome)) == afresh


def test_added_and_removed_benchmarks_are_listed_but_filtered_ones_are_not(project):
    project.config(sized(name="kept"), sized(name="gone"))
    commit_size(project, 100)
    run(project)
    project.config(sized(name="kept"), sized(name="added", command="cat added"))
    project.commit({"added": ""})

    def verdicts(outcome):
        return {c["benchmark"]: c["verdict"] for c in outcome.json["comparisons"] if c["gated"]}

    assert verdicts(run(project)) == {"kept": "unchanged", "gone": "removed", "added": "new"}
    assert verdicts(run(project, "--filter", "add*")) == {"added": "new"}


@pytest.mark.parametrize("initialised", [False, True])
def test_it_works_with_no_commit(project, initialised):
    if initialised:
        project.git("init", "-q")
    project.config(untimed())
    assert run(project).json["runs"][-1]["commit"] is None
    assert project.sql("SELECT commit_hash FROM runs") == [(None,)]


def test_it_builds_once_and_runs_at_the_root_from_any_folder(project):
    tally = Tally(project)
    project.config(sized("product"), build=[tally.command, "cp data product"])
    project.commit({"data": "xyz", "inner/file": ""})
    assert run(project, cwd=project.path / "inner").metric("size")["samples"] == [3, 3]
    assert tally.count == 1


def test_a_broken_build_measures_nothing(project):
    tally = Tally(project)
    project.config(untimed(tally.command), build=["echo no rule >&2; false", tally.command])
    assert "no rule" in run(project, status=3).err
    assert tally.count == 0


class Noisy:
    """A score that follows the commit's cost and the machine's slowness, and never repeats."""

    def __init__(self, project, **suite):
        self.project, self.slowness = project, project.outside / "slowness"
        command = f"read c < cost; read s < {self.slowness}; echo score $((c * s * 999999999 + $$))"
        project.config(untimed(command, runs=10, metrics={"score": {"regex": r"score (\d+)"}}),
                       **suite)

    def run(self, cost, slowness, *flags, **options):
        self.slowness.write_text(f"{slowness}\n")
        self.commit = self.project.commit({"cost": f"{cost}\n"})
        return run(self.project, *flags, **options)


def test_a_slow_machine_is_not_blamed_on_the_commit(project):
    noisy = Noisy(project)
    noisy.run(1, 1)
    base = noisy.commit
    outcome = noisy.run(1, 9)
    assert outcome.json["verdict"] == "unchanged"
    assert outcome.comparison("score")["mode"] != "history"
    assert [run["commit"] for run in outcome.json["runs"]] == [base, noisy.commit, noisy.commit]


def test_a_real_regression_survives_confirming_even_on_a_faster_machine(project):
    noisy = Noisy(project)
    noisy.run(1, 2)
    outcome = noisy.run(2, 1, status=1)
    assert outcome.comparison("score")["change"] == pytest.approx(1, abs=0.01)
    assert "unconfirmed" not in caveats_in(outcome)


def test_no_confirm_builds_nothing_and_says_what_the_verdict_rests_on(project):
    noisy = Noisy(project)
    noisy.run(1, 1)
    base = noisy.commit
    outcome = noisy.run(1, 99, "--no-confirm", status=1)
    assert outcome.comparison("score")["mode"] == "history"
    assert base[:10] in caveats_in(outcome)["unconfirmed"]
    assert not project.checkouts()


def test_a_baseline_that_cannot_be_built_leaves_the_verdict_to_history(project):
    project.write(".gitignore", "local")
    project.write("local", "")
    noisy = Noisy(project, build="cat local")
    noisy.run(1, 1)
    outcome = noisy.run(99, 1, status=1)
    assert "cat local" in caveats_in(outcome)["unconfirmed"]
    assert project.sql("SELECT DISTINCT status FROM benchmarks") == [("ok",)]


def test_a_baseline_that_a_shallow_clone_lacks_says_how_to_get_it(project):
    database = ("--db", project.outside / "history.db")
    Noisy(project).run(1, 1, *database)
    project.commit({"cost": "99\n"})
    project.clone("--depth", "1")
    assert "--unshallow" in caveats_in(run(project, *database, status=1))["unconfirmed"]


def test_an_exact_change_needs_no_confirming(project):
    commit_sizes(project, 100)
    run(project)
    commit_size(project, 150)
    assert "unconfirmed" not in caveats_in(run(project, status=1))
    assert not project.checkouts()


@pytest.mark.parametrize("scarce", [["-r", "1"], ["-r", "adaptive", "--total-budget", "1ms"]])
def test_confirming_with_too_few_rounds_leaves_the_verdict_to_history(project, scarce):
    noisy = Noisy(project)
    noisy.run(1, 1)
    assert "too few rounds" in caveats_in(noisy.run(1, 9, *scarce, status=1))["unconfirmed"]


def test_a_failure_in_the_fresh_checkout_alone_is_not_stored(project):
    project.write(".gitignore", "local")
    project.write("local", "")
    project.config(untimed("cat local data", metrics={"n": {"regex": r"(\d+)"}}))
    for value in (10, 20):
        project.commit({"data": value})
        outcome = run(project, status=None)
    assert outcome.status == 1 and "inputs" in caveats_in(outcome)["unconfirmed"]
    assert project.sql("SELECT status FROM benchmarks") == [("ok",), ("ok",)]


def test_a_coarse_reading_that_moved_is_confirmed_like_any_timing(project):
    speed = project.outside / "speed"
    project.config(untimed(f"cat {speed}", runs=6, metrics={"time": {"regex": r"([\d.]+)"}}))
    for reading in ("0.3", "0.4"):
        speed.write_text(reading)
        project.commit()
        outcome = run(project)
    assert outcome.comparison("time")["verdict"] == "unchanged"


@pytest.mark.slow
def test_many_failed_runs_do_not_push_the_baseline_out_of_sight(project):
    project.config(sized(command="test ! -e broken", runs=1))
    commit_size(project, 100)
    run(project)
    project.commit({"broken": ""})
    for _ in range(21):
        run(project, status=3)
    (project.path / "broken").unlink()
    commit_size(project, 300)
    assert sizes_in(run(project, status=1)) == (100, 300)


def test_a_shallow_clone_that_hides_the_baseline_is_named(project):
    database = ["--db", project.outside / "history.db"]
    commit_sizes(project, 100)
    run(project, *database)
    commit_sizes(project, 200, 300)
    clone = project.outside / "clone"
    project.git("clone", "-q", "--depth", "1", f"file://{project.path}", clone)
    outcome = run(project, *database, cwd=clone)
    assert outcome.json["verdict"] == "new" and "--unshallow" in outcome.err


def test_another_unit_starts_another_series(project):
    for unit, value in (("ms", 2), ("us", 2000)):
        project.config(untimed("cat data", metrics={"t": {"regex": r"(\d+)", "unit": unit}}))
        project.commit({"data": value})
        assert run(project).comparison("t")["verdict"] == "new"


@pytest.mark.parametrize("configured, flag, expected", [
    ("10%", "cpu_time=3%", 0.03), ({"cpu_time": "10%"}, "3%", 0.03), ("10%", "wall_time=3%", 0.1)])
def test_a_threshold_flag_beats_the_config_in_either_spelling(project, configured, flag, expected):
    project.config(untimed(thresholds=configured))
    assert run(project, "--threshold", flag).comparison("cpu_time")["threshold"] == expected


def test_a_filter_may_leave_out_the_benchmark_that_a_threshold_is_for(project):
    project.config(sized(name="a"), untimed(name="b"), sized(name="c"), untimed(name="d"),
                   thresholds={"size": "1%"})
    outcome = run(project, "--filter", "[bd]")
    assert [each["name"] for each in outcome.json["runs"][0]["benchmarks"]] == ["b", "d"]
    project.benchreg("run", "--filter", "b", "--threshold", "szie=1%", status=2)


@pytest.mark.parametrize("value, status", [(11, 0), (20, 2)])
def test_a_large_change_that_cannot_be_confirmed_does_not_pass(project, value, status):
    """The readings scatter so widely that history is sure of nothing."""
    project.write(".gitignore", "local")
    project.write("local", "")
    scatter = 'echo >> "$TMPDIR/n"; cat local; echo $(($(cat data) * $(wc -l < "$TMPDIR/n")))'
    project.config(untimed(scatter, runs=3, metrics={"n": {"regex": r"(\d+)"}}))
    project.commit({"data": 10})
    run(project)
    project.commit({"data": value})
    assert run(project, status=status).comparison("n")["verdict"] == "inconclusive"


def test_a_confirmed_change_names_the_data_that_differs(project):
    project.config(untimed("cat data", warmup=1, metrics={"n": {"regex": r"(\d+)"}}))
    project.commit({"data": 10})
    run(project)
    project.commit({"data": 20})
    assert "data;" in caveats_in(run(project, status=1))["data-differs"]
