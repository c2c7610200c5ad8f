"""How well `changes` finds the steps in labelled series, which go in through `import`."""

import csv
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.lab import Lab, Line
from bench.tools import Tools

FOLDER_VARIABLE = "SERIES"
MARGIN = 5
FRESH_POINTS = 3


@dataclass
class Series:
    values: list[float]
    labels: list[int]
    held_out: bool


@dataclass
class Found:
    series: Series
    firm: list[int]
    provisional: list[int]


def load(path: Path) -> list[Series]:
    """Every second window is held out, with both its untouched and its stepped copy."""
    windows: dict[str, int] = {}
    rows = [json.loads(line) for line in path.read_text().splitlines() if line.strip()]
    return [Series(row["values"], row["changes"],
                   windows.setdefault(row["name"].removesuffix("+steps"), len(windows)) % 2 == 1)
            for row in rows]


def find(tools: Tools, name: str, all_series: list[Series]) -> list[Found]:
    table, database = tools.folder / f"{name}.csv", f"--db={name}.db"
    with table.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["commit", "benchmark", "metric", "value"])
        writer.writerows((f"c{place}", f"s{number}", "time", value)
                         for number, series in enumerate(all_series)
                         for place, value in enumerate(series.values))
    tools.run([str(tools.benchreg), "import", database, str(table)])
    out, _ = tools.run([str(tools.benchreg), "changes", database, "--format=json"])
    found = [Found(series, [], []) for series in all_series]
    for step in json.loads(out)["changes"]:
        its = found[int(step["benchmark"][1:])]
        (its.provisional if step["provisional"] else its.firm).append(int(step["commit"][1:]))
    for number, its in enumerate(found):
        print(json.dumps({"cell": name, "series": number, "labels": its.series.labels,
                          "firm": its.firm, "provisional": its.provisional}), file=tools.log)
    return found


def hits(labels: list[int], places: list[int]) -> int:
    """Each label takes the earliest unused place within the margin."""
    unused = sorted(places)
    for label in sorted(labels):
        near = [place for place in unused if abs(place - label) <= MARGIN]
        if near:
            unused.remove(near[0])
    return len(places) - len(unused)


def f1(found: list[Found]) -> float:
    return (2 * sum(hits(its.series.labels, its.firm) for its in found)
            / sum(len(its.series.labels) + len(its.firm) for its in found))


def alarmed(found: list[Found]) -> float:
    quiet = [its for its in found if not its.series.labels]
    return sum(bool(its.firm) for its in quiet) / len(quiet)


def suspected(found: list[Found]) -> float:
    quiet = [its for its in found if not its.series.labels]
    return sum(bool(its.provisional) for its in quiet) / len(quiet)


def recall(found: list[Found]) -> float:
    return sum(hits(its.series.labels, its.firm + its.provisional) for its in found) / len(found)


def cut_after_each_step(all_series: list[Series]) -> list[Series]:
    return [Series(series.values[:label + FRESH_POINTS], [label], series.held_out)
            for series in all_series for label in series.labels
            if label + FRESH_POINTS <= len(series.values)]


def steps(lab: Lab) -> Iterator[Line]:
    folder = Path(os.environ.get(FOLDER_VARIABLE, ""))
    if not all((folder / name).is_file() for name in ("ci.jsonl", "rtt.jsonl")):
        yield Line("Steps in labelled series", "",
                   f"skipped: `{FOLDER_VARIABLE}` names no folder with ci.jsonl and rtt.jsonl")
        return
    windows = load(folder / "ci.jsonl")
    ci = find(lab.tools, "ci", windows)
    rtt = find(lab.tools, "rtt", load(folder / "rtt.jsonl"))
    cut = find(lab.tools, "cut", cut_after_each_step(windows))
    for name, score, found, style, least, most in (
            ("F1, benchmark histories", f1, ci, ".3f", 0.88, None),
            ("Untouched windows with a step", alarmed, ci, ".1%", None, 0.05),
            ("Untouched windows with a provisional step", suspected, ci, ".1%", None, None),
            ("F1, round-trip times, which only must not fall", f1, rtt, ".3f", 0.76, None),
            (f"Recall {FRESH_POINTS} commits after a step", recall, cut, ".3f", 0.6, None)):
        whole, held_out = score(found), score([its for its in found if its.series.held_out])
        target = f"at least {least}" if least else f"at most {most:.0%}" if most else ""
        yield Line(f"`changes`: {name}", target,
                   f"{whole:{style}}; in the held-out half {held_out:{style}}", "",
                   whole >= least if least else whole <= most if most else None)
