"""The heap sampler names the user's function in each language, or says why it cannot count."""

import ctypes.util

import pytest

from support.exact import compile_source, needs, profile
from support.heap import build, charged, kinds, measure


def largest(project, count):
    sizes = charged(project, "allocated_bytes")
    return set(sorted(sizes, key=sizes.get)[-count:])


def lines_of(project, function):
    lines = profile(project, "heap", "--annotate", function)["annotation"]["lines"]
    return {(line["file"].split("/")[-1], line["line"]) for line in lines}


@needs("c++")
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_cpp_containers_allocate_for_their_user(project, level):
    compile_source(project, "main.cpp", """
        #include <map>
        #include <vector>
        std::vector<int> numbers;
        std::map<int, int> pairs;
        namespace core {
        [[gnu::noinline]] void fill() { for (int i = 0; i < 99999; i++) numbers.push_back(i); }
        [[gnu::noinline]] void index() { for (int i = 0; i < 9999; i++) pairs[i] = i; }
        }
        int main() { core::fill(), core::index(); }""", "c++", "-g", level)
    assert largest(project, 3) == {"core::fill", "core::index", "[runtime]"}
    assert lines_of(project, "core::index") == {("main.cpp", 7)}


@needs("rustc")
@pytest.mark.parametrize("flags", [["-O"], ["-Csymbol-mangling-version=v0"]], ids=["O", "v0"])
def test_rust_collections_allocate_for_their_user(project, flags):
    compile_source(project, "work.rs", """
        use std::collections::HashMap;
        #[inline(never)] fn fill() -> Vec<u32> { (0..99999).filter(|n| n % 3 > 0).collect() }
        #[inline(never)] fn index() -> HashMap<u32, String> {
            let mut map = HashMap::new();
            for n in 0..9999 { map.insert(n, n.to_string() + &format!("{n}!")); }
            map
        }
        fn main() { assert!(fill().len() > index().len()); }""", "rustc", "-g", *flags)
    sizes = charged(project, "allocated_bytes")
    assert {name for name in sizes if sizes[name] > 5000} == {"work::fill", "work::index"}
    assert lines_of(project, "work::fill") == {("work.rs", 2)}


@needs("ldc2")
def test_d_is_counted_through_malloc_and_its_collector_is_told_of(project):
    project.write("work.d", """
        import std.container.array;
        void fill() { Array!int all; foreach (i; 0 .. 99999) all.insertBack(i); }
        void main(string[] args) { if (args.length > 1) (new int[9_000_000])[] = 1; else fill(); }
        """)
    project.shell("ldc2", "work.d", "-of=program")
    assert largest(project, 1) == {"work.fill()"}
    assert "garbage collector" in measure(project, "./program", "gc").metric("peak_heap")["reason"]


@needs("go")
def test_go_has_no_value_even_if_it_is_linked_dynamically(project):
    project.write("main.go", "package main\nfunc main() {}\n")
    project.shell("go", "build", "-ldflags=-linkmode=external", "-o", "program", "main.go")
    assert "is a Go program" in measure(project).metric("allocations")["reason"]


@pytest.mark.skipif(not ctypes.util.find_library("tcmalloc_minimal"), reason="there is no tcmalloc")
def test_a_shared_allocator_is_counted_but_for_its_operator_new(project):
    build(project, "int main(void) { malloc(123456); }", "-l:libtcmalloc_minimal.so.4")
    assert charged(project)["main"] == 123456
    assert ["`new`" in each for each in measure(project).benchmark()["caveats"]] == [True]


def test_more_stacks_than_fit_leave_the_total_exact(project):
    """Each of 4^10 paths allocates once, and the last twelve frames tell them all apart."""
    functions = "".join(f"void f{n}(void) {{ {f'f{n - 1}(); ' * 4}}}\n" for n in range(1, 11))
    build(project, f"void f0(void) {{ free(malloc(1)); }}\n{functions}int main(void) {{ f10(); }}")
    document = profile(project, "heap", "--event", "allocations")
    assert document["total"] == 4 ** 10
    assert {each["function"] for each in document["functions"] if each["self"]} == {
        "f0", "[other paths]"}
    assert kinds(document) == {"paths-merged"}
