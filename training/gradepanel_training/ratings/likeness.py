"""How far a column of numbers behaves like one more rater of the same cases."""

from dataclasses import dataclass

import numpy as np

from gradepanel.scoring.votes import count_votes, plurality_grade
from gradepanel.tasks.task import Task
from gradepanel.values import Ints

LEAST_COMPARED = 8
"""On fewer cases, a poor rater and a block number look the same."""
LEAST_CONTESTED = 20
GOOD_KAPPA = 0.6


@dataclass(frozen=True)
class Likeness:
    """One column against the others' votes, on the cases that both graded."""

    cases: int
    kappa: float = 0
    """The kappa, weighted linearly where the classes have an order."""
    z: float = 0
    """Standard errors above what the same cells would reach if they were shuffled."""
    same: float = 0
    """The share of the others' votes that it matches."""
    unused: float = 0
    """The share of the others' votes that go to grades which it never gives."""

    @property
    def tells(self) -> bool:
        return self.cases >= LEAST_COMPARED

    @property
    def is_good(self) -> bool:
        return self.tells and self.kappa >= GOOD_KAPPA

    @property
    def fault(self) -> str | None:
        """Return what the column does that no rater does, however poor."""
        if not self.tells or self.is_good:
            return None
        if self.unused >= max(0.15, 4 / self.cases):
            return f"never gives grades that take {self.unused:.0%} of the votes of"
        if self.z < 2 and self.kappa < 0.35 and self.same < 0.8:
            return "agrees no better than chance with"
        return None


def likeness(column: Ints, votes: Ints, task: Task) -> Likeness:
    """Measure how far a column behaves like a rater.

    `votes` is cases × classes, and leaves out the column's own.
    """
    classes = np.arange(len(task.classes))
    both = (column >= 0) & (column < len(classes)) & votes.any(axis=1)
    if (cases := int(both.sum())) < 2:
        return Likeness(cases)
    given, shares = column[both], votes[both] / votes[both].sum(axis=1, keepdims=True)
    steps = np.abs(classes - classes[:, None])
    costs = (steps if task.ordinal else np.minimum(steps, 1))[given]
    by_chance = float(costs.mean(axis=0) @ shares.mean(axis=0))
    gain = by_chance - float((costs * shares).sum(axis=1).mean())
    # The exact variance over all shuffles (Hoeffding 1951).
    variance = float((np.cov(costs.T, ddof=0) * np.cov(shares.T, ddof=0)).sum()) / (cases - 1)
    return Likeness(
        cases,
        kappa=gain / by_chance if by_chance else 0,
        z=gain / variance**0.5 if variance > 1e-12 else 0,
        same=float(shares[np.arange(cases), given].mean()),
        unused=float(shares[:, ~np.isin(classes, given)].sum(axis=1).mean()),
    )


def likeness_to_the_rest(answers: Ints, task: Task) -> list[Likeness]:
    """Measure the likeness of each column of `answers` to all its other columns."""
    votes = class_votes(answers, task)
    return [likeness(own, votes - class_votes(own[:, None], task), task) for own in answers.T]


def class_votes(answers: Ints, task: Task) -> Ints:
    return count_votes(answers, len(task.classes))


def formula_of(column: Ints, votes: Ints, task: Task) -> str | None:
    """Return what the column works out from the others' `votes`, if it does so wherever they disagree."""
    contested = (column >= 0) & (np.count_nonzero(votes, axis=1) > 1)
    formulas = {"majority": plurality_grade(votes, task)}
    if task.ordinal:
        formulas["highest grade"] = ((votes > 0) * np.arange(votes.shape[1])).max(axis=1)
    for name, result in formulas.items():
        known = contested & (result >= 0)
        if known.sum() >= LEAST_CONTESTED and (column[known] == result[known]).all():
            return name
    return None
