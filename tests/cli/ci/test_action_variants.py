"""The Action's input `variant`."""

import pytest

from support.site import sizes_in
from support.suites import sized


def configure(site, first, second):
    site.project.config(sized("product"), build="cat $PARTS > product", variants={
        first: {"env": {"PARTS": "data"}}, second: {"env": {"PARTS": "data data"}}})


@pytest.mark.slow
@pytest.mark.parametrize("names, inputs", [(("once", "twice"), {}),
                                           (("g++", "g__"), {"name": "long" * 20})])
def test_each_variants_job_keeps_its_own_comment(site, names, inputs):
    configure(site, *names)
    event = site.propose(120)
    for name, sizes in (names[0], (100, 120)), (names[1], (200, 240)), (names[0], (100, 120)):
        assert sizes_in(site.job(event, status=1, variant=name, **inputs)) == sizes
    assert len(site.github.comments) == len(site.artifacts[event.run]) == 2
    for name, comment in zip(names, site.github.comments):
        assert f"--variant={name}" in comment["body"]


@pytest.mark.parametrize("inputs, advice", [({"args": "--variant a"}, "the input `variant`"),
                                            ({"args": "--variants"}, "the input `variant`"),
                                            ({"variant": "a,b"}, "cannot name one")])
def test_a_variant_is_named_by_the_input(site, inputs, advice):
    job = site.run(site.event("schedule", "1" * 40), [{"uses": "./", "with": inputs}], status=2)
    assert advice in job.annotations("error")[0]
