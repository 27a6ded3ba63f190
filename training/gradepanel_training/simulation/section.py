"""A stained section to draw on, in µm, and its scan in RGB."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple, TypeAlias

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from gradepanel.values import Floats, Pixels
from gradepanel_training.simulation.scanners import Scanner
from gradepanel_training.simulation.streams import Stream, world_rng

Points: TypeAlias = NDArray[np.complexfloating]
"""Positions in µm as x + iy, which makes turning and scaling a multiplication."""


class Stain(NamedTuple):
    """Amounts of stain, from 0 to 255. Chromatin is haematoxylin with a coarser grain."""

    haematoxylin: float = 0
    eosin: float = 0
    chromatin: float = 0


CLEAR = Stain()
SKETCH_MPP = 16.0
"""No random draw depends on a section's scale, so one this coarse gets the same shapes for few pixels."""

# Optical density in red, green and blue (rows) of each stain (columns).
_ABSORPTION = np.array([[0.55, 0.05, 0.72], [0.72, 0.50, 1.0], [0.26, 0.235, 0.38]])
_DENSITY_PER_LEVEL = 0.0095
_SUBPIXEL_BITS = 3
_SHADES = 8
_GRAIN_PX = 1024
_CIRCLE = np.exp(2j * np.pi * np.arange(10) / 10)


class Section:
    """A section to paint on. Shapes are painted in order, except that nuclei always lie on top."""

    def __init__(self, width_um: float, height_um: float, mpp: float) -> None:
        self.width_um, self.height_um, self.mpp = width_um, height_um, mpp
        self.stains: Pixels = np.zeros((round(height_um / mpp), round(width_um / mpp), 3), np.uint8)
        self._nuclei: list[Points] = []

    @property
    def size_um(self) -> complex:
        return complex(self.width_um, self.height_um)

    def fill(self, outlines: Sequence[Points], stain: Stain) -> None:
        """Fill outlines. Where they overlap, they cancel."""
        cv2.fillPoly(
            self.stains, [self._pixels(outline) for outline in outlines], stain, shift=_SUBPIXEL_BITS
        )

    def stroke(self, lines: Points, stain: Stain) -> None:
        """Draw `lines`, which is lines × points."""
        cv2.polylines(self.stains, list(self._pixels(lines)), False, stain, shift=_SUBPIXEL_BITS)

    def add_nuclei(
        self, centres: Points, axes: ArrayLike, roundness: float, darkness: float, nucleolus_um: float = 0
    ) -> None:
        """Add nuclei. `axes` are the half long axes, and `roundness` the ratio of short to long."""
        rows = np.empty((len(centres), 5), complex)
        rows[:, 0], rows[:, 1], rows[:, 2:] = centres, axes, (roundness, darkness, nucleolus_um)
        self._nuclei.append(rows)

    def scan(
        self,
        scanner: Scanner,
        rng: np.random.Generator,
        outline: Points | None = None,
        staining: Floats | None = None,
    ) -> Pixels:
        """Finish the picture: cut it to `outline`, stain it, and apply Beer's law.

        The sections that make up one slide share a `staining`, from `draw_staining`.
        """
        self._paint_nuclei(rng)
        if outline is not None:
            # Wider than the picture, since a polygon's own edge is painted too.
            frame = np.array([-1 - 1j, 2 - 1j, 2 + 2j, -1 + 2j])
            self.fill([frame.real * self.width_um + 1j * frame.imag * self.height_um, outline], CLEAR)
        height, width = self.stains.shape[:2]
        top, left = rng.integers(_GRAIN_PX // 2, size=2)
        grain = _grain()[top:, left:]
        for y in range(0, height, grain.shape[0]):
            for x in range(0, width, grain.shape[1]):
                block = self.stains[y : y + grain.shape[0], x : x + grain.shape[1]]
                cv2.multiply(block, grain[: block.shape[0], : block.shape[1]], block, 1 / 128)
        haematoxylin, eosin = draw_staining(rng) if staining is None else staining
        density = cv2.transform(self.stains, _ABSORPTION * (haematoxylin, eosin, haematoxylin))
        light = np.exp(-_DENSITY_PER_LEVEL * np.outer(np.arange(256), scanner.contrast)) * scanner.glass
        picture = cv2.LUT(density, light.round().astype(np.uint8)[None], density)
        return np.asarray(cv2.GaussianBlur(picture, (3, 3), 0.7), np.uint8)

    def _paint_nuclei(self, rng: np.random.Generator) -> None:
        nuclei = np.concatenate(self._nuclei)
        centres, axes = nuclei[:, :1], nuclei[:, 1:2]
        roundness, darkness, nucleoli = nuclei[:, 2:].real.T
        count = len(nuclei)
        axes = axes * np.exp(rng.normal(0, 0.11, (count, 1)) + 1j * rng.normal(0, 0.2, (count, 1)))
        shapes = axes * (_CIRCLE.real + 1j * roundness[:, None] * _CIRCLE.imag)
        shapes *= rng.uniform(0.93, 1.07, shapes.shape)
        outlines = self._pixels(centres + shapes)
        levels = (darkness * rng.uniform(0.75, 1.2, count) / 8).round().astype(int) * 8
        # One call paints many nuclei, but cancels their overlaps, so neighbours go to different calls.
        batches = levels + np.arange(count) % _SHADES
        for batch in np.unique(batches):
            chosen, level = list(outlines[batches == batch]), int(batch)
            cv2.fillPoly(self.stains, chosen, Stain(0, 20, level), shift=_SUBPIXEL_BITS)
            cv2.polylines(self.stains, chosen, True, Stain(0, 20, 1.2 * level), shift=_SUBPIXEL_BITS)
        shown = nucleoli > 0
        dots = centres[shown] + 0.3 * shapes[shown, :1] + nucleoli[shown, None] * _CIRCLE[::2]
        cv2.fillPoly(self.stains, list(self._pixels(dots)), Stain(150, 190, 30), shift=_SUBPIXEL_BITS)

    def _pixels(self, points: Points) -> NDArray[np.int32]:
        scaled = np.ascontiguousarray(points * (2**_SUBPIXEL_BITS / self.mpp), complex)
        return scaled.view(float).reshape(*points.shape, 2).astype(np.int32)


def draw_staining(rng: np.random.Generator) -> Floats:
    """Draw the strength of a slide's haematoxylin and of its eosin."""
    return rng.uniform(0.95, 1.05, 2)


def smooth_noise(rng: np.random.Generator, height: int, width: int, across: float, down: float) -> Floats:
    """Return noise of unit spread that repeats without a seam, blurred by `across` and `down` pixels."""
    blur = (np.fft.fftfreq(height)[:, None] * down) ** 2 + (np.fft.rfftfreq(width) * across) ** 2
    spectrum = np.fft.rfft2(rng.standard_normal((height, width), dtype=np.float32))
    noise = np.fft.irfft2(spectrum * np.exp(-2 * np.pi**2 * blur).astype(np.float32), (height, width))
    return np.asarray(noise / noise.std())


@cache
def _grain() -> Pixels:
    """Return what each stain is multiplied by, with 128 for one."""
    rng = world_rng(Stream.TEXTURE)
    fine, clumps, mottle = (smooth_noise(rng, _GRAIN_PX, _GRAIN_PX, px, px) for px in (0.8, 1.0, 4.5))
    grain = np.dstack([0.14 * fine + 0.13 * mottle, 0.12 * fine + 0.08 * mottle, 0.22 * clumps])
    return np.asarray(np.clip(128 * (1 + grain), 0, 255), np.uint8)
