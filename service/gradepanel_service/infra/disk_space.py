"""Keeping a reserve on the home's disk, so that slides never take the room of verdicts and bags."""

import errno
import os
import shutil

from gradepanel_service.infra.settings import Settings


def require_room_on_disk(settings: Settings, size_bytes: int = 0) -> None:
    """Raises what a disk that is really full would."""
    if shutil.disk_usage(settings.home).free - size_bytes < settings.disk_reserve_bytes:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def has_room_to_grade(settings: Settings) -> bool:
    """Workers go on into the reserve, to finish what was accepted."""
    return shutil.disk_usage(settings.home).free >= settings.disk_reserve_bytes / 2
