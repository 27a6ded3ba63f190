"""Damaging stored files as a disk would, and searching them as a stranger would."""

import os
import subprocess
import tempfile


def zero_a_block(path, at=None, size=4096):
    """In place, and with the same length and modification time."""
    before = path.stat()
    if at is None:  # Past any zeros in the middle, which would not change.
        at = before.st_size - len(path.read_bytes()[before.st_size // 2 :].lstrip(b"\0"))
    with path.open("r+b") as file:
        file.seek(at)
        file.write(bytes(min(size, before.st_size - at)))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def files_holding(folder, *needles):
    """By grep, since closing a SQLite file would take this process's locks off it."""
    with tempfile.NamedTemporaryFile() as patterns:
        patterns.write(b"\n".join(each if isinstance(each, bytes) else each.encode() for each in needles))
        patterns.flush()
        command = ["grep", "-rlaF", "-f", patterns.name, f"{folder}/"]
        found = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"LC_ALL": "C"})
    return sorted(os.path.relpath(line, folder) for line in found.stdout.splitlines())


def piece_of(slide):
    """Bytes that no other slide has, and that grep can look for."""
    content = slide.read_bytes()
    return max(content[len(content) // 8 :][:2000].replace(b"\0", b"\n").split(b"\n"), key=len)[:64]
