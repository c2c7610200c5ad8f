"""GitLab on loopback: the documented API for one project's merge requests and their notes, and a
runner for the example job."""

import re
import shutil
import subprocess
from string import Template
from xml.etree import ElementTree

from support import BENCHREG
from support.forge import REPOSITORY, Forge, Token
from support.site import NO_COMMIT, example
from support.suites import commit_size, sized

PROJECT, FORK = "41", "42"
JOB = Token("glcbt-job0token0that0only0reads", None, False)
ACCESS = Token("glpat-project0access0token", "project_41_bot", True)


class GitLab(Forge):
    tokens = (JOB, ACCESS)
    api = f"/api/v4/projects/{PROJECT}"
    job_token_reads = False  # later versions let it read merge requests and notes

    def token_of(self, secret, user=None):
        token = super().token_of(secret)
        return None if token == JOB and user != "gitlab-ci-token" else token

    def api_token(self, headers):
        if headers.get("JOB-TOKEN") == JOB.secret:
            return JOB if self.job_token_reads else None
        return self.token_of(headers.get("PRIVATE-TOKEN"))

    def author(self, login):
        return {"author": {"username": login}}

    def route(self, token, request, query, body):
        if token == JOB and not re.match("GET /(merge_requests|repository)/", request):
            return 401, {"message": "401 Unauthorized"}
        if len(body.get("body", "")) > 1_000_000:
            return 400, {"message": "400 Bad request - Note is too long"}
        if request == "GET /api/v4/user":
            return 200, {"username": token.login}
        if found := re.fullmatch(r"GET /repository/commits/(\w+)/merge_requests", request):
            return 200, [each for each in self.pulls.values()
                         if found[1] in (each["sha"], each["merge_commit_sha"])]
        found = re.fullmatch(r"(\w+) /merge_requests/(\d+)(/notes)?(?:/(\d+))?", request)
        if not found or int(found[2]) not in self.pulls:
            return 404, {"message": "404 Not found"}
        method, number, notes = found[1], int(found[2]), self.comments_on(int(found[2]))
        if method == "GET" and not found[3]:
            return 200, self.pulls[number]
        if method == "GET":
            return self.page(request, notes[::1 if query.get("sort") == "asc" else -1], query, 20)
        if method == "POST" and not found[4]:
            return 201, self.add_comment(number, token.login, body["body"].rstrip())
        for note in notes if method == "PUT" else ():
            if note["id"] == int(found[4]) and note["author"]["username"] != token.login:
                return 403, {"message": "403 Forbidden"}
            if note["id"] == int(found[4]):
                note["body"] = body["body"].rstrip()
                return 200, note
        return 404, {"message": "404 Not found"}


class Finished:
    def __init__(self, done, folder):
        self.log, self.folder = done.stdout, folder

    @property
    def failed_tests(self):
        failures = ElementTree.parse(self.folder / "junit.xml").findall(".//failure")
        # GitLab shows the text, and not the message.
        assert all(each.text.startswith(each.get("message")) for each in failures)
        return len(failures)


