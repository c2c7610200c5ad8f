"""What the Action says of why a pull request regressed: in its comment, and on its lines."""

import os
import re
from urllib.parse import unquote

import pytest

from support import counted
from support.checkout import NO_TOKEN

PROGRAM = """\
#include <stdlib.h>
#include <string.h>
volatile unsigned long sink;
const char glyphs[{table}] = {{1}};

__attribute__((noinline)) void checksum(void)
{{
    for (long i = 0; i < {turns}; i++) sink += i;
}}

__attribute__((noinline)) char *load_cache(void)
{{
    char *cache = malloc({bytes});
    for (long i = 0; i < {bytes}; i += 4096) cache[i] = 1;
    return cache;
}}

int main(int count, char **words)
{{
    checksum();
    sink += (unsigned long)load_cache()[count] + (unsigned long)glyphs[count];
}}
"""


def marks_in(job):
    return [(unquote(file), int(line), unquote(message)) for file, line, message in re.findall(
        r"^::warning title=benchreg,file=([^,:]*),line=(\d+)::(.*)", job.log, re.MULTILINE)]


@pytest.mark.slow
def test_three_regressions_get_three_answers_in_a_comment_that_fits_a_screen(site):
    site.project.config({"name": "bench", "command": "./app", "runs": 10, "layouts": "off",
                         "thresholds": {"wall_time": "off", "instructions": "off"}},
                        build="cc -O1 -g -o app app.c", sizes=["app"])
    site.project.commit({"app.c": PROGRAM.format(table=100, turns=2_000_000, bytes=1_000_000)})
    site.push()
    site.switch("topic", "main")
    site.project.commit({"app.c": PROGRAM.format(table=50_000, turns=90_000_000, bytes=4_000_000)})
    del site.inputs["explain"]
    job = site.job(site.pull_request(), status=1)
    shown = re.sub(r"<details>.*?</details>", "", site.comment, flags=re.DOTALL).replace("\\", "")
    answers = {(row[0], row[1].split(",")[0]): row[2:] for row in (
        [cell.strip() for cell in line.split("|")[1:-1]] for line in shown.splitlines())
        if len(row) == 6}
    assert answers["bench", "cpu_time"][0::2] == ["checksum", "app.c:8"]
    assert answers["bench", "max_rss"][0::2] == ["load_cache", "app.c:13"]
    assert answers["app", "size"][0::2] == ["glyphs", "app.c:4"]
    assert len([line for line in shown.splitlines() if line]) <= 30, shown
    assert {("app.c", 8), ("app.c", 13), ("app.c", 4)} <= {mark[:2] for mark in marks_in(job)}


@pytest.mark.slow
def test_a_mark_is_on_the_pull_requests_own_line_and_its_names_stay_text(site):
    name = "a,line=1::b %0A.c"
    counted.configure(site.project, name)
    counted.commit_steps(site.project, 100, file=name)
    site.project.git("branch", "fork")
    site.project.commit({name: counted.source(100, above="// 1\n// 2\n// 3")})
    site.push()
    site.switch("topic", "fork")
    site.project.write("not/checked-out", "but in the diff")
    counted.commit_steps(site.project, 200, file=name)
    del site.inputs["explain"]
    # Both diffs need files that this clone lacks. As in a container, it is another user's.
    job = site.run(site.pull_request(), status=1, steps=[
        {"uses": "actions/checkout@v6", "with": {"sparse-checkout": "kept", **NO_TOKEN}},
        {"shell": "bash", "run": "true" if os.geteuid() else "chown -R 65534 ."},
        {"uses": "OWNER/benchreg@main", "with": {}}])
    ((file, line, message),) = marks_in(job)
    assert (file, line) == (name, counted.LOOP_LINE)
    assert message.endswith("walk, changed here, calls leaf (+100)")
