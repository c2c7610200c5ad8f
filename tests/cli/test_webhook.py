"""Webhooks, against a receiver on loopback."""

import base64
import hmac
import re
import signal
import time

import pytest

from support.project import wait_until
from support.receiver import TOKEN
from support.suites import Tally, commit_size, commit_sizes, sized, untimed

KEY = bytes(range(200, 232))
SECRET = "whsec_" + base64.b64encode(KEY).decode()
CHATS = ["slack", "discord", "teams", "mattermost"]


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


@pytest.mark.parametrize("status", [503, "drop"])
def test_a_passing_failure_is_retried_under_the_same_id(project, receiver, status):
    receiver.reply(status)
    outcome = run_posting(project, receiver, env={"BENCHREG_WEBHOOK_SECRET": SECRET})
    first, second = receiver.requests
    assert (first.headers["webhook-id"], first.body) == (second.headers["webhook-id"], second.body)
    assert first.headers["webhook-timestamp"] != second.headers["webhook-timestamp"]
    assert_signed(second)
    assert "could not post" not in outcome.err


def test_retry_after_is_honoured(project, receiver):
    receiver.reply(429, {"Retry-After": 2})
    run_posting(project, receiver)
    first, second = receiver.requests
    assert second.time - first.time >= 2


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


@pytest.mark.parametrize("reply", [("hang", {}), (503, {"Retry-After": 30})], ids=str)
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


def post_to_chats(project, receiver, names, subject="slower"):
    """Each service's request, after a regression in benchmarks of these names."""
    project.config(*(sized(name=name, runs=1, mode="interleaved") for name in names),
                   notify=[{"url": f"{receiver.url}/{chat}", "format": chat} for chat in CHATS])
    commit_size(project, 100)
    commit_size(project, 150, message=subject)
    project.benchreg("compare", "HEAD~1", "HEAD", status=1)
    return dict(zip(CHATS, receiver.requests))


def texts_of(requests):
    (section,) = requests["slack"].json["blocks"]
    (attachment,) = requests["teams"].json["attachments"]
    title, *lines = attachment["content"]["body"]
    return {"slack": section["text"]["text"],
            "discord": requests["discord"].json["content"],
            "mattermost": requests["mattermost"].json["text"],
            "teams": "\n".join([title["text"], *(line["inlines"][0]["text"] for line in lines)])}


def test_chat_messages_say_what_regressed(project, receiver):
    requests = post_to_chats(project, receiver, ["parse"])
    for text in texts_of(requests).values():
        assert "benchreg: regression" in text
        assert re.search(r"regression: parse, size: 100 \w+ → 150 \w+, \+50", text)
        assert project.git("rev-parse", "HEAD")[:10] in text
    assert requests["discord"].path.endswith("?wait=true")
    assert requests["teams"].json["type"] == "message"
    assert requests["teams"].json["attachments"][0]["contentType"] == (
        "application/vnd.microsoft.card.adaptive")


def test_users_text_stays_text_in_chat(project, receiver):
    loud = '``` @everyone <!channel> [a](b) *c* & "d" \\'
    requests = post_to_chats(project, receiver, [loud], subject=loud + "\x1b[2J")
    texts = texts_of(requests)
    for chat in ("slack", "discord", "mattermost"):
        before, inside, after = texts[chat].split("```")
        assert (before.strip("*\n"), after) == ("benchreg: regression", "")
        assert inside.count("@everyone") == 2 and "\x1b" not in inside
    assert texts["slack"].count("&lt;!channel&gt; [a](b) *c* &amp;") == 2
    assert requests["slack"].json["blocks"][0]["text"]["verbatim"] is True
    assert requests["discord"].json["allowed_mentions"] == {"parse": []}
    _, *lines = requests["teams"].json["attachments"][0]["content"]["body"]
    assert {line["type"] for line in lines} == {"RichTextBlock"}


@pytest.mark.parametrize("filler", ["", "&" * 150, "語" * 60], ids=["short", "escaped", "wide"])
def test_a_long_report_is_cut_to_each_services_limit_and_says_so(project, receiver, filler):
    requests = post_to_chats(project, receiver, [f"{i}{filler}" for i in range(30)], "語" * 3000)
    limits = {"slack": 3000, "discord": 2000, "mattermost": 16383, "teams": 20000}
    for chat, text in texts_of(requests).items():
        assert len(text) <= limits[chat] and len(requests[chat].body) < 20000
        shown = len(re.findall("^regression: ", text, re.MULTILINE))
        assert shown and f"and {30 - shown} more" in text
