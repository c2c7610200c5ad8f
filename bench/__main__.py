"""`make bench`: prints one Markdown table, and logs every trial as a line of JSON."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from bench.lab import Lab
from bench.rows import ROWS
from bench.tools import Tools

NEEDED = {"hyperfine": "hyperfine", "perf": "linux-perf", "ldmd2": "ldc", "gzip": "gzip",
          "xz": "xz-utils", "zstd": "zstd",
          "/usr/bin/time": "time", "cc": "build-essential",
          "wrk": "wrk", "ab": "apache2-utils"}


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    parser.add_argument("--benchreg", type=Path, required=True)
    parser.add_argument("--trials", type=int, default=20, help="for each cell (default: 20)")
    parser.add_argument("rows", nargs="*", help=f"any of {', '.join(ROWS)} (default: all)")
    arguments = parser.parse_args()
    if unknown := [row for row in arguments.rows if row not in ROWS]:
        parser.error(f"there is no row {unknown[0]}; choose from {', '.join(ROWS)}")
    if arguments.trials < 1:
        parser.error("--trials must be at least 1")
    if missing := [package for tool, package in NEEDED.items() if not shutil.which(tool)]:
        parser.error(f"install these packages first: {' '.join(missing)}")

    benchreg = arguments.benchreg.resolve()
    log_path = benchreg.parent / "bench.jsonl"
    print("| Row | Target | benchreg | Peer | Met |\n|---|---|---|---|---|", flush=True)
    all_met = True
    with tempfile.TemporaryDirectory() as folder, log_path.open("w") as log:
        # A copy, so that a rebuild meanwhile cannot change what is being measured.
        tools = Tools(Path(shutil.copy(benchreg, folder)), Path(folder), log)
        lab = Lab(tools, arguments.trials)
        for name in arguments.rows or ROWS:
            for line in ROWS[name](lab):
                met = {True: "yes", False: "**no**", None: ""}[line.met]
                print(f"| {line.name} | {line.target} | {line.ours} | {line.peer} | {met} |",
                      flush=True)
                all_met &= line.met is not False
    print(f"\nEvery trial is in {log_path}", file=sys.stderr)
    return 0 if all_met else 1


sys.exit(main())
