"""Where the glands of a section go, and which of them belong to the lesion."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from gradepanel_training.simulation.cases import PLAINLY_BENIGN, Case
from gradepanel_training.simulation.section import Points, Section

Pattern = Literal["benign", "small", "cribriform", "sheet"]
_RADII_UM: dict[Pattern, tuple[float, float]] = {
    "benign": (60, 125),
    "small": (21, 34),
    "cribriform": (46, 85),
    "sheet": (35, 70),
}


@dataclass(frozen=True)
class Site:
    centre: complex
    radius: float
    pattern: Pattern
    stage: float | None = None
    """Severity on the scale of prostate grade groups, whatever the task. None outside the lesion."""


def scatter(section: Section, per_mm2: float, rng: np.random.Generator) -> Points:
    count = rng.poisson(per_mm2 * section.width_um * section.height_um / 1e6)
    return rng.uniform(0, section.width_um, count) + 1j * rng.uniform(0, section.height_um, count)


def lay_out(section: Section, case: Case, classes: int, rng: np.random.Generator) -> list[Site]:
    """Pack the lesion around one point, then set benign glands in the room that is left."""
    focus = complex(rng.uniform(0.2, 0.8) * section.width_um, rng.uniform(0.4, 0.6) * section.height_um)
    places = np.append(focus, scatter(section, 2600, rng))
    # The lesion infiltrates: its border is ragged.
    by_distance = np.argsort(abs(places - focus) * rng.uniform(0.85, 1.15, len(places)))
    inside, outside = np.split(by_distance, [int(np.ceil(case.extent * len(places)))])
    lesion = places[np.sort(inside)]
    severities = case.local_severities(rng, len(lesion))
    stages = np.interp(severities, [PLAINLY_BENIGN, 1, classes, classes + 0.6], [PLAINLY_BENIGN, 1, 6, 6.6])
    # Patterns come in patches, so each place takes its lot from the nearest of a few others.
    patches = lesion[: 1 + len(lesion) // 28]
    lots = (rng.permutation(len(patches)) + 0.5) / len(patches)

    packing = _Packing(len(places))
    if len(lesion):
        nearest = abs(lesion[:, None] - patches).argmin(axis=1)
        for place, stage, lot in zip(lesion.tolist(), stages.tolist(), lots[nearest], strict=True):
            pattern = _pattern(stage, lot)
            gap = {"small": max(1, 26 - 15 * stage), "cribriform": -4, "sheet": -14}[pattern]
            packing.offer(place, rng.uniform(*_RADII_UM[pattern]), gap, pattern, stage)
    for place in places[np.sort(outside)[: 1 + len(outside) // 8]].tolist():
        packing.offer(place, rng.uniform(*_RADII_UM["benign"]), 14, "benign", None)
    return packing.sites


def _pattern(stage: float, lot: float) -> Pattern:
    """As in Gleason grading, each pattern takes a growing share of the lesion from the one before."""
    if lot < (stage - 4.5) / 1.6:
        return "sheet"
    return "cribriform" if lot < (stage - 1.8) / 2.3 else "small"


class _Packing:
    def __init__(self, capacity: int) -> None:
        self.sites: list[Site] = []
        self._centres, self._radii = np.full(capacity, np.inf, complex), np.zeros(capacity)

    def offer(self, centre: complex, wish: float, gap: float, pattern: Pattern, stage: float | None) -> None:
        """Add a site, shrunk to fit if that leaves it most of its size."""
        count = len(self.sites)
        room = float((abs(self._centres[: count + 1] - centre) - self._radii[: count + 1]).min()) - gap
        if room >= 0.62 * wish:
            self._centres[count], self._radii[count] = centre, min(room, wish)
            self.sites.append(Site(centre, min(room, wish), pattern, stage))
