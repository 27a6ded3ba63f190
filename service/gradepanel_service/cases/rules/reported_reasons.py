"""Reasons for a flag, as they read where no measurement may be shown."""

from gradepanel.reasons import Reason


def without_score(reason: Reason) -> Reason:
    """Return the reason without the map's Gleason score, which a conflict's own message may give."""
    if reason.code != "map_conflict":
        return reason
    message = f"The model's map finds {'worse' if reason.place else 'less'} than its grade."
    return reason.model_copy(update={"message": message})
