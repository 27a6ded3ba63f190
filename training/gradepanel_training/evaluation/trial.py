"""One worker's job: train some variants on a fold, calibrate them, and score the held-out cases."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from gradepanel.values import Bools
from gradepanel_training.calibrating.goal import Goal
from gradepanel_training.calibrating.predictions import Predictions
from gradepanel_training.calibrating.triage import fit_triage
from gradepanel_training.cohort import Cohort
from gradepanel_training.evaluation.design import Fold
from gradepanel_training.evaluation.held_out import Fit, HeldOut, hold_out
from gradepanel_training.evaluation.latent_map import map_latents
from gradepanel_training.evaluation.variants import Variant
from gradepanel_training.fitting.fitter import Fitter


@dataclass(frozen=True, eq=False)
class Outcome:
    variant: Variant
    repeat: int
    parts: list[HeldOut]
    fit: Fit


@dataclass(frozen=True, eq=False)
class Trial:
    cohort: Cohort
    taught: Cohort
    """The same cases, with the ratings that training may see."""
    seen: Bools
    """By the encoder."""
    fold: Fold
    variants: tuple[Variant, ...]
    goal: Goal
    paper: bool
    settings: Mapping[str, object]
    device: str

    def run(self) -> list[Outcome]:
        train = self.taught.subset(self.fold.train)
        fitter = Fitter(train, self.fold.seed, self.paper, self.settings, device=self.device)
        return [self._outcome(variant, fitter) for variant in self.variants]

    def _outcome(self, variant: Variant, fitter: Fitter) -> Outcome:
        fold, model = self.fold, fitter.fit(variant.method, dict(variant.changes))
        rows = np.unique(np.concatenate([cases for pair in fold.rounds for cases in pair]))
        unseen = self.cohort.subset(rows)
        said = Predictions.of(unseen, model.deciding(model.opinions(unseen, variant.samples), variant.panel))
        out_of_fold = model.deciding(model.out_of_fold[:, : variant.samples], variant.panel)
        trained = Predictions.of(fitter.cohort, out_of_fold)
        members = model.spec.panels[variant.panel] if variant.panel else ()

        parts, policies = [], []
        for calibration, test in fold.rounds:
            calibrating, tested = (said.subset(rows.searchsorted(cases)) for cases in (calibration, test))
            triage = fit_triage(trained, ~self.seen[fold.train], calibrating, self.goal, fold.seed)
            parts.append(hold_out(test, fold.number, tested, triage, members))
            policies.append(triage.policy)

        latent_map = None
        if (fold.repeat, fold.number, variant.section) == (0, 0, "methods") and not model.chosen:
            scored = self.cohort.subset(np.concatenate([test for _, test in fold.rounds]))
            latent_map = map_latents(model, fitter.cohort, scored, fold.seed)
        fit = Fit(tuple(policies), model.chosen, model.virtual_raters, model.spec.panels, latent_map)
        return Outcome(variant, fold.repeat, parts, fit)
