"""Runs each cmocka program under this folder."""

import pytest

from support import ROOT
from support.cmocka import SIMULATION, assert_passes

PROGRAMS = {f"{source.parent.name}/{source.stem}"
            for source in (ROOT / "tests/unit").glob("*/test_*.c")}


@pytest.mark.parametrize("program", sorted(PROGRAMS - {SIMULATION}))
def test_program(program, project):
    assert_passes(project, program)
