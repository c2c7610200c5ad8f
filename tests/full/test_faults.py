"""Whatever happens to a writer, what was stored before is whole, and the next command works."""

import itertools
import os
import random
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from support import ROOT
from support.suites import commit_sizes

KILLS = int(os.environ.get("BENCHREG_KILLS", 40))


class History:
    """A database with one run in it, and a command that adds to it."""

    def __init__(self, project, work):
        self.project = project
        commit_sizes(project, 100)
        project.benchreg("run")
        project.write("new.csv", "commit,benchmark,metric,value\n" +
                      "".join(f"c{n},other,size,{n}\n" for n in range(5)))
        project.benchreg("import", "new.csv", "--db", "other.db")
        if work == "migration":
            project.database.unlink()
            with closing(sqlite3.connect(project.database)) as connection:
                connection.executescript((ROOT / "tests/histories/format-4.sql").read_text())
        self.command = {"run": ("run",), "import": ("import", "new.csv"),
                        "merge": ("merge", "other.db"), "migration": ("history",)}[work]
        self.whole_or_nothing = work != "run"
        self.original = project.database.read_bytes()
        self.checked = {}
        self.before = self.runs()
        project.benchreg(*self.command)
        self.after = self.runs()

    def runs(self):
        return {run["id"]: run for run in self.project.benchreg("export").json["runs"]}

    def reset(self):
        self.project.database.write_bytes(self.original)

    def check(self):
        """Many faults leave the same files, which need only one check."""
        database = self.project.database
        files = tuple(map(Path.read_bytes, sorted(database.parent.glob(database.name + "*"))))
        if len(files) > 1 or files not in self.checked:
            self.checked[files] = self.check_anew()
        return self.checked[files]

    def check_anew(self):
        runs = self.runs()
        assert self.project.sql("PRAGMA integrity_check") == [("ok",)]
        assert self.project.sql("PRAGMA foreign_key_check") == []
        assert all(runs[id] == run for id, run in self.before.items())
        if self.whole_or_nothing:
            assert len(runs) in (len(self.before), len(self.after))
        return runs


@pytest.fixture(params=["run", "import", "merge", "migration"])
def history(request, project):
    return History(project, request.param)


@pytest.mark.parametrize("fault", ["kill", "full", "once"])
def test_a_fault_at_each_write_and_sync(project, history, fault):
    shim, mark = project.outside / "failing_disk.so", project.outside / "struck"
    project.shell("cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", shim,
                  ROOT / "tests/programs/failing_disk.c")
    for number in itertools.count(1):
        history.reset()
        outcome = project.benchreg(*history.command, status=None, env={
            "LD_PRELOAD": str(shim), "FAULT": fault, "FAULT_AT": str(number),
            "FAULT_MARK": str(mark)})
        if not mark.exists():
            break
        mark.unlink()
        if fault == "once" and outcome.status == 0 and not history.whole_or_nothing:
            # The run's last save made up for the one that failed.
            stored = history.check()
            assert len(stored) == len(history.after)
            assert not any(run["partial"] for run in stored.values())
            continue
        assert outcome.status == (-9 if fault == "kill" else 2), outcome
        assert fault == "kill" or "disk" in outcome.err
        history.check()
    assert number > 5 and outcome.status == 0
    assert len(history.check()) == len(history.after)


def test_kills_at_random_moments(project, history):
    history.reset()
    began = time.monotonic()
    project.benchreg(*history.command)
    span, chance = time.monotonic() - began, random.Random(1)
    for _ in range(KILLS // 4):
        history.reset()
        process = project.start(*history.command)
        time.sleep(chance.uniform(0, span))
        process.kill()
        project.finish(process, status=None)
        history.check()
        project.benchreg(*history.command)
