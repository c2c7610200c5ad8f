"""Runs each fuzzer from seeds of our own: briefly under `make test-fuzz`, at length under `make
fuzz`. What it learns, and any input that it fails on, stay in the build's folder."""

import os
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


@pytest.mark.parametrize("name", sorted(path.stem[5:] for path in HERE.glob("fuzz_*.c")))
def test_no_input_harms_the_parser(project, name):
    for file, content in {"type": "4", "format/event": "config:0-7,32-35",
                          "format/inv": "config:23",
                          "events/cycles": "event=0x3c,inv"}.items():
        project.write(f"root/sys/bus/event_source/devices/cpu/{file}", content)
    flags = os.environ["BENCHREG_FUZZ_FLAGS"].split()
    findings = BUILD / "fuzz/findings"
    corpus = project.outside if "-seed=1" in flags else BUILD / "fuzz/corpus" / name
    for folder in (findings, corpus):
        folder.mkdir(parents=True, exist_ok=True)
    seeds = [folder for folder in (*SEEDS.get(name, []), HERE / "seeds" / name) if folder.exists()]
    assert seeds
    done = subprocess.run([BUILD / "fuzz/tests/fuzz" / f"fuzz_{name}", *flags, "-max_len=8192",
                           "-timeout=60", f"-artifact_prefix={findings}/{name}-", corpus, *seeds],
                          cwd=project.path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stderr[-6000:]
    print(done.stderr.splitlines()[-1])
