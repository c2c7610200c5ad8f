"""How often --explain names the one function of twenty, in Python, JavaScript or Java, that added a
tenth to the CPU time. Each is short enough to be inlined, and calls a builtin."""

import resource
import shutil
import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.culprits import NOBODY, Case, no_change, one_in_twenty
from bench.lab import Lab, Line
from bench.suspects import FUNCTIONS

STEPS = 20
ADDED = 0.1
CALIBRATING_STEPS = 400


@dataclass(frozen=True)
class Script:
    """In the templates, @I is a function's number, @K its multiplier and @N its steps."""

    file: str
    program: str
    function: str
    call: str
    passes: int
    name: str
    command: str
    compiler: tuple[str, ...] = ()

    def name_of(self, index: int) -> str:
        return self.name.replace("@I", str(index))

    def write(self, folder: Path, guilty: int, added_steps: int, share: float = 1) -> Path:
        """`share` shortens the run."""
        def each(template: str) -> str:
            return "".join(template.replace("@I", str(index)).replace("@K", str(1001 + 2 * index))
                           .replace("@N", str(STEPS + added_steps * (index == guilty))) + "\n"
                           for index in range(FUNCTIONS))

        folder.mkdir(exist_ok=True)
        (folder / self.file).write_text(
            self.program.replace("@FUNCTIONS", each(self.function))
            .replace("@CALLS", each(self.call)).replace("@PASSES", str(int(self.passes * share))))
        return folder / self.file


SCRIPTS = {
    "Python": Script("work.py", """DATA = list(range(30))
@FUNCTIONS
def main(x):
    for _ in range(@PASSES):
@CALLS
main(1)
""", """def step@I(x):
    for _ in range(@N):
        x = (x * @K + sum(DATA)) % 100003
    return x
""", "        x = step@I(x)", 1000, "step@I", "/usr/bin/python3 @SIDE/work.py"),
    "Node": Script("work.js", """const DATA = Array.from({length: 32}, (_, i) => i);
@FUNCTIONS
function pass(x) {
@CALLS  return x;
}
let x = 1;
for (let i = 0; i < @PASSES; i++) x = pass(x);
console.log(x);
""", """function step@I(x) {
  for (let i = 0; i < @N; i++) x = (Math.imul(x, @K) + DATA.indexOf(x >>> 27) + i) | 0;
  return x;
}""", "  x = step@I(x);", 12_000, "step@I", "node @SIDE/work.js"),
    "Java": Script("Work.java", """public class Work {
    static final int[] DATA = new int[32];
@FUNCTIONS
    static int pass(int x) {
@CALLS        return x;
    }
    public static void main(String[] arguments) {
        int x = 1;
        for (int i = 0; i < DATA.length; i++) DATA[i] = i;
        for (int i = 0; i < @PASSES; i++) x = pass(x);
        System.out.println(x);
    }
}
""", """    static int step@I(int x) {
        for (int i = 0; i < @N; i++) x = x * @K + java.util.Arrays.binarySearch(DATA, x >>> 27) + i;
        return x;
    }""", "        x = step@I(x);", 12_000, "Work.step@I", "java -cp @SIDE Work", ("javac",)),
}


def cpu_seconds(lab: Lab, command: str) -> float:
    def once() -> float:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        lab.tools.run(command.split())
        return float(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)

    return statistics.median(once() for _ in range(5))


def script_rates(name: str) -> Callable[[Lab], Iterator[Line]]:
    script = SCRIPTS[name]

    def row(lab: Lab) -> Iterator[Line]:
        def build(side: str, guilty: int, added_steps: int) -> str:
            source = script.write(lab.tools.folder / f"{side}-{name}", guilty, added_steps)
            if script.compiler:
                lab.tools.run([*script.compiler, str(source)])
            return script.command.replace("@SIDE", source.parent.name)

        cell = f"`--explain`, 10% in one {name} function of 20"
        program = (script.compiler or script.command.split())[0]
        if not shutil.which(program):
            yield Line(cell, "named first 19 in 20", f"not run: there is no {program}", "", False)
            return
        # The runtime's start and its compiler are part of the whole.
        plain = cpu_seconds(lab, build("old", NOBODY, 0))
        dearer = cpu_seconds(lab, build("new", 0, CALIBRATING_STEPS))
        steps = round(CALIBRATING_STEPS * ADDED * plain / (dearer - plain))
        case = Case("cpu_time", lambda side, guilty: build(side, guilty, steps), script.name_of,
                    ("--threshold=wall_time=off", "--threshold=max_rss=off"))
        yield one_in_twenty(lab, cell, case)
        yield no_change(lab, f"`--explain=always`, no change: {name}", case)

    return row
