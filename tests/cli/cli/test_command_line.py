"""Flags, help, the choice of config, and where output goes."""

import json
import os
import pty
import re
import subprocess
from xml.etree import ElementTree

import pytest

from support import BENCHREG, ROOT
from support.manual import COMMANDS, PAGES

QUICK = {"name": "quick", "command": "true"}


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help_with_examples(project, command):
    assert f"\n  {command} " in project.benchreg("--help").out
    text = project.benchreg(command, "--help").out
    assert f"Examples:\n  benchreg {command}" in text
    assert text == project.benchreg("help", command).out
    assert max(map(len, text.splitlines())) <= 100


def test_the_manual_names_every_flag(project):
    manual = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    for command in COMMANDS:
        for flag in re.findall(r"^  (?:-\w, )?(--[\w-]+)", project.benchreg(command, "-h").out,
                               re.MULTILINE):
            assert re.search(flag + r"\b", manual), flag


@pytest.mark.parametrize("command", [["doctor"], ["events"], ["bisect", "a", "b"], ["watch"]])
def test_help_offers_no_format_that_the_command_refuses(project, command):
    assert "csv" not in project.benchreg(command[0], "--help").out
    for flag in ("--format=csv", "--format=yaml", "--output=answer.xml"):
        assert "text, markdown and json" in project.benchreg(*command, flag, status=2).err


def test_version(project):
    assert re.fullmatch(r"benchreg \d+\.\d+\.\d+\n", project.benchreg("--version").out)


@pytest.mark.parametrize("words, advice", [
    ([], "name a command"),
    (["comapre"], "did you mean 'compare'"),
    (["-r", "3", "stat"], "the command comes first"),
    (["stat"], "too few arguments"),
    (["stat", ""], "is empty"),
    (["versus", "true"], "too few arguments"),
    (["versus", "true", " "], "is empty"),
    (["compare", *"a" * 17], "at most 16 sides"),
    (["compare", "HEAD"], "needs a git repository"),
    (["stat", "--rnus", "3", "true"], "did you mean --runs"),
    (["stat", "--run", "3", "true"], "has no flag --run"),
    (["stat", "--strict", "true"], "has no flag --strict"),
    (["stat", "-r"], "needs a value"),
    (["stat", "-r", "0", "true"], "--runs"),
    (["stat", "-r", "many", "true"], "--runs"),
    (["stat", "--budget", "soon", "true"], "--budget"),
    (["stat", "--quiet=yes", "true"], "takes no value"),
    (["stat", "--color=pink", "true"], "always, never or auto"),
    (["stat", "--format", "yaml", "true"], "text, json, markdown"),
    (["stat", "--machine", "", "true"], "empty"),
    (["stat", "-e", "instuctions", "true"], "did you mean 'instructions'"),
    (["versus", "--threshold", "cpu_tim=1%", "true", "true"], "cpu_time"),
    (["versus", "--mode", "both", "true", "true"], "tandem"),
    (["history"], "benchreg run"),
    (["run"], "benchreg init"),
    (["doctor", "true"], "--noise"),
])
def test_a_mistake_exits_2_and_says_what_to_do(project, words, advice):
    outcome = project.benchreg(*words, status=2)
    assert advice in outcome.err and outcome.out == ""
    assert os.listdir(project.path) == []


@pytest.mark.parametrize("flag", [["-r", "2"], ["-r2"], ["--runs", "2"], ["--runs=2"],
                                  ["-r", "9", "-r", "2"]])
def test_flags_have_the_usual_spellings_and_go_anywhere(project, flag):
    outcome = project.benchreg("versus", "true", *flag, "true", "--format=JSON", status=(0, 1))
    assert len(outcome.metric("wall_time")["samples"]) == 2


@pytest.mark.slow
def test_the_config_is_chosen_in_the_stated_order_and_named(project):
    def chosen(cwd=None):
        outcome = project.benchreg_json("run", "-r", "1", cwd=cwd)
        suite = outcome.json["runs"][-1]["suite"]
        assert re.search(rf"using \S*{suite}\.y", outcome.err)
        return suite

    project.config(QUICK, file="configs/only.yaml")
    project.commit()
    assert chosen() == "only"
    project.config(QUICK, file="configs/other.yml")
    assert chosen() == "only"
    project.benchreg("run", "-r", "1", "other.yml", cwd=project.path / "configs")
    assert chosen() == chosen(project.path / "configs") == "other"
    project.config(QUICK, file="benchreg.yml")
    assert chosen() == "benchreg"


