import os
import shutil
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")

from support.github import GitHub  # noqa: E402
from support.project import GuestProject, Project  # noqa: E402
from support.receiver import Receiver  # noqa: E402
from support.site import Site  # noqa: E402


PASSED = pytest.StashKey()


def pytest_runtest_makereport(item, call):
    if call.when == "call":
        item.stash[PASSED] = call.excinfo is None


@pytest.fixture
def project(request, tmp_path):
    yield Project(tmp_path)
    # Left to pytest, the files would reach the disk, and a later run spend a minute on them.
    if request.node.stash.get(PASSED, False):
        shutil.rmtree(tmp_path, ignore_errors=True)


@pytest.fixture
def guest():
    """A project whose user is not root. Not under tmp_path, which only its owner can enter."""
    with tempfile.TemporaryDirectory(prefix="benchreg-test-", dir="/tmp") as base:
        yield (GuestProject if os.geteuid() == 0 else Project)(Path(base))


@pytest.fixture
def receiver():
    with Receiver() as server:
        yield server


@pytest.fixture
def site(project):
    with GitHub(project.outside, project.env) as github:
        yield Site(project, github)


def pytest_xdist_auto_num_workers():
    """Many tests wait for a clock or a child, and would leave a third of the CPUs idle."""
    return len(os.sched_getaffinity(0)) * 3 // 2


def pytest_unconfigure(config):
    """Ends with the totals, in the form that ci/bootstrap adds up."""
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and not hasattr(config, "workerinput"):
        passed, failed, errors = (len(reporter.stats.get(kind, []))
                                  for kind in ("passed", "failed", "error"))
        print(f"{passed} passed, {failed + errors} failed")
