"""A small file system for a site's home, which really fills up."""

import errno
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

MB = 10**6


@contextmanager
def small_volume(site, megabytes=48):
    """Gives the home as the site's later processes see it. The mount is in a namespace of its own."""
    (small := site.folder / "small").mkdir()
    site.scrape_key()  # Keys that are made from now on would go to the old home.
    script = f"mount -t tmpfs -o size={megabytes}m tmpfs '{small}' && cp -R '{site.home}/.' '{small}'"
    command = ["unshare", "-rm", "sh", "-c", f"{script} && echo mounted && exec cat"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("needs `unshare`, and leave to mount in a namespace")
        site.environment |= {"GRADEPANEL_HOME": str(small), "GRADEPANEL_DISK_RESERVE_MB": "10"}
        site.through = ["nsenter", "-t", str(holder.pid), "-U", "-m", "--preserve-credentials"]
        yield Path(f"/proc/{holder.pid}/root{small}")


def fill(volume, leaving=0):
    status = os.statvfs(volume)
    with (volume / "filler").open("ab", buffering=0) as file:
        file.write(bytes(max(0, status.f_bavail * status.f_frsize - leaving)))
        if not leaving:
            with pytest.raises(OSError, match=os.strerror(errno.ENOSPC)):  # noqa: PT012
                while True:
                    file.write(bytes(MB))
