"""Enough of the GitHub Actions runner to run action.yml and the example workflows. Every `run` is
real. GitHub's own actions (checkout, cache and artifacts) are imitated in folders."""

import fnmatch
import json
import re
import shutil
import subprocess
import tempfile
from collections import namedtuple
from pathlib import Path
from urllib.parse import unquote

import yaml

from support.checkout import Checkout
from support.forge import REPOSITORY

Command = namedtuple("Command", "name message")
STEP_FILES = ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY", "GITHUB_ENV", "GITHUB_PATH")
OPERATORS = {"&&": "and", "||": "or", "!": "not "}


def look_up(context, path):
    for key in path.split("."):
        context = context.get(key, "") if isinstance(context, dict) else ""
    return context


def evaluate(expression, context):
    def translate(match):
        word = match[0]
        if word[0] == "'":
            return word
        return OPERATORS.get(word) or repr(look_up(context, word))

    return eval(re.sub(r"'[^']*'|&&|\|\||!(?!=)|[a-z][\w.-]*(?:\(\))?", translate, expression), {})


def expand(value, context):
    text = json.dumps(value) if isinstance(value, bool) else str(value)
    return re.sub(r"\$\{\{(.*?)\}\}", lambda match: str(evaluate(match[1].strip(), context)), text)


def commands_in(log):
    """What the runner would obey: :: at a line's start, or ##[ anywhere in it."""
    found = []
    for line in re.split(r"[\r\n]", log):
        if command := re.match(r"\s*::([\w-]+)(?: .*?)?::(.*)", line):
            found.append(Command(command[1], unquote(command[2])))
        elif command := re.search(r"##\[([\w-]+).*?\](.*)", line):
            found.append(Command(command[1], command[2]))
    return found


