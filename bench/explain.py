"""How often --explain names the one function, of twenty, that added 5% to the whole."""

import shutil
from collections.abc import Iterator

from bench.culprits import NOBODY, Case, culprits, no_change, one_in_twenty
from bench.lab import Lab, Line
from bench.suspects import FUNCTIONS, LANGUAGES, Language
from bench.tools import Tools

SAMPLERS = ("perf", "timer")
STEPS = 800_000  # a run of about 0.1 s


def doubled(tools: Tools, language: Language, *flags: str) -> Case:
    def build(name: str, guilty: int) -> str:
        tools.run(language.build(tools.folder, name, language.source(STEPS, guilty)))
        return f"./{name}"

    return Case("cpu_time", build, language.name_of, ("--threshold=wall_time=off", *flags))


def other_language(lab: Lab, name: str) -> Line:
    language, cell = LANGUAGES[name], f"`--explain`, 5% in one {name} function of 20"
    guilty, target = FUNCTIONS // 3, "named first, demangled"
    if not shutil.which(language.compiler[0]):
        return Line(cell, target, f"not run: there is no {language.compiler[0]}", "", False)
    case = doubled(lab.tools, language)
    names, _ = culprits(lab.tools, cell, case.metric, "versus", "--explain", *case.flags,
                        case.build("old", NOBODY), case.build("new", guilty))
    return Line(cell, target, f"`{names[0]}`" if names else "none", "",
                names[:1] == [language.name_of(guilty)])


def explain_rates(lab: Lab) -> Iterator[Line]:
    for sampler in SAMPLERS:
        case = doubled(lab.tools, LANGUAGES["C"], f"--sampler={sampler}")
        yield one_in_twenty(lab, f"`--explain`, 5% in one C function of 20: `{sampler}`", case)
        yield no_change(lab, f"`--explain=always`, no change: `{sampler}`", case)


def explain_languages(lab: Lab) -> Iterator[Line]:
    for name in ("C++", "Rust", "D"):
        yield other_language(lab, name)
