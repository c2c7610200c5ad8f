"""Harmless and real changes to programs from several compilers, linkers and languages."""

import pytest

from support.exact import needs
from support.sameness import HARMLESS, HARMLESS_WITH_SYMBOLS, REAL, both, check_programs


def test_each_kind_of_change_in_c(project):
    check_programs(project, both({**HARMLESS, **HARMLESS_WITH_SYMBOLS}, REAL), "cc -O2")


@pytest.mark.parametrize("compiler", [
    "cc -O2 -no-pie -fno-pie -s", "cc -O2 -static",
    pytest.param("clang -O2 -g -fuse-ld=lld", marks=needs("clang", "ld.lld"))])
def test_what_depends_on_how_addresses_are_held(project, compiler):
    harmless = ("a table of functions", "a jump table deleted")
    real = ("a bound like an address", "swapped callees", "another import", "swapped cases",
            "a table of functions", "an entry that unused code names")
    check_programs(project, both({name: HARMLESS[name] for name in harmless},
                                 {name: REAL[name] for name in real}), compiler)


@needs("g++")
def test_exceptions_and_virtual_calls(project):
    header = """
        volatile int sink;
        struct One { virtual int get() { return 1; } virtual int put() { return sink; } } one;
        struct Two {};
        [[gnu::noinline]] void fail() { if (sink) throw Two(); throw one; }
    """
    main = "int main() { try { fail(); } catch (%s &) { sink = 1; } catch (...) { sink = 2; } }"
    check_programs(project, {
        "harmless": ("code", "void unused() { sink = 1; @|sink += 2; sink *= 3;@ }" + main % "One"),
        "another type caught": ("other", "int keep() { try { fail(); } catch (One &) { return 1; }"
                                " catch (Two &) { return 2; } return 0; }" + main % "@One|Two@"),
        "another override": ("other", """
            struct Three : One { int @get|put@() override { return 3; } } three;
            One *volatile any = &three; int main() { sink = any->get(); }"""),
    }, "g++ -O2", "cc", header)


@needs("rustc")
def test_rust(project):
    unused = """#[inline(never)] fn unused(x: usize) -> usize {
        %s black_box(x * 3) }
    """
    main = """static TABLE: [usize; 3] = [1, %s, 3];
        fn main() {
            if black_box(false) { black_box(unused(black_box(1))); }
            for i in 0..black_box(%s) { black_box(black_box(&TABLE)[black_box(i %% 3)]); }
        }"""
    check_programs(project, {
        "harmless, and lines move": ("code", unused % "@|black_box(x + 9);\n\n@" + main % (2, 9)),
        "a bound": ("no", unused % "" + main % (2, "@9|10@")),
        "a table's entry": ("unknown", unused % "" + main % ("@2|4@", 9)),
    }, "rustc -O", "rs", "use std::hint::black_box;\n")
