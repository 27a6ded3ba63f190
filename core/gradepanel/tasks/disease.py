"""What a task counts as disease, and as a worse grade. Groups of classes are masks over `task.classes`."""

import numpy as np

from gradepanel.tasks.task import Task
from gradepanel.values import Bools


def grade_groups(task: Task) -> Bools:
    """Return a mask for each class after the first: that class, and in an ordered task all above it."""
    classes = np.arange(len(task.classes))
    return np.asarray(classes >= classes[1:, None] if task.ordered else classes == classes[1:, None])


def guarded_grades(task: Task) -> tuple[str, ...]:
    """Return the grades that no focus may reach unnoticed: the clinical boundaries, or with none every later
    class.
    """
    return tuple(name for name in task.classes[1:] if name in task.boundaries or not task.boundaries)


def first_diseased(task: Task) -> int:
    """Return the class from which disease counts."""
    return task.classes.index(guarded_grades(task)[0])


def diseases(task: Task) -> dict[str, Bools]:
    """Return what may seldom be missed: all from the first boundary up, or with no boundary each class by
    itself.
    """
    classes = np.arange(len(task.classes))
    if task.boundaries:
        return {task.classes[first_diseased(task)]: classes >= first_diseased(task)}
    return {name: classes == index for index, name in enumerate(task.classes)}


def describe_classes(name: str, group: Bools) -> str:
    """Name a group of classes in words, such as "GG1 or above"."""
    return f"{name} or above" if group.sum() > 1 else name
