"""ci/bootstrap against stand-ins for the package manager and make, and the layer check."""

import shutil
import subprocess

import pytest

from support import ROOT

STAND_INS = {
    "apt-get": 'echo "apt-get $*" >&2',
    "sudo": 'printf "sudo " >&2; exec "$@"',
    "id": 'echo "${USER_ID:-0}"',
    "dpkg-query": 'case " $ABSENT " in *" $3 "*) exit 1;; *) printf installed;; esac',
    "make": """
        for goal; do :; done
        case $goal in
        missing-packages) echo "$NO_HEADERS";;
        test) echo "${TOTAL-5 passed, 0 failed}";;
        test-*) echo "2 passed, 0 failed";;
        esac
        [ "$goal" != "$BROKEN" ]""",
}
REAL_PROGRAMS = "cat dirname env grep mktemp nproc rm tail tee".split()


@pytest.fixture
def machine(project):
    """A PATH on which no real package manager can be found."""
    for name, script in STAND_INS.items():
        project.write(name, f"#!/bin/sh\n{script}\n", executable=True)
    for name in REAL_PROGRAMS:
        (project.path / name).symlink_to(shutil.which(name))
    return project


def run(machine, script, *arguments, **env):
    done = subprocess.run([ROOT / script, *arguments], env={"PATH": str(machine.path), **env},
                          cwd=machine.path, text=True, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT)
    return done.returncode, done.stdout.splitlines()


def test_nothing_is_installed_when_nothing_is_missing(machine):
    status, lines = run(machine, "ci/bootstrap", "test")
    assert (status, lines[-1]) == (0, "5 passed, 0 failed")
    assert not any("apt-get" in line for line in lines)


@pytest.mark.parametrize("user, prefix", [("0", "apt-get"), ("1000", "sudo apt-get")])
def test_what_is_missing_is_named_and_then_installed(machine, user, prefix):
    status, lines = run(machine, "ci/bootstrap", "build", USER_ID=user, NO_HEADERS="libyaml-dev",
                        ABSENT="libyaml-dev ldc")
    said, update, install = lines[:3]
    assert status == 0
    assert said.startswith("bootstrap: installing") and said.endswith(": libyaml-dev")
    assert update.startswith(prefix) and update.endswith(" update")
    assert install.startswith(prefix) and install.endswith("--no-remove libyaml-dev")


def test_a_program_from_elsewhere_is_not_installed_again(machine):
    machine.write("dmd", "#!/bin/sh\n", executable=True)
    _, lines = run(machine, "ci/bootstrap", "test", ABSENT="ldc valgrind")
    assert lines[0] == "bootstrap: installing: valgrind"


def test_without_sudo_the_command_for_root_is_given(machine):
    (machine.path / "sudo").unlink()
    status, lines = run(machine, "ci/bootstrap", "test", USER_ID="1000", ABSENT="ldc")
    assert status == 2 and lines[-1].endswith("apt-get install ldc")


def test_a_wrong_goal_is_refused_before_any_work(machine):
    status, lines = run(machine, "ci/bootstrap", "test", "tset", ABSENT="ldc")
    assert status == 2 and lines[0].startswith("usage:")


@pytest.mark.slow
@pytest.mark.parametrize("env, expected", [
    ({}, (0, "13 passed, 0 failed")),
    ({"BROKEN": "lint"}, (1, "13 passed, 1 failed")),
    ({"BROKEN": "test", "TOTAL": "3 passed, 2 failed"}, (1, "11 passed, 2 failed")),
    ({"BROKEN": "test", "TOTAL": "cc: error"}, (1, "8 passed, 1 failed")),
    ({"BROKEN": "test-toolchains"}, (1, "13 passed, 1 failed")),
    ({"BROKEN": "test-arm"}, (1, "13 passed, 1 failed")),
])
def test_ci_ends_with_the_total_of_every_stage(machine, env, expected):
    status, lines = run(machine, ".ci/run", **env)
    assert (status, lines[-1]) == expected


def check_layers(project, includes, table=(ROOT / "docs/architecture.md").read_text()):
    project.write("docs/architecture.md", table)
    for file, header in includes.items():
        project.write(file, f'#include "{header}"\n')
    return subprocess.run([ROOT / "ci/layers"], cwd=project.path, capture_output=True, text=True)


@pytest.mark.slow
@pytest.mark.parametrize("file, header, allowed", [
    ("adapters/git/a.c", "adapters/os/files.h", True),
    ("adapters/os/a.c", "adapters/os/launcher/protocol.h", True),
    ("harness/build/a.c", "adapters/os/files.h", True),
    ("harness/cmd/a.c", "harness/measure/runner.h", True),
    ("adapters/os/launcher/a.c", "adapters/os/child.h", False),
    ("core/base/a.h", "stats/random.h", False),
    ("core/base/a.h", "core/run/run.h", False),
    ("harness/report/profile/a.c", "harness/report/result/document.h", False),
    ("harness/unlisted/a.c", "core/base/text.h", False),
    ("harness/cli/a.c", "harness/cmd/compare.h", False),
    ("stats/a.c", "core/base/text.h", False),
    ("adapters/git/a.c", "adapters/store/store.h", False),
    ("adapters/git/a.c", "core/base/../../harness/config/config.h", False),
    ("harness/judge/a.c", "adapters/os/clock.h", False),
    ("harness/measure/a.c", "harness/cli/options.h", False),
])
def test_includes_point_one_way(project, file, header, allowed):
    done = check_layers(project, {file: header})
    assert (done.returncode == 0) == allowed
    assert (f"{file}:1:" in done.stderr) != allowed


def test_a_cycle_is_refused_even_where_the_table_allows_it(project):
    table = "| Folder | Holds | May include |\n" + "".join(
        f"| `core/{name}/` | | `core/*` |\n" for name in "abc")
    chain = {"core/a/x.c": "core/b/x.h", "core/b/x.c": "core/c/x.h"}
    assert check_layers(project, chain, table).returncode == 0
    done = check_layers(project, {"core/c/x.c": "core/a/x.h"}, table)
    assert done.returncode == 1 and "cycle" in done.stderr
