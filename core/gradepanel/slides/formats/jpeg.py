"""Stored JPEG chunks, decoded straight to the scale and from the colour space that the caller chooses."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
import simplejpeg

from gradepanel.values import Pixels

Space = Literal["rgb", "ycbcr", "grey"]

START = b"\xff\xd8"
_JFIF, _ADOBE, _SCAN = 0xE0, 0xEE, 0xDA
_ADOBE_SEGMENT = b"\xff\xee\x00\x0eAdobe\x00\x64\x00\x00\x00\x00"
_MARKERS = {"rgb": _ADOBE_SEGMENT + b"\0", "ycbcr": _ADOBE_SEGMENT + b"\1", "grey": b""}


def decode_jpeg(stream: bytes, space: Space, width: int, height: int) -> Pixels:
    """Decode to RGB or grey pixels, `width` across and at most `height` down.

    A stream that ends too soon raises.
    """
    # A decoder obeys a JFIF or Adobe marker, so ours replaces the stream's.
    parts, position = [START, _MARKERS[space]], len(START)
    for kind, start, end in _segments(stream):
        if kind in (_JFIF, _ADOBE):
            parts.append(stream[position:start])
            position = end
    pixels: Pixels = simplejpeg.decode_jpeg(
        b"".join([*parts, stream[position:]]),
        colorspace="GRAY" if space == "grey" else "RGB",
        min_width=width,
        # With a buffer of ours, a damaged header can't make the decoder allocate what it claims.
        buffer=np.empty((height, width, 1 if space == "grey" else 3), np.uint8),
    )
    return pixels


def marked_ycbcr(stream: bytes) -> bool | None:
    """Return what the stream's own markers say of its samples, or None if it has no such marker."""
    for kind, _, end in _segments(stream):
        if kind in (_JFIF, _ADOBE):
            return kind == _JFIF or stream[end - 1 : end] == b"\1"
    return None


def _segments(stream: bytes) -> Iterator[tuple[int, int, int]]:
    """Yield the kind, start and end of each segment before the picture's data."""
    start = len(START)
    while start + 4 <= len(stream) and stream[start] == 0xFF and stream[start + 1] not in (_SCAN, 0xFF):
        end = start + 2 + int.from_bytes(stream[start + 2 : start + 4])
        yield stream[start + 1], start, end
        start = end
