"""gcc against clang, as variants of one commit."""

import shutil

from support import ROOT
from support.exact import needs
from support.suites import sized


@needs("gcc", "clang")
def test_each_variant_is_built_by_its_compiler_and_records_it(project):
    shutil.copy(ROOT / "configs/programs/primes.c", project.path)
    project.write("Makefile", "primes: primes.o\n")
    project.config(sized("primes.o", "./primes sieve 1000"), build="make", env={"CFLAGS": "-O2"},
                   variants={name: {"env": {"CC": name}} for name in ("gcc", "clang")})
    project.commit()
    outcome = project.benchreg_json("compare", "--variants", status=(0, 1))
    sizes = []
    for index, name in enumerate(("gcc", "clang")):
        project.shell(name, "-O2", "-c", "-o", project.outside / "primes.o", "primes.c")
        sizes.append((project.outside / "primes.o").stat().st_size)
        assert outcome.metric("size", run=index)["mean"] == sizes[-1]
        assert project.benchreg_json("run", "--variant", name).metric("size")["mean"] == sizes[-1]
        assert {"gcc", "clang"} & set(outcome.json["runs"][index]["toolchain"]) == {name}
    assert sizes[0] != sizes[1]
