"""A target folder that all of a user's Cargo projects share becomes each side's own."""

import pytest

from support.exact import needs
from support.suites import UNTIMED


@needs("cargo")
@pytest.mark.parametrize("named_by", ["variable", "config"])
@pytest.mark.parametrize("build, command", [("cargo build -q --offline", "{target}/debug/cost"),
                                            (None, "cargo run -q --offline")])
def test_a_shared_target_folder(project, named_by, build, command):
    target = project.outside / "target"
    env = {"CARGO_TARGET_DIR": str(target)} if named_by == "variable" else {}
    if not env:
        project.write("../.cargo/config.toml", f'[build]\ntarget-dir = "{target}"\n')
    project.config({"name": "b", "command": command.format(target=target), "runs": 2,
                    "metrics": {"cost": {"regex": r"cost: (\d+)"}}},
                   thresholds=UNTIMED,
                   **({"build": build} if build else {}))
    for cost in (100, 200):
        project.commit({"Cargo.toml": '[package]\nname = "cost"\nversion = "0.1.0"\n',
                        "src/main.rs": f'fn main() {{ println!("cost: {cost}"); }}',
                        ".gitignore": "Cargo.lock\n"})
    project.shell("cargo", "build", "-q", "--offline", env=env)
    # Only Cargo knows that the path in the command is its target folder.
    refused = build and not env
    outcome = project.benchreg_json("compare", "HEAD~1", "HEAD", env=env,
                                    status=2 if refused else 1)
    if refused:
        assert str(target / "debug/cost") in outcome.err
    else:
        assert outcome.comparison("cost")["change"] == pytest.approx(1)
    assert project.shell(target / "debug/cost") == "cost: 200"
