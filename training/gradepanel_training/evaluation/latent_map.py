"""Where a Latent Doctor Model places the real raters, and what it grades across their plane."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from gradepanel.values import Floats, Ints
from gradepanel_training.cohorts.cohort import Cohort
from gradepanel_training.fitting.batches import scoring_batches
from gradepanel_training.fitting.model import Model
from gradepanel_training.fitting.support_set import SupportSets
from gradepanel_training.networks.latent_doctor import LatentDoctor

REACH = 3.0
"""How far the grid reaches, in standard deviations of the prior."""
_STEPS = 48
_SUPPORT_SETS = 24
_SUPPORT_CASES = 512
_MOST_CASES = 6


@dataclass(frozen=True, eq=False)
class LatentMap:
    raters: Ints
    positions: Floats
    """raters × random support sets × 2"""
    votes: Ints
    """The votes on one held-out case for each reference grade."""
    grades: Ints
    """Those cases × rows × columns of the grid."""


@torch.no_grad()
def map_latents(model: Model, train: Cohort, held_out: Cohort, seed: int) -> LatentMap | None:
    """Map the latent space of the first fold model alone, since each has one of its own.

    The paper trains a second model with two dimensions. We cut through the evaluated one instead, along the
    plane through the prior's centre that lies closest to the raters.
    """
    network, random = model.ensemble.networks[0], np.random.default_rng(seed)
    if not isinstance(network, LatentDoctor):
        return None
    support = train.subset(np.sort(random.permutation(len(train))[:_SUPPORT_CASES]))
    raters, positions = _place_raters(model, network, support, random)
    ratings, classes = held_out.ratings, len(train.ratings.task.classes)
    order = random.permutation(np.flatnonzero(ratings.counts[:, :classes].any(axis=1)))
    grades, first = np.unique(ratings.reference[order], return_index=True)
    examples = held_out.subset(order[first[grades >= 0]][:_MOST_CASES])
    if len(raters) < 2 or not len(examples):
        return None

    axes = np.linalg.svd(positions.mean(axis=1))[2][:2]
    plane = np.pad(axes, [(0, 2 - len(axes)), (0, 0)])
    steps = np.linspace(-REACH, REACH, _STEPS)
    grid = torch.from_numpy(np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2) @ plane).float()
    pooled = _pooled(model, network, examples)
    graded = network.grade(pooled, network.prior(pooled).at(grid))[..., :classes]
    maps = graded.argmax(dim=-1).view(-1, _STEPS, _STEPS).numpy()
    return LatentMap(raters, positions @ plane.T, examples.ratings.counts, maps)


def _place_raters(
    model: Model, network: LatentDoctor, cohort: Cohort, random: np.random.Generator
) -> tuple[Ints, Floats]:
    """Return posterior means in units of the prior, averaged over cases where either depends on the case."""
    answers, pooled = cohort.ratings.answers, _pooled(model, network, cohort)
    sets, prior = SupportSets(answers, model.settings.support), network.prior(pooled)
    raters, positions = np.flatnonzero(sets.usable.any(axis=0)), []
    for rater in raters:
        drawn = np.concatenate(
            [sets.draw(np.array([-1]), np.array([rater]), random) for _ in range(_SUPPORT_SETS)]
        )
        given = torch.from_numpy(answers[:, rater].clip(0)).long()
        support = network.support_encoder(pooled[:, 0], given, torch.from_numpy(drawn))
        posterior = network.posterior(support[None], pooled)
        positions.append(((posterior.mean - prior.mean) / prior.log_sd.exp()).mean(dim=0).numpy())
    return raters, np.array(positions)


def _pooled(model: Model, network: LatentDoctor, cohort: Cohort) -> Tensor:
    batches = scoring_batches(model.pooled_tiles(cohort), model.ensemble.standardiser)
    return torch.cat([network.pooling(batch.tiles, batch.real)[0] for batch in batches])
