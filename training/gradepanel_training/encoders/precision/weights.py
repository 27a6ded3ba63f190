"""Rounding weights, and sharing the difficulty of rounding between them and their inputs."""

import numpy as np
from numpy.typing import NDArray

from gradepanel.values import Floats

LEVELS = 64
"""Not 127: without VNNI, x86 adds two products in 16 bits, where 2 × 255 × 64 is the most that fits."""
LEAST_PEAK = 0.01
"""The least peak, as a share of the loudest channel's.

A channel that calibration found silent may not stay so.
"""


def balancing_factors(input_peaks: Floats, weight_peaks: Floats) -> Floats:
    """Return what to divide each input channel by, and multiply its weights by, as in SmoothQuant (Xiao et
    al.).

    A tensor has one scale, so without this a few loud channels leave the rest only a few levels.
    """
    inputs, weights = (
        np.maximum(peaks / max(peaks.max(), 1e-30), LEAST_PEAK) for peaks in (input_peaks, weight_peaks)
    )
    return np.asarray(np.sqrt(inputs / weights), np.float32)


def round_weights(weights: Floats, input_means: Floats) -> tuple[NDArray[np.int8], Floats, Floats]:
    """Round weights of outputs × inputs, and return their levels, each output's scale, and what its bias must
    make up.

    Inputs are far from zero on average, so rounding errors would otherwise add up to a shift.
    """
    peaks = np.abs(weights).max(axis=1)
    scales = (np.maximum(peaks, max(1e-4 * peaks.max(), 1e-20)) / LEVELS).astype(np.float32)
    levels = np.rint(weights / scales[:, None])
    return levels.astype(np.int8), scales, ((weights - levels * scales[:, None]) * input_means).sum(axis=1)
