"""The cases that share a value in one of the table's columns."""

import numpy as np

from gradepanel.values import Bools
from gradepanel_training.errors import TrainingError
from gradepanel_training.ratings.ratings import Ratings

MOST_GROUPS = 100


def groups_by(ratings: Ratings, column: str) -> dict[str, Bools]:
    """Values that differ only in letter case or spacing are one group, under their first spelling."""
    values = [" ".join(value.split()) or "(empty)" for value in ratings.column(column)]
    keys, first, groups = np.unique(
        [value.casefold() for value in values], return_index=True, return_inverse=True
    )
    if len(keys) > MOST_GROUPS:
        raise TrainingError(
            f"The column {column!r} has {len(keys):,} values, and --by takes at most {MOST_GROUPS}. "
            "Add a coarser column."
        )
    return {values[case]: groups == group for group, case in enumerate(first)}
