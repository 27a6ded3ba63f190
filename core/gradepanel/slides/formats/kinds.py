"""Telling what kind of file a path holds."""

from pathlib import Path

from gradepanel.reasons import NotGradable

SLIDE_SUFFIXES = frozenset(
    {".avs", ".bif", ".btf", ".czi", ".dcm", ".mrxs", ".ndpi", ".scn", ".svs", ".svslide", ".tif", ".tiff"}
    | {".vms", ".vmu"}
)
OTHER_SCAN_SUFFIXES = frozenset(
    {".i2syntax", ".isyntax", ".jp2", ".kfb", ".lif", ".mds", ".mdsx", ".nd2", ".qptiff", ".sdpc", ".tf2"}
    | {".tf8", ".tmap", ".vsi", ".7z", ".rar", ".tar", ".tgz", ".zip"}
)
"""Such files are never picked out of a folder, but a slide beside one of them is not alone."""
IMAGE_SUFFIXES = frozenset({".jpeg", ".jpg", ".png", ".tif", ".tiff"})
_COMPRESSED_SUFFIXES = (".bz2", ".gz", ".xz", ".zst")

TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
PICTURE_SIGNATURES = (b"\x89PNG", b"\xff\xd8")
ZIP_SIGNATURE = b"PK\x03\x04"
CZI_SIGNATURE = b"ZISR"
_UNSUPPORTED = {
    "Philips iSyntax": ((".isyntax", ".i2syntax"), b"DPUfsImport"),
    "Olympus VSI": ((".vsi", ".ets"), b"SIS\0"),
    "KFBio KFB": ((".kfb",), b"\xf1\x01\xee\xee"),
    "Sqray SDPC": ((".sdpc",), None),
    "JPEG 2000 (JP2)": ((".jp2",), b"\0\0\0\x0cjP  "),
}
"""Each format's extensions, and bytes near the start of its files."""


def signature_of(path: Path) -> bytes:
    if not (signature := _start_of(path)[:4]):
        raise NotGradable("unreadable", "The file is empty. Send it again.")
    return signature


def is_dicom(path: Path) -> bool:
    """Return whether a file's content is DICOM.

    Such files often have no extension, and some are valid TIFFs as well.
    """
    return _start_of(path)[128:] == b"DICM"


def may_be_scan(path: Path) -> bool:
    """Return whether a file that is not named as a slide is, or may hold, a scan all the same."""
    named = path.suffix.lower() in OTHER_SCAN_SUFFIXES or (
        path.suffix.lower() in _COMPRESSED_SUFFIXES
        and path.with_suffix("").suffix.lower() in SLIDE_SUFFIXES | OTHER_SCAN_SUFFIXES
    )
    return named or _start_of(path).startswith((*TIFF_SIGNATURES, CZI_SIGNATURE))


def is_hidden(name: str) -> bool:
    """Return whether an entry is of the kind that operating systems leave about."""
    return name.startswith(".") or name == "__MACOSX"


def refuse_if_unsupported(path: Path) -> None:
    """Raise if the file is in a slide format that we know of, and can't read."""
    start = _start_of(path)
    for name, (suffixes, mark) in _UNSUPPORTED.items():
        if path.suffix.lower() in suffixes or (mark and mark in start):
            raise unsupported(name)


def unsupported(kind: str) -> NotGradable:
    return NotGradable(
        "unsupported",
        f"{kind} is unsupported. Export the scan from the scanner's software as a pyramidal TIFF or DICOM.",
    )


def _start_of(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(132)
    except OSError as error:
        raise NotGradable("unreadable", f"The file can't be opened: {error.strerror}.") from None


def slide_name(path: Path) -> str:
    """Return a file's name without its extension.

    A folder's is whole, since a DICOM series' has many dots.
    """
    return path.absolute().name if path.is_dir() else path.stem
