"""A trained head, before it is exported and calibrated."""

from dataclasses import dataclass, field
from itertools import repeat

import numpy as np
import torch

from gradepanel.bundles.manifest import HeadSpec
from gradepanel.extent.mapped_grade import mapped_grades
from gradepanel.triage.worst_tiles import WorstTiles
from gradepanel.values import Floats
from gradepanel_training.cohorts.cohort import Cohort
from gradepanel_training.fitting.cohort_maps import CohortMaps, FittedMap
from gradepanel_training.fitting.panels import VirtualRater
from gradepanel_training.fitting.settings import Settings
from gradepanel_training.networks.ensemble import Ensemble


@dataclass(frozen=True, eq=False)
class Model:
    method: str
    """Never `auto`: that method's result is the model that it chose."""
    settings: Settings
    ensemble: Ensemble
    spec: HeadSpec
    noise: Floats
    out_of_fold: Floats
    """Training cases × opinions × answers, each case from the one fold model that did not learn from it."""
    epochs: tuple[int, ...]
    map: FittedMap | None
    """The map, or None for the model that looks at no tile."""
    virtual_raters: list[VirtualRater] = field(default_factory=list)
    candidates: dict[str, float] = field(default_factory=dict)
    """What `auto` tried, with each one's out-of-fold KL."""
    chosen: str | None = None

    @torch.no_grad()
    def opinions(self, cohort: Cohort, samples: int | None = None) -> Floats:
        """Return all fold models' probabilities, as cases × opinions × answers.

        For a panel, every rater is there.
        """
        noise = torch.from_numpy(self.noise[: samples or self.spec.samples or 1])
        pooled = self.pooled_tiles(cohort)
        bags = (torch.from_numpy(pooled.tiles(case)) for case in range(len(cohort)))
        return np.array([self.ensemble(bag, noise)[0].numpy() for bag in bags])

    def pooled_tiles(self, cohort: Cohort) -> Cohort:
        """Return the cohort as the head is given it."""
        if self.map is None or self.spec.pooling == "all":
            return cohort.with_candidates()
        return cohort.with_tiles(CohortMaps.of(cohort, repeat(self.map.network)).telling)

    def worst_tiles(
        self, cohort: Cohort, distances: Floats, *, out_of_fold: bool = False
    ) -> WorstTiles | None:
        """Return each case's worst tiles.

        `distances` are those of each case's strangest tile. `out_of_fold` is for the training cases.
        """
        if self.map is None:
            return None
        mapped = self.map.out_of_fold if out_of_fold else CohortMaps.of(cohort, repeat(self.map.network))
        return WorstTiles(
            peaks=mapped.peaks,
            tiles=np.array([cohort.size(case) for case in range(len(cohort))]),
            traces=mapped.traces,
            distance=distances,
            mend_grade=self.spec.pooling == "telling",
            mapped=np.tile(mapped_grades(None, cohort.ratings.task), (len(cohort), 1)),
        )

    def deciding(self, opinions: Floats, panel: str | None = None) -> Floats:
        """Return those of `opinions` that decide: the members of the model's panel, or of `panel`, or else
        all.
        """
        if self.spec.panel is None:
            return opinions
        return opinions[
            :, [self.spec.members.index(name) for name in self.spec.panels[panel or self.spec.panel]]
        ]
