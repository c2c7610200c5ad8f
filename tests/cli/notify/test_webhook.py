"""Webhooks, against a receiver on loopback."""

import base64
import hmac
import re
import shutil
import signal
import time

import pytest

from support.project import wait_until
from support.receiver import TOKEN
from support.suites import Tally, commit_size, commit_sizes, sized, untimed
from support.verdicts import comparison, hook, write_result

KEY = bytes(range(200, 232))
SECRET = "whsec_" + base64.b64encode(KEY).decode()


def assert_signed(request, key=KEY):
    headers = request.headers
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + request.body
    digest = hmac.digest(key, signed, "sha256")
    assert headers["webhook-signature"] == "v1," + base64.b64encode(digest).decode()
    assert abs(int(headers["webhook-timestamp"]) - time.time()) < 300


def run_posting(project, receiver, **options):
    project.config(untimed())
    outcome = project.benchreg("run", "-v", "--webhook", receiver.url, **options)
    assert TOKEN not in outcome.out + outcome.err
    return outcome


def test_the_body_is_the_document_without_its_samples(project, receiver):
    commit_sizes(project, 100, 150)
    document = project.benchreg_json("compare", "HEAD~1", "HEAD", "--webhook", receiver.url,
                                     "--mode", "interleaved", status=1).json
    for run in document["runs"]:
        for metric in run["benchmarks"][0]["metrics"].values():
            metric.pop("samples", None)
    (request,) = receiver.requests
    assert request.json["type"] == "benchreg.regression"
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", request.json["timestamp"])
    assert request.json["data"] == document
    assert request.headers["Content-Type"] == "application/json"
    assert request.headers["User-Agent"].startswith("benchreg/")
    assert "webhook-signature" not in request.headers


@pytest.mark.parametrize("head, told", [
    (150, {"/regression", "/change", "/always", "/default"}),
    (0, {"/regression", "/change", "/always", "/default"}),
    (50, {"/change", "/always"}),
    (100, {"/always"}),
], ids=["regression", "failure", "improvement", "unchanged"])
def test_when(project, receiver, head, told):
    notify = [{"url": f"{receiver.url}/{when}", "when": when}
              for when in ("regression", "change", "always")]
    project.config(sized(command="test -s data"),
                   notify=[*notify, {"url": f"{receiver.url}/default"}])
    commit_size(project, 100)
    commit_size(project, head)
    project.benchreg("compare", "HEAD~1", "HEAD", status=(0, 1, 3))
    assert {request.path[len(TOKEN) + 1:] for request in receiver.requests} == told


def test_the_flag_with_a_configured_url_posts_once_in_its_format(project, receiver):
    project.config(untimed(), notify=[{"url": receiver.url, "format": "mattermost"}])
    project.benchreg("run", "--webhook", receiver.url)
    assert [list(request.json) for request in receiver.requests] == [["text"]]


def test_variables_give_the_url_and_secret_even_with_a_line_end(project, receiver):
    project.config(untimed(), notify=[{"url_env": "HOOK", "secret_env": "KEY", "when": "always"}])
    project.benchreg("run", env={"HOOK": f"{receiver.url}\r\n", "KEY": f" {SECRET}\n"})
    (request,) = receiver.requests
    assert_signed(request)


def test_a_plain_secret_is_its_own_key(project, receiver):
    run_posting(project, receiver, env={"BENCHREG_WEBHOOK_SECRET": "open sesame"})
    assert_signed(receiver.requests[0], b"open sesame")


@pytest.mark.parametrize("env", [{}, {"KEY": "whsec_mis*typed"}], ids=["unset", "malformed"])
def test_an_unusable_secret_is_warned_of_once(project, receiver, env):
    project.config(untimed(), notify=[{"url": receiver.url, "secret_env": "KEY", "when": "always"}])
    warnings = project.benchreg("run", env=env).err
    assert warnings.count("not be signed with $KEY") == 1 and "typed" not in warnings
    assert "webhook-signature" not in receiver.requests[0].headers


@pytest.mark.slow
@pytest.mark.parametrize("status", [503, "drop"])
def test_a_passing_failure_is_retried_under_the_same_id(project, receiver, status):
    receiver.reply(status)
    outcome = run_posting(project, receiver, env={"BENCHREG_WEBHOOK_SECRET": SECRET})
    first, second = receiver.requests
    assert (first.headers["webhook-id"], first.body) == (second.headers["webhook-id"], second.body)
    assert first.headers["webhook-timestamp"] != second.headers["webhook-timestamp"]
    assert_signed(second)
    assert "could not post" not in outcome.err


