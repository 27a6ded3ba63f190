"""A model's raw opinions on rated cases, with what else the flag looks at."""

from dataclasses import dataclass, replace

import numpy as np

from gradepanel.bundles.predictor import Predictor
from gradepanel.triage.assessment import Assessment
from gradepanel.triage.calibration import Calibration
from gradepanel.triage.worst_tiles import WorstTiles
from gradepanel.values import Bools, Floats, Ints
from gradepanel_training.cohorts.cohort import Cohort
from gradepanel_training.ratings.ratings import Ratings


@dataclass(frozen=True, eq=False)
class Predictions:
    ratings: Ratings
    opinions: Floats
    """cases × deciding opinions × answers"""
    profiles: Floats
    has_findings: Bools
    worst: WorstTiles | None = None
    """Each case's worst tiles, or None for a model that looks at no tile."""

    @classmethod
    def of(cls, cohort: Cohort, opinions: Floats, worst: WorstTiles | None = None) -> "Predictions":
        return cls(cohort.ratings, opinions, cohort.profiles, cohort.has_findings, worst)

    @classmethod
    def served(cls, cohort: Cohort, predictor: Predictor) -> "Predictions":
        """Take the predictions from the exported model, exactly as a verdict gets them."""
        opinions, worst = [], []
        for case in range(len(cohort)):
            predicted = predictor(cohort.bag(case))
            opinions.append(predicted.opinions.probabilities)
            worst.append(predicted.worst)
        return cls.of(cohort, np.array(opinions), WorstTiles.joined(worst) if worst else None)

    def __len__(self) -> int:
        return len(self.ratings)

    @property
    def patient_count(self) -> int:
        return self.ratings.patient_count

    def assessed(self, calibration: Calibration) -> Assessment:
        return Assessment(self.ratings.task, calibration, self.opinions, self.worst)

    def with_tile_distances(self, distances: Floats) -> "Predictions":
        return replace(self, worst=self.worst and replace(self.worst, distance=distances))

    def subset(self, cases: Ints | Bools) -> "Predictions":
        return Predictions(
            self.ratings.subset(cases),
            self.opinions[cases],
            self.profiles[cases],
            self.has_findings[cases],
            self.worst and self.worst.subset(cases),
        )

    def one_case_a_patient(self, seed: int) -> "Predictions":
        """Keep one case of each patient.

        A patient's cases are alike, and the guarantees need independent ones.
        """
        by_name = np.argsort(self.ratings.cases)
        order = np.random.default_rng(seed).permutation(by_name)
        _, first = np.unique(self.ratings.patient_numbers[order], return_index=True)
        return self.subset(np.sort(order[first]))
