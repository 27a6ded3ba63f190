"""What counts as an error, and as missed disease, if a case is cleared."""

import numpy as np

from gradepanel.tasks.disease import guarded_grades
from gradepanel.tasks.task import Task
from gradepanel.triage.assessment import ErrorKind, error_bands
from gradepanel.values import Bools, Ints


def is_wrong(task: Task, grade: Ints, reference: Ints, errors: ErrorKind) -> Bools:
    """Return whether each case's grade is an error.

    A case with no reference (a tie, or an abstention) is wrong whatever its grade.
    """
    bands = error_bands(task, errors)
    return np.asarray((reference < 0) | (bands[grade] != bands[reference]))


def is_diseased(task: Task, reference: Ints, boundary: str) -> Bools:
    return reference >= task.classes.index(boundary)


def is_undercalled(task: Task, grade: Ints, reference: Ints, boundary: str) -> Bools:
    """Return whether each case is graded below the boundary, with a reference that is not: at or above it, or
    none at all.
    """
    return (grade < task.classes.index(boundary)) & (is_diseased(task, reference, boundary) | (reference < 0))


def missed_and_at_risk(
    task: Task, grade: Ints, reference: Ints, boundary: str, cleared: Bools
) -> tuple[Bools, Bools]:
    """Return the cases that a bound on missed disease counts, and those that it counts them among."""
    missed = cleared & is_undercalled(task, grade, reference, boundary)
    return missed, missed | is_diseased(task, reference, boundary)


def missed_disease(task: Task, grade: Ints, reference: Ints, cleared: Bools) -> tuple[Bools, Bools]:
    """Return the cases cleared as free of a disease that they have, and those that they are counted among.

    Disease starts at the first guarded grade. Where classes have no order, each is a disease of its own.
    """
    if task.ordered:
        return missed_and_at_risk(task, grade, reference, guarded_grades(task)[0], cleared)
    return cleared & is_wrong(task, grade, reference, "any"), np.ones_like(cleared)
