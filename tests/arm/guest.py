"""Boots Debian's ARM kernels under QEMU, and runs shell commands in them."""

import base64
import os
import re
import shlex
import shutil
import subprocess
import threading
from pathlib import Path

from support import BUILD
from support.project import Outcome

TRIPLETS = {"arm64": "aarch64-linux-gnu", "armhf": "arm-linux-gnueabihf",
            "armel": "arm-linux-gnueabi"}
BOOT_LIMIT_S = 120
BOOT_ATTEMPTS = 3
STEPS_LIMIT_S = 900

INIT = """#!/bin/busybox sh
/bin/busybox --install -s /bin
mount -t proc proc /proc; mount -t sysfs sysfs /sys; mount -t devtmpfs devtmpfs /dev
echo 1 >/proc/sys/kernel/printk
mkdir /dev/shm; chmod 1777 /tmp /dev/shm; cd /tmp
export PATH=/bin HOME=/tmp
echo @booted
for step in /steps/*; do
    sh "$step" >/out 2>/err </dev/null
    echo "@step ${step#/steps/???} $?"; base64 /out; echo @; base64 /err; echo @
done
echo @finished
poweroff -f
"""


def cache(architecture):
    assert "BENCHREG_ARM_CACHE" in os.environ, "run these tests with `make test-arm`"
    return Path(os.environ["BENCHREG_ARM_CACHE"]) / architecture


def benchreg(architecture):
    return BUILD / architecture / "benchreg"


def emulator(architecture):
    """qemu-user, as the oldest CPU that the 32-bit build is for."""
    cpu = {"armel": "arm1176", "armhf": "cortex-a7"}[architecture]
    return ("qemu-arm", "-cpu", cpu, "-L", cache(architecture) / "root")


def tool(architecture, name, *arguments):
    return subprocess.run([f"{TRIPLETS[architecture]}-{name}", *arguments], check=True, text=True,
                          stdout=subprocess.PIPE).stdout


def instructions(turns, children=0, architecture="arm64"):
    """What loop.S executes, counted from its source."""
    if architecture != "arm64":
        return 2 * turns + 3
    each_process = 1 + 2 * turns + 1 + 3
    return 3 + each_process + children * (7 + 9) + children * (3 + each_process)


def as_nobody(command):
    return f"su nobody -c {shlex.quote(command)}"


def paranoid(level):
    return f"echo {level} >/proc/sys/kernel/perf_event_paranoid"


