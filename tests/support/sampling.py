"""For tests of the samplers that interrupt a program."""

from collections import Counter

import pytest

from support import ROOT
from support.counting import need

SHAPES = ROOT / "tests/programs/shapes.c"
BOTH = pytest.mark.parametrize("sampler", ["perf", "timer"])

_plain_build = bytearray()


def build_shapes(project, *flags, output="shapes"):
    if flags or not _plain_build:
        project.write("shapes.c", SHAPES.read_bytes())
        project.shell("cc", "-O2", "-D_GNU_SOURCE", "-pthread", *flags, "shapes.c", "-o", output)
    else:
        project.write(output, bytes(_plain_build), executable=True)
    if not flags:
        _plain_build[:] = (project.path / output).read_bytes()


def sample(project, sampler, *arguments, form="json", **options):
    """The arguments are flags, then -- and the command."""
    if sampler == "perf":
        need("task-clock")
    return project.benchreg("profile", "--sampler", sampler, "--format", form, *arguments,
                            **options)


def cost(document, function, module=None, column="total"):
    return sum(row[column] for row in document["functions"]
               if row["function"] == function and module in (None, row["module"]))


def caveats(document):
    return "\n".join(document["caveats"])


def callers(folded, function):
    """The commonest path to the function, outermost first."""
    paths = Counter()
    for line in folded.splitlines():
        stack, count = line.rsplit(" ", 1)
        frames = stack.split(";")
        if function in frames:
            paths[tuple(frames[:frames.index(function)])] += int(count)
    assert paths, folded
    return list(paths.most_common(1)[0][0])


def is_whole(path):
    return path[0] != "[incomplete]"
