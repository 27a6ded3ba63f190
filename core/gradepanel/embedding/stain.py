"""Bringing a tile of H&E to one standard stain, so that another lab's dyes give the same features.

By Beer's law, more or less of a dye is a linear map of the optical densities. So is a scanner's colour
response, roughly. A tile is given the one triangular map that makes its densities' second moments the
standard ones: red, which eosin hardly absorbs, sets the haematoxylin, and what green adds sets the eosin.
Two dyes leave nothing for blue to add but noise. Each tile stands alone, so other tissue on its slide can't
change its features.

Stored recipes name this by `EncoderSpec.stain`, so no number here may change.
"""

import cv2
import numpy as np

from gradepanel.recipe import Stain
from gradepanel.values import Floats, Pixels

_STANDARD = np.array([[0.42, 0], [0.80, 0.33], [0.29, 0.07]])
"""A matrix that, times its transpose, gives the second moments of ordinary H&E in red, green and blue."""
_GLASS = 245
_DENSITY = -np.log((np.arange(256, dtype=np.float32) + 1) / 256)
_PALEST_SHARE = 0.005
_STAINED_FROM = 0.1
"""The density, summed over the channels, from which a pixel counts as stained."""
_STANDARD_PIXELS = 4
"""These pixels are counted beside a tile's own, so that one with next to no tissue is left much as it is."""
_RIDGE = 2e-3
_MOST_GAIN = 6
_BAND_PX = 32


def apply_stain_setting(tile: Pixels, stain: Stain) -> Pixels:
    """Return the tile as an encoder's graph is given it."""
    return normalise_stain(tile) if stain == "normalised" else tile


def normalise_stain(tile: Pixels) -> Pixels:
    """Bring a tile to the standard stain.

    A tile in colours that no H&E gives, such as grey, green or brown, is left alone to stay unfamiliar.
    """
    sample = _DENSITY.take(tile[::3, ::3].reshape(-1, 3).T)
    rank = int(_PALEST_SHARE * sample.shape[1])
    glass = np.partition(sample, rank)[:, rank]
    moments = _second_moments(sample - glass[:, None])
    red, green, blue = np.sqrt(moments.diagonal())
    is_grey = max(red, green, blue) < 1.1 * min(red, green, blue)
    if is_grey or blue > 1.1 * green or red > 2 * green:
        return tile
    own = np.linalg.cholesky(moments[:2, :2] * (1 + _RIDGE * np.eye(2)))
    restraint = min(1, _MOST_GAIN * np.linalg.norm(own) / np.linalg.norm(_STANDARD[:2]))
    mapping = restraint * _STANDARD @ np.linalg.inv(own)
    to_log_light = np.column_stack([-mapping, np.zeros(3), mapping @ glass[:2] + np.log(_GLASS)])
    # In bands, since buffers for a whole tile would cost more in page faults than all the arithmetic.
    bands = (cv2.LUT(tile[top : top + _BAND_PX], _DENSITY) for top in range(0, len(tile), _BAND_PX))
    lights = [cv2.convertScaleAbs(cv2.exp(cv2.transform(band, to_log_light))) for band in bands]
    return np.concatenate(lights, dtype=np.uint8)


def _second_moments(density: Floats) -> Floats:
    """Return the second moments of the stained ones among channels × pixels.

    Faint pixels count for little, so the cut-off is mild.
    """
    total = density.sum(axis=0, dtype=np.float64)
    is_stained = total > _STAINED_FROM
    stained, total = np.multiply(density, is_stained, dtype=np.float64), total * is_stained
    pixels = total.sum() ** 2 / max(np.square(total).sum(), 1e-9)
    summed = stained @ stained.T + _STANDARD_PIXELS * _STANDARD @ _STANDARD.T
    return np.asarray(summed / (pixels + _STANDARD_PIXELS))
