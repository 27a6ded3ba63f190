"""How far a colour is from those of H&E, by its optical densities against the slide's own glass."""

from enum import IntFlag

import cv2
import numpy as np

from gradepanel.slides.slide import BACKGROUND
from gradepanel.values import Pixels

MIN_GLASS_BRIGHTNESS = 170
STRONG_STAIN = 20
"""More stain than any glass has, in 8-bit levels."""
UNLIKE_GLASS = 6
"""A flat colour that is more 8-bit levels than this from the glass's is no glass."""
EVEN = 3
"""The most `unevenness` that glass or colloid has."""


class Hue(IntFlag):
    ODD = 1
    """At the fringe of H&E or beyond, however pale: the colour of a pen stroke's rim."""
    VIVID = 2
    """Odd and strong. Red, pink and violet pens, but also blood and dense nuclei."""
    FOREIGN = 4
    """Green, blue, yellow, brown or black. In tissue, only pigments and dyes are."""
    GREEN = 8
    """Absorbs far more red than haematoxylin can."""
    GREY = 16
    DENSE = 32
    BLACK = 64


def stain_of(red: Pixels, green: Pixels, blue: Pixels) -> Pixels:
    """Return how strongly each pixel is stained.

    Haematoxylin and eosin both absorb green most. Shadows, dust and yellowed mountant do not.

    Any other hue, such as brown pigment, counts when it is four times as strong.
    """
    green_dip = cv2.subtract(cv2.addWeighted(red, 0.5, blue, 0.5, 0), green)
    chroma = cv2.subtract(cv2.max(cv2.max(red, green), blue), cv2.min(cv2.min(red, green), blue))
    stain: Pixels = np.maximum(np.asarray(green_dip, np.uint8), np.asarray(chroma, np.uint8) // 4)
    return stain


def hues_of(pixels: Pixels, glass: tuple[float, float, float]) -> Pixels:
    """Return each pixel's `Hue` flags, from a table of the picture's colours at 6 bits a channel."""
    codes, table = np.zeros(pixels.shape[:2], np.int32), np.zeros(64**3, np.uint8)
    for channel in cv2.split(pixels):
        codes <<= 6
        codes |= np.asarray(channel, np.uint8) >> 2
    table[codes] = 1
    present = np.flatnonzero(table)
    levels = np.array(np.unravel_index(present, (64,) * 3), np.float32) * 4 + 2
    red, green, blue = np.log((np.array(glass, np.float32)[:, None] + 4) / (levels + 4)).clip(0)
    most, least = np.maximum(np.maximum(red, green), blue), np.minimum(np.minimum(red, green), blue)
    # H&E absorbs green most: red from 0.1 (eosin) to 0.95 (haematoxylin) times as much, and blue 0.4 to 0.8.
    grey = (most > 0.08) & (least > 0.75 * most)
    grey |= (most > 0.04) & (most < 0.15) & (red > 0.9 * green) & (least > 0.3 * most)  # Spilt mountant.
    dark = grey & (least > 1) | (least > 1.8)
    tinted = (most > 0.06) & ~grey
    beyond = tinted & (np.maximum(red, blue) > green)
    scarlet = (red < 0.25 * green) & (blue > 0.66 * green)
    violet = (blue < 0.38 * green) | (red < 0.06 * green)
    odd = dark | beyond | tinted & (scarlet | violet)
    kinds = {
        Hue.ODD: odd,
        Hue.VIVID: odd & (most > 0.5),
        Hue.FOREIGN: dark | beyond & (most > 0.15) & (np.maximum(red, blue) > 1.1 * green),
        Hue.GREEN: tinted & (red > 0.25) & (red > 1.4 * green),
        Hue.GREY: grey,
        Hue.DENSE: most > 0.9,
        Hue.BLACK: levels.max(axis=0) < 8,
    }
    table[present] = sum(where * int(hue) for hue, where in kinds.items())
    return table[codes]


def glass_colour(pixels: Pixels) -> tuple[float, float, float]:
    """Return the usual colour among the brightest. Pure white may be fill, so it is the last resort."""
    sample = pixels[:: len(pixels) // 300 + 1, :: pixels.shape[1] // 300 + 1]
    low, high = (pick.reduce(cv2.split(sample)) for pick in (np.minimum, np.maximum))
    glass = sample[(low >= 205) & (low < BACKGROUND) & (high - low < 25) & (sample[..., 1] + 6.0 >= high)]
    if len(glass) < low.size / 20:
        return (245.0, 245.0, 245.0) if (low < BACKGROUND).all() else (BACKGROUND,) * 3
    red, green, blue = np.percentile(glass, 75, axis=0).tolist()
    return red, green, blue


def densities_of(pixels: Pixels) -> Pixels:
    """Return each channel's optical density against the slide's glass: 80 for each factor
    of e in light lost.
    """
    table = 80 * np.log((np.array(glass_colour(pixels)) + 4) / (np.arange(256)[:, None, None] + 4))
    return np.asarray(cv2.LUT(pixels, table.clip(0, 255).round().astype(np.uint8)), np.uint8)


def unevenness(pixels: Pixels) -> Pixels:
    """Return the range of green around each pixel."""
    green = cv2.extractChannel(pixels, 1)
    return np.asarray(cv2.morphologyEx(green, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)), np.uint8)
