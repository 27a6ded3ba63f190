"""Limits on guessing. They are counted in the database, for all processes, and alike for unknown names."""

import hashlib
import math
from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from gradepanel_service.database.base import now
from gradepanel_service.database.connection import Database
from gradepanel_service.problems import Problem
from gradepanel_service.sign_in.passwords import folded
from gradepanel_service.sign_in.tables import Attempt

WINDOW = timedelta(minutes=15)
PER_NAME_AND_ADDRESS, PER_NAME, PER_ADDRESS = 5, 20, 100
"""The first is the lowest, so that someone at another computer can't lock a colleague out."""


def count_attempt(database: Database, name: str, address: str) -> None:
    """Or refuse it. It counts before the password is checked, so guesses sent at once gain nothing."""
    # A flood that is being refused must not hold the turn to write.
    with database.transaction() as session:
        _require_room(session, name, address)
    with database.writing() as session:
        _require_room(session, name, address)
        session.execute(delete(Attempt).where(Attempt.created_at <= now() - WINDOW))
        session.add(Attempt(name_sha256=_digest(name), address=address))


def forgive(session: Session, name: str, address: str | None = None) -> None:
    """The attempts at this name: from one address, or from all."""
    attempts = delete(Attempt).filter_by(name_sha256=_digest(name))
    session.execute(attempts if address is None else attempts.filter_by(address=address))


def _require_room(session: Session, name: str, address: str) -> None:
    at_name, from_address = Attempt.name_sha256 == _digest(name), Attempt.address == address
    limits = (at_name & from_address, PER_NAME_AND_ADDRESS), (at_name, PER_NAME), (from_address, PER_ADDRESS)
    newest = select(Attempt.created_at).order_by(Attempt.created_at.desc()).limit(1)
    times = [session.scalar(newest.where(these).offset(limit - 1)) for these, limit in limits]
    wait_s = max(((time + WINDOW - now()).total_seconds() for time in times if time), default=0)
    if wait_s > 0:
        detail = f"Too many attempts. Try again in {math.ceil(wait_s / 60)} min, or ask an administrator."
        raise Problem(429, "too_many_attempts", detail, {"Retry-After": str(math.ceil(wait_s))})


def _digest(name: str) -> str:
    return hashlib.sha256(folded(name).encode(errors="replace")).hexdigest()
