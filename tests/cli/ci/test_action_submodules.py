"""The Action on checkouts that have submodules, from a server that demands a token."""

import os
import shutil

import pytest

from support.checkout import NO_TOKEN, install_ssh
from support.github import PERSONAL
from support.site import check_measured
from support.suites import sized


def make_library(site, name, *sizes, submodule=None):
    """Another repository on the server, with a commit for each size of its file `data`."""
    folder, commits = site.base / "work" / name, []
    site.project.git("init", "-q", "-b", "main", folder, cwd=site.base)
    for index, size in enumerate(sizes):
        site.project.write(folder / "data", "x" * size)
        site.project.git("add", "data", cwd=folder)
        if submodule:
            pin(site, "inner", submodule[0], submodule[1][index], folder)
        site.project.git("commit", "-qm", "change", cwd=folder)
        commits.append(site.project.git("rev-parse", "HEAD", cwd=folder))
    site.project.git("push", "-q", site.github.add_repository(f"owner/{name}"), "main", cwd=folder)
    return commits


def pin(site, path, url, commit, folder=None):
    folder = folder or site.project.path
    (folder / path).mkdir(exist_ok=True)
    site.project.write(folder / ".gitmodules",
                       f'[submodule "{path}"]\npath = {path}\nurl = {url}\n')
    site.project.git("add", ".gitmodules", cwd=folder)
    site.project.git("update-index", "--add", "--cacheinfo", f"160000,{commit},{path}", cwd=folder)


def propose_bump(site, url, commits):
    site.commit(100)
    pin(site, "lib", url, commits[0])
    site.project.commit()
    site.push()
    site.switch("topic", "main")
    pin(site, "lib", url, commits[1])
    site.project.commit()
    return site.pull_request()


@pytest.mark.slow
def test_a_private_submodule_that_the_workflow_did_not_ask_for_is_left_out(site):
    site.github.readers["owner/library"] = []
    job = site.job(propose_bump(site, "../library", ["1" * 40, "2" * 40]), checkout=NO_TOKEN)
    check_measured(job, (100, 100))
    assert "without the submodule lib" in job.log


@pytest.mark.slow
def test_a_bump_of_nested_submodules_with_ssh_and_relative_urls(site):
    install_ssh(site)
    inner = make_library(site, "inner", 100, 120)
    outer = make_library(site, "library", 1, 2, submodule=("../inner", inner))
    site.project.config(sized("lib/inner/data"))
    job = site.job(propose_bump(site, "git@127.0.0.1:owner/library", outer), status=1,
                   checkout={"submodules": "recursive", **NO_TOKEN})
    check_measured(job, (100, 120))


@pytest.mark.slow
def test_a_bump_of_a_submodule_that_only_the_checkouts_own_token_can_read(site):
    site.project.config(sized("lib/data"))
    site.github.readers["owner/library"] = [PERSONAL]
    event = propose_bump(site, "../library", make_library(site, "library", 100, 120))
    options = {"submodules": True, "token": PERSONAL.secret}
    check_measured(site.job(event, status=1, checkout=options), (100, 120))
    job = site.job(event, status=2, checkout={**options, **NO_TOKEN})
    assert "submodule lib" in job.annotations("error")[0] and job.outputs["verdict"] == "error"


@pytest.mark.slow
def test_a_submodule_that_only_gits_own_credential_helper_can_read(site):
    site.project.config(sized("lib/data"))
    site.github.readers["owner/library"] = [PERSONAL]
    event = propose_bump(site, "../library", make_library(site, "library", 100, 120))
    site.project.git("config", "--global", "credential.helper",
                     f"!f() {{ echo username=x; echo password={PERSONAL.secret}; }}; f")
    options = {"submodules": True, "token": PERSONAL.secret, **NO_TOKEN}
    check_measured(site.job(event, status=1, checkout=options), (100, 120))


