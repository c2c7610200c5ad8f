"""What sampling costs, and how its profiles compare with perf's, on the D compiler."""

import json
import math
import os
import re
import shlex
import statistics
from collections import Counter
from collections.abc import Iterator
from typing import Any

from bench.lab import Lab, Line
from bench.tools import Tools
from bench.workloads import DCompiler

HZ = "997"
INPUT = "--input=perf.data"
EVENT = "cpu-clock:u"
# Ten differences that are only noise all stay within this many standard errors 99 times in 100.
MOST_ERRORS = 3.3


def compiler(tools: Tools) -> list[str]:
    return [word.replace("$TMPDIR", ".")
            for word in shlex.split(DCompiler(tools).command_with(0, "a"))]


def profile(tools: Tools, *flags: str) -> list[str]:
    return [str(tools.benchreg), "profile", "--quiet", "--freq", HZ, *flags, "--"]


def perf_record(*flags: str) -> list[str]:
    """It leaves nothing in the user's ~/.debug."""
    return ["perf", "record", "--quiet", "--no-buildid-cache", "--output=perf.data", "--freq", HZ,
            *flags, "--"]


def aliases(tools: Tools, library: str) -> dict[str, set[str]]:
    """From each name to all those at its address: perf may have picked another than we did."""
    build_id = re.findall(r"Build ID: (..)(\w+)", tools.run(["readelf", "-n", library])[0])
    debug_files = [f"/usr/lib/debug/.build-id/{head}/{tail}.debug" for head, tail in build_id]
    listing = tools.run(["nm", "--defined-only", "--dynamic", library])[0]
    for file in filter(os.path.exists, debug_files):
        listing += tools.run(["nm", "--defined-only", file])[0]
    by_address: dict[str, set[str]] = {}
    for address, name in re.findall(r"^(\w+) \w ([^@\n]+)", listing, re.M):
        by_address.setdefault(address, set()).add(name)
    return {name: names for names in by_address.values() for name in names}


def demangle(tools: Tools, names: list[str]) -> list[str]:
    cxx = tools.run(["c++filt", "--no-params", "--no-verbose", *names])[0].splitlines()
    d = tools.run(["c++filt", "--format=dlang", *names])[0].splitlines()
    return [in_d if name.startswith("_D") else in_cxx for name, in_cxx, in_d in zip(names, cxx, d)]


def perf_report(tools: Tools) -> Counter[tuple[str, str]]:
    """Samples by library and mangled name."""
    text, _ = tools.run(["perf", "report", "--stdio", "--show-nr-samples", "--verbose",
                         "--no-demangle", "--sort=dso,symbol", "--field-separator=|", INPUT])
    samples: Counter[tuple[str, str]] = Counter()
    for count, library, name in re.findall(r"^[^#|]+\| *(\d+) *\|(.*?) *\|.*?\[.\] ([^@\s]+)", text,
                                           re.M):
        samples[library, name] += int(count)
    return samples


def top_ten_errors(tools: Tools, theirs: Counter[tuple[str, str]],
                   ours: Counter[tuple[str, str]]) -> dict[str, float]:
    """For each of perf's ten hottest functions, the gap between the shares in standard errors.
    Overloads count as one function, as both tools show them under one name."""
    named = [key for key in theirs if not key[1].startswith("0x")]
    merged: Counter[tuple[str, str]] = Counter()
    for key, plain in zip(named, demangle(tools, [name for _, name in named])):
        merged[key[0], plain] += theirs[key]
    errors = {}
    for (library, name), their_count in merged.most_common(10):
        our_count = sum(ours[os.path.basename(library), alias]
                        for alias in aliases(tools, library).get(name, {name}))
        pooled = (our_count + their_count) / (ours.total() + theirs.total())
        error = math.sqrt(pooled * (1 - pooled) * (1 / ours.total() + 1 / theirs.total()))
        errors[name] = (our_count / ours.total() - their_count / theirs.total()) / error
    return errors


