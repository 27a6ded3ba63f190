"""What a panel's votes add up to. The model is never among them."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from gradepanel.triage.consensus import votes_needed
from gradepanel_service.reviews.tables import Outside


class Vote(NamedTuple):
    grade: str | None
    outside: Outside | None = None


def consensus(votes: Sequence[Vote], quorum: int, share: float) -> Vote | None:
    """The answer that has `share` of all the votes, once there are `quorum` of them."""
    if len(votes) < quorum:
        return None
    ((leader, count),) = Counter(votes).most_common(1)
    # Readers who each see another diagnosis need not see the same one.
    agreed = count >= votes_needed(share, len(votes)) and leader.outside != "other_diagnosis"
    return leader if agreed else None
