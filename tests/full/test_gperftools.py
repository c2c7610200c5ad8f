"""Debian's libprofiler writes, and its pprof gives the answer."""

import re
import shutil
from pathlib import Path

import pytest

from support.sampling import build_shapes, cost

LIBRARY = next(Path("/usr/lib").glob("*/libprofiler.so.0"), None)

pytestmark = pytest.mark.skipif(not (LIBRARY and shutil.which("google-pprof")),
                                reason="there is no google-perftools; ci/bootstrap test-full "
                                       "installs it")


@pytest.mark.parametrize("linking", ["-pie", "-no-pie"])
def test_totals_are_those_of_pprof(project, linking):
    build_shapes(project, linking)
    project.shell("./shapes", "plain", 200, env={"LD_PRELOAD": str(LIBRARY),
                                                 "CPUPROFILE": "cpu.prof"})
    text = project.shell("google-pprof", "--text", "shapes", "cpu.prof")
    theirs = {name: (int(own), int(total)) for own, total, name in
              re.findall(r"^ *(\d+) +\S+% +\S+% +(\d+) +\S+% (.*)$", text, re.M)}
    ours = project.benchreg_json("profile", "--from", "cpu.prof").json
    assert f"Total: {ours['samples']} samples" in text
    for name in ("heavy", "light", "middle", "plain", "main"):
        assert (cost(ours, name, column="samples"), round(cost(ours, name) * 100)) == theirs[name]
