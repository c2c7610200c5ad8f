"""The example GitLab job, against a stand-in: the base, the note, labels, the history and forks."""

import json
import re
import time

import pytest

from support import BENCHREG
from support.forge import basic
from support.gitlab import ACCESS, FORK, JOB, GitLab, Pipelines
from support.receiver import Authority, Receiver
from support.suites import commit_size, sized

MARKER = "<!-- benchreg: benchreg-amd64 -->"
NO_TOKEN = {"BENCHREG_GITLAB_TOKEN": None}


@pytest.fixture
def lab(project):
    with GitLab(project.outside, project.env) as gitlab:
        yield Pipelines(project, gitlab)


def size_row(job):
    result = json.loads((job.folder / "benchreg-amd64.json").read_text())
    (row,) = [row for row in result["comparisons"] if row["metric"] == "size"]
    return row


def sizes_in(job):
    return size_row(job)["base"], size_row(job)["head"]


@pytest.mark.slow
def test_one_note_follows_the_merge_request_to_its_repair(lab):
    source = lab.base / "benchreg"
    lab.project.write(source / "ci/get-benchreg", executable=True,
                      content=f"#!/bin/sh\nmkdir -p \"$1/bin\" && ln -s '{BENCHREG}' \"$1/bin\"\n")
    lab.project.shell("sh", "-c", "git init -qb main && git add . && git commit -qm a", cwd=source)
    slow = lab.propose(120)
    job = lab.run(slow, 1, PATH="/usr/bin:/bin", BENCHREG_REPOSITORY=source.as_uri())
    assert lab.note.startswith(f"{MARKER}\n### regression: bench size +20.0%")
    assert lab.note.endswith("/-/jobs/9)")
    assert job.failed_tests == 1 and "<html" in (job.folder / "index.html").read_text()
    for report in lab.job["artifacts"]["reports"].values():
        assert (lab.checkout / report).exists()
    assert (job.folder / "verdict.env").read_text() == "BENCHREG_VERDICT=regression\n"

    commit_size(lab.project, 100)
    assert lab.run(lab.merge_request()).failed_tests == 0
    lab.run(slow, 1)
    assert lab.note.startswith(f"{MARKER}\n### unchanged"), "an overtaken job rewrote it"


@pytest.mark.slow
def test_each_kind_of_pipeline_has_its_own_base_in_a_shallow_clone(lab):
    lab.push(100)
    git = lab.project.git
    git("switch", "-qc", "topic")
    lab.project.commit({"unrelated": "text"})
    lab.project.commit()
    git("switch", "-q", "main")
    target = lab.push(80)["CI_COMMIT_SHA"]
    car_ahead = lab.send(commit_size(lab.project, 90), "refs/merge-requests/6/train")
    git("switch", "-q", "topic")
    detached = {**lab.merge_request(), "GIT_DEPTH": "1", "FF_GIT_URLS_WITHOUT_TOKENS": "true"}
    train = lab.merged(detached, car_ahead, "merge_train", rebased=True)
    assert sizes_in(lab.run(train)) == (90, 90) and lab.gitlab.comments == []
    assert sizes_in(lab.run(lab.merged(detached, target))) == (80, 80) and lab.note
    assert sizes_in(lab.run(detached, CI_PIPELINE_SOURCE="parent_pipeline")) == (100, 100)


@pytest.mark.slow
def test_pushes_extend_the_history_and_a_label_holds_after_the_merge(lab):
    lab.run(lab.push(100), GIT_DEPTH="1")
    for cache in lab.caches.iterdir():
        cache.rename(lab.base / "evicted")
    merged = lab.push(120)
    lab.gitlab.pulls[7] = {"iid": 7, "sha": "1" * 40, "merge_commit_sha": merged["CI_COMMIT_SHA"],
                           "labels": ["benchreg-accept::ben*"]}
    job = lab.run(merged, BENCHREG_ARGS="--no-confirm", GIT_DEPTH="1")
    row = size_row(job)
    assert (row["base"], row["mode"]) == (100, "history") and "merge request" in row["accepted"]
    assert lab.project.git("rev-list", "--count", "benchreg-data", cwd=lab.gitlab.bare) == "2"
    assert "only in the cache" not in job.log and lab.gitlab.comments == []


