"""Delivery: messages that wait, and the ways to a receiver."""

import time

import pytest

from support.project import wait_until
from support.receiver import TOKEN, Authority, Proxy, Receiver
from support.suites import commit_sizes
from support.verdicts import hook, write_result

DAY = 24 * 60 * 60


def waiting(project):
    return [message for (message,) in project.sql("SELECT id FROM outbox ORDER BY position")]


def strand(project, receiver, count=1, env=None):
    """Leaves messages in the outbox, and the receiver as good as new."""
    for _ in range(count):
        receiver.reply(401)
        project.benchreg("notify", write_result(project), env=env)
    receiver.requests.clear()
    return waiting(project)


@pytest.mark.slow
@pytest.mark.parametrize("reply", [
    ("hang", {}), ("reset", {}), ("drop", {}), (302, {"Location": "/elsewhere"}), (401, {}),
    (429, {"Retry-After": 86400}), (500, {})], ids=lambda reply: str(reply[0]))
def test_the_verdict_stands_and_a_later_notify_delivers_under_the_same_id(project, receiver, reply):
    env = {"HOOK": receiver.url, "KEY": "a-signing-key"}
    commit_sizes(project, 100, 150,
                 notify=[{"url_env": "HOOK", "secret_env": "KEY", "timeout": "2s"}])
    receiver.reply(*reply, times=9)
    outcome = project.benchreg("compare", "HEAD~1", "HEAD", env=env, status=1)
    assert "could not post to $HOOK" in outcome.err and "benchreg notify" in outcome.err
    (message,) = waiting(project)
    stored = project.database.read_bytes() + outcome.err.encode()
    assert not any(part.encode() in stored for part in (TOKEN, receiver.origin, env["KEY"]))

    wait_until(lambda: receiver.requests)
    receiver.replies.clear()
    hook(project, url_env="HOOK", secret_env="KEY")
    project.benchreg("notify", "--strict", env=env)
    assert "nothing is waiting" in project.benchreg("notify", env=env).err
    (delivered,) = receiver.delivered
    assert delivered.json["type"] == "benchreg.regression"
    assert "webhook-signature" in delivered.headers
    assert {(each.id, each.path, each.body) for each in receiver.requests} == {
        (message, f"/{TOKEN}", delivered.body)}
    assert [path.name for path in project.database.parent.glob("*.lock")] == []


@pytest.mark.parametrize("status", [400, 404, 410, 413])
def test_what_cannot_succeed_is_dropped_aloud_and_counts_as_unannounced(project, receiver, status):
    hook(project, url=receiver.url)
    receiver.reply(status)
    result = write_result(project)
    warnings = project.benchreg("notify", result).err
    assert f"HTTP {status}" in warnings and f"dropped {receiver.requests[0].id}" in warnings
    project.benchreg("notify")
    assert len(receiver.requests) == 1
    project.benchreg("notify", result)
    assert len(receiver.delivered) == 1


def test_the_next_run_sends_what_waits_in_order_unless_it_is_told_not_to(project, receiver):
    hook(project, url=receiver.url)
    messages = strand(project, receiver, 3)
    project.benchreg("run", "--no-notify")
    assert not receiver.requests
    project.benchreg("run")
    assert [request.id for request in receiver.requests] == messages and len(set(messages)) == 3


def test_a_later_run_honours_a_long_retry_after(project, receiver):
    hook(project, url=receiver.url, when="always")
    receiver.reply(429, {"Retry-After": 3600})
    assert "a wait of 3600 s" in project.benchreg("run").err
    assert "asked to be left" in project.benchreg("run").err
    assert len(receiver.requests) == 1
    project.sql("UPDATE outbox SET not_before = not_before - 3600")
    project.benchreg("run")
    assert len(receiver.delivered) == 3


@pytest.mark.slow
def test_retry_after_may_be_a_date_on_the_servers_own_clock(project, receiver):
    receiver.reply(503, {"Date": "Sun, 06 Nov 1994 08:49:37 GMT",
                         "Retry-After": "Sun, 06 Nov 1994 08:49:39 GMT"})
    project.benchreg("notify", "--test", "--strict", "--webhook", receiver.url)
    first, second = receiver.requests
    assert second.time - first.time >= 2


