"""Uploaded files on disk, named by their hash."""

import fcntl
import hashlib
import os
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

EXTENSIONS = frozenset(
    {".avs", ".bif", ".czi", ".dcm", ".isyntax", ".mrxs", ".ndpi", ".scn", ".svs", ".svslide", ".vsi"}
    | {".btf", ".qptiff", ".tf8", ".tif", ".tiff", ".vms", ".vmu"}
    | {".bmp", ".jp2", ".jpeg", ".jpg", ".png", ".webp", ".geojson", ".json"}
)
"""All that is kept of a file's name. Any other ending might be part of an identifier, as in "S24.10331"."""


class IncomingFile:
    """A file that is being received, on the volume where it will stay."""

    def __init__(self, path: Path, client_name: str) -> None:
        ending = client_name[client_name.rfind(".") :].lower()
        self.extension = ending if ending in EXTENSIONS else ""
        self.size_bytes = 0
        self._path = path
        self._hash = hashlib.sha256()
        self._file = path.open("xb")
        # The lock goes with the process, which tells an upload in flight from an abandoned one.
        fcntl.flock(self._file, fcntl.LOCK_EX)

    @property
    def sha256(self) -> str:
        return self._hash.hexdigest()

    def write(self, data: bytes) -> None:
        self._file.write(data)
        self._hash.update(data)
        self.size_bytes += len(data)

    def finish(self) -> None:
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
        self._folder = home / "slides"
        self._incoming = self._folder / "incoming"

    def path(self, sha256: str, extension: str) -> Path:
        return self._folder / sha256[:2] / f"{sha256}{extension}"

    def receive(self, client_name: str) -> IncomingFile:
        self._incoming.mkdir(parents=True, exist_ok=True)
        return IncomingFile(self._incoming / uuid4().hex, client_name)

    def keep(self, file: IncomingFile) -> None:
        file.move_to(self.path(file.sha256, file.extension))

    def sweep_abandoned_uploads(self) -> None:
        """Delete what killed servers were receiving."""
        for path in self._incoming.glob("*"):
            with suppress(BlockingIOError, FileNotFoundError), path.open("r+b") as file:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                path.unlink()
