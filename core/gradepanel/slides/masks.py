"""Operations on the masks of tissue and marks."""

import cv2
import numpy as np

from gradepanel.values import Bools, Floats


def grown(mask: Bools, radius: int) -> Bools:
    return np.asarray(cv2.dilate(mask.view(np.uint8), np.ones((2 * radius + 1,) * 2, np.uint8))).view(bool)


def shrunk(mask: Bools, radius: int) -> Bools:
    return np.asarray(cv2.erode(mask.view(np.uint8), np.ones((2 * radius + 1,) * 2, np.uint8))).view(bool)


def wide(mask: Bools, radius: int) -> Bools:
    """The parts that a square of this radius fits into."""
    return grown(shrunk(mask, radius), radius)


def distance_to(mask: Bools) -> Floats:
    return np.asarray(cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 3), np.float32)


def joined_to(seeds: Bools, mask: Bools) -> Bools:
    """The connected parts of `mask` that hold a seed."""
    if not (seeds := seeds & mask).any():
        return seeds
    count, labels = cv2.connectedComponents(mask.view(np.uint8))
    parts = np.asarray(labels, np.int32)
    seeded = np.zeros(count, bool)
    seeded[parts[seeds]] = True
    return seeded[parts]


def drop_specks(mask: Bools, min_pixels: float) -> None:
    """Pixels that nearly touch count together, so that loose cells and the thin walls of fat survive."""
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    if width == 0:
        return
    part = mask[y : y + height, x : x + width]
    _, groups = cv2.connectedComponents(grown(part, 1).view(np.uint8))
    members = np.asarray(groups, np.int32)[part]
    part[part.copy()] = (np.bincount(members) >= min_pixels)[members]
