"""Every reader takes a file however it was packed, encoded or handed over."""
import gzip
import json
import subprocess

import pytest

# Longer than one read, and made of surrogate pairs, so that a read ends inside a character.
NAMES = [f"{index:02}" + "\U0001d11e" * 333 for index in range(99)]
RUN = {"id": "r", "suite": "s", "commit": "c", "machine": {"name": "m"},
       "benchmarks": [{"name": name, "metrics": {"t": {"samples": [1]}}} for name in NAMES]}
DOCUMENT = json.dumps({"schema": 1, "runs": [RUN]}, ensure_ascii=False)
TABLE = "commit,benchmark,metric,value\n" + "".join(f"c,{name},t,1\n" for name in NAMES)
STACKS = "".join(f"{name} 1\n" for name in NAMES)


def give(project, content, way, *command):
    path = project.write("input", content)
    if way == "path":
        return project.benchreg(*command, path)
    with path.open("rb") as file:
        if way == "redirect":
            return project.benchreg(*command, "-", stdin=file)
        with subprocess.Popen(["cat"], stdin=file, stdout=subprocess.PIPE) as source:
            return project.benchreg(*command, "-", stdin=source.stdout)


def stored_names(project):
    (run,) = json.loads(project.benchreg("export", "--format", "json").out)["runs"]
    return sorted(benchmark["name"] for benchmark in run["benchmarks"])


@pytest.mark.parametrize("way, save", [
    ("path", lambda text: gzip.compress(text.encode("utf-8-sig"))),
    ("redirect", lambda text: ("\ufeff" + text).encode("utf-16-be")),
    ("pipe", lambda text: gzip.compress(text.encode("utf-16"))),
], ids=["gzip and a mark", "big-endian, redirected", "gzipped UTF-16, piped"])
@pytest.mark.parametrize("command, text", [
    ("merge", DOCUMENT), ("import", DOCUMENT), ("import", TABLE), ("profile", STACKS),
], ids=["merge", "import a document", "import a table", "profile"])
def test_every_reader_takes_every_form(project, command, text, way, save):
    if command == "profile":
        out = give(project, save(text), way, "profile", "--format", "folded", "--from").out
        assert out == STACKS
    else:
        give(project, save(text), way, command)
        assert stored_names(project) == NAMES


def test_a_named_encoding_leaves_a_result_document_alone(project):
    give(project, DOCUMENT.encode(), "path", "import", "--encoding", "windows-1252")
    assert stored_names(project) == NAMES


def test_a_last_letter_that_could_take_an_accent_is_kept(project):
    table = "commit,metric,value,benchmark\nc,t,1,area".encode("windows-1258")
    give(project, table, "path", "import", "--encoding", "windows-1258")
    assert stored_names(project) == ["area"]


@pytest.mark.parametrize("command", [["merge"], ["import"], ["profile", "--from"]])
def test_every_reader_refuses_a_cut_archive_and_a_pointer(project, command):
    for content, cause in ((gzip.compress(DOCUMENT.encode())[:-4], "unexpected end of file"),
                           (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull")):
        assert cause in project.benchreg(*command, project.write("input", content), status=2).err


@pytest.mark.slow
def test_the_limit_is_on_what_an_archive_unpacks_to(project):
    packed = gzip.compress(b'{"results": [') + gzip.compress(b" " * (1 << 20)) * 257
    assert "256 MiB" in project.benchreg("import", project.write("input", packed), status=2).err
