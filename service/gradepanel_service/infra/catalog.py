"""The folder of bundles, which may change while the service runs."""

import logging
import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Lock
from time import monotonic

from gradepanel.bundles.bundle import Bundle, load_bundle
from gradepanel.errors import BundleError

MAX_LOOKS = 3
REFUSED_FOR_S = 20
"""Then a bundle is loaded again even if it is unchanged, since a read error may have passed."""

Stamp = frozenset[tuple[Path, int, int, int]]

log = logging.getLogger(__name__)


def model_of(folder_name: str) -> str:
    """The folders NAME and NAME@VERSION hold versions of one model."""
    return folder_name.partition("@")[0]


@dataclass(frozen=True)
class _Loaded:
    stamp: Stamp
    bundle: Bundle | str
    """The bundle, or what is wrong with it."""
    until: float


class Catalog:
    """Loads each bundle once, and again whenever one of its files changes."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._loaded: dict[str, _Loaded] = {}
        self._locks: dict[str, Lock] = {}

    def names(self) -> list[str]:
        # A bundle is written in a hidden folder and then renamed.
        with suppress(OSError):
            names = {path.name for path in self.folder.glob("[!.]*") if path.is_dir()}
            return sorted(names - {"lost+found"})  # The folder may be the root of a volume.
        return []

    def models(self) -> list[str]:
        return sorted(set(map(model_of, self.names())))

    def get(self, name: str) -> Bundle:
        """Return the bundle as it is on disk now. It stays the same object for as long as its files do."""
        if name not in self.names():
            raise BundleError(f"The models folder has no bundle {name}.")
        with self._locks.setdefault(name, Lock()):
            # A load counts only if the files are the same after it, or it might mix two versions.
            for _ in range(MAX_LOOKS):
                stamp, loaded = self._stamp(name), self._loaded.get(name)
                if loaded and loaded.stamp == stamp and monotonic() < loaded.until:
                    if isinstance(loaded.bundle, str):
                        raise BundleError(loaded.bundle)
                    return loaded.bundle
                bundle = self._load(name)
                until = monotonic() + REFUSED_FOR_S if isinstance(bundle, str) else math.inf
                self._loaded[name] = _Loaded(stamp, bundle, until)
        raise BundleError(f"{name} is still being written. Try again when the copy has finished.")

    def forget(self, name: str) -> None:
        """Have a bundle checked afresh, since a disk's fault changes no file's stamp."""
        self._loaded.pop(name, None)

    def is_current(self, bundle: Bundle) -> bool:
        """Whether the files are still those that this bundle was loaded from."""
        loaded = self._loaded[bundle.folder.name]
        return loaded.bundle is bundle and loaded.stamp == self._stamp(bundle.folder.name)

    def load_each(self, names: Iterable[str]) -> tuple[list[Bundle], dict[str, str]]:
        """Return the bundles that load, and by name what is wrong with the others."""
        usable, damaged = [], {}
        for name in names:
            try:
                usable.append(self.get(name))
            except BundleError as error:
                damaged[name] = str(error)
        return usable, damaged

    def _load(self, name: str) -> Bundle | str:
        try:
            return replace(load_bundle(self.folder / name), name=model_of(name))
        # Whatever is wrong with one bundle, the others must serve.
        except Exception as error:
            log.warning("Model %s is refused: %s", name, error, exc_info=not isinstance(error, BundleError))
            return str(error).replace(f"{self.folder}/", "")

    def _stamp(self, name: str) -> Stamp:
        files = set()
        # A file may go while the bundle is being replaced.
        with suppress(OSError):
            for path in (self.folder / name).rglob("*"):
                with suppress(OSError):
                    status = path.stat()
                    # Unlike the modification time, the change time is not kept by a copy.
                    files.add((path, status.st_ino, status.st_size, status.st_ctime_ns))
        return frozenset(files)
