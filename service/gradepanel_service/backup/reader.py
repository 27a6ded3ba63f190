"""Opening a backup of any format, and taking verified files out of it."""

import json
import os
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from gradepanel.files import sha256_of
from gradepanel_service.backup.encryption import Undecryptable, decrypt
from gradepanel_service.backup.layout import (
    BACKUP_FORMAT,
    HASHES,
    INDEX,
    LABEL,
    SQLITE_RECORDS,
    BackupError,
    Index,
    Label,
    SavedFile,
    encrypted,
)
from gradepanel_service.infra.backup_key import KEY_FILE, BackupKey, keys_at_hand, spare_path

FROM_NEWER_RELEASE = "The backup is from a newer gradepanel. Upgrade to restore it."
_LINE = re.compile(r"([0-9a-f]{64})  (\w.*)")


@dataclass(frozen=True)
class Backup:
    folder: Path
    index: Index
    key: BackupKey | None = None
    home: Path | None = None

    def extract(self, name: str, workshop: Path) -> Path:
        """Write one of the files under `workshop`, and return its path. It is on the disk by then."""
        source = encrypted(self.folder, name) if self.key else self.folder / name
        (target := workshop / name).parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileNotFoundError, Undecryptable), target.open("wb") as file:
            if self.key:
                sha256 = decrypt(source, self.key, file.write)
            else:
                sha256 = sha256_of(shutil.copyfile(source, target))
            file.flush()
            os.fsync(file.fileno())
            if sha256 == self.index.files[name].sha256:
                return target
        raise BackupError(f"{source} is missing or damaged. Use another backup.")


def open_backup(folder: Path, home: Path, key: BackupKey | None = None) -> Backup:
    """Without a key, look for it in `home`, in the home that the backup came from, and among the spares."""
    require_backup(folder)
    if not encrypted(folder, INDEX).exists() and not (folder / LABEL).exists():
        return Backup(folder, _read_format_1(folder))
    label = _read_label(folder)
    homes, key_id = ([home, label.home], label.key_id) if label else ([home], "")
    keys = [key] if key else list(keys_at_hand(key_id, *homes))
    for each in keys:
        text = bytearray()
        with suppress(FileNotFoundError, Undecryptable):
            decrypt(encrypted(folder, INDEX), each, text.extend)
            return Backup(folder, Index.model_validate_json(text), each, label.home if label else None)
    if label is None or key_id in {each.id for each in keys}:
        damaged = encrypted(folder, INDEX) if label else folder / LABEL
        raise BackupError(f"{damaged} is missing or damaged. Use another backup, or give its key as --key.")
    advice = f"You gave the key {key.id}" if key else "Give your copy of it as --key"
    raise BackupError(
        f"The backup opens only with the key {key_id}. {advice}. The right one was kept as "
        f"{label.home / KEY_FILE}, and in the folder of the user who made the backup, such as "
        f"{spare_path(key_id)}."
    )


def require_backup(folder: Path) -> None:
    if not any(path.is_file() for path in (folder / HASHES, encrypted(folder, INDEX))):
        raise BackupError(f"{folder} has no {HASHES}. Give a folder that `gradepanel backup` finished.")


def _read_label(folder: Path) -> Label | None:
    """Return None if it is damaged, since with its key the backup can do without."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        if (stored := json.loads((folder / LABEL).read_bytes()))["format"] > BACKUP_FORMAT:
            raise BackupError(FROM_NEWER_RELEASE)
        return Label.model_validate(stored)
    return None


def _read_format_1(folder: Path) -> Index:
    files = {}
    for line in (folder / HASHES).read_text(encoding="utf-8", errors="replace").splitlines():
        if not (found := _LINE.fullmatch(line)) or ".." in Path(found[2]).parts:
            raise BackupError(f"{folder / HASHES} is damaged. Use another backup.")
        files[found[2]] = SavedFile(sha256=found[1])
    # The records come last, so a list that was cut short lacks them.
    if SQLITE_RECORDS not in files:
        raise BackupError(f"{folder / HASHES} is cut short. Use another backup.")
    return Index(files=files)
