"""A failure for want of something that git does not track says what to do."""

import shutil

import pytest

from support.suites import UNTIMED


def compare(project, keys, status):
    suite = {key: keys[key] for key in ("build", "inputs") if key in keys}
    own = {key: value for key, value in keys.items() if key not in suite}
    project.config({"name": "b", "command": "true", **own}, runs=1, thresholds=UNTIMED, **suite)
    outcome = project.benchreg("compare", "HEAD", "HEAD", status=status)
    return " ".join((outcome.out + outcome.err).split())


@pytest.fixture(autouse=True)
def ignored(project):
    project.commit({".gitignore": "corpus\nbuild\n.venv\n", "corpus/a b.txt": "", "corpus/a": "",
                    "src/read": "cat '../corpus/a b.txt'", ".venv/pyvenv.cfg": "",
                    ".venv/bin/python": "", "build/log": ""})
    shutil.copy("/bin/true", project.path / "build/app")


@pytest.mark.parametrize("keys", [
    {"build": "cd . && cat corpus/a"}, {"command": "sh read", "cwd": "src"},
    {"command": "test -e corpus/a"}, {"setup": 'cat "$PWD/corpus/a"'}, {"stdin": "corpus/a"},
    {"command": "cat corpus/a --", "harness": "google-benchmark"}], ids=str)
def test_ignored_data_is_named(project, keys):
    said = compare(project, keys, status=(2, 3))
    assert "git does not track corpus," in said and "`inputs`" in said


def test_the_advice_works(project):
    compare(project, {"command": "sh read", "cwd": "src", "inputs": ["corpus"]}, status=0)


def test_a_venv_is_not_to_be_shared(project):
    said = compare(project, {"command": ".venv/bin/python"}, status=3)
    assert "git does not track .venv," in said and "`inputs`" not in said


@pytest.mark.parametrize("keys", [{"command": "build/app"}, {"command": "cat corpus/typo"},
                                  {"build": "echo cannot build it; false"}], ids=str)
def test_other_failures_get_no_such_advice(project, keys):
    assert "git does not track" not in compare(project, keys, status=3)
