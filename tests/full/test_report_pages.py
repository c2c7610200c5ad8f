"""The HTML pages in a real browser, with a real pointer, fingers and keys."""

import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from bench.suspects import LANGUAGES
from support.browser import chromium
from support.histories import History, hash_of
from support.pages import HOSTILE
from support.project import Project, wait_until
from support.suites import sized

LEFT, RIGHT, HOME, END, TAB, ENTER, ESCAPE = "\ue012\ue014\ue011\ue010\ue004\ue007\ue00c"
LINKS = "http://127.0.0.1/commit/"
# A chart is drawn once an observer has seen it, and observers hear of a frame after it has ended.
SETTLE = """
    const done = arguments[0], observer = new IntersectionObserver(() => {
        observer.disconnect();
        requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(done)));
    });
    requestAnimationFrame(() => observer.observe(document.body))"""


def lab_history():
    history = History(120)
    history.add("parse", 0.1, {80: 1.1})
    history.add("parse", 0.1, {80: 1.08}, metric="wall_time")
    history.add("parse", 0.6, machine="pi", commits=range(0, 120, 3))
    history.put("parse", 60, [0.0994, 0.0998, 0.1001, 0.1003, 0.1008])
    history.fail("parse", range(20, 26))
    history.add("lex", 1, {50: 1.3}, commits=range(0, 120, 4))
    history.add("emit", 1, {40: 0.5})
    history.add("link", 1, {70: 2})
    history.accept("link", 70, "Worth it")
    history.benchmark(70, "desk", "link")["causes"] = [
        {"metric": "cpu_time", "against": hash_of(69), "function": "sort<b>", "unit": "s",
         "delta": 1, "file": "link.c", "line": 7, "touched": True}]
    history.add("undone", 1, {30: 3, 60: 1 / 3})
    history.add("broken", 1)
    history.fail("broken", range(117, 120), status="timeout")
    history.add("steady", 1)
    history.add("steady", 900, {90: 2}, metric="page_faults")
    for commit in range(100, 120):
        history.benchmark(commit, "desk", "steady")["definition"] = "second"
    return history


class Tab:
    def __init__(self, browser):
        self.browser = browser
        self.run = browser.execute_script

    def open(self, url):
        self.browser.get("about:blank")
        self.browser.get(url)
        return self.settle()

    def settle(self):
        self.browser.execute_async_script(SETTLE)
        return self

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def texts(self, selector):
        return self.run("return [...document.querySelectorAll(arguments[0])]"
                        ".filter((each) => each.offsetParent).map((each) => each.innerText)",
                        selector)

    def details(self):
        return "".join(self.texts(".details"))

    def hands(self):
        from selenium.webdriver import ActionChains
        return ActionChains(self.browser, duration=0)

    def click(self, selector):
        self.find(selector).click()
        self.settle()

    def type(self, keys):
        self.hands().send_keys(keys).perform()
        self.settle()

    def place(self, commit):
        """Where the first chart has that commit, in the window."""
        self.run("document.querySelector('.chart').scrollIntoView({block: 'center'})")
        return self.settle().run("""
            const chart = document.querySelector(".chart"), box = chart.getBoundingClientRect();
            return {x: box.x + chartOf.get(chart).graph.toDomXCoord(arguments[0]), y: box.y + 80}
            """, commit)

    def mouse(self, kind, place, **more):
        self.browser.execute_cdp_cmd("Input.dispatchMouseEvent", {"type": kind, **place, **more})
        self.settle()

    def drag(self, start, end, **more):
        self.mouse("mousePressed", start, button="left", clickCount=1, **more)
        self.mouse("mouseMoved", end, button="left", buttons=1, **more)
        self.mouse("mouseReleased", end, button="left", clickCount=1, **more)

    def touch(self, *places):
        for kind, points in (("touchStart", places[:1]),
                             *(("touchMove", [place]) for place in places[1:]), ("touchEnd", [])):
            self.browser.execute_cdp_cmd("Input.dispatchTouchEvent",
                                         {"type": kind, "touchPoints": points})
        self.settle()

    def url_comes_to_have(self, **wanted):
        def fields():
            return dict(parse_qsl(urlsplit(self.browser.current_url).fragment))

        wait_until(lambda: all(fields().get(name) == value for name, value in wanted.items()), 20)

    def url_comes_to_range(self, first, last):
        self.url_comes_to_have(**{"from": hash_of(first)[:12], "to": hash_of(last)[:12]})

    def become_phone(self):
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": 360, "height": 740, "deviceScaleFactor": 2, "mobile": True})
        self.browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": True})

    def prefer(self, scheme):
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-color-scheme", "value": scheme}]})

    def requests(self):
        messages = (json.loads(entry["message"])["message"]
                    for entry in self.browser.get_log("performance"))
        urls = [message["params"]["request"]["url"] for message in messages
                if message["method"] == "Network.requestWillBeSent"]
        return {url for url in urls if not url.startswith(("data:", "blob:", "about:"))}


