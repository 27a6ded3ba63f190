"""A slide's overview, beside the same with its tissue, marks, flaws and tiles drawn on, above a legend."""

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from gradepanel.slides.resampling import resize_by_area
from gradepanel.slides.tiling import Tiling
from gradepanel.values import Bools, Pixels

PICTURE_PX = 1400
# Okabe and Ito's colours and an indigo, which stay apart for colour-blind eyes.
LEGEND = {
    "Tissue": (0, 158, 115),
    "Ink": (0, 114, 178),
    "Ink on tissue": (213, 94, 0),
    "Shadow or edge": (86, 180, 233),
    "Out of focus": (240, 228, 66),
    "Fold": (230, 159, 0),
    "Bubble": (51, 34, 136),
    "Lost or filled": (204, 121, 167),
    "Tile": (0, 0, 0),
}
_NAMES = {
    "out_of_focus": "Out of focus",
    "tissue_fold": "Fold",
    "ink_on_tissue": "Ink on tissue",
    "air_bubble": "Bubble",
    "tiles_filled": "Lost or filled",
}
_GAP = 16


def draw_inspection(overview: Pixels, tiling: Tiling, hidden: dict[str, Bools], lost: Bools) -> Pixels:
    """Draw the inspection's picture.

    `hidden` has masks over the canvas by finding's code, and `lost` is for each tile.
    """
    height, width = overview.shape[:2]
    grey = np.asarray(cv2.cvtColor(overview, cv2.COLOR_RGB2GRAY))
    drawn = np.dstack([grey // 2 + 128] * 3).astype(np.uint8)
    shrink = np.divide((width, height), tiling.grid.canvas)
    boxes = np.rint(np.hstack([tiling.coords, tiling.coords + tiling.grid.tile_size]) * np.tile(shrink, 2))
    boxes = boxes.astype(int)

    def on_tiles(chosen: Bools) -> Bools:
        mask = np.zeros((height, width), bool)
        for left, top, right, bottom in boxes[chosen].tolist():
            mask[top : bottom + 1, left : right + 1] = True
        return mask

    def fitted(mask: Bools) -> Bools:
        return resize_by_area(mask * np.uint8(255), width, height) > 64

    marks = tiling.found.marks
    for name, mask in (
        ("Shadow or edge", fitted(marks.shade)),
        ("Tissue", fitted(tiling.found.tissue)),
        ("Ink", fitted(marks.ink)),
        ("Ink on tissue", fitted(marks.inked_tissue)),
        *((_NAMES[code], fitted(mask)) for code, mask in hidden.items()),
        ("Lost or filled", on_tiles(lost)),
    ):
        drawn[mask] = 0.3 * grey[mask, None] + 0.7 * np.array(LEGEND[name])

    outlined = drawn.copy()
    for left, top, right, bottom in boxes.tolist():
        cv2.rectangle(outlined, (left, top), (right, bottom), LEGEND["Tile"])
    # On a large slide the grid is dense, and would hide all else.
    weight = min(0.7, tiling.grid.tile_size[0] * shrink[0] / 40)
    return _with_legend(
        overview, np.asarray(cv2.addWeighted(outlined, weight, drawn, 1 - weight, 0), np.uint8)
    )


def _with_legend(plain: Pixels, drawn: Pixels) -> Pixels:
    height, width = plain.shape[:2]
    font = ImageFont.load_default(16)
    offset = (0, height + _GAP) if width > 1.5 * height else (width + _GAP, 0)
    steps = [round(font.getlength(name)) + 3 * _GAP for name in LEGEND]
    top = offset[1] + height + 2 * _GAP
    page = Image.new("RGB", (max(offset[0] + width, sum(steps)) + 2 * _GAP, top + 2 * _GAP), "white")
    page.paste(Image.fromarray(plain), (_GAP, _GAP))
    page.paste(Image.fromarray(drawn), (_GAP + offset[0], _GAP + offset[1]))
    pen, left = ImageDraw.Draw(page), _GAP
    for (name, colour), step in zip(LEGEND.items(), steps, strict=True):
        pen.rectangle((left, top, left + _GAP, top + _GAP), None if name == "Tile" else colour, colour)
        pen.text((left + _GAP + 6, top + _GAP / 2), name, "black", font, anchor="lm")
        left += step
    return np.asarray(page)
