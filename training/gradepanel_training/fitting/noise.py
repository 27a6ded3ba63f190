"""The draws that become latent doctors. A bundle stores them, so its verdicts never depend on a generator."""

import numpy as np
from scipy.stats import norm, qmc

from gradepanel.values import Floats
from gradepanel.verdict import MAX_SAMPLES


def latent_noise(dims: int, seed: int) -> Floats:
    """Return standard normal rows.

    They are a scrambled Sobol sequence, so the first K cover the prior evenly.
    """
    uniform = qmc.Sobol(dims, seed=seed).random(MAX_SAMPLES)
    return np.asarray(norm.ppf(uniform.clip(1e-6, 1 - 1e-6)), np.float32)
