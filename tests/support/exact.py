"""For tests of programs that count for themselves."""

import shutil
from collections import Counter

import pytest

from support import ROOT

SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"


def needs(*programs):
    missing = [program for program in programs if not shutil.which(program, path=SYSTEM_PATH)]
    return pytest.mark.skipif(bool(missing), reason=f"there is no {', '.join(missing)}; "
                                                    "ci/bootstrap test-full installs it")


def compile_source(project, name, source, *command, output="program"):
    """`command` is a compiler and its flags."""
    project.write(name, source)
    project.shell(command[0], name, *command[1:], "-o", output)
    return project.path / output


def profile(project, sampler, *arguments, command=("./program",), **options):
    return project.benchreg_json("profile", "--sampler", sampler, *arguments, "--", *command,
                                 **options).json


def column(document, key="calls"):
    return {function["function"]: function[key] for function in document["functions"]}


def stacks(folded):
    counts = Counter()
    for stack, count in (line.rsplit(" ", 1) for line in folded.splitlines()):
        counts[stack] += int(count)
    return dict(counts)


def paths(project, sampler="calls", command=("./program",), **options):
    """From each call path to its calls."""
    return stacks(project.benchreg("profile", "--sampler", sampler, "--event", "calls", "--format",
                                   "folded", "--", *command, **options).out)


def run_example(project, name):
    """Runs a config on a copy of its programs, in a repository that it must leave clean."""
    shutil.copytree(ROOT / "configs", project.path / "configs")
    project.commit({".gitignore": "build/\n"})
    outcome = project.benchreg_json("run", f"configs/{name}", "-r", 2)
    assert project.git("status", "--porcelain") == ""
    return outcome
