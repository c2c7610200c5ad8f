"""Runs a program with some system calls refused, as a container's seccomp profile does."""

import ctypes
import errno
import os
import sys
from pathlib import Path

ALLOW = 0x7FFF0000
FAIL_WITH = 0x00050000


def denying(*calls, error=errno.EPERM):
    """A `wrapper` for Project.start(). It holds this text, as a guest may not read the checkout."""
    return (sys.executable, "-Ic", Path(__file__).read_text(), ",".join(calls), str(error))


def main(calls, error, *argv):
    seccomp = ctypes.CDLL("libseccomp.so.2")
    seccomp.seccomp_init.restype = ctypes.c_void_p
    context = ctypes.c_void_p(seccomp.seccomp_init(ALLOW))
    for call in calls.split(","):
        number = seccomp.seccomp_syscall_resolve_name(call.encode())
        assert seccomp.seccomp_rule_add(context, FAIL_WITH | int(error), number, 0) == 0, call
    assert seccomp.seccomp_load(context) == 0
    os.execvp(argv[0], argv)


if __name__ == "__main__":
    main(*sys.argv[1:])
