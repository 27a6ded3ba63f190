"""What a network minimises in a training step."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from gradepanel.values import Floats, Ints
from gradepanel_training.fitting.batches import Batch
from gradepanel_training.fitting.settings import Settings
from gradepanel_training.fitting.support_set import SupportSets
from gradepanel_training.networks.classifier import Classifier
from gradepanel_training.networks.latent_doctor import LatentDoctor

Objective = Callable[[Batch], Tensor]

RATERS_A_CASE = 8
"""The paper draws one rater for each case of a step. Several give the same loss with less noise, and cost
little, since the case is read and pooled once."""


def cross_entropy(network: Classifier, targets: Floats) -> Objective:
    """Return the objective of cross-entropy against `targets` (cases × M × A).

    A member learns nothing from a case where its row is zero.
    """

    def loss(batch: Batch) -> Tensor:
        log_probabilities, _ = network(batch.tiles, batch.real, batch.tiles.new_empty(0))
        wanted = torch.from_numpy(targets[batch.cases]).to(log_probabilities)
        return torch.as_tensor(-(wanted * log_probabilities).sum() / len(batch.cases))

    return loss


def evidence_bound(
    network: LatentDoctor,
    answers: Ints,
    pooled_cases: Tensor,
    settings: Settings,
    random: np.random.Generator,
) -> Objective:
    """Return the objective of cross-entropy on single raters' grades, given a latent from their support set,
    plus β·KL.

    Support cases come from `pooled_cases` (cases × F), where each case is kept as it was last pooled.
    Reading and pooling them anew would multiply a step's bags by the size of a support set.
    """
    support_sets = SupportSets(answers, settings.support)
    kinds, device = int(answers.max()) + 1, pooled_cases.device

    def loss(batch: Batch) -> Tensor:
        pooled, _ = network.pooling(batch.tiles, batch.real)
        pooled_cases[batch.cases] = pooled[:, 0].detach()
        usable = support_sets.usable[batch.cases].any(axis=1)
        if usable.sum() < 2:
            return torch.zeros((), requires_grad=True)
        cases, pooled = batch.cases[usable], pooled[usable]

        raters = support_sets.raters(cases, RATERS_A_CASE, random)
        sets = support_sets.draw(cases.repeat(RATERS_A_CASE), raters.ravel(), random)
        pairs, members = np.unique(sets * kinds + answers[sets, raters.reshape(-1, 1)], return_inverse=True)
        support = network.support_encoder(
            pooled_cases[pairs // kinds], *(torch.from_numpy(a).to(device) for a in (pairs % kinds, members))
        )
        posterior = network.posterior(support.view(len(cases), RATERS_A_CASE, -1), pooled)
        log_probabilities = network.grade(pooled, posterior.at(torch.randn_like(posterior.mean)))
        given = torch.from_numpy(answers[cases[:, None], raters]).to(device, torch.int64)
        surprise = -log_probabilities.gather(-1, given[..., None]).mean()
        return surprise + settings.beta * posterior.divergence_from(network.prior(pooled)).mean()

    return loss
