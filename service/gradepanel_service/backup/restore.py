"""Filling an empty service from a backup. The records commit last, so a failed attempt can be repeated."""

from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import select
from sqlalchemy.orm import Session

from gradepanel.files import renamed_into_place, sha256_of
from gradepanel_service.auth.audit_log import COMMAND_LINE, write_audit
from gradepanel_service.auth.locks import changing_accounts
from gradepanel_service.backup import records
from gradepanel_service.backup.contents import (
    CONTENTS,
    RECORDS,
    BackupError,
    Contents,
    copy_hashed,
    read_contents,
)
from gradepanel_service.cases import lifecycle
from gradepanel_service.infra.home import require_own_home
from gradepanel_service.infra.job_queue import JobQueue
from gradepanel_service.infra.migration import database_errors, open_database
from gradepanel_service.infra.settings import Settings
from gradepanel_service.infra.tables.cases import UNFINISHED, Analysis


def restore_from(settings: Settings, folder: Path) -> int:
    """Restore a backup, and return the number of unfinished analyses, which are queued again."""
    contents = read_contents(folder)
    with database_errors(database := open_database(settings)):
        with database.reading() as session:
            _require_empty(session)
        require_own_home(database, settings.home)
        queue = JobQueue(database)
        with TemporaryDirectory(prefix=".partial-", dir=settings.home) as workshop:
            # A copy, since an older release's records are migrated, and the backup must not change.
            _place(folder / RECORDS, Path(workshop, RECORDS), contents.pop(RECORDS))
            with records.records_in(Path(workshop)) as copy:
                _place_files(settings, folder, contents)
                with copy.reading() as source, changing_accounts(database) as session:
                    _require_empty(session)
                    records.copy_tables(source, session)
                    write_audit(session, COMMAND_LINE, "backup.restored", "backup")
                    return _queue_again(session, queue)


def _require_empty(session: Session) -> None:
    if not records.is_empty(session):
        raise BackupError("This service already has records. Restore to a new home, with a new database.")


def _place_files(settings: Settings, folder: Path, contents: Contents) -> None:
    """Copy the files in. The records are checked first, since a newer release may have other folders."""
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
    unfinished = select(Analysis).where(Analysis.status.in_(UNFINISHED)).order_by(Analysis.number)
    analyses = session.scalars(unfinished).all()
    for analysis in analyses:
        lifecycle.requeue_analysis(analysis)
        queue.enqueue(session, analysis.id, "shadow" if analysis.shadow_of else analysis.priority)
    return len(analyses)
