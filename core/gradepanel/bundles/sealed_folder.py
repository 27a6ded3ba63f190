"""A folder whose manifest holds the hash of every other file, and has its own hash for a version."""

import hashlib
import json
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from gradepanel.errors import BundleError, first_problem, needs_upgrade
from gradepanel.files import sha256_of
from gradepanel.values import Value

Sealed = TypeVar("Sealed", bound=Value)


def version_of(stored: dict[str, Any]) -> str:
    """Return a hash of the manifest as it is stored, so that keys added by later releases
    leave it unchanged.
    """
    deciding = {key: value for key, value in stored.items() if key not in ("version", "created")}
    return hashlib.sha256(json.dumps(deciding, sort_keys=True).encode()).hexdigest()[:12]


def write_sealed(path: Path, manifest: Sealed) -> Sealed:
    """Write the manifest with the hash of every file in its folder, and its version."""
    files = sorted(each for each in path.parent.rglob("*") if each.is_file())
    stored = manifest.model_dump(mode="json")
    stored["files"] = {each.relative_to(path.parent).as_posix(): sha256_of(each) for each in files}
    stored["version"] = version_of(stored)
    path.write_text(json.dumps(stored, indent=2, allow_nan=False) + "\n", encoding="utf-8")
    return manifest.model_validate(stored)


def read_sealed(path: Path, kind: type[Sealed], newest_format: int) -> Sealed:
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > newest_format:
            raise BundleError(needs_upgrade(path.parent))
        if stored["version"] != version_of(stored):
            raise BundleError(
                f"{path} was edited. Restore it, and change thresholds with `gradepanel calibrate`."
            )
        return kind.model_validate(stored)
    except ValidationError as error:
        # The hash holds, so the file is as some release wrote it.
        raise BundleError(f"{needs_upgrade(path.parent)} ({first_problem(error)})") from error
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise BundleError(f"{path} can't be read ({error}). Copy the bundle again.") from error


def check_files(folder: Path, hashes: dict[str, str]) -> None:
    for name, digest in hashes.items():
        if not (folder / name).is_file() or sha256_of(folder / name) != digest:
            raise BundleError(f"{folder / name} is missing or has changed. Copy the bundle again.")
