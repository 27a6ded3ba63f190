"""Fitting the network that says how much of a tile each rater would give to each class.

Axes: N tiles, F features, H hidden units, O opinions and C classes.
"""

import numpy as np
import torch
from torch import Tensor

from gradepanel.maps.network import Perceptrons
from gradepanel.maps.outline_network import OutlineNetwork
from gradepanel_training.fitting.batches import standardiser_of
from gradepanel_training.maps.labelled_tiles import LabelledTiles

MEMBERS = 5
"""With one rater, the opinions are those of networks that each leave out a fifth of the patients."""
UNITS = 64
BATCH = 256
EPOCHS, STEPS = 60, (300, 6000)
LEARNING_RATE = 3e-3
DECAY, RATER_DECAY = 0.3, 1.0
"""A rater's own weights are drawn toward the panel's, so that one with few outlines is much like the rest."""
FEATURE_DROPOUT = 0.2


def fit_outline_network(tiles: LabelledTiles, seed: int, device: str) -> OutlineNetwork:
    generator, features = torch.Generator().manual_seed(seed), torch.from_numpy(tiles.features)
    standardiser = standardiser_of(features)
    targets, trunks = _targets(tiles, seed)
    (count, width), (_, opinions, codes) = features.shape, targets.shape

    def uniform(rows: int, columns: int) -> Tensor:
        return torch.empty(trunks, rows, columns).uniform_(-1, 1, generator=generator).div_(rows**0.5)

    starts = [uniform(width, UNITS), torch.zeros(trunks, 1, UNITS), uniform(UNITS, codes - 1)]
    starts += [
        torch.zeros(each, rows, codes - 1) for each, rows in ((trunks, 1), (opinions, UNITS), (opinions, 1))
    ]
    learnt = [each.to(device).requires_grad_() for each in starts]
    hidden_weights, hidden_biases, weights, biases, own_weights, own_biases = learnt
    groups = [
        {"params": [hidden_weights, weights], "weight_decay": DECAY},
        {"params": [hidden_biases, biases], "weight_decay": 0},
        {"params": [own_weights, own_biases], "weight_decay": RATER_DECAY},
    ]
    steps = int(np.clip(EPOCHS * count // BATCH, *STEPS))
    optimiser = torch.optim.AdamW(groups, LEARNING_RATE, fused=True)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)

    for _ in range(steps):
        batch = torch.randint(count, (BATCH,), generator=generator)
        kept = torch.rand(BATCH, width, generator=generator) >= FEATURE_DROPOUT
        inputs = (standardiser(features[batch]) * kept / (1 - FEATURE_DROPOUT)).to(device)
        hidden = (inputs @ hidden_weights + hidden_biases).relu()
        logits = hidden @ (weights + own_weights) + biases + own_biases
        optimiser.zero_grad()
        torch.autograd.backward(_cross_entropy(logits.transpose(0, 1), targets[batch].to(device)))
        optimiser.step()
        schedule.step()
    parts = hidden_weights, hidden_biases, weights + own_weights, biases + own_biases
    perceptrons = Perceptrons(*(each.detach().cpu().numpy() for each in parts))
    return OutlineNetwork(standardiser.centre.numpy(), standardiser.scale.numpy(), perceptrons)


def _targets(tiles: LabelledTiles, seed: int) -> tuple[Tensor, int]:
    """Return the shares as N × O × codes, and the number of hidden layers: one for all, or one for each."""
    if tiles.shares.shape[1] > 1:
        return torch.from_numpy(tiles.shares), 1
    patients, of_tile = np.unique(tiles.patients, return_inverse=True)
    folds = np.random.default_rng(seed).permutation(len(patients))[of_tile] % MEMBERS
    learns = (folds[:, None] != np.arange(MEMBERS)) | (len(patients) < MEMBERS)
    return torch.from_numpy(tiles.shares * learns[..., None]), MEMBERS


def _cross_entropy(logits: Tensor, shares: Tensor) -> Tensor:
    """Return the loss of N × O × C logits. The last code, any tumour, fits all classes but the first."""
    logs = logits.log_softmax(dim=-1)
    by_code = torch.cat([logs, logs[..., 1:].logsumexp(dim=-1, keepdim=True)], dim=-1)
    return -(shares * by_code).sum() / shares.sum().clamp(min=1e-6)
