"""Making a backup while the service runs."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from sqlalchemy import select

from gradepanel.files import renamed_into_place, sha256_of
from gradepanel_service.auth.audit_log import COMMAND_LINE, write_audit
from gradepanel_service.backup import records
from gradepanel_service.backup.contents import (
    RECORDS,
    BackupError,
    Contents,
    copy_hashed,
    read_contents,
    write_contents,
)
from gradepanel_service.infra.catalog import Catalog
from gradepanel_service.infra.database import Database
from gradepanel_service.infra.file_store import FileStore
from gradepanel_service.infra.home import require_own_home
from gradepanel_service.infra.migration import database_errors, open_database
from gradepanel_service.infra.settings import Settings
from gradepanel_service.infra.tables.cases import Slide


@dataclass
class Saved:
    contents: Contents = field(default_factory=dict)
    linked: int = 0
    unsound: list[str] = field(default_factory=list)
    """Slides and regions that the home has lost, or that no longer have the hash in their name."""


def back_up(settings: Settings, folder: Path, previous: Path | None = None) -> Saved:
    """Copy the service into a folder. Files that are unchanged since `previous` become hard links to it."""
    if folder.exists():
        raise BackupError(f"{folder} exists. Name a new folder for each backup.")
    earlier, saved = read_contents(previous) if previous else {}, Saved()
    with database_errors(database := open_database(settings)), renamed_into_place(folder) as draft:
        with database.writing() as session:
            if records.is_empty(session):
                raise BackupError("The service is empty. Check GRADEPANEL_HOME and GRADEPANEL_DATABASE_URL.")
            write_audit(session, COMMAND_LINE, "backup.begun", "backup")
        require_own_home(database, settings.home)
        # The records go first: a slide is on disk before its row, so each one that they name can be found.
        with records.records_in(draft) as copy:
            with database.reading() as source, copy.writing() as target:
                records.copy_tables(source, target)
            files = dict(_files(settings, copy))
        for name, path in files.items():
            try:
                if previous and name in earlier and _stamp(path) == _stamp(previous / name):
                    (draft / name).parent.mkdir(parents=True, exist_ok=True)
                    (draft / name).hardlink_to(previous / name)
                    saved.contents[name], saved.linked = earlier[name], saved.linked + 1
                else:
                    saved.contents[name] = copy_hashed(path, draft / name)
            except FileNotFoundError:
                if path.exists():
                    raise
            if name.startswith("slides/") and saved.contents.get(name) != path.stem:
                saved.unsound.append(name)
        saved.contents[RECORDS] = sha256_of(draft / RECORDS)
        write_contents(draft, saved.contents)
    return saved


def _files(settings: Settings, copy: Database) -> Iterator[tuple[str, Path]]:
    """List the files that the records name. A restored service could never erase any other."""
    store = FileStore(settings.home)
    with copy.reading() as session:
        for slide in session.scalars(select(Slide).execution_options(yield_per=records.BATCH)):
            paths = list(store.bag_folder(slide.sha256).glob("*.h5"))
            if slide.expired_at is None:
                paths.append(store.path(slide.sha256, slide.extension))
                if slide.region_sha256:
                    paths.append(store.path(slide.region_sha256, slide.region_extension or ""))
            yield from ((path.relative_to(settings.home).as_posix(), path) for path in paths)
    for name in Catalog(settings.models).names():
        for path in filter(Path.is_file, (settings.models / name).rglob("*")):
            yield f"models/{path.relative_to(settings.models).as_posix()}", path


def _stamp(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_size, path.stat().st_mtime_ns) if path.exists() else None
