"""Chat payloads, held against each service's documented shape and limits."""

import json
import re

import pytest

from support.verdicts import comparison, hook, write_result

CHATS = ["slack", "discord", "teams", "mattermost"]
LINK = "https://ci.example/o/r/actions/runs/7"
GITHUB = {"GITHUB_SERVER_URL": "https://ci.example", "GITHUB_REPOSITORY": "o/r",
          "GITHUB_RUN_ID": "7"}
LOUD = "@channel <!here> <@U1> <a|b> | `c` ``` $(id) ::error:: ##[x] [l](u) *d* & {{DATE(1)}}\n# \\"


def units(text):
    """The most that any service could count."""
    return len(text.encode("utf-16-le")) // 2


def slack_text(payload):
    header, *blocks = payload["blocks"]
    assert len(payload["blocks"]) <= 50 and 0 < units(payload["text"]) <= 40000
    assert header["text"]["type"] == "plain_text" and units(header["text"]["text"]) <= 150
    texts = [header["text"]["text"]]
    for block in blocks:
        elements = [block["text"]] if block["type"] == "section" else block["elements"]
        assert block["type"] in ("section", "context") and len(elements) <= 10
        for element in elements:
            assert element["verbatim"] is True and 0 < units(element["text"]) <= 3000
            texts.append(element["text"])
    return "\n".join(texts)


def discord_text(payload):
    (embed,) = payload["embeds"]
    assert units(payload["content"]) <= 2000 and units(embed["description"]) <= 4096
    assert set(embed) == {"color", "description"}  # so the total is within 6,000
    assert payload["allowed_mentions"] == {"parse": []}
    return payload["content"] + "\n" + embed["description"]


def teams_text(payload):
    """Monospace runs are shown as code spans, which the other services use in their place."""
    (attachment,) = payload["attachments"]
    card = attachment["content"]
    assert 2 * units(json.dumps(payload, ensure_ascii=False, separators=",:")) <= 28000
    assert (payload["type"], attachment["contentType"], card["type"]) == (
        "message", "application/vnd.microsoft.card.adaptive", "AdaptiveCard")
    lines = []
    for block in card["body"]:
        runs = block["inlines"] if block["type"] == "RichTextBlock" else [block]
        assert runs and all(run["text"] for run in runs)
        lines.append("".join("`" + run["text"].replace("`", "'") + "`" if "fontType" in run
                             else run["text"] for run in runs))
    return "\n".join(lines + [action["url"] for action in card.get("actions", [])])


def mattermost_text(payload):
    assert list(payload) == ["text"] and units(payload["text"]) <= 16383
    return payload["text"]


READERS = dict(zip(CHATS, [slack_text, discord_text, teams_text, mattermost_text]))


def texts(project, result, env=None):
    hook(project, *({"url": "http://127.0.0.1:1/", "format": chat} for chat in CHATS))
    lines = project.benchreg("notify", "--dry-run", result, env=env).out.split("\n")[:-1]
    assert len(lines) == len(CHATS)
    return {chat: READERS[chat](json.loads(line)) for chat, line in zip(CHATS, lines)}


def explained(*functions):
    return {"culprits": [{"function": name, "change": 0.25, "delta": 25, "noise": 1, "base": 10,
                          "head": 35, "module": None, "caller": None} for name in functions],
            "explanation": {"status": "ok", "base": 100, "head": 150, "rounds": 2, "samples": 9,
                            "sampler": "perf", "event": "cpu-clock", "unit": "s"}}


def test_a_message_has_the_verdict_changes_culprits_and_link(project):
    result = write_result(
        project,
        comparison("faster", verdict="improvement", change=-0.2, interval=[-0.2, -0.2], head=80),
        comparison("same", verdict="unchanged", change=0, interval=[0, 0], head=100),
        comparison("meant", accepted="safer hashing"),
        comparison("parse", interval=[0.45, 0.55], **explained("lex", "hash")),
        commit="ab" * 20, subject="Check bounds")
    for text in texts(project, result, GITHUB).values():
        plain = re.sub("[*`#]", "", text).strip()
        assert plain.startswith(
            "benchreg: regression (1 regressed, 1 accepted, 1 improved, 1 unchanged)\n")
        assert re.search(
            r"at ababababab, against \w{10}\nCheck bounds\n+"
            r". regression parse size \+50\.0+% \(\+45\.0+% to \+55\.0+%\), 100 \w+ → 150 \w+\n"
            r"↳ chiefly in lex \+25\.0+%, hash \+25\.0+%\n"
            r". accepted meant size \+50.*\n↳ because safer hashing\n"
            r". improvement faster size -20", plain), plain
        assert "same" not in plain and LINK in text


def test_a_failure_shows_its_cause_but_no_output_and_no_zero(project):
    failed = comparison(verdict="failed", note="exited with status 1\n| password", head=None,
                        change=None, delta=None, interval=None)
    for text in texts(project, write_result(project, failed)).values():
        assert "benchreg: failed" in text and "exited with status 1" in text
        assert "password" not in text and "%" not in text and "CI run" not in text


