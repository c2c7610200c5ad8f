"""Which builds outlive a job, and who gets them."""

import json

import pytest

from support.project import Outcome
from support.relinking import Relinking
from support.site import sizes_in
from support.suites import sized


@pytest.fixture
def builds(site):
    """Gives the sizes that have been built so far. Every job has the same paths."""
    site.machine = site.base / "machine"
    site.project.config(sized("product"), build=f"cp data product; wc -c <data >>{site.base}/log")
    return lambda: [int(size) for size in (site.base / "log").read_text().split()]


def test_a_pull_request_keeps_its_base_for_itself_before_its_own_code_runs(site, builds):
    site.job(site.propose(120), status=1)
    (archive,) = [path for folder in site.caches.values() for path in folder.iterdir()]
    assert site.project.shell("tar", "-xOf", archive, "./tree/product") == "x" * 100
    site.commit(130)
    assert sizes_in(site.job(site.pull_request(), status=1)) == (100, 130)
    assert builds() == [100, 120, 130] and len(site.caches) == 1

    archive.write_bytes(archive.read_bytes().replace(b"x" * 100, b"y" * 100)[:3000])
    assert sizes_in(site.job(site.pull_request(), status=1)) == (100, 130)
    assert builds()[3:] == [100, 130] and len(site.caches) == 2


def test_only_when_asked_does_the_default_branch_share_its_build(site, builds):
    site.commit(100)
    push = site.push()
    site.job(push, history="none")
    assert site.caches == {}
    site.job(push, history="none", build_cache="shared")
    site.switch("topic", "main")
    site.commit(120)
    earlier = len(builds())
    site.job(site.pull_request(), status=1)
    assert builds()[earlier:] == [120] and [ref for ref, *_ in site.caches] == ["refs/heads/main"]
    site.job(site.pull_request(), status=1, env={"CFLAGS": "-O3"})
    assert builds()[earlier:] == [120, 100, 120]


def test_a_build_that_needs_files_outside_its_tree_is_not_kept(site):
    site.project.config(sized(), build=f"mkdir -p {site.base}/.m2; echo >{site.base}/.m2/a.jar")
    job = site.job(site.propose(120), status=1)
    assert "outside its tree" in job.log and site.caches == {}


def test_a_cached_build_can_still_be_relinked(site, builds):
    # The objects are the compiler's temporaries, so only the link's record has them.
    relinking = Relinking(site.project, "cc -o app main.c a.c b.c c.c")
    site.switch("main", "HEAD~1")
    site.push()
    site.switch("topic", "main@{1}")
    event = site.pull_request()
    site.job(event, args="--layouts off --runs 1", fail_on="never")
    job = site.job(event, args="--layouts 4 --runs 4", fail_on="never")
    assert f"building {site.tips['main'][:10]}" not in job.log
    relinking.outcome = Outcome(0, json.dumps(job.result), "")
    relinking.check()
