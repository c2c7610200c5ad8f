"""How often --explain names the function that runs more instructions, or the symbol that grew."""

import json
import math
import shutil
import statistics
from collections.abc import Iterator

from bench.culprits import Case, culprits, no_change, one_in_twenty
from bench.growth import KINDS, PROGRAMS
from bench.lab import Lab, Line
from bench.suspects import FUNCTIONS, LANGUAGES

STEPS = 50_000  # some 30 million instructions, of which start-up is under 1%


def explain_instructions(lab: Lab) -> Iterator[Line]:
    """A tenth more work in a twentieth of the program is just under the usual threshold."""
    if not shutil.which("valgrind"):
        raise SystemExit("the explain-instructions row needs valgrind")
    language = LANGUAGES["C"]

    def build(name: str, guilty: int) -> str:
        lab.tools.run(language.build(lab.tools.folder, name, language.source(STEPS, guilty, 1.1)))
        return f"./{name}"

    case = Case("instructions", build, language.name_of,
                ("--meter=cachegrind", "--threshold=0.25%"))
    yield one_in_twenty(lab, "`--explain`, +0.5% instructions in one C function of 20", case)
    yield no_change(lab, "`--explain=always`, no change: `cachegrind`", case, budgets=())


def grown_symbols(lab: Lab, language: str) -> Iterator[Line]:
    """The working tree against its one commit, whose build is cached."""
    program, tools = PROGRAMS[language], lab.tools
    folder = tools.folder / f"growing-{language}"
    folder.mkdir()
    (folder / "benchreg.yaml").write_text(json.dumps(
        {"build": program.build, "sizes": ["work"], "thresholds": {"size": "0.01%"}}))
    (folder / program.file).write_text(program.source())
    git = ["git", "-C", str(folder), "-c", "user.name=bench", "-c",
           "user.email=bench@example.invalid"]
    for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "base"]):
        tools.run([*git, *step])
    inside = ("env", "-C", str(folder), f"XDG_CACHE_HOME={tools.folder}/cache")
    trials = math.ceil(lab.trials / 2)
    for offset, kind in enumerate(KINDS):
        cell = f"`--explain`, one {language} {kind} of 20 grown"
        first = innocent = 0
        times = []
        for trial in range(trials):
            guilty = (2 * trial + offset) % FUNCTIONS
            (folder / program.file).write_text(program.source(kind, guilty))
            names, seconds = culprits(tools, cell, "size", "compare", "--explain", "HEAD",
                                      wrapper=inside)
            first += names[:1] == [program.name_of(kind, guilty)]
            innocent += len(names) > 1
            times.append(seconds)
        yield Line(cell, "named first",
                   f"{first} of {trials}, in {statistics.median(times):.1f} s; {innocent} also "
                   "named another", "", first == trials)


def explain_sizes(lab: Lab) -> Iterator[Line]:
    if not shutil.which("rustc"):
        raise SystemExit("the explain-sizes row needs rustc")
    for language in PROGRAMS:
        yield from grown_symbols(lab, language)
