"""Exact binomial inference, without scipy, which a service does not install."""

import math
from bisect import bisect_left

_TINY = 1e-300


def beta_cdf(x: float, a: float, b: float) -> float:
    """The regularised incomplete beta function, from its continued fraction by Lentz's method."""
    if not 0 < x < 1:
        return float(x >= 1)
    # The fraction converges quickly only on this side of the mean.
    if x > (a + 1) / (a + b + 2):
        return 1 - _lower_tail(1 - x, b, a)
    return _lower_tail(x, a, b)


def beta_quantile(level: float, a: float, b: float) -> float:
    low, high = 0.0, 1.0
    for _ in range(40):
        middle = (low + high) / 2
        low, high = (middle, high) if beta_cdf(middle, a, b) < level else (low, middle)
    return (low + high) / 2


def exact_interval(hits: float, misses: float) -> tuple[float, float]:
    """Clopper and Pearson's, at 95%. The counts may be effective ones, and so not whole."""
    return (
        beta_quantile(0.025, hits, misses + 1) if hits else 0,
        beta_quantile(0.975, hits + 1, misses) if misses else 1,
    )


def patients_needed(bound: float, confidence: float, failures: int = 0) -> int:
    """The fewest trials in which that many failures still prove the bound."""

    def proves(trials: int) -> bool:
        return trials > failures and beta_cdf(1 - bound, trials - failures, failures + 1) <= 1 - confidence

    most = failures + 1
    while not proves(most):
        most *= 2
    return bisect_left(range(most + 1), True, key=proves)


def _lower_tail(x: float, a: float, b: float) -> float:
    scale = math.lgamma(a + b) - math.lgamma(a) - math.lgamma(b) + a * math.log(x) + b * math.log1p(-x)
    fraction, upper, lower, step = 1.0, 1.0, 0.0, 0
    while True:
        step += 1
        m = step // 2
        rise = -(a + m) * (a + b + m) if step % 2 else m * (b - m)
        term = x * rise / ((a + step - 1) * (a + step))
        upper, lower = (1 + term / upper) or _TINY, 1 / ((1 + term * lower) or _TINY)
        fraction *= upper * lower
        if not abs(upper * lower - 1) > 1e-14:
            return math.exp(scale) / (a * fraction)
