"""Finding out that a result can't be written before any work is lost to that."""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

from gradepanel_training.errors import TrainingError


def require_writable(folder: Path, files: Iterable[str] = ()) -> None:
    """Raise unless `files` could be written into `folder`, which need not exist. Nothing is left behind."""
    nearest = next(each for each in (folder, *folder.absolute().parents) if os.path.lexists(each))
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise TrainingError(f"Can't write into {folder}: {error.strerror}. Choose another folder.") from error
    for name in files:
        if (folder / name).is_dir():
            raise TrainingError(f"{folder / name} is a folder. Choose another folder for the output.")
