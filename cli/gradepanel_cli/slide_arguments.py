"""The slides that a command's arguments stand for: files as given, and whatever lies in folders."""

import json
import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from gradepanel.reasons import Reason
from gradepanel.slides.formats.kinds import OTHER_SCAN_SUFFIXES, slide_name
from gradepanel.slides.formats.listing import describe_left_out, list_tree, suffixes_of
from gradepanel.tasks.task import Task
from gradepanel.values import Value
from gradepanel_cli.progress import stderr


@dataclass(frozen=True)
class Slide:
    path: Path
    folder: Path | None = None
    """The argument that it was found in, unless it is an argument itself."""
    refusal: Reason | None = None
    """Why it can't be read, if listing its folder showed that already."""

    @property
    def name(self) -> Path:
        """Return a name for the slide's output files.

        Subfolders stay, since each patient's may hold an `A1.svs`.
        """
        within = self.path.parent.relative_to(self.folder) if self.folder else Path()
        return within / slide_name(self.path)

    @property
    def label(self) -> str:
        """Return the slide's path as text, even if the file system's bytes are none."""
        return printable(str(self.path))


def printable(text: str) -> str:
    """Spell out the bytes of a file name that are not UTF-8, which could not be printed."""
    return os.fsencode(text).decode(errors="backslashreplace")


def find_slides(arguments: Sequence[Path], task: Task, more_suffixes: Collection[str] = ()) -> list[Slide]:
    """Search folders at any depth, and say on stderr what else they hold.

    A scan that can't be read, and a folder with no slide, are listed too, so that each gets a refusal.
    """
    suffixes = suffixes_of(task) | {*more_suffixes}
    searched = suffixes | (OTHER_SCAN_SUFFIXES if task.unit == "slide" else set())
    slides = []
    for given in arguments:
        if not given.is_dir():
            slides.append(Slide(given))
            continue
        listing = list_tree(given, searched)
        for line in describe_left_out(given, listing):
            stderr.print(printable(line))
        if not (found := sorted([*listing.slides, *listing.refused])):
            message = f"The folder holds no {task.unit} files ({', '.join(sorted(suffixes))})."
            slides.append(Slide(given, refusal=Reason(code="unreadable", message=message)))
        for path in found:
            folder = None if path in (given, given.resolve()) else given
            slides.append(Slide(path, folder, listing.refused.get(path)))
    return slides


def share_a_name(slides: Sequence[Slide]) -> bool:
    """Return whether two slides' output files would overwrite each other, even ignoring letter case."""
    return len({str(slide.name).casefold() for slide in slides}) < len(slides)


def json_line(value: Value, path: str | None) -> str:
    """Return a verdict or report as JSON, with `path` as its first key if one is given."""
    text = value.model_dump_json()
    return text if path is None else f'{{"path":{json.dumps(path, ensure_ascii=False)},{text[1:]}'
