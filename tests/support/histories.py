"""Made-up histories, as result documents. As a module, it prints the values in docs/report.png."""

import hashlib
import json
import random
from datetime import datetime, timedelta

UNITS = {"cpu_time": "s", "wall_time": "s", "user_time": "s", "max_rss": "bytes"}


def hash_of(commit):
    return hashlib.sha1(str(commit).encode()).hexdigest()


class History:
    def __init__(self, length, suite="suite"):
        self.length, self.suite = length, suite
        self.hashes = [hash_of(commit) for commit in range(length)]
        self.subjects = [f"Change {commit}" for commit in range(length)]
        self.random = random.Random(1)
        self.results = {}
        self.acceptances = []

    def benchmark(self, commit, machine, name):
        return self.results.setdefault((commit, machine), {}).setdefault(
            name, {"name": name, "definition": "first", "status": "ok", "metrics": {}})

    def put(self, name, commit, samples, metric="cpu_time", machine="desk", **fields):
        self.benchmark(commit, machine, name)["metrics"][metric] = {
            "status": "ok", "unit": UNITS.get(metric, "count"), "meter": "rusage", "mode": "solo",
            "samples": samples, **fields}

    def add(self, name, level, steps=None, noise=0.002, commits=None, **keys):
        """`steps` gives the factor by which a commit changes the level."""
        for commit in range(self.length):
            level *= (steps or {}).get(commit, 1)
            if commits is None or commit in commits:
                centre = self.random.gauss(level, level * noise)
                self.put(name, commit, [self.random.gauss(centre, 1.5 * level * noise)
                                        for _ in range(7)], **keys)

    def fail(self, name, commits, machine="desk", status="failed"):
        for commit in commits:
            self.benchmark(commit, machine, name).update(status=status, reason="no", metrics={})

    def accept(self, name, commit, reason):
        self.acceptances.append({"benchmark": name, "commit": self.hashes[commit], "reason": reason,
                                 "revision": 1})

    def run(self, commit, machine):
        started = datetime(2024, 1, 8) + timedelta(hours=7 * commit)
        name = hash_of((self.suite, commit, machine))
        return {"id": name, "sitting": name, "suite": self.suite, "commit": self.hashes[commit],
                "parents": self.hashes[commit - 1:commit], "subject": self.subjects[commit],
                "dirty": False, "started": f"{started.isoformat()}Z",
                "machine": {"name": machine, "fingerprint": hash_of(machine)},
                "benchmarks": list(self.results[commit, machine].values())}

    def document(self):
        return json.dumps({"schema": 1, "runs": [self.run(*key) for key in sorted(self.results)],
                           "acceptances": self.acceptances})

    def store(self, project):
        path = project.outside / "history.json"
        path.write_text(self.document())
        project.benchreg("merge", path)


def example():
    history = History(320, "example")
    for commit, subject in {96: "Reuse the token buffer", 171: "Check bounds in the decoder",
                            238: "Normalise keys while parsing", 281: "Keep source spans"}.items():
        history.subjects[commit] = subject
    for machine, pace, noise, every in (("ci-x86", 1, 0.005, 1), ("pi-4", 6.3, 0.003, 4)):
        keys = {"machine": machine, "noise": noise, "commits": range(every - 1, 320, every)}
        for name, level, steps in (("parse-json", 0.182, {96: 0.94, 238: 1.1 + pace / 150}),
                                   ("decode-png", 0.047, {171: 1.045} if every == 1 else {}),
                                   ("render-page", 0.61, {}), ("start-up", 0.0121, {})):
            history.add(name, level * pace, steps, **keys)
            history.add(name, level * pace * 1.02, steps, metric="wall_time", **keys)
            history.add(name, 48e6, metric="max_rss", **keys)
    history.fail("parse-json", range(150, 158), "ci-x86")
    history.accept("decode-png", 171, "The checks close a security hole")
    return history


if __name__ == "__main__":
    print(example().document())
