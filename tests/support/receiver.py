"""A webhook receiver on loopback."""

import json
import threading
import time
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOKEN = "t0ken-in-the-path"


@dataclass
class Request:
    path: str
    headers: Message
    body: bytes
    time: float

    @property
    def json(self):
        return json.loads(self.body)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        receiver = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        receiver.requests.append(Request(self.path, self.headers, body, time.monotonic()))
        status, headers = receiver.replies.pop(0) if receiver.replies else (200, {})
        if status == "hang":
            receiver.closing.wait()
        if status in ("hang", "drop"):
            return
        echo = f"you asked for {self.path}".encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(echo), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(echo)

    do_GET = do_POST

    def log_message(self, *_):
        pass


class Receiver(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.requests, self.replies = [], []
        self.closing = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/{TOKEN}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def reply(self, status, headers=None, times=1):
        """Queues a status, "drop" or "hang". When the queue is empty, the answer is 200."""
        self.replies += [(status, headers or {})] * times

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()
