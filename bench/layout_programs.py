"""Real libraries in small repositories, whose commits move code and may add work."""

import json
import random
import re
import statistics
import subprocess
from dataclasses import dataclass
from pathlib import Path

from bench.tools import Tools

SOURCES = Path(__file__).parent / "programs"
BATCHES, RUN_S = 50, 0.1
PLACES = ("in front", "between objects", "within an object")


@dataclass
class Revision:
    """`spare` is the size of a function that never runs, and `message` a string in it."""
    spare: int
    batches: int = BATCHES
    message: str = "unused"
    stride: int = 1


def shell(script: str, folder: Path) -> str:
    return subprocess.run(["sh", "-ec", script], cwd=folder, check=True, text=True,
                          stdout=subprocess.PIPE).stdout.strip()


class Program:
    """A driver, and the objects of a Debian static library with a spare function among them."""

    def __init__(self, tools: Tools, name: str, source: str, library: str = "") -> None:
        self.name, self.source, self.units = name, source, 1
        self.folder = tools.folder / f"{source}.library"
        self.folder.mkdir()
        self.objects = self.prepare_library(library)
        probe = self.build(tools.folder / f"{source}.probe", PLACES[0], Revision(16))

        def seconds(*arguments: int) -> float:
            return statistics.median(tools.run([probe, *map(str, arguments)])[1] for _ in range(9))

        idle_s = seconds(0, 0)
        self.units = max(round(RUN_S / BATCHES * 200 / (seconds(200, 1) - idle_s)), 1)
        # Starting and preparing take no longer when there are more batches.
        self.working_share = 1 - idle_s / seconds(self.units, BATCHES)

    def prepare_library(self, library: str) -> list[str]:
        if not library:
            return []
        archive = shell(f"cc -print-file-name=lib{library}.a", self.folder)
        return [str(self.folder / name)
                for name in shell(f"ar x {archive}; ar t {archive}", self.folder).split()]

    def files(self, place: str, revision: Revision) -> dict[str, str]:
        half = 0 if place == PLACES[0] else len(self.objects) // 2
        objects = " ".join([*self.objects[:half], "spare.o", *self.objects[half:]])
        compiler = "c++" if self.source.endswith(".cc") else "cc"
        if place == PLACES[2]:  # as in an amalgamation, where no padding can go in between
            link = f"ld -r -o all.o {objects}\n{compiler} -o app main.o all.o"
        else:
            link = f"{compiler} -o app main.o {objects}"
        files = {path.name: path.read_text() for path in SOURCES.glob("*.h")}
        return files | {
            self.source: (SOURCES / self.source).read_text(),
            "spare.c": f'const char *spare(void) {{ __asm__(".skip {revision.spare}"); '
                       f'return "{revision.message}"; }}\n',
            "build": f"cc -O2 -c spare.c\n{compiler} -O2 -c -o main.o -DUNITS={self.units}L "
                     f"-DBATCHES={revision.batches} -DSTRIDE={revision.stride} {self.source}\n"
                     f"{link} -lm -pthread\n"}

    def build(self, folder: Path, place: str, revision: Revision) -> str:
        folder.mkdir()
        for name, text in self.files(place, revision).items():
            (folder / name).write_text(text)
        shell("sh -e build", folder)
        return str(folder / "app")

    def commit(self, folder: Path, place: str, revisions: list[Revision]) -> list[str]:
        """Makes a repository with a commit for each revision, and returns their hashes."""
        config = {"build": "sh -e build", "benchmarks": [{"name": "app", "command": "./app"}]}
        stream = ""
        for number, revision in enumerate(revisions):
            stream += ("commit refs/heads/main\n"
                       f"committer bench <bench@example.invalid> {number} +0000\ndata 0\n")
            files = self.files(place, revision) | {"benchreg.yaml": json.dumps(config)}
            for name, text in files.items():
                stream += f"M 644 inline {name}\ndata {len(text.encode())}\n{text}\n"
        folder.mkdir()
        shell("git init -q -b main", folder)
        subprocess.run(["git", "fast-import", "--quiet"], cwd=folder, input=stream, text=True,
                       check=True)
        return shell("git checkout -q main; git rev-list --reverse main", folder).split()


class RustProgram(Program):
    """Its library is a crate from Debian, which is compiled once."""

    def prepare_library(self, library: str) -> list[str]:
        (self.folder / "Cargo.toml").write_text(
            '[package]\nname = "holder"\nversion = "0.1.0"\n[lib]\npath = "lib.rs"\n'
            f'[dependencies]\n{library} = "1"\n')
        (self.folder / "lib.rs").write_text("")
        shell("cargo build -q --release --offline --target-dir . "
              """--config 'source.crates-io.replace-with="debian"' """
              """--config 'source.debian.directory="/usr/share/cargo/registry"'""", self.folder)
        (rlib,) = self.folder.glob(f"release/deps/lib{library}-*.rlib")
        return [f"--extern {library}={rlib} -L {rlib.parent}"]

    def files(self, place: str, revision: Revision) -> dict[str, str]:
        spare = (f'#[inline(never)]\nfn spare() {{ unsafe {{ std::arch::asm!(".skip '
                 f'{revision.spare}") }}; println!("{revision.message}") }}')
        text = (SOURCES / self.source).read_text()
        text = text.replace("// FRONT" if place == PLACES[0] else "// MIDDLE", spare)
        text = re.sub(r"UNITS \* BATCHES", str(self.units * revision.batches), text)
        return {"main.rs": text,
                "build": f"rustc --edition 2021 -O -o app main.rs {self.objects[0]}\n"}


def real_programs(tools: Tools) -> list[Program]:
    return [Program(tools, "Lua", "lua.c", "lua5.4"),
            Program(tools, "Expat", "expat.c", "expat"),
            Program(tools, "LZ4", "lz4.c", "lz4"),
            Program(tools, "SQLite", "sqlite.c", "sqlite3"),
            Program(tools, "RE2", "re2.cc", "re2"),
            RustProgram(tools, "Rust's regex", "words.rs", "regex")]


def shifted(draw: random.Random, spare: int) -> int:
    """Another size, which moves the code behind it to another place in its cache line."""
    return spare + draw.choice((16, 32, 48)) + 64 * draw.choice((0, 0, draw.randrange(20)))
