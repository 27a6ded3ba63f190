"""The classes of a map, which for a prostate task are Gleason patterns and not grade groups."""

from gradepanel.tasks.gleason_notation import plain_name
from gradepanel.tasks.task import Task
from gradepanel.tasks.task_files import load_task


def map_task(task: Task) -> Task:
    """Return the task whose classes are drawn on a slide of `task`, at the same scale."""
    if not task.has_grade_groups:
        return task
    shared = {"unit", "mpp", "tile_px", "normalise_stain", "tumour_gap_mm"}
    return load_task("gleason").model_copy(update=task.model_dump(include=shared))


def has_gleason_patterns(task: Task) -> bool:
    """Return whether the classes after the first are the patterns 3, 4 and 5, by their names or aliases."""
    spellings = ((name, *task.aliases.get(name, ())) for name in task.classes[1:])
    return len(task.classes) == 4 and all(
        f"GP{pattern}" in map(plain_name, own) for pattern, own in enumerate(spellings, 3)
    )
