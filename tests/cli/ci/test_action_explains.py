"""What the Action says of why a pull request regressed: in its comment, and on its lines."""

import re
from urllib.parse import unquote

from support import counted


def marks_in(job):
    return [(unquote(file), int(line), unquote(message)) for file, line, message in re.findall(
        r"^::warning title=benchreg,file=([^,:]*),line=(\d+)::(.*)", job.log, re.MULTILINE)]


def test_a_mark_is_on_the_pull_requests_own_line_and_its_names_stay_text(site):
    name = "a,line=1::b %0A.c"
    counted.configure(site.project, name)
    counted.commit_steps(site.project, 100, file=name)
    site.project.git("branch", "fork")
    site.project.commit({name: counted.source(100, above="// 1\n// 2\n// 3")})
    site.push()
    site.switch("topic", "fork")
    counted.commit_steps(site.project, 200, file=name)
    del site.inputs["explain"]
    ((file, line, message),) = marks_in(site.job(site.pull_request(), status=1))
    assert (file, line) == (name, counted.LOOP_LINE)
    assert message.endswith("walk, changed here, calls leaf (+100)")
