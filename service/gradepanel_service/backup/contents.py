"""The list of a backup's files with their hashes, as `sha256sum` writes it. Without it, it is no backup."""

import hashlib
import os
import re
import shutil
from pathlib import Path

from gradepanel.errors import GradepanelError

CONTENTS = "SHA256SUMS"
RECORDS = "gradepanel.db"
_LINE = re.compile(r"([0-9a-f]{64})  (\w.*)")

Contents = dict[str, str]
"""SHA-256 by path inside the backup."""


class BackupError(GradepanelError):
    """A backup can't be made or restored."""


def write_contents(folder: Path, contents: Contents) -> None:
    with (folder / CONTENTS).open("w", encoding="utf-8") as file:
        file.writelines(f"{sha256}  {name}\n" for name, sha256 in contents.items())
        file.flush()
        os.fsync(file.fileno())


def read_contents(folder: Path) -> Contents:
    if not (folder / CONTENTS).is_file():
        raise BackupError(f"{folder} has no {CONTENTS}. Give a folder that `gradepanel backup` finished.")
    contents = {}
    for line in (folder / CONTENTS).read_text(encoding="utf-8", errors="replace").splitlines():
        if not (found := _LINE.fullmatch(line)) or ".." in Path(found[2]).parts:
            raise BackupError(f"{folder / CONTENTS} is damaged. Use another backup.")
        contents[found[2]] = found[1]
    # The records come last, so a list that was cut short lacks them.
    if RECORDS not in contents:
        raise BackupError(f"{folder / CONTENTS} is cut short. Use another backup.")
    return contents


def copy_hashed(source: Path, target: Path) -> str:
    """Copy a file and return its hash. The copy is on the disk when this returns."""
    digest = hashlib.sha256()
    with source.open("rb") as reading:
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("wb") as writing:
            while data := reading.read(2**20):
                digest.update(data)
                writing.write(data)
            writing.flush()
            os.fsync(writing.fileno())
    shutil.copystat(source, target)
    return digest.hexdigest()
