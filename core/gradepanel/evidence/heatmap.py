"""A value for each tile as a picture: bare for a viewer, or over the slide and with a legend."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from gradepanel.evidence.attention import Attention
from gradepanel.evidence.scales import Legend, Scale
from gradepanel.reasons import Place
from gradepanel.values import Floats, Ints, Pixels
from gradepanel.verdict import ModelIdentity

_LEGEND_EMS = 40
"""The least width of a figure, in heights of its text."""
_INK = (30, 30, 30)
_RING = (0, 110, 220)


def draw_overlay(attention: Attention, values: Floats, scale: Scale, size: tuple[int, int]) -> Image.Image:
    """Return an RGBA picture of the whole level-0 canvas, which is transparent where there is no tile."""
    # Highest last, so that a hot tile shows even where several tiles fall on one pixel.
    order = np.argsort(values)
    tile_at = np.zeros(size[::-1], np.int32)
    for number, (left, top, right, bottom) in enumerate(_boxes(attention, order, size).tolist(), 1):
        tile_at[top:bottom, left:right] = number
    colours = np.vstack([np.zeros((1, 4), np.uint8), scale.colours(scale.position(values[order]))])
    return Image.fromarray(colours[tile_at])


def draw_figure(
    overview: Pixels, layer: Image.Image, key: Scale | Legend, notes: Sequence[str]
) -> Image.Image:
    """Draw a layer and its legend. The overview beneath is grey, or its stain would shift the colours."""
    tissue = Image.fromarray(overview).convert("L").convert("RGBA")
    em = _text_height(layer.size)
    font = ImageFont.load_default(em)
    notes = [note.replace("mm²", "sq mm") for note in notes]  # The font has no superscript.
    width = max(layer.width, _LEGEND_EMS * em, *(round(font.getlength(note)) + 2 * em for note in notes))
    size = width, layer.height + round((6 + 1.4 * len(notes)) * em)
    page = Image.new("RGB", size, "white")
    page.paste(Image.alpha_composite(tissue, layer))

    pen, top = ImageDraw.Draw(page), layer.height
    pen.line((0, top, page.width, top), "lightgrey")
    pen.text((em, top + 0.7 * em), key.title, _INK, font)
    if isinstance(key, Scale):
        _draw_scale(page, key, top, em)
    else:
        _draw_swatches(page, key, top, em)
    for line, note in enumerate(notes):
        pen.text((em, top + (5.4 + 1.4 * line) * em), note, _INK, font)
    return page


def credit(model: ModelIdentity) -> list[str]:
    """Return the last notes of every figure."""
    warning = ["DEMONSTRATION MODEL, trained on simulated data. Not for diagnosis."]
    return [f"{model.name}, version {model.version}", *warning * model.demonstration]


def _draw_swatches(page: Image.Image, legend: Legend, top: int, em: int) -> None:
    pen, font, x = ImageDraw.Draw(page), ImageFont.load_default(em), float(em)
    for name, colour in legend.colours.items():
        pen.rectangle((x, top + 2.5 * em, x + 2 * em, top + 3.7 * em), colour, _INK)
        pen.text((x + 2.5 * em, top + 2.5 * em), name, _INK, font)
        x += font.getlength(name) + 4.5 * em


def _draw_scale(page: Image.Image, scale: Scale, top: int, em: int) -> None:
    pen, font, length = ImageDraw.Draw(page), ImageFont.load_default(em), 24 * em
    bar = Image.fromarray(scale.colours(np.linspace(0, 1, length))[None].repeat(em, axis=0))
    page.paste(bar, (em, top + round(2.3 * em)), bar)
    for value, label in scale.ticks:
        position = float(scale.position(np.array(value)))
        x = em + position * (length - 1)
        pen.line((x, top + 3.3 * em, x, top + 3.6 * em), _INK)
        pen.text((x - position * font.getlength(label), top + 3.7 * em), label, _INK, font)


def number_tiles(page: Image.Image, attention: Attention, tiles: Ints, size: tuple[int, int]) -> None:
    """Outline and number `tiles` on a figure whose overview is of `size`."""
    pen, em = ImageDraw.Draw(page), _text_height(size)
    font = ImageFont.load_default(em)
    for rank, (left, top, right, bottom) in enumerate(_boxes(attention, tiles, size).tolist(), 1):
        pen.rectangle((left - 1, top - 1, right, bottom), outline=_INK)
        # Beside a small tile, or the number would hide it.
        x = left + 3 if min(right - left, bottom - top) > 2 * em else right + 3
        pen.text((min(x, page.width - em), top), str(rank), _INK, font, stroke_width=2, stroke_fill="white")


def ring_place(page: Image.Image, place: Place, canvas: tuple[int, int], size: tuple[int, int]) -> None:
    """Ring a tile on a figure whose overview is of `size`, clear of the tile so that it hides none of it."""
    shrink, em = size[0] / canvas[0], _text_height(size)
    half = (place.width or 0) * shrink / 2
    centre, radius = (place.x * shrink + half, place.y * shrink + half), 1.5 * half + em
    for colour, reach, width in (("white", radius + 2, 7), (_RING, radius, 3)):
        ImageDraw.Draw(page).circle(centre, reach, outline=colour, width=width)


def _text_height(size: tuple[int, int]) -> int:
    return max(14, max(size) // 90)


def _boxes(attention: Attention, tiles: Ints, size: tuple[int, int]) -> Ints:
    """Return each tile's (left, top, right, bottom) in a picture of the canvas, each at least one pixel."""
    shrink, corners = np.divide(size, attention.canvas), attention.coords[tiles]
    near = np.rint(corners * shrink).clip(0, np.subtract(size, 1))
    # Rounded as the next tile's corner was, so that no seam opens between the two.
    far = np.rint(np.ceil(corners + attention.tile_size) * shrink).clip(near + 1, size)
    return np.hstack([near, far]).astype(np.int64)
