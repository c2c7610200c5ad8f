"""The Action on what actions/checkout leaves: submodules, LFS, sparse and partial checkouts, an SSH
key, and another owner. The server demands a token."""

import hashlib
import os
import shutil

import pytest

from support.checkout import install_ssh
from support.forge import basic
from support.github import PERSONAL, READ_ONLY, WORKFLOW
from support.site import sizes_in
from support.suites import sized

NO_TOKEN = {"persist-credentials": False}


def check(site, job, sizes):
    """It measured these, with no complaint, and left the token nowhere."""
    assert sizes_in(job) == sizes and job.annotations("warning") == []
    for path in job.machine.rglob("*"):
        content = path.read_bytes() if path.is_file() else b""
        assert WORKFLOW.secret.encode() not in content and basic(WORKFLOW).encode() not in content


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


def test_a_private_submodule_that_the_workflow_did_not_ask_for_is_left_out(site):
    site.github.readers["owner/library"] = []
    job = site.job(propose_bump(site, "../library", ["1" * 40, "2" * 40]), checkout=NO_TOKEN)
    check(site, job, (100, 100))
    assert "without the submodule lib" in job.log


def test_a_bump_of_nested_submodules_with_ssh_and_relative_urls(site):
    install_ssh(site)
    inner = make_library(site, "inner", 100, 120)
    outer = make_library(site, "library", 1, 2, submodule=("../inner", inner))
    site.project.config(sized("lib/inner/data"))
    job = site.job(propose_bump(site, "git@127.0.0.1:owner/library", outer), status=1,
                   checkout={"submodules": "recursive", **NO_TOKEN})
    check(site, job, (100, 120))


def test_a_bump_of_a_submodule_that_only_the_checkouts_own_token_can_read(site):
    site.project.config(sized("lib/data"))
    site.github.readers["owner/library"] = [PERSONAL]
    event = propose_bump(site, "../library", make_library(site, "library", 100, 120))
    options = {"submodules": True, "token": PERSONAL.secret}
    check(site, site.job(event, status=1, checkout=options), (100, 120))
    job = site.job(event, checkout={**options, **NO_TOKEN})
    assert "submodule lib" in job.annotations("warning")[0] and job.outputs["verdict"] == "new"


def test_a_submodule_that_the_pull_request_replaces_with_files(site):
    site.project.config(sized("lib/data"))
    propose_bump(site, "../library", make_library(site, "library", 100) * 2)
    site.project.git("rm", "-q", "--cached", "lib")
    site.project.commit({"lib/data": "x" * 120, ".gitmodules": ""})
    job = site.job(site.pull_request(), status=1, checkout={"submodules": True, **NO_TOKEN})
    check(site, job, (100, 120))


def test_a_submodule_that_an_earlier_job_left_at_another_commit(site):
    site.project.config(sized("lib/data"))
    commits = make_library(site, "library", 100, 120)
    leave = f"git init -q lib && git -C lib pull -q {site.github.root}/owner/library {commits[0]}"
    job = site.run(propose_bump(site, "../library", commits), [
        {"uses": "actions/checkout@v6", "with": NO_TOKEN}, {"shell": "bash", "run": leave},
        {"uses": "OWNER/benchreg@main", "with": {}}], status=1)
    check(site, job, (100, 120))


def pointer(site, size):
    content = b"x" * size
    oid = hashlib.sha256(content).hexdigest()
    site.github.lfs[oid] = content
    return f"version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize {size}\n"


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="git-lfs is not installed")
@pytest.mark.parametrize("options", [NO_TOKEN, {"lfs": True, **NO_TOKEN}, {"lfs": True}], ids=str)
def test_lfs_files_are_fetched_only_if_the_workflow_asked(site, options):
    site.project.commit({".gitattributes": "data filter=lfs -text\n", "data": pointer(site, 1000)})
    site.push()
    site.switch("topic", "main")
    site.project.commit({"data": pointer(site, 1200)})
    event = site.pull_request()
    site.project.git("lfs", "install", "--skip-repo")  # as on a hosted runner
    job = site.job(event, status=int("lfs" in options), checkout=options)
    if "lfs" in options:
        assert sizes_in(job) == (1000, 1200) and job.annotations("warning") == []
    else:
        check(site, job, (len(pointer(site, 1000)),) * 2)
    assert sorted(map(len, site.github.downloads)) == ([1000, 1200] if "lfs" in options else [])


@pytest.mark.parametrize("options", [{"sparse-checkout": "kept"}, {"filter": "tree:0"}], ids=str)
def test_sparse_and_partial_checkouts(site, options):
    sparse = "sparse-checkout" in options
    site.project.config(sized("kept/data", f"test {'! ' * sparse}-e other/data"))
    site.project.commit({"kept/data": "x" * 100, "other/data": "never needed"})
    unneeded = site.project.git("rev-parse", "HEAD:other/data")
    site.push()
    site.switch("topic", "main")
    site.project.commit({"kept/data": "x" * 120})
    job = site.job(site.pull_request(), status=1, checkout={**options, **NO_TOKEN})
    check(site, job, (100, 120))
    present = site.project.git("cat-file", "--batch-check", "--batch-all-objects",
                               cwd=job.workspace)
    assert (unneeded not in present) == sparse


def test_a_schedule_in_a_partial_clone_can_build_the_last_commit_that_was_measured(site):
    options = {"checkout": {"filter": "blob:none", **NO_TOKEN}, "history": "cache"}
    site.commit(100)
    site.job(site.push(), **options)
    site.commit(110)
    site.project.config(sized(command="true redefined"))  # so the history alone cannot tell
    site.commit(120)
    job = site.job(site.event("schedule", site.push().sha), status=1, **options)
    check(site, job, (100, 120))
    assert len(job.result["runs"]) > 1


@pytest.mark.parametrize("key, kept, token, advice", [
    ("read", False, WORKFLOW, None), ("write", True, READ_ONLY, None),
    ("read", True, READ_ONLY, "let the SSH key write, give the job the permission")])
def test_the_data_branch_is_written_by_the_token_or_the_ssh_key(site, key, kept, token, advice):
    install_ssh(site)
    site.commit(100)
    job = site.job(site.push(), token=token, checkout={"ssh-key": key, "persist-credentials": kept})
    assert [advice in warning for warning in job.annotations("warning")] == [True] * bool(advice)
    assert ("benchreg-data" in site.project.git("ls-remote", site.github.bare)) == (not advice)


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
    check(site, job, (100, 120))
