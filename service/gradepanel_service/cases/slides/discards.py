"""Deleting files that no slide needs any more."""

from datetime import timedelta
from pathlib import Path

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from gradepanel_service.cases.locks import lock_slides
from gradepanel_service.cases.slides.erasure_log import copy_to_backup_folders
from gradepanel_service.infra.database import Database
from gradepanel_service.infra.disk_space import draw_on_reserve
from gradepanel_service.infra.file_store import FileStore
from gradepanel_service.infra.home import require_reachable
from gradepanel_service.infra.purge import purge_deleted_rows
from gradepanel_service.infra.tables.base import now
from gradepanel_service.infra.tables.cases import Case, Discard, Slide

WATCHED_FOR = timedelta(minutes=10)
"""A child that was grading or drawing the slide may write once more. By then it has been ended."""


def discard(session: Session, case: Case, slide: Slide, *, erased: bool = False) -> None:
    hashes = filter(None, (slide.sha256, slide.region_sha256))
    session.add_all(Discard(sha256=sha256, case_id=case.id, awaits_purge=erased) for sha256 in hashes)


def delete_discarded(database: Database, store: FileStore) -> None:
    require_reachable(store.home)
    with database.reading() as session:
        discards = session.scalars(select(Discard)).all()
        due = {row.sha256 for row in discards if _unneeded_shared(session, store, row.sha256)}
    if due:
        draw_on_reserve(store.home)
    for case_id in filter(None, {row.case_id for row in discards}):
        store.move_to_trash(_unneeded_of_case(database, store, case_id))
    for sha256 in due:
        with database.writing() as session:
            lock_slides(session, [sha256])
            store.move_to_trash(_unneeded_shared(session, store, sha256))
    store.empty_trash()
    if old := [
        row.number for row in discards if not row.awaits_purge and row.created_at < now() - WATCHED_FOR
    ]:
        with database.writing() as session:
            session.execute(delete(Discard).where(Discard.number.in_(old)))


def finish_erasures(database: Database, store: FileStore, *, only_if_quick: bool = False) -> None:
    """Carry erasures to the copies of their log, and into the database's own files."""
    with database.reading() as session:
        numbers = session.scalars(select(Discard.number).where(Discard.awaits_purge)).all()
    if not numbers:
        return
    copy_to_backup_folders(store.home)
    if purge_deleted_rows(database, only_if_quick=only_if_quick):
        with database.writing() as session:
            session.execute(update(Discard).where(Discard.number.in_(numbers)).values(awaits_purge=False))


def _unneeded_shared(session: Session, store: FileStore, sha256: str) -> list[Path]:
    """List a slide's files once no unexpired row has it. Its bags stay, for reruns, until erasure."""
    files, bags = store.copies(sha256), list(filter(Path.exists, [store.bag_folder(sha256)]))
    users = select(Slide.expired_at).where((Slide.sha256 == sha256) | (Slide.region_sha256 == sha256))
    if not (files or bags) or not all(expiries := session.scalars(users).all()):
        return []
    return files if expiries else [*files, *bags]


def _unneeded_of_case(database: Database, store: FileStore, case_id: str) -> list[Path]:
    """List a case's files. What was made from several slides goes with any one of them."""
    # Listed before the case is read, or the folder of an analysis that came in between would seem unneeded.
    if not (found := list(store.case_folder(case_id).glob("*"))):
        return []
    with database.reading() as session:
        case = session.scalars(select(Case).filter_by(id=case_id)).one()
        kept = {slide.id for slide in case.slides if slide.expired_at is None}
        groups = [*([slide_id] for slide_id in kept), *(analysis.slide_ids for analysis in case.analyses)]
    needed = {store.group_folder(case_id, group) for group in groups if kept.issuperset(group)}
    return [path for path in found if path not in needed] if kept else [store.case_folder(case_id)]
