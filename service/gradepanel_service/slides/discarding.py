"""Deleting files that no slide needs any more."""

import shutil
from collections.abc import Iterable
from datetime import timedelta
from pathlib import Path
from uuid import uuid4

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from gradepanel_service.database.base import now
from gradepanel_service.database.connection import Database
from gradepanel_service.slides.store import SlideStore
from gradepanel_service.slides.tables import Discard, Slide

WATCHED_FOR = timedelta(minutes=10)
"""A child that was grading or drawing the slide may write once more. By then it has been ended."""


def discard(session: Session, slides: Iterable[Slide]) -> None:
    hashes = {sha256 for slide in slides for sha256 in (slide.sha256, slide.region_sha256) if sha256}
    session.add_all(Discard(sha256=sha256) for sha256 in hashes)


def delete_discarded(database: Database, home: Path) -> None:
    store, trash = SlideStore(home), home / "trash"
    with database.transaction() as session:
        discards = session.scalars(select(Discard)).all()
        due = {row.sha256 for row in discards if _unneeded(session, store, row.sha256)}
    for sha256 in due:
        trash.mkdir(exist_ok=True)
        # With the turn, no submission of the same bytes comes in between. Renaming keeps the turn short.
        with database.writing() as session:
            for path in _unneeded(session, store, sha256):
                path.rename(trash / uuid4().hex)
    for path in trash.glob("*"):
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink(missing_ok=True)
    if old := [row.number for row in discards if row.created_at < now() - WATCHED_FOR]:
        with database.transaction() as session:
            session.execute(delete(Discard).where(Discard.number.in_(old)))


def _unneeded(session: Session, store: SlideStore, sha256: str) -> list[Path]:
    files, derived = store.files(sha256), store.derived(sha256)
    if not files and not derived.exists():
        return []
    users = (Slide.sha256 == sha256) | (Slide.region_sha256 == sha256)
    expiries = session.scalars(select(Slide.expired_at).where(users)).all()
    if not expiries:
        return [*files, derived] if derived.exists() else files
    # Evidence shows the tissue, so it goes with the file. Bags stay for reruns and retraining.
    return [*files, *derived.glob("evidence-*")] if all(expiries) else []