@pytest.fixture(scope="module")
def browser():
    with chromium(logs_requests=True) as driver:
        yield driver


@pytest.fixture
def tab(browser):
    tab = Tab(browser)
    yield tab
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": False})
    tab.prefer("light")
    assert browser.get_log("browser") == []
    assert all(url.endswith("/report.html") for url in tab.requests())


def write_report(project, history, *flags):
    history.store(project)
    project.benchreg("report", "-o", "report.html", "--commit-url", LINKS + "{commit}", *flags)
    return project.path / "report.html"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return write_report(Project(tmp_path_factory.mktemp("report")), lab_history())


@pytest.fixture
def parse(tab, report):
    return tab.open(report.as_uri() + "#filter=parse")


def test_it_opens_on_what_changed_worst_first(tab, report):
    tab.open(report.as_uri())
    rows = dict(zip(tab.texts("#change-list .name"), tab.texts("#change-list li")))
    assert tab.texts("#change-list .name") == [
        "broken", "lex", "parse", "undone", "emit", "undone", "link"]
    assert "timed out" in rows["broken"] and hash_of(117)[:8] in rows["broken"]
    assert f"One of 4 commits: {hash_of(48)[:8]}..{hash_of(52)[:8]}" in rows["lex"]
    assert "also wall_time +" in rows["parse"] and "Change 80" in rows["parse"]
    assert "since undone" in rows["undone"] and "Accepted: Worth it" in rows["link"]
    assert "sort<b> +1.000 s at link.c:7 (changed)" in rows["link"]
    assert [title.split()[0] for title in tab.texts("#cards h2")] == [
        "broken", "lex", "parse", "undone", "emit", "link", "steady"]
    tab.click("#slight")
    assert "steady page_faults" in tab.texts("#cards h2")


def test_served_over_http_it_asks_for_nothing_else(tab, report):
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=report.parent)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/report.html"
        tab.open(url).click("#zoom-in")
        server.shutdown()
    assert tab.texts(".dygraph-axis-label") and (asked, tab.requests()) == (["/report.html"], {url})


def test_hover_shows_a_commit_with_its_link_spread_step_or_failure(parse):
    parse.mouse("mouseMoved", parse.place(60))
    for words in ("Change 60", "100.1 ms", "5 samples", "99.80 ms to 100.3 ms"):
        assert words in parse.details()
    link = parse.find(".details:not([hidden]) a")
    parse.hands().move_to_element(link).perform()
    assert link.is_displayed() and link.get_attribute("href") == LINKS + hash_of(60)
    assert len(parse.texts(".rule")) == 2
    parse.mouse("mouseMoved", parse.place(80))
    assert "Regression +" in parse.details()
    parse.mouse("mouseMoved", parse.place(22))
    assert "failed here" in parse.details() and " ms" not in parse.details()
    parse.mouse("mouseMoved", {"x": 2, "y": 2})
    assert not parse.details()


def test_the_line_is_drawn_and_a_failure_is_a_gap_in_it(parse):
    def is_inked(commit):
        return parse.run("""
            const chart = document.querySelector(".chart"), canvas = chart.querySelector("canvas");
            const x = chartOf.get(chart).graph.toDomXCoord(arguments[0]);
            const column = new OffscreenCanvas(1, canvas.height).getContext("2d");
            column.drawImage(canvas, -Math.round(x), 0);
            const { data } = column.getImageData(0, 0, 1, canvas.height);
            return data.some((red, i) => i % 4 == 0 && data[i + 3] > 99 && data[i + 2] > red + 99)
            """, commit)

    assert [is_inked(commit) for commit in (10, 22, 30)] == [True, False, True]


