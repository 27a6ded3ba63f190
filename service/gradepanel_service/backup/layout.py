"""What a backup's folder holds.

backup.json             Its format, and which key opens it
index.json.age          Each file's hash. It comes last, so without it there is no backup
records.jsonl.gz.age    The tables
slides/ bags/ models/   Each file under its own name, with `.age` added
SHA256SUMS              The hashes of all these, as `sha256sum` writes them

Format 1 is not encrypted, lists its files in SHA256SUMS, and holds the tables as `gradepanel.db`.
"""

from datetime import datetime
from pathlib import Path

from gradepanel.errors import GradepanelError
from gradepanel.values import Value
from gradepanel_service.infra.damage import Finding

BACKUP_FORMAT = 2
LABEL, INDEX, RECORDS, HASHES = "backup.json", "index.json", "records.jsonl.gz", "SHA256SUMS"
SQLITE_RECORDS = "gradepanel.db"


class BackupError(GradepanelError):
    """A backup can't be made or restored."""


class Label(Value):
    format: int = BACKUP_FORMAT
    created_at: datetime
    key_id: str
    home: Path
    """Where its key and the log of later erasures are, for as long as that home lasts."""


class SavedFile(Value):
    sha256: str
    encrypted_sha256: str = ""
    stamp: tuple[int, int] | None = None
    """The original's size and modification time."""


class Index(Value):
    files: dict[str, SavedFile]
    lacking: list[Finding] = []  # noqa: RUF012


def encrypted(folder: Path, name: str) -> Path:
    return folder / f"{name}.age"
