"""HTTP servers in C and Python: more CPU time, more memory, a longer tail, and no change."""

import json
import math
import shlex
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from bench.lab import PEER_EVERY, Lab, Line
from bench.load import bursty_load
from bench.tools import Tools, Trial

EXAMPLE = Path(__file__).parent.parent / "configs/programs/server.c"
PARTS = 10
GUILTY = 3
LIMIT_S = 20
WRK = "wrk -t1 -c4 -d1s http://127.0.0.1:$PORT/"


@dataclass(frozen=True)
class Behaviour:
    steps: int  # for each request
    extra_steps: int = 0  # in one function
    megabytes: int = 0
    # One request in so many waits for half as many milliseconds, so the mean wait is always the
    # same. With 0, none waits.
    wait_every: int = 0


C_PART = """
__attribute__((noinline)) static unsigned part_{index}(unsigned seed)
{{
    for (int step = 0; step < {steps}; step++)
        seed = (seed ^ seed >> 15) * 2654435761u + {index} + 1;
    return seed;
}}
"""
C_HANDLER = """
char *volatile held;
__attribute__((constructor)) static void hold(void)
{{
    held = malloc({megabytes} * 1000000 + 1);
    memset(held, 1, {megabytes} * 1000000);
}}
static unsigned handle(unsigned seed)
{{
    static unsigned served, every = {wait_every};
    if (every && ++served % every == 0)
        usleep(every * 500);
    {calls}
    return seed;
}}
"""
PYTHON = """
import http.server, itertools, sys, time
held = b"x" * ({megabytes} * 1000000)
served, every = itertools.count(1), {wait_every}
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        if every and next(served) % every == 0:
            time.sleep(every / 2000)
        seed = 1
        for _ in itertools.repeat(None, {steps} + {extra_steps}):
            seed = (seed * 5 + 1) % 32
        self.send_response(200)
        self.send_header("Content-Length", "0")
        self.end_headers()
    def log_message(self, *arguments):
        pass
http.server.HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
"""


def c_source(behaviour: Behaviour) -> str:
    parts = [C_PART.format(index=index, steps=behaviour.steps // PARTS
                           + behaviour.extra_steps * (index == GUILTY)) for index in range(PARTS)]
    calls = "".join(f"seed = part_{index}(seed);" for index in range(PARTS))
    head, mark, rest = EXAMPLE.read_text().partition("#ifndef STEPS")
    return (head + "".join(parts) + C_HANDLER.format(calls=calls, **vars(behaviour)) + mark
            + rest.replace("checksum((unsigned)length)", "handle((unsigned)length)"))


@dataclass
class Server:
    """A repository whose commits are behaviours of one server."""

    tools: Tools
    language: str

    def __post_init__(self) -> None:
        compiled = self.language == "C"
        self.folder = self.tools.folder / f"server-{self.language}"
        self.usual = Behaviour(100_000 if compiled else 10_000)
        self.build = "cc -O2 -g -o server server.c" if compiled else "true"
        self.start = "./server" if compiled else f"{sys.executable} server.py"
        self.load = f"ab -q -k -n {400 if compiled else 200} http://127.0.0.1:$PORT/"
        self.tools.run(["git", "init", "-q", str(self.folder)])

    def git(self, *arguments: str) -> str:
        return self.tools.run(["git", "-C", str(self.folder), "-c", "user.name=bench", "-c",
                               "user.email=b@example.invalid", *arguments])[0].strip()

    def write(self, folder: Path, behaviour: Behaviour) -> None:
        folder.mkdir(exist_ok=True)
        if self.language == "C":
            (folder / "server.c").write_text(c_source(behaviour))
        else:
            (folder / "server.py").write_text(PYTHON.format(**vars(behaviour)))

    def commit(self, behaviour: Behaviour, load: str) -> str:
        self.write(self.folder, behaviour)
        (self.folder / "benchreg.yaml").write_text(json.dumps({"build": self.build, "benchmarks": [
            {"name": "get", "service": f"{self.start} $PORT", "command": load}]}))
        self.git("add", "-A")
        self.git("commit", "-qm", "change", "--allow-empty")
        return self.git("rev-parse", "HEAD")

    def compare(self, *arguments: str) -> tuple[dict[str, Any], dict[str, Any], float]:
        """The document, its gated rows by metric, and the seconds that it all took."""
        out, seconds = self.tools.run(
            ["env", "-C", str(self.folder), f"XDG_CACHE_HOME={self.tools.folder}/cache",
             str(self.tools.benchreg), "compare", "--format=json", *arguments], (0, 1))
        document = json.loads(out)
        rows = {row["metric"]: row for row in document["comparisons"] if row["gated"]}
        return document, rows, seconds

    def with_more_cpu(self, share: float) -> Behaviour:
        """Part of a request's time is not in the steps, so their share is measured."""
        doubled = replace(self.usual, extra_steps=self.usual.steps)
        commits = [self.commit(behaviour, self.load) for behaviour in (self.usual, doubled)]
        in_steps = self.compare("--runs=7", *commits)[1]["service_cpu_time"]["change"]
        return replace(self.usual, extra_steps=round(share / in_steps * self.usual.steps))

    @contextmanager
    def serving(self, name: str, behaviour: Behaviour, load: str) -> Iterator[str]:
        """For the peer: starts it, and yields the command that loads it."""
        folder = self.tools.folder / f"peer-{name}"
        self.write(folder, behaviour)
        subprocess.run(shlex.split(self.build), cwd=folder, check=True)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        with subprocess.Popen([*shlex.split(self.start), str(port)], cwd=folder) as process:
            try:
                while process.poll() is None and not accepts(port):
                    time.sleep(0.02)
                yield load.replace("$PORT", str(port))
            finally:
                process.kill()


