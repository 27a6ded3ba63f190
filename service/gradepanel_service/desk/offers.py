"""Which acts the desk offers. The API decides again on each, so this only spares a reader its refusals."""

from typing import Literal

from gradepanel_service.keys.tables import Account
from gradepanel_service.reviews.schemas import Review

Offer = Literal["claim", "read", "reveal", "ask", "meeting", "sign", "amend", "rerun", "next"]


def offers_to(caller: Account, review: Review) -> list[Offer]:
    if caller.role != "pathologist":
        return []
    is_open = review.state not in ("signed", "closed")
    offered: dict[Offer, bool] = {
        "claim": is_open and not review.read_by_you,
        "read": is_open,
        "reveal": review.blind and review.state != "closed",
        "ask": is_open,
        "meeting": review.state == "meeting" or (review.state == "ready" and bool(review.meetings)),
        "sign": review.can_sign,
        "amend": review.state == "signed" and not review.blind,
        "rerun": is_open and review.analysis.status in ("failed", "cancelled"),
        "next": True,
    }
    return [offer for offer, holds in offered.items() if holds]
