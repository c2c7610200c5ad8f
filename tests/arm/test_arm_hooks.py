"""The hooks on 32-bit ARM, whose counts a 64-bit benchreg reads."""

import pytest
from guest import TRIPLETS, emulator

from support import BUILD
from support.exact import compile_source, paths

PROGRAM = """
    #include <pthread.h>
    void leaf(void) {}
    void *work(void *unused) { for (int i = 0; i < 1000; i++) leaf(); return unused; }
    int main(void) {
        pthread_t thread;
        pthread_create(&thread, 0, work, 0);
        work(0);
        return pthread_join(thread, 0);
    }"""


@pytest.mark.parametrize("architecture", ["armel", "armhf"])
def test_calls_are_counted(project, architecture):
    compile_source(project, "main.c", PROGRAM, f"{TRIPLETS[architecture]}-gcc", "-O2", "-static",
                   "-finstrument-functions", f"-L{BUILD / architecture}", "-lbenchreg-calls")
    assert paths(project, command=[*emulator(architecture), "./program"]) == {
        "main": 1, "main;work": 1, "main;work;leaf": 1000, "work": 1, "work;leaf": 1000}
