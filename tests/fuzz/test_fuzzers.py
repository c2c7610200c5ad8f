"""Runs each fuzzer from seeds of our own: briefly under `make test-fuzz`, at length under `make
fuzz`. What it learns, and any input that it fails on, stay in the build's folder."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support import BUILD, ROOT

HERE = Path(__file__).parent
SEEDS = {
    "config": [ROOT / "configs"],
    "documents": [ROOT / "tests/golden", ROOT / "tests/histories"],
    "profiles": [ROOT / "tests/profiles"],
}

TINY_PROGRAM = """
    void use(const char *), done(int *);
    void first(void) { use("first"); MORE }
    void (*const hooks[])(void) = {first};
    void second(int x) {
        __attribute__((cleanup(done))) int held = x;
        switch (x) {
        case 0: use("a"); case 1: first(); break; case 2: use(0); break;
        case 3: hooks[held](); case 4: done(0);
        }
    }"""


def pairs_of_binaries(project):
    """Each seed is two builds of one program, padded to the same length."""
    project.write("tiny.c", TINY_PROGRAM)
    kinds = (["cc", "-shared", "-fPIC"],
             ["cc", "-no-pie", "-fno-pie", "-Wl,-e,second,--unresolved-symbols=ignore-all"],
             ["aarch64-linux-gnu-gcc", "-shared", "-fPIC"])
    for index, kind in enumerate(kind for kind in kinds if shutil.which(kind[0])):
        pair = b""
        for more in ("", 'use("more");'):
            project.shell(*kind, f"-DMORE={more}", "-O2", "-fexceptions", "-nostdlib", "tiny.c",
                          "-Wl,-z,noseparate-code,-z,norelro,-z,max-page-size=16", "-o", "tiny")
            pair += (project.path / "tiny").read_bytes().ljust(6144, b"\0")
        project.write(f"seeds/{index}", pair)
    return project.path / "seeds"


@pytest.mark.parametrize("name", sorted(path.stem[5:] for path in HERE.glob("fuzz_*.c")))
def test_no_input_harms_the_parser(project, name):
    for file, content in {"type": "4", "format/event": "config:0-7,32-35",
                          "format/inv": "config:23",
                          "events/cycles": "event=0x3c,inv"}.items():
        project.write(f"root/sys/bus/event_source/devices/cpu/{file}", content)
    flags = os.environ["BENCHREG_FUZZ_FLAGS"].split()
    findings = BUILD / "findings"
    corpus = project.outside if "-seed=1" in flags else BUILD / "corpus" / name
    for folder in (findings, corpus):
        folder.mkdir(parents=True, exist_ok=True)
    seeds = [folder for folder in (*SEEDS.get(name, []), HERE / "seeds" / name) if folder.exists()]
    seeds += [pairs_of_binaries(project)] if name in ("code", "sizes") else []
    assert seeds
    flags.append("-max_len=12288" if name in ("code", "sizes") else "-max_len=8192")
    done = subprocess.run([BUILD / "tests/fuzz" / f"fuzz_{name}", *flags,
                           "-timeout=60", f"-artifact_prefix={findings}/{name}-", corpus, *seeds],
                          cwd=project.path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stderr[-6000:]
    print(done.stderr.splitlines()[-1])
