"""ci/get-benchreg against a loopback server. The program and its build are stand-ins here;
tests/full/test_bundle.py has real ones."""

import functools
import hashlib
import http.server
import platform
import shutil
import subprocess
import threading

import pytest

from support import ROOT

ARCHITECTURE = {"x86_64": "x86-64", "aarch64": "arm64"}.get(platform.machine())
pytestmark = pytest.mark.skipif(not ARCHITECTURE, reason="the tests know only 64-bit bundles")

MAKE = """#!/bin/sh
for word; do case $word in DESTDIR=*) tree=${word#*=} ;; esac; done
mkdir -p "$tree/bin" && printf '#!/bin/sh\\necho built\\n' >"$tree/bin/benchreg"
chmod +x "$tree/bin/benchreg"
"""


class Release:
    def __init__(self, project):
        self.project, base = project, project.outside
        self.source, self.served, self.folder = base / "source", base / "served", base / "a folder"
        for name in ("configs/ci", "core", "stats", "adapters", "harness"):
            project.write(self.source / name / "a.c", "int a;\n")
        project.write(self.source / "Makefile", "VERSION := 1.2\n")
        shutil.copytree(ROOT / "ci", self.source / "ci")
        project.write(self.source / "ci/bundles", "")
        project.write(self.source / "ci/bootstrap", "#!/bin/sh\necho building; env\n", True)
        project.write(base / "tools/make", MAKE, True)
        project.write(base / "tools/ldd", "#!/bin/sh\n", True)
        self.served.mkdir()
        self.env = {**project.env, "PATH": f"{base}/tools:/usr/bin:/bin"}
        self.requests, self.url = [], None

    def script(self, *arguments, **env):
        return subprocess.run([self.source / "ci/get-benchreg", *arguments], text=True,
                              capture_output=True, env={**self.env, **env})

    def publish(self, made_from=None, program="echo bundled", listed=True):
        digest = self.script("--source").stdout
        name, tree = f"benchreg-1.2-{digest[:16]}-{ARCHITECTURE}.tar.gz", self.served / "top"
        self.project.write(tree / "bin/benchreg", f"#!/bin/sh\n{program}\n", True)
        self.project.write(tree / "share/benchreg/source", made_from or digest)
        self.project.shell("tar", "-C", self.served, "-czf", self.served / name, "top")
        checksum = hashlib.sha256((self.served / name).read_bytes()).hexdigest()
        (self.served / f"{name}.sha256").write_text(f"{checksum}  {name}\n")
        if listed:
            (self.source / "ci/bundles").write_text(f"{checksum} {self.url}/moved/{name}\n")
        return self.served / name

    def get(self, **env):
        done = self.script(self.folder, **env)
        assert done.returncode == 0, done.stderr
        self.said = done.stderr
        assert list(self.folder.parent.glob("a folder*")) == [self.folder]
        return done.stdout.strip(), self.project.shell(self.folder / "bin/benchreg").strip()


@pytest.fixture
def release(project):
    made = Release(project)

    class Handler(http.server.SimpleHTTPRequestHandler):
        def do_GET(self):
            made.requests.append(self.path)
            if not self.path.startswith("/moved/"):
                return super().do_GET()
            self.send_response(302)  # as GitHub does
            self.send_header("Location", made.url + self.path.removeprefix("/moved"))
            self.send_header("Content-Length", "0")
            self.end_headers()

        def log_message(self, *arguments):
            pass

    handler = functools.partial(Handler, directory=made.served)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        made.url = f"http://127.0.0.1:{server.server_port}"
        yield made
        server.shutdown()


def test_a_released_bundle_is_taken_and_then_kept_until_the_source_changes(release):
    release.publish()
    key = release.script("--key").stdout
    assert release.get() == ("bundle", "bundled")
    release.requests.clear()
    assert release.get() == ("kept", "bundled")
    (release.source / "core/a.c").write_text("int b;\n")
    assert release.get() == ("built", "built") and "no bundle was released" in release.said
    assert not release.requests and release.script("--key").stdout != key


@pytest.mark.parametrize("spoil, reason", [
    (lambda release: release.publish().unlink(), "cannot be downloaded"),
    (lambda release: release.publish().write_bytes(b"other"), "checksum"),
    (lambda release: (release.publish(), release.publish(program="true", listed=False)),
     "checksum"),
    (lambda release: release.publish(made_from="0" * 64), "another source"),
    (lambda release: release.publish(program="exit 127"), "does not start"),
], ids=["gone", "damaged", "replaced with its checksum", "another source", "older glibc"])
def test_a_bundle_that_will_not_do_is_not_used(release, spoil, reason):
    spoil(release)
    assert release.get() == ("built", "built") and reason in release.said


def test_a_mirror_takes_the_place_of_the_list(release):
    assert release.get(BENCHREG_BUNDLES=release.url)[0] == "built"
    release.publish(listed=False)
    (release.folder / "bin/benchreg").write_bytes(b"\x7fELF")
    assert release.get(BENCHREG_BUNDLES=release.url + "/") == ("bundle", "bundled")


def test_the_jobs_settings_do_not_reach_the_build(release):
    release.publish()
    settings = dict.fromkeys(["CC", "CFLAGS", "SANITIZE", "WERROR", "MAKEFLAGS", "TOKEN"], "job's")
    assert release.get(BENCHREG_BUNDLES="off", **settings)[0] == "built"
    assert "PATH=" in release.said and "job's" not in release.said and not release.requests


def test_a_folder_with_other_files_is_left_alone(release):
    release.publish()
    precious = release.project.write(release.folder / "bin/precious", "")
    assert release.script(release.folder).returncode == 2 and precious.exists()
