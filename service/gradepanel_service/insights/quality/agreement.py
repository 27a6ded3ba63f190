"""A model against blind reads.

A read that differs from the model calls a panel, and one that agrees may end the case. Pooling all reads
would thus overweigh disagreements, and taking only finished cases would hide them. So the first read counts.
"""

import numpy as np

from gradepanel.scoring.kappa import kappa
from gradepanel.scoring.shares import share_of
from gradepanel.scoring.votes import NO_GRADE, count_pairs
from gradepanel_service.insights.quality import schemas
from gradepanel_service.insights.quality.panels import VersionVerdicts


def agreement(trial: VersionVerdicts) -> schemas.Agreement:
    """Compare a version's grades with the blind reads. Each of its cases must have one."""
    panels, grade, graded = trial.panels, trial.grade, trial.graded
    first, classes, patients = panels.first_read, len(panels.task.classes), panels.patients
    by_panel = graded & panels.settled & (panels.counts.sum(axis=1) > 1)
    comparable = np.where(graded & (first < classes), first, NO_GRADE)
    return schemas.Agreement(
        first_read=share_of(grade == first, graded, patients),
        kappa=kappa(comparable, grade, classes, linear=panels.task.ordinal),
        panel=share_of(grade == panels.reference, by_panel, patients),
        flagged=share_of(trial.flagged, np.ones_like(graded), patients),
        confusion=count_pairs(grade[graded], first[graded], (classes, classes + 1)).tolist(),
    )
