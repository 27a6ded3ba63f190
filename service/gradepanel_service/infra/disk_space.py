"""Keeping a reserve on the home's disk, so that slides never take the room of verdicts and bags."""

import errno
import os
import shutil

from gradepanel_service.infra.settings import Settings


def require_room_on_disk(settings: Settings, size_bytes: int = 0) -> None:
    """Raise what a full disk would, if this many bytes would eat into the reserve."""
    if shutil.disk_usage(settings.home).free - size_bytes < settings.disk_reserve_bytes:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def has_room_to_grade(settings: Settings) -> bool:
    """Whether a worker may go on. It may use the reserve, to finish what was accepted."""
    return shutil.disk_usage(settings.home).free >= settings.disk_reserve_bytes / 2
