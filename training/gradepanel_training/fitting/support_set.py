"""Drawing the support sets that tell a Latent Doctor Model who is grading."""

import numpy as np

from gradepanel.values import Ints
from gradepanel_training.ratings.ratings import NOT_RATED


class SupportSets:
    """Draws support sets from `answers` (cases × raters).

    A rater with a single rating has no other case to show.
    """

    def __init__(self, answers: Ints, size: int) -> None:
        rated = answers != NOT_RATED
        self.usable = rated & (rated.sum(axis=0) > 1)
        self._size = size
        self._cases_of = [np.flatnonzero(column) for column in self.usable.T]

    def raters(self, cases: Ints, draws: int, random: np.random.Generator) -> Ints:
        """Draw random raters (cases × draws) of each case, which must have a usable one."""
        chances = random.random((len(cases), draws, self.usable.shape[1]))
        return np.asarray(np.where(self.usable[cases, None], chances, -1).argmax(axis=-1))

    def draw(self, targets: Ints, raters: Ints, random: np.random.Generator) -> Ints:
        """Draw, for each target case, other cases that its rater graded, as entries × size.

        A rater's entries share one draw, in which a spare case stands in for an entry's own target. Each set
        is still uniformly random, and the encoder has far fewer pairs to see. Cases repeat only for a rater
        with too few.
        """
        sets = np.empty((len(targets), self._size), np.int64)
        for rater in np.unique(raters):
            entries, graded = raters == rater, self._cases_of[rater]
            *drawn, spare = random.choice(graded, min(self._size + 1, len(graded)), replace=False)
            chosen = np.resize(drawn, self._size)
            sets[entries] = np.where(chosen == targets[entries, None], spare, chosen)
        return sets


def why_no_support_sets(answers: Ints) -> str | None:
    if SupportSets(answers, 1).usable.any(axis=1).sum() < 2:
        return "a latent doctor needs raters with several graded cases each"
    return None