class Pipelines:
    """What a team does to its project. Each deed gives the variables of the pipeline it starts."""

    def __init__(self, project, gitlab):
        self.project, self.gitlab, self.base = project, gitlab, project.outside
        self.job = example("gitlab-ci.yml")["benchreg"]
        self.machine = self.base / "machine"
        self.checkout = self.machine / "builds" / REPOSITORY
        self.caches, self.artifacts, self.tips = self.base / "caches", self.base / "artifacts", {}
        project.config(sized())

    def send(self, commit, ref, repository=None):
        self.project.git("push", "-q", repository or self.gitlab.bare, f"+{commit}:{ref}")
        return self.project.git("rev-parse", commit)

    def push(self, size=None, branch="main"):
        if size:
            commit_size(self.project, size)
        before, self.tips[branch] = self.tips.get(branch), self.send("HEAD", f"refs/heads/{branch}")
        return {"CI_PIPELINE_SOURCE": "push", "CI_COMMIT_BRANCH": branch,
                "CI_COMMIT_REF_SLUG": branch, "CI_COMMIT_SHA": self.tips[branch],
                "CI_COMMIT_BEFORE_SHA": before or NO_COMMIT}

    def merge_request(self, labels=()):
        """Opens or updates one from the checked-out commit."""
        head = self.send("HEAD", "refs/merge-requests/7/head")
        self.gitlab.pulls[7] = {"iid": 7, "sha": head, "labels": list(labels),
                                "merge_commit_sha": None}
        return {"CI_PIPELINE_SOURCE": "merge_request_event", "CI_COMMIT_REF_SLUG": "topic",
                "CI_COMMIT_SHA": head, "CI_COMMIT_BEFORE_SHA": NO_COMMIT,
                "CI_MERGE_REQUEST_IID": "7", "CI_MERGE_REQUEST_EVENT_TYPE": "detached",
                "CI_MERGE_REQUEST_PROJECT_ID": PROJECT,
                "CI_MERGE_REQUEST_SOURCE_PROJECT_ID": PROJECT,
                "CI_MERGE_REQUEST_DIFF_BASE_SHA": self.project.git("merge-base", "main", head),
                "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA": "", "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": "",
                **({"CI_MERGE_REQUEST_LABELS": ",".join(labels)} if labels else {})}

    def merged(self, variables, target, kind="merged_result", rebased=False):
        """The pipeline of its merge with `target`; a fast-forward train makes no merge commit."""
        head = variables["CI_COMMIT_SHA"]
        tree = self.project.git("merge-tree", "--write-tree", target, head)
        commit = self.project.git("commit-tree", "-p", target, *([] if rebased else ["-p", head]),
                                  "-m", "Merge", tree)
        return {**variables, "CI_MERGE_REQUEST_EVENT_TYPE": kind,
                "CI_COMMIT_SHA": self.send(commit, f"refs/merge-requests/7/{kind}"),
                "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA": head,
                "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": target}

    def propose(self, size, message="change", **options):
        """A main branch at size 100, and a merge request that changes it."""
        self.push(100)
        self.project.git("switch", "-qc", "topic")
        commit_size(self.project, size, message=message)
        return self.merge_request(**options)

    def get_sources(self, env):
        """A runner puts the job's token in the URL, or else has a helper read its variable."""
        def git(*arguments):
            self.project.git(*arguments, cwd=self.checkout, env=env)

        self.checkout.mkdir(parents=True)
        git("init", "-q", "--template=")
        url = env["CI_REPOSITORY_URL"]
        if env.get("FF_GIT_URLS_WITHOUT_TOKENS"):
            url = re.sub("//.*@", "//", url)
            git("config", f"credential.{self.gitlab.url}.username", "gitlab-ci-token")
            git("config", f"credential.{self.gitlab.url}.helper",
                '!f() { echo "password=$CI_JOB_TOKEN"; }; f')
        git("remote", "add", "origin", url)
        git("fetch", "-q", f"--depth={env.get('GIT_DEPTH', 20)}",
            (self.gitlab.root / env["CI_PROJECT_PATH"]).as_uri(), env["CI_COMMIT_SHA"])
        git("checkout", "-q", "-f", env["CI_COMMIT_SHA"])

    def variables(self, given):
        url, path = self.gitlab.url, given.get("CI_PROJECT_PATH", REPOSITORY)
        usual = {
            **self.project.env, **self.job["variables"], "PATH": f"{BENCHREG.parent}:/usr/bin:/bin",
            "XDG_CACHE_HOME": str(self.machine / "cache"), "CI": "true", "GITLAB_CI": "true",
            "CI_SERVER_URL": url, "CI_API_V4_URL": f"{url}/api/v4", "CI_PROJECT_ID": PROJECT,
            "CI_PROJECT_PATH": path, "CI_PROJECT_DIR": str(self.checkout),
            "CI_DEFAULT_BRANCH": "main", "CI_JOB_NAME": "benchreg", "CI_JOB_NAME_SLUG": "benchreg",
            "CI_JOB_URL": f"{url}/{path}/-/jobs/9", "CI_RUNNER_EXECUTABLE_ARCH": "linux/amd64",
            "CI_DISPOSABLE_ENVIRONMENT": "true", "CI_JOB_TOKEN": JOB.secret,
            "CI_REPOSITORY_URL": f"{url}/{path}.git".replace(
                "//", f"//gitlab-ci-token:{JOB.secret}@"),
            "BENCHREG_GITLAB_TOKEN": ACCESS.secret, "BENCHREG_EXPLAIN": "false"}
        return {name: value for name, value in {**usual, **given}.items() if value is not None}

    def run(self, pipeline, status=0, needs=(), **variables):
        """One job on a fresh machine. Like GitLab's zip files, the copies lose exact times."""
        def copy(source, target):
            if source.exists():
                shutil.copytree(source, target, copy_function=shutil.copy, dirs_exist_ok=True)

        env = self.variables({**pipeline, **variables})
        shutil.rmtree(self.machine, ignore_errors=True)
        self.get_sources(env)
        (cached,), (saved,) = self.job["cache"]["paths"], self.job["artifacts"]["paths"]
        cache = self.caches / Template(self.job["cache"]["key"]).substitute(
            {"CI_MERGE_REQUEST_IID": "", **env})
        copy(cache, self.checkout / cached)
        for job in needs:
            copy(job.folder, self.checkout / saved)
        done = subprocess.run(
            ["bash", "-eo", "pipefail"], cwd=self.checkout, env={}, text=True, timeout=600,
            input="\n".join([*(f"export {name}='{value}'" for name, value in env.items()),
                             *self.job["before_script"], *self.job["script"], ""]),
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        assert done.returncode == status, done.stdout[-5000:]
        shutil.rmtree(cache, ignore_errors=True)
        copy(self.checkout / cached, cache)
        job = Finished(done, self.artifacts / str(len(list(self.artifacts.glob("*")))))
        copy(self.checkout / saved, job.folder)
        return job

    @property
    def note(self):
        (only,) = self.gitlab.comments
        return only["body"]
