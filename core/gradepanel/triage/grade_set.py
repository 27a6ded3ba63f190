"""Nested sets of grades, from the top grade alone to all of them."""

import numpy as np

from gradepanel.values import Floats


def inclusion_levels(distribution: Floats, ordinal: bool) -> Floats:
    """Return the level up to which each grade is in the set.

    A grade is in the set while the threshold is at most its level. The top grade always is.

    For an ordinal task a grade between two likelier ones takes the level of the lesser, so sets have no gaps.
    """
    top = np.arange(distribution.shape[-1]) == distribution.argmax(axis=-1)[..., None]
    levels = np.where(top, 1.0, distribution)
    if not ordinal:
        return levels
    from_below = np.maximum.accumulate(levels, axis=-1)
    from_above = np.maximum.accumulate(levels[..., ::-1], axis=-1)[..., ::-1]
    return np.asarray(np.minimum(from_below, from_above))
