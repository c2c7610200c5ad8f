"""Configs as the commands meet them. tests/unit/config covers the parser itself."""

import re

import pytest

from support import ROOT

MANUAL = (ROOT / "docs/config.md").read_text()
TOUCHES = "build: touch built\nbenchmarks:\n  - name: a\n    command: touch ran\n"


def test_check_lists_the_expanded_suite_and_runs_nothing(project):
    project.write("benchreg.yaml", TOUCHES.replace("name: a", "name: a-{n}")
                  + "    params: {n: [one, two]}\n")
    out = project.benchreg("check").out
    assert "a-one" in out and "a-two" in out
    assert [path.name for path in project.path.iterdir()] == ["benchreg.yaml"]


@pytest.mark.parametrize("command", [["check"], ["run"], ["compare", "HEAD"]])
@pytest.mark.parametrize("line, message", [
    ("    wamrup: 1", "benchreg.yaml:5:5: unknown key 'wamrup'; did you mean 'warmup'?"),
    ("    events: [cylces]", "did you mean 'cycles'?"),
])
def test_a_bad_config_is_refused_before_anything_runs(project, command, line, message):
    marks = TOUCHES.replace("touch ", f"touch {project.outside}/")
    project.commit({"benchreg.yaml": marks + line})
    outcome = project.benchreg(*command, status=2)
    assert message in outcome.err and not outcome.out
    assert not list(project.outside.iterdir())


@pytest.mark.parametrize("path, cause", [("absent.yaml", "No such file"), (".", "directory"),
                                         ("huge.yaml", "4 MiB")])
def test_a_file_that_cannot_be_read_is_named(project, path, cause):
    project.write("huge.yaml", b"#" * (5 << 20))
    err = project.benchreg("check", path, status=2).err
    assert path in err and cause in err


def test_check_does_not_print_a_webhooks_url(project):
    project.config({"name": "a", "command": "true"}, notify=[{"url": "http://127.0.0.1:1/SECRET"}])
    outcome = project.benchreg("check", "-v")
    assert "SECRET" not in outcome.out + outcome.err


def test_a_file_saved_on_windows_runs_its_scripts(project):
    text = "benchmarks:\n- name: a\n  command: |\n    cd .\n    echo hi >said\n"
    project.write("benchreg.yaml", text.replace("\n", "\r\n").encode("utf-8-sig"))
    project.benchreg("run", "-r", 1)
    assert (project.path / "said").read_bytes() == b"hi\n"


@pytest.mark.parametrize("key", ["build", "setup", "prepare"])
def test_a_script_that_fails_is_named_by_its_first_line(project, key):
    project.config({"name": "a", "command": "true"}, **{key: "echo why\n: unseen\nexit 7\n"})
    failure = project.benchreg("run", status=3).out
    assert "`echo why ...` exited with status 7" in failure and "unseen" not in failure


def test_the_manuals_examples_are_valid(project):
    examples = re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)
    assert examples
    for example in examples:
        project.benchreg("check", project.write("example.yaml", example))


def test_the_manual_has_a_row_for_every_key():
    webhooks = (ROOT / "docs/webhooks.md").read_text()
    keys = re.findall(r'^    \{"(\w+)", [A-Z]', (ROOT / "harness/config/keys.c").read_text(), re.M)
    documented = " ".join(re.findall(r"^\| (`.*?) \|", MANUAL + webhooks, re.M))
    assert len(keys) > 30
    assert [key for key in keys if f"`{key}`" not in documented] == []
