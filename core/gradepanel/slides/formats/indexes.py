"""MIRAX and Hamamatsu VMS list their data files in a text index, which OpenSlide follows anywhere."""

import math
import os
import re
from pathlib import Path

from gradepanel.reasons import NotGradable
from gradepanel.slides.limits import MAX_CHUNKS, MAX_INDEX_BYTES, refuse_above

MIRAX_INDEX = "Slidedat.ini"


def check_mirax(folder: Path) -> None:
    if not (folder / MIRAX_INDEX).is_file():
        raise NotGradable(
            "unreadable",
            "This MIRAX file is only a preview. The folder of the same name, with Slidedat.ini and the image "
            "data, is missing; put it beside the file, or send both in one zip.",
        )
    _require_inside(folder, [MIRAX_INDEX])
    index = _read(folder / MIRAX_INDEX)
    _require_inside(folder, _values(index, rb"FILE_\d+|INDEXFILE"))
    # OpenSlide sets memory aside for every camera position before we can ask it for the size.
    sides = (_values(index, key) for key in (b"IMAGENUMBER_X", b"IMAGENUMBER_Y"))
    images = math.prod(max((_number(value) for value in values), default=0) for values in sides)
    refuse_above(MAX_CHUNKS, images, "The count of stored pieces", "Export the tissue alone.")


def check_vms(path: Path) -> None:
    keys = rb"ImageFile[^=\n]*|MapFile|OptimisationFile|MacroImage"
    _require_inside(path.parent, _values(_read(path), keys))


def _read(path: Path) -> bytes:
    refuse_above(
        MAX_INDEX_BYTES, path.stat().st_size, "The size in bytes of the slide's index", "Export it anew."
    )
    return path.read_bytes()


def _values(index: bytes, keys: bytes) -> list[str]:
    """Return the values from every line that has such a key, in any section, so that no reading of the index
    can differ.
    """
    lines = (line.partition(b"=") for line in index.split(b"\n"))
    found = (value for key, _, value in lines if re.fullmatch(keys, key.partition(b"\0")[0].strip()))
    return [os.fsdecode(value.lstrip().removesuffix(b"\r")) for value in found]


def _number(value: str) -> int:
    digits = re.match(r"\+?0*(\d{1,12})", value)
    return int(digits[1]) if digits else 0


def _require_inside(folder: Path, names: list[str]) -> None:
    names = [name for name in names if name]
    present = {entry.name: entry for entry in os.scandir(folder)}
    for name in names:
        if re.search(r"[/\\]", name) or (name in present and escapes_folder(folder / name, folder)):
            raise NotGradable(
                "unreadable", "The slide's index names a file outside its folder. Export the slide anew."
            )
    if missing := sum(name not in present or not present[name].is_file() for name in names):
        raise NotGradable(
            "unreadable",
            f"{missing} of the {len(names)} files that the slide's index lists are missing. "
            "Send its whole folder, or a zip of it.",
        )


def escapes_folder(path: Path, folder: Path) -> bool:
    return not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))
