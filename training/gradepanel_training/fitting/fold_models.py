"""Training one method: a network for each fold of the training patients, each stopped early on its fold."""

from collections.abc import Callable
from copy import deepcopy

import numpy as np
import torch
from torch import nn

from gradepanel.bundles.manifest import HeadSpec
from gradepanel.values import Floats
from gradepanel_training.cohorts.cohort import Cohort
from gradepanel_training.fitting import objectives
from gradepanel_training.fitting.batches import fit_standardiser, scoring_batches
from gradepanel_training.fitting.cohort_maps import FittedMap
from gradepanel_training.fitting.loop import HeldOutFold, History, fit_network, predict
from gradepanel_training.fitting.methods import METHODS, Method
from gradepanel_training.fitting.model import Model
from gradepanel_training.fitting.noise import latent_noise
from gradepanel_training.fitting.panels import VirtualRater, choose_panels, converged
from gradepanel_training.fitting.settings import Settings
from gradepanel_training.fitting.warm_start import WarmStart
from gradepanel_training.networks.classifier import Classifier
from gradepanel_training.networks.ensemble import Ensemble, Standardiser
from gradepanel_training.networks.frequencies import Frequencies
from gradepanel_training.networks.latent_doctor import LatentDoctor
from gradepanel_training.ratings.splits import patient_folds

STOPPING_SAMPLES = 16


def fit_method(
    name: str,
    cohort: Cohort,
    settings: Settings,
    fitted_map: FittedMap | None,
    *,
    seed: int = 0,
    device: str = "cpu",
    start: WarmStart | None = None,
    on_fold: Callable[[], None] = lambda: None,
) -> Model:
    """Train a method's fold models.

    Every method sees the same folds for the same cohort and seed. The result is on the CPU.
    """
    method, ratings = METHODS[name], cohort.ratings
    folds, targets = patient_folds(ratings, settings.fold_models, seed), method.targets(ratings)
    if fitted_map is not None and settings.pooling == "telling":
        cohort = cohort.with_tiles(fitted_map.out_of_fold.telling)
    else:
        cohort = cohort.with_candidates()
    noise = latent_noise(settings.latent_dims, seed)
    standardiser = _standardiser(cohort, settings, seed, start).to(device)
    deciding_noise = torch.from_numpy(noise[: settings.samples]).to(device)

    networks, histories, predictions = [], [], []
    for fold in range(settings.fold_models):
        learn, check = folds != fold, folds == fold
        held_out = HeldOutFold(cohort.subset(check), targets[check], deciding_noise[:STOPPING_SAMPLES])
        random = np.random.default_rng([seed, fold])
        with torch.random.fork_rng(devices=[] if device == "cpu" else None):
            torch.manual_seed(int(random.integers(2**63)))
            network = _untrained(method, targets[learn], cohort.features, settings)
            if start is not None:
                start.load_into(network, fold)
            network.to(device)
            if isinstance(network, Classifier):
                part = cohort.subset(learn)
                objective = _objective(network, part, targets[learn], standardiser, settings, random)
                histories.append(
                    fit_network(network, objective, part, held_out, standardiser, settings, random)
                )
        predictions.append(predict(network, held_out.cohort, standardiser, deciding_noise))
        networks.append(network.cpu())
        on_fold()

    out_of_fold = np.concatenate(predictions)[np.argsort(np.argsort(folds, kind="stable"))]
    spec, virtual_raters = _spec(method, cohort, settings, histories, out_of_fold, seed)
    spec = spec.model_copy(update={"pooling": settings.pooling if fitted_map else "all"})
    ensemble = Ensemble(standardiser.cpu(), networks, method.voices).eval()
    epochs = tuple(history.best_epoch for history in histories)
    return Model(name, settings, ensemble, spec, noise, out_of_fold, epochs, fitted_map, virtual_raters)


def _standardiser(cohort: Cohort, settings: Settings, seed: int, start: WarmStart | None) -> Standardiser:
    if start is not None:
        return deepcopy(start.standardiser)
    if settings.standardise:
        return fit_standardiser(cohort, np.random.default_rng(seed))
    return Standardiser(torch.zeros(cohort.features), torch.ones(cohort.features))


def _untrained(method: Method, targets: Floats, features: int, settings: Settings) -> nn.Module:
    _, members, answers = targets.shape
    # Half a case for each answer keeps one that the fold lacks possible.
    totals = torch.from_numpy(targets.sum(axis=0) + 0.5).float()
    shares = totals / totals.sum(dim=-1, keepdim=True)
    if method.network == "frequencies":
        return Frequencies(shares[0])
    if method.network == "classifier":
        network = Classifier(members, features, answers, settings)
    else:
        network = LatentDoctor(features, answers, settings, conditional=method.network != "latent")
    network.classifier.start_at(shares.log())
    return network


def _objective(
    network: Classifier,
    cohort: Cohort,
    targets: Floats,
    standardiser: Standardiser,
    settings: Settings,
    random: np.random.Generator,
) -> objectives.Objective:
    if not isinstance(network, LatentDoctor):
        return objectives.cross_entropy(network, targets)
    with torch.no_grad():
        batches = scoring_batches(cohort, standardiser, settings.bag_tiles)
        pooled = torch.cat([network.pooling(batch.tiles, batch.real)[0][:, 0] for batch in batches])
    return objectives.evidence_bound(network, cohort.ratings.answers, pooled, settings, random)


def _spec(
    method: Method,
    cohort: Cohort,
    settings: Settings,
    histories: list[History],
    out_of_fold: Floats,
    seed: int,
) -> tuple[HeadSpec, list[VirtualRater]]:
    if method.voices == "latents":
        return HeadSpec(features=cohort.features, samples=settings.samples), []
    if method.voices == "folds":
        members = tuple(f"fold model {fold + 1}" for fold in range(settings.fold_models))
        return HeadSpec(features=cohort.features, members=members), []
    settled = np.all([converged(history, settings.convergence) for history in histories], axis=0)
    panels, table = choose_panels(cohort.ratings, out_of_fold, settled, seed)
    members = cohort.ratings.raters
    return HeadSpec(features=cohort.features, members=members, panels=panels, panel=settings.panel), table
