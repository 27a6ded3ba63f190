"""A pen's streaks and grain pass for cells. But they vary one dye in amount alone, and tissue adds others.

Lengths are in pixels of 16 µm.
"""

import cv2
import numpy as np

from gradepanel.slides.masks import drop_specks, grown, joined_to
from gradepanel.values import Bools, Pixels

_BLOCK, _REACH_IN_BLOCKS = 8, 12
PEN_REACH = _BLOCK * (_REACH_IN_BLOCKS + 2)
_WIDEST_GAP = 8
_GREY = 0.6
_MAX_OTHER_DYE, _MAX_OTHER_SHARE = 3, 0.15
"""These limits are a density as `densities_of` counts, and a share of the pen's own, since a hue shifts a
little as it deepens.
"""
_MIN_OTHER_PIXELS = 4


def find_bare_pen(densities: Pixels, sure: Bools, odd: Bools, coloured: Bools) -> Bools:
    """Return where strokes go on from their `sure` parts, in an `odd` hue, with nothing beneath."""
    if not sure.any():
        return sure
    ys, xs = np.nonzero(sure)
    dyes = np.zeros((len(sure) // _BLOCK + 1, sure.shape[1] // _BLOCK + 1, 3))
    np.add.at(dyes, (ys // _BLOCK, xs // _BLOCK), densities[ys, xs])
    dyes = np.asarray(cv2.GaussianBlur(dyes, (2 * _REACH_IN_BLOCKS + 1,) * 2, _REACH_IN_BLOCKS / 6))
    # Pigments are one dye too, and absorb blue most. Black leaves no channel in which tissue would show.
    most = dyes.max(axis=2)
    dyes[(dyes[..., 2] == most) | (dyes.min(axis=2) > _GREY * most)] = 0
    dyes /= np.linalg.norm(dyes, axis=2, keepdims=True) + 1e-20

    in_reach = dyes.any(axis=2).repeat(_BLOCK, 0).repeat(_BLOCK, 1)[: len(sure), : sure.shape[1]]
    ys, xs = np.nonzero(coloured & in_reach & grown(odd, 2))
    dye, own = dyes.astype(np.float32)[ys // _BLOCK, xs // _BLOCK], densities[ys, xs].astype(np.float32)
    expected = (own * dye).sum(axis=1, keepdims=True) * dye
    # Channel by channel, since under red pen it is the little that nuclei add to red that shows them.
    fits = own - expected <= _MAX_OTHER_DYE + _MAX_OTHER_SHARE * expected
    dyed = np.zeros_like(sure)
    dyed[ys, xs] = fits.all(axis=1)

    pen = grown(dyed & odd & joined_to(sure, grown(dyed & odd, _WIDEST_GAP // 2)), 2)
    other = coloured & ~(dyed & pen)
    drop_specks(other, _MIN_OTHER_PIXELS)
    return pen & ~grown(other, 1)
