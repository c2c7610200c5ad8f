"""The heap meter and sampler: whom they blame, whether they agree with valgrind, and their cost."""

import json
import math
import re
import shutil
import statistics
from collections.abc import Iterator
from dataclasses import replace

from bench.culprits import Case, no_change, one_in_twenty
from bench.lab import Lab, Line
from bench.sampling import compiler
from bench.suspects import LANGUAGES
from bench.tools import Tools
from bench.workloads import HERE

METRICS = ("allocations", "allocated_bytes", "peak_heap")
BLOCKS = 200
# Each function keeps what it allocates. Another clears it, and so is the first to touch the pages.
HOARDERS = replace(
    LANGUAGES["C"], prelude="""#include <stdlib.h>
        #include <string.h>
        void *volatile kept;
        __attribute__((noinline)) void *xmalloc(size_t size) {
            void *block = malloc(size);
            if (!block) abort();
            return block;
        }
        __attribute__((noinline)) void clear(void *block) { kept = memset(block, 1, 1000); }""",
    function="""__attribute__((noinline)) unsigned long step@I(unsigned long x) {
        for (long i = 0; i < @N; i++) {
            clear(xmalloc(1000));
            x = x * @K + (x >> 7);
        }
        return x;
    }""")
CHURNERS = replace(HOARDERS, prelude=HOARDERS.prelude.replace("kept = memset(block, 1, 1000)",
                                                              "free(block)"))
PYTHON = ["/usr/bin/python3", "-S", "-c",
          "import json; json.loads(json.dumps([{'n': str(i)} for i in range(@N)]))"]
PYTHON_ENV = ["env", "PYTHONMALLOC=malloc", "PYTHONHASHSEED=0"]


def case(tools: Tools, metric: str, *flags: str) -> Case:
    """A guilty function that does three times as much adds a tenth to the whole."""
    language = CHURNERS if metric == "allocations" else HOARDERS

    def build(name: str, guilty: int) -> str:
        tools.run(language.build(tools.folder, name, language.source(BLOCKS, guilty, factor=3)))
        return f"./{name}"

    return Case(metric, build, language.name_of, flags)


def heap_culprits(lab: Lab) -> Iterator[Line]:
    untimed = ("--threshold=cpu_time=off", "--threshold=wall_time=off", "--runs=5")
    for each in (case(lab.tools, "peak_heap", "--meter=heap"),
                 case(lab.tools, "allocations", "--meter=heap"),
                 case(lab.tools, "max_rss", *untimed)):
        yield one_in_twenty(lab, f"`--explain`, +10% `{each.metric}` in one C function of 20", each)
        if each.metric != "max_rss":
            yield no_change(lab, f"`--explain=always`, no change: `{each.metric}`",
                            replace(each, flags=(*each.flags, "--sampler=heap",
                                                 f"--event={each.metric}")))


def python_with(objects: int) -> list[str]:
    return [word.replace("@N", str(objects)) for word in PYTHON]


def stat(tools: Tools) -> list[str]:
    return [str(tools.benchreg), "stat", "--meter=heap", "--runs=1", "--warmup=0", "--format=json",
            "--"]


def by_dhat(tools: Tools, command: list[str]) -> dict[str, float]:
    for old in tools.folder.glob("dhat.*"):
        old.unlink()
    tools.run([*PYTHON_ENV, "valgrind", "--tool=dhat", "--trace-children=yes", "--num-callers=1",
               "--dhat-out-file=/dev/null", "--log-file=dhat.%p", *command])
    logs = "".join(log.read_text() for log in tools.folder.glob("dhat.*")).replace(",", "")
    totals = re.findall(r"Total: +(\d+) bytes in (\d+) blocks", logs)
    return {"allocations": sum(int(blocks) for _, blocks in totals),
            "allocated_bytes": sum(int(size) for size, _ in totals),
            "peak_heap": max(map(int, re.findall(r"At t-gmax: +(\d+) bytes", logs)))}


def heap_agreement(lab: Lab) -> Iterator[Line]:
    tools = lab.tools
    if not shutil.which("valgrind"):
        raise SystemExit("the heap-agreement row needs valgrind")
    (tools.folder / "words").write_text(" ".join(str(n * n) for n in range(150_000)))
    (tools.folder / "data.s").write_text("".join(f"n{n}: .long n{n // 2}\n" for n in range(20_000)))
    # xz gets two blocks. With more, its number of buffers depends on how its threads are timed.
    programs = {"Python": python_with(5000),
                "`xz -T2`, with threads": "xz -1 -T2 --block-size=900k -kf words".split(),
                "`cc -c data.s`, with a child": ["cc", "-c", "data.s"],
                "`cc -O2 -c`, with two children": ["cc", "-O2", "-c", str(HERE / "parallel.c")]}
    for name, command in programs.items():
        document = json.loads(tools.run([*PYTHON_ENV, *stat(tools), *command])[0])
        metrics = document["runs"][0]["benchmarks"][0]["metrics"]
        ours = {metric: metrics[metric]["median"] for metric in METRICS}
        theirs = by_dhat(tools, command)
        worst = max(abs(ours[metric] / theirs[metric] - 1) for metric in METRICS)
        shown = [", ".join(f"{side[metric]:.0f}" for metric in METRICS) for side in (ours, theirs)]
        yield Line(f"Allocations, bytes and peak: {name}", "within 1% of DHAT's",
                   f"{shown[0]} (off by at most {worst:.2%})", shown[1], worst <= 0.01)


def heap_cost(lab: Lab) -> Iterator[Line]:
    """Whole commands, by the wall clock. heaptrack's is its recording, with no report."""
    tools = lab.tools
    if not shutil.which("heaptrack"):
        raise SystemExit("the heap-cost row needs heaptrack")
    ways: dict[str, list[str]] = {
        "plain": [], "meter": stat(tools), "heaptrack": ["heaptrack", "-o", "heaptrack"],
        "sampler": [str(tools.benchreg), "profile", "--sampler=heap", "--quiet", "--"]}
    # ldmd2 only starts ldc2, and heaptrack would not follow.
    ldc2 = ["ldc2", "--release", "-c", *(word for word in compiler(tools) if word.endswith(".d"))]
    for name, command in {"Python": python_with(150_000), "D compiler": ldc2}.items():
        times: dict[str, list[float]] = {way: [] for way in ways}
        for _ in range(math.ceil(lab.trials / 4)):
            for way, prefix in ways.items():
                times[way].append(tools.run([*PYTHON_ENV, *prefix, *command])[1])
        print(json.dumps({"cell": f"heap cost: {name}", "seconds": times}), file=tools.log)
        cost = {way: statistics.median(times[way]) / statistics.median(times["plain"])
                for way in ways}
        yield Line(f"Cost of counting the heap: {name}", "no more than heaptrack's",
                   f"meter {cost['meter']:.1f} times the plain run; sampler {cost['sampler']:.1f}",
                   f"{cost['heaptrack']:.1f}",
                   max(cost["meter"], cost["sampler"]) <= cost["heaptrack"])
