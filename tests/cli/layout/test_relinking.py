"""What is relinked, where that puts the code, and what the cache keeps of it."""

import os

import pytest

from support.project import wait_until
from support.relinking import BASE, SOURCES, Relinking
from support.sandbox import denying

PLAIN = f"cc -O2 {SOURCES} -o app"


def cached_layouts(project):
    return {path: path.stat().st_ino
            for path in project.cache.glob("benchreg/builds/*/.layouts/*/*/[0-9]*")}


@pytest.mark.slow
def test_layouts_are_paired_stratified_and_cached(project):
    relinking = Relinking(project, f"cc -O2 {SOURCES} -Wl,-Map=app.map,--gc-sections -o app")
    secret = {"DEPLOY_PASSWORD": "not-for-the-cache"}
    relinking.compare(env=secret).check()
    printed, layouts = relinking.printed(4096), cached_layouts(project)
    assert printed[0][0] != printed[1][0] and len(layouts) == 8
    for tree in project.checkouts():
        assert "padding" not in (tree / "app.map").read_text()
        (record,) = (path for path in (tree.parent / ".links").iterdir() if path.is_file())
        assert b"not-for-the-cache" not in record.read_bytes()
        size = int(project.shell("du", "-sB1", tree.parent).split()[0])
        assert int((tree.parent / "size").read_text().strip("\0")) >= size
    assert "building" not in relinking.compare(env=secret).outcome.err
    assert relinking.printed(4096) == printed and cached_layouts(project) == layouts

    damaged = min(layouts)
    damaged.write_text("as by a benchmark that writes to its program")
    assert relinking.compare(env=secret).printed(4096) == printed


@pytest.mark.slow
def test_archives_of_a_build_that_strips_moves_and_tidies_up(project):
    Relinking(project, """
        mkdir 'a b' other; cc -O2 -c a.c b.c; cc -O2 -c c.c -o other/a.o
        ar qc 'a b/libparts.a' a.o other/a.o
        echo 'int main(void) { return 0; }' | cc -xc - -o probe; rm probe
        echo "b.o -L'a b' -lparts" >words; cc -O2 -g main.c -Wl,@words -o first
        install -s first app; rm -r first words 'a b' other; echo overwritten >b.o
        """).compare().check()
    for tree in project.checkouts():
        kept = {path.name for path in tree.parent.glob(".links/kept/*/*")}
        assert len(kept) == 3 and {"b.o", "libparts.a"} < kept
        assert len(list(tree.parent.glob(".links/*"))) == 2
    for layout in cached_layouts(project):
        assert ".symtab" not in project.shell("readelf", "-S", layout)


@pytest.mark.slow
def test_shared_libraries_linked_and_loaded(project):
    main = r"""
        #include <dlfcn.h>
        #include <stdio.h>
        int b(int), c(int);
        int main(void) {
            int (*a)(int) = dlsym(dlopen("./plugin.so", RTLD_NOW), "plugged");
            printf("=%d %lu %lu\n", a(1) + b(1) + c(1), (unsigned long)a, (unsigned long)c);
        }
        """
    Relinking(project, """
        cc -O2 -fPIC -c a.c b.c c.c; ar rcT libthin.a a.o
        echo 'V { global: b; c; local: *; };' >versions
        cc -shared b.o c.o libthin.a -Wl,--version-script=versions -o libparts.so; rm versions
        cc -O2 -fPIC -shared -Da=plugged a.c -o plugin.so
        cc -O2 -fPIE -pie main.c -L. -lparts -ldl '-Wl,-rpath,$ORIGIN' -o app
        """, base={**BASE, "main.c": main}).compare().check()


@pytest.mark.slow
def test_a_wrapped_linker_and_a_copy_that_setup_made(project):
    project.write("tools/ld", '#!/bin/sh\n/usr/bin/ld "$@" -z now && true\n', executable=True)
    Relinking(project, f"{PLAIN} -Btools; rm -r tools", "$TMPDIR/copy",
              setup="strip -o $TMPDIR/copy app").compare().check()


@pytest.mark.slow
def test_padding_keeps_the_notes_and_the_stack_as_they_were(project):
    protection = {"x86_64": "-fcf-protection", "aarch64": "-mbranch-protection=standard"}
    Relinking(project, f"cc -O2 {protection.get(os.uname().machine, '')} -fPIC -shared "
                       "-nostartfiles -Wl,--fatal-warnings,--build-id=none b.c a.c c.c "
                       "-o libparts.so; cc -fPIE -pie main.c ./libparts.so -o app").compare()
    layouts = [path for path in cached_layouts(project) if b"main.c" not in path.read_bytes()]
    assert len(layouts) == 8
    assert len({project.shell("sh", "-c", 'readelf -n "$0"; readelf -lW "$0" | grep STACK', path)
                for path in [*layouts, project.checkouts()[0] / "libparts.so"]}) == 1


@pytest.mark.slow
@pytest.mark.parametrize("after, words", [
    ("echo payload >>app", "changed afterwards"),
    ("objcopy --add-section payload=main.c app", "changed afterwards"),
    ("echo 'ASSERT(SIZEOF(.text) < 1024, \"too large\")' >limit; "
     f"{PLAIN} -Wl,limit", "too large"),
    (f"echo 'hidden = 1;' >x; echo 'INCLUDE x' >y; {PLAIN} -rdynamic -Wl,y; "
     "echo 'other = 1;' >x", "another program"),
])
def test_what_cannot_be_made_again_is_measured_as_built(project, after, words):
    build = after if PLAIN in after else f"{PLAIN}; {after}"
    Relinking(project, build).compare().check_obstacle(words)


@pytest.mark.slow
def test_a_build_that_could_not_be_traced_says_so(project):
    relinking = Relinking(project, PLAIN)
    relinking.compare(wrapper=denying("seccomp")).check_obstacle("tracing is forbidden")


@pytest.mark.slow
def test_a_layout_that_a_killed_run_left_in_place_is_not_taken_for_the_build(project):
    hold = project.outside / "hold"
    relinking = Relinking(project, f"cc -O2 {SOURCES} -o ../app",
                          f"if [ -e {hold} ] && [ -d ../.originals ]; then "
                          f"rm {hold}; sleep 60; fi; ../app")
    hold.touch()
    with project.start("compare", "HEAD~1", "HEAD", "--layouts=4", "--runs=4") as process:
        wait_until(lambda: not hold.exists() or process.poll() is not None)
        process.kill()
    assert not hold.exists()
    relinking.compare().check()
