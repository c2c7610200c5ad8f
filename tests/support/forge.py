"""What the stand-ins for GitHub and GitLab share: repositories on loopback, served by git itself to
whoever has a token; their LFS objects; and the faults and pages of an API."""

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
Token = namedtuple("Token", "secret login writes")
Call = namedtuple("Call", "method path time")


def basic(token, user="x-access-token"):
    return base64.b64encode(f"{user}:{token.secret}".encode()).decode()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.url = urlsplit(self.path)
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if len(self.headers.get_all("Authorization", [])) > 1:
            self.answer(400, {"message": "Duplicate header: Authorization"})
        elif self.url.path.startswith("/api/"):
            self.serve_api(self.server.api_token(self.headers))
        else:
            self.serve_repository(self.server.git_token(self.headers))

    do_POST = do_PATCH = do_PUT = do_GET

    def send(self, status, body, headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def answer(self, status, value, headers=None):
        self.send(status, json.dumps(value).encode(), headers or {})

    def serve_repository(self, token):
        name, rest = re.fullmatch(r"/([^/]+/[^/]+?)(?:\.git)?(/.*)", self.url.path).groups()
        if not token:
            self.answer(401, {"message": "Bad credentials"},
                        {"WWW-Authenticate": 'Basic realm="git"'})
        elif token not in self.server.readers.get(name, [token]):
            self.answer(404, {"message": "Repository not found"})
        elif "git-receive-pack" in self.path and not token.writes:
            self.answer(403, {"message": "Write access to repository not granted"})
        elif rest.startswith("/info/lfs/"):
            self.serve_lfs(name, rest.rpartition("/")[2])
        else:
            self.serve_git(f"/{name}{rest}")

    def serve_lfs(self, name, leaf):
        if leaf != "batch":
            self.server.downloads.append(self.server.lfs[leaf])
            return self.send(200, self.server.lfs[leaf], {})
        self.answer(200, {"objects": [
            {**each, "actions": {"download": {
                "href": f"{self.server.url}/{name}/info/lfs/objects/{each['oid']}"}}}
            if isinstance(self.server.lfs[each["oid"]], bytes)
            else {**each, "error": self.server.lfs[each["oid"]]}
            for each in json.loads(self.body)["objects"]]},
            {"Content-Type": "application/vnd.git-lfs+json"})

    def serve_git(self, path):
        if path.endswith("git-receive-pack"):
            self.server.before_push()
        output = subprocess.run(["git", "-c", "uploadpack.allowFilter", "http-backend"], env={
            **self.server.env, "GIT_PROJECT_ROOT": str(self.server.root), "REMOTE_USER": "job",
            "GIT_HTTP_EXPORT_ALL": "1", "REQUEST_METHOD": self.command,
            "PATH_INFO": path, "QUERY_STRING": self.url.query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", "")},
            input=self.body, capture_output=True).stdout
        head, _, body = output.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        self.send(int(headers.pop("Status", "200")[:3]), body, headers)

    def serve_api(self, token):
        forge = self.server
        if not token:
            return self.answer(401, {"message": "Bad credentials"})
        path = self.url.path.removeprefix(forge.api)
        forge.calls.append(Call(self.command, path, time.monotonic()))
        if not self.headers.get("User-Agent"):
            return self.answer(403, {"message": "Please make sure your request has a User-Agent"})
        fault = forge.take_fault(self.command)
        if fault and not fault["after_working"]:
            return self.answer(*fault["answer"])
        query = {name: values[0] for name, values in parse_qs(self.url.query).items()}
        answer = forge.route(token, f"{self.command} {path}", query, json.loads(self.body or "{}"))
        self.answer(*(fault["answer"] if fault else answer))

    def log_message(self, *_):
        pass


class Forge(ThreadingHTTPServer):
    """A subclass has `tokens`, the path `api` of the repository, api_token() and route()."""

    def __init__(self, root, env):
        super().__init__(("127.0.0.1", 0), Handler)
        self.root, self.env = root, env
        self.bare = self.add_repository(REPOSITORY)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pulls, self.comments, self.calls, self.faults = {}, [], [], []
        self.readers = {}  # of each repository that not every token can read
        self.lfs, self.downloads = {}, []
        self.before_push = lambda: None
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def add_repository(self, name):
        subprocess.run(["git", "init", "-q", "--bare", "-b", "main", self.root / name],
                       env=self.env, check=True)
        return self.root / name

    def token_of(self, secret, user=None):
        return next((token for token in self.tokens if token.secret == secret), None)

    def git_token(self, headers):
        scheme, _, encoded = headers.get("Authorization", "").partition(" ")
        if scheme.lower() == "basic":
            user, _, secret = base64.b64decode(encoded).decode().partition(":")
            return self.token_of(secret, user)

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
                              "body": body, **self.author(login)})
        return self.comments[-1]

    def author(self, login):
        return {"user": {"login": login}}

    def comments_on(self, number):
        return [comment for comment in self.comments if comment["number"] == number]

    def page(self, request, items, query, usual_size):
        size, page = min(100, int(query.get("per_page", usual_size))), int(query.get("page", 1))
        address = f"{self.url}{self.api}{request.split()[1]}?per_page={size}"
        links = [f'<{address}&page={page + step}>; rel="{name}"' for name, step, there
                 in (("prev", -1, page > 1), ("next", 1, page * size < len(items))) if there]
        return 200, items[(page - 1) * size:page * size], {"Link": ", ".join(links)}