@pytest.mark.slow
def test_the_jobs_own_token_keeps_the_history_in_the_cache_and_says_what_it_lacks(lab):
    job = lab.run(lab.push(100), **NO_TOKEN)
    assert re.search("only in the cache.*BENCHREG_GITLAB_TOKEN", job.log)
    job = lab.run(lab.push(120), 1, BENCHREG_HISTORY="cache", BENCHREG_ARGS="--no-confirm",
                  **NO_TOKEN)
    assert size_row(job)["mode"] == "history"


def test_a_rewritten_branch_goes_against_where_it_forked(lab):
    lab.push(100)
    lab.project.git("switch", "-qc", "topic")
    lab.push(120, "topic")
    lab.project.git("switch", "-q", "main")
    lab.push(110)
    lab.project.git("switch", "-qC", "topic")
    assert sizes_in(lab.run(lab.push(110, "topic"), BENCHREG_HISTORY="none")) == (110, 110)


@pytest.mark.parametrize("job_token_reads", [False, True])
def test_without_an_access_token_labels_count_and_the_note_is_missed(lab, job_token_reads):
    lab.gitlab.job_token_reads = job_token_reads
    pipeline = lab.propose(120, labels=[] if job_token_reads else ["bug", "benchreg-accept"])
    lab.gitlab.pulls[7]["labels"] = ["benchreg-accept"]
    job = lab.run(pipeline, **NO_TOKEN)
    assert size_row(job)["accepted"] and re.search("not posted.*BENCHREG_GITLAB_TOKEN", job.log)
    assert {call.method for call in lab.gitlab.calls} <= {"GET"}


@pytest.mark.slow
def test_a_forks_pipeline_fetches_from_the_fork_and_posts_to_the_parent_if_it_may(lab):
    pipeline = {**lab.propose(120), "CI_MERGE_REQUEST_SOURCE_PROJECT_ID": FORK, "GIT_DEPTH": "1",
                "CI_PROJECT_ID": FORK, "CI_PROJECT_PATH": "stranger/project"}
    lab.send("HEAD", "refs/heads/topic", lab.gitlab.add_repository("stranger/project"))
    lab.gitlab.readers["owner/project"] = []
    job = lab.run(pipeline, 1, **NO_TOKEN)
    assert "notice: a fork's pipeline" in job.log and lab.gitlab.comments == []
    lab.run(pipeline, 1)
    assert "### regression" in lab.note


@pytest.mark.slow
def test_our_note_is_found_on_the_third_page_through_a_rate_limit(lab):
    pipeline = lab.propose(120)
    for index in range(230):
        lab.gitlab.add_comment(7, "someone", f"{MARKER}\nan imitation" if index % 50 else "hi")
    ours = lab.gitlab.add_comment(7, ACCESS.login, f"{MARKER}\nold")
    lab.gitlab.fail("PUT", 429, {"Retry-After": "2", "RateLimit-Remaining": "0"}, "Retry later")
    lab.run(pipeline, 1)
    refused, accepted = [call.time for call in lab.gitlab.calls if call.method == "PUT"]
    assert accepted - refused >= 2 and "### regression" in ours["body"]
    assert len(lab.gitlab.comments) == 231


def test_a_long_rate_limit_costs_only_the_note(lab):
    spent = {"RateLimit-Remaining": "0", "RateLimit-Reset": int(time.time()) + 3000}
    lab.gitlab.fail("GET", 429, spent, "Retry later", times=20)
    job = lab.run(lab.propose(120), 1)
    assert "not posted: GitLab's rate limit" in job.log and len(lab.gitlab.calls) == 3


