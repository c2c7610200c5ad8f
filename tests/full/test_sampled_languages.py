"""Whole, demangled stacks from each compiler's programs, and from the D compiler itself."""

import shutil

import pytest

from support.sampling import BOTH, callers, cost, is_whole, sample

PROGRAMS = {
    "g++": ("spin.cpp", ["-O2", "-o", "spin"], "shop::Till<long>::spin", "main", """
        #include <stdexcept>
        namespace shop {
        template <class T> struct Till {
            volatile T sum;
            __attribute__((noinline)) void spin() { for (T i = 0; i < 150000000; i++) sum += i; }
        };
        }
        int main() {
            shop::Till<long> till{};
            try { throw std::runtime_error("unwinding still works"); } catch (...) { till.spin(); }
        }
    """),
    "rustc": ("spin.rs", ["-O", "-o", "spin"], "spin::shop::spin", "spin::main", """
        mod shop {
            #[inline(never)]
            pub fn spin(sum: &mut u64) {
                for i in 0..200_000_000 {
                    unsafe { std::ptr::write_volatile(sum, std::ptr::read_volatile(sum) + i) }
                }
            }
        }
        fn main() { let mut sum = 0; shop::spin(&mut sum); println!("{}", sum); }
    """),
    "ldc2": ("spin.d", ["-O", "-of=spin"], "spin.count(ulong*)", "D main", """
        import core.volatile;
        pragma(inline, false) void count(ulong* sum) {
            foreach (i; 0 .. 200_000_000) volatileStore(sum, volatileLoad(sum) + i);
        }
        int main() { ulong sum; count(&sum); return sum == 0; }
    """),
}


def need_program(name):
    if not shutil.which(name):
        pytest.skip(f"there is no {name}; ci/bootstrap test-full installs it")


@pytest.mark.parametrize("compiler", PROGRAMS)
def test_names_are_demangled_and_stacks_whole(project, compiler):
    need_program(compiler)
    file, flags, function, caller, source = PROGRAMS[compiler]
    project.write(file, source)
    project.shell(compiler, file, *flags)
    for sampler in ("timer", "perf"):
        path = callers(sample(project, sampler, "--", "./spin", form="folded").out, function)
        assert is_whole(path) and path[-1] == caller


@BOTH
def test_nine_in_ten_of_the_d_compilers_stacks_reach_its_entry(project, sampler):
    need_program("ldc2")
    project.write("hello.d", 'import std; void main() { iota(9).map!(n => n * n).writeln; }\n')
    seen = sample(project, sampler, "--", "ldc2", "-c", "hello.d").json
    assert seen["samples"] > 10
    assert cost(seen, "[incomplete]") < seen["total"] / 10
    assert cost(seen, "__libc_start_main") > seen["total"] * 0.7
