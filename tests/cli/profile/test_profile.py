"""`profile` on a benchmark or a command: what it runs, and what it does when that goes wrong."""

import signal

import pytest

from support.project import is_alive, wait_until
from support.sandbox import denying
from support.suites import Tally

# It burns CPU time, so that load changes nothing; then it ends as its argument says.
PROGRAM = """
    #include <stdio.h>
    #include <stdlib.h>
    #include <time.h>
    #include <unistd.h>
    volatile unsigned long sink;
    __attribute__((noinline)) void burn(void) {
        while (clock() < CLOCKS_PER_SEC / 5)
            for (int i = 0; i < 1000000; i++) sink = sink * 31 + i;
    }
    int main(int argc, char **argv) {
        burn();
        if (argc > 2) {
            FILE *file = fopen(argv[2], "w");
            fprintf(file, "%d\\n", getpid());
            fclose(file);
            pause();
        }
        return argc > 1 ? atoi(argv[1]) : 0;
    }"""
BUILD = "cc -O1 -g -o burn burn.c"


@pytest.fixture
def built(project):
    project.write("burn.c", PROGRAM)
    project.shell(*BUILD.split())
    return project


def hottest(outcome):
    return outcome.json["functions"][0]["function"]


@pytest.mark.slow
def test_a_benchmark_is_built_and_run_with_its_hooks_and_nothing_is_stored(project):
    setup, prepare, cleanup = (Tally(project, name) for name in "abc")
    project.write("burn.c", PROGRAM)
    project.config({"name": "other", "command": "false"},
                   {"name": "burn[1]", "command": "./burn $STATUS", "env": {"STATUS": "4"},
                    "expect_exit": 4, "runs": 50, "setup": setup.command,
                    "prepare": prepare.command, "cleanup": cleanup.command},
                   build=BUILD, rename={"^burn$": "fire"})
    outcome = project.benchreg("profile", "burn[1]", "--format", "json")
    assert hottest(outcome) == "fire"
    assert f"with the {outcome.json['source']} sampler" in outcome.err
    assert (setup.count, prepare.count, cleanup.count) == (1, 2, 1)
    assert not project.database.exists() and not list(project.tmp.iterdir())


def test_a_command_runs_once_or_as_often_as_asked(project):
    tally = Tally(project)
    project.benchreg("profile", "--", tally.command)
    assert tally.count == 1
    project.benchreg("profile", "-r", 3, "--warmup", 1, "--", "sh", "-c", tally.command)
    assert tally.count == 5


@pytest.mark.slow
def test_a_budget_repeats_the_command_and_the_runs_add_up(built):
    document = built.benchreg_json("profile", "--budget", "1ms", "--", "./burn").json
    assert len(document["threads"]) == 1
    document = built.benchreg_json("profile", "-r", 2, "--", "./burn").json
    assert len(document["threads"]) == 2
    assert document["total"] == pytest.approx(sum(each["total"] for each in document["threads"]))


def test_annotate_finds_the_hot_line(built):
    lines = built.benchreg_json("profile", "--annotate", "burn", "--",
                                "./burn").json["annotation"]["lines"]
    assert "sink * 31" in max(lines, key=lambda line: line["self"])["source"]


def test_without_perf_events_the_timer_is_used_and_that_is_said(built):
    outcome = built.benchreg_json("profile", "-q", "--", "./burn",
                                  wrapper=denying("perf_event_open"))
    assert (outcome.json["source"], hottest(outcome)) == ("timer", "burn")
    assert "using the timer sampler, and not perf" in outcome.err


def test_a_command_that_fails_still_has_its_profile(built):
    outcome = built.benchreg_json("profile", "--", "./burn", 7, status=3)
    assert "exited with status 7" in outcome.err and hottest(outcome) == "burn"
    assert any("failed" in caveat for caveat in outcome.json["caveats"])


def test_what_was_sampled_before_a_signal_is_shown(built):
    mark = built.outside / "pid"
    process = built.start("profile", "--format", "json", "--", "./burn", 0, mark)
    wait_until(lambda: mark.exists() and mark.read_text())
    process.send_signal(signal.SIGINT)
    outcome = built.finish(process, 130)
    assert hottest(outcome) == "burn"
    assert not is_alive(mark.read_text().strip()) and not list(built.tmp.iterdir())


def test_a_failed_build_leaves_an_earlier_picture_alone(project):
    project.config({"name": "any", "command": "true"}, build="echo broken; false")
    picture = project.write("flame.svg", "earlier")
    assert "broken" in project.benchreg("profile", "-o", picture, status=3).err
    assert picture.read_text() == "earlier"


@pytest.mark.parametrize("name", ["text", "json", "svg", "csv", "folded", "perf-script"])
def test_a_run_with_no_samples_says_so_in_every_format(project, name):
    outcome = project.benchreg("profile", "--freq", 1, "--format", name, "--", "true")
    assert "too few samples" in outcome.out + outcome.err
    assert "nan" not in outcome.out.split("<script")[0]


def test_secrets_do_not_reach_the_profiled_command(project):
    project.config({"name": "env", "command": 'test -z "$HOOK"'}, notify=[{"url_env": "HOOK"}])
    env = {"HOOK": "http://127.0.0.1:9/secret"}
    project.benchreg("profile", env=env)
    project.benchreg("profile", "-c", "benchreg.yaml", "--", 'test -z "$HOOK"', env=env)


@pytest.mark.parametrize("words, advice", [
    ([], "name one benchmark of first, second"),
    (["frist"], "did you mean 'first'"),
    (["./program"], "benchreg profile -- CMD"),
    (["./program", "input"], "after two dashes"),
    (["first", "--", "true"], "only one of"),
    (["--", " "], "is empty"),
    (["--sampler", "vtune", "first"], "perf, timer"),
    (["--call-graph", "lbr", "first"], "fp, dwarf"),
    (["--freq", "fast", "first"], "whole number"),
    (["--event", "nonsense", "first"], "nonsense"),
    (["--diff", "absent", "first"], "absent"),
])
def test_mistakes_are_refused_before_anything_is_built(project, words, advice):
    builds = Tally(project)
    project.config({"name": "first", "command": "true"}, {"name": "second", "command": "true"},
                   build=builds.command)
    assert advice in project.benchreg("profile", *words, status=2).err
    assert builds.count == 0
