"""A random sample of a case's tiles, which bounds the work that a large slide takes."""

import numpy as np
import torch
from torch import Tensor

from gradepanel_training.cohorts.cohort import Cohort


def sample_tiles(cohort: Cohort, case: int, most: int | None, random: np.random.Generator) -> Tensor:
    size = cohort.size(case)
    rows = None if most is None or size <= most else np.sort(random.choice(size, most, replace=False))
    return torch.from_numpy(cohort.tiles(case, rows))