def test_an_answer_that_never_ends_is_a_success_at_once(project, receiver):
    receiver.reply("endless")
    project.benchreg("notify", "--test", "--strict", "--webhook", receiver.url)
    assert len(receiver.requests) == 1


def test_a_kill_during_the_first_attempt_loses_nothing(project, receiver):
    receiver.reply("hang")
    process = project.start("notify", write_result(project), "--webhook", receiver.url)
    wait_until(lambda: receiver.requests)
    process.kill()
    project.finish(process, None)
    project.benchreg("notify", "--strict", "--webhook", receiver.url)
    first, second = receiver.requests
    assert (first.id, first.body, second.status) == (second.id, second.body, 200)


@pytest.mark.slow
def test_processes_at_once_send_each_message_once(project, receiver):
    hook(project, url=receiver.url)
    messages = strand(project, receiver, 2)
    receiver.reply("slow", times=3)
    same_step = [write_result(project, name=f"{i}.json", commit="c" * 40) for i in range(4)]
    for process in [project.start("notify", result) for result in same_step]:
        project.finish(process)
    assert [request.id for request in receiver.requests][:-1] == messages
    assert waiting(project) == []


def test_one_message_that_always_fails_does_not_block_the_rest(project, receiver):
    hook(project, url=receiver.url)
    first, second = strand(project, receiver, 2)
    receiver.reply(403)
    project.benchreg("notify", "--strict", status=2)
    assert [request.id for request in receiver.delivered] == [second]
    assert waiting(project) == [first]


def test_a_message_follows_its_variable_but_goes_to_no_other_webhook(project, receiver):
    hook(project, url_env="HOOK", secret_env="KEY")
    (message,) = strand(project, receiver, env={"HOOK": receiver.url, "KEY": "k"})
    moved = {"HOOK": receiver.url + "/new", "KEY": "k"}
    other = project.config({"name": "a", "command": "true"}, file="other.yaml",
                           notify=[{"url_env": "HOOK", "secret_env": "KEY"}])
    for flags, env in [(["--webhook", receiver.url + "/other"], {}), (["-c", other], moved),
                       ([], {"HOOK": receiver.url})]:
        assert "1 message waits" in project.benchreg("notify", *flags, env=env).err
    assert not receiver.requests
    project.benchreg("notify", env=moved)
    assert [(each.id, each.path) for each in receiver.requests] == [(message, f"/{TOKEN}/new")]


def test_what_waits_can_be_shown_and_discarded(project, receiver):
    hook(project, url=receiver.url)
    (message,) = strand(project, receiver)
    shown = project.benchreg("notify", "--dry-run")
    assert shown.json["type"] == "benchreg.regression" and message in shown.err
    assert f"dropped {message}" in project.benchreg("notify", "--discard", "-q").err
    assert waiting(project) == [] and not receiver.requests


@pytest.mark.parametrize("change, dropped", [
    (f"created = {int(time.time()) - 31 * DAY}", True), ("bytes = 64 << 20", True),
    (f"created = {int(time.time()) - 29 * DAY}", False), ("created = 60", False)],
    ids=["old", "large", "recent", "dated-1970"])
def test_the_outbox_is_bounded_in_age_and_size(project, receiver, change, dropped):
    hook(project, url=receiver.url)
    first, second = strand(project, receiver, 2)
    project.sql(f"UPDATE outbox SET {change} WHERE id = ?", first)
    assert (f"dropped {first}" in project.benchreg("notify", "-q").err) == dropped
    assert [request.id for request in receiver.requests] == [first, second][dropped:]


def test_the_outbox_is_bounded_in_number(project, receiver):
    hook(project, url=receiver.url)
    (oldest,) = strand(project, receiver)
    project.sql("""WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 200)
                   INSERT INTO outbox SELECT NULL, i, variable, url_digest, suite, format, signed,
                   summary, created, not_before, bytes, body FROM outbox, n""")
    receiver.reply(401)
    assert f"dropped {oldest}" in project.benchreg("notify", "-q").err
    assert len(waiting(project)) == 200


