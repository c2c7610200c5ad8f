"""Trials of --explain with one guilty function of twenty, or none, for any language and metric."""

import json
import math
import statistics
from collections.abc import Callable
from dataclasses import dataclass

from bench.lab import Lab, Line
from bench.suspects import FUNCTIONS
from bench.tools import Tools, Trial

NOBODY = -1
# Unchanged code is profiled to the end of its budget, and is looked at as often whatever that is.
BRIEFLY = ("--budget=0.5s", "--explain-budget=3s")


@dataclass(frozen=True)
class Case:
    """`build("new", 7)` makes a side whose function 7 is guilty, and gives its command.

    The sides are "old" and "new". `name_of(7)` is what benchreg should call that function.
    """

    metric: str
    build: Callable[[str, int], str]
    name_of: Callable[[int], str]
    flags: tuple[str, ...] = ()


def culprits(tools: Tools, cell: str, metric: str, command: str, *arguments: str,
             wrapper: tuple[str, ...] = ()) -> tuple[list[str], float]:
    """Whom benchreg blames for the metric when run with these arguments, and its seconds."""
    out, seconds = tools.run([*wrapper, str(tools.benchreg), command, "--format=json", *arguments],
                             (0, 1))
    document = json.loads(out)
    (row,) = [row for row in document["comparisons"] if row["metric"] == metric]
    tools.record(cell, "benchreg", Trial(document["verdict"], row["change"], seconds,
                                         row["change"]), document)
    if "explanation" in row and row["explanation"]["status"] != "ok":
        raise SystemExit(f"{cell}: {row['explanation']['note']}")
    return [culprit["function"] for culprit in row.get("culprits", [])], seconds


def one_in_twenty(lab: Lab, cell: str, case: Case) -> Line:
    """Each trial has another guilty function. One that is not called a regression is a miss."""
    base = case.build("old", NOBODY)
    first = innocent = 0
    times = []
    for trial in range(lab.trials):
        guilty = trial % FUNCTIONS
        names, seconds = culprits(lab.tools, cell, case.metric, "versus", "--explain", *case.flags,
                                  base, case.build("new", guilty))
        first += names[:1] == [case.name_of(guilty)]
        innocent += any(name != case.name_of(guilty) for name in names)
        times.append(seconds)
    return Line(cell, "named first 19 in 20",
                f"{first} of {lab.trials}, in {statistics.median(times):.1f} s; {innocent} also "
                "named another", "", first >= 0.95 * lab.trials)


def no_change(lab: Lab, cell: str, case: Case, budgets: tuple[str, ...] = BRIEFLY) -> Line:
    """Half as many trials, in which --explain=always must blame nobody for any metric."""
    trials = math.ceil(lab.trials / 2)
    sides = [case.build(name, NOBODY) for name in ("old", "new")]
    clean = 0
    for _ in range(trials):
        out, seconds = lab.tools.run([str(lab.tools.benchreg), "versus", "--format=json",
                                      "--explain=always", *budgets, *case.flags, *sides], (0, 1))
        document = json.loads(out)
        lab.tools.record(cell, "benchreg", Trial(document["verdict"], 0, seconds, 0), document)
        rows = [row for row in document["comparisons"] if "explanation" in row]
        # A trial in which nothing was profiled would name nobody too.
        if not rows or any(row["explanation"]["status"] != "ok" for row in rows):
            raise SystemExit(f"{cell}: not profiled: {[row['explanation'] for row in rows]}")
        clean += not any(row["culprits"] for row in rows)
    return Line(cell, "names none", f"{clean} of {trials}", "", clean == trials)
