"""A scratch folder in which a test plays the user."""

import json
import os
import shutil
import sqlite3
import subprocess
import textwrap
import time
from contextlib import closing
from pathlib import Path

from support import BENCHREG

SANITIZER_EXIT = 99


class Outcome:
    def __init__(self, status, out, err):
        self.status, self.out, self.err = status, out, err

    def __repr__(self):
        return f"exit {self.status}\n--- stdout\n{self.out[-3000:]}\n--- stderr\n{self.err[-3000:]}"

    @property
    def json(self):
        def refuse(constant):
            raise ValueError(f"{constant} is not JSON")

        return json.loads(self.out, parse_constant=refuse)

    def benchmark(self, name=None, run=-1):
        benchmarks = self.json["runs"][run]["benchmarks"]
        (found,) = [b for b in benchmarks if name in (None, b["name"])]
        return found

    def metric(self, metric, benchmark=None, run=-1):
        return self.benchmark(benchmark, run)["metrics"][metric]

    def comparison(self, metric, benchmark=None):
        (found,) = [c for c in self.json["comparisons"]
                    if c["metric"] == metric and benchmark in (None, c["benchmark"])]
        return found


class Project:
    """`path` is the user's folder; `outside` is for what both sides of a comparison see."""

    program = BENCHREG

    def __init__(self, base):
        self.path, self.outside = base / "project", base / "outside"
        self.cache, self.tmp = base / "cache", base / "tmp"
        for folder in (self.path, self.outside, self.cache, self.tmp):
            folder.mkdir()
        self.env = {
            "PATH": "/usr/local/bin:/usr/bin:/bin:" + os.environ["PATH"],
            "HOME": str(base),
            "TMPDIR": str(self.tmp),
            "XDG_CACHE_HOME": str(self.cache),
            "COLUMNS": "10000",  # so that no phrase is split between lines
            "BENCHREG_LOCK": str(base / "lock"),
            "GIT_CEILING_DIRECTORIES": str(base),
            "GIT_CONFIG_NOSYSTEM": "1",
            "ASAN_OPTIONS": f"exitcode={SANITIZER_EXIT}",
            "UBSAN_OPTIONS": f"exitcode={SANITIZER_EXIT}",
        }
        for role in ("AUTHOR", "COMMITTER"):
            self.env[f"GIT_{role}_NAME"] = "test"
            self.env[f"GIT_{role}_EMAIL"] = "test@example.invalid"

    def write(self, name, content, executable=False):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            content = textwrap.dedent(content).lstrip("\n").encode()
        path.write_bytes(content)
        if executable:
            path.chmod(0o755)
        return path

    def config(self, *benchmarks, file="benchreg.yaml", **suite):
        """JSON is YAML, and spares the tests any quoting."""
        document = {**suite, "benchmarks": list(benchmarks)}
        return self.write(file, json.dumps(document, indent=1, ensure_ascii=False))

    def shell(self, *argv, cwd=None, env=None):
        return subprocess.run([str(word) for word in argv], cwd=cwd or self.path, check=True,
                              env={**self.env, **(env or {})}, stdout=subprocess.PIPE,
                              text=True).stdout.strip()

    def git(self, *arguments, **options):
        return self.shell("git", *arguments, **options)

    def commit(self, files=None, message="change", env=None):
        if not (self.path / ".git").exists():
            self.git("init", "-q", "-b", "main")
        for name, content in (files or {}).items():
            self.write(name, str(content))
        self.git("add", "-A")
        self.git("-c", "maintenance.auto=false", "commit", "-q", "--allow-empty", "-m", message,
                 env=env)
        return self.git("rev-parse", "HEAD")

    def start(self, *arguments, cwd=None, env=None, wrapper=(), **options):
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE,
                   "stderr": subprocess.PIPE, **options}
        return subprocess.Popen([str(word) for word in (*wrapper, self.program, *arguments)],
                                cwd=cwd or self.path, env={**self.env, **(env or {})}, **options)

    def finish(self, process, status=0):
        """`status` is the exit status to insist on, a tuple of them, or None for any."""
        try:
            out, err = process.communicate(timeout=300)
        finally:
            process.kill()
        outcome = Outcome(process.returncode, (out or b"").decode(), (err or b"").decode())
        assert outcome.status != SANITIZER_EXIT, outcome
        if status is not None:
            assert outcome.status in (status if isinstance(status, tuple) else (status,)), outcome
        return outcome

    def benchreg(self, *arguments, status=0, **options):
        return self.finish(self.start(*arguments, **options), status)

    def benchreg_json(self, command, *arguments, **options):
        return self.benchreg(command, "--format", "json", *arguments, **options)

    @property
    def database(self):
        return self.path / ".benchreg/history.db"

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self.database)) as connection, connection:
            return connection.execute(statement, values).fetchall()

    def state(self):
        """All that benchreg promises to leave alone: the files, and everything in .git."""
        return {str(path.relative_to(self.path)): (path.read_bytes(), path.stat().st_mtime_ns)
                for path in self.path.rglob("*")
                if path.is_file() and ".benchreg" not in path.parts}

    def checkouts(self):
        return sorted(self.cache.glob("benchreg/builds/*/tree"))

    def clone(self, *options, name="clone"):
        """Makes a clone the user's folder, and returns the folder that was."""
        origin, self.path = self.path, self.path.with_name(name)
        self.git("clone", "-q", *options, origin.as_uri(), self.path, cwd=origin)
        return origin


class GuestProject(Project):
    """For tests that are run by root: benchreg and git run as a user with no privileges."""

    NOBODY = 65534

    def __init__(self, base):
        super().__init__(base)
        self.base = base
        self.program = shutil.copy(BENCHREG, base)  # the checkout may be in root's home
        self.env["PATH"] = "/usr/bin:/bin"

    def become_guest(self):
        for path in (self.base, *self.base.rglob("*")):
            os.lchown(path, self.NOBODY, self.NOBODY)
        return ("setpriv", f"--reuid={self.NOBODY}", f"--regid={self.NOBODY}", "--clear-groups")

    def shell(self, *argv, **options):
        return super().shell(*self.become_guest(), *argv, **options)

    def start(self, *arguments, wrapper=(), **options):
        return super().start(*arguments, wrapper=(*self.become_guest(), *wrapper), **options)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False
