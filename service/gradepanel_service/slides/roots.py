"""Opening a caller's path, which must lie under a folder that the operator has listed."""

import os
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from gradepanel_service.problems import Problem
from gradepanel_service.settings import Settings


@contextmanager
def opened_under_roots(settings: Settings, path: Path) -> Iterator[int]:
    """The descriptor of a regular file or a folder. No message names the path, which may name a patient."""
    real = Path(os.path.realpath(path)) if path.is_absolute() else path
    roots = [Path(os.path.realpath(root)) for root in settings.slide_roots]
    root = next((root for root in roots if real.is_relative_to(root)), None)
    # The home holds other accounts' slides, and may lie under a root.
    if root is None or real.is_relative_to(os.path.realpath(settings.home)):
        detail = "path: Not an absolute path under a folder that GRADEPANEL_SLIDE_ROOTS lists."
        raise Problem(422, "path_not_allowed", detail)
    with ExitStack() as stack:
        try:
            stack.callback(os.close, descriptor := os.open(root, os.O_RDONLY | os.O_DIRECTORY))
            # Step by step and through no link, so that one put there since the check leads nowhere.
            for name in real.relative_to(root).parts:
                mode = os.stat(name, dir_fd=descriptor, follow_symlinks=False).st_mode
                if not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
                    raise unreadable("It is no regular file or folder")
                descriptor = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=descriptor)
                stack.callback(os.close, descriptor)
        except OSError as error:
            raise unreadable(error.strerror) from None
        yield descriptor


def unreadable(cause: str | None) -> Problem:
    return Problem(422, "path_unreadable", f"path: {cause}.")
