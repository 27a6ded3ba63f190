"""All that the flag needs to know of a case's single tiles."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gradepanel.values import Bools, Floats, Ints

SMALL_FOCUS_TILES = 40
"""About 2 mm of a needle core."""
SMALL_FOCUS_SHARE = 0.2
_ARRAYS = ("peaks", "tiles", "traces", "distance", "mapped")


@dataclass(frozen=True, eq=False)
class WorstTiles:
    """Each case's worst tiles. Every array has a row for each case."""

    peaks: Floats
    """cases × the classes after the first, from each case's map."""
    tiles: Ints
    traces: Ints
    """How many of those tiles have a trace of disease."""
    distance: Floats
    """The distance of the least familiar tile."""
    mend_grade: bool
    """Whether a focus raises the distribution. If not, it only flags."""
    mapped: Ints
    """cases × (the lowest, the highest) grade that an attached map allows."""

    @property
    def several(self) -> Bools:
        """Return whether each case has more than one tile.

        A lone tile is the whole case, and no place in it.
        """
        return self.tiles > 1

    @property
    def is_small(self) -> Bools:
        return np.asarray(
            self.several & (self.traces <= np.minimum(SMALL_FOCUS_TILES, SMALL_FOCUS_SHARE * self.tiles))
        )

    def subset(self, cases: Ints | Bools) -> "WorstTiles":
        return replace(self, **{name: getattr(self, name)[cases] for name in _ARRAYS})

    @staticmethod
    def joined(parts: Sequence["WorstTiles"]) -> "WorstTiles":
        arrays: dict[str, Any] = {
            name: np.concatenate([vars(part)[name] for part in parts]) for name in _ARRAYS
        }
        return replace(parts[0], **arrays)
