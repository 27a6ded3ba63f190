"""Each simulated rater's outlines of a slide's lesion and of its epithelium, and the true ones."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from gradepanel.embedding.threads import map_in_order
from gradepanel.tasks.patterns import map_task
from gradepanel.tasks.task import Task
from gradepanel.values import Bools, Floats, Ints
from gradepanel_training.simulation.anatomy import Anatomy, DrawnCore, anatomy_of, depth_um
from gradepanel_training.simulation.cases import Case
from gradepanel_training.simulation.cores import sketch_real_size
from gradepanel_training.simulation.folder import (
    OUTLINE_FOLDERS,
    OUTLINE_SUFFIX,
    SimulationError,
    drafts_of,
    drawing_threads,
    refuse_other_files,
    reporting_write_errors,
)
from gradepanel_training.simulation.gland_grades import rated_classes, true_classes
from gradepanel_training.simulation.lesion import Lesion, find_lesion, find_suspect
from gradepanel_training.simulation.pictures import sketch_slide
from gradepanel_training.simulation.raters import NOT_RATED, Rater, draw_grades, draw_raters
from gradepanel_training.simulation.streams import Stream
from gradepanel_training.simulation.tracing import annotations, collection, trace

_IGNORED = "Ignore*"
_MARGIN_UM = 8
"""How far outside the lesion's glands the average outline runs."""
_MARGIN_UM_PER_LEAN = 20
_LESION_WOBBLE_UM = 6
_GLAND_MARGIN_UM = -2
"""This takes back the half pixel that OpenCV adds around a gland."""
_GLAND_WOBBLE_UM = 2
_WOBBLE_SPACING_UM = 120
_ERROR_SPACING_UM = 400


def write_outlines(out: Path, task: Task, cases: Sequence[Case], raters: int = 20) -> None:
    """Write `outlines/` and `epithelium/` for slides that were drawn without them."""
    require_slides(task)
    panel = draw_raters(task, raters)
    with reporting_write_errors(out):
        refuse_other_files(out, among=OUTLINE_FOLDERS)
        with drafts_of(out, OUTLINE_FOLDERS) as (lesions, epithelium):

            def write(case: Case) -> None:
                cores = list(map(anatomy_of, _sketch(task, case)))
                write_case_outlines(lesions, epithelium, task, case, panel, cores)

            with closing(map_in_order(write, cases, drawing_threads())) as written:
                list(written)
            refuse_other_files(out, among=OUTLINE_FOLDERS)


def true_outlines(task: Task, case: Case) -> dict[str, BaseGeometry]:
    """Return the area of each class of the task's map, in level-0 pixels. An absent class's is empty.

    They do not overlap. If the first class is healthy, together they are the tissue.
    """
    require_slides(task)
    names = map_task(task).classes
    parts: dict[str, list[BaseGeometry]] = {name: [] for name in names}
    for drawn in _sketch(task, case):
        edge, core = drawn.outline / drawn.mpp + drawn.corner, anatomy_of(drawn)
        rest = _valid([np.column_stack([edge.real, edge.imag])])
        lesion = find_lesion(core)
        if lesion and ((classes := true_classes(task, case, lesion)).any() or not task.first_is_healthy):
            for index, mask in _class_masks(lesion, classes, lesion.depth_um > -_MARGIN_UM):
                area = shapely.union_all([_valid(rings) for rings in trace(mask, core)])
                parts[names[index]].append(rest.intersection(area))
                rest = rest.difference(area)
        if task.first_is_healthy:
            parts[names[0]].append(rest)
    return {name: _merged(own) for name, own in parts.items()}


def require_slides(task: Task) -> None:
    if task.unit == "patch":
        raise SimulationError(
            f"{task.name} grades whole patches, which have no outlines. Leave out --outlines."
        )


