"""A slide of real size: needle cores that lie one below another, each in a band of the picture."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from gradepanel.tasks.task import Task
from gradepanel.values import Floats, Pixels
from gradepanel_training.simulation.anatomy import DrawnCore, Gland
from gradepanel_training.simulation.cases import CORE_WIDTH_MM, Case, Core
from gradepanel_training.simulation.files import STORED_TILE_PX
from gradepanel_training.simulation.glands import draw_gland
from gradepanel_training.simulation.layout import lay_out_by_length
from gradepanel_training.simulation.section import SKETCH_MPP, Points, Section, draw_staining
from gradepanel_training.simulation.streams import Stream
from gradepanel_training.simulation.stroma import draw_stroma

_MARGIN_UM = 300
_SWAY_UM = 70
_SWAY_PERIOD_UM = 7000
_SECTION_UM = 1000 * CORE_WIDTH_MM + 2 * _SWAY_UM
_PIECE_PX = 2048
"""A core is painted in pieces, since the stroma's cost grows with the square of a section's area."""


def draw_real_size(
    task: Task, case: Case, drawn: list[DrawnCore] | None = None
) -> tuple[tuple[int, int], Iterator[Pixels]]:
    """Return level 0's height and width, and its bands, which are drawn as they are asked for.

    What each band shows is added to `drawn`.
    """
    height, width = _band_shape(case)
    cores = _draw_cores(task, case, case.scanner.mpp, [] if drawn is None else drawn)
    return (height * len(case.cores), width), (_draw_band(case, pieces) for pieces in cores)


def sketch_real_size(task: Task, case: Case) -> list[DrawnCore]:
    """Return what `draw_real_size` shows, without its picture."""
    drawn: list[DrawnCore] = []
    for pieces in _draw_cores(task, case, SKETCH_MPP, drawn):
        list(pieces)
    return drawn


def lesion_centres(case: Case) -> list[complex]:
    """Return where each core's lesion lies on the slide, as x + iy in level-0 pixels."""
    return [
        _lesion_centre_um(core) / case.scanner.mpp + _corner(case, number)
        for number, core in enumerate(case.cores)
        if core.lesion_mm
    ]


def _band_shape(case: Case) -> tuple[int, int]:
    longest_um = 1000 * max(core.length_mm for core in case.cores)
    height, width = (
        math.ceil((side_um + 2 * _MARGIN_UM) / case.scanner.mpp / STORED_TILE_PX) * STORED_TILE_PX
        for side_um in (_SECTION_UM, longest_um)
    )
    return height, width


def _corner(case: Case, number: int) -> complex:
    """Return the level-0 pixel at which a core's section starts."""
    return round(_MARGIN_UM / case.scanner.mpp) * (1 + 1j) + 1j * _band_shape(case)[0] * number


def _draw_band(case: Case, pieces: Iterator[Pixels]) -> Pixels:
    band = np.empty((*_band_shape(case), 3), np.uint8)
    band[:] = np.tile(np.array(case.scanner.glass, np.uint8), (band.shape[1], 1))
    top = left = round(_MARGIN_UM / case.scanner.mpp)
    for pixels in pieces:
        band[top : top + len(pixels), left : left + pixels.shape[1]] = pixels
        left += pixels.shape[1]
    return band


def _draw_cores(
    task: Task, case: Case, painted_mpp: float, drawn: list[DrawnCore]
) -> Iterator[Iterator[Pixels]]:
    """Yield each core's pieces from the left. They share one random stream, so all must be taken in turn."""
    rng, mpp = case.rng(Stream.PICTURE), case.scanner.mpp
    staining = draw_staining(rng)

    def pieces(number: int, core: Core) -> Iterator[Pixels]:
        size_um = complex(1000 * core.length_mm, _SECTION_UM)
        focus, lesion_um = _lesion_centre_um(core), 1000 * core.lesion_mm
        sites = lay_out_by_length(size_um, focus, lesion_um, case, len(task.classes), rng)
        # A gland has a seed of its own, so that it is the same in both pieces that it reaches into.
        seeds, outline = rng.integers(2**63, size=len(sites)).tolist(), _outline(core, rng)
        length, outlines = round(size_um.real / mpp), {}
        edges = np.linspace(0, length, math.ceil(length / _PIECE_PX) + 1).astype(int).tolist()
        for left, right in pairwise(edges):
            piece = Section((right - left) * mpp, _SECTION_UM, painted_mpp)
            near = {
                seed: replace(site, centre=site.centre - left * mpp)
                for seed, site in zip(seeds, sites, strict=True)
                if left * mpp - 1.3 * site.radius < site.centre.real < right * mpp + 1.3 * site.radius
            }
            draw_stroma(piece, list(near.values()), case.inflammation, rng)
            for seed, site in near.items():
                outlines[seed] = draw_gland(piece, site, np.random.default_rng(seed)) + left * mpp
            yield piece.scan(case.scanner, rng, outline - left * mpp, staining)
        glands = [Gland(site, outlines[seed]) for seed, site in zip(seeds, sites, strict=True)]
        drawn.append(DrawnCore(_corner(case, number), mpp, outline, glands))

    return (pieces(number, core) for number, core in enumerate(case.cores))


def _axis(core: Core, x_um: Floats) -> Floats:
    """Return how far down its section the core's middle lies. Each length of core starts at another phase."""
    return np.asarray(
        _SECTION_UM / 2 + _SWAY_UM * np.sin(2 * np.pi * x_um / _SWAY_PERIOD_UM + 7 * core.length_mm)
    )


def _lesion_centre_um(core: Core) -> complex:
    centre = 1000 * core.lesion_centre_mm
    return centre + 1j * float(_axis(core, np.array(centre.real)))


def _outline(core: Core, rng: np.random.Generator) -> Points:
    """Return a swaying strip with ragged sides and blunt ends.

    No tile grid fits it, so some tiles hold a sliver.
    """
    length_um = 1000 * core.length_mm
    x = np.linspace(2, length_um - 2, round(length_um / 5))
    sides = []
    for sign in (-1, 1):
        half_width = np.full(len(x), 500 * CORE_WIDTH_MM)
        for spacing_um, depth in ((900, 24), (150, 18), (35, 7), (10, 3)):
            knots = np.linspace(x[0], x[-1], round(length_um / spacing_um) + 2)
            half_width -= np.interp(x, knots, rng.uniform(0, depth, len(knots)))
        ends = np.minimum((x - x[0]) / rng.uniform(50, 190), (x[-1] - x) / rng.uniform(50, 190))
        taper = np.sqrt(1 - (1 - np.minimum(ends, 1)) ** 2)
        sides.append(x + 1j * (_axis(core, x) + sign * taper * half_width))
    return np.concatenate([sides[0], sides[1][::-1]])
