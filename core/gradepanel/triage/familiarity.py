"""How far a case lies from those that a model knows, whatever its head says."""

from dataclasses import dataclass

import numpy as np

from gradepanel.values import Floats


def profile(features: Floats) -> Floats:
    """One vector for a bag. A stain, scanner or organ moves every tile, so it shows in their mean."""
    return np.asarray(features.mean(axis=0, dtype=np.float64))


@dataclass(frozen=True, eq=False)
class Familiarity:
    """A Gaussian over profiles: its own variance along each principal axis, and one for all the rest."""

    centre: Floats
    scale: Floats
    axes: Floats
    """axes × features, orthonormal, in standardised units."""
    variances: Floats
    """One for each axis, then the rest's."""

    def distance(self, profiles: Floats) -> Floats:
        """The Mahalanobis distance of cases × features, as a root mean square over the features."""
        standard = (profiles - self.centre) / self.scale
        along = standard @ self.axes.T
        rest = ((standard - along @ self.axes) ** 2).sum(axis=-1)
        squared = (along**2 / self.variances[:-1]).sum(axis=-1) + rest / self.variances[-1]
        return np.asarray(np.sqrt(squared / len(self.centre)))
