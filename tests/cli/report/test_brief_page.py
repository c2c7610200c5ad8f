"""What the terminal shows of a comparison without -v."""

import json
import re

import pytest

from support.suites import UNTIMED, commit_size, commit_sizes, sized

NO_COLUMNS = {"COLUMNS": ""}
LONG = "with_a_name_that_goes_on_" * 3
SOURCE = f"""
    #include <stdlib.h>
    void *volatile kept;
    __attribute__((noinline)) void grow_{LONG}(int n)
    {{
        while (n--) kept = malloc(64); /* {"a long remark " * 9} */
    }}
    int main(int argc, char **argv) {{ grow_{LONG}(atoi(argv[1]) == 7 ? MANY : 100); return 0; }}
"""


def lines(outcome):
    found = (outcome.err + outcome.out).splitlines()
    assert max(map(len, found)) <= 100, outcome
    return found


@pytest.mark.slow
def test_twenty_benchmarks_fit_a_screen_and_v_has_the_rest(project):
    """The heap meter's counts are exact, so that no noise has a say."""
    project.config(*({"name": f"b{n}", "command": f"./p {n}"} for n in range(20)),
                   build="cc -O1 -g -o p p.c", meter="heap", runs=1, warmup=0)
    project.commit({"p.c": SOURCE.replace("MANY", "100")})
    project.commit({"p.c": SOURCE.replace("MANY", "200")}, message="A long subject " * 9)
    project.commit({"notes": "harmless"})
    regressed = project.benchreg("compare", "HEAD~2", "HEAD~1", "--explain", status=1,
                                 env=NO_COLUMNS)
    assert len(lines(regressed)) <= 40
    assert set(re.findall(r"^  (b\d+) ", regressed.out, re.M)) == {"b7"}
    assert re.search(r"p\.c:5 .* while \(n--\).*…$", regressed.out, re.M)
    unchanged = project.benchreg("compare", "HEAD~1", "HEAD", "--explain", env=NO_COLUMNS)
    assert len(lines(unchanged)) <= 10
    verbose = project.benchreg("compare", "HEAD~1", "HEAD", "--stored", "-v")
    assert len(set(re.findall(r"\bb\d+\b", verbose.out))) == 20


def test_twenty_that_take_turns_say_so_once(project):
    project.config(*(sized(name=f"b{n}", runs=1) for n in range(20)))
    commit_size(project, 1)
    project.commit()
    outcome = project.benchreg("compare", "HEAD~1", "HEAD", env=NO_COLUMNS)
    assert len([line for line in lines(outcome) if "taking turns" in line]) == 1
    assert "PMU" not in outcome.err


@pytest.mark.slow
@pytest.mark.parametrize("command", [
    ["compare", "HEAD~1", "HEAD"], ["compare", "HEAD~2", "HEAD~1", "HEAD", "-q"], ["run"],
    ["bisect", "HEAD~2", "HEAD"], ["versus", "-r", "2", f"true {LONG}", f"true {LONG * 2}"]],
    ids=lambda command: f"{command[0]}-{len(command)}")
def test_long_names_keep_within_the_width(project, command):
    project.config(sized(name=LONG), sized(name=LONG * 2))
    for size in (100, 100, 200):
        commit_size(project, size, message="A long subject " * 9)
    outcome = project.benchreg(*command, status=(0, 1), env=NO_COLUMNS)
    assert max(map(len, outcome.out.splitlines())) <= 100
    assert LONG in outcome.out, "a name that fits on a line stays whole"


@pytest.mark.parametrize("flags, limit", [(["-r", "1"], "runs"),
                                          (["--total-budget", "1ms"], "total_budget")])
def test_an_open_verdict_knows_what_stopped_the_measuring(project, flags, limit):
    """The threshold is so wide that no change is suspected, and one round has no interval."""
    project.config({"name": "b", "command": "cat data", "mode": "interleaved", "warmup": 0,
                    "thresholds": {**UNTIMED, "cpu_time": "10000%"}})
    commit_size(project, 1)
    commit_size(project, 2)
    outcome = project.benchreg_json("compare", "HEAD~1", "HEAD", *flags)
    assert outcome.comparison("cpu_time")["limit"] == limit


@pytest.mark.slow
def test_a_suite_with_no_name_is_shown_as_its_project_and_stored_as_before(project):
    commit_sizes(project, 100, 200)
    compare = ("compare", "HEAD~1", "HEAD")
    assert project.benchreg(*compare, status=1).out.startswith("project on ")
    project.git("remote", "add", "origin", "https://me:secret@example.invalid/us/zipper.git/")
    project.benchreg("run", status=1)
    project.benchreg("report", "-o", "report.html")
    assert "zipper</title>" in (project.path / "report.html").read_text()
    for command in (compare, ("history",), ("check",), (*compare, "--format", "html")):
        shown = project.benchreg(*command, status=(0, 1)).out
        assert "zipper " in shown and "benchreg on" not in shown
    project.git("remote", "set-url", "origin", "https://me:secret@example.invalid")
    assert project.benchreg(*compare, status=1).out.startswith("project on ")
    assert project.sql("SELECT DISTINCT suite FROM runs") == [("benchreg",)]


def test_a_chat_message_names_the_project(project, receiver):
    commit_sizes(project, 100, 200, notify=[{"url": receiver.url, "format": "slack"}])
    project.benchreg("compare", "HEAD~1", "HEAD", "-o", "result.json", "--no-notify", status=1)
    payload = json.dumps(project.benchreg("notify", "result.json", "--dry-run").json)
    assert "project" in payload


def test_a_caveat_that_benchmarks_share_is_said_once(project):
    project.config(*({"name": f"b{n}", "command": "sleep 9 &", "runs": 1, "warmup": 0}
                     for n in range(4)))
    outcome = project.benchreg("run")
    assert outcome.out.count("background processes") == 1 and "each benchmark" in outcome.out
