"""How long a large CSV takes to import, and how that grows."""

import random
from collections.abc import Iterator

from bench.lab import Lab, Line

BENCHMARKS = 100


def import_rows(lab: Lab, rows: int) -> tuple[float, float]:
    """The seconds, and the peak megabytes."""
    folder = lab.tools.folder
    generator = random.Random(1)
    with (folder / "large.csv").open("w") as file:
        file.write("commit,benchmark,metric,value,unit\n")
        for row in range(rows):
            commit, benchmark = divmod(row, BENCHMARKS)
            file.write(f"c{commit:05},case-{benchmark},time,{generator.gauss(100, 1):.4f},ms\n")
    database = folder / f"import-{rows}.db"
    _, seconds = lab.tools.run(["/usr/bin/time", "-f", "%M", "-o", "peak", str(lab.tools.benchreg),
                                "import", "--db", str(database), "large.csv"])
    database.unlink()
    return seconds, int((folder / "peak").read_text()) * 1024 / 1e6


def large_import(lab: Lab) -> Iterator[Line]:
    tenth_s, _ = import_rows(lab, 100_000)
    seconds, megabytes = import_rows(lab, 1_000_000)
    yield Line(f"`import` of a million CSV rows: 10,000 commits of {BENCHMARKS} benchmarks",
               "seconds, under 200 MB",
               f"{seconds:.1f} s, {megabytes:.0f} MB; a tenth of it, {tenth_s:.1f} s", "",
               seconds < 30 and megabytes < 200)
