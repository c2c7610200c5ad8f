"""The steps that build and cache benchreg. The objects are there, so only linking is left."""

import os
import shutil
from pathlib import Path

import pytest

from support import BUILD, ROOT

SOURCES = ("Makefile", "action.yml", "README.md", "LICENSE", "ci", "configs", "core", "stats",
           "adapters", "harness")


@pytest.fixture
def action(site):
    """A copy of the Action, with a PATH on which the image seems to lack libjansson."""
    site.action, tools = site.base / "action", site.base / "tools"
    site.action.mkdir()
    site.project.shell("cp", "-a", *(ROOT / name for name in SOURCES), site.action)
    shutil.copytree(BUILD, site.action / "build", ignore=lambda folder, names: [
        name for name in names if Path(folder) == BUILD and (
            name.startswith("benchreg") or (BUILD / name).is_dir() and name not in SOURCES)])
    ldconfig = shutil.which("ldconfig", path="/sbin:/usr/sbin")
    for name, script in (("ldconfig", f'{ldconfig} "$@" | grep -v libjansson'),
                         ("cc", f'exec /usr/bin/cc {os.environ.get("SANITIZE", "")} "$@"'),
                         ("apt-get", "echo nothing may be installed by a test; exit 1")):
        site.project.write(tools / name, f"#!/bin/sh\n{script}\n", executable=True)
    del site.inputs["program"]
    return {"PATH": f"{tools}:{site.project.env['PATH']}", "CC": "the-projects-own-compiler",
            "SANITIZE": "--the-projects-own-flag"}


@pytest.mark.slow
def test_it_is_built_once_and_cached_with_the_libraries_that_the_image_lacks(site, action):
    event = site.propose(120)
    assert "bootstrap: building" in site.job(event, status=1, env=action).log
    assert len(site.caches) == 1

    shutil.rmtree(site.action / "build")
    again = site.job(event, status=1, env=action)
    assert "bootstrap" not in again.log and len(site.caches) == 1
    libraries = site.project.shell("ldd", again.temp / "benchreg-program/bin/benchreg")
    (bundled,) = [line for line in libraries.splitlines() if str(again.temp) in line]
    assert "libjansson" in bundled


@pytest.mark.slow
@pytest.mark.parametrize("change", ["source", "image", "damage"])
def test_a_cached_program_that_will_not_do_is_built_again(site, change):
    site.action = site.base / "action"
    site.action.mkdir()
    site.project.shell("cp", "-a", *(ROOT / name for name in SOURCES), site.action)
    (site.action / "ci/bootstrap").write_text(
        f"#!/bin/sh\necho building; ln -sfn '{BUILD}' '{site.action}/build'\n")
    (site.action / "Makefile").write_text(
        'install-relocatable: ; install -D build/benchreg "$(DESTDIR)/bin/benchreg"\n')
    del site.inputs["program"]
    event = site.event("push", "1" * 40, deleted=True)
    site.run(event, [{"uses": "./"}])
    if change == "source":
        (site.action / "core/added.c").write_text("int added;\n")
    if change == "damage":
        (*site.caches.values(),)[0].joinpath("bin/benchreg").write_bytes(b"\x7fELF")
    job = site.run(event, [{"uses": "./"}], env={"ImageVersion": "2"} if change == "image" else {})
    assert "building" in job.log and job.outputs["verdict"] == "skipped"
    assert len(site.caches) == (1 if change == "damage" else 2)