def test_with_no_database_to_be_had_it_still_posts(project, receiver):
    outcome = project.benchreg("notify", write_result(project), "--webhook", receiver.url,
                               "--db", "missing/history.db")
    assert "cannot use the outbox" in outcome.err and len(receiver.delivered) == 1
    receiver.reply(401)
    assert "not kept" in project.benchreg("versus", "-r", 1, "true", "true", "--webhook",
                                          receiver.url, status=(0, 1)).err


@pytest.mark.parametrize("words, advice", [
    (["missing.json"], "missing.json"), (["stat.json"], "holds no verdict"),
    (["--test"], "--webhook"), (["--again"], "needs a result"),
    (["--test", "--discard"], "only one of"), (["--format", "slack"], "--format is for"),
    (["--test", "--dry-run", "--format", "irc"], "slack, discord")])
def test_a_mistake_says_what_to_do(project, words, advice):
    if "stat.json" in words:
        project.benchreg("stat", "-r", 1, "-o", "stat.json", "true")
    assert advice in project.benchreg("notify", *words, status=2).err


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    authority = Authority(tmp_path_factory.mktemp("ca"))
    authority.ours, authority.others = map(authority.issue, ["IP:127.0.0.1", "DNS:other.invalid"])
    return authority


@pytest.mark.parametrize("name", ["CURL_CA_BUNDLE", "SSL_CERT_FILE", "SSL_CERT_DIR"])
def test_a_private_ca_is_trusted_only_once_it_is_named(project, authority, name):
    with Receiver(authority.ours) as receiver:
        hook(project, url=receiver.url)
        refusal = project.benchreg("notify", write_result(project)).err
        assert "CURL_CA_BUNDLE" in refusal and "attempts" not in refusal and not receiver.requests
        place = authority.folder if name.endswith("DIR") else authority.file
        project.benchreg("notify", "--strict", env={name: str(place)})
        assert len(receiver.delivered) == 1


def test_a_certificate_for_another_host_is_refused(project, authority):
    with Receiver(authority.others) as receiver:
        project.benchreg("notify", "--test", "--strict", "--webhook", receiver.url, status=2,
                         env={"CURL_CA_BUNDLE": str(authority.file)})
        assert not receiver.requests


@pytest.mark.parametrize("name, secure, secure_proxy", [
    ("http_proxy", False, False), ("https_proxy", True, False), ("HTTPS_PROXY", True, True),
    ("ALL_PROXY", True, False)])
def test_a_proxy_is_used_unless_no_proxy_says_otherwise(project, authority, name, secure,
                                                        secure_proxy):
    with (Receiver(secure and authority.ours) as receiver,
          Proxy(receiver, secure_proxy and authority.ours) as proxy):
        env = {name: proxy.origin, "CURL_CA_BUNDLE": str(authority.file)}
        for bypass in ({}, {"no_proxy": "127.0.0.1"}):
            project.benchreg("notify", "--test", "--strict", "--webhook", receiver.url,
                             env={**env, **bypass})
        (passed,) = proxy.requests
        assert len(receiver.delivered) == 2 and (TOKEN in passed.path) != secure


def test_a_proxy_that_refuses_is_named_and_the_message_kept(project, authority):
    with Receiver(authority.ours) as receiver, Proxy(receiver) as proxy:
        hook(project, url=receiver.url)
        env = {"https_proxy": proxy.origin.replace("//", "//me:hunter2@"),
               "CURL_CA_BUNDLE": str(authority.file)}
        proxy.reply(407)
        refusal = project.benchreg("notify", write_result(project), env=env).err
        assert "the proxy answered HTTP 407" in refusal and "hunter2" not in refusal
        project.benchreg("notify", "--strict", env=env)
        assert proxy.requests[-1].headers["Proxy-Authorization"] == "Basic bWU6aHVudGVyMg=="
        assert len(receiver.delivered) == 1
