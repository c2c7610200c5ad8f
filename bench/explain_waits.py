"""How often --explain names the one function, of twenty, to which a sleep was added."""

from collections.abc import Iterator

from bench.culprits import Case, no_change, one_in_twenty
from bench.lab import Lab, Line
from bench.suspects import LANGUAGES

C = LANGUAGES["C"]
STEPS = 150_000  # with the sleeps that every function has, a run of about 0.05 s
USUAL_US = 200
ADDED_US = 1000  # at each of its five calls: about a tenth of the run


def source(guilty: int) -> str:
    """Every function sleeps a little, so that the guilty one is not the only one to be seen."""
    head, *bodies = C.source(STEPS).split("    return x;\n")
    return "#include <unistd.h>\n" + head + "".join(
        f"    usleep({USUAL_US});{f' usleep({ADDED_US});' * (index == guilty)}\n"
        f"    return x;\n{body}" for index, body in enumerate(bodies))


def explain_waits(lab: Lab) -> Iterator[Line]:
    def build(name: str, guilty: int) -> str:
        lab.tools.run(C.build(lab.tools.folder, name, source(guilty)))
        return f"./{name}"

    yield one_in_twenty(lab, "`--explain`, a sleep added to one C function of 20",
                        Case("wall_time", build, C.name_of))
    yield no_change(lab, "`--explain=always`, no change: `wait`",
                    Case("wall_time", build, C.name_of, ("--sampler=wait",)))
