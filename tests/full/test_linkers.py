"""Relinking what each compiler, linker and build tool makes."""

import subprocess

import pytest

from support.exact import SYSTEM_PATH, needs
from support.relinking import BASE, SOURCES, Relinking


def linker(name):
    return pytest.param(name, marks=needs(f"ld.{name}"))


@pytest.mark.parametrize("name", map(linker, ["bfd", "gold", "lld", "mold"]))
def test_sections_are_collected_and_folded(project, name):
    flags = "-static" if name == "bfd" else "-Wl,--icf=all"
    Relinking(project, "cc -O2 -ffunction-sections -c a.c c.c; ar rc libparts.a a.o c.o; "
                       f"cc -O2 {flags} -fuse-ld={name} -Wl,--gc-sections main.c b.c "
                       "-L. -lparts -lm -o app").compare().check(modulus=512)


@needs("clang", "llvm-ar", "ld.lld", "ld.gold", "ld.mold")
@pytest.mark.parametrize("compiler, name", [
    ("gcc -g -flto", "bfd"), ("gcc -flto", "gold"), ("gcc -flto", "mold"),
    ("clang -flto=thin", "lld"), ("clang -flto=full", "bfd")])
def test_link_time_optimisation(project, compiler, name):
    archiver = "gcc-ar" if "gcc" in compiler else "llvm-ar"
    Relinking(project, f"{compiler} -O2 -c a.c; cc -O2 -c b.c c.c; {archiver} rc parts.a a.o c.o; "
                       f"{compiler} -O2 -fuse-ld={name} b.o main.c parts.a -o app; ls >files",
              "ls | cmp - files; ./app").compare().check()


@needs("cmake")
def test_cmake_installs_with_another_run_path(project):
    lists = """
        cmake_minimum_required(VERSION 3.13)
        project(parts C)
        set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib")
        add_library(parts SHARED b.c a.c c.c)
        add_executable(app main.c)
        target_compile_options(app PRIVATE -fPIC)
        target_link_libraries(app parts)
        install(TARGETS app parts LIBRARY DESTINATION lib)
        """
    Relinking(project, "cmake -B build -DCMAKE_C_FLAGS=-O2; cmake --build build; "
                       "cmake --install build --strip --prefix $PWD/out; rm -r build",
              "out/bin/app", base={**BASE, "CMakeLists.txt": lists}).compare().check()


LANGUAGES = {
    "g++": ("g++ -O2 -static-libstdc++ -rdynamic -Wl,--exclude-libs,ALL main.cc -o app", "main.cc",
            r"""
            #include <cstdio>
            #include <stdexcept>
            int main() {
                try { throw std::runtime_error("caught"); } catch (std::exception &error) {
                    std::printf("%s %lu\n", error.what(), (unsigned long)&std::terminate);
                }
            }
            """),
    "gfortran": ("gfortran -O2 -no-pie -s main.f90 -o app", "main.f90", """
                 program main
                 external work
                 print *, 'at', loc(work)
                 end
                 subroutine work
                 end
                 """),
    "ldc2": ("ldc2 main.d -of app", "main.d", r"""
             import core.stdc.stdio;
             shared static this() { printf("started,"); }
             void work() { throw new Exception("no"); }
             void main() { try work(); catch (Exception) printf("caught %lu\n", &work); }
             """),
}


@pytest.mark.parametrize("compiler", [pytest.param(name, marks=needs(name)) for name in LANGUAGES])
def test_other_languages(project, compiler):
    build, name, source = LANGUAGES[compiler]
    Relinking(project, build, base={name: source}, head={}).compare().check(modulus=512)


@needs("cargo")
@pytest.mark.parametrize("flags", ["", "-C link-arg=-fuse-ld=bfd"])
def test_cargo(project, flags):
    source = """
        #[inline(never)]
        fn work() { std::panic::resume_unwind(Box::new(%d)) }
        fn main() {
            println!("{} {} {}", std::panic::catch_unwind(work).is_err(),
                     std::process::id as *const () as usize, work as *const () as usize);
        }
        """
    manifest = '[package]\nname = "app"\nversion = "0.%d.0"\n'
    base, head = ({"Cargo.toml": manifest % side, "src/main.rs": source % side} for side in (1, 2))
    relinking = Relinking(project, f"RUSTFLAGS='{flags}' cargo build -q --offline --release",
                          "target/release/app", base, head)
    relinking.compare().check(modulus=512, code=1)


@needs("go")
def test_go_where_its_linker_can(project):
    source = """
        package main
        import "runtime"
        import "unsafe"
        func main() {
            function := runtime.GC
            println("at", **(**uintptr)(unsafe.Pointer(&function)))
        }
        """
    usage = subprocess.run(["go", "tool", "link"], env={**project.env, "PATH": SYSTEM_PATH},
                           capture_output=True, text=True).stderr
    relinking = Relinking(project, "go build -o app main.go", "sh -c './app 2>&1'",
                          {"main.go": source}, {}).compare()
    if "-randlayout" in usage:
        assert [len(set(side)) for side in relinking.printed(1 << 32)] == [5, 5]
    else:
        relinking.check_obstacle("-randlayout")


@pytest.mark.parametrize("triplet, emulator", [
    pytest.param(triplet, emulator, marks=needs(f"{triplet}-gcc", emulator))
    for triplet, emulator in [("aarch64-linux-gnu", "qemu-aarch64"),
                              ("arm-linux-gnueabihf", "qemu-arm")]])
def test_arm_under_emulation(project, triplet, emulator):
    Relinking(project, f"{triplet}-gcc -O2 {SOURCES} -Wl,--fatal-warnings -o app",
              f"{emulator} -L /usr/{triplet} ./app").compare().check()
