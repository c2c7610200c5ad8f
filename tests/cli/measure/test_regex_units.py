"""A `regex` metric reads the unit that its number was printed with."""

import pytest

from support.suites import untimed

NUMBER, WORDS = r"p99 +([0-9.]+)", r"p99 +(.+)"


def configure(project, pattern, **keys):
    project.config(untimed("cat out", runs=6, metrics={"p99": {"regex": pattern, **keys}}))


def commit(project, printed):
    project.commit({"out": f"p99 {printed}\n"})


def read(project, cases):
    """Each case is what is printed, and the metric's keys."""
    project.config(*(untimed(["echo", f"p99 {printed}"], f"b{i}", runs=1, metrics={"p99": keys})
                     for i, (printed, keys) in enumerate(cases)))
    outcome = project.benchreg_json("run")
    metrics = [outcome.metric("p99", f"b{i}") for i in range(len(cases))]
    return [(pytest.approx(metric.get("median")), metric["unit"]) for metric in metrics]


@pytest.mark.parametrize("pattern", [NUMBER, WORDS])
def test_units_are_read_inside_the_group_or_after_it(project, pattern):
    wanted = {"900us": (9e-4, "s"), "900 µs": (9e-4, "s"), "2.1ms": (0.0021, "s"),
              "3 seconds": (3, "s"), "1.50m": (90, "s"), "1h2m3.5s": (3723.5, "s"),
              "1.5 GiB": (1.5 * 2**30, "bytes"), "12kB": (12e3, "bytes"), "7 ns/op": (7e-9, "s"),
              "2 MB/s": (2e6, "bytes/s"), "3.4k": (3400, ""), "1.2M/s": (1.2e6, ""),
              "2 Gbit/s": (2e9, ""), "120 req/min": (2, ""), "5 req/s": (5, ""), "12%": (12, ""),
              "42": (42, ""), "1m 02s": (62, "s"), "1 h 2 min 3 s": (3723, "s"),
              "900\033[0m us": (9e-4, "s"), "1,950 ns/iter": (1.95e-6, "s"),
              "12,345,678.5": (12345678.5, "")}
    assert read(project, [(printed, {"regex": pattern}) for printed in wanted]) == [
        *wanted.values()]


def test_what_is_no_unit_or_cannot_change_leaves_the_number_alone(project):
    assert read(project, [
        ("12 apples", {"regex": NUMBER}), ("12 s=4", {"regex": NUMBER}),
        ("12\nms", {"regex": NUMBER}), ("12 ms", {"regex": NUMBER + " ms"}),
        ("12ms", {"regex": NUMBER + r"\s*ms"})]) == [(12, "")] * 5
    assert read(project, [("12ms", {"regex": NUMBER + unit})
                          for unit in ("(ms|us)", "m?s", r"\w+")]) == [(0.012, "s")] * 3


def test_a_piece_of_a_number_stands_for_the_whole_but_a_column_does_not(project):
    wanted = [("1,950 ns/iter", r"(\d+) ns/iter", 1950), ("1,950, or so", r"p99 (\d+)", 1950),
              ("1m2.5s", r"([0-9.]+)s", 62.5), ("0m2.5s", r"m([0-9.]+)s", 2.5),
              ("took 1h 1m 2s", r"(\d+)s", 3662), ("run 3 2s", r"(\d+)s", 2),
              ("a,12,345", r"a.(\d+)", 12), ("12,345", r",(\d+)", 345), ("12,34", NUMBER, 12),
              ("0.5,123", r"(\d+)$", 123), ("2 s 5 ms", NUMBER, 2), ("2 min 3 min", NUMBER, 120)]
    seen = read(project, [(printed, {"regex": pattern}) for printed, pattern, _ in wanted])
    assert [value for value, _ in seen] == [value for _, _, value in wanted]


@pytest.mark.slow
def test_changes_sees_the_step_at_which_a_number_gains_its_suffix(project):
    configure(project, NUMBER)
    for printed in ["950"] * 7 + ["3.4k"]:
        commit(project, printed)
        project.benchreg("run", "--no-confirm", "-r", 2, status=(0, 1))
    steps = project.benchreg_json("changes").json["changes"]
    assert [step["change"] for step in steps if step["metric"] == "p99"] == [
        pytest.approx(3400 / 950 - 1)]


def test_unit_names_what_to_convert_to_and_what_a_bare_number_is(project):
    assert read(project, [(printed, {"regex": NUMBER, "unit": unit}) for printed, unit in [
        ("900us", "ms"), ("2", "ms"), ("1 GiB", "MiB"), ("3.4k", "req/s"), ("2ms", "laps")]]) == [
        (0.9, "ms"), (2, "ms"), (1024, "MiB"), (3400, "req/s"), (0.002, "s")]


@pytest.mark.parametrize("base, head, status", [
    ("900.00us", "2.10ms", 1), ("950", "1.02k", 1), ("1.0s", "1000ms", 0), ("900ms", "5 MB", 3),
    ("900ms", "5 jiffies", 3)])
def test_a_change_of_unit_hides_nothing(project, base, head, status):
    configure(project, NUMBER)
    commit(project, base)
    commit(project, head)
    project.benchreg("compare", "HEAD~1", "HEAD", "--strict", status=status)


@pytest.mark.slow
def test_history_follows_a_number_that_gains_and_loses_its_suffix(project):
    configure(project, NUMBER, better="higher")
    for printed, verdict in [("950", "new"), ("3.4k", "improvement"), ("950", "regression")]:
        commit(project, printed)
        assert project.benchreg_json("run", status=(0, 1)).json["verdict"] == verdict


@pytest.mark.slow
@pytest.mark.parametrize("keys", [{}, {"unit": "ms"}])
def test_numbers_that_were_stored_without_their_unit_are_no_baseline(project, keys):
    """With no toolchain, a bare number is as the first release stored one that had a unit."""
    configure(project, NUMBER, **keys)
    for printed in ["900"] * 3 + ["900us"] * 3:
        commit(project, printed)
        outcome = project.benchreg_json("run", "--no-confirm")
        assert outcome.comparison("p99")["verdict"] != "improvement"
        if printed == "900":
            project.sql("UPDATE runs SET toolchain = NULL")
    assert outcome.comparison("p99")["change"] == pytest.approx(0, abs=1e-9)
    project.benchreg("merge", "--db", "indexed.db", project.database)
    assert "p99" not in project.benchreg("changes", "--db", "indexed.db").out
