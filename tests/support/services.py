"""A server that spins for a known CPU time, so that no load can upset a verdict."""

import functools
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from support import ROOT

URL = "http://127.0.0.1:$PORT/"
GET = f"curl -sf {URL}"
CALM = {"wall_time": "off", "throughput": "off"}


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"there is no {program}")


@functools.cache
def compiled_server():
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["cc", "-g", "-pthread", ROOT / "tests/programs/spinning_server.c", "-o",
                        "server"], cwd=folder, check=True)
        return Path(folder, "server").read_bytes()


def add_server(project):
    project.write("server", compiled_server(), executable=True)


def configure(project, *settings, words="", command=GET, service=None, **keys):
    """A commit for each of the server's settings."""
    add_server(project)
    service = {"command": f"./server $PORT {words}", **(service or {})}
    project.config({"name": "get", "service": service, "command": command, "runs": 1,
                    "thresholds": CALM, **keys})
    return [project.commit({"settings": each}) for each in settings or ["1"]]


def compare(project, *flags, status=(0, 1), **options):
    return project.benchreg_json("compare", "HEAD~1", "HEAD", *flags, status=status, **options)
