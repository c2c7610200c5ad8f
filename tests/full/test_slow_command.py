"""A command that is slow enough for a verdict from one tandem round."""

from support import ROOT


def test_a_large_change_takes_a_warm_up_and_one_round(project):
    """The program watches its own CPU clock, so the machine's speed plays no part."""
    project.shell("cc", "-pthread", "-o", "threads", ROOT / "tests/programs/threads.c")
    outcome = project.benchreg_json("versus", "--threshold", "wall_time=off",
                                    "--threshold", "instructions=off",
                                    "./threads work 1260 >>a", "./threads work 1400 >>b", status=1)
    cpu = outcome.comparison("cpu_time")
    assert cpu["verdict"] == "regression" and 0.1 < cpu["change"] < 0.12
    assert [len((project.path / side).read_text().split()) for side in "ab"] == [2, 2]
    assert len(outcome.metric("wall_time")["solo"]["samples"]) == 1
