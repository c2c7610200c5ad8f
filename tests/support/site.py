"""A team's repository on GitHub: what they do to it, and the jobs that this starts."""

import copy
import itertools
import shutil
import tempfile
from collections import namedtuple
from pathlib import Path

import yaml

from support import BENCHREG, ROOT
from support.forge import REPOSITORY, basic
from support.github import WORKFLOW
from support.runner import Job
from support.suites import commit_size, sized

Event = namedtuple("Event", "name sha payload run")
NO_COMMIT = "0" * 40


def example(name):
    return yaml.safe_load((ROOT / "configs/ci" / name).read_text())


class Site:
    def __init__(self, project, github):
        self.project, self.github, self.base = project, github, project.outside
        self.action = ROOT
        self.machine = None  # a folder, for jobs that must all have the same paths
        self.inputs = {"program": str(BENCHREG), "explain": "false"}
        self.caches, self.artifacts, self.tips = {}, {}, {}
        self.runs = itertools.count(1000)
        project.config(sized())

    def keep(self, folder):
        return Path(shutil.copytree(folder, tempfile.mkdtemp(dir=self.base), dirs_exist_ok=True))

    def commit(self, size, message="change"):
        return commit_size(self.project, size, message=message)

    def switch(self, branch, start=None):
        self.project.git("switch", "-q", *(["-C", branch, start] if start else [branch]))

    def event(self, name, sha, **payload):
        repository = {"full_name": REPOSITORY, "default_branch": "main"}
        return Event(name, sha, {"repository": repository, **copy.deepcopy(payload)},
                     next(self.runs))

    def send(self, ref):
        self.project.git("push", "-q", self.github.bare, f"+HEAD:{ref}")
        return self.project.git("rev-parse", "HEAD")

    def push(self, branch="main", forced=False):
        before, self.tips[branch] = self.tips.get(branch), self.send(f"refs/heads/{branch}")
        return self.event("push", self.tips[branch], ref=f"refs/heads/{branch}", forced=forced,
                          before=before or NO_COMMIT, after=self.tips[branch], deleted=False)

    def pull_request(self, number=7, source=REPOSITORY, labels=(), branch="topic"):
        """Opens or updates one from the checked-out commit, and makes its trial merge."""
        head = self.send(f"refs/pull/{number}/head")
        git = self.project.git
        tree = git("merge-tree", "--write-tree", self.tips["main"], head)
        merge = git("commit-tree", "-p", self.tips["main"], "-p", head, "-m", "Merge", tree)
        git("push", "-q", self.github.bare, f"+{merge}:refs/pull/{number}/merge")
        self.github.pulls[number] = pull = {
            "number": number, "state": "open", "merge_commit_sha": merge,
            "labels": [{"name": label} for label in labels],
            "base": {"sha": self.tips["main"], "ref": "main"},
            "head": {"sha": head, "ref": branch, "label": f"{source.split('/')[0]}:{branch}",
                     "repo": {"full_name": source}}}
        return self.event("pull_request", merge, number=number, pull_request=pull)

    def propose(self, size, message="change", **options):
        """A main branch at size 100, and a pull request that changes it."""
        self.commit(100)
        self.push()
        self.switch("topic", "main")
        self.commit(size, message)
        return self.pull_request(**options)

    def after(self, event):
        """The workflow_run event at the end of a pull request's run."""
        head = event.payload["pull_request"]["head"]
        return self.event("workflow_run", self.tips["main"], workflow_run={
            "id": event.run, "event": event.name, "head_sha": head["sha"], "pull_requests": [],
            "head_branch": head["ref"], "head_repository": head["repo"]})

    def run(self, event, steps, status=0, token=WORKFLOW, env=None, **contexts):
        job = Job(self, event, token, env).run(steps, **contexts)
        assert job.status == status, job
        return job

    def job(self, event, status=0, token=WORKFLOW, env=None, checkout=None, **inputs):
        """A checkout and then the Action, as in the shortest workflow."""
        given = {name.replace("_", "-"): value for name, value in inputs.items()}
        return self.run(event, [{"uses": "actions/checkout@v6", "with": checkout or {}},
                                {"uses": "OWNER/benchreg@main", "with": given}], status, token, env)

    @property
    def comment(self):
        (only,) = self.github.comments
        return only["body"]

    def stored(self, branch="benchreg-data"):
        """The commits that have a result on the data branch."""
        folder = Path(tempfile.mkdtemp(dir=self.base))
        self.project.git("clone", "-q", "-b", branch, self.github.bare, folder)
        self.project.benchreg("merge", "--db", "all.db", *folder.glob("results/*/*.json"),
                              cwd=folder)
        runs = self.project.benchreg("export", "--db", "all.db", cwd=folder).json["runs"]
        return {run["commit"] for run in runs}


def sizes_in(job):
    (row,) = [row for row in job.result["comparisons"] if row["metric"] == "size"]
    return row["base"], row["head"]


def check_measured(job, sizes):
    """It measured these, with no complaint, and left the token nowhere."""
    assert sizes_in(job) == sizes and job.annotations("warning") == []
    for path in job.machine.rglob("*"):
        content = path.read_bytes() if path.is_file() else b""
        assert WORKFLOW.secret.encode() not in content and basic(WORKFLOW).encode() not in content
