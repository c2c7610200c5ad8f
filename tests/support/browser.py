"""Headless Chromium, which can reach no host."""

import shutil
from contextlib import contextmanager

import pytest


@contextmanager
def chromium(width=1280, height=800, logs_requests=False):
    webdriver = pytest.importorskip("selenium.webdriver", reason="install python3-selenium")
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        pytest.skip("install chromium and chromium-driver")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    # Its sandbox cannot start as root or in most containers, and it sees only our own files.
    for flag in ("headless", "no-sandbox", "disable-dev-shm-usage", "disable-gpu",
                 "disable-background-networking", "no-proxy-server",
                 "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
                 f"window-size={width},{height}"):
        options.add_argument(f"--{flag}")
    logs = ("browser", "performance") if logs_requests else ("browser",)
    options.set_capability("goog:loggingPrefs", dict.fromkeys(logs, "ALL"))
    service = webdriver.chrome.service.Service(shutil.which("chromedriver"))
    with webdriver.Chrome(service=service, options=options) as driver:
        yield driver
