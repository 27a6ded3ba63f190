"""Giving an LDM bundle its support-set encoder, proved against torch, and its training raters' places."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import torch

from gradepanel.bundles.latent_spaces import DOCTOR, SUPPORT, FoldGraphs, Places, write_places
from gradepanel.colleagues.placement import LEAST_READS, MOST_READS, mark_residuals, shift_of
from gradepanel.triage.assessment import Assessment
from gradepanel.triage.calibration import Calibration
from gradepanel.values import Floats
from gradepanel_training.bundles.head_export import TOLERANCE
from gradepanel_training.bundles.latent_graphs import doctor_graph, support_graph
from gradepanel_training.cohorts.cohort import Cohort
from gradepanel_training.errors import TrainingError
from gradepanel_training.fitting.model import Model
from gradepanel_training.networks.latent_doctor import LatentDoctor

CHECKED_TILES = (1, 2, 37, 1000)
"""The tiles in the bags that make up the checked support set."""
PROBES = 48
LEAST_CASES_A_PROBE = 4


def export_latent_spaces(model: Model, cohort: Cohort, calibration: Calibration, folder: Path) -> None:
    """Write the latent graphs and the raters' places into a bundle.

    `cohort` is what the model was trained on. Other methods than `ldm` get nothing.
    """
    if model.method != "ldm":
        return
    networks = [network for network in model.ensemble.networks if isinstance(network, LatentDoctor)]
    onnx.save(support_graph(model.ensemble.standardiser, networks), folder / SUPPORT)
    onnx.save(doctor_graph(networks), folder / DOCTOR)
    graphs = FoldGraphs(folder)
    _require_same_as_torch(graphs, model, networks)
    panel = Assessment(cohort.ratings.task, calibration, model.out_of_fold).distribution
    write_places(_places(graphs, model.pooled_tiles(cohort), panel), folder)


@torch.no_grad()
def _require_same_as_torch(graphs: FoldGraphs, model: Model, networks: Sequence[LatentDoctor]) -> None:
    """Raise unless the graphs agree with torch along the whole way, from a support set with every answer to
    the opinions of the doctor it makes.
    """
    standardiser, generator = model.ensemble.standardiser, torch.Generator().manual_seed(0)
    bags = [torch.randn(tiles, model.spec.features, generator=generator) for tiles in CHECKED_TILES]
    encoded = [graphs.encode((standardiser.centre + standardiser.scale * bag).numpy()) for bag in bags]
    cases, marks = map(np.array, zip(*encoded, strict=True))
    answers = marks.shape[2]
    given = (np.arange(answers)[:, None] + np.arange(len(bags))) % answers
    latents = marks[np.arange(len(bags)), :, given].mean(axis=1)
    opinions = graphs.opinions(cases, latents)
    sets = torch.arange(given.size).view(given.shape)
    for fold, network in enumerate(networks):
        pooled = torch.cat([network.pooling(bag[None])[0] for bag in bags])
        support = network.support_encoder(pooled[:, 0].repeat(answers, 1), torch.tensor(given.ravel()), sets)
        means = network.posterior(support.expand(len(bags), -1, -1), pooled).mean
        pairs = (latents[:, fold], means[0]), (opinions[fold], network.grade(pooled, means).exp())
        for ours, theirs in pairs:
            if not np.abs(ours - theirs.numpy()).max() <= TOLERANCE * max(float(theirs.abs().max()), 1):
                raise TrainingError(
                    "The exported support-set encoder differs from torch, so it was not kept. "
                    "Install the versions in constraints.txt."
                )


def _places(graphs: FoldGraphs, cohort: Cohort, panel: Floats) -> Places:
    """Place each rater as a newcomer would be placed, against out-of-fold verdicts (`panel`)."""
    classes, order = panel.shape[1], np.random.default_rng(0).permutation(len(cohort))
    answers = cohort.ratings.answers[order]
    graded = (answers >= 0) & (answers < classes)
    used = graded & (graded.cumsum(axis=0) <= MOST_READS)
    read = used.any(axis=1) | (np.arange(len(order)) < MOST_READS)
    answers, used, panel = answers[read], used[read], panel[order[read]]
    encoded = [graphs.encode(cohort.tiles(case)) for case in order[read].tolist()]
    cases, marks = map(np.array, zip(*encoded, strict=True))
    surprises = np.array([mark_residuals(*pair) for pair in zip(marks, panel, strict=True)])
    centre = (marks[:, :, 0] - surprises[:, 0]).mean(axis=0)
    raters = np.flatnonzero(used.sum(axis=0) >= LEAST_READS)
    shifts = [shift_of(surprises[used[:, rater]], answers[used[:, rater], rater]) for rater in raters]
    # The first cases alone are a fair sample. Like ones are averaged, so that the bundle holds no one case.
    sample = panel[:MOST_READS]
    alike = np.lexsort([sample @ np.arange(classes), sample.argmax(axis=1)])
    groups = np.array_split(alike, int(np.clip(len(sample) // LEAST_CASES_A_PROBE, 1, PROBES)))
    return Places(
        centre=centre,
        raters=raters,
        reads=used.sum(axis=0)[raters],
        shifts=np.array(shifts, np.float32).reshape(len(raters), *centre.shape),
        probes=np.array([cases[group].mean(axis=0) for group in groups]),
    )
