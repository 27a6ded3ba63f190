"""Using a stored slide only while it holds the bytes that were received."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Lock

from gradepanel.files import sha256_of
from gradepanel_service.infra.damage import DamageList, Finding
from gradepanel_service.infra.file_store import FileStore
from gradepanel_service.infra.problems import Problem


class SlideDamaged(Problem):
    def __init__(self) -> None:
        detail = "The stored slide is not the file that was received. Submit it again, or have it repaired."
        super().__init__(410, "slide_damaged", detail)


class VerifiedFile:
    """A stored slide or region, whose name is its hash. It is hashed at first, and after each change."""

    def __init__(self, path: Path) -> None:
        self._path, self._hashing = path, Lock()
        self._stamp: tuple[int, int, int] | None = None
        self._is_damaged = False
        self.verify()

    def verify(self) -> None:
        """Raise if the file is damaged, or ever was, since a decoder may have kept what it read then."""
        with self._hashing:
            status = self._path.stat()
            # Unlike the modification time, the change time can't be set back.
            stamp = status.st_ino, status.st_size, status.st_ctime_ns
            if stamp != self._stamp and not self._is_damaged:
                self._stamp = stamp
                if not _has_its_hash(self._path):
                    self._is_damaged, store = True, FileStore.holding(self._path)
                    DamageList(store.home).add(Finding(store.name_of(self._path), "damaged"))
        if self._is_damaged:
            raise SlideDamaged


@contextmanager
def verified(*paths: Path | None) -> Iterator[None]:
    """Verify the files before the block and after it. Damage takes the place of any error that it caused."""
    files = [VerifiedFile(path) for path in paths if path]
    try:
        yield
    finally:
        for file in files:
            file.verify()


def _has_its_hash(path: Path) -> bool:
    with suppress(OSError):
        return sha256_of(path) == path.stem
    path.stat()  # A file that has just been deleted is not damaged.
    return False
