"""Verdicts on commits that move code, beside `layouts: off` and hyperfine."""

import json
import random
import shutil
import statistics
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from bench.lab import PEER_EVERY, Lab, Line
from bench.layout_programs import BATCHES, PLACES, Program, Revision, real_programs, shifted
from bench.load import bursty_load
from bench.tools import Tools, Trial

COMMITS = 32
AS_BUILT_EVERY = 4  # on average
AS_BUILT_SEARCH_EVERY = 10
CALM_SPREAD = 0.02
PROGRAMS: list[Program] = []


@dataclass
class Outcome:
    program: str
    truth: float
    ours: Trial
    row: dict[str, Any]
    as_built: Trial | None = None
    peer: Trial | None = None


@dataclass
class Series:
    outcomes: list[Outcome] = field(default_factory=list)

    def tally(self, *verdicts: str) -> tuple[int, str, str]:
        """Ours as a number and as text, and the peers' as text."""
        def of(trials: list[Trial | None]) -> tuple[int, int]:
            made = [trial for trial in trials if trial]
            return sum(trial.verdict in verdicts for trial in made), len(made)

        ours = of([each.ours for each in self.outcomes])
        return (ours[0], "%d of %d" % ours,
                "`layouts: off` %d of %d; " % of([each.as_built for each in self.outcomes])
                + "hyperfine %d of %d" % of([each.peer for each in self.outcomes]))

    def time_line(self, name: str) -> Line:
        pairs = [(each.ours.seconds, each.as_built.seconds)
                 for each in self.outcomes if each.as_built]
        ours, as_built = (statistics.fmean(times) for times in zip(*pairs))
        return Line(f"{name}: mean time, builds included", "1.5 times `layouts: off`",
                    f"{ours:.1f} s ({ours / as_built:.2f} times)", f"{as_built:.1f} s",
                    ours <= 1.5 * as_built)


def programs(lab: Lab) -> list[Program]:
    if not PROGRAMS:
        PROGRAMS.extend(real_programs(lab.tools))
    return PROGRAMS


def benchreg(tools: Tools, folder: Path, *arguments: str) -> tuple[dict[str, Any], float]:
    """With an empty cache, so that the time has the builds and the links in it."""
    cache = f"{folder}.cache"
    out, seconds = tools.run(["env", "-C", str(folder), f"XDG_CACHE_HOME={cache}",
                              str(tools.benchreg), *arguments, "--format=json"], statuses=(0, 1))
    shutil.rmtree(cache)
    return json.loads(out), seconds


def compare(tools: Tools, cell: str, folder: Path, layouts: str) -> tuple[Trial, dict[str, Any]]:
    document, seconds = benchreg(tools, folder, "compare", "HEAD~1", "HEAD", f"--layouts={layouts}")
    (row,) = (row for row in document["comparisons"] if row["primary"])
    trial = Trial(document["verdict"], row["change"], seconds, row["change"])
    return tools.record(cell, f"benchreg --layouts={layouts}", trial, document), row


def one_commit(tools: Tools, program: Program, number: int, head: Revision, as_built_every: int,
               draw: random.Random) -> Outcome:
    """Trials go through the places, and then through idle and loaded."""
    place, loaded = PLACES[number % len(PLACES)], number // len(PLACES) % 2 == 1
    base = Revision(16 * draw.randrange(1, 64))
    head = replace(head, spare=shifted(draw, base.spare))
    truth = (head.batches / BATCHES - 1) * program.working_share
    cell = f"{truth:+.1%} {program.name}, {place}, {'loaded' if loaded else 'idle'}"
    folder = tools.folder / "shifted"
    program.commit(folder, place, [base, head])
    with bursty_load(loaded):
        outcome = Outcome(program.name, truth, *compare(tools, cell, folder, "auto"))
        if not draw.randrange(as_built_every) or not number:
            outcome.as_built = compare(tools, cell, folder, "off")[0]
        if not draw.randrange(PEER_EVERY) or not number:
            built = [program.build(folder / name, place, revision)
                     for name, revision in (("base", base), ("head", head))]
            outcome.peer = tools.hyperfine_for(outcome.ours.seconds, cell, built[0], built[1], 0.01)
    shutil.rmtree(folder)
    return outcome


def series(lab: Lab, among: list[Program], count: int, head: Revision,
           as_built_every: int = AS_BUILT_EVERY) -> Series:
    draw = random.Random()
    made = Series()
    for index in range(count):
        turn, which = divmod(index, len(among))
        # One in three changes the spare function's string too, so the data is not the same.
        message = "unused" + "!" * draw.randrange(1, 40) * (draw.randrange(3) == 0)
        made.outcomes.append(one_commit(lab.tools, among[which], turn + which,
                                        replace(head, message=message), as_built_every, draw))
    return made