@pytest.mark.slow
def test_the_repair_of_a_base_that_pins_a_lost_commit_passes(site):
    site.project.config(sized("lib/data"))
    event = propose_bump(site, "../library", ["1" * 40, *make_library(site, "library", 100)])
    job = site.job(event, checkout={"submodules": True, **NO_TOKEN})
    assert "submodule lib" in job.annotations("warning")[0] and job.outputs["verdict"] == "new"


@pytest.mark.slow
@pytest.mark.parametrize("others", [False, True])
def test_the_removal_of_a_submodule_that_the_job_cannot_read_is_an_error(site, others):
    site.github.readers["owner/library"] = []
    site.project.config(sized("built"), build="cp */data built || cp data built")
    site.commit(100)
    if others:
        pin(site, "public", "../public", make_library(site, "public", 1)[0])
    kept = (site.project.path / ".gitmodules").read_text() if others else ""
    pin(site, "lib", "../library", "1" * 40)
    site.project.commit({".gitmodules": (site.project.path / ".gitmodules").read_text() + kept})
    site.push()
    site.switch("topic", "main")
    site.project.git("rm", "-q", "--cached", "lib")
    site.project.commit({"data": "x" * 120, ".gitmodules": kept})
    job = site.job(site.pull_request(), status=2, checkout={"submodules": others, **NO_TOKEN})
    assert "submodule lib" in job.annotations("error")[0] and job.outputs["verdict"] == "error"


@pytest.mark.slow
def test_a_bump_in_a_sparse_checkout_that_lacks_gitmodules(site):
    site.project.config(sized("lib/data"))
    event = propose_bump(site, "../library", make_library(site, "library", 100, 120))
    options = {"submodules": True, "sparse-checkout": "--no-cone /lib /benchreg.yaml", **NO_TOKEN}
    check_measured(site.job(event, status=1, checkout=options), (100, 120))


@pytest.mark.slow
def test_a_submodule_that_the_pull_request_replaces_with_files(site):
    site.project.config(sized("lib/data"))
    propose_bump(site, "../library", make_library(site, "library", 100) * 2)
    site.project.git("rm", "-q", "--cached", "lib")
    site.project.commit({"lib/data": "x" * 120, ".gitmodules": ""})
    job = site.job(site.pull_request(), status=1, checkout={"submodules": True, **NO_TOKEN})
    check_measured(job, (100, 120))


@pytest.mark.slow
def test_a_submodule_that_an_earlier_job_left_at_another_commit(site):
    site.project.config(sized("lib/data"))
    commits = make_library(site, "library", 100, 120)
    leave = f"git init -q lib && git -C lib pull -q {site.github.root}/owner/library {commits[0]}"
    job = site.run(propose_bump(site, "../library", commits), [
        {"uses": "actions/checkout@v6", "with": NO_TOKEN}, {"shell": "bash", "run": leave},
        {"uses": "OWNER/benchreg@main", "with": {}}], status=1)
    check_measured(job, (100, 120))


@pytest.mark.slow
@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder to another user")
def test_a_container_with_an_old_git_works_in_a_checkout_that_another_user_owns(site):
    # Before 2.38, git did not take safe.directory from its environment.
    old = site.project.write(site.base / "old/git", executable=True, content=(
        '#!/bin/sh\n'
        'GIT_CONFIG_PARAMETERS=$(echo "$GIT_CONFIG_PARAMETERS" | sed s/safe.dir/old.dir/g)'
        f'\nexec {shutil.which("git")} "$@"\n'))
    site.project.git("config", "--global", "own.setting", "true")
    site.project.config(sized("lib/data"), build="git config own.setting")
    event = propose_bump(site, "../library", make_library(site, "library", 100, 120))
    options = {"submodules": True, **NO_TOKEN}
    job = site.run(event, [{"uses": "actions/checkout@v6", "with": options},
                           {"shell": "bash", "run": "chown -R 65534 ."},
                           {"uses": "OWNER/benchreg@main", "with": {}}], status=1,
                   env={"PATH": f"{old.parent}:{site.project.env['PATH']}"})
    check_measured(job, (100, 120))
