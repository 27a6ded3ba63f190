"""Sorting DICOM files into the scans that they belong to."""

import warnings
from collections.abc import Iterable
from pathlib import Path

from gradepanel.reasons import NotGradable

_WHOLE_SLIDE_IMAGE = "1.2.840.10008.5.1.4.1.1.77.1.6"
_IMAGE_TYPE, _SERIES_UID = 0x0008_0008, 0x0020_000E


def scans_among(files: Iterable[Path]) -> list[list[Path]]:
    """The pyramid levels of each series. Labels, macro photographs and other kinds of object are left out."""
    series: dict[bytes, list[Path]] = {}
    for path in files:
        if (uid := _series_of_level(path)) is not None:
            series.setdefault(uid, []).append(path)
    return list(series.values())


def _series_of_level(path: Path) -> bytes | None:
    # Imported here because it is slow to load, and most slides are not DICOM.
    from pydicom.filereader import read_file_meta_info, read_partial
    from pydicom.uid import DeflatedExplicitVRLittleEndian

    try:
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
            meta = read_file_meta_info(path)
            # pydicom would inflate the whole file in memory, and OpenSlide can't read it anyway.
            is_deflated = meta.TransferSyntaxUID == DeflatedExplicitVRLittleEndian
            if meta.MediaStorageSOPClassUID != _WHOLE_SLIDE_IMAGE or is_deflated:
                return None
            start = read_partial(file, lambda tag, *_: tag > _SERIES_UID, defer_size=1024)
            # Left as bytes: pydicom would log any value that it finds fault with.
            kind, uid = (bytes(start.get_item(tag).value or b"") for tag in (_IMAGE_TYPE, _SERIES_UID))
    except Exception:  # A damaged header can make the parser fail in any way.
        raise NotGradable(
            "unreadable", "A file of the DICOM series is damaged or incomplete. Send the series again."
        ) from None
    return uid if b"VOLUME" in kind else None