class Guest:
    """An initramfs with busybox and benchreg, and the kernel to boot it with."""

    def __init__(self, folder, architecture="arm64"):
        self.folder, self.architecture = folder, architecture
        self.root = folder / "root"
        for name in ("bin", "dev", "etc", "lib", "proc", "steps", "sys", "tmp"):
            (self.root / name).mkdir(parents=True)
        shutil.copy(cache(architecture) / "root/bin/busybox", self.root / "bin")
        (self.root / "etc/passwd").write_text("root:x:0:0::/tmp:/bin/sh\n"
                                              "nobody:x:65534:65534::/tmp:/bin/sh\n")
        (self.root / "etc/group").write_text("root:x:0:\nnogroup:x:65534:\n")
        (self.root / "init").write_text(INIT)
        (self.root / "init").chmod(0o755)
        self.add_benchreg("benchreg", architecture)

    def add_benchreg(self, name, architecture):
        self.add_program(benchreg(architecture), name, architecture)

    def add_git(self):
        self.add_program(cache(self.architecture) / "root/usr/bin/git", "git", self.architecture)
        (self.root / "etc/gitconfig").write_text("[user]\nname=test\nemail=test@example.invalid\n")

    def add_program(self, program, name, architecture):
        shutil.copy(program, self.root / "bin" / name)
        self._add_libraries(program, architecture)

    def _add_libraries(self, program, architecture):
        sysroot, triplet = cache(architecture) / "root", TRIPLETS[architecture]
        (self.root / "lib" / triplet).mkdir(exist_ok=True)
        headers = tool(architecture, "readelf", "-dlW", program)
        for loader in re.findall(r"program interpreter: /(.*)\]", headers):
            shutil.copy(sysroot / loader, self.root / loader)
        for name in re.findall(r"Shared library: \[(.*)\]", headers):
            copy = self.root / "lib" / triplet / name
            if not copy.exists():
                shutil.copy(next(sysroot.glob(f"**/lib/{triplet}/{name}")), copy)
                self._add_libraries(copy, architecture)

    def add_loop(self, name, turns, children=0, architecture=None):
        tool(architecture or self.architecture, "gcc", "-nostdlib", "-static", f"-DTURNS={turns}",
             f"-DCHILDREN={children}", "-o", self.root / "bin" / name,
             Path(__file__).with_name("loop.S"))

    def add_preload(self, name):
        tool(self.architecture, "gcc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o",
             self.root / "lib" / f"{name}.so", Path(__file__).with_name(f"{name}.c"))

    def _machine(self, cpu):
        kernel = cache(self.architecture) / "kernel"
        if self.architecture == "arm64":
            # -icount makes the PMU count instructions, at two cycles each.
            return ["qemu-system-aarch64", "-M", "virt", "-cpu", cpu, "-icount", "shift=1",
                    "-nic", "none", "-m", "512", "-kernel", *kernel.glob("boot/vmlinuz-*"),
                    "-append", "console=ttyAMA0 quiet panic=-1"]
        # On the host's clock a pause can carry the Pi's timer past its alarm, and the guest hangs.
        return ["qemu-system-arm", "-M", "raspi0", "-icount", "shift=1",
                "-kernel", *kernel.glob("boot/vmlinuz-*"),
                "-dtb", *kernel.glob("**/bcm2835-rpi-zero.dtb"),
                "-append", "earlycon=pl011,0x20201000 console=ttyAMA0 panic=-1 "
                           "initcall_blacklist=bcm2835_pm_driver_init"]

    def run(self, steps, cpu="cortex-a53"):
        """Runs the named scripts in order, in one boot, and gives an Outcome for each."""
        for number, (name, script) in enumerate(steps.items()):
            (self.root / "steps" / f"{number:03}{name}").write_text(script + "\n")
        subprocess.run("find . | cpio -o -H newc -R 0:0 --quiet >../initramfs", shell=True,
                       cwd=self.root, check=True)
        # Only a kernel that never reached init is tried again, so no fault of benchreg's is hidden.
        for _ in range(BOOT_ATTEMPTS):
            console = self._boot([*self._machine(cpu), "-initrd", self.folder / "initramfs"])
            if "@booted" in console:
                break
        blocks = re.findall(r"@step (\S+) (\d+)\n([^@]*)@([^@]*)@", console)
        outcomes = {
            name: Outcome(int(status), *(base64.b64decode(text).decode() for text in streams))
            for name, status, *streams in blocks
        }
        assert list(outcomes) == list(steps), console[-3000:]
        return outcomes

    @staticmethod
    def _boot(machine):
        """The emulated Pi cannot power itself off, so QEMU is ended at a marker."""
        lines = []
        with subprocess.Popen([*machine, "-display", "none", "-monitor", "none", "-serial", "stdio",
                               "-no-reboot"], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, text=True, errors="replace") as qemu:
            limit = threading.Timer(BOOT_LIMIT_S, qemu.kill)
            limit.start()
            try:
                for line in qemu.stdout:
                    lines.append(line)
                    if "@booted" in line:
                        limit.cancel()
                        limit = threading.Timer(STEPS_LIMIT_S, qemu.kill)
                        limit.start()
                    if line.startswith("@finished"):
                        break
            finally:
                limit.cancel()
                qemu.kill()
        return "".join(lines)
