"""How far a case or a tile lies from those that a model knows, whatever its head says."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gradepanel.values import Floats

_RUN = 3
_RUNS_AT_ONCE = 4096


def profile(features: Floats) -> Floats:
    """Return one vector for a bag. A stain, scanner or organ moves every tile, so it shows in their mean."""
    return np.asarray(features.mean(axis=0, dtype=np.float64))


@dataclass(frozen=True, eq=False)
class Familiarity:
    """A Gaussian over profiles or tiles: its own variance along each principal axis, and one for the rest."""

    centre: Floats
    scale: Floats
    axes: Floats
    """axes × features, orthonormal, in standardised units."""
    variances: Floats
    """One for each axis, then the rest's."""

    @classmethod
    def of(cls, arrays: dict[str, Floats], prefix: str) -> Self:
        return cls(*(arrays[f"{prefix}_{field.name}"] for field in fields(cls)))

    def arrays(self, prefix: str) -> dict[str, Floats]:
        return {f"{prefix}_{name}": values for name, values in vars(self).items()}

    def distances_in_parts(self, features: Floats) -> Floats:
        """Return each tile's own distance, without a copy of them all in memory."""
        parts = np.array_split(features, 1 + len(features) // _RUNS_AT_ONCE)
        return np.concatenate([self.distance(part) for part in parts])

    def tile_distances(self, features: Floats) -> Floats:
        """Return, for each tile, the distance of its mean with the two beside it in the bag.

        One tile's own oddities, such as a sliver of tissue, average out. What a region shares does not.
        """
        if len(features) < _RUN:
            return self.distance(profile(features)[None]).repeat(len(features))
        runs = sliding_window_view(features, _RUN, axis=0)
        parts = np.array_split(runs, 1 + len(runs) // _RUNS_AT_ONCE)
        return np.pad(np.concatenate([self.distance(part.mean(axis=-1)) for part in parts]), _RUN // 2)

    def distance(self, profiles: Floats) -> Floats:
        """Return the Mahalanobis distance of cases × features, as a root mean square over the features."""
        standard = (profiles - self.centre) / self.scale
        along = standard @ self.axes.T
        rest = ((standard - along @ self.axes) ** 2).sum(axis=-1)
        squared = (along**2 / self.variances[:-1]).sum(axis=-1) + rest / self.variances[-1]
        return np.asarray(np.sqrt(squared / len(self.centre)))
