"""The Action on LFS, sparse and partial checkouts, and with an SSH key, from a server that demands
a token."""

import hashlib
import shutil

import pytest

from support.checkout import NO_TOKEN, install_ssh
from support.github import PERSONAL, READ_ONLY, WORKFLOW
from support.site import check_measured, sizes_in
from support.suites import sized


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
        check_measured(job, (len(pointer(site, 1000)),) * 2)
    assert sorted(map(len, site.github.downloads)) == ([1000, 1200] if "lfs" in options else [])


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="git-lfs is not installed")
@pytest.mark.parametrize("code, message, status", [
    (404, "Object does not exist on the server", 0), (403, "Over the data quota", 2)])
def test_only_an_lfs_file_that_is_lost_lets_a_change_pass_unmeasured(site, code, message, status):
    site.project.commit({".gitattributes": "data filter=lfs -text\n", "data": pointer(site, 1000)})
    site.github.lfs = dict.fromkeys(site.github.lfs, {"code": code, "message": message})
    site.push()
    site.switch("topic", "main")
    site.project.commit({"data": pointer(site, 1200)})
    job = site.job(site.pull_request(), status=status, checkout={"lfs": True, **NO_TOKEN})
    assert job.outputs["verdict"] == ("error" if status else "new")


def test_a_partial_clone_whose_base_the_token_cannot_fetch_is_an_error(site):
    site.github.readers["owner/project"] = [PERSONAL]
    options = {"filter": "blob:none", "fetch-depth": 0, "token": PERSONAL.secret, **NO_TOKEN}
    assert site.job(site.propose(120), status=2, checkout=options).outputs["verdict"] == "error"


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
    check_measured(job, (100, 120))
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
    check_measured(job, (100, 120))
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
