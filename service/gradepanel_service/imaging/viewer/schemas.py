"""A slide as a viewer needs to know it. Nothing here depends on a model."""

from typing import Literal

from pydantic import BaseModel, Field


class ScannedArea(BaseModel):
    x: int
    y: int
    width: int
    height: int


class PixelSize(BaseModel):
    x: float = Field(description="µm per level-0 pixel, across")
    y: float = Field(description="µm per level-0 pixel, down")
    source: Literal["file", "given"] = Field(description="`given` is the submission's `slide_mpp`")


class Pyramid(BaseModel):
    width: int = Field(description="Of the level-0 canvas")
    height: int
    bounds: ScannedArea = Field(description="The scanned part of the canvas")
    tile_size: int = Field(description="Tiles do not overlap. Those at the right and bottom are cut short")
    levels: int = Field(description="Level n is 2^n times smaller than level 0. The last is one tile")
    mpp: PixelSize | None = Field(description="Null if no believable scale is known")
    colour_profile: Literal["applied", "none", "damaged"]
    simulated: bool
    warnings: list[str] = Field(description="Ways in which the picture may differ from the scan")