def test_users_text_stays_text_and_no_token_reaches_a_child_or_a_file(lab):
    text = '/close @all #1 !2 $3 &4 ~bug %v1 %"next one" {+a+} [-b-] [[wiki]]'
    seen = lab.base / "seen"
    look = (f"env >>{seen}; for pid in $PPID $(cut -d' ' -f4 /proc/$PPID/stat); do "
            f"cat /proc/$pid/environ /proc/$pid/cmdline >>{seen}; done")
    lab.project.config(sized(name=text, command=look), build=look)
    job = lab.run(lab.propose(120, f"{text}\n\n/merge", labels=["benchreg-accept: *\n/merge"]), 1,
                  FF_GIT_URLS_WITHOUT_TOKENS="true", GIT_DEPTH="1")
    prose = "\n".join(line for line in lab.note.splitlines()[1:] if not line.startswith("    "))
    assert "close" in prose and not re.search(r"^\s*(- )?/", prose, re.MULTILINE)
    assert not re.search(r'@\w|(?<!&)#\d|(?<!\\)([!$&]\d|~\w|%[\w"]|\[\[)|\+\\?\}|-\\?\]', prose)

    assert b"benchreg\0gitlab" in seen.read_bytes()
    written = [path.read_bytes() for path in lab.base.rglob("*") if path.is_file()]
    for secret in JOB.secret, ACCESS.secret, basic(JOB, "gitlab-ci-token"):
        assert not any(secret.encode() in content for content in [*written, job.log.encode()])


@pytest.mark.slow
def test_the_culprit_is_named_in_the_note(lab):
    lab.project.write("count.c", """
        #include <stdio.h>
        void per_byte(void) {}
        int main(void) { while (getchar() != EOF) per_byte(); }""")
    lab.project.config(sized(command="./count", stdin="data"), layouts="off",
                       build="cc -finstrument-functions -o count count.c")
    job = lab.run(lab.propose(120), 1, BENCHREG_EXPLAIN=None,
                  BENCHREG_ARGS="--sampler calls --event calls")
    assert "| per_byte |" in lab.note and list(job.folder.glob("*.svg"))


@pytest.mark.slow
def test_parallel_jobs_are_merged_into_one_note(lab):
    lab.project.config(sized(), sized("benchreg.yaml", name="steady"))
    pipeline = lab.propose(120)
    shards = [lab.run(pipeline, BENCHREG_SHARD=f"{index}/2") for index in (1, 2)]
    (shards[0].folder / "another-jobs.json").write_text("{}")
    assert lab.gitlab.comments == []
    lab.run(pipeline, 1, needs=shards, BENCHREG_MODE="merge")
    assert "### regression" in lab.note and "steady" in lab.note


@pytest.mark.slow
def test_the_bases_build_is_kept_unless_the_merge_request_touches_it(lab):
    built = lab.base / "built"
    lab.project.config(sized(), build=f"sh build.sh; wc -c <data >>{built}")
    lab.project.write("build.sh", "")
    lab.run(lab.propose(120), 1)
    lab.project.commit({"build.sh": f"echo >>$(ls {lab.checkout}/.benchreg/cache/*/*/*.tar)"})
    job = lab.run(lab.merge_request(), 1)
    assert built.read_text().split() == ["100", "120", "120"]
    assert "was changed" in job.log and not list(lab.caches.rglob("*.tar"))


def test_the_api_is_reached_with_the_certificate_that_the_runner_trusts(lab):
    authority = Authority(lab.base)
    with Receiver(authority.issue("IP:127.0.0.1")) as api:
        lab.run(lab.propose(100), CI_API_V4_URL=api.origin, CI_SERVER_TLS_CA_FILE=authority.file)
    assert {request.headers["PRIVATE-TOKEN"] for request in api.requests} == {ACCESS.secret}


def test_an_error_is_in_the_note_and_outside_a_job_it_says_so(lab):
    lab.propose(100)
    lab.project.commit({"benchreg.yaml": "benchmarcks: []"})
    lab.run(lab.merge_request(), 2, BENCHREG_FAIL_ON="never")
    assert "no verdict" in lab.note and "benchmarcks" in lab.note
    assert "GITLAB_CI" in lab.project.benchreg("gitlab", status=2).err
