"""Doubt that flags a case whatever a budget or a promise would allow."""

from gradepanel.triage.assessment import ErrorKind
from gradepanel.triage.policy import Policy

MOST_DOUBT = 0.5
"""A grade that is likelier wrong than right is never cleared."""
MOST_DISTANT = 0.2
"""A grade from which one pathologist in five would differ by two grades or more is never cleared."""
MOST_RISK = 0.2
"""A case in which one pathologist in five would see a disease that its grade denies is never cleared."""


def base_policy(unfamiliar_above: float, errors: ErrorKind) -> Policy:
    return Policy(
        unfamiliar_above=unfamiliar_above, errors=errors, doubt_from=MOST_DOUBT, distant_from=MOST_DISTANT
    )
