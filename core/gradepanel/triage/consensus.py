"""The chance that a real panel misses consensus."""

import math

import numpy as np

from gradepanel.values import Floats


def votes_needed(share: float, panel_size: int) -> int:
    return math.ceil(share * panel_size - 1e-9)


def split_probability(
    class_shares: Floats, concentration: float, panel_size: int, consensus: float
) -> Floats:
    """Return the chance that no class gets the `consensus` share of Dirichlet-multinomial votes.

    `class_shares` (… × classes) falls short of 1 by the chance of an abstention, which wins no consensus.
    A consensus is more than half, so at most one class has it and their beta-binomial tails add up.
    """
    steps = np.arange(panel_size)
    share = np.clip(class_shares, 1e-12, 1 - 1e-12)[..., None]
    # Logs of rising factorials, from 0 to `panel_size` terms.
    first = [(0, 0)] * class_shares.ndim + [(1, 0)]
    in_favour = np.pad(np.log(concentration * share + steps).cumsum(axis=-1), first)
    against = np.pad(np.log(concentration * (1 - share) + steps).cumsum(axis=-1), first)
    total = np.log(concentration + steps).sum()

    votes = np.arange(votes_needed(consensus, panel_size), panel_size + 1)
    ways = np.array([math.log(math.comb(panel_size, count)) for count in votes])
    agreed = np.exp(ways + in_favour[..., votes] + against[..., panel_size - votes] - total)
    return np.asarray(np.clip(1 - agreed.sum(axis=(-2, -1)), 0, 1))
