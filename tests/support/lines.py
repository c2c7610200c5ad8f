"""Lines of commits, made in one git process, whose benchmark is gated on an exact size."""

import subprocess

from support.suites import sized

BROKEN, CRASHES, HANGS = "broken", "crashes", "hangs"


class Line:
    """A commit is a size, or one of the three words. Each build and run leaves its commit's number
    in a log."""

    def __init__(self, project, *more_benchmarks, timeout="10m", **suite):
        self.project = project
        self.builds_log, self.runs_log = project.outside / "builds", project.outside / "runs"
        self.hashes = []
        command = (f"cat number >> {self.runs_log}; "
                   f"if [ -e {HANGS} ]; then sleep 600; fi; [ ! -e {CRASHES} ]")
        build = f"cat number >> {self.builds_log}; [ ! -e {BROKEN} ]"
        project.git("init", "-q", "-b", "main")
        project.config(sized(command=command, timeout=timeout, runs=1), *more_benchmarks,
                       **{"build": build, **suite})

    def add(self, *commits, repository=None, branch="main", parent=None, merge=None):
        """A commit may also be a dict of files. Gives the new hashes."""
        repository = repository or self.project.path
        parent = parent or (self.hashes[-1] if self.hashes else None)
        stream = []
        for number, commit in enumerate(commits, len(self.hashes)):
            if not isinstance(commit, dict):
                commit = {"data": commit} if isinstance(commit, int) else {commit: 0, "data": 1}
            files = {name: "x" * size for name, size in commit.items()}
            files["number"] = f"{number}\n"
            message = f"commit {number}"
            stream += [f"commit refs/heads/{branch}",
                       "committer test <test@example.invalid> 1 +0000",
                       f"data {len(message)}", message, *([f"from {parent}"] if parent else []),
                       *([f"merge {merge}"] if merge else []), "deleteall"]
            for name, content in files.items():
                stream += [f"M 644 inline {name}", f"data {len(content)}", content]
            parent = None
        subprocess.run(["git", "fast-import", "--quiet", "--force"], cwd=repository, check=True,
                       env=self.project.env, input="\n".join(stream) + "\n", text=True)
        added = self.project.git("rev-list", "--reverse", "--first-parent", f"-{len(commits)}",
                                 branch, cwd=repository).split()
        self.hashes += added
        return added

    @staticmethod
    def numbers(log):
        return [int(word) for word in log.read_text().split()] if log.exists() else []

    @property
    def built(self):
        return self.numbers(self.builds_log)

    @property
    def ran(self):
        return self.numbers(self.runs_log)

    def stored(self):
        """The number of each run's commit, in the order of storing."""
        rows = self.project.sql("SELECT commit_hash FROM runs ORDER BY id")
        return [self.hashes.index(commit) for commit, in rows]