@pytest.mark.slow
def test_retry_after_is_honoured(project, receiver):
    receiver.reply(429, {"Retry-After": 2})
    run_posting(project, receiver)
    first, second = receiver.requests
    assert second.time - first.time >= 2


@pytest.mark.slow
@pytest.mark.parametrize("status, headers, attempts", [
    (500, {}, 3), (400, {}, 1), (403, {}, 1), (410, {}, 1), (429, {"Retry-After": 1337}, 1),
    (302, {"Location": "/elsewhere"}, 1), (307, {"Location": "/elsewhere"}, 1)], ids=str)
def test_a_refusal_warns_and_changes_no_status(project, receiver, status, headers, attempts):
    receiver.reply(status, headers, times=9)
    assert f"HTTP {status}" in run_posting(project, receiver, status=0).err
    assert len(receiver.requests) == attempts


def test_one_failed_post_hides_neither_the_verdict_nor_the_next_post(project, receiver):
    receiver.reply(403)
    commit_sizes(project, 100, 150, notify=[{"url": receiver.url}, {"url": receiver.url + "2"}])
    assert "notify entry 1" in project.benchreg("compare", "HEAD~1", "HEAD", status=1).err
    assert len(receiver.requests) == 2


@pytest.mark.parametrize("reply", [("hang", {}), (503, {"Retry-After": 25})], ids=str)
def test_a_signal_ends_the_wait_for_a_receiver(project, receiver, reply):
    receiver.reply(*reply)
    project.config(untimed())
    process = project.start("run", "--webhook", receiver.url)
    wait_until(lambda: receiver.requests)
    process.terminate()
    outcome = project.finish(process, (128 + signal.SIGTERM, -signal.SIGTERM))
    assert "bench" in outcome.out
    assert len(receiver.requests) == 1


@pytest.mark.parametrize("url", [f"127.0.0.1/{TOKEN}", f"file:///{TOKEN}", f"http://[/{TOKEN}"])
def test_a_malformed_flag_is_refused_first_and_not_shown(project, url):
    tally = Tally(project)
    project.config(untimed(tally.command))
    refusal = project.benchreg("run", "--webhook", url, status=2).err
    assert "--webhook" in refusal and TOKEN not in refusal
    assert tally.count == 0


@pytest.mark.parametrize("env", [{}, {"HOOK": ""}, {"HOOK": TOKEN}], ids=str)
def test_a_job_without_its_secrets_warns_once_and_goes_on(project, env):
    project.config(untimed(), notify=[{"url_env": "HOOK", "when": "always"}])
    warnings = project.benchreg("run", env=env).err
    assert warnings.count("nothing will be posted to $HOOK") == 1 and TOKEN not in warnings


@pytest.mark.parametrize("command", [["run"], ["compare", "HEAD", "HEAD"]], ids=" ".join)
def test_secrets_reach_no_child_log_or_database(project, receiver, command):
    seen = project.outside / "seen"
    spy = f"env >> {seen}"
    project.config(untimed(spy, setup=spy, prepare=spy, cleanup=spy),
                   untimed("env; false", name="tells"), build=spy,
                   notify=[{"url_env": "HOOK", "secret_env": "KEY"}, {"url": receiver.url + "/c"}],
                   file=project.outside / "suite.yaml")
    project.commit()
    env = {"HOOK": receiver.url + "/a", "KEY": SECRET, "GITHUB_TOKEN": "ghs_" + TOKEN,
           "BENCHREG_WEBHOOK_OTHER": TOKEN[::-1], "HARMLESS": "visible",
           **{f"COPY_{end}": f"--to={receiver.url}/{end}" for end in "abc"},
           "BARE_KEY": SECRET[len("whsec_"):]}
    receiver.reply(400, times=3)
    outcome = project.benchreg_json(*command, "-c", project.outside / "suite.yaml", "-v",
                                    "--webhook", receiver.url + "/b", env=env, status=3)
    assert len(receiver.requests) == 3
    assert "HARMLESS=visible" in seen.read_text()
    files = [seen, project.database, *project.cache.rglob("*")]
    everything = b"".join([(outcome.out + outcome.err).encode(),
                           *(request.body for request in receiver.requests),
                           *(file.read_bytes() for file in files if file.is_file())])
    for secret in (TOKEN, TOKEN[::-1], env["BARE_KEY"]):
        assert secret.encode() not in everything


