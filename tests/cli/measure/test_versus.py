"""How the two sides are run. No test here rests on a small difference in time."""

import os
import shlex
import socket
import sys

import pytest

from support.sandbox import denying

PYTHON = f"{shlex.quote(sys.executable)} -S"

# Holds a lock until its twin has failed to take it, or at once lets go if it runs alone.
COLLIDES = ('if grep -q "Cpus_allowed_list:.[0-9]*$" /proc/self/status; then '
            'if mkdir lock; then until rm tried; do sleep 0.01; done; rmdir lock; '
            'else touch tried; exit 1; fi; fi')
needs_two_cpus = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2,
                                    reason="on one CPU a command cannot tell a tandem round")


def loop(count):
    return f"i=0; while [ $i -lt {count} ]; do i=$((i + 1)); done"


def versus(project, base, head, *flags, status=(0, 1), **options):
    return project.benchreg_json("versus", *flags, base, head, status=status, **options)


def assert_took_turns(outcome, why):
    assert outcome.comparison("cpu_time")["mode"] == "interleaved"
    assert [run["benchmarks"][0]["status"] for run in outcome.json["runs"]] == ["ok", "ok"]
    assert why in outcome.benchmark()["method"] and why in outcome.err


@pytest.mark.slow
def test_more_work_is_a_regression_and_less_an_improvement(project):
    slower = versus(project, loop(4000), loop(40000), status=1)
    assert slower.comparison("cpu_time")["verdict"] == "regression"
    assert [run["benchmarks"][0]["command"] for run in slower.json["runs"]] == [loop(4000),
                                                                                loop(40000)]
    faster = versus(project, loop(40000), loop(4000))
    assert faster.comparison("cpu_time")["verdict"] == "improvement"
    assert not [*project.path.iterdir(), *project.tmp.iterdir()]


def test_tandem_times_are_kept_apart_from_solo_ones(project):
    outcome = versus(project, "true", "true", "-r", "4")
    assert outcome.comparison("cpu_time")["mode"] == "tandem"
    cpu, wall = outcome.metric("cpu_time"), outcome.metric("wall_time")
    assert (cpu["mode"], cpu["solo"]["mode"], wall["mode"]) == ("tandem", "solo", "solo")
    assert [len(metric["samples"]) for metric in (cpu, cpu["solo"], wall)] == [4, 4, 4]


def test_tandem_sides_share_one_cpu(project):
    probe = "grep Cpus_allowed_list /proc/self/status >>{}"
    versus(project, probe.format("a"), probe.format("b"), "-r", "3", "--mode", "tandem")
    seen = [(project.path / side).read_text().split()[1::2] for side in "ab"]
    assert seen[0] == seen[1] and sum(cpus.isdigit() for cpus in seen[0]) >= 3


@pytest.mark.slow
def test_added_sleep_shows_in_wall_time(project):
    outcome = versus(project, "sleep 0.01", "sleep 0.15", status=1)
    assert outcome.comparison("wall_time")["verdict"] == "regression"


@pytest.mark.parametrize("command", [
    "echo $$ >shared; sleep 0.02; test $(cat shared) = $$",
    "mkdir shared && sleep 0.02 && rmdir shared",
    'echo x >"$TMPDIR/new" && mv "$TMPDIR/new" shared',
    'ln -sf "$PWD/shared" "$TMPDIR/link"; echo $$ >"$TMPDIR/link"',
    "(cd .. && sh -c 'echo $$ >>project/shared')",
])
def test_sides_that_write_one_path_take_turns(project, command):
    assert_took_turns(versus(project, command, command, "-r", "3"), "shared")


def test_a_side_that_reads_what_the_other_writes_takes_turns(project):
    project.write("shared", "x")
    assert_took_turns(versus(project, "cat shared", "echo y >shared", "-r", "3"), "shared")


def test_sides_that_bind_one_port_take_turns(project):
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        port = holder.getsockname()[1]
        # The same port for UDP, which nothing else here asks for by number.
        command = (f"{PYTHON} -c 'import socket, time; s = socket.socket(type=socket.SOCK_DGRAM); "
                   f's.bind(("127.0.0.1", {port})); time.sleep(0.05)\'')
        assert_took_turns(versus(project, command, command, "-r", "3"), str(port))


