"""The unit tests of what holds counts and event codes, where `long` has 32 bits."""

import pytest
from guest import emulator

from support import BUILD, ROOT

PROGRAMS = ["test_counter_plan", "test_counter_reports", "test_event_names", "test_topdown"]


@pytest.mark.parametrize("program", PROGRAMS)
def test_program_passes_on_armv6(program, project):
    printed = project.shell(*emulator("armel"), BUILD / "armel/tests/unit/perf" / program,
                            env={"BENCHREG_SOURCE": str(ROOT)})
    assert "[       OK ]" in printed
