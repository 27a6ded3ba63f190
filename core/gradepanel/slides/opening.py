"""Opening a slide with the reader that suits its content."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import openslide

from gradepanel.reasons import NotGradable
from gradepanel.slides.limits import MAX_SLIDE_PIXELS, refuse_above
from gradepanel.slides.openslide_reader import OpenSlideReader
from gradepanel.slides.slide import Slide
from gradepanel.slides.tiff_reader import TiffReader

SLIDE_SUFFIXES = frozenset(
    {".avs", ".bif", ".btf", ".czi", ".dcm", ".mrxs", ".ndpi", ".scn", ".svs", ".svslide", ".tif", ".tiff"}
    | {".vms", ".vmu"}
)
IMAGE_SUFFIXES = frozenset({".jpeg", ".jpg", ".png", ".tif", ".tiff"})

_TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_PICTURE_SIGNATURES = (b"\x89PNG", b"\xff\xd8")
_DAMAGED = "The slide file is damaged or incomplete. Send it again, or export it anew."


@contextmanager
def open_slide(path: Path) -> Iterator[Slide]:
    """Raises NotGradable, in our own words, because the libraries' messages hold the file's name."""
    with closing(_reader_for(path)) as slide:
        width, height = slide.header.size
        refuse_above(MAX_SLIDE_PIXELS, width * height, "The slide's pixel count", "Export the tissue alone.")
        yield slide


def signature_of(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            signature = file.read(4)
    except OSError as error:
        raise NotGradable("unreadable", f"The file can't be opened: {error.strerror}.") from None
    if not signature:
        raise NotGradable("unreadable", "The file is empty. Send it again.")
    return signature


def _reader_for(path: Path) -> Slide:
    signature = signature_of(path)
    if path.suffix.lower() == ".mrxs" and not (path.with_suffix("") / "Slidedat.ini").is_file():
        raise NotGradable(
            "unreadable",
            "This MIRAX file is only a preview. The folder of the same name, with Slidedat.ini and the image "
            "data, is missing; put it beside the file.",
        )
    vendor = openslide.OpenSlide.detect_format(path)
    if signature in _TIFF_SIGNATURES and vendor in (None, "generic-tiff", "aperio"):
        tiff = _open_tiff(path)
        if vendor == "aperio" and not tiff.is_jpeg:  # OpenSlide knows the colours of Aperio's JPEG 2000.
            with suppress(openslide.OpenSlideError):
                other = OpenSlideReader(path)
                tiff.close()
                return other
        return tiff
    if vendor is not None:
        # No second try with tifffile: these formats keep overlaps and positions where it does not look.
        try:
            return OpenSlideReader(path)
        except openslide.OpenSlideError:
            raise NotGradable("unreadable", _DAMAGED) from None
    if signature.startswith(_PICTURE_SIGNATURES):
        raise NotGradable(
            "unreadable",
            "This is a plain picture, and the task grades whole slides. Send the scanner's file.",
        )
    raise NotGradable(
        "unreadable", "The file is in no known slide format. Send the scanner's file, or a TIFF."
    )


def _open_tiff(path: Path) -> TiffReader:
    try:
        return TiffReader(path)
    except NotGradable:
        raise
    except Exception:  # A damaged directory can make the parser fail in any way.
        raise NotGradable("unreadable", _DAMAGED) from None