def write_case_outlines(
    lesions: Path, epithelium: Path, task: Task, case: Case, raters: Sequence[Rater], cores: Sequence[Anatomy]
) -> None:
    """Write a file in each of the two folders for each rater who rated the case."""
    grades = draw_grades(task, [case], raters)[0].tolist()
    found = list(map(find_lesion, cores))
    if not any(found) and max(grades) > 0:
        found[0] = find_suspect(cores[0])
    names = (*map_task(task).classes, _IGNORED)
    is_healthy = task.first_is_healthy
    healthy = [annotations(names[0], core.tissue, core) if is_healthy else [] for core in cores]
    # The glands lie on top of the stroma, which is the larger shape even where they cover all of it.
    stroma = [feature for core in cores for feature in annotations("stroma", core.tissue, core, growth_px=2)]
    gland_depths = [depth_um(core.glands > 0, core.step_um) for core in cores]
    for number, (rater, grade) in enumerate(zip(raters, grades, strict=True)):
        if grade == NOT_RATED:
            continue
        rng, marks, glands = case.rng(Stream.OUTLINES, number), [], stroma.copy()
        for core, lesion, all_healthy, depths in zip(cores, found, healthy, gland_depths, strict=True):
            glands += _outline_epithelium(core, depths, rng)
            if lesion is None or (is_healthy and not grade):
                marks += all_healthy
            else:
                marks += _outline_lesion(task, names, rater, grade, core, lesion, rng)
        for folder, features in ((lesions, marks), (epithelium, glands)):
            (folder / rater.name).mkdir(exist_ok=True)
            (folder / rater.name / f"{case.name}{OUTLINE_SUFFIX}").write_text(collection(features), "utf-8")


def _outline_lesion(
    task: Task,
    names: Sequence[str],
    rater: Rater,
    grade: int,
    core: Anatomy,
    lesion: Lesion,
    rng: np.random.Generator,
) -> list[str]:
    """Return a rater's annotations of a core. The last of `names` is for one who abstained."""
    margin = _MARGIN_UM + _MARGIN_UM_PER_LEAN * rater.lean
    wobble = _LESION_WOBBLE_UM * _wobble(core, _WOBBLE_SPACING_UM, rng)
    inside = (lesion.depth_um + wobble > -margin) & core.tissue
    if grade == len(task.classes):
        classes: Ints = np.full(len(lesion.stages), len(names) - 1)
    else:
        errors = rater.noise / 2 * _at_glands(_wobble(core, _ERROR_SPACING_UM, rng), core, lesion)
        classes = rated_classes(task, rater, grade, lesion, errors)
    masks = list(_class_masks(lesion, classes, inside))
    if task.first_is_healthy:
        masks.append((0, core.tissue & ~inside))
    return [feature for index, mask in masks for feature in annotations(names[index], mask, core)]


def _outline_epithelium(core: Anatomy, depths: Floats, rng: np.random.Generator) -> list[str]:
    wobble = _GLAND_WOBBLE_UM * _wobble(core, _WOBBLE_SPACING_UM, rng)
    inside = (depths + wobble > -_GLAND_MARGIN_UM) & core.tissue
    return annotations("epithelium", inside, core, growth_px=0)


def _class_masks(lesion: Lesion, classes: Ints, inside: Bools) -> Iterator[tuple[int, Bools]]:
    by_pixel = classes.astype(np.uint8).take(lesion.nearest)
    for index in np.unique(classes).tolist():
        yield index, inside & (by_pixel == index)


def _wobble(core: Anatomy, spacing_um: float, rng: np.random.Generator) -> Floats:
    """Return smooth noise over a core's raster, of about unit spread."""
    height, width = core.tissue.shape
    knots = [int(side * core.step_um / spacing_um) + 2 for side in (height, width)]
    return np.asarray(cv2.resize(1.4 * rng.standard_normal(knots, np.float32), (width, height)))


def _at_glands(raster: Floats, core: Anatomy, lesion: Lesion) -> Floats:
    places = np.array([lesion.centres.imag, lesion.centres.real]) / core.step_um
    return np.asarray(raster.take(np.ravel_multi_index(tuple(places.astype(int)), raster.shape, mode="clip")))


def _valid(rings: Sequence[Floats | Ints]) -> BaseGeometry:
    return shapely.make_valid(shapely.Polygon(rings[0], rings[1:]), method="structure", keep_collapsed=False)


def _merged(areas: Sequence[BaseGeometry]) -> BaseGeometry:
    """Return areas as one, without the lines that are left where two only touch."""
    parts = [part for area in areas for part in shapely.get_parts(area) if part.area]
    return shapely.union_all(parts) if parts else shapely.Polygon()


def _sketch(task: Task, case: Case) -> list[DrawnCore]:
    return sketch_real_size(task, case) if case.cores else sketch_slide(task, case)
