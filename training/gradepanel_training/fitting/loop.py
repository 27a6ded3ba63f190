"""Training one network until its held-out loss stops falling."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel

from gradepanel.values import Floats
from gradepanel_training.cohorts.cohort import Cohort
from gradepanel_training.errors import TrainingError
from gradepanel_training.fitting.batches import make_batch, scoring_batches
from gradepanel_training.fitting.objectives import Objective
from gradepanel_training.fitting.settings import Settings
from gradepanel_training.networks.ensemble import Standardiser

LEAST_GAIN = 5e-4
FULL_EPOCH = 2e-3
"""Adam moves a weight by about the learning rate a step. An epoch whose steps add up to less than this
uses up less patience, or a slow learner would be stopped before it could gain `LEAST_GAIN`."""
AVERAGING = 0.3
"""What is scored and kept is a running mean of the weights, which moves this far each epoch. The raw weights
jitter, and stopping at their luckiest epoch would fit the held-out fold."""


@dataclass(frozen=True, eq=False)
class History:
    """Held-out figures, epochs × members. NaN for a member with no held-out label."""

    loss: Floats
    accuracy: Floats
    best_epoch: int


@dataclass(frozen=True, eq=False)
class HeldOutFold:
    cohort: Cohort
    targets: Floats
    """cases × M × A"""
    noise: Tensor


@torch.no_grad()
def predict(
    network: nn.Module, cohort: Cohort, standardiser: Standardiser, noise: Tensor, most: int | None = None
) -> Floats:
    """Return one fold's network's probabilities, as cases × opinions × answers."""
    network.eval()
    batches = scoring_batches(cohort, standardiser, most)
    return torch.cat([network(batch.tiles, batch.real, noise)[0] for batch in batches]).exp().cpu().numpy()


def fit_network(
    network: nn.Module,
    objective: Objective,
    cohort: Cohort,
    held_out: HeldOutFold,
    standardiser: Standardiser,
    settings: Settings,
    random: np.random.Generator,
) -> History:
    """Train `network`, and leave it at its best epoch.

    Members stop together: one rater's held-out cases can be few.
    """
    optimiser = torch.optim.AdamW(
        network.parameters(), settings.learning_rate, weight_decay=settings.weight_decay, fused=True
    )
    averaged = AveragedModel(network, multi_avg_fn=_move_towards, use_buffers=True)
    labels, steps = held_out.targets.sum(axis=-1), max(len(cohort) // settings.batch, 1)
    patience = settings.patience * max(FULL_EPOCH / (steps * settings.learning_rate), 1)
    losses, accuracies, best_loss, best_epoch, best_state = [], [], np.inf, 0, None
    for epoch in range(settings.epochs):
        network.train()
        # Even batches, because BatchNorm can't learn from a remainder of one case.
        for cases in np.array_split(random.permutation(len(cohort)), steps):
            optimiser.zero_grad()
            torch.autograd.backward(
                objective(make_batch(cohort, cases, standardiser, settings.bag_tiles, random))
            )
            optimiser.step()

        averaged.update_parameters(network)
        opinions = predict(averaged, held_out.cohort, standardiser, held_out.noise, settings.bag_tiles)
        if labels.shape[1] == 1:
            opinions = opinions.mean(axis=1, keepdims=True)
        surprise = -(held_out.targets * np.log(np.maximum(opinions, 1e-12))).sum(axis=-1)
        right = labels * (opinions.argmax(axis=-1) == held_out.targets.argmax(axis=-1))
        with np.errstate(invalid="ignore"):
            losses.append(surprise.sum(axis=0) / labels.sum(axis=0))
            accuracies.append(right.sum(axis=0) / labels.sum(axis=0))
        loss = surprise.sum() / max(labels.sum(), 1)
        if loss < best_loss - LEAST_GAIN:
            best_loss, best_epoch, best_state = loss, epoch, deepcopy(averaged.module.state_dict())
        if epoch - best_epoch >= patience:
            break
    if best_state is None:
        raise TrainingError("Training diverged: the loss is not a number. Lower learning_rate with --set.")
    network.load_state_dict(best_state)
    return History(np.array(losses), np.array(accuracies), best_epoch + 1)


def _move_towards(averaged: Sequence[Tensor], current: Sequence[Tensor], _: Tensor | int) -> None:
    for mean, weights in zip(averaged, current, strict=True):
        if mean.is_floating_point():
            mean.lerp_(weights, AVERAGING)
