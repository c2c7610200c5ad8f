"""A real bundle, of the objects that are built already. ci/fresh-root tries it in fresh roots."""

import os
import re
import shutil
import subprocess

import pytest

from support import BUILD, ROOT

pytestmark = pytest.mark.skipif(not shutil.which("dpkg-query") or bool(os.environ.get("SANITIZE")),
                                reason="a bundle is made of Debian's packages, and a plain build")
OF_THE_HOST = re.compile(r"lib(c|m|dl|rt|pthread|resolv|gcc_s)\.so|/\S*ld-linux")


def test_a_bundle_runs_from_anywhere_on_its_own_libraries_and_passes_none_on(project):
    project.shell("make", "-s", "-C", ROOT, "bundle", f"BUILD={BUILD}",
                  f"BUNDLES={project.outside}/bundles")
    got = subprocess.run([ROOT / "ci/get-benchreg", project.outside / "first"], text=True,
                         capture_output=True,
                         env={**project.env,
                              "BENCHREG_BUNDLES": f"file://{project.outside}/bundles"})
    assert got.stdout == "bundle\n", got.stderr
    tree = (project.outside / "first").rename(project.outside / "moved here")
    loaded = dict(re.findall(r"^\s*(\S+) => (.*) \(", project.shell("ldd", tree / "bin/benchreg"),
                             re.MULTILINE))
    own = {name for name, path in loaded.items() if path.startswith(str(tree))}
    assert "libcurl.so.4" in own and own == {name for name in loaded if not OF_THE_HOST.match(name)}
    licences = tree / "share/doc/benchreg/licences"
    assert {"libcurl4", "libiberty-dev", "libjs-dygraphs"} <= {
        path.name.removesuffix("t64") for path in licences.iterdir()}
    assert re.search(r"^curl=\d", (licences / "SOURCES").read_text(), re.MULTILINE)

    project.program = project.outside / "link"
    project.program.symlink_to(tree / "bin/benchreg")
    look = "env >seen; cat /proc/$$/maps >>seen"
    busy = "i=0; while [ $i -lt 100000 ]; do i=$((i+1)); done"
    project.benchreg("profile", "--sampler=timer", "--", f"{look}; {busy}")
    seen = (project.path / "seen").read_text()
    assert "libc.so" in seen and "moved here" not in seen
