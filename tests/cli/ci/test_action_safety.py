"""Users' text stays text on GitHub, and the token stays where it is needed."""

import json
import re
import shutil

import pytest

from support.forge import basic
from support.github import WORKFLOW
from support.runner import commands_in
from support.suites import sized

TEXT = "::error::a ##[error]b @channel <!here> x|y `z` $(id) %0A www.example.invalid"
SHOUT = ("printf '::add-mask::a\\n  ::error::b\\r::stop-commands::c\\nd ##[error]e\\n#'; "
         "sleep 0.02; printf '#[group]f\\n\\302\\240::warning::g\\n' >&2")


@pytest.mark.slow
def test_names_subjects_and_output_stay_text(site):
    site.project.config(sized(name=TEXT), sized(
        name="loud", command=f"{SHOUT}; echo '</details> @all'; test $(wc -c <data) = 100"))
    event = site.propose(120, f"{TEXT}\r::notice::h", branch=TEXT,
                         labels=["benchreg-accept: $(id)\n::error::i"])
    job = site.job(event, status=3, name=f"{TEXT}\nverdict=unchanged -->", args="--show-output -v")

    assert [command.name for command in commands_in(job.log)] == ["error", "error"]
    assert "##[" not in job.log and "add-mask" in job.log and "uid=" not in job.log
    failed, regressed = job.annotations("error")
    assert failed == "failed: loud"
    assert regressed == f"regression: {TEXT} size +20.0%".replace("##[", "##\\u005b")
    assert job.outputs["verdict"] == "failed"
    assert TEXT in {row["benchmark"] for row in job.result["comparisons"]}

    marker, body = site.comment.split("\n", 1)
    assert re.fullmatch(r"<!-- benchreg: [\w.-]+ -->", marker) and body == job.summary
    prose = "\n".join(line for line in body.splitlines() if not line.startswith("    "))
    assert not re.search(r"@channel|@all|www\.|(?<!\\)(<!here|`|\$)", prose)
    assert prose.count("</details>") == 1
    rows = [line for line in prose.splitlines() if line.startswith("|")]
    assert len({len(re.findall(r"(?<!\\)\|", row)) for row in rows}) == 1


@pytest.mark.parametrize("format", ["text", "markdown", "json"])
def test_a_plain_step_of_a_job_cannot_command_the_runner_either(project, format):
    project.config(sized(name=TEXT, command=f"{SHOUT}; false"))
    project.commit({"data": "x"}, message=TEXT)
    arguments = ("run", "--show-output", "--format", format)
    outside = project.benchreg(*arguments, status=3)
    assert commands_in(outside.err)
    assert commands_in(outside.out) or format == "markdown"  # whose escapes disarm the name
    inside = project.benchreg(*arguments, status=3, env={"GITHUB_ACTIONS": "true"})
    assert commands_in(inside.out) == commands_in(inside.err) == []
    if format == "json":
        assert json.loads(inside.out)["runs"][-1]["benchmarks"][0]["name"] == TEXT


@pytest.mark.slow
def test_the_token_reaches_no_log_argument_file_or_childs_environment(site):
    seen, trace = site.base / "seen", site.base / "trace"
    # Its own environment, then those of the launcher and of benchreg above it.
    look = (f"env >>{seen}; for pid in $PPID $(cut -d' ' -f4 /proc/$PPID/stat); do "
            f"cat /proc/$pid/environ /proc/$pid/cmdline >>{seen}; done")
    site.project.config(sized(command=look), build=look)
    site.commit(100)
    site.push()
    site.commit(100)
    spy = site.project.write(site.base / "spy/git", executable=True, content=(
        f'#!/bin/sh\n{{ echo "git $*"; env; }} >>{trace}\nexec {shutil.which("git")} "$@"\n'))
    options = {"checkout": {"persist-credentials": False},
               "env": {"PATH": f"{spy.parent}:{site.project.env['PATH']}"}}
    jobs = [site.job(site.push(), **options)]
    site.github.fail("POST", 422, message=f"an answer that quotes {WORKFLOW.secret}")
    site.switch("topic", "main")
    site.commit(120)
    jobs.append(site.job(site.pull_request(), status=1, **options))

    assert b"github\0measure" in seen.read_bytes() and " push " in trace.read_text()
    assert not re.search(rb"^GITHUB_(ENV|OUTPUT|PATH|STEP_SUMMARY)=", seen.read_bytes(), re.M)
    written = [path.read_bytes() for path in site.base.rglob("*") if path.is_file()]
    for content in written + [job.log.encode() for job in jobs]:
        assert WORKFLOW.secret.encode() not in content and basic(WORKFLOW).encode() not in content


def test_the_token_is_not_offered_to_an_origin_elsewhere(site, receiver):
    site.commit(100)
    steps = [{"uses": "actions/checkout@v6", "with": {"persist-credentials": False}},
             {"shell": "bash", "run": f"git remote set-url origin {receiver.url}"},
             {"uses": "./"}]
    receiver.reply(404, times=20)
    site.run(site.push(), steps)
    assert receiver.requests
    assert not any("Authorization" in request.headers for request in receiver.requests)
