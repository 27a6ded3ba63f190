"""What holds for a child process that decodes slides."""

import ctypes
import os
import resource
import signal
import sys
from contextlib import suppress
from pathlib import Path

PR_SET_PDEATHSIG = 1
NICENESS = 10


def depend_on_the_parent() -> None:
    # A service manager signals every process at once, and a child that died of it would fail its slide.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    # A core dump would leave a patient's pixels outside the service's folder.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform == "linux":
        # Unlike a watching thread, this also ends an orphan that hangs in native code.
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        # When the machine runs out of memory, the kernel should take this process and not the server.
        with suppress(OSError):
            Path("/proc/self/oom_score_adj").write_text("1000")


def give_way_to_requests() -> None:
    """Grading fills every core, and someone is waiting for each tile. Call it before starting threads."""
    os.nice(NICENESS)
    # Outside a container or a service manager, Linux shares the cores between sessions first.
    with suppress(OSError):
        Path("/proc/self/autogroup").write_text(str(NICENESS))
