"""`watch --once` in the guest, as a user with no privileges, on a board whose clock says 1970."""

import json

import pytest
from guest import Guest, as_nobody, paranoid

TURNS = 1_000_000
# The emulator's times say nothing, so instructions alone are gated.
CONFIG = ("{runs: 6, thresholds: {cpu_time: off, wall_time: off, max_rss: off}, "
          "benchmarks: [{name: loop, command: ./program}]}")


def commit(program):
    return f"cp /bin/{program} program; git add .; git commit -q --allow-empty -m {program}"


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    guest = Guest(tmp_path_factory.mktemp("guest"))
    guest.add_git()
    (guest.root / "bin/git-upload-pack").symlink_to("git")
    guest.add_loop("loop", TURNS)
    guest.add_loop("longer", TURNS * 102 // 100)
    pushes = "; ".join(commit(program) for program in ("loop", "longer", "longer"))
    steps = {
        "clone": f"git init -q origin; cd origin; echo '{CONFIG}' >benchreg.yaml; "
                 f"{commit('loop')}; git clone -q . ../board",
        "first": "cd board; benchreg watch --once",
        "push": f"cd origin; {pushes}; git rev-parse HEAD~1",
        "second": "cd board; benchreg watch --once --publish-folder ../results",
        "again": "cd board; benchreg watch --once --format json",
        "published": "grep -q '<html' board/.benchreg/report.html && cat results/*.json",
    }
    return guest.run({"clock": f"date -s @1000; {paranoid(2)}",
                      **{name: as_nobody(script) for name, script in steps.items()}})


def test_the_culprit_is_named_by_its_instructions(seen):
    assert [seen[step].status for step in ("first", "second", "again")] == [0, 1, 0], seen
    (watcher,) = seen["again"].json["watchers"]
    (step,) = watcher["steps"]
    assert (step["culprit"], step["metric"]) == (seen["push"].out.strip(), "instructions")
    assert step["change"] == pytest.approx(0.02, abs=1e-6)
    assert (watcher["backlog"], watcher["last_error"]) == (0, None)
    assert watcher["last_success"].startswith("1970")


def test_every_commit_is_published_once(seen):
    commits = [run["commit"] for run in json.loads(seen["published"].out)["runs"]]
    assert len(commits) == len(set(commits)) == 4
