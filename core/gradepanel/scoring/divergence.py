"""KL(panel ‖ model), the figure that models are chosen and compared by."""

import numpy as np

from gradepanel.values import Floats, Ints


def vote_shares(counts: Ints, classes: int) -> Floats:
    """Return each case's shares of votes (cases × classes), leaving abstentions out.

    They are NaN for a case that has nothing else.
    """
    with np.errstate(invalid="ignore"):
        return np.asarray(counts[:, :classes] / counts[:, :classes].sum(axis=1, keepdims=True))


def kl_by_case(counts: Ints, distribution: Floats) -> Floats:
    shares = vote_shares(counts, distribution.shape[1])
    ratios = np.where(shares > 0, shares / np.maximum(distribution, 1e-12), 1)
    return np.asarray((shares * np.log(ratios)).sum(axis=1))