def test_a_slowdown_is_caught_when_the_sides_collide(project):
    outcome = versus(project, f"{loop(2000)} >shared", f"{loop(40000)} >shared", status=1)
    assert_took_turns(outcome, "shared")


@pytest.mark.slow
def test_private_temporary_files_allow_tandem(project):
    command = 'echo $$ >"$TMPDIR/own"; sleep 0.2; test $(cat "$TMPDIR/own") = $$; : >/dev/null'
    assert versus(project, command, command, "-r", "3").comparison("cpu_time")["mode"] == "tandem"


@pytest.mark.slow
@needs_two_cpus
def test_a_collision_that_the_warm_up_missed_falls_back_to_turns(project):
    command = f"sleep 0.2; {COLLIDES}"
    assert_took_turns(versus(project, command, command, "-r", "2"), "two copies at once")


def test_where_tracing_is_forbidden_it_takes_turns_and_says_how_to_get_tandem(project):
    outcome = versus(project, "true", "true", "-r", "2", wrapper=denying("seccomp"))
    assert_took_turns(outcome, "--mode tandem")


def test_an_explicit_mode_wins(project):
    assert_took_turns(versus(project, "true", "true", "-r", "2", "--mode", "interleaved"), "asked")
    forced = versus(project, "echo >>log", "echo >>log", "-r", "2", "--mode", "tandem")
    assert forced.comparison("cpu_time")["mode"] == "tandem"


@needs_two_cpus
def test_forced_tandem_that_collides_fails_and_names_the_cause(project):
    outcome = versus(project, COLLIDES, COLLIDES, "-r", "2", "--mode", "tandem", status=3)
    assert "--mode interleaved" in outcome.benchmark()["reason"]


def test_sides_see_equal_environments_whose_size_varies_by_round(project):
    probe = "env | wc -c >>{}"
    versus(project, probe.format("a"), probe.format("b"), "-r", "6")
    sizes = [(project.path / side).read_text().split() for side in "ab"]
    assert sizes[0] == sizes[1] and len(set(sizes[0])) > 3


def test_each_side_goes_first_as_often(project):
    versus(project, "printf a >>order", "printf b >>order", "-r", "12", "--warmup", "0")
    assert (project.path / "order").read_text()[::2].count("a") == 6


def test_too_few_rounds_are_inconclusive_and_fail_only_under_strict(project):
    assert versus(project, "true", "true", "-r", "1", status=0).json["verdict"] == "inconclusive"
    versus(project, "true", "true", "-r", "1", "--strict", status=4)


def test_the_budget_ends_a_question_that_cannot_be_settled(project):
    outcome = versus(project, "true", "true", "--budget", "0.5s", "--threshold", "0.0001%")
    cpu = outcome.comparison("cpu_time")
    if cpu["verdict"] != "inconclusive":
        pytest.skip("noise went one way throughout, as it does about once in a hundred times")
    assert outcome.benchmark()["stop"] == "budget"
    assert cpu["detectable"] > 1e-6 and cpu["settling_budget"] > 0.5


def test_a_threshold_can_be_turned_off(project):
    outcome = versus(project, loop(2000), loop(20000), "-r", "6", "--threshold", "off",
                     "--threshold", "wall_time=off", status=0)
    assert not outcome.comparison("cpu_time")["gated"]


def test_a_failing_head_exits_3_and_a_failing_base_is_new(project):
    assert versus(project, "true", "false", status=3).comparison("cpu_time")["change"] is None
    repaired = versus(project, "false", "true", "-r", "2", status=0)
    assert repaired.json["verdict"] == "new" and repaired.benchmark()["caveats"]


def test_stores_only_when_given_a_database(project):
    database = project.outside / "versus.db"
    versus(project, "true", "true", "-r", "2", "--db", database)
    assert len(project.benchreg_json("history", "--db", database).json["runs"]) == 2
    assert os.listdir(project.path) == []
