"""A culprit is named as its author wrote it."""

import shutil

import pytest

from bench.suspects import LANGUAGES


@pytest.mark.parametrize("name", ["C++", "Rust", "D"])
def test_the_culprit_is_demangled_and_matched_across_builds(project, name):
    language = LANGUAGES[name]
    if not shutil.which(language.compiler[0], path=project.env["PATH"]):
        pytest.skip(f"{language.compiler[0]} is not installed")
    project.shell(*language.build(project.path, "old", language.source(200_000)))
    project.shell(*language.build(project.path, "new", language.source(200_000, 7, factor=30)))
    outcome = project.benchreg_json("versus", "--explain", "--threshold", "wall_time=off", "./old",
                                    "./new", status=1)
    culprit = outcome.comparison("cpu_time")["culprits"][0]
    assert culprit["function"] == language.name_of(7)
    # Were the two builds' names not matched, all of the base would seem to have gone.
    explanation = outcome.comparison("cpu_time")["explanation"]
    assert not any(saving["head"] == 0 and "step" in saving["function"]
                   for saving in explanation["savings"])
