"""`benchreg events`."""

from support.sandbox import denying


def listed(outcome):
    return {row["name"]: row for row in outcome.json["events"]}


def test_what_is_listed_is_what_stat_can_count(project):
    events = listed(project.benchreg_json("events", "--all", "*-faults", "*-clock", "cycle[s]",
                                          "instruction[s]", "*-switches", "cpu-migrations"))
    seen = project.benchreg_json("stat", "-e", ",".join(events), "--", "true")
    assert {"cycles", "task-clock"} <= set(events)
    for name, row in events.items():
        assert row["countable"] == (seen.metric(name)["status"] == "ok"), name


def test_only_what_counts_is_listed_unless_all_is_asked_for(project):
    blocked = {"wrapper": denying("perf_event_open")}
    seen = project.benchreg("events", **blocked)
    assert "task-clock" in seen.out and "from rusage" in seen.out
    assert "branch-misses" not in seen.out
    assert "--cap-add PERFMON" in seen.err
    everything = listed(project.benchreg_json("events", "--all", **blocked))
    assert everything["branch-misses"]["reason"] == "perf_event_open is blocked"


def test_a_word_finds_the_names_that_hold_it(project):
    found = set(listed(project.benchreg_json("events", "--all", "CLOCK")))
    assert {"task-clock", "cpu-clock"} <= found and "cycles" not in found


def test_a_pattern_that_matches_nothing_is_an_error(project):
    assert "no-such-*" in project.benchreg("events", "no-such-*", status=2).err