def profile_json(tools: Tools, command: list[str], *flags: str) -> Any:
    return json.loads(tools.run(profile(tools, "--format=json", *flags) + command)[0])


def sampling_agreement(lab: Lab) -> Iterator[Line]:
    tools, command = lab.tools, compiler(lab.tools)
    theirs: Counter[tuple[str, str]] = Counter()
    ours: Counter[tuple[str, str]] = Counter()
    for _ in range(lab.trials):
        tools.run(perf_record("--event", EVENT) + command)
        theirs += perf_report(tools)
        seen = profile_json(tools, command, "--sampler=perf", "--call-graph=fp", "--event", EVENT)
        for row in seen["functions"]:
            ours[row["module"], row["function"]] += row["samples"]
    errors = top_ten_errors(tools, theirs, ours)
    print(json.dumps({"cell": "top ten", "standard_errors": errors}), file=tools.log)
    largest = max(abs(error) for error in errors.values())
    yield Line("Top ten shares against `perf report`", f"within {MOST_ERRORS} standard errors",
               f"at most {largest:.1f}, of {ours.total()} samples", f"{theirs.total()} samples",
               largest <= MOST_ERRORS)
    for sampler in ("perf", "timer"):
        seen = profile_json(tools, command, "--sampler", sampler, "--call-graph=dwarf",
                            f"--runs={math.ceil(lab.trials / 4)}")
        lost = sum(row["total_share"] for row in seen["functions"]
                   if row["function"] == "[incomplete]")
        yield Line(f"Stacks that reach the entry: `{sampler}`", "90%", f"{1 - lost:.1%}", "",
                   lost <= 0.1)


def sampling_cost(lab: Lab) -> Iterator[Line]:
    """The whole command against the plain run. Each pair runs back to back, in either order."""
    tools, command = lab.tools, compiler(lab.tools)
    ways = {"frame pointers": (1.1, "--sampler=perf", "--call-graph=fp"),
            "timer": (1.1, "--sampler=timer", "--call-graph=auto"),
            "DWARF": (2.0, "--sampler=perf", "--call-graph=dwarf")}
    for name, (limit, *flags) in ways.items():
        pair = {"plain": command, "sampled": profile(tools, *map(str, flags)) + command}
        ratios = []
        for turn in range(2 * lab.trials):
            order = sorted(pair, reverse=turn % 2 > 0)
            seconds = {side: tools.run(pair[side])[1] for side in order}
            ratios.append(seconds["sampled"] / seconds["plain"])
        print(json.dumps({"cell": f"cost of {name}", "ratios": ratios}), file=tools.log)
        ratio = statistics.median(ratios)
        yield Line(f"Cost of sampling: {name}", f"{limit} times the plain run",
                   f"{ratio:.2f} times", "", ratio <= limit)


def sampling_to_svg(lab: Lab) -> Iterator[Line]:
    tools, command = lab.tools, compiler(lab.tools)
    ours = profile(tools, "--sampler=perf", "--call-graph=dwarf", "--output=flame.svg") + command
    scripts = {"`perf script`": ["perf", "script", INPUT],
               "`perf script --no-inline`": ["perf", "script", INPUT, "--no-inline"]}
    our_times = []
    their_times: dict[str, list[float]] = {name: [] for name in scripts}
    for _ in range(math.ceil(lab.trials / 4)):
        our_times.append(tools.run(ours)[1])
        _, record_s = tools.run(perf_record("--call-graph=dwarf") + command)
        for name, script in scripts.items():
            their_times[name].append(record_s + tools.run(script)[1])
    our_s = statistics.median(our_times)
    for name, times in their_times.items():
        their_s = statistics.median(times)
        yield Line("From command to SVG", f"twice as fast as `perf record` and {name}",
                   f"{our_s:.2f} s ({their_s / our_s:.1f} times)", f"{their_s:.2f} s",
                   their_s >= 2 * our_s)