def test_dragging_zooms_every_chart_and_the_url_keeps_it(parse):
    parse.drag(parse.place(70), parse.place(90))
    parse.url_comes_to_range(70, 90)
    labels = parse.texts(".dygraph-axis-label-x")
    assert {label.split()[0] for label in labels} <= {hash_of(at)[:7] for at in range(70, 91)}
    assert labels[:len(labels) // 2] == labels[len(labels) // 2:] != []
    parse.open(parse.browser.current_url)
    assert parse.texts(".dygraph-axis-label-x") == labels
    assert parse.texts("#zoom-reset") == ["21 of 120"]
    parse.drag(parse.place(75), parse.place(85), modifiers=8)
    parse.url_comes_to_range(60, 80)
    parse.click("#later")
    parse.url_comes_to_range(70, 90)
    for kind in ("mousePressed", "mouseReleased"):
        parse.mouse(kind, parse.place(80), button="left", clickCount=2)
    assert parse.texts("#zoom-reset") == ["All 120"]


def test_filter_and_pickers(tab, report):
    tab.open(report.as_uri()).type("/P*SE")
    assert tab.texts("#cards h2") == ["parse cpu_time"]
    assert tab.texts("#change-list .name") == ["parse"]
    desk, pi = (panel.rect for panel in tab.browser.find_elements("css selector", ".panel"))
    assert tab.texts(".panel h3") == ["desk", "pi"] and desk["y"] == pi["y"]
    tab.click("#machine [value=desk]")
    tab.click("#metric [value='*']")
    tab.url_comes_to_have(filter="P*SE", machine="desk", metric="*")
    tab.open(tab.browser.current_url)
    assert tab.texts("#cards h2") == ["parse cpu_time", "parse wall_time"]
    assert tab.texts(".panel h3") == ["desk", "desk"]
    tab.type("/zzz")
    assert not tab.texts(".panel") and "No benchmark matches" in tab.find("#notices").text


def test_a_change_leads_to_its_chart_and_back_returns(tab, report):
    tab.open(report.as_uri()).click("#change-list li:last-child")
    assert tab.texts("#cards h2") == ["link cpu_time"] and "Accepted: Worth it" in tab.details()
    assert "link.c:7" in tab.details()
    assert "accepted" in tab.texts(".step-label")[0]
    tab.browser.back()
    assert len(tab.settle().texts("#cards h2")) == 7


def test_a_new_definition_is_another_line_and_a_stale_link_says_so(tab, report):
    tab.open(report.as_uri() + "#benchmark=steady&metric=cpu_time&from=0000000&machine=gone")
    assert tab.texts(".key") == ["definition first", "definition second"]
    assert "machine gone, commit 0000000" in tab.find("#notices").text


def test_keys_alone_reach_a_chart_and_work_it(parse):
    for _ in range(25):
        parse.type(TAB)
        if parse.browser.switch_to.active_element.get_attribute("class") == "chart":
            break
    for keys, commit in ((LEFT, 119), (LEFT * 2, 117), ("[", 80), (RIGHT, 81), (HOME, 0),
                         ("]", 80)):
        parse.type(keys)
        assert f"Change {commit}\n" in parse.details()
    parse.type("++")
    assert parse.texts("#zoom-reset") == ["30 of 120"] and "Change 80" in parse.details()
    parse.type(END)
    assert "Change 119" in parse.details()
    parse.run("addEventListener('click', (event) => "
              "{ event.preventDefault(); window.followed = event.target.href; })")
    parse.type(ENTER + "0" + ESCAPE)
    assert parse.run("return followed") == LINKS + hash_of(119)
    assert (parse.texts("#zoom-reset"), parse.details()) == (["All 120"], "")


def test_on_a_phone_it_fits_and_a_finger_taps_zooms_and_scrolls(tab, report):
    tab.become_phone()
    tab.open(report.as_uri() + "#filter=parse")
    tab.touch(tab.place(80))
    assert "Regression +" in tab.details()
    assert tab.run("return [innerWidth, document.documentElement.scrollWidth]") == [360, 360]
    tab.touch(tab.place(40), tab.place(60), tab.place(100))
    tab.url_comes_to_range(40, 100)
    start = tab.place(70)
    before = tab.run("return scrollY")
    tab.touch(*({**start, "y": start["y"] + down} for down in (0, 30, 60, 90)))
    wait_until(lambda: tab.run("return scrollY") < before, 20)


def test_dark_follows_the_system_until_the_button_says_otherwise(parse):
    def is_dark():
        rgba = parse.find("body").value_of_css_property("background-color")
        return int(rgba[5:].split(",")[0]) < 99

    assert not is_dark()
    parse.prefer("dark")
    wait_until(is_dark, 20)
    parse.click("#theme")
    parse.browser.refresh()
    assert not is_dark()
    parse.click("#theme")
    assert is_dark()


def test_hostile_names_stay_text_wherever_they_are_shown(tab, project):
    name = HOSTILE[0]
    history = History(40, suite=name)
    history.hashes = [f"<img/src=x>{commit}" for commit in range(40)]
    history.subjects = [name] * 40
    for each in HOSTILE:
        history.add(each, 1, {20: 2}, metric=each, machine=each, unit=each)
    history.accept(name, 20, name)
    tab.open(write_report(project, history).as_uri())
    assert sorted(tab.texts("#change-list .name")) == sorted(HOSTILE)
    tab.type(f"/{name}")
    tab.click("#change-list li")
    wait_until(lambda: tab.details() and "at=" in tab.browser.current_url, 20)
    assert tab.texts("#cards h2") == [f"{name} {name}"] and tab.details().count(name) >= 3
    assert tab.texts(".dygraph-axis-label-x")[0].startswith("<img") and name in tab.browser.title
    tab.open(tab.browser.current_url)
    wait_until(lambda: f"Accepted: {name}" in tab.details(), 20)
    assert tab.run("return document.querySelectorAll('img').length") == 0


def test_only_charts_near_the_window_are_drawn_and_thinned_ones_say_so(tab, project):
    history = History(300)
    history.add("a-long", 1)
    for number in range(60):
        history.add(f"b{number}", 1, commits=range(297, 300))
    tab.open(write_report(project, history, "--max-points", 100).as_uri())
    assert "1 of 61 series are thinned" in tab.find("#notices").text
    assert tab.texts(".thinned")[0].endswith("of 300 points.")

    def reaches_the_end():
        tab.run("scrollTo(0, document.body.scrollHeight)")
        return tab.settle().run("return document.querySelector('#cards > :nth-child(61) canvas')")

    wait_until(reaches_the_end, 30)
    assert len(tab.texts(".chart:has(canvas)")) < 16


def test_one_commit_and_none(tab, project):
    project.config({"name": "only", "command": "true", "runs": 1})
    project.benchreg("run")
    project.benchreg("report", "-o", "report.html")
    assert "nothing to chart" in tab.open((project.path / "report.html").as_uri()).find("body").text
    history = History(1)
    history.put("only", 0, [0])
    tab.open(write_report(project, history).as_uri()).click("#zoom-in")
    tab.mouse("mouseMoved", tab.place(0))
    assert "\n0 s\n" in tab.details()


def test_a_comparison_has_distributions_and_a_flame_graph_that_works(tab, project):
    c = LANGUAGES["C"]
    project.config({"name": HOSTILE[0], "command": "./work", "runs": 8},
                   build="cc -O2 -o work work.c")
    project.commit({"work.c": c.source(60_000)})
    project.commit({"work.c": c.source(60_000, guilty=7, factor=60)})
    project.benchreg("compare", "HEAD~1", "HEAD", "-o", "report.html", status=1)
    tab.become_phone()
    tab.open((project.path / "report.html").as_uri())
    assert tab.texts("h2") == [HOSTILE[0]] and tab.texts("h1")[0].startswith("Regression")
    assert tab.run("return [innerWidth, document.documentElement.scrollWidth]") == [360, 360]
    base, head = (tab.find(f".samples.{side} .median").rect["x"] for side in ("base", "head"))
    assert 0 < base < head < 360
    assert "the head's value is the base's median with" in tab.texts("#verdicts + p")[0]
    tab.run("document.querySelector('.flames').scrollIntoView()")
    for kind, title in (("diff", "head against base"), ("head", "head")):
        tab.settle().click(f"[data-kind={kind}]")
        tab.browser.switch_to.frame(tab.find("iframe"))
        wait_until(lambda: tab.browser.find_elements("id", "search"), 20)
        assert tab.find("#title").get_property("textContent") == f"{HOSTILE[0]}: {title}"
        assert tab.run("const search = document.getElementById('search'); search.focus();"
                       "return search.getBoundingClientRect().right <= innerWidth")
        tab.hands().send_keys("step7").perform()
        wait_until(lambda: "% " in tab.find("#matched").get_property("textContent"), 20)
        tab.browser.switch_to.default_content()


def test_on_a_phone_a_ranking_fits_and_a_row_says_why_it_is_unchanged(tab, project):
    project.config({**sized(name="parse-a-large-file"),
                    "thresholds": {**sized()["thresholds"], "size": "10%"}})
    for size in (100_000, 105_000, 105_000):
        project.commit({"data": "x" * size})
    project.benchreg("compare", "HEAD~2", "HEAD~1", "HEAD", "-o", "report.html")
    tab.become_phone()
    tab.open((project.path / "report.html").as_uri())
    assert "unchanged: under 9.766 KiB" in tab.texts("#verdicts .badge")
    assert tab.run("return [...document.querySelectorAll('.scroller')]"
                   ".map((each) => each.scrollWidth - each.clientWidth)") == [0, 0]


def test_a_step_too_small_for_a_percentage_is_given_in_its_unit(parse):
    step = {"change": 1e-6, "before": 1000000, "after": 1000001, "series": {"unit": "bytes"}}
    assert parse.run("return stepSize(arguments[0])", step) == "+1 B"


def range_rows(tab):
    return [" ".join(row.split()) for row in tab.texts("#range-rows tr")]


def test_what_has_changed_since_the_last_release(tab, project):
    history = History(24)
    history.hashes = [project.commit({"n": str(commit)}) for commit in range(24)]
    project.git("tag", "v1", history.hashes[2])
    project.git("tag", "-a", "-m", "release", "v2<i>", history.hashes[12])
    history.add("early", 1, {8: 2}, noise=0)
    history.add("late", 1, {16: 4}, noise=0)
    history.add("late", 2, machine="pi", noise=0, commits=range(5, 24, 5))
    history.add("added", 1, noise=0, commits=range(20, 24))
    tab.open(write_report(project, history).as_uri())
    assert set(tab.texts(".release")) == {"v1", "v2<i>"}
    assert tab.texts("#change-list .name") == ["late", "early"]
    tab.click("#since-tag")
    assert tab.texts("#change-list .name") == ["late"] and "1 more" in tab.find("#elsewhere").text
    mean, late, *others = range_rows(tab)
    assert mean.endswith("on desk +100% 2 benchmarks")
    assert late == "late cpu_time on desk 1.000 s 4.000 s +300% 1 step"
    assert sorted(others) == [
        "added cpu_time on desk – 1.000 s – not measured before",
        "early cpu_time on desk 2.000 s 2.000 s +0.00% no step",
        f"late cpu_time on pi 2.000 s at {history.hashes[10][:8]} 2.000 s at "
        f"{history.hashes[20][:8]} +0.00% no step"]
    for end, typed in (("#from", history.hashes[7][:9]), ("#to", history.hashes[8])):
        tab.run("document.querySelector(arguments[0]).select()", end)
        tab.find(end).send_keys(typed + ENTER)
    assert "early cpu_time on desk 1.000 s 2.000 s +100% 1 step" in range_rows(tab.settle())
    tab.open(tab.browser.current_url.split("#")[0] + "#from=v1&table=1")
    assert len(range_rows(tab)) == 5 and tab.find("#from").get_property("value") == "v1"
    assert (f"late cpu_time on pi 2.000 s at {history.hashes[5][:8]} 2.000 s at "
            f"{history.hashes[20][:8]} +0.00% no step") in range_rows(tab)


def test_a_failure_from_before_the_page_keeps_its_commit_and_has_no_latest(tab, project):
    history = History(20)
    history.add("each", 1)
    history.fail("each", range(15, 20))
    history.add("some", 1, commits=range(0, 12, 4))
    history.fail("some", (12, 19))
    for flags in (("-n", 2), ()):
        tab.open(write_report(project, history, *flags).as_uri())
        rows = dict(zip(tab.texts("#change-list .name"), tab.texts("#change-list li")))
        assert "Change 15" in rows["each"] and ".." not in rows["each"]
        assert f"4 commits: {hash_of(8)[:8]}..{hash_of(12)[:8]}" in rows["some"]
        assert tab.texts(".latest .bad") == ["failing"] * 2
        assert not any("latest" in words for words in tab.texts(".latest"))
        tab.click("#change-list li")
        assert len(tab.texts(".chart")) == 1


def test_a_young_history_ranks_its_steps_by_size_and_counts_what_is_too_short(tab, project):
    history = History(4)
    history.add("binary", 1e6, {2: 1.026}, noise=0, metric="size", meter="file_size", exact=True)
    history.add("unpack", 7e6, {2: 3.5}, metric="max_rss")
    history.add("unpack", 1)
    tab.open(write_report(project, history).as_uri())
    assert tab.texts("#change-list .name") == ["unpack", "binary"]
    assert tab.find("#too-short").text.startswith("1 of 3 ")
    tab.type("/binary")
    assert not tab.texts("#too-short")


def test_a_filter_leaves_the_metric_and_range_of_a_clicked_row_behind(tab, project):
    history = History(120)
    history.add("parse", 1, {100: 2})
    history.add("lex", 1)
    history.add("lex", 1e8, {20: 1.5}, metric="max_rss")
    tab.open(write_report(project, history).as_uri()).click("#change-list li")
    tab.type("/lex")
    assert tab.texts("#change-list .name") == ["lex"]
    tab.click("#metric [value=cpu_time]")
    tab.click("#elsewhere a")
    assert tab.texts("#change-list .name") == ["lex"]


def test_a_name_keeps_the_zoom_and_a_link_outlasts_new_commits_and_suites(tab, project):
    history = History(60)
    history.add("parse", 1, commits=range(40))
    tab.open(write_report(project, history).as_uri()).click("#zoom-in")
    tab.click("#cards h2 a")
    tab.url_comes_to_range(20, 39)
    link = tab.browser.current_url
    for suite in ("other", "suite"):
        grown = History(60, suite=suite)
        grown.add("parse", 1, commits=range(40 if suite == "suite" else 0, 60))
        write_report(project, grown)
    tab.open(link)
    assert tab.texts("#zoom-reset") == ["20 of 60"]
    assert tab.texts("#cards h2") == ["suite / parse cpu_time"]


def test_back_returns_to_the_place_in_the_list_and_tallies_are_those_of_changes(tab, project):
    history = History(40)
    for number in range(30):
        history.add(f"b{number}", 1, {20: 2 + number})
    history.add("b1", 1, {20: 3}, metric="wall_time")
    history.add("undone", 1, {10: 3, 25: 1 / 3})
    tab.open(write_report(project, history).as_uri()).click("#more-changes")
    assert "32 regressions, 1 improvement " in project.benchreg("changes").out
    assert {"32 regressions", "1 improvement"} <= set(tab.texts("#tally span"))
    tab.run("document.querySelector('#change-list li:nth-child(25)').scrollIntoView()")
    place = tab.run("return scrollY")
    tab.click("#change-list li:nth-child(28)")
    tab.browser.back()
    wait_until(lambda: len(tab.texts("#change-list li")) == 32, 20)
    assert tab.settle().run("return scrollY") == place > 0
    tab.click("#zero")
    assert len(tab.texts("#change-list li")) == 32


def test_a_rate_is_scaled(parse):
    assert parse.run("return ['bytes/s', 'items/s'].map((unit) => quantity(500550344, unit))") == [
        "477.4 MiB/s", "500.6 M items/s"]
    assert parse.run("return valueTicks(4.7e8, 5.3e8, 'bytes/s', 3).map(({ label }) => label)") == [
        "460 MiB/s", "480 MiB/s", "500 MiB/s"]