class Job:
    """One job, on a fresh machine. `site` keeps what outlives it."""

    def __init__(self, site, event, token, env=None):
        self.site, self.event, self.token = site, event, token
        self.machine = site.machine or Path(tempfile.mkdtemp(dir=site.base))
        shutil.rmtree(self.machine, ignore_errors=True)
        self.workspace = self.machine / "workspace"
        # The same path in every job, as on hosted runners, is imitated by the cache's relative().
        self.temp = self.machine / "temp"
        for folder in (self.workspace, self.temp):
            folder.mkdir(parents=True)
        (self.temp / "event.json").write_text(json.dumps(event.payload))
        number = event.payload.get("number")
        self.ref = f"refs/pull/{number}/merge" if number else event.payload.get("ref",
                                                                                "refs/heads/main")
        url = site.github.url
        self.env = {
            **site.project.env, "XDG_CACHE_HOME": str(self.machine / "cache"), "CI": "true",
            "GITHUB_ACTIONS": "true", "GITHUB_EVENT_NAME": event.name, "GITHUB_JOB": "bench",
            "GITHUB_EVENT_PATH": str(self.temp / "event.json"), "GITHUB_SHA": event.sha,
            "GITHUB_REPOSITORY": REPOSITORY, "GITHUB_RUN_ID": str(event.run),
            "GITHUB_SERVER_URL": url, "GITHUB_API_URL": f"{url}/api",
            "GITHUB_GRAPHQL_URL": f"{url}/api/graphql", "GITHUB_WORKSPACE": str(self.workspace),
            "RUNNER_TEMP": str(self.temp), "RUNNER_OS": "Linux", "RUNNER_ARCH": "X64",
            "RUNNER_ENVIRONMENT": "github-hosted", **(env or {})}
        self.log = self.summary = ""
        self.outputs, self.status = {}, None

    def __repr__(self):
        return f"status {self.status}, outputs {self.outputs}\n{self.log[-5000:]}"

    def annotations(self, level):
        return [command.message for command in commands_in(self.log) if command.name == level]

    @property
    def result(self):
        return json.loads(Path(self.outputs["result"]).read_text())

    def run(self, steps, **contexts):
        self.status, _ = self.run_steps(steps, contexts)
        return self

    def run_steps(self, steps, contexts):
        """Gives the status of the first step that failed, and the contexts at the end."""
        github = {"token": self.token.secret, "event": self.event.payload, "repository": REPOSITORY}
        context = {"github": github, "steps": {}, "cancelled()": False, **contexts}
        status = 0
        for step in steps:
            condition = re.sub(r"^\$\{\{|\}\}$", "", step.get("if", "'yes'")).strip()
            if (status and "cancelled()" not in condition) or not evaluate(condition, context):
                continue
            its_status, outputs = (self.shell if "run" in step else self.use)(step, context)
            context["steps"][step.get("id")] = {"outputs": outputs or {}}
            status = status or (0 if step.get("continue-on-error") else its_status)
        return status, context

    def shell(self, step, context):
        assert step["shell"] == "bash" and "${{" not in step["run"]
        files = {name: self.machine / name for name in STEP_FILES}
        for file in files.values():
            file.write_text("")
        done = subprocess.run(
            ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
            cwd=self.workspace / expand(step.get("working-directory", "."), context),
            env={**self.env, **{name: str(path) for name, path in files.items()},
                 "GITHUB_ACTION_PATH": str(self.site.action),
                 **{name: expand(value, context) for name, value in step.get("env", {}).items()}},
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=600)
        log = done.stdout.decode(errors="replace")
        self.log += log
        assert done.returncode != 99, self
        for level in ("error", "warning", "notice"):
            assert [command.name for command in commands_in(log)].count(level) <= 10
        assert files["GITHUB_STEP_SUMMARY"].stat().st_size <= 1 << 20
        assert files["GITHUB_ENV"].read_text() == files["GITHUB_PATH"].read_text() == ""
        self.summary += files["GITHUB_STEP_SUMMARY"].read_text()
        lines = files["GITHUB_OUTPUT"].read_text().splitlines()
        return done.returncode, dict(line.split("=", 1) for line in lines)

    def use(self, step, context):
        given = {name: expand(value, context) for name, value in step.get("with", {}).items()}
        name = step["uses"].split("@")[0]
        if name in ("OWNER/benchreg", "./"):
            return self.composite({**self.site.inputs, **given}, context)
        imitation = getattr(self, re.sub("[/-]", "_", name.removeprefix("actions/")))
        return 0, imitation(**{name.replace("-", "_"): value for name, value in given.items()})

    def composite(self, given, context):
        action = yaml.safe_load((self.site.action / "action.yml").read_text())
        assert set(given) <= set(action["inputs"])
        inputs = {name: given.get(name, expand(about.get("default", ""), context))
                  for name, about in action["inputs"].items()}
        status, context = self.run_steps(action["runs"]["steps"], {"inputs": inputs})
        self.outputs = {name: expand(about["value"], context)
                        for name, about in action["outputs"].items()}
        return status, self.outputs

    def checkout(self, **inputs):
        Checkout(self, **inputs).run()

    def relative(self, path):
        return str(Path(path).relative_to(self.machine))

    def cache_restore(self, path, key, restore_keys=None):
        """A job reads the caches of its own ref and of the default branch, and writes its own."""
        for (ref, saved_path, saved_key), folder in reversed(self.site.caches.items()):
            if (ref in (self.ref, "refs/heads/main") and saved_path == self.relative(path)
                    and saved_key.startswith(restore_keys or key)):
                shutil.copytree(folder, path, dirs_exist_ok=True)
                return {"cache-hit": json.dumps(saved_key == key)}

    def cache_save(self, path, key):
        assert (self.ref, self.relative(path), key) not in self.site.caches and "," not in key
        self.site.caches[self.ref, self.relative(path), key] = self.site.keep(path)

    def upload_artifact(self, name, path, overwrite="false"):
        artifacts = self.site.artifacts.setdefault(self.event.run, {})
        assert not re.search(r'["\\/:<>|*?\r\n]', name)
        assert overwrite == "true" or name not in artifacts
        artifacts[name] = self.site.keep(path)

    def upload_pages_artifact(self, path):
        self.upload_artifact("github-pages", path)

    def download_artifact(self, pattern, path, merge_multiple, run_id=None, github_token=None):
        assert merge_multiple == "true" and bool(run_id) == bool(github_token)
        for name, folder in self.site.artifacts.get(int(run_id or self.event.run), {}).items():
            if fnmatch.fnmatch(name, pattern):
                shutil.copytree(folder, path, dirs_exist_ok=True, symlinks=True)
