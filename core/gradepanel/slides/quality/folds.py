"""Folds, where the section lies on itself.

Darkness alone proves little: tumour, lymphocytes and epidermis are dark too. But they add haematoxylin and
have ragged borders, while a second layer doubles both stains at once, along a crease that is nearly straight.
Lengths are in pixels of 16 µm.
"""

import cv2
import numpy as np

from gradepanel.slides.masks import grown, joined_to
from gradepanel.values import Bools, Floats, Ints, Pixels

MIN_STEP = 1.35
"""How many times denser the usual pixel on a fold is than the densest of those beside it."""
_MAX_STEP = 4
_MAX_HUE_SHIFT = 1.5
_MIN_DENSITY = 11
"""The least density of the single layer, as `densities_of` counts.

All tissue steps up from paler fat and mucus.
"""
_MIN_OVER_SECTION = 1.3
_MIN_SHARE_OF_TISSUE = 0.6
_MAX_RIVALS = 0.15
_MIN_WITNESSES = 25
_DIRECTIONS = 24
_REACH = 20
_LARGE_FOLD = 2300
"""A large fold's area in pixels, which is 0.6 mm²."""
_MARGIN = 40
_AT_ONCE = 4096


def _offsets(along: Ints, across: Ints) -> Floats:
    """Return offsets as directions × pixels × (y, x). `across` is positive towards the fold."""
    turns = np.exp(2j * np.pi * np.arange(_DIRECTIONS) / _DIRECTIONS)
    places = turns[:, None] * (along[:, None] + 1j * across).ravel()
    offsets: Floats = np.rint(np.stack([places.imag, places.real], axis=-1))
    return offsets


# A crease is three stretches of five pixels, each of which must show the step.
_ON, _BESIDE = (_offsets(np.arange(-7, 8), np.arange(-1, 2) + shift) for shift in (0, -4))
_MIDDLES_ON, _MIDDLES_BESIDE = (_offsets(np.arange(-5, 6, 5), np.array([shift])) for shift in (0, -4))
_BEYOND = _offsets(np.arange(-20, 21, 3), -np.arange(3, 30, 2))


def find_folds(densities: Pixels, tissue: Bools) -> Bools:
    """Return a mask of the folds. `densities` is the slide as `densities_of` gives it."""
    tissue = np.pad(tissue, _MARGIN)
    red, green = (np.pad(densities[..., channel], _MARGIN) * tissue for channel in (0, 1))
    # Haematoxylin absorbs red as much as green, and eosin hardly any.
    eosin = np.asarray(cv2.subtract(green, red), np.uint8)
    smooth = np.asarray(cv2.blur(eosin, (3, 3)), np.uint8)
    count, labels = cv2.connectedComponents(grown(tissue, 1).view(np.uint8))
    sections, points = np.asarray(labels, np.int32), np.flatnonzero(tissue)
    usual = _single_layers(eosin.take(points), sections.take(points), count)
    points = points[smooth.take(points) > _MIN_OVER_SECTION * usual[sections.take(points)]]

    creases = np.zeros_like(eosin)
    for start in range(0, len(points), _AT_ONCE):
        on = _creases(points[start : start + _AT_ONCE], smooth, (eosin, green, red))
        creases.flat[on] = np.median(eosin.take(on), axis=1, keepdims=True)
    folds = creases > 0
    if folds.any():
        # A fold goes on from its crease for as far as it is more like two layers than one.
        doubled = np.asarray(cv2.dilate(creases, np.ones((2 * _REACH + 1,) * 2, np.uint8)))
        folds = joined_to(folds, folds | (doubled > 0) & (smooth > doubled - doubled // 4))
    return folds[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN]


def _single_layers(values: Pixels, groups: Ints, count: int) -> Ints:
    """Return each section's density where it is solid, leaving room for a fold that covers half of a small
    one.
    """
    sizes = np.bincount(groups, minlength=count)
    ordered = np.sort(np.append(groups * 256 + values, count * 256))
    ranks = np.maximum(0.4 * sizes, 0.75 * (sizes - _LARGE_FOLD)).astype(int)
    densities: Ints = ordered[sizes.cumsum() - sizes + ranks] % 256
    return densities


def _creases(points: Ints, smooth: Pixels, stains: tuple[Pixels, Pixels, Pixels]) -> Ints:
    """Return the pixels along each crease whose middle is one of `points`.

    All are indices of the flat picture.
    """

    def flat(offsets: Floats) -> Ints:
        return (offsets @ (smooth.shape[1], 1)).astype(np.intp)

    # A glance at three places rules out nearly every point and direction.
    middles_on, middles_beside = flat(_MIDDLES_ON), flat(_MIDDLES_BESIDE)
    lighter = smooth.take(points[:, None] + middles_beside[:, 1])
    chosen, turns = np.nonzero((lighter < smooth.take(points)[:, None] / MIN_STEP) & (lighter > 0))
    centres = points[chosen, None]
    for end in (0, 2):
        denser, lighter = (smooth.take(centres[:, 0] + at[turns, end]) for at in (middles_on, middles_beside))
        steps = (lighter < denser / MIN_STEP) & (lighter > 0)
        centres, turns = centres[steps], turns[steps]

    on, beside = (centres + flat(offsets)[turns] for offsets in (_ON, _BESIDE))
    # stains × creases × stretches × pixels, in order of density
    fold, plain = (
        np.sort(np.reshape([stain.take(at) for stain in stains], (3, -1, 3, 15)).astype(np.float32) + 1)
        for at in (on, beside)
    )
    eosin_step, step, red_step = fold.sum(axis=(2, 3)) / plain.sum(axis=(2, 3))
    found = (fold[:2, ..., 7] >= MIN_STEP * plain[:2, ..., 11]).all(axis=(0, 2))
    found &= (plain[1, ..., round(15 * (1 - _MIN_SHARE_OF_TISSUE))] > _MIN_DENSITY).all(axis=1)
    found &= (
        (red_step >= MIN_STEP)
        & (step < _MAX_STEP)
        & (np.abs(np.log(red_step / eosin_step)) < np.log(_MAX_HUE_SHIFT))
    )

    # It must also be denser than nearly all that lies further off, or the lighter side is the exception.
    beyond = np.array([stain.take(centres[found] + flat(_BEYOND)[turns[found]]) for stain in stains[:2]])
    rivals = MIN_STEP * (beyond + 1.0) > fold[:2, ..., 7][:, found].mean(axis=2, keepdims=True)
    witnesses = np.count_nonzero(beyond[1] >= _MIN_DENSITY, axis=1)
    found[found] = (rivals.sum(axis=2) <= _MAX_RIVALS * witnesses).all(axis=0) & (witnesses >= _MIN_WITNESSES)
    creases: Ints = on[found]
    return creases
