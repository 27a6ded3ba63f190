"""How closely two ways of running an encoder agree."""

import numpy as np

from gradepanel.recipe import Fidelity, Precision
from gradepanel.values import Floats

LEAST_COSINES: dict[Precision, tuple[float, float]] = {"fp16": (0.9995, 0.999), "int8": (0.95, 0.8)}
"""The mean and the lowest cosine with fp32's features, below which a converted encoder is not kept."""

TOLERANCES: dict[Precision, float] = {"fp32": 1e-3, "fp16": 0.02, "int8": 0.2}
"""How far one encoder's features may differ between machines, as a share of their length.

In an int8 transformer, a difference in the last bit can move a value to the next level, and that spreads.
"""


def measure_fidelity(features: Floats, expected: Floats) -> Fidelity:
    features, expected = features.astype(np.float64), expected.astype(np.float64)
    lengths = np.linalg.norm(features, axis=1) * np.linalg.norm(expected, axis=1)
    cosines = (features * expected).sum(axis=1) / np.maximum(lengths, 1e-300)
    cosines[(features == expected).all(axis=1)] = 1
    return Fidelity(
        tiles=len(cosines), mean_cosine=round(cosines.mean(), 6), lowest_cosine=round(cosines.min(), 6)
    )


def relative_distance(features: Floats, expected: Floats) -> float:
    """Return how far features lie from the expected ones, as a share of the expected features' length."""
    return float(np.linalg.norm(features - expected)) / max(float(np.linalg.norm(expected)), 1e-30)
