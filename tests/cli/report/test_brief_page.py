"""What the terminal shows of a comparison without -v."""

import re

QUIET = {"cpu_time": "off", "wall_time": "off", "max_rss": "off"}


def suite_of_twenty(project):
    """Each benchmark's only gate is the size of its own file, so that no noise has a say."""
    project.config(*({"name": f"b{n}", "command": "true", "runs": 1, "mode": "tandem",
                      "metrics": {"bytes": {"file_size": f"f{n}"}}, "thresholds": QUIET}
                     for n in range(20)))
    project.commit({f"f{n}": "x" * 100 for n in range(20)})


def lines(outcome):
    return (outcome.err + outcome.out).splitlines()


def test_twenty_benchmarks_fit_a_screen_and_v_has_the_rest(project):
    suite_of_twenty(project)
    project.commit({"f7": "x" * 200})
    project.commit({"notes": "harmless"})
    regressed = project.benchreg("compare", "HEAD~2", "HEAD~1", "--explain", status=1)
    assert len(lines(regressed)) <= 40 and "19 other" in regressed.out
    assert set(re.findall(r"^  (b\d+) ", regressed.out, re.M)) == {"b7"}
    unchanged = project.benchreg("compare", "HEAD~1", "HEAD")
    assert len(unchanged.out.splitlines()) <= 8 and "PMU" not in unchanged.err
    assert max(map(len, lines(unchanged))) <= 100
    verbose = project.benchreg("compare", "HEAD~1", "HEAD", "-v")
    assert len(set(re.findall(r"\bb\d+\b", verbose.out))) == 20 and "measuring b19" in verbose.err


def test_a_caveat_that_benchmarks_share_is_said_once(project):
    project.config(*({"name": f"b{n}", "command": "sleep 9 &", "runs": 1, "warmup": 0}
                     for n in range(4)))
    outcome = project.benchreg("run")
    assert outcome.out.count("background processes") == 1 and "b0, b1 and 2 more" in outcome.out
