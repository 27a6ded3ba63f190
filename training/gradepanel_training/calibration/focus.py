"""The evidence from which a tile looks like each guarded grade."""

import numpy as np

from gradepanel.tasks.disease import grade_groups, guarded_grades
from gradepanel.triage.calibration import LEAST_FOCUS
from gradepanel_training.calibration.predictions import Predictions

FALSE_ALARMS = 0.1
MOST_FOCUS = 0.9
"""A tile with this much evidence is a focus, however many held-out cases have one."""


def fit_focus_thresholds(held_out: Predictions) -> dict[str, float]:
    """Fit each guarded grade's threshold on whole cases' worst tiles, since the worst of many rises with
    their number.
    """
    if held_out.worst is None:
        return {}
    task, reference, thresholds = held_out.ratings.task, held_out.ratings.reference, {}
    for name in guarded_grades(task):
        column = task.classes.index(name) - 1
        without = np.isin(reference, np.flatnonzero(~grade_groups(task)[column])) & held_out.worst.several
        if without.sum() * FALSE_ALARMS >= 1:
            usual = np.quantile(held_out.worst.peaks[without, column], 1 - FALSE_ALARMS)
            thresholds[name] = float(np.clip(usual, LEAST_FOCUS, MOST_FOCUS))
    return thresholds
