"""GitHub on loopback: one repository, served by git itself, and the documented API for its pull
requests and their comments."""

import base64
import json
import re
import subprocess
import threading
import time
from collections import namedtuple
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

REPOSITORY = "owner/project"
BOT = "github-actions[bot]"
Token = namedtuple("Token", "secret login writes")
WORKFLOW = Token("ghs_workflow0token0that0writes", BOT, True)
READ_ONLY = Token("ghs_workflow0token0that0reads", BOT, False)
PERSONAL = Token("ghp_personal0token0of0a0robot", "robot", True)
Call = namedtuple("Call", "method path time")
FORBIDDEN = {"message": "Resource not accessible by integration"}


def basic(token):
    return base64.b64encode(f"x-access-token:{token.secret}".encode()).decode()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.url = urlsplit(self.path)
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        offered = self.headers.get_all("Authorization", [])
        tokens = [token for token in (WORKFLOW, READ_ONLY, PERSONAL) if offered
                  and offered[0].split()[-1] in (token.secret, basic(token))]
        if len(offered) > 1:
            self.answer(400, {"message": "Duplicate header: Authorization"})
        elif not tokens:
            self.answer(401, {"message": "Bad credentials"})
        elif self.url.path.startswith(f"/{REPOSITORY}/"):
            self.serve_git(tokens[0])
        else:
            self.serve_api(tokens[0])

    do_POST = do_PATCH = do_GET

    def send(self, status, body, headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def answer(self, status, value, headers=None):
        self.send(status, json.dumps(value).encode(), headers or {})

    def serve_git(self, token):
        if "git-receive-pack" in self.path and not token.writes:
            return self.answer(403, FORBIDDEN)
        if self.url.path.endswith("git-receive-pack"):
            self.server.before_push()
        output = subprocess.run(["git", "http-backend"], input=self.body, capture_output=True, env={
            **self.server.env, "GIT_PROJECT_ROOT": str(self.server.root), "REMOTE_USER": "job",
            "GIT_HTTP_EXPORT_ALL": "1", "REQUEST_METHOD": self.command,
            "PATH_INFO": self.url.path, "QUERY_STRING": self.url.query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", "")}).stdout
        head, _, body = output.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        self.send(int(headers.pop("Status", "200")[:3]), body, headers)

    def serve_api(self, token):
        github = self.server
        path = self.url.path.removeprefix(f"/api/repos/{REPOSITORY}")
        github.calls.append(Call(self.command, path, time.monotonic()))
        if not self.headers.get("User-Agent"):
            return self.answer(403, {"message": "Please make sure your request has a User-Agent"})
        fault = github.take_fault(self.command)
        if fault and not fault["after_working"]:
            return self.answer(*fault["answer"])
        query = {name: values[0] for name, values in parse_qs(self.url.query).items()}
        answer = github.route(token, f"{self.command} {path}", query, json.loads(self.body or "{}"))
        self.answer(*(fault["answer"] if fault else answer))

    def log_message(self, *_):
        pass


class GitHub(ThreadingHTTPServer):
    def __init__(self, root, env):
        super().__init__(("127.0.0.1", 0), Handler)
        self.root, self.env = root, env
        self.bare = root / REPOSITORY
        subprocess.run(["git", "init", "-q", "--bare", "-b", "main", self.bare], env=env,
                       check=True)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pulls, self.comments, self.calls, self.faults = {}, [], [], []
        self.before_push = lambda: None
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def fail(self, method, status, headers=None, message="no", times=1, after_working=False):
        """The next API requests with this method get this answer."""
        self.faults += [{"method": method, "answer": (status, {"message": message}, headers),
                         "after_working": after_working}] * times

    def take_fault(self, method):
        fault = next((fault for fault in self.faults if fault["method"] == method), None)
        if fault:
            self.faults.remove(fault)
        return fault

    def add_comment(self, number, login, body):
        self.comments.append({"id": 5_000_000_000 + len(self.comments), "number": number,
                              "user": {"login": login}, "body": body})
        return self.comments[-1]

    def route(self, token, request, query, body):
        if request == "POST /api/graphql":
            return 200, {"data": {"viewer": {"login": token.login}}}
        if not request.startswith("GET"):
            if not token.writes:
                return 403, FORBIDDEN
            if len(body["body"]) > 65536:
                return 422, {"message": "Body is too long (maximum is 65536 characters)"}
        if request == "GET /pulls":
            return 200, [pull for pull in self.pulls.values() if pull["state"] == query["state"]
                         and pull["head"]["label"] == query["head"]]
        if found := re.fullmatch(r"GET /commits/(\w+)/pulls", request):
            return 200, [pull for pull in self.pulls.values()
                         if found[1] in (pull["head"]["sha"], pull["merge_commit_sha"])]
        if (found := re.fullmatch(r"GET /pulls/(\d+)", request)) and int(found[1]) in self.pulls:
            return 200, self.pulls[int(found[1])]
        if found := re.fullmatch(r"GET /issues/(\d+)/comments", request):
            return self.page_of_comments(int(found[1]), query)
        if found := re.fullmatch(r"POST /issues/(\d+)/comments", request):
            return 201, self.add_comment(int(found[1]), token.login, body["body"])
        if found := re.fullmatch(r"PATCH /issues/comments/(\d+)", request):
            # Write access lets one edit anybody's comment.
            for comment in self.comments:
                if comment["id"] == int(found[1]):
                    comment["body"] = body["body"]
                    return 200, comment
        return 404, {"message": "Not Found"}

    def page_of_comments(self, number, query):
        size, page = min(100, int(query.get("per_page", 30))), int(query.get("page", 1))
        comments = [comment for comment in self.comments if comment["number"] == number]
        address = f"{self.url}/api/repos/{REPOSITORY}/issues/{number}/comments?per_page={size}"
        links = [f'<{address}&page={page + step}>; rel="{name}"' for name, step, there
                 in (("prev", -1, page > 1), ("next", 1, page * size < len(comments))) if there]
        return 200, comments[(page - 1) * size:page * size], {"Link": ", ".join(links)}
