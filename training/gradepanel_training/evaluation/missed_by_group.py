"""Missed disease by grade, and by whatever else the table says of a case."""

from collections.abc import Mapping

import numpy as np

from gradepanel.scoring.outcomes import missed_disease
from gradepanel.scoring.shares import Share, share_of
from gradepanel.values import Bools, Value
from gradepanel_training.scoring.scored_cases import ScoredCases

GRADE, NO_REFERENCE = "reference grade", "(no reference)"


class Missed(Value):
    """One group's cases, in the first repeat."""

    cases: int
    patients: int
    flagged: Share
    missed: Share
    """The cases that were cleared as free of disease, among those that have it."""
    undercalled: Share
    """The cases that were graded as free of disease, flagged or not, among those whose reference is disease.
    """


MissedBy = dict[str, dict[str, Missed]]
"""Counts of missed disease by column, then by value."""


def missed_by_group(scored: ScoredCases, columns: Mapping[str, Mapping[str, Bools]]) -> MissedBy:
    """Count missed disease in each group.

    `columns` has each group's cases. The grades that are disease are always added.
    """
    ratings, task = scored.ratings, scored.ratings.task
    reference, patients, every = ratings.reference, ratings.patient_numbers, np.ones(len(ratings), bool)
    missed, at_risk = missed_disease(task, scored.grade, reference, ~scored.flagged)
    undercalled, diseased = missed_disease(task, scored.grade, reference, every)
    diseased = diseased & (reference >= 0)

    def group(cases: Bools, counted: Bools = at_risk) -> Missed:
        return Missed(
            cases=cases.sum(),
            patients=len(np.unique(patients[cases])),
            flagged=share_of(scored.flagged, cases, patients),
            missed=share_of(missed, cases & counted, patients),
            undercalled=share_of(undercalled, cases & diseased, patients),
        )

    grades = {task.classes[index]: group(reference == index) for index in np.unique(reference[diseased])}
    if (reference < 0).any():
        # Only those that were missed are at risk, which by themselves would always make 100%.
        grades[NO_REFERENCE] = group(reference < 0, every)
    return {GRADE: grades} | {
        column: {value: group(cases) for value, cases in groups.items()} for column, groups in columns.items()
    }
