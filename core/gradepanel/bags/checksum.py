"""A bag's checksum. It covers the whole file, so that HDF5, which can hang on damage, never meets any.

It stands in the user block: the first bytes of an HDF5 file, which every reader skips.
"""

import hashlib
from io import BufferedIOBase
from pathlib import Path

from gradepanel.errors import BagError

USER_BLOCK_BYTES = 512
_LABEL = b"gradepanel sha256 "


def write_checksum(path: Path) -> None:
    with path.open("r+b") as file:
        block = _user_block_for(file)
        file.seek(0)
        file.write(block)


def verify_checksum(path: Path) -> bool:
    """Raise if a bag differs from its checksum, and return whether it has one."""
    with path.open("rb") as file:
        if not (block := file.read(USER_BLOCK_BYTES)).startswith(_LABEL):
            return False
        if block != _user_block_for(file):
            raise BagError(f"{path} is damaged: it has changed since it was written. Embed its slide again.")
        return True


def _user_block_for(file: BufferedIOBase) -> bytes:
    file.seek(USER_BLOCK_BYTES)
    digest = hashlib.file_digest(file, "sha256")
    return (_LABEL + digest.hexdigest().encode()).ljust(USER_BLOCK_BYTES, b"\0")
