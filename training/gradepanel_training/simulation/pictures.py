"""A case as a miniature needle core on glass, or as one patch."""

import cv2
import numpy as np

from gradepanel.tasks.task import Task
from gradepanel.values import Pixels
from gradepanel_training.simulation.cases import Case
from gradepanel_training.simulation.files import DOWNSAMPLES
from gradepanel_training.simulation.glands import draw_gland
from gradepanel_training.simulation.layout import lay_out_by_share
from gradepanel_training.simulation.section import Points, Section
from gradepanel_training.simulation.streams import Stream
from gradepanel_training.simulation.stroma import draw_stroma

_CORE_TILES_WIDE = 2
_CORE_TILES_LONG = (8, 10)
_CLEARANCE_UM = 26
"""A tissue finder sees the edge through coarse pixels, so the core keeps this far inside its tiles."""


def draw_slide(task: Task, case: Case) -> Pixels:
    """Draw level 0, at the scanner's scale.

    The core fills whole tiles, so that few are embedded for a sliver.
    """
    rng = case.rng(Stream.PICTURE)
    tile_um = float(np.clip(_field_um(task, case), 180, 260))
    length = rng.integers(*_CORE_TILES_LONG, endpoint=True)
    section = Section(length * tile_um, _CORE_TILES_WIDE * tile_um, case.scanner.mpp)
    _draw_tissue(section, task, case, rng)
    core = section.scan(case.scanner, rng, _core_outline(section, rng))
    margin = round(tile_um / section.mpp)
    # Whole multiples keep each level's downsample exact.
    below, right = (margin + -(side + 2 * margin) % DOWNSAMPLES[-1] for side in core.shape[:2])
    slide = cv2.copyMakeBorder(
        core, margin, below, margin, right, cv2.BORDER_CONSTANT, value=case.scanner.glass
    )
    return np.asarray(slide, np.uint8)


def draw_patch(task: Task, case: Case) -> Pixels:
    rng = case.rng(Stream.PICTURE)
    side_um = float(np.clip(_field_um(task, case), 60, 1000))
    section = Section(side_um, side_um, case.scanner.mpp)
    _draw_tissue(section, task, case, rng)
    patch = cv2.resize(section.scan(case.scanner, rng), (task.tile_px,) * 2, interpolation=cv2.INTER_AREA)
    return np.asarray(patch, np.uint8)


def _field_um(task: Task, case: Case) -> float:
    return task.tile_px * (task.tile_mpp or case.scanner.mpp)


def _draw_tissue(section: Section, task: Task, case: Case, rng: np.random.Generator) -> None:
    sites = lay_out_by_share(section.size_um, case, len(task.classes), rng)
    draw_stroma(section, sites, case.inflammation, rng)
    for site in sites:
        draw_gland(section, site, rng)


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
