"""The judge's error rates and power, by seeded simulation."""

from support.cmocka import SIMULATION, assert_passes


def test_simulation(project):
    assert_passes(project, SIMULATION)
