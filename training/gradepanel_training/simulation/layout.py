"""Where the glands of a section go, and which of them belong to the lesion."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.spatial import KDTree

from gradepanel.values import Floats
from gradepanel_training.simulation.cases import PLAINLY_BENIGN, Case
from gradepanel_training.simulation.section import Points

Pattern = Literal["benign", "small", "cribriform", "sheet"]
_RADII_UM: dict[Pattern, tuple[float, float]] = {
    "benign": (60, 125),
    "small": (21, 34),
    "cribriform": (46, 85),
    "sheet": (35, 70),
}
_PLACES_PER_MM2 = 2600


@dataclass(frozen=True)
class Site:
    centre: complex
    radius: float
    pattern: Pattern
    stage: float | None = None
    """Severity on the scale of prostate grade groups, whatever the task. None outside the lesion."""


def stages_of(severities: Floats, classes: int) -> Floats:
    """Return a task's severities on the scale of prostate grade groups."""
    return np.asarray(np.interp(severities, _severity_knots(classes), _severity_knots(6)))


def severities_of(stages: Floats, classes: int) -> Floats:
    return np.asarray(np.interp(stages, _severity_knots(6), _severity_knots(classes)))


def _severity_knots(classes: int) -> list[float]:
    return [PLAINLY_BENIGN, 1, classes, classes + 0.6]


def scatter(size_um: complex, per_mm2: float, rng: np.random.Generator) -> Points:
    count = rng.poisson(per_mm2 * size_um.real * size_um.imag / 1e6)
    return rng.uniform(0, size_um.real, count) + 1j * rng.uniform(0, size_um.imag, count)


def lay_out_by_share(size_um: complex, case: Case, classes: int, rng: np.random.Generator) -> list[Site]:
    """Lay out a section whose lesion takes the case's extent of it, around one point."""
    focus = complex(rng.uniform(0.2, 0.8) * size_um.real, rng.uniform(0.4, 0.6) * size_um.imag)
    places = np.append(focus, scatter(size_um, _PLACES_PER_MM2, rng))
    # The lesion infiltrates: its border is ragged.
    by_distance = np.argsort(abs(places - focus) * rng.uniform(0.85, 1.15, len(places)))
    inside, outside = np.split(by_distance, [int(np.ceil(case.extent * len(places)))])
    return _pack(places[np.sort(inside)], places[np.sort(outside)], case, classes, rng)


def lay_out_by_length(
    size_um: complex, focus: complex, length_um: float, case: Case, classes: int, rng: np.random.Generator
) -> list[Site]:
    """Lay out a section whose lesion's glands reach `length_um` across, around `focus`."""
    places = np.append(focus, scatter(size_um, _PLACES_PER_MM2, rng))
    inside = abs(places - focus) + _RADII_UM["small"][1] * rng.uniform(0.5, 1.5, len(places)) < length_um / 2
    return _pack(places[inside], places[~inside], case, classes, rng)


def _pack(lesion: Points, others: Points, case: Case, classes: int, rng: np.random.Generator) -> list[Site]:
    """Pack the lesion's places, then set benign glands in the room that is left."""
    severities = case.local_severities(rng, len(lesion))
    stages = stages_of(severities, classes)
    # Patterns come in patches, so each place takes its lot from the nearest of a few others.
    patches = lesion[: 1 + len(lesion) // 28]
    lots = (rng.permutation(len(patches)) + 0.5) / len(patches)

    packing = _Packing(len(lesion) + len(others))
    if len(lesion):
        _, nearest = KDTree(patches.view(float).reshape(-1, 2)).query(lesion.view(float).reshape(-1, 2))
        for place, stage, lot in zip(lesion.tolist(), stages.tolist(), lots[nearest], strict=True):
            pattern = _pattern(stage, lot)
            gap = {"small": max(1, 26 - 15 * stage), "cribriform": -4, "sheet": -14}[pattern]
            packing.offer(place, rng.uniform(*_RADII_UM[pattern]), gap, pattern, stage)
    for place in others[: 1 + len(others) // 8].tolist():
        packing.offer(place, rng.uniform(*_RADII_UM["benign"]), 14, "benign", None)
    return packing.sites


def _pattern(stage: float, lot: float) -> Pattern:
    """Choose a gland's pattern.

    As in Gleason grading, each pattern takes a growing share of the lesion from the one before.
    """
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
