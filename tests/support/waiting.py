"""Waiting for other processes, for as long as a very slow machine may need."""

import time
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

PATIENCE_S = 90


def eventually(probe):
    """The first true value that `probe` returns."""
    began = time.monotonic()
    while not (value := probe()):
        waited = time.monotonic() - began
        assert waited < PATIENCE_S, "waited in vain"
        # Asking often during a long wait would take the processor from what is waited for.
        time.sleep(min(0.03 + waited / 8, 0.4))
    return value


def at_once(*acts):
    start = Barrier(len(acts))

    def run(act):
        start.wait()
        return act()

    with ThreadPoolExecutor(len(acts)) as pool:
        return list(pool.map(run, acts))
