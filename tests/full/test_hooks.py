"""The calls sampler with other compilers and languages than gcc's C, and at its limits."""

import pytest

from support.exact import column, compile_source, needs, paths, profile

EXCEPTIONS = """
    namespace text { struct Parser { int parse(int n); }; }
    void fail() { throw 1; }
    int text::Parser::parse(int n) { if (n % 2) fail(); return n; }
    void attempt(int n) { try { text::Parser().parse(n); } catch (int) {} }
    void after() {}
    int main() { for (int i = 0; i < 100; i++) attempt(i); after(); }"""


@needs("g++", "clang++")
@pytest.mark.parametrize("compiler", ["g++", "clang++"])
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_cxx_is_demangled_and_exceptions_unwind(project, compiler, level):
    compile_source(project, "main.cc", EXCEPTIONS, compiler, level, "-finstrument-functions")
    counted = {path.replace("()", "").replace("(int)", ""): calls
               for path, calls in paths(project).items()}
    assert counted == {"main": 1, "main;attempt": 100, "main;attempt;text::Parser::parse": 100,
                       "main;attempt;text::Parser::parse;fail": 50, "main;after": 1}


@needs("gfortran")
def test_fortran(project):
    compile_source(project, "main.f90", """
        subroutine step(total)
          integer :: total
          total = total + 1
        end subroutine
        program count
          integer :: i, total = 0
          do i = 1, 250
            call step(total)
          end do
        end program
        """, "gfortran", "-finstrument-functions")
    assert column(profile(project, "calls"))["step_"] == 250


def test_a_program_under_address_sanitizer(project):
    compile_source(project, "main.c", "void leaf(void) {} int main(void) { leaf(); }", "cc",
                   "-fsanitize=address", "-finstrument-functions")
    assert paths(project)["main;leaf"] == 1


def test_too_many_paths_keep_each_functions_count(project):
    compile_source(project, "main.c", """
        void right(int n);
        void left(int n) { if (n) left(n - 1), right(n - 1); }
        void right(int n) { if (n) left(n - 1), right(n - 1); }
        int main(void) { left(19); }""", "cc", "-finstrument-functions")
    document = profile(project, "calls")
    assert (column(document)["left"], column(document)["right"]) == (2 ** 19, 2 ** 19 - 1)
    assert "[other paths]" in "".join(document["caveats"])
