"""A symbol that grew is named as its author wrote it, and no other seems to come or go."""

import shutil

import pytest

from bench.growth import PROGRAMS

RUST = PROGRAMS["Rust"]


@pytest.mark.skipif(not shutil.which("rustc"), reason="rustc is not installed")
@pytest.mark.parametrize("kind, flags", [("table", ""), ("function", "-Ccodegen-units=4")])
def test_rust(project, kind, flags):
    project.config(build=f"{RUST.build} {flags}", sizes={"work": "0.01%"})
    project.commit({RUST.file: RUST.source()})
    project.commit({RUST.file: RUST.source(kind, 7)})
    row = project.benchreg_json("compare", "HEAD~1", "HEAD", "--explain",
                                status=1).comparison("size")
    assert row["culprits"][0]["function"] == RUST.name_of(kind, 7)
    assert not [each for each in row["culprits"] + row["explanation"]["savings"]
                if 0 in (each["base"], each["head"]) and "work::" in each["function"]]
