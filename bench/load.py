"""A noisy neighbour: for each CPU, a process that works in bursts."""

import multiprocessing
import os
import random
import time
from collections.abc import Iterator
from contextlib import contextmanager


def work_in_bursts(seed: int, parent: int) -> None:
    draw = random.Random(seed)
    memory = bytearray(64 << 20)
    while os.getppid() == parent:
        streams_memory = draw.random() < 0.5
        end = time.monotonic() + draw.uniform(0.05, 0.6)
        while time.monotonic() < end:
            if streams_memory:
                memory = bytearray(memory)
            else:
                sum(range(100_000))
        time.sleep(draw.uniform(0.05, 0.6))


@contextmanager
def bursty_load(loaded: bool) -> Iterator[None]:
    workers = [multiprocessing.Process(target=work_in_bursts, args=(seed, os.getpid()))
               for seed in range(len(os.sched_getaffinity(0)) if loaded else 0)]
    for worker in workers:
        worker.start()
    try:
        yield
    finally:
        for worker in workers:
            worker.kill()
            worker.join()
