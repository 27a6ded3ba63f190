"""The colours of a map's classes."""

from gradepanel.tasks.task import Task

_COLOURS = ("#F0E442", "#D55E00", "#0072B2", "#009E73", "#CC79A7", "#56B4E9", "#E69F00")
"""Okabe and Ito's colours, which stay apart in every common kind of colour blindness. The first three also
darken in turn."""
_ANY_TUMOUR = _COLOURS[3]
"""None of the Gleason patterns' colours, so that tumour of no stated pattern is not taken for one."""


def class_colours(task: Task) -> dict[str, str]:
    """Return a colour for each class after the first."""
    if len(task.classes) == 2:
        return {task.classes[1]: _ANY_TUMOUR}
    return {name: _COLOURS[index % len(_COLOURS)] for index, name in enumerate(task.classes[1:])}