def accepts(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@dataclass
class Cell:
    name: str
    ours: list[Trial]
    peer: list[Trial]
    named: int


def measure(server: Server, name: str, base: Behaviour, head: Behaviour, metric: str, load: str,
            loaded: bool, trials: int, explain: bool = False) -> Cell:
    """A trial's time is that of measuring, warm-ups and restarts included."""
    tools = server.tools
    cell = Cell(f"{name}: {server.language} server under {load.split()[0]}, "
                f"{'loaded' if loaded else 'idle'}", [], [], 0)
    commits = [server.commit(behaviour, load) for behaviour in (base, head)]
    flags = ["--explain", f"--explain-budget={LIMIT_S}s"] if explain else []
    with bursty_load(loaded):
        for index in range(trials):
            document, rows, _ = server.compare(f"--budget={LIMIT_S - 2}s", *flags, *commits)
            trial = Trial(document["verdict"], rows[metric]["change"],
                          document["runs"][-1]["benchmarks"][0]["seconds"],
                          rows["service_cpu_time"]["change"],
                          {key: row["verdict"] for key, row in rows.items()})
            cell.ours.append(tools.record(cell.name, "benchreg", trial, document))
            culprits = [each["function"] for each in rows[metric].get("culprits", [])]
            cell.named += culprits[:1] == [f"part_{GUILTY}"]
            if index % PEER_EVERY == 0:
                with server.serving("a", base, load) as old, server.serving("b", head, load) as new:
                    cell.peer.append(tools.hyperfine_for(trial.seconds, cell.name, old, new, 0.01))
    return cell


def alarms(trials: list[Trial]) -> str:
    return f"{sum(trial.verdict == 'regression' for trial in trials)} of {len(trials)}"


def caught(cell: Cell, metric: str, explain: bool = False, has_target: bool = True) -> Line:
    trials = cell.ours
    right = sum(trial.verdicts[metric] == "regression" and trial.seconds <= LIMIT_S
                for trial in trials)
    ours = (f"{right} of {len(trials)}, in "
            f"{statistics.median(trial.seconds for trial in trials):.1f} s, as "
            f"{statistics.fmean(trial.change for trial in trials):+.1%}")
    target = f"`{metric}` 19 in 20, within {LIMIT_S} s{', and its function' * explain}"
    met = min(right, cell.named if explain else right) >= 0.95 * len(trials)
    return Line(cell.name, target * has_target, ours + f"; named {cell.named} times" * explain,
                alarms(cell.peer), met if has_target else None)


def servers(lab: Lab) -> Iterator[tuple[Server, bool]]:
    for language in ("C", "Python"):
        for loaded in (False, True):
            yield Server(lab.tools, language), loaded


def service_cpu(lab: Lab) -> Iterator[Line]:
    for server, loaded in servers(lab):
        head, explain = server.with_more_cpu(0.03), server.language == "C"
        yield caught(measure(server, "+3% of CPU time", server.usual, head, "service_cpu_time",
                             server.load, loaded, lab.trials, explain), "service_cpu_time", explain)
        if server.language == "C":
            yield caught(measure(server, "+3% of CPU time", server.usual, head, "service_cpu_time",
                                 WRK, loaded, math.ceil(lab.trials / 4)),
                         "service_cpu_time", has_target=False)


def service_memory(lab: Lab) -> Iterator[Line]:
    for server, loaded in servers(lab):
        yield caught(measure(server, "+50 MB", server.usual, replace(server.usual, megabytes=50),
                             "service_max_rss", server.load, loaded, lab.trials), "service_max_rss")


def service_tail(lab: Lab) -> Iterator[Line]:
    """The p99 goes from 10 ms to 20, while the mean and the CPU time stay as they are."""
    for server, loaded in servers(lab):
        base, head = (replace(server.usual, wait_every=every) for every in (20, 40))
        yield caught(measure(server, "A doubled p99", base, head, "latency_p99",
                             "ab -q -k -n 200 http://127.0.0.1:$PORT/", loaded, lab.trials),
                     "latency_p99")


def service_no_change(lab: Lab) -> Iterator[Line]:
    """The head has one more step in 10,000 or fewer, so that it has to be measured."""
    ours, peer = [], []
    for server, loaded in servers(lab):
        cell = measure(server, "No change", server.usual, replace(server.usual, extra_steps=1),
                       "service_cpu_time", server.load, loaded, math.ceil(lab.trials / 2))
        ours += cell.ours
        peer += cell.peer
        unchanged = sum(trial.verdict == "unchanged" for trial in cell.ours)
        yield Line(cell.name, "", f"`unchanged` {unchanged} of {len(cell.ours)}, in "
                   f"{statistics.median(trial.seconds for trial in cell.ours):.1f} s")
    false_alarms = sum(trial.verdict == "regression" for trial in ours)
    yield Line("No change in a server: false alarms", "at most 1 `regression` in 100",
               alarms(ours), alarms(peer), false_alarms <= len(ours) / 100)
