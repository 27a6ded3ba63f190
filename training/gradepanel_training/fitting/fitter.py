"""Fitting any method, `auto` included, to one set of training cases."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from gradepanel.scoring.divergence import kl_by_case
from gradepanel.scoring.shares import standard_error
from gradepanel.triage.calibration import rescale
from gradepanel.values import Floats
from gradepanel_training.calibration.distribution import fit_rescaling
from gradepanel_training.cohorts.cohort import Cohort
from gradepanel_training.fitting.cohort_maps import CohortMaps, FittedMap
from gradepanel_training.fitting.fold_models import fit_method
from gradepanel_training.fitting.map_training import fit_map_network
from gradepanel_training.fitting.methods import AUTO, PRIOR, method_named
from gradepanel_training.fitting.model import Model
from gradepanel_training.fitting.plans import plan_fits
from gradepanel_training.fitting.settings import Settings
from gradepanel_training.fitting.warm_start import WarmStart
from gradepanel_training.ratings.splits import patient_folds
from gradepanel_training.scoring.opinions import mean_grade_distribution


@dataclass(eq=False)
class Fitter:
    """Fits methods to one cohort.

    It remembers its models, so `auto` trains none that was already asked for.
    """

    cohort: Cohort
    seed: int = 0
    paper: bool = False
    changes: Mapping[str, object] = field(default_factory=dict)
    start: WarmStart | None = None
    device: str = "cpu"
    on_fold: Callable[[], None] = lambda: None
    _models: dict[tuple[str, Settings], Model] = field(default_factory=dict)
    _maps: dict[int, FittedMap] = field(default_factory=dict)

    def fit(self, method: str, changes: Mapping[str, object] = {}) -> Model:
        """Return a method's trained model. `changes` come on top of the fitter's own."""
        models = {label: self._fit(*plan) for label, plan in self._plans(method, changes).items()}
        if method_named(method) != AUTO:
            return next(iter(models.values()))
        losses = {label: self._out_of_fold_kl(model) for label, model in models.items()}
        means = {label: float(np.nanmean(loss)) for label, loss in losses.items()}
        usual, best = next(iter(models)), min(means, key=means.__getitem__)
        margin = standard_error(losses[usual] - losses[best], self.cohort.ratings.patient_numbers)
        chosen = best if means[usual] - means[best] > margin else usual
        return replace(models[chosen], candidates=means, chosen=chosen)

    def fold_count(self, method: str) -> int:
        """Return how often `fit` will call `on_fold`."""
        return sum(settings.fold_models for _, settings in self._plans(method, {}).values())

    def _plans(self, method: str, changes: Mapping[str, object]) -> dict[str, tuple[str, Settings]]:
        shape, changes = self.start.shape if self.start else {}, {**self.changes, **changes}
        return plan_fits(method, self.cohort.ratings, paper=self.paper, changes=changes, shape=shape)

    def _fit(self, method: str, settings: Settings) -> Model:
        if (method, settings) not in self._models:
            self._models[method, settings] = fit_method(
                method,
                self.cohort,
                settings,
                None if method == PRIOR else self._map(settings.fold_models),
                seed=self.seed,
                device=self.device,
                start=self.start,
                on_fold=self.on_fold,
            )
        return self._models[method, settings]

    def _map(self, fold_models: int) -> FittedMap:
        """Return the map, which every method shares, and which has their folds."""
        if fold_models not in self._maps:
            folds = patient_folds(self.cohort.ratings, fold_models, self.seed)
            start = self.start.map_network if self.start else None
            network = fit_map_network(self.cohort, folds, self.seed, self.device, start)
            self._maps[fold_models] = FittedMap(
                network, CohortMaps.of(self.cohort, map(network.of_fold, folds))
            )
        return self._maps[fold_models]

    def _out_of_fold_kl(self, model: Model) -> Floats:
        """Return a model's out-of-fold KL after rescaling, since that is what would be served."""
        ratings, opinions = self.cohort.ratings, model.deciding(model.out_of_fold)
        rescaled = rescale(opinions, *fit_rescaling(opinions, ratings.counts))
        return kl_by_case(ratings.counts, mean_grade_distribution(rescaled, len(ratings.task.classes)))
