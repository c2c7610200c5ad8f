"""A webhook receiver and an HTTP proxy, both on loopback."""

import json
import select
import socket
import ssl
import struct
import subprocess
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
    status: object = None

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def id(self):
        return self.headers["webhook-id"]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        receiver = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, headers = receiver.replies.pop(0) if receiver.replies else (200, {})
        receiver.requests.append(Request(self.path, self.headers, body, time.monotonic(), status))
        if status in ("hang", "slow"):
            receiver.closing.wait(None if status == "hang" else 0.3)
        if status == "reset":
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.rfile.close()
            self.connection.close()
        if status in ("hang", "drop", "reset"):
            return
        echo = f"you asked for {self.path}".encode()
        self.send_response_only(200 if status in ("slow", "endless") else status)
        length = 1 << 40 if status == "endless" else len(echo)
        for name, value in {"Content-Length": length, **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(echo)
        while status == "endless" and not receiver.closing.wait(0.05):
            self.wfile.write(echo)

    do_GET = do_POST

    def log_message(self, *_):
        pass


class LoopbackServer(ThreadingHTTPServer):
    def __init__(self, handler, certificate=None):
        super().__init__(("127.0.0.1", 0), handler)
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self.socket = context.wrap_socket(self.socket, server_side=True,
                                              do_handshake_on_connect=False)
        self.requests, self.replies = [], []
        self.closing = threading.Event()
        self.origin = f"http{'s' if certificate else ''}://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def reply(self, status, headers=None, times=1):
        """Queues a status, "drop", "reset" or "hang"; or "slow" or "endless", which are 200s.
        When the queue is empty, the answer is 200."""
        self.replies += [(status, headers or {})] * times

    def handle_error(self, *_):
        """Clients here hang up on purpose."""

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class Receiver(LoopbackServer):
    def __init__(self, certificate=None):
        super().__init__(Handler, certificate)
        self.url = f"{self.origin}/{TOKEN}"

    @property
    def delivered(self):
        return [request for request in self.requests if request.status in (200, "slow", "endless")]


class ProxyHandler(BaseHTTPRequestHandler):
    def relay(self, first=b""):
        with socket.create_connection(("127.0.0.1", self.server.target.server_port)) as onward:
            onward.sendall(first)
            other = {onward: self.connection, self.connection: onward}
            while True:
                for source in select.select(list(other), [], [])[0]:
                    chunk = source.recv(1 << 16)
                    if not chunk:
                        return
                    other[source].sendall(chunk)

    def do_CONNECT(self):
        self.server.requests.append(Request(self.path, self.headers, b"", time.monotonic()))
        status, _ = self.server.replies.pop(0) if self.server.replies else (200, {})
        self.send_response_only(status)
        self.end_headers()
        if status == 200:
            self.relay()

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.requests.append(Request(self.path, self.headers, body, time.monotonic()))
        path = "/" + self.path.split("/", 3)[3]
        fields = "".join(f"{name}: {value}\r\n" for name, value in self.headers.items())
        self.relay(f"POST {path} HTTP/1.0\r\n{fields}\r\n".encode() + body)


class Proxy(LoopbackServer):
    """Whatever it is asked for, it connects only to `target`."""

    def __init__(self, target, certificate=None):
        self.target = target
        super().__init__(ProxyHandler, certificate)


class Authority:
    """A private CA. `file` and `folder` hold its certificate as OpenSSL looks for it."""

    def __init__(self, base):
        self.base, self.folder = base, base / "trusted"
        self.folder.mkdir()
        self.file = self.folder / "ca.pem"
        self.request("-subj", "/CN=test CA", "-keyout", base / "ca.key", "-out", self.file)
        subprocess.run(["openssl", "rehash", self.folder], check=True)

    @staticmethod
    def request(*arguments):
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                        "ec_paramgen_curve:prime256v1", "-nodes", "-days", "2", *arguments],
                       check=True, capture_output=True)

    def issue(self, name):
        """A file with a key and a certificate, for a name such as IP:127.0.0.1."""
        key, certificate = self.base / f"{name}.key", self.base / f"{name}.pem"
        self.request("-subj", "/CN=server", "-CA", self.file, "-CAkey", self.base / "ca.key",
                     "-addext", f"subjectAltName={name}", "-addext", "basicConstraints=CA:FALSE",
                     "-keyout", key, "-out", certificate)
        certificate.write_text(certificate.read_text() + key.read_text())
        return certificate
