"""How long the history's page takes to open."""

import importlib.util
import shutil
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from bench.lab import Lab, Line
from bench.scale import BENCHMARKS, long_history

OPENINGS = 5
BROWSER_START_S = 3  # it goes on starting for a while after it first answers
# It answers once the changes are listed, every chart in the window is drawn, and that is painted.
UNTIL_DRAWN = """
    const done = arguments[0];
    const inWindow = (chart) => chart.getBoundingClientRect().top < innerHeight;
    (function look() {
        const charts = [...document.querySelectorAll(".chart")].filter(inWindow);
        if (charts.length && charts.every((chart) => chart.querySelector("canvas")))
            requestAnimationFrame(() => setTimeout(done));
        else
            requestAnimationFrame(look);
    })()"""


def seconds_to_open(page: Path, driver: str) -> float:
    """In a browser that has just started, and so has cached nothing."""
    webdriver = importlib.import_module("selenium.webdriver")  # no other row needs it
    options = webdriver.ChromeOptions()
    for flag in ("headless", "no-sandbox", "disable-dev-shm-usage", "disable-gpu",
                 "disable-background-networking", "no-proxy-server", "window-size=1400,1000",
                 "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"):
        options.add_argument(f"--{flag}")
    service = webdriver.chrome.service.Service(driver)
    with webdriver.Chrome(service=service, options=options) as browser:
        browser.get("about:blank")
        time.sleep(BROWSER_START_S)
        began = time.perf_counter()
        browser.get(page.as_uri())
        browser.execute_async_script(UNTIL_DRAWN)
        return time.perf_counter() - began


def report_opening(lab: Lab) -> Iterator[Line]:
    driver = shutil.which("chromedriver")
    if not driver or not importlib.util.find_spec("selenium"):
        raise SystemExit("the report row needs chromium, chromium-driver and python3-selenium")
    for commits in (1_000, 10_000):
        tools = long_history(lab.tools, commits)
        page = tools.folder / "report.html"
        tools.run([str(tools.benchreg), "report", "-o", str(page)])
        times = [seconds_to_open(page, driver) for _ in range(min(lab.trials, OPENINGS))]
        median = statistics.median(times)
        megabytes = page.stat().st_size / 1e6
        yield Line(f"Opening the report of {commits:,} commits of {BENCHMARKS} benchmarks",
                   "under 2 s",
                   f"{median:.2f} s (slowest {max(times):.2f} s); {megabytes:.1f} MB",
                   "", median < 2)
