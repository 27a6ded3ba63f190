"""Uploaded files on disk, named by their hash."""

import fcntl
import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

EXTENSIONS = frozenset(
    {".avs", ".bif", ".czi", ".dcm", ".isyntax", ".mrxs", ".ndpi", ".scn", ".svs", ".svslide", ".vsi"}
    | {".btf", ".qptiff", ".tf8", ".tif", ".tiff", ".vms", ".vmu"}
    | {".bmp", ".jp2", ".jpeg", ".jpg", ".png", ".webp", ".geojson", ".json", ".zip"}
)
"""All that is kept of a file's name. Any other ending might be part of an identifier, as in "S24.10331"."""


def extension_of(client_name: str) -> str:
    ending = client_name[client_name.rfind(".") :].lower()
    return ending if ending in EXTENSIONS else ""


class IncomingFile:
    """A file that is being received, on the volume where it will stay."""

    def __init__(self, path: Path, client_name: str) -> None:
        """What the file already holds counts as received."""
        self.extension = extension_of(client_name)
        self._path = path
        self._file = path.open("a+b")
        # The lock goes with the process, which tells an upload in flight from an abandoned one.
        fcntl.flock(self._file, fcntl.LOCK_SH)
        self._file.seek(0)
        self._hash = hashlib.file_digest(self._file, "sha256")
        self.size_bytes = self._file.tell()

    @property
    def sha256(self) -> str:
        return self._hash.hexdigest()

    def write(self, data: bytes) -> int:
        self._file.write(data)
        self._hash.update(data)
        self.size_bytes += len(data)
        return len(data)

    def flush(self) -> None:
        self._file.flush()
        os.fsync(self._file.fileno())

    def move_to(self, target: Path) -> None:
        target.parent.mkdir(parents=True, exist_ok=True)
        self._path.replace(target)
        # The new name, too, must outlast a power cut once the analysis has been accepted.
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)

    def close(self) -> None:
        """Delete the file, unless it has been moved."""
        self._path.unlink(missing_ok=True)
        self._file.close()


class SlideStore:
    def __init__(self, home: Path) -> None:
        self._home, self._folder = home, home / "slides"
        self._incoming = self._folder / "incoming"

    def path(self, sha256: str, extension: str) -> Path:
        return self._folder / sha256[:2] / f"{sha256}{extension}"

    def receive(self, client_name: str) -> IncomingFile:
        with self._sweeping_lock(fcntl.LOCK_SH):
            return IncomingFile(self._incoming / uuid4().hex, client_name)

    def adopt(self, path: Path, client_name: str) -> IncomingFile:
        """A second name for a file on this volume, which stays where it is if the submission is refused."""
        with self._sweeping_lock(fcntl.LOCK_SH):
            (link := self._incoming / uuid4().hex).hardlink_to(path)
            return IncomingFile(link, client_name)

    def files(self, sha256: str) -> list[Path]:
        """The same bytes may have come with several extensions."""
        return [path for ending in ("", *EXTENSIONS) if (path := self.path(sha256, ending)).exists()]

    def derived(self, sha256: str) -> Path:
        """The folder of a slide's bags and evidence."""
        return self._home / "bags" / sha256[:2] / sha256

    def keep(self, file: IncomingFile) -> None:
        file.move_to(self.path(file.sha256, file.extension))

    def sweep_abandoned_uploads(self) -> None:
        """Delete what killed servers were receiving."""
        # A server that is taking a file in right now is not waited for. The next sweep will do.
        with suppress(BlockingIOError), self._sweeping_lock(fcntl.LOCK_EX | fcntl.LOCK_NB):
            for path in self._incoming.glob("*"):
                with suppress(BlockingIOError, FileNotFoundError), path.open("r+b") as file:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    path.unlink()

    @contextmanager
    def _sweeping_lock(self, mode: int) -> Iterator[None]:
        """A new file has no lock of its own yet, and another process would sweep it away."""
        self._incoming.mkdir(parents=True, exist_ok=True)
        with (self._home / "incoming.lock").open("a+") as lock:
            fcntl.flock(lock, mode)
            yield
