"""Runs every benchreg command that the manual or the help shows, as it is written there, in a
project that has the files, revisions and machines which the examples name."""

import json
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from support import BENCHREG, ROOT
from support.exact import needs
from support.lines import Line
from support.manual import COMMANDS, PAGES, commands_in_help, commands_in_page
from support.project import wait_until
from support.stand_in_slurm import StandInSlurm
from support.suites import UNTIMED, sized, untimed

pytestmark = needs("rustc", "ghc", "clang", "ldmd2")

SEEDS = ROOT / "tests/fuzz/seeds/results"
PROGRAMS = ROOT / "configs/programs"
TUTORIAL = ROOT / "docs/tutorial.md"
NEEDS_PMU = re.compile(r"--topdown|--event branch-misses")
# These need a job around them, which the tests in tests/cli/ci give them.
OWN_COMMANDS = [command for command in COMMANDS if command not in ("github", "gitlab")]


class Example:
    def __init__(self, project, receiver):
        self.project = project
        self.add_tools(receiver)
        self.add_history(receiver)
        self.add_files()

    def add_tools(self, receiver):
        project, tools = self.project, self.project.outside / "bin"
        project.write(tools / "ssh", '#!/bin/sh\nshift\nexec "$@"\n', executable=True)
        project.write(tools / "make", "#!/bin/sh\nsleep 0.3\n", executable=True)
        (tools / "benchreg").symlink_to(Path(BENCHREG).resolve())
        project.env.update(PATH=f"{tools}:{project.env['PATH']}", URL=receiver.url)
        StandInSlurm(project)
        project.shell("cc", "-O1", "-g", ROOT / "tests/programs/parser.c", "-o", tools / "parser")

    def add_history(self, receiver):
        project = self.project
        line = Line(project, sized(name="parse", thresholds={**UNTIMED, "max_rss": "50%"}),
                    sized(name="parse-json"), sized(name="compile-all"),
                    untimed("parser", name="phobos"), name="parser",
                    notify=[{"url": receiver.url}])
        hashes = line.add(*[100] * 47, *[150] * 5)
        project.git("checkout", "-q", "-f", "main")
        for tag, at in {"v1.0": 48, "v1.2": 49, "v1.4": 44, "3f2a9c1": 47}.items():
            project.git("tag", tag, hashes[at])
        project.git("clone", "-q", "--bare", ".", project.outside / "origin.git")
        project.git("remote", "add", "origin", project.outside / "origin.git")
        project.git("fetch", "-q")
        project.git("branch", "-q", "-u", "origin/main")
        project.benchreg("backfill", "HEAD~7..HEAD", "--machine", "pi4")

    def add_files(self):
        project = self.project
        shutil.copytree(ROOT / "configs", project.path / "configs")
        for name in ("prog", "old", "new", "parser"):
            shutil.copy(project.outside / "bin/parser", project.path / name)
        for name in ("old.folded", "new.folded"):
            shutil.copy(ROOT / "tests/profiles/parser.folded", project.path / name)
        for name, seed in {"dev/bench/data.js": "action", "hyperfine.json": "hyperfine",
                           "perf.txt": "perf-text"}.items():
            project.write(name, (SEEDS / seed).read_bytes())
        project.write("history.csv", "commit,benchmark,metric,value,unit\nv1.0,load,time,5,ms\n")

    def add_result(self, name, *flags):
        (self.project.path / name).parent.mkdir(parents=True, exist_ok=True)
        self.project.benchreg("compare", "HEAD~1", "HEAD", "--db", "other.db", "-o", name, *flags)

    def add_inputs_of(self, line):
        """The files that take time to make are made only for the lines that name them."""
        project = self.project
        for word in line.split():
            if (project.path / word).exists() or f"-o {word}" in line:
                continue
            if shard := re.fullmatch(r"(pi\d|shard)-(\d)\.json", word):
                self.add_result(word, "--machine", shard[1], "--shard", f"{shard[2]}/2")
            elif word in ("nightly.json", "result.json", "../results/results/*/*.json"):
                self.add_result(word.replace("*", "one"))
            elif re.fullmatch(r"pi\d\.db", word):
                project.benchreg("run", "--db", word, "--machine", word[:3])
            elif word == "./primes":
                project.shell("cc", "-O2", "-finstrument-functions", PROGRAMS / "primes.c",
                              "-o", word)
            elif word == "./machine":
                project.shell("rustc", "-O", "-Cinstrument-coverage", PROGRAMS / "machine.rs")
            elif word == "./mean":
                project.shell("ghc", "-O", "-prof", "-fprof-auto", "-rtsopts",
                              "-outputdir", project.tmp, PROGRAMS / "Mean.hs", "-o", word)

    def watch_until_it_has_caught_up(self):
        project = self.project
        stored = len(project.sql("SELECT id FROM runs"))
        process = project.start("watch")
        try:
            wait_until(lambda: len(project.sql("SELECT id FROM runs")) > stored)
        finally:
            process.send_signal(signal.SIGTERM)
        project.finish(process, status=128 + signal.SIGTERM)

    def run(self, shown):
        project = self.project
        line = shown.partition(" # ")[0].strip()
        if line == "benchreg watch":
            return self.watch_until_it_has_caught_up()
        self.add_inputs_of(line)
        config = json.loads((project.path / "benchreg.yaml").read_text())
        config.pop("variants", None)
        if "--variant" in line:
            config["variants"] = {name: {"env": {"CC": name}} for name in ("gcc", "clang", "lto")}
        project.config(*config.pop("benchmarks"), **config)
        # `init` starts where there is no config. Elsewhere only the patience is changed.
        folder = project.outside if line.startswith("benchreg init") else project.path
        line = re.sub(r"--budget \w+", "--budget 1s", line)
        line = re.sub(r"^benchreg versus", r"\g<0> --budget 1s", line)
        line = re.sub(r"^benchreg run configs/\S+", r"\g<0> -r 1", line)
        process = subprocess.Popen(["bash", "-o", "pipefail", "-c", line], cwd=folder,
                                   env=project.env, stdin=subprocess.DEVNULL,
                                   stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        outcome = project.finish(process, status=None)
        refused = NEEDS_PMU.search(line) and outcome.status == 2 and "PMU" in outcome.err
        assert outcome.status in (0, 1) or refused, f"{shown}\n{outcome}"


@pytest.mark.parametrize("page", [page for page in PAGES
                                  if commands_in_page(page) and page != TUTORIAL],
                         ids=lambda page: page.name)
def test_the_commands_of_a_page_work_in_their_order(project, receiver, page):
    example = Example(project, receiver)
    for line in commands_in_page(page):
        example.run(line)


@pytest.mark.parametrize("command", OWN_COMMANDS)
def test_the_examples_in_the_help_work(project, receiver, command):
    in_manual = {line for page in PAGES for line in commands_in_page(page)}
    lines = commands_in_help(project.benchreg(command, "--help").out)
    assert lines
    if not in_manual.issuperset(lines):
        example = Example(project, receiver)
        for line in lines:
            example.run(line)


def test_the_tutorial_goes_as_it_says(project):
    folder = project.outside / "primes"
    folder.mkdir()
    project.env["PATH"] = f"{Path(BENCHREG).resolve().parent}:{project.env['PATH']}"
    blocks = re.findall(r"^```sh\n(.*?)^```", TUTORIAL.read_text(), re.MULTILINE | re.DOTALL)
    done = [subprocess.run(["sh", "-ec", block], cwd=folder, env=project.env, text=True,
                           capture_output=True) for block in blocks]
    assert [each.returncode for each in done] == [0, 0, 1, 0, 0], done
    assert "the diff changes is_prime" in done[2].stdout and "accepted" in done[3].stdout
    assert (folder / "report.html").exists()
