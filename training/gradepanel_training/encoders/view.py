"""How a tuned encoder looks at a tile."""

from pydantic import Field

from gradepanel.values import Value

TURNS = "four turns averaged"


class View(Value):
    """How a network crops and pools a tile. The defaults leave a network as it was published."""

    crop: float = Field(default=1, ge=0.1, le=1, description="Share of the tile's side that is seen")
    standardise: bool = Field(default=False, description="Scale each image's colours by their own spread")
    shallow_stem: bool = Field(default=False, description="Leave out the first max pooling")
    drop_stages: int = Field(default=0, ge=0, description="How many of the last stages are left out")
    turns: bool = Field(default=False, description="Average the features of four quarter turns")

    def crop_px(self, tile_px: int) -> int:
        return tile_px - 2 * round(tile_px * (1 - self.crop) / 2)
