"""Filling an empty service from a backup. The records commit last, so a failed attempt can be repeated."""

from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from gradepanel.files import renamed_into_place, sha256_of
from gradepanel_service.auth.audit_log import COMMAND_LINE, write_audit
from gradepanel_service.backup import records
from gradepanel_service.backup.contents import (
    CONTENTS,
    RECORDS,
    BackupError,
    Contents,
    copy_hashed,
    read_contents,
)
from gradepanel_service.infra.database import snapshot_of
from gradepanel_service.infra.home import require_own_home
from gradepanel_service.infra.job_queue import JobQueue
from gradepanel_service.infra.migration import database_errors, open_database
from gradepanel_service.infra.settings import Settings
from gradepanel_service.infra.tables.cases import UNFINISHED, Analysis


def restore_from(settings: Settings, folder: Path) -> int:
    """The number of unfinished analyses, which are queued again."""
    contents = read_contents(folder)
    with database_errors(database := open_database(settings)):
        with database.transaction() as session:
            _require_empty(session)
        require_own_home(database, settings.home)
        queue = JobQueue(database)
        with TemporaryDirectory(prefix=".partial-", dir=settings.home) as workshop:
            # A copy, since an older release's records are migrated, and the backup must not change.
            _place(folder / RECORDS, Path(workshop, RECORDS), contents.pop(RECORDS))
            with records.records_in(Path(workshop)) as copy:
                _place_files(settings, folder, contents)
                with snapshot_of(copy) as source, database.writing() as session:
                    _require_empty(session)
                    records.copy_tables(source, session.connection())
                    write_audit(session, COMMAND_LINE, "backup.restored", "backup")
                    return _queue_again(session, queue)


def _require_empty(session: Session) -> None:
    if not records.is_empty(session.connection()):
        raise BackupError("This service already has records. Restore to a new home, with a new database.")


def _place_files(settings: Settings, folder: Path, contents: Contents) -> None:
    """Only once the records are known not to be a newer release's, whose backup may have other folders."""
    places = {"slides": settings.home / "slides", "bags": settings.home / "bags", "models": settings.models}
    for name, sha256 in contents.items():
        top, *rest = Path(name).parts
        if top not in places or not rest:
            raise BackupError(f"{folder / CONTENTS} is damaged. Use another backup.")
        _place(folder / name, places[top].joinpath(*rest), sha256)


def _place(source: Path, target: Path, sha256: str) -> None:
    if target.exists():
        if sha256_of(target) != sha256:
            raise BackupError(f"{target} differs from the backup's. Move it away, or restore elsewhere.")
        return
    with renamed_into_place(target) as draft:
        if not source.is_file() or copy_hashed(source, draft) != sha256:
            raise BackupError(f"{source} is missing or damaged. Mend it from another backup, and try again.")


def _queue_again(session: Session, queue: JobQueue) -> int:
    unfinished = Analysis.status.in_(UNFINISHED)
    session.execute(
        update(Analysis)
        .where(unfinished)
        .values(status="queued", worker_id=None, started_at=None, progress=None)
    )
    jobs = (
        select(Analysis.id, Analysis.priority, Analysis.shadow_of).where(unfinished).order_by(Analysis.number)
    )
    rows = session.execute(jobs).all()
    for analysis_id, priority, shadow_of in rows:
        queue.enqueue(session, analysis_id, "shadow" if shadow_of else priority)
    return len(rows)
