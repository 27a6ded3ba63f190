"""Hashing files, and writing them so that a reader never meets half of one."""

import hashlib
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def renamed_into_place(target: Path) -> Iterator[Path]:
    """Yield a path at which to build a file or folder, which replaces `target` if the block succeeds."""
    target.parent.mkdir(parents=True, exist_ok=True)
    workshop = Path(tempfile.mkdtemp(prefix=".partial-", dir=target.parent))
    try:
        draft = workshop / target.name
        yield draft
        if draft.is_dir() and target.is_dir():
            target.rename(workshop / f"{target.name}.replaced")
        draft.replace(target)
    finally:
        shutil.rmtree(workshop)
