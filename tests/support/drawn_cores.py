"""Bags of cores that are drawn as lines, with features that a planted map reads as told."""

import cv2
import numpy as np
from tests.support.bundles import FEATURES

from gradepanel.bags.bag import CELLS, Bag, SlideFacts
from gradepanel.bags.cells import cells_of
from gradepanel.maps.pattern_map import PatternMap
from gradepanel.maps.traces import without_traces
from gradepanel.tasks.task_files import load_task
from gradepanel_training.simulation.bags import simulated_recipe

TILE_MM, TILE_PX, TILES = 0.2, 400, 130
ALL_MEASURES = ("tumour_mm2", "tumour_length_mm", "shares")


def line(start, end):
    return np.linspace(start, end, 200)


def arc(centre, radius_mm, turns):
    angles = np.linspace(0, 2 * np.pi * turns, 400)
    return centre + radius_mm * np.column_stack([np.cos(angles), np.sin(angles)])


def drawn_bag(*paths, width_mm=0.8):
    """Each path is points × (x, y) in mm. A core ends squarely where its path does."""
    per_mm, picture = 4 * CELLS / TILE_MM, np.zeros((4 * CELLS * TILES,) * 2, np.uint8)
    for path in paths:
        ahead = np.gradient(path, axis=0)
        aside = width_mm / 2 * ahead[:, ::-1] * (1, -1) / np.linalg.norm(ahead, axis=1, keepdims=True)
        cv2.fillPoly(
            picture, [np.rint(per_mm * np.vstack([path + aside, (path - aside)[::-1]])).astype("i4")], 255
        )
    tissue = cv2.resize(picture, (CELLS * TILES,) * 2, interpolation=cv2.INTER_AREA)
    coords = TILE_PX * np.argwhere(tissue.reshape(TILES, CELLS, TILES, CELLS).any(axis=(1, 3)))[:, ::-1]
    facts = SlideFacts(
        mpp=1000 * TILE_MM / TILE_PX,
        width=TILES * TILE_PX,
        height=TILES * TILE_PX,
        tile_size=(TILE_PX, TILE_PX),
        tiles=len(coords),
        tissue_mm2=np.count_nonzero(picture) / per_mm**2,
    )
    return Bag(
        np.zeros((len(coords), FEATURES), "f4"),
        coords,
        simulated_recipe(load_task("isup")),
        facts,
        tissue=(tissue,),
    )


def middles_mm(bag):
    return ((bag.coords + TILE_PX / 2) * TILE_MM / TILE_PX).T


def drawn_map(bag, *opinions, measures=ALL_MEASURES):
    """Each opinion is every tile's class, or its shares of the classes. The first stands for all together."""
    readings = np.array([np.eye(4)[each] if np.ndim(each) == 1 else each for each in opinions])
    cleaned, chance = without_traces(readings, slides := cells_of(bag)), 1 - readings[0, :, 0]
    return PatternMap(load_task("gleason"), slides, cleaned[0], cleaned, chance, chance / 2, None, measures)
