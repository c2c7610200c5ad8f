"""Flame graphs in a real browser, with real clicks and keys."""

import re

import pytest

from support.browser import chromium
from support.flames import HOSTILE, fold
from support.project import wait_until

STACKS = {"main;parse;lex": 300, "main;parse;parse;lex": 100, "main;emit;Write(int*)": 590,
          "main;rare;a_long_name_that_needs_room": 10}
ESCAPE, ENTER, LEFT, UP, RIGHT, DOWN = "\ue00c\ue007\ue012\ue013\ue014\ue015"
VIOLET = "rgb(217, 139, 255)"
ON_THE_SCREEN = """
    return Array.from(document.querySelectorAll("#frames rect"), (box) => ({
        box,
        name: box.parentNode.querySelector("title").textContent.split("\\n")[0],
        label: box.parentNode.querySelector("text")?.textContent ?? "",
        width: box.getBoundingClientRect().width,
        color: getComputedStyle(box).fill,
    })).filter((frame) => frame.width > 0)"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as driver:
        yield driver


class Graph:
    def __init__(self, project, browser, stacks, *flags):
        project.write("in.folded", fold(stacks))
        project.benchreg("profile", "--from", "in.folded", "-o", "flame.svg", *flags)
        self.browser = browser
        browser.get((project.path / "flame.svg").as_uri())

    def frames(self):
        return self.browser.execute_script(ON_THE_SCREEN)

    def box(self, name):
        return next(frame["box"] for frame in self.frames() if frame["name"] == name)

    def widths(self):
        root, *frames = self.frames()
        return sorted((frame["name"], round(frame["width"] / root["width"], 2)) for frame in frames)

    def labels(self):
        return [frame["label"] for frame in self.frames()]

    def text_of(self, identifier):
        return self.browser.find_element("id", identifier).get_property("textContent")

    def hands(self):
        from selenium.webdriver import ActionChains
        return ActionChains(self.browser, duration=0)

    def click(self, element):
        self.hands().click(element).perform()

    def type(self, keys):
        self.hands().send_keys(keys).perform()

    def matches(self):
        return sorted(frame["name"] for frame in self.frames() if frame["color"] == VIOLET)


@pytest.fixture
def graph(project, browser):
    yield lambda stacks=STACKS, *flags: Graph(project, browser, stacks, *flags)
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": []})
    assert browser.get_log("browser") == []


def test_a_click_zooms_and_the_root_or_reset_undoes_it(graph):
    page = graph()
    whole = page.widths()
    assert ("parse", 0.4) in whole
    page.click(page.box("parse"))
    assert page.widths() == [("lex", 0.25), ("lex", 0.75), ("main", 1), ("parse", 0.25),
                             ("parse", 1)]
    page.click(page.box("all"))
    assert page.widths() == whole
    assert "a_long_name_that_needs_room" not in page.labels()
    page.click(page.box("rare"))
    assert "a_long_name_that_needs_room" in page.labels()
    page.click(page.browser.find_element("id", "reset"))
    assert page.widths() == whole


@pytest.mark.parametrize("typed, matches, share", [
    ("parse", ["parse", "parse"], "40.00% matched"),
    ("^(lex|rare)$", ["lex", "lex", "rare"], "41.00% matched"),
    ("write(int*", ["Write(int*)"], "59.00% matched"),
    ("LEX", [], "no match"),
])
def test_search_marks_frames_and_counts_each_sample_once(graph, typed, matches, share):
    page = graph()
    page.type("/" + typed)
    assert (page.matches(), page.text_of("matched")) == (matches, share)
    page.type(ESCAPE)
    assert (page.matches(), page.text_of("matched")) == ([], "")


@pytest.mark.parametrize("flags", [(), ("--diff", "in.folded")], ids=["plain", "differential"])
def test_hostile_names_stay_text_when_shown_zoomed_and_searched(graph, browser, flags):
    page = graph({f"main;{name}": 100 for name in HOSTILE}, *flags)
    for name in HOSTILE:
        page.click(page.box(name))
        assert name in page.labels() and page.text_of("status").startswith(f"{name}: 100")
        page.type(ESCAPE)
    page.type("/</text><script>")
    assert page.matches() == [HOSTILE[0]]
    assert browser.execute_script(
        "return [window.hacked, document.querySelectorAll('script, img').length]") == [None, 1]


def test_the_controls_stay_in_view_on_a_deep_graph(graph, browser):
    page = graph({";".join(f"f{depth}" for depth in range(200)): 100})
    browser.execute_async_script(
        "addEventListener('scroll', arguments[0]); scrollTo(0, 2000)")
    top, overflow = browser.execute_script(
        "return [document.getElementById('search').getBoundingClientRect().top,"
        " document.documentElement.getBoundingClientRect().width - visualViewport.width]")
    assert 0 <= top < 40 and overflow <= 0
    page.type("/f199")
    assert page.matches() == ["f199"]


@pytest.mark.parametrize("typed, matches", [
    ("operator+", ["operator+", "operator+="]), ("operator|", ["operator|"]), ("operator^", []),
    ("operator[]", []), ("operator*", []), ("operator.=$", ["operator+=", "operator-="])])
def test_an_operator_is_searched_for_as_text(graph, typed, matches):
    page = graph({f"main;operator{sign}": 10 for sign in ("+", "+=", "-=", "|")})
    page.type("/" + typed)
    assert page.matches() == matches


def test_a_search_in_a_difference_gives_each_sides_share(graph, project):
    project.write("base.folded", fold({"main;parse;parse": 100, "main;emit": 300}))
    page = graph({"main;parse;parse": 300, "main;emit": 200}, "--diff", "base.folded")
    page.type("/parse")
    assert page.text_of("matched") == "25.00% of base, 60.00% of head"


def test_keys_alone_walk_zoom_and_reach_matches(graph):
    page = graph()
    for keys, name in ((DOWN * 2, "emit"), (RIGHT, "parse"), (DOWN, "lex"), (LEFT, "Write(int*)"),
                       (UP + RIGHT + ENTER, "parse")):
        page.type(keys)
        assert page.text_of("status").startswith(f"{name}: ")
    assert ("parse", 1) in page.widths()
    page.type("/long" + ENTER + DOWN + ENTER)
    assert "a_long_name_that_needs_room" in page.labels()


def test_on_a_phone_a_tapped_frame_keeps_its_name_and_all_text_fits(graph, browser):
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
        "width": 360, "height": 740, "deviceScaleFactor": 2, "mobile": True})
    page = graph(STACKS, "--diff", "in.folded")
    box = page.box("Write(int*)").rect
    for kind, points in (("touchStart", [{"x": box["x"] + 9, "y": box["y"] + 8}]),
                         ("touchEnd", [])):
        browser.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    wait_until(lambda: page.text_of("status").startswith("Write(int*): 590"), 20)
    assert browser.execute_script(
        "return [...document.querySelectorAll('#status, .note, #search')].every((each) =>"
        " each.getBoundingClientRect().right <= 360 && each.scrollHeight <= each.clientHeight + 1)")


def luminance(color):
    parts = [int(part) / 255 for part in re.findall(r"\d+", color)[:3]]
    linear = [part / 12.92 if part < 0.04 else ((part + 0.055) / 1.055) ** 2.4 for part in parts]
    return 0.05 + sum(weight * part for weight, part in zip((0.2126, 0.7152, 0.0722), linear))


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_labels_are_legible_in_either_scheme(graph, project, browser, scheme):
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {
        "features": [{"name": "prefers-color-scheme", "value": scheme}]})
    project.write("base.folded", fold({"main;parse": 1000, "main;emit": 3000}))
    page = graph({"main;parse": 3000, "main;emit": 1000}, "--diff", "base.folded")
    paper, note, label = (luminance(color) for color in browser.execute_script(
        "return ['#paper', '.note', '#frames text'].map("
        "(each) => getComputedStyle(document.querySelector(each)).fill)"))
    assert (paper < note) == (scheme == "dark") and max(paper / note, note / paper) > 4.5
    assert min(luminance(frame["color"]) for frame in page.frames()) > 4.5 * label


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_plot_over_time_is_legible_in_either_scheme(project, browser, scheme):
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {
        "features": [{"name": "prefers-color-scheme", "value": scheme}]})
    project.benchreg("stat", "-I", 20, "-o", "plot.svg", "--", "true")
    browser.get((project.path / "plot.svg").as_uri())
    paper, label = (luminance(color) for color in browser.execute_script(
        "return ['#paper', 'text'].map("
        "(each) => getComputedStyle(document.querySelector(each)).fill)"))
    assert (paper < label) == (scheme == "dark") and max(paper / label, label / paper) > 4.5