def test_a_short_secret_takes_no_other_variable_with_it(project, receiver):
    project.config(untimed('test -n "$HOME" && test -z "$BENCHREG_WEBHOOK_SECRET"'))
    project.benchreg("run", env={"BENCHREG_WEBHOOK_SECRET": "/"})


@pytest.mark.slow
@pytest.mark.parametrize("command", [
    ["compare", "HEAD"], ["run"], ["history"], ["profile", "-r", "1"], ["notify", "result.json"]],
    ids=lambda words: words[0])
def test_not_even_git_or_cp_sees_a_secret(project, receiver, command):
    project.config(untimed(), inputs=["corpus"], notify=[{"url_env": "HOOK", "secret_env": "KEY"}])
    project.write("corpus/text", "words")
    project.commit({".gitignore": "corpus"})
    project.benchreg("run")
    project.write("result.json", write_result(project).read_bytes())
    for program in ("git", "cp"):
        project.write(project.outside / program,
                      f'#!/bin/sh\nenv >> $0.seen\nexec {shutil.which(program)} "$@"\n', True)
    secrets = {"HOOK": receiver.url, "KEY": SECRET, "GITHUB_TOKEN": "ghs_one_token",
               "GH_TOKEN": "gho_another", "BENCHREG_WEBHOOK": "http://127.0.0.1:1/unused"}
    project.benchreg(*command, status=(0, 1), env={
        **secrets, "PATH": f"{project.outside}:{project.env['PATH']}", "COPY": f"={receiver.url}",
        "HARMLESS": "visible", "SSH_AUTH_SOCK": "agent", "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": "http.extraheader", "GIT_CONFIG_VALUE_0": "Bearer ghs_one_token"})
    seen = {path.stem: path.read_text() for path in project.outside.glob("*.seen")}
    assert "SSH_AUTH_SOCK=agent" in seen["git"]
    assert command[0] != "compare" or "HARMLESS=visible" in seen["cp"]
    assert not [name for name, value in secrets.items() if value in "".join(seen.values())]


def told_at(project, receiver, command, sizes):
    """For each size, committed in turn: whether the receiver then heard of it."""
    told = []
    for size in sizes:
        before = len(receiver.requests)
        commit_size(project, size)
        project.benchreg(*command, status=(0, 1, 3))
        told.append(len(receiver.requests) - before)
    return told


@pytest.mark.slow
def test_against_a_fixed_base_a_step_is_announced_once(project, receiver):
    (base,) = commit_sizes(project, 100, notify=[{"url": receiver.url}])
    assert told_at(project, receiver, ["compare", base, "HEAD"],
                   [150, 150, 200, 200, 100, 150]) == [1, 0, 1, 0, 0, 1]
    project.git("checkout", "-q", "-b", "another", base)
    project.commit(message="on another branch")
    assert told_at(project, receiver, ["compare", base, "HEAD"], [150]) == [1]


@pytest.mark.slow
def test_along_history_each_step_and_each_failure_is_announced_once(project, receiver):
    project.config(sized(command="test -s data"), notify=[{"url": receiver.url, "when": "change"}])
    assert told_at(project, receiver, ["run"], [100, 150, 150, 100, 150, 0, 0, 150, 0]) == [
        0, 1, 0, 1, 1, 1, 0, 0, 1]


def test_a_result_is_announced_once_unless_always_or_again_is_asked_for(project, receiver):
    hook(project, {"url": receiver.url + "/once"}, {"url": receiver.url + "/all", "when": "always"})
    result = write_result(project)
    project.benchreg("notify", result)
    with result.open() as piped:
        assert "told of this already" in project.benchreg("notify", "-", stdin=piped).err
    project.benchreg("notify", result, "--again")
    once, every = ([each.id for each in receiver.requests if each.path.endswith(end)]
                   for end in ("once", "all"))
    assert (len(once), len(set(once)), len(every), len(set(every))) == (2, 2, 3, 2)


def test_an_accepted_regression_is_a_change_but_no_alarm(project, receiver):
    hook(project, *({"url": f"{receiver.url}/{when}", "when": when}
                    for when in ("regression", "change")))
    project.benchreg("notify", write_result(project, comparison(accepted="meant")))
    assert [request.path for request in receiver.requests] == [f"/{TOKEN}/change"]


def test_a_step_on_another_machine_is_news(project, receiver):
    hook(project, url=receiver.url)
    for machines, posts in [("a", 1), ("ab", 2), ("b", 2)]:
        rows = [comparison(machine=machine) for machine in machines]
        project.benchreg("notify", write_result(project, *rows, commit="c" * 40))
        assert len(receiver.requests) == posts
