"""`init` writes a config that runs as it stands."""

import os
import shutil
from pathlib import Path

import pytest

MAIN_C = "int main(void) { return 0; }\n"
LIBRARY_C = "int answer(void) { return 42; }\n"
CMAKE = "cmake_minimum_required(VERSION 3.10)\nproject(app C)\n"
CARGO = '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2018"\n'
GO_MOD = "module example.invalid/app\n\ngo 1.16\n"

# The tool that it needs, the benchmark that it gets, and its files.
PROJECTS = {
    "empty": ("seq", "count-to-5000000", {}),
    "make-program": ("make", "app", {"Makefile": "app: a.c\n\t$(CC) -o $@ a.c\n", "a.c": MAIN_C}),
    "make-library": ("make", "build", {"Makefile": "liba.a: a.o\n\tar rc $@ a.o\n",
                                       "a.c": LIBRARY_C}),
    "cmake-program": ("cmake", "app", {"CMakeLists.txt": CMAKE + "add_executable(app a.c)\n",
                                       "a.c": MAIN_C}),
    "cmake-library": ("cmake", "build", {"CMakeLists.txt": CMAKE + "add_library(a a.c)\n",
                                         "a.c": LIBRARY_C}),
    "cargo-program": ("cargo", "app", {"Cargo.toml": CARGO, "src/main.rs": "fn main() {}\n"}),
    "cargo-library": ("cargo", "build", {"Cargo.toml": CARGO, "src/lib.rs": "pub fn f() {}\n"}),
    "go-program": ("go", "app", {"go.mod": GO_MOD, "main.go": "package main\nfunc main() {}\n"}),
    "go-library": ("go", "go-benchmarks", {"go.mod": GO_MOD, "a.go": "package app\n"}),
}


@pytest.mark.parametrize("kind", PROJECTS)
def test_the_starter_runs(project, kind):
    tool, benchmark, files = PROJECTS[kind]
    if not shutil.which(tool):
        pytest.skip(f"there is no {tool}; ci/bootstrap test-full installs it")
    project.env.update(RUSTUP_HOME=os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup")),
                       CARGO_NET_OFFLINE="true", GOPROXY="off")
    project.commit(files)
    project.benchreg("init")
    outcome = project.benchreg_json("run", "-r", 2, "--warmup", 0)
    assert len(outcome.metric("cpu_time", benchmark)["samples"]) == 2
    if kind.endswith("program"):
        assert outcome.metric("binary_size")["mean"] > 1000


def test_it_works_outside_git(project):
    project.benchreg("init")
    assert project.benchreg_json("run", "-r", 2).json["verdict"] == "new"


def test_from_a_subfolder_it_writes_at_the_root(project):
    project.commit({"Makefile": "all: app\n", "app.c": MAIN_C, "docs/index.md": ""})
    project.benchreg("init", cwd=project.path / "docs")
    assert "command: ./app" in (project.path / "benchreg.yaml").read_text()


@pytest.mark.parametrize("name", ["benchreg.yaml", "benchreg.yml"])
def test_a_config_that_exists_is_kept(project, name):
    project.write(name, "# mine\n")
    assert name in project.benchreg("init", status=2).err
    assert [(p.name, p.read_text()) for p in project.path.iterdir()] == [(name, "# mine\n")]
