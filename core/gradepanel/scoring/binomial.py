"""Exact binomial intervals and sample sizes."""

from bisect import bisect_left

from scipy.special import betainc, betaincinv


def exact_interval(hits: float, misses: float) -> tuple[float, float]:
    """Return Clopper and Pearson's 95% interval. The counts may be effective ones, and so not whole."""
    return (
        float(betaincinv(hits, misses + 1, 0.025)) if hits else 0,
        float(betaincinv(hits + 1, misses, 0.975)) if misses else 1,
    )


def patients_needed(bound: float, confidence: float, failures: int = 0) -> int:
    """Return the fewest trials in which that many failures still prove the bound."""

    def proves(trials: int) -> bool:
        return trials > failures and betainc(trials - failures, failures + 1, 1 - bound) <= 1 - confidence

    most = failures + 1
    while not proves(most):
        most *= 2
    return bisect_left(range(most + 1), True, key=proves)
