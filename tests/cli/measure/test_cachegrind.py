import shutil

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("valgrind"), reason="valgrind is not installed")


@pytest.fixture
def spin(project):
    project.write("spin.c", """
        #include <stdlib.h>
        int main(int argc, char **argv)
        {
            for (volatile long left = atol(argv[argc - 1]); left; left--)
                ;
        }
        """)
    project.shell("cc", "-O1", "-o", "spin", "spin.c")


def counted(project, *arguments, **options):
    command, *rest = arguments
    return project.benchreg_json(command, "--meter", "cachegrind", *rest, **options)


@pytest.mark.slow
def test_one_run_a_side_settles_a_small_change(project, spin):
    outcome = counted(project, "versus", "./spin 2000000", "./spin 2020000", status=1)
    instructions = outcome.metric("instructions")
    assert instructions["meter"] == "cachegrind" and len(instructions["samples"]) == 1
    assert outcome.comparison("instructions")["change"] == pytest.approx(0.01, rel=0.05)
    assert "cpu_time" not in outcome.benchmark()["metrics"]


def test_the_same_command_is_unchanged(project, spin):
    outcome = counted(project, "versus", "./spin 100000", "./spin 100000")
    assert outcome.json["verdict"] == "unchanged"
    assert abs(outcome.comparison("instructions")["change"]) < 1e-3


@pytest.mark.slow
def test_the_whole_tree_is_counted(project, spin):
    one, two = (counted(project, "stat", command).metric("instructions")["mean"]
                for command in ("./spin 3000000", "./spin 3000000; ./spin 3000000; :"))
    assert two == pytest.approx(2 * one, rel=0.05)


def test_a_backend_that_dies_is_a_tool_error_and_no_regression(project):
    project.write("bin/valgrind", "#!/bin/sh\nkill -ILL $$\n", executable=True)
    outcome = counted(project, "versus", "true", "true", status=2,
                      env={"PATH": f"{project.path}/bin:{project.env['PATH']}"})
    assert "cachegrind meter failed" in outcome.err


def test_a_command_that_fails_by_itself_is_still_a_failure(project):
    counted(project, "stat", "false", status=3)


def test_a_missing_valgrind_is_named_before_anything_runs(project):
    outcome = counted(project, "stat", "/bin/touch", "ran", status=2, env={"PATH": "/nowhere"})
    assert "valgrind" in outcome.err and not (project.path / "ran").exists()
