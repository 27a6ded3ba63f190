"""Waiting for other processes, for as long as a very slow machine may need."""

import time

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