def test_several_candidate_configs_are_listed(project):
    project.config(QUICK, file="configs/a.yaml")
    project.config(QUICK, file="configs/b.yaml")
    assert "configs/a.yaml, configs/b.yaml" in project.benchreg("run", status=2).err


def test_the_extension_of_the_output_file_is_the_default_format(project):
    for name in ("r.json", "r.xml", "r.csv", "r.md", "r.log"):
        assert project.benchreg("versus", "-r", "1", "-o", name, "true", "true").out == ""
    assert json.loads((project.path / "r.json").read_text())["schema"] == 1
    assert ElementTree.parse(project.path / "r.xml").find("testsuite/testcase") is not None
    assert (project.path / "r.csv").read_text().startswith("suite,")
    assert (project.path / "r.md").read_text().startswith("### ")
    assert (project.path / "r.log").read_text().startswith("versus on ")


@pytest.mark.parametrize("path", ["missing/result.json", "."])
def test_a_bad_output_path_is_refused_before_measuring(project, path):
    project.benchreg("stat", "-o", path, "touch", "ran", status=2)
    assert not (project.path / "ran").exists()


def test_an_output_that_cannot_be_written_is_an_error(project):
    with open("/dev/full", "w") as full:
        assert "No space left" in project.benchreg("stat", "true", stdout=full, status=2).err


def test_closed_descriptors_do_not_damage_the_database(project):
    project.config(QUICK)
    subprocess.run(["sh", "-c", '"$0" run -r 1 <&- 2>&- >/dev/null', BENCHREG], cwd=project.path,
                   env=project.env, check=True)
    assert project.sql("PRAGMA integrity_check") == [("ok",)]


def test_quiet_leaves_only_warnings(project):
    err = project.benchreg("versus", "-q", "-r", "1", "true", "true").err
    assert all("warning" in line for line in err.splitlines() if line.startswith("benchreg"))


def on_a_terminal(project, *arguments, env=None):
    ours, theirs = pty.openpty()
    process = project.start(*arguments, stdout=theirs, stderr=theirs, env=env)
    os.close(theirs)
    shown = b""
    with open(ours, "rb", buffering=0) as terminal:
        try:
            while chunk := terminal.read(4096):
                shown += chunk
        except OSError:
            pass
    project.finish(process)
    return shown.decode()


@pytest.mark.slow
def test_a_terminal_gets_a_bar_and_colour_and_a_log_gets_neither(project):
    arguments = ("stat", "-r", "4", "sleep", "0.12")
    shown = on_a_terminal(project, *arguments)
    assert re.search(r"\r█+░+ round \d, up to \d+s left", shown) and "\x1b[0m" in shown
    logged = project.benchreg(*arguments)
    assert not re.search("[\r\x1b█]", logged.out + logged.err)


def test_colour_can_be_refused_or_forced(project):
    arguments = ("-r", "1", "true", "true")
    assert "\x1b[0m" not in on_a_terminal(project, "versus", *arguments, env={"NO_COLOR": "1"})
    assert "\x1b[0m" not in on_a_terminal(project, "versus", "--color", "never", *arguments)
    assert "\x1b[0m" in project.benchreg("versus", "--color", *arguments).out


def test_a_command_cannot_steer_the_terminal_or_break_the_json(project):
    command = r"printf '\033]0;title\007\377\376\r'; exit 1"
    outcome = project.benchreg("stat", command, status=3)
    assert not re.search("[\x1b\x07\r]", outcome.out + outcome.err)
    assert "title" in project.benchreg_json("stat", command, status=3).benchmark()["reason"]


def test_doctor_names_what_the_machine_offers(project):
    checks = project.benchreg_json("doctor").json["checks"]
    assert {"PMU", "perf_event_paranoid", "kptr_restrict", "container", "governor",
            "load"} <= set(checks)
    assert all(name in project.benchreg("doctor").out for name in checks)


@pytest.mark.slow
def test_doctor_says_what_change_can_be_seen_in_what_time(project):
    checks = project.benchreg_json("doctor", "--noise", "--budget", "1s", "true").json["checks"]
    for method in ("noise in tandem", "noise taking turns"):
        assert re.search(r"[\d.]+% in 5s, [\d.]+% in 30s", checks[method])
    project.benchreg("doctor", "--noise", "false", status=3)


def test_every_link_in_the_manual_leads_somewhere():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor else [""]
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
                              for heading in headings], (page.name, path, anchor)
