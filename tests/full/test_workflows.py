"""Every workflow, in the repository, the examples and the manual, through actionlint."""

import re
import shutil
import subprocess

import pytest

from support import ROOT

WORKFLOWS = [*ROOT.glob(".github/workflows/*.yml"), *ROOT.glob("configs/ci/github*.yml")]


def test_actionlint_passes_every_workflow(project):
    actionlint = shutil.which("actionlint")
    if not actionlint:
        pytest.skip("there is no actionlint; ci/bootstrap test-full gets it where micromamba is")
    # As a local action, so that the examples' inputs and outputs are held against action.yml.
    shutil.copy(ROOT / "action.yml", project.path)
    project.write(".github/actionlint.yaml", "self-hosted-runner: {labels: [pi4, pi5]}")
    shown = re.findall(r"^```yaml\n(on:.*?)^```", (ROOT / "docs/ci.md").read_text(), re.M | re.S)
    assert len(WORKFLOWS) >= 7 and shown
    for index, text in enumerate([path.read_text() for path in WORKFLOWS] + shown):
        project.write(f".github/workflows/{index}.yml", text.replace("OWNER/benchreg@main", "./"))
    project.commit({"meson.build": "", "a.c": ""})
    written = project.benchreg("init", "--ci", "github", "-o", "-").out
    project.write(".github/workflows/init.yml", written.replace("<FILL-IN>/benchreg@main", "./"))
    done = subprocess.run([actionlint], cwd=project.path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
