"""How often --explain names the one function, of twenty, that added 5% to the whole."""

import json
import math
import shutil
import statistics
from collections.abc import Iterator

from bench.lab import Lab, Line
from bench.suspects import FUNCTIONS, LANGUAGES, Language
from bench.tools import Tools, Trial

SAMPLERS = ("perf", "timer")
STEPS = 800_000  # a run of about 0.1 s
# Unchanged code is profiled to the end of its budget, and is looked at as often whatever that is.
NO_CHANGE = ("--explain=always", "--budget=0.5s", "--explain-budget=3s")


def build(tools: Tools, language: Language, name: str, guilty: int = -1) -> str:
    tools.run(language.build(tools.folder, name, language.source(STEPS, guilty)))
    return f"./{name}"


def explain(tools: Tools, cell: str, *arguments: str) -> tuple[list[str], float]:
    """The culprits, and the seconds that the whole comparison took."""
    out, seconds = tools.run([str(tools.benchreg), "versus", "--format=json", *arguments], (0, 1))
    document = json.loads(out)
    (cpu,) = [row for row in document["comparisons"] if row["metric"] == "cpu_time"]
    trial = Trial(document["verdict"], cpu["change"], seconds, cpu["change"])
    tools.record(cell, "benchreg", trial, document)
    if "explanation" in cpu and cpu["explanation"]["status"] != "ok":
        raise SystemExit(f"{cell}: {cpu['explanation']['note']}")
    return [culprit["function"] for culprit in cpu.get("culprits", [])], seconds


def one_in_twenty(lab: Lab, sampler: str) -> Line:
    """Each trial has another guilty function. One that is not called a regression is a miss."""
    language, cell = LANGUAGES["C"], f"`--explain`, 5% in one C function of 20: `{sampler}`"
    base = build(lab.tools, language, "old")
    first = innocent = 0
    times = []
    for trial in range(lab.trials):
        guilty = trial % FUNCTIONS
        head = build(lab.tools, language, "new", guilty)
        names, seconds = explain(lab.tools, cell, "--explain", f"--sampler={sampler}",
                                 "--threshold=wall_time=off", base, head)
        first += names[:1] == [language.name_of(guilty)]
        innocent += any(name != language.name_of(guilty) for name in names)
        times.append(seconds)
    return Line(cell, "named first 19 in 20",
                f"{first} of {lab.trials}, in {statistics.median(times):.1f} s; {innocent} also "
                "named another", "", first >= 0.95 * lab.trials)


def no_change(lab: Lab, sampler: str) -> Line:
    cell, trials = f"`--explain=always`, no change: `{sampler}`", math.ceil(lab.trials / 2)
    sides = [build(lab.tools, LANGUAGES["C"], name) for name in ("old", "new")]
    clean = sum(not explain(lab.tools, cell, *NO_CHANGE, f"--sampler={sampler}", *sides)[0]
                for _ in range(trials))
    return Line(cell, "names none", f"{clean} of {trials}", "", clean == trials)


def other_language(lab: Lab, name: str) -> Line:
    language, cell = LANGUAGES[name], f"`--explain`, 5% in one {name} function of 20"
    guilty, target = FUNCTIONS // 3, "named first, demangled"
    if not shutil.which(language.compiler[0]):
        return Line(cell, target, f"not run: there is no {language.compiler[0]}", "", False)
    names, _ = explain(lab.tools, cell, "--explain", "--threshold=wall_time=off",
                       build(lab.tools, language, "old"), build(lab.tools, language, "new", guilty))
    return Line(cell, target, f"`{names[0]}`" if names else "none", "",
                names[:1] == [language.name_of(guilty)])


def explain_rates(lab: Lab) -> Iterator[Line]:
    for sampler in SAMPLERS:
        yield one_in_twenty(lab, sampler)
        yield no_change(lab, sampler)


def explain_languages(lab: Lab) -> Iterator[Line]:
    for name in ("C++", "Rust", "D"):
        yield other_language(lab, name)
