"""Intervals and tests that take patients, not cases, as the independent units."""

from collections.abc import Sequence

import numpy as np
from scipy.stats import beta

from gradepanel.values import Bools, Floats, Value
from gradepanel_training.ratings.ratings import fingerprint

PERMUTATIONS = 10_000


class Share(Value):
    """`count` of `of` cases, with a 95% interval. With no cases: None, between 0 and 1."""

    count: int
    of: int
    share: float | None
    low: float
    high: float

    def __str__(self) -> str:
        if self.share is None:
            return "no cases"
        return f"{self.share:.1%} ({self.count} of {self.of}; 95% interval {self.low:.1%} to {self.high:.1%})"


def patient_sums(values: Floats, patients: Sequence[str]) -> Floats:
    """Each patient's total, leaving out NaN and patients who have nothing else."""
    known = np.isfinite(values)
    keys = [fingerprint(patient) for patient, kept in zip(patients, known, strict=True) if kept]
    return np.asarray(np.bincount(np.unique(keys, return_inverse=True)[1], values[known]), np.float64)


def standard_error(values: Floats, patients: Sequence[str]) -> float:
    """Of the mean over cases."""
    residuals = patient_sums(values - np.nanmean(values), patients)
    variance = (residuals**2).sum() * len(residuals) / max(len(residuals) - 1, 1)
    return float(np.sqrt(variance) / np.isfinite(values).sum())


def share_of(hits: Bools, among: Bools, patients: Sequence[str]) -> Share:
    """Clopper-Pearson at the effective number of cases (Korn and Graubard 1998)."""
    count, cases = int((hits & among).sum()), int(among.sum())
    if not cases:
        return Share(count=0, of=0, share=None, low=0, high=1)
    values, share = np.where(among, hits, np.nan), count / cases
    people, error = len(patient_sums(values, patients)), standard_error(values, patients)
    effective = np.clip(share * (1 - share) / error**2, people, cases) if error else people
    ones, zeros = share * effective, (1 - share) * effective
    low = beta.ppf(0.025, ones, zeros + 1) if count else 0
    high = beta.ppf(0.975, ones + 1, zeros) if count < cases else 1
    return Share(count=count, of=cases, share=share, low=low, high=high)


def gain_p_value(gains: Floats, patients: Sequence[str], seed: int = 0) -> float:
    """One-sided: the chance of so large a total of paired gains if each patient's sign were a coin's toss."""
    totals, random = patient_sums(gains, patients), np.random.default_rng(seed)
    as_large = sum(
        int((random.choice([-1.0, 1.0], (100, len(totals))) @ totals >= totals.sum() - 1e-12).sum())
        for _ in range(PERMUTATIONS // 100)
    )
    return (as_large + 1) / (PERMUTATIONS + 1)
