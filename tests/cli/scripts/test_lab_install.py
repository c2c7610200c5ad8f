"""ci/lab-install, with stand-ins for all that would change this machine."""

import shutil
import subprocess

import pytest

from support import BENCHREG, ROOT
from support.suites import untimed

STAND_INS = {
    "id": '[ "$1" = -u ] && echo "${USER_ID:-0}" || grep -q useradd "$LOG"',
    "runuser": 'shift 3; exec "$@"',
    **dict.fromkeys(["useradd", "chown", "systemctl", "systemd-tmpfiles"], ""),
}


@pytest.fixture
def install(project):
    source, tools = project.outside / "source/ci", project.outside / "tools"
    source.mkdir(parents=True)
    tools.mkdir()
    for name in ("lab-install", "benchreg-watch.service"):
        shutil.copy(ROOT / "ci" / name, source)
    stand_ins = [(tools / name, script) for name, script in STAND_INS.items()]
    stand_ins.append((source / "get-benchreg", f'install -D "{BENCHREG}" "$1/bin/benchreg"'))
    for path, script in stand_ins:
        project.write(path, f'#!/bin/sh\necho "{path.name} $*" >> "$LOG"\n{script}\n', True)
    project.config(untimed(), file="configs/lab.yaml")
    project.commit()

    def run(*arguments, **env):
        return subprocess.run([source / "lab-install", *arguments], text=True, capture_output=True,
                              env={**project.env, "PATH": f"{tools}:/usr/bin:/bin",
                                   "DESTDIR": run.root, "LOG": run.log, **env})

    run.root, run.log = project.outside / "root", project.outside / "log"
    run.log.touch()
    return run


@pytest.mark.slow
def test_it_sets_up_a_clone_that_watch_can_follow_and_keeps_secrets_on_a_rerun(project, install):
    arguments = (project.path, "main", "configs/lab.yaml")
    assert install(*arguments).returncode == 0
    settings = install.root / "etc/benchreg/watch.env"
    assert settings.stat().st_mode & 0o777 == 0o600
    (flags,) = [line for line in settings.read_text().split() if line.startswith("BENCHREG_FLAGS")]
    checkout = install.root / "var/lib/benchreg/checkout"
    project.benchreg("watch", "--once", flags.partition("=")[2], cwd=checkout)
    assert project.benchreg_json("history", cwd=checkout).json["runs"]

    settings.write_text("BENCHREG_WEBHOOK=kept\n")
    again = install(*arguments)
    assert again.returncode == 0 and f"keeping {settings}" in again.stderr
    assert settings.read_text() == "BENCHREG_WEBHOOK=kept\n"
    log = install.log.read_text()
    assert (log.count("useradd"), log.count("systemctl restart benchreg-watch")) == (1, 2)


def test_the_clone_gets_its_submodules(project, install):
    project.git("config", "--file", project.outside / "git", "protocol.file.allow", "always")
    allow = {"GIT_CONFIG_GLOBAL": str(project.outside / "git")}
    project.git("submodule", "-q", "add", project.path, "lib", env=allow)
    project.commit()
    assert install(project.path, "main", "configs/lab.yaml", **allow).returncode == 0
    assert (install.root / "var/lib/benchreg/checkout/lib/configs/lab.yaml").exists()


@pytest.mark.parametrize("branch, config, env, advice", [
    ("main", "configs/lab.yaml", {"USER_ID": "1000"}, "with sudo"),
    ("gone", "configs/lab.yaml", {}, "cannot clone"),
    ("main", "configs/gone.yaml", {}, "gone.yaml"),
    ("main", "a b.yaml", {}, "CONFIG may hold"),
])
def test_a_mistake_starts_no_service(project, install, branch, config, env, advice):
    done = install(project.path, branch, config, **env)
    assert done.returncode == 2 and advice in done.stderr
    assert "systemctl" not in install.log.read_text()
