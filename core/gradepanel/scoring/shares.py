"""Shares and means that take patients, not cases, as the independent units.

`patients` has a number for each case's patient.
"""

import numpy as np

from gradepanel.scoring.binomial import exact_interval
from gradepanel.values import Bools, Floats, Ints, Value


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


def patient_sums(values: Floats, patients: Ints) -> Floats:
    """Return each patient's total, leaving out NaN and patients who have nothing else."""
    known = np.isfinite(values)
    return np.asarray(np.bincount(np.unique(patients[known], return_inverse=True)[1], values[known]), float)


def standard_error(values: Floats, patients: Ints) -> float:
    """Return the standard error of the mean over cases, with patients as the independent units."""
    residuals = patient_sums(values - np.nanmean(values), patients)
    variance = (residuals**2).sum() * len(residuals) / max(len(residuals) - 1, 1)
    return float(np.sqrt(variance) / np.isfinite(values).sum())


def share_of(hits: Bools, among: Bools, patients: Ints) -> Share:
    """Return a share with Clopper and Pearson's interval at the effective number of cases (Korn and Graubard
    1998).

    With one case a patient, that is the number of cases, and the interval is exact. Otherwise it is widened
    to what no hit or no miss among so many patients would leave open: one stray error says nothing about
    patients whose every case goes wrong, and must not promise more than none does.
    """
    count, cases = int((hits & among).sum()), int(among.sum())
    if not cases:
        return exact_share(0, 0)
    share, effective = count / cases, effective_cases(hits, among, patients)
    low, high = exact_interval(share * effective, (1 - share) * effective)
    unseen = 0.025 ** (1 / len(np.unique(patients[among])))
    return Share(count=count, of=cases, share=share, low=min(low, unseen), high=max(high, 1 - unseen))


def effective_cases(hits: Bools, among: Bools, patients: Ints) -> float:
    """Return how many independent cases would measure the share as well: from the patients' number to the
    cases'.
    """
    values, share = np.where(among, hits, np.nan), hits[among].mean()
    people, error = len(patient_sums(values, patients)), standard_error(values, patients)
    return float(np.clip(share * (1 - share) / error**2, people, among.sum())) if error else people


def exact_share(count: int, of: int) -> Share:
    """Return a share of independent cases, with its exact interval."""
    low, high = exact_interval(count, of - count)
    return Share(count=count, of=of, share=count / of if of else None, low=low, high=high)
