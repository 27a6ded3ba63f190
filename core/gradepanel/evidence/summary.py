"""`evidence.json`: one slide's top tiles, and which files lie beside it."""

from typing import Literal

from pydantic import Field

from gradepanel.extent.extent import Extent
from gradepanel.extent.foci import Focus
from gradepanel.reasons import Reason
from gradepanel.values import Value
from gradepanel.verdict import ModelIdentity

EVIDENCE_FORMAT = 3
SUMMARY = "evidence.json"
GEOJSON = "heatmap.geojson"
FOCUS = "focus.png"
OUTLINES = "outlines.geojson"
MAP_SUMMARY = "extent.json"

Layer = Literal["heatmap", "disagreement", "map", "patterns", "pattern-disagreement"]


class TopTile(Value):
    rank: int = Field(description="From 1, within its slide")
    x: int = Field(description="The left edge, in level-0 pixels")
    y: int = Field(description="The top edge, in level-0 pixels")
    width: float
    height: float
    attention: float = Field(description="In even shares: 1 if all the case's tiles get the same")
    members: dict[str, float] = Field(description="Each member's attention, if they attend apart")


class Summary(Value):
    format: int = EVIDENCE_FORMAT
    model: ModelIdentity
    width: int
    height: int
    tiles: int
    attention_share: float
    layers: tuple[Layer, ...]
    top_tiles: tuple[TopTile, ...]
    focus: Reason | None = None
    """The verdict's reason that names a suspicious place, if that lies on this slide."""
    extent: Extent | None = None
    """This slide's own."""
    foci: tuple[Focus, ...] = ()
    colours: dict[str, str] = Field(default_factory=dict)
    """Those of the `patterns` layer, by class."""
    map_raters: int = 0
    """With fewer than two, `pattern-disagreement` shows only the model's own doubt."""

    @property
    def files(self) -> set[str]:
        tiles = {tile_name(tile.rank) for tile in self.top_tiles}
        optional = {GEOJSON: self.layers, FOCUS: self.layers and self.focus}
        return (
            {SUMMARY} | _files_of(self.layers) | tiles | {name for name, drawn in optional.items() if drawn}
        )


class MapSummary(Value):
    """`extent.json`, which `gradepanel map` writes."""

    model: ModelIdentity
    extent: Extent
    foci: tuple[Focus, ...]
    layers: tuple[Layer, ...]

    @property
    def files(self) -> set[str]:
        return {MAP_SUMMARY} | _files_of(self.layers)


def _files_of(layers: tuple[Layer, ...]) -> set[str]:
    pictures = {name(layer) for layer in layers for name in (figure_name, overlay_name)}
    return pictures | {OUTLINES} if "patterns" in layers else pictures


def figure_name(layer: Layer) -> str:
    return f"{layer}.png"


def overlay_name(layer: Layer) -> str:
    return f"{layer}-overlay.png"


def tile_name(rank: int) -> str:
    return f"tile-{rank}.png"
