"""What this machine lets a test count."""

import json
import subprocess
from functools import cache

import pytest

from support import BENCHREG


@cache
def counts(event):
    listed = subprocess.run([BENCHREG, "events", "--format", "json", event], check=True,
                            capture_output=True).stdout
    return any(row["name"] == event and row["meter"] == "perf"
               for row in json.loads(listed)["events"])


def need(event):
    if not counts(event):
        pytest.skip(f"this user cannot open a counter for {event} here")
