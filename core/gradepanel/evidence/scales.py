"""Colour scales. Their ends are fixed, so that small differences are never stretched into hot spots."""

from dataclasses import dataclass

import cv2
import numpy as np

from gradepanel.values import Floats, Pixels

OPACITY = 150
"""The opacity is fixed, since a dark end that faded into the glass would be as light as the middle."""


@dataclass(frozen=True)
class Scale:
    """A colour scale, logarithmic from the first tick to the last."""

    title: str
    colormap: int
    ticks: tuple[tuple[float, str], ...]

    def position(self, values: Floats) -> Floats:
        """Return where each value lies on the scale, from 0 to 1."""
        low, high = self.ticks[0][0], self.ticks[-1][0]
        position: Floats = np.log(values.clip(low, high) / low) / np.log(high / low)
        return position

    def colours(self, positions: Floats) -> Pixels:
        """Return the colours at these positions, as positions × RGBA."""
        levels = np.rint(positions * 255).astype(np.uint8)
        rgb = cv2.applyColorMap(levels[:, None], self.colormap)[:, 0, ::-1]
        return np.column_stack([rgb, np.full(len(rgb), OPACITY)]).astype(np.uint8)


@dataclass(frozen=True)
class Legend:
    title: str
    colours: dict[str, str]


# The colour maps rise steadily in lightness, so they can be read with any kind of colour blindness.
ATTENTION = Scale(
    "Attention, in multiples of an even share",
    cv2.COLORMAP_VIRIDIS,
    ((1 / 4, "1/4 or less"), (1, "even"), (4, "4"), (16, "16 or more")),
)
SUSPICION = Scale(
    "Chance of disease, tile by tile",
    cv2.COLORMAP_INFERNO,
    ((0.01, "1% or less"), (0.1, "10%"), (1, "100%")),
)
DISAGREEMENT = Scale(
    "Where the panel's members attend differently",
    cv2.COLORMAP_PLASMA,
    ((1 / 16, "alike"), (1 / 4, "0.25"), (1, "1"), (4, "4 or more")),
)
PATTERN_DISAGREEMENT = Scale(
    "Chance that two opinions give a place different classes",
    cv2.COLORMAP_VIRIDIS,
    ((0.1, "10%"), (0.25, "25%"), (0.6, "60% or more")),
)
