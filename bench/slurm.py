"""A real Slurm with two nodes, for the tests and for `make bench`.

It has its own network, with only loopback, and its own process ids, so nothing else can reach
its daemons and none outlives it. Each node has a host name, a CPU and a measuring lock of its own.
"""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

NODES = ("n1", "n2")
CLIENTS = ("sbatch", "squeue", "scancel", "sinfo")
SYSTEM_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"
PACKAGES = {"slurmctld": "slurmctld", "slurmd": "slurmd", "sbatch": "slurm-client",
            "munged": "munge", "ip": "iproute2"}
UNSHARE = ("unshare", "--net", "--uts", "--pid", "--mount-proc", "--kill-child")

CONFIG = """
ClusterName=lab
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/%n.pid
SlurmdSpoolDir={folder}/%n
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
TaskProlog={folder}/prolog
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
NodeName=n1 NodeAddr=127.0.0.1 Port=7001 CPUs=4 Features=left
NodeName=n2 NodeAddr=127.0.0.1 Port=7002 CPUs=4 Features=right
PartitionName=all Nodes=n1,n2 Default=YES
"""

# Slurm resolves names with AI_ADDRCONFIG, which finds nothing while 127.0.0.1 is the only address.
DAEMONS = """
set -e
hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo
munged --foreground --force --socket="$PWD/munge.socket" --key-file="$PWD/munge.key" \
    --pid-file="$PWD/munge.pid" --seed-file="$PWD/munge.seed" &
until [ -S munge.socket ]; do sleep 0.05; done
slurmctld -D &
until scontrol ping >/dev/null 2>&1; do sleep 0.05; done
taskset -c "$1" unshare --uts sh -c 'hostname n1 && exec slurmd -D -N n1' &
taskset -c "$2" unshare --uts sh -c 'hostname n2 && exec slurmd -D -N n2' &
wait
"""


def obstacle() -> str | None:
    """Why there can be no cluster on this machine."""
    if missing := [package for program, package in PACKAGES.items()
                   if not shutil.which(program, path=SYSTEM_PATH)]:
        return f"it needs the packages {' '.join(missing)}"
    if os.geteuid() != 0:
        return "slurmd needs root"
    if subprocess.run([*UNSHARE, "true"], capture_output=True).returncode != 0:
        return "Slurm is only started in namespaces of its own, which cannot be made here"
    return None


def write_script(path: Path, body: str) -> None:
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


@dataclass
class Slurm:
    folder: Path

    @property
    def clients(self) -> Path:
        """With this first on PATH, Slurm's commands reach this cluster."""
        return self.folder / "bin"

    def ask(self, client: str, *arguments: str) -> list[str]:
        return subprocess.run([self.clients / client, *arguments], capture_output=True, text=True,
                              env={"PATH": SYSTEM_PATH}, check=True).stdout.splitlines()

    def await_idle_nodes(self) -> None:
        deadline = time.monotonic() + 60
        while self.ask("sinfo", "--noheader", "--Node", "--format=%t") != ["idle"] * len(NODES):
            if time.monotonic() > deadline:
                raise TimeoutError("the nodes are not idle:\n" + (self.folder / "log").read_text())
            time.sleep(0.1)


def lay_out(folder: Path) -> None:
    for name in ("bin", "state", *NODES):
        (folder / name).mkdir()
    (folder / "slurm.conf").write_text(CONFIG.format(folder=folder))
    (folder / "munge.key").write_bytes(os.urandom(128))
    (folder / "munge.key").chmod(0o600)
    write_script(folder / "prolog", f'echo "export BENCHREG_LOCK={folder}/$SLURMD_NODENAME.lock"')


@contextmanager
def two_nodes() -> Iterator[Slurm]:
    cpus = sorted(os.sched_getaffinity(0))
    began = time.monotonic()
    # Under /tmp, as a socket's path must be short.
    with tempfile.TemporaryDirectory(prefix="slurm-", dir="/tmp",
                                     ignore_cleanup_errors=True) as name:
        slurm = Slurm(Path(name))
        lay_out(slurm.folder)
        with (slurm.folder / "log").open("w") as log:
            daemons = subprocess.Popen(
                ["setpriv", "--pdeathsig=KILL", *UNSHARE, "sh", "-c", DAEMONS, "sh", str(cpus[0]),
                 str(cpus[-1])],
                cwd=name, env={"PATH": SYSTEM_PATH, "SLURM_CONF": f"{name}/slurm.conf"},
                stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True)
        try:
            for client in CLIENTS:
                write_script(slurm.clients / client,
                             f"SLURM_CONF={name}/slurm.conf exec nsenter --target {daemons.pid} "
                             f'--net {shutil.which(client, path=SYSTEM_PATH)} "$@"')
            # Until then, unshare may not have left this machine's own network.
            while not (slurm.folder / "slurmctld.pid").exists():
                if daemons.poll() is not None or time.monotonic() > began + 60:
                    raise TimeoutError("Slurm did not start:\n" + Path(log.name).read_text())
                time.sleep(0.05)
            slurm.await_idle_nodes()
            yield slurm
        finally:
            daemons.kill()
            daemons.wait()