@pytest.mark.slow
@pytest.mark.parametrize("filler", ["", "&" * 400, "語😀" * 200, '"\\' * 200, "@<!" * 200],
                         ids=["short", "entities", "wide", "quoted", "mentions"])
def test_2000_benchmarks_are_cut_to_each_services_limit_worst_first(project, filler):
    rows = [comparison(f"b{i}.{filler}", change=0.5 + i / 100, metric=f"m{filler}",
                       unit=f"u{filler}", **explained(*[f"f{n}{filler}" for n in range(4)]))
            for i in range(2000)]
    result = write_result(project, *rows, subject=filler, suite=f"s{filler}")
    env = {"CI_JOB_URL": "https://ci.example/?" + "&" * 470}
    for text in texts(project, result, env).values():
        shown = [int(number) for number in re.findall(r"`b(\d+)\.", text)]
        assert shown and shown == list(range(1999, 1999 - len(shown), -1))
        assert f"and {2000 - len(shown)} more" in text and "2000 regressed" in text


def test_users_text_stays_text_wherever_it_comes_in(project):
    def payloads(word):
        rows = [comparison(word, metric=word, unit=word, **explained(word)),
                comparison("a", accepted=word),
                comparison("b", verdict="failed", note=word, head=None, change=None)]
        return texts(project, write_result(project, *rows, subject=word + "\x1b[2J", suite=word))

    loud, quiet = payloads(LOUD), payloads("quiet")
    for chat, text in loud.items():
        assert text.split("`")[::2] == quiet[chat].split("`")[::2]
        assert text.count("$(id)") == 8
        assert not re.search(r"@\w|<[!@#]|\x1b", text)
    assert not re.search("[<>]|&(?!amp;|lt;|gt;)", loud["slack"])
    assert "|" not in loud["mattermost"] and "{{" not in loud["teams"]


@pytest.mark.parametrize("env, link", [
    (GITHUB, LINK),
    ({"CI_JOB_URL": "https://lab.example/j/1"}, "https://lab.example/j/1"),
    ({"BUILD_URL": "http://j/job/a b(|>`@x)/"}, "http://j/job/a%20b%28%7C%3E%60%40x%29/"),
    ({**GITHUB, "BENCHREG_RUN_URL": "https://mine.example/"}, "https://mine.example/"),
    ({**GITHUB, "BENCHREG_RUN_URL": ""}, None),
    ({"BUILD_URL": "https://me:password@j/"}, None),
    ({"BUILD_URL": "javascript:alert(1)"}, None),
], ids=["github", "gitlab", "markup", "own", "off", "password", "script"])
def test_the_link_to_the_ci_run(project, env, link):
    assert project.benchreg("notify", "--test", "--dry-run", env=env).json.get("link") == link


@pytest.mark.parametrize("url, key", [
    ("https://hooks.slack.com/services/T/B/x", "blocks"),
    ("https://hooks.slack.com/triggers/T/1/x", "data"),
    ("https://discord.com/api/webhooks/1/x?thread_id=2", "embeds"),
    ("https://ptb.DiscordApp.com/api/v10/webhooks/1/x", "embeds"),
    ("https://discord.com/api/webhooks/1/x/slack?wait=true", "blocks"),
    ("https://firm.webhook.office.com/webhookb2/x", "attachments"),
    ("https://prod-1.westus.logic.azure.com:443/workflows/x?sig=y", "attachments"),
    ("https://a.environment.api.powerplatform.com:443/powerautomate/automations/x", "attachments"),
    ("https://chat.example/hooks/" + "a1" * 13, "text"),
    ("https://chat.example/hooks/deploy", "data"),
    ("https://notdiscord.com/api/webhooks/1/x", "data"),
    ("https://example.org/x.webhook.office.com/y", "data"),
])
def test_a_well_known_url_decides_the_format(project, url, key):
    """A dry run contacts nobody."""
    hook(project, url_env="HOOK")
    outcome = project.benchreg("notify", "--test", "--dry-run", env={"HOOK": url})
    assert key == next(each for each in ("data", "blocks", "embeds", "attachments", "text")
                       if each in outcome.json)
    assert url.split("/")[2] not in outcome.out + outcome.err


def test_a_format_that_is_named_beats_a_guess(project):
    hook(project, url="http://127.0.0.1:1/hooks/" + "a1" * 13, format="json")
    assert project.benchreg("notify", "--test", "--dry-run").json["type"] == "benchreg.test"


def test_what_is_posted_is_what_a_dry_run_prints(project, receiver):
    result = write_result(project)
    flags = ("--webhook", receiver.url + "?thread_id=1", "--format", "discord")
    printed = project.benchreg("notify", result, *flags, "--dry-run").out
    assert not receiver.requests and not project.database.exists()
    project.benchreg("notify", result, *flags)
    (request,) = receiver.requests
    assert request.body.decode() == printed and request.path.endswith("?thread_id=1&wait=true")
