"""Whether a model has learnt anything that the class frequencies don't say."""

LEAST_GAIN = 0.05
"""The least gain, as a share of the class frequencies' KL.

Stopping at the best epoch gains a few per cent on noise alone.
"""


def has_learnt(kl: float, prior_kl: float) -> bool:
    """Return whether a held-out `kl` is clearly below that of the class frequencies."""
    return kl < (1 - LEAST_GAIN) * prior_kl


def why_nothing_is_learnt(subject: str, kl: float, prior_kl: float) -> str | None:
    if has_learnt(kl, prior_kl):
        return None
    return (
        f"{subject} has learnt next to nothing: its held-out KL is {kl:.3f}, "
        f"and the class frequencies give {prior_kl:.3f}."
    )
