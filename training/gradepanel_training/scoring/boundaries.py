"""The yes-or-no questions that a grade answers, and the shares that say how well it answers them."""

import numpy as np

from gradepanel.tasks.disease import guarded_grades
from gradepanel.tasks.task import Task
from gradepanel.values import Bools


def positive_classes(task: Task, promised: str | None = None) -> dict[str, Bools]:
    """Return masks over the classes, by the class that each starts at.

    Ordered classes are cut at each guarded grade, and at the boundary of a promise. Classes with no order
    stand each against the rest.
    """
    each = np.arange(len(task.classes))
    if not task.ordered:
        return {name: each == index for index, name in enumerate(task.classes)}
    cuts = (*guarded_grades(task), promised)
    return {name: each >= index for index, name in enumerate(task.classes) if name in cuts}


def diagnostic_shares(truth: Bools, said: Bools) -> dict[str, tuple[Bools, Bools]]:
    """Return each share's hits, and what they are counted among."""
    return {
        "sensitivity": (said, truth),
        "specificity": (~said, ~truth),
        "ppv": (truth, said),
        "npv": (~truth, ~said),
    }
