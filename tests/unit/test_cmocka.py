"""Runs each cmocka program under this folder."""

import subprocess

import pytest

from support import BUILD, ROOT

PROGRAMS = sorted(f"{source.parent.name}/{source.stem}"
                  for source in (ROOT / "tests/unit").glob("*/test_*.c"))


@pytest.mark.parametrize("program", [
    pytest.param(program, marks=[pytest.mark.slow] * program.endswith("_simulation"))
    for program in PROGRAMS])
def test_program(program, project):
    done = subprocess.run([BUILD / "tests/unit" / program], cwd=project.path, text=True,
                          env={**project.env, "BENCHREG_SOURCE": str(ROOT)}, errors="replace",
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert done.returncode == 0, done.stdout
    assert "[       OK ]" in done.stdout
