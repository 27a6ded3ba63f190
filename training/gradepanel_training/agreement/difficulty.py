"""Case difficulty as in Grove et al. 2026, Appendix A."""

import numpy as np

from gradepanel.values import Floats, Ints

LEVELS = ("low", "medium", "high")


def case_difficulty(counts: Ints, consensus: Ints | None = None) -> Floats:
    """Return each case's difficulty, from 0 to 1: the mean of the scaled number of distinct answers and the
    dissenting share (eq. 11 to 14).

    The paper has a consensus for every case. Where there is none, the commonest answer stands in.
    """
    agreeing = counts.max(axis=1)
    if consensus is not None:
        in_favour = (counts * (consensus[:, None] == np.arange(counts.shape[1]))).sum(axis=1)
        agreeing = np.where(consensus >= 0, in_favour, agreeing)
    distinct = np.count_nonzero(counts, axis=1)
    scaled = (distinct - distinct.min()) / max(np.ptp(distinct), 1)
    return np.asarray((scaled + 1 - agreeing / np.maximum(counts.sum(axis=1), 1)) / 2)


def difficulty_levels(difficulty: Floats) -> Ints:
    """Return indices into `LEVELS`, cut at the 33% and 66% quantiles (eq. 15)."""
    return np.digitize(difficulty, np.quantile(difficulty, [0.33, 0.66]), right=True)
