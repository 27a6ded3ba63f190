"""Cases as padded, standardised tensors."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from gradepanel.values import Ints
from gradepanel_training.cohorts.cohort import Cohort
from gradepanel_training.cohorts.tile_sample import sample_tiles
from gradepanel_training.networks.ensemble import Standardiser

BATCH_VALUES = 2**24
"""Whole bags are scored in batches of at most this many feature values, or one bag."""

_STATISTICS_CASES = 512
_STATISTICS_TILES = 32


class Batch(NamedTuple):
    cases: Ints
    tiles: Tensor
    """B × N × F"""
    real: Tensor | None
    """B × N, or None where nothing is padding."""


def make_batch(
    cohort: Cohort, cases: Ints, standardiser: Standardiser, most: int | None, random: np.random.Generator
) -> Batch:
    """Batch at most `most` random tiles of each case."""
    bags = [sample_tiles(cohort, case, most, random) for case in cases.tolist()]
    device, sizes = standardiser.centre.device, [len(bag) for bag in bags]
    tiles = torch.nn.utils.rnn.pad_sequence(bags, batch_first=True).to(device)
    real = None if min(sizes) == max(sizes) else torch.arange(max(sizes)) < torch.tensor(sizes)[:, None]
    tiles.sub_(standardiser.centre).div_(standardiser.scale)
    return Batch(cases, tiles, None if real is None else real.to(device))


def scoring_batches(cohort: Cohort, standardiser: Standardiser, most: int | None = None) -> Iterator[Batch]:
    """Yield every case once, in order, with the same tiles at every call."""
    random = np.random.default_rng(0)
    longest = max(cohort.size(case) for case in range(len(cohort)))
    step = int(np.clip(BATCH_VALUES // (min(longest, most or longest) * cohort.features), 1, 256))
    for start in range(0, len(cohort), step):
        yield make_batch(cohort, np.arange(start, min(start + step, len(cohort))), standardiser, most, random)


def fit_standardiser(cohort: Cohort, random: np.random.Generator) -> Standardiser:
    cases = random.permutation(len(cohort))[:_STATISTICS_CASES].tolist()
    return standardiser_of(
        torch.cat([sample_tiles(cohort, case, _STATISTICS_TILES, random) for case in cases])
    )


def standardiser_of(tiles: Tensor) -> Standardiser:
    spread = tiles.std(dim=0)
    # A feature that is all but dead in training must not be blown up when it wakes.
    return Standardiser(tiles.mean(dim=0), spread.clamp(min=max(0.1 * spread.mean().item(), 1e-6)))
