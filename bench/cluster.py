"""What a second node saves, and what each of many boards costs."""

import gzip
import json
import math
import os
import shutil
import statistics
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bench import slurm
from bench.lab import Lab, Line
from bench.tools import Tools
from bench.workloads import compile_spinner

BOARDS = 100
BENCHMARKS = 20
RUNS = 10


def make_repository(lab: Lab, name: str, config: dict[str, Any]) -> Tools:
    tools = Tools(lab.tools.benchreg, lab.tools.folder / name, lab.tools.log)
    tools.folder.mkdir()
    (tools.folder / "benchreg.yaml").write_text(json.dumps(config))
    (tools.folder / ".gitignore").write_text("*\n")
    tools.run(["git", "init", "-q"])
    for subject in ("base", "head"):
        tools.run(["git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid",
                   "commit", "-q", "--allow-empty", "-m", subject])
    return tools


def two_nodes(lab: Lab) -> Iterator[Line]:
    name, target = "`submit compare` on two nodes", "close to half of one machine's time"
    if why := slurm.obstacle() or (len(os.sched_getaffinity(0)) < 2 and "it needs two CPUs"):
        yield Line(name, target, f"not measured: {why}")
        return
    spin = f"{lab.tools.folder / compile_spinner(lab.tools)} 1 0"
    tools = make_repository(lab, "two-nodes", {
        "runs": 8, "benchmarks": [{"name": f"spin-{n}", "command": spin} for n in range(8)]})
    compare = ["compare", "HEAD~1", "HEAD"]
    with slurm.two_nodes() as cluster:
        alone = ["env", f"XDG_CACHE_HOME={tools.folder}/cache", str(tools.benchreg), *compare]
        spread = ["env", f"PATH={cluster.clients}:{os.environ['PATH']}", str(tools.benchreg),
                  "submit", "--shards=2", *compare]
        pairs = [(tools.run(alone, (0, 1))[1], tools.run(spread, (0, 1))[1])
                 for _ in range(math.ceil(lab.trials / 8))]
    one_s, two_s = (statistics.median(times) for times in zip(*pairs))
    yield Line(name, target, f"{two_s:.1f} s ({two_s / one_s:.2f} times)",
               f"`compare`: {one_s:.1f} s", two_s <= 0.6 * one_s)


def copy_for_boards(document: str, folder: Path) -> list[str]:
    """As if each board had measured the same."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for board in range(BOARDS):
        copy = json.loads(document)
        for run in copy["runs"]:
            run.update(id=uuid.uuid4().hex, sitting=uuid.uuid4().hex)
            run["machine"]["name"] = f"board-{board}"
        for comparison in copy["comparisons"]:
            comparison["machine"] = f"board-{board}"
        (folder / f"{board}.json").write_text(json.dumps(copy))
    return [str(path) for path in folder.iterdir()]


def sizing(lab: Lab) -> Iterator[Line]:
    tools = make_repository(lab, "sizing", {
        "runs": RUNS,
        "benchmarks": [{"name": f"bench-{n}", "command": "true"} for n in range(BENCHMARKS)]})
    benchreg = str(tools.benchreg)
    document, seconds = tools.run([benchreg, "run", "--shard=1/1", "--format=json"])
    exported = tools.run([benchreg, "export"])[0].encode()
    yield Line(f"`run` of {BENCHMARKS} empty benchmarks, {RUNS} times each", "", f"{seconds:.2f} s")
    yield Line("That run as a file", "",
               f"{len(document.encode()) / 1e3:.0f} kB; exported, {len(exported) / 1e3:.0f} kB; "
               f"that gzipped, {len(gzip.compress(exported)) / 1e3:.1f} kB")

    merge = [benchreg, "merge", "--db=all.db"]
    times: dict[str, list[float]] = {"--store-only": [], "--format=text": []}
    for _ in range(math.ceil(lab.trials / 4)):
        for flag, taken in times.items():
            files = copy_for_boards(document, tools.folder / "boards")
            taken.append(tools.run([*merge, flag, *files])[1])
    stored = BOARDS * sum(len(taken) for taken in times.values())
    yield Line("That run in the database", "",
               f"{(tools.folder / 'all.db').stat().st_size / stored / 1e3:.1f} kB")
    storing_s, judging_s = (statistics.median(taken) for taken in times.values())
    yield Line(f"`merge` of that run from {BOARDS} boards", "",
               f"{storing_s:.2f} s; with one verdict, {judging_s:.2f} s")
