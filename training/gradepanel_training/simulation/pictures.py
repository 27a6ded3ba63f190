"""A case as a miniature needle core on glass, or as one patch."""

import cv2
import numpy as np

from gradepanel.tasks.task import Task
from gradepanel.values import Pixels
from gradepanel_training.simulation.anatomy import DrawnCore, Gland
from gradepanel_training.simulation.cases import Case
from gradepanel_training.simulation.files import DOWNSAMPLES
from gradepanel_training.simulation.glands import draw_gland
from gradepanel_training.simulation.layout import lay_out_by_share
from gradepanel_training.simulation.section import SKETCH_MPP, Points, Section
from gradepanel_training.simulation.streams import Stream
from gradepanel_training.simulation.stroma import draw_stroma

_CORE_TILES_WIDE = 2
_CORE_TILES_LONG = (8, 10)
_CLEARANCE_UM = 26
"""A tissue finder sees the edge through coarse pixels, so the core keeps this far inside its tiles."""


def draw_slide(task: Task, case: Case, drawn: list[DrawnCore] | None = None) -> Pixels:
    """Draw level 0, at the scanner's scale, and add what it shows to `drawn`.

    The core fills whole tiles, so that few are embedded for a sliver.
    """
    rng = case.rng(Stream.PICTURE)
    section, shown = _draw_core(task, case, case.scanner.mpp, rng)
    if drawn is not None:
        drawn.append(shown)
    core = section.scan(case.scanner, rng, shown.outline)
    margin = round(shown.corner.real)
    # Whole multiples keep each level's downsample exact.
    below, right = (margin + -(side + 2 * margin) % DOWNSAMPLES[-1] for side in core.shape[:2])
    slide = cv2.copyMakeBorder(
        core, margin, below, margin, right, cv2.BORDER_CONSTANT, value=case.scanner.glass
    )
    return np.asarray(slide, np.uint8)


def sketch_slide(task: Task, case: Case) -> list[DrawnCore]:
    """Return what `draw_slide` shows, without its picture."""
    return [_draw_core(task, case, SKETCH_MPP, case.rng(Stream.PICTURE))[1]]


def draw_patch(task: Task, case: Case) -> Pixels:
    rng = case.rng(Stream.PICTURE)
    side_um = float(np.clip(_field_um(task, case), 60, 1000))
    section = Section(side_um, side_um, case.scanner.mpp)
    _draw_tissue(section, task, case, rng)
    patch = cv2.resize(section.scan(case.scanner, rng), (task.tile_px,) * 2, interpolation=cv2.INTER_AREA)
    return np.asarray(patch, np.uint8)


def _field_um(task: Task, case: Case) -> float:
    return task.tile_px * (task.tile_mpp or case.scanner.mpp)


def _draw_core(task: Task, case: Case, mpp: float, rng: np.random.Generator) -> tuple[Section, DrawnCore]:
    tile_um = float(np.clip(_field_um(task, case), 180, 260))
    length = rng.integers(*_CORE_TILES_LONG, endpoint=True)
    section = Section(length * tile_um, _CORE_TILES_WIDE * tile_um, mpp)
    glands = _draw_tissue(section, task, case, rng)
    corner = round(tile_um / case.scanner.mpp) * (1 + 1j)
    return section, DrawnCore(corner, case.scanner.mpp, _core_outline(section, rng), glands)


def _draw_tissue(section: Section, task: Task, case: Case, rng: np.random.Generator) -> list[Gland]:
    sites = lay_out_by_share(section.size_um, case, len(task.classes), rng)
    draw_stroma(section, sites, case.inflammation, rng)
    return [Gland(site, draw_gland(section, site, rng)) for site in sites]


def _core_outline(section: Section, rng: np.random.Generator) -> Points:
    """Return a gently bent strip with ragged sides and blunt, uneven ends."""
    x = np.linspace(_CLEARANCE_UM, section.width_um - _CLEARANCE_UM, 400)
    bend = np.sin(x / rng.uniform(190, 330) + rng.uniform(0, 7))
    sides = []
    for sign in (-1, 1):
        inset = _CLEARANCE_UM + 16 * (1 + sign * bend)
        for knots, depth in ((14, 18), (60, 7), (200, 3)):
            inset += np.interp(x, np.linspace(x[0], x[-1], knots), rng.uniform(0, depth, knots))
        ends = np.minimum((x - x[0]) / rng.uniform(50, 190), (x[-1] - x) / rng.uniform(50, 190))
        taper = np.sqrt(1 - (1 - np.minimum(ends, 1)) ** 2)
        sides.append(x + 1j * (section.height_um / 2 + sign * taper * (section.height_um / 2 - inset)))
    return np.concatenate([sides[0], sides[1][::-1]])
