"""Running one of the cmocka programs under tests/unit."""

import subprocess

from support import BUILD, ROOT

# It takes five times as long under the sanitizers, so it runs with tests/full.
SIMULATION = "judge/test_simulation"


def assert_passes(project, program):
    done = subprocess.run([BUILD / "tests/unit" / program], cwd=project.path, text=True,
                          env={**project.env, "BENCHREG_SOURCE": str(ROOT)}, errors="replace",
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert done.returncode == 0, done.stdout
    assert "[       OK ]" in done.stdout
