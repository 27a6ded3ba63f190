"""The options that say how to read outlines, which `train`, `train-map` and `evaluate` share."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gradepanel_cli.option_groups import option_group

if TYPE_CHECKING:
    from gradepanel_training.maps.outlined_slides import Outlines


def _outline(name: str, text: str, **more: Any) -> Any:
    return typer.Option(name, help=text, rich_help_panel="Outlines", **more)


@dataclass(frozen=True)
class OutlineOptions:
    outlines: Annotated[
        Path | None,
        _outline(
            "--outlines",
            "QuPath GeoJSON, ASAP XML or label masks, named after their slides, with a folder for each "
            "rater if there are several.",
            exists=True,
            file_okay=False,
        ),
    ] = None
    labels: Annotated[
        list[str] | None,
        _outline(
            "--label",
            "What a name or a mask's value means: a class, tumour or ignore. Repeatable.",
            metavar="NAME=CLASS",
        ),
    ] = None
    unmarked: Annotated[
        str | None,
        _outline("--unmarked", "The class of all unmarked tissue, such as benign.", show_default="no label"),
    ] = None

    def source(self) -> "Outlines | None":
        if self.outlines is None:
            if self.labels or self.unmarked:
                raise typer.BadParameter("--label and --unmarked describe outlines. Give --outlines too.")
            return None
        from gradepanel_training.maps.outlined_slides import Outlines

        labels: dict[str, str] = {}
        for label in self.labels or []:
            name, _, meaning = (part.strip() for part in label.rpartition("="))
            if not (name and meaning):
                raise typer.BadParameter(f"{label!r} is not NAME=CLASS.", param_hint="--label")
            if labels.setdefault(name, meaning) != meaning:
                raise typer.BadParameter(f"{name!r} is given two meanings.", param_hint="--label")
        return Outlines(self.outlines, labels, self.unmarked)


takes_outlines = option_group("drawn", OutlineOptions)