def harmless(lab: Lab) -> Iterator[Line]:
    made = series(lab, programs(lab), 3 * lab.trials, Revision(0))
    count = len(made.outcomes)
    alarms, ours, peers = made.tally("regression", "improvement")
    yield Line("Harmless commits: `regression` or `improvement`", "at most 1 in 60", ours, peers,
               alarms <= count / 60)
    settled, ours, peers = made.tally("unchanged")
    yield Line("Harmless commits: `unchanged`", "45 in 60", ours, peers, settled >= 0.75 * count)
    yield made.time_line("Harmless commits")


def more_work(lab: Lab) -> Iterator[Line]:
    made = series(lab, programs(lab), lab.trials, Revision(0, BATCHES + 2))
    caught, ours, peers = made.tally("regression")
    yield Line("+4% beside a shift", "`regression` 19 in 20", ours, peers,
               caught >= 0.95 * lab.trials)
    held = sum(bool(each.row["interval"])
               and each.row["interval"][0] <= each.truth <= each.row["interval"][1]
               for each in made.outcomes)

    def span(trials: list[Trial | None]) -> str:
        changes = [trial.change for trial in trials if trial]
        return f"{min(changes):+.1%} to {max(changes):+.1%}"

    yield Line("+4%: the interval holds the truth", "9 in 10",
               f"{held} of {lab.trials}; read as {span([each.ours for each in made.outcomes])}",
               f"`layouts: off` read {span([each.as_built for each in made.outcomes])}; "
               f"hyperfine {span([each.peer for each in made.outcomes])}", held >= 0.9 * lab.trials)

    spreads = {program: statistics.median(each.row.get("layout_spread") or 0
                                          for each in made.outcomes if each.program == program.name)
               for program in programs(lab)[:lab.trials]}
    yield Line("Spread between layouts", "",
               ", ".join(f"{program.name} {spread:.1%}" for program, spread in spreads.items()))
    calm = [program for program, spread in spreads.items() if spread < CALM_SPREAD]
    if calm:
        caught, ours, peers = series(lab, calm, lab.trials,
                                     Revision(0, BATCHES + 1)).tally("regression")
        yield Line(f"+2% beside a shift: {', '.join(program.name for program in calm)}",
                   "`regression` 19 in 20", ours, peers, caught >= 0.95 * lab.trials)


def time_taken(lab: Lab) -> Iterator[Line]:
    """A clear regression is the quickest verdict as built, so it has the most to lose."""
    yield series(lab, programs(lab), max(lab.trials * 3 // 5, 1), Revision(0, BATCHES + 2),
                 as_built_every=1).time_line("+4% beside a shift")


def stride(lab: Lab) -> Iterator[Line]:
    count = max(lab.trials * 3 // 10, 1)
    walker = Program(lab.tools, "array walk", "stride.c")
    caught, ours, peers = series(lab, [walker], count, Revision(0, stride=9)).tally("regression")
    yield Line("A longer stride, with the same instructions", "`regression`", ours, peers,
               caught == count)


def one_search(tools: Tools, program: Program, number: int, layouts: list[str],
               draw: random.Random) -> list[Trial]:
    culprit = draw.randint(1, COMMITS)
    revisions = [Revision(16)]
    for index in range(1, COMMITS + 1):
        revisions.append(Revision(shifted(draw, revisions[-1].spare),
                                  BATCHES + 2 * (index >= culprit)))
    place, loaded = PLACES[number % len(PLACES)], number // len(PLACES) % 2 == 1
    folder = tools.folder / "shifted"
    hashes = program.commit(folder, place, revisions)
    trials = []
    with bursty_load(loaded):
        for choice in layouts:
            found, seconds = benchreg(tools, folder, "bisect", hashes[0], "main",
                                      f"--layouts={choice}")
            verdict = found["outcome"]
            if found["culprit"]:
                verdict = "right" if found["culprit"] == hashes[culprit] else "wrong"
            trials.append(tools.record(
                f"bisect {program.name}, {place}, {'loaded' if loaded else 'idle'}",
                f"benchreg --layouts={choice}",
                Trial(verdict, found["change"], seconds, found["change"]), found))
    shutil.rmtree(folder)
    return trials


def bisect_shifted(lab: Lab) -> Iterator[Line]:
    draw, among = random.Random(), programs(lab)
    searches = [one_search(lab.tools, among[index % len(among)], sum(divmod(index, len(among))),
                           ["auto"] if index % AS_BUILT_SEARCH_EVERY else ["auto", "off"], draw)
                for index in range(lab.trials)]

    def describe(trials: list[Trial]) -> str:
        verdicts = [trial.verdict for trial in trials]
        return (f"{verdicts.count('right')} of {len(trials)}, in "
                f"{statistics.median(trial.seconds for trial in trials):.0f} s; "
                f"{verdicts.count('wrong')} named another")

    ours = [trials[0] for trials in searches]
    yield Line(f"`bisect`, +4% in one of {COMMITS} commits that all shift the code",
               "names it 19 in 20", describe(ours),
               f"`layouts: off` {describe([trials[1] for trials in searches if trials[1:]])}",
               sum(trial.verdict == "right" for trial in ours) >= 0.95 * lab.trials)
