"""Real programs that can be given extra work of a known size."""

import random
import resource
import shlex
import statistics
import subprocess
import sys
from abc import ABC, abstractmethod
from functools import cached_property
from pathlib import Path

from bench.tools import Tools

HERE = Path(__file__).parent


class Workload(ABC):
    name: str

    def __init__(self, tools: Tools):
        self.tools = tools

    @abstractmethod
    def command_with(self, units: int, side: str) -> str:
        """The command with that many units of extra work. Each side has files of its own."""

    @property
    @abstractmethod
    def units_in_a_run(self) -> float:
        """The units of extra work that would double a run."""

    def pair(self, extra: float) -> tuple[str, str]:
        units = round(extra * self.units_in_a_run) if extra else 0
        return self.command_with(0, "a"), self.command_with(units, "b")

    def cpu_seconds(self, command: str) -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        self.tools.run(["sh", "-c", command])
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    def calibrate(self, units: int) -> float:
        """Prices a unit without benchreg, from a dose large enough to stand out of the noise."""
        plain, dosed = self.command_with(0, "a"), self.command_with(units, "b")
        ratios = [self.cpu_seconds(dosed) / self.cpu_seconds(plain) for _ in range(25)]
        return units / (statistics.median(ratios) - 1)


class Gzip(Workload):
    """A unit is a byte more of the same kind of text."""

    name = "gzip"
    size = 5_500_000

    @property
    def units_in_a_run(self) -> float:
        return self.size

    @cached_property
    def text(self) -> bytes:
        draw = random.Random(1)
        words = [draw.randbytes(draw.randint(1, 5)).hex() for _ in range(5000)]
        return " ".join(draw.choices(words, k=self.size // 4)).encode()

    def command_with(self, units: int, side: str) -> str:
        (self.tools.folder / f"{side}.txt").write_bytes(self.text[:self.size + units])
        return f"gzip -c {side}.txt"


class DCompiler(Workload):
    """Phobos modules, and for each unit one more function to compile."""

    name = "D compiler"
    functions = 50  # on both sides, because the first costs more than the rest

    @cached_property
    def units_in_a_run(self) -> float:
        return self.calibrate(800)

    @cached_property
    def phobos(self) -> Path:
        (self.tools.folder / "probe.d").write_text("import std.ascii;\n")
        verbose = subprocess.check_output(["ldmd2", "-v", "-o-", "probe.d"], text=True,
                                          cwd=self.tools.folder)
        line = next(line for line in verbose.splitlines() if "std/ascii.d" in line)
        return Path(line[line.index("(") + 1:-1]).parent

    def command_with(self, units: int, side: str) -> str:
        functions = (f"int f{n}(int[] a) {{ int s = {n}; foreach (x; a) s += x > s ? x * {n} : s "
                     "/ 3; return s; }\n" for n in range(self.functions + units))
        (self.tools.folder / f"{side}.d").write_text("module extra;\n" + "".join(functions))
        modules = shlex.join(str(self.phobos / f"{name}.d")
                             for name in ("array", "ascii", "base64", "bitmanip"))
        return f'ldmd2 -w -fPIC -release -c -od="$TMPDIR" {modules} {side}.d'


class PythonScript(Workload):
    """A unit is one more batch of strings to make and sort."""

    name = "Python"
    batches = 3500

    @cached_property
    def units_in_a_run(self) -> float:
        return self.calibrate(self.batches)

    def command_with(self, units: int, side: str) -> str:
        return shlex.join([sys.executable, str(HERE / "sort_strings.py"),
                           f"{self.batches + units:05}"])


def compile_spinner(tools: Tools) -> str:
    tools.run(["cc", "-O1", "-pthread", "-o", "spin", str(HERE / "spin.c")])
    return "./spin"
