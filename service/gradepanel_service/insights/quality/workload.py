"""How many cases wait for people, and how long they take."""

from collections import Counter

import numpy as np
from sqlalchemy import case, func, select
from sqlalchemy.orm import Session

from gradepanel_service.cases.rules.blinding import is_blind
from gradepanel_service.infra.tables.accounts import Account
from gradepanel_service.infra.tables.reviews import OPEN, Review, Signature
from gradepanel_service.insights.quality import schemas
from gradepanel_service.insights.quality.queries import LATEST


def backlog(session: Session, caller: Account) -> schemas.Backlog:
    # These two states would tell a blind reader whether their colleagues agree.
    hidden = Review.state.in_(("meeting", "ready")) & is_blind(caller, Review)
    columns = Review.state, func.count(), func.count(case((hidden, 1))), func.count(case((Review.urgent, 1)))
    query = (
        select(*columns, func.min(Review.number))
        .where(Review.is_open, Review.state.in_(OPEN))
        .group_by(Review.state)
    )
    counts, firsts = Counter(dict.fromkeys((*OPEN, "urgent"), 0)), []
    for state, cases, blind, urgent, first in session.execute(query):
        counts[state] += cases - blind
        counts.update(reading=blind, urgent=urgent)
        firsts.append(first)
    oldest = session.scalar(select(Review.created_at).filter_by(number=min(firsts))) if firsts else None
    return schemas.Backlog(**counts, oldest_at=oldest)


def turnaround(session: Session) -> schemas.Turnarounds:
    latest = select(Signature.review_number, Signature.created_at).filter_by(revision=1)
    signed = latest.order_by(Signature.number.desc()).limit(LATEST).subquery()
    query = select(Review.urgent, Review.created_at, signed.c.created_at).join_from(signed, Review)
    hours: dict[bool, list[float]] = {True: [], False: []}
    for urgent, submitted_at, signed_at in session.execute(query):
        hours[urgent].append(max((signed_at - submitted_at).total_seconds(), 0) / 3600)
    return schemas.Turnarounds(urgent=_quantiles(hours[True]), routine=_quantiles(hours[False]))


def _quantiles(hours: list[float]) -> schemas.Turnaround:
    median, p90 = np.quantile(hours, (0.5, 0.9)) if hours else (None, None)
    return schemas.Turnaround(cases=len(hours), median_hours=median, p90_hours=p90)
