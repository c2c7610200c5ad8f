"""Flame graphs in a real browser, with real clicks and keys."""

import pytest

from support.browser import chromium
from support.flames import HOSTILE, fold

STACKS = {"main;parse;lex": 300, "main;parse;parse;lex": 100, "main;emit;Write(int*)": 590,
          "main;rare;a_long_name_that_needs_room": 10}
ESCAPE = "\ue00c"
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
