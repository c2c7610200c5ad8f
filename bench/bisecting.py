"""How often `bisect` names the one commit, of 64, that added 3% to a run of about 50 ms."""

import json
import random
import shutil
import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path

from bench.lab import Lab, Line
from bench.load import bursty_load
from bench.tools import Tools, Trial

COMMITS, BROKEN = 64, 2
BYTES, EXTRA = 1_000_000, 0.03


def make_history(folder: Path, text: Path, culprit: int, broken: list[int]) -> list[str]:
    """gzip compresses the start of `text`, and a commit says how much of it."""
    folder.mkdir()
    config = {"build": "sh build", "benchmarks": [{"name": "gzip", "command": "gzip -c input"}]}
    (folder / "benchreg.yaml").write_text(json.dumps(config))
    stream = ""
    for number in range(COMMITS + 1):
        size = round(BYTES * (1 + EXTRA * (number >= culprit)))
        script = "exit 1\n" if number in broken else f"head -c {size} '{text}' >input\n"
        stream += ("commit refs/heads/main\n"
                   f"committer bench <bench@example.invalid> {number} +0000\n"
                   f"data 0\nM 644 inline build\ndata {len(script.encode())}\n{script}\n")

    def git(*arguments: str, fed: str = "") -> str:
        return subprocess.run(["git", *arguments], cwd=folder, input=fed, text=True, check=True,
                              stdout=subprocess.PIPE).stdout

    git("init", "-q", "-b", "main")
    git("fast-import", "--quiet", fed=stream)
    return git("rev-list", "--reverse", "main").split()


def one_search(tools: Tools, cell: str, text: Path, draw: random.Random) -> tuple[Trial, int]:
    """Its verdict is `right`, `wrong`, or how the search ended with no culprit."""
    culprit = draw.randint(1, COMMITS)
    # A broken parent would hide the culprit from any method.
    broken = draw.sample([n for n in range(1, COMMITS) if n not in (culprit - 1, culprit)], BROKEN)
    folder = tools.folder / "bisected"
    hashes = make_history(folder, text, culprit, broken)
    out, seconds = tools.run(["env", "-C", str(folder), f"XDG_CACHE_HOME={folder}.cache",
                              str(tools.benchreg), "bisect", "--format=json", hashes[0], "main"])
    shutil.rmtree(folder)
    shutil.rmtree(f"{folder}.cache")
    found = json.loads(out)
    verdict = found["outcome"]
    if found["culprit"]:
        verdict = "right" if found["culprit"] == hashes[culprit] else "wrong"
    trial = Trial(verdict, found["change"], seconds, found["change"])
    return tools.record(cell, "benchreg", trial, found["steps"]), len(found["steps"])


def bisect_rate(lab: Lab) -> Iterator[Line]:
    draw = random.Random()
    words = [draw.randbytes(draw.randint(1, 5)).hex() for _ in range(5000)]
    text = lab.tools.folder / "words.txt"
    text.write_text(" ".join(draw.choices(words, k=BYTES // 4)))
    for loaded, trials in ((False, lab.trials), (True, lab.trials // 2)):
        if not trials:
            continue
        cell = (f"`bisect`, {EXTRA:+.0%} in one of {COMMITS} commits, {BROKEN} broken, "
                f"{'loaded' if loaded else 'idle'}")
        with bursty_load(loaded):
            searches = [one_search(lab.tools, cell, text, draw) for _ in range(trials)]
        verdicts = [trial.verdict for trial, _ in searches]
        seconds = statistics.median(trial.seconds for trial, _ in searches)
        steps = statistics.median(steps for _, steps in searches)
        yield Line(cell, "" if loaded else "names it 19 in 20",
                   f"{verdicts.count('right')} of {trials}, in {seconds:.1f} s and {steps:g} "
                   f"steps; {verdicts.count('wrong')} named another", "",
                   None if loaded else verdicts.count("right") >= 0.95 * trials)
