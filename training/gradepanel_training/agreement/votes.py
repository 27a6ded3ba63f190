"""From who said what to how many said what."""

import numpy as np

from gradepanel.values import Ints

NO_GRADE = -1


def count_votes(answers: Ints, classes: int) -> Ints:
    """Each row's votes for the answers 0 to `classes` − 1. Any other answer counts for nothing."""
    rows, columns = np.nonzero((answers >= 0) & (answers < classes))
    cells = rows * classes + answers[rows, columns]
    return np.bincount(cells, minlength=len(answers) * classes).reshape(len(answers), classes)
