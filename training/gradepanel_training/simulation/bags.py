"""Bags drawn straight in feature space, for cohorts too large to draw as slides and embed."""

import hashlib
import math
from functools import lru_cache

import numpy as np

from gradepanel.bags.bag import CELLS, Bag, SlideFacts
from gradepanel.recipe import EncoderSpec, Recipe
from gradepanel.tasks.task import Task
from gradepanel.values import Floats, Ints
from gradepanel_training.simulation.anatomy import Anatomy
from gradepanel_training.simulation.cases import CORE_WIDTH_MM, PLAINLY_BENIGN, Case
from gradepanel_training.simulation.layout import stages_of
from gradepanel_training.simulation.scanners import SCANNERS
from gradepanel_training.simulation.streams import Stream, world_rng

DEFAULT_TILES = 40
_TILES_ACROSS = 4
_STEPS_A_TILE = 24
_SIGNAL = 0.4
_STAIN_SD = 0.1


def simulated_recipe(task: Task, features: int = 64) -> Recipe:
    # Each set of classes has a feature space of its own, whose bags must not mix with another's.
    space = f"simulated {len(task.classes)} {task.ordinal} {features}"
    encoder = EncoderSpec(
        name="simulated",
        licence="none",
        weights_sha256=hashlib.sha256(space.encode()).hexdigest(),
        pooling="none",
        mean=(0, 0, 0),
        std=(1, 1, 1),
        tile_px=task.tile_px,
        features=features,
    )
    return Recipe.for_task(task, encoder)


def draw_bag(task: Task, case: Case, *, tiles: int | None = None, features: int = 64) -> Bag:
    """Draw one case's bag: its cores' tiles, or else `tiles` on average. A patch is one tile by default."""
    rng = case.rng(Stream.BAG)
    tile_um = task.tile_px * (task.tile_mpp or case.scanner.mpp)
    if case.cores:
        cells, lesion = _core_tiles(case, tile_um / 1000)
    else:
        cells, lesion = _miniature(case, _draw_size(task, tiles, rng), rng)
    size, traits = len(cells), _traits(task, case, lesion, *_draw_looks(case, len(cells), rng), rng)
    values = rng.standard_normal((size, features), dtype=np.float32)
    # A lone tile stands for the whole case, so it can't count on others to average its noise away.
    values *= np.float32(min(1, (size / 10) ** 0.5))
    values += traits.astype(np.float32) @ _directions(traits.shape[1], features)
    values += rng.normal(0, _STAIN_SD, features).astype(np.float32)

    step = tile_um / case.scanner.mpp
    width, height = np.rint(step * (cells.max(axis=0) + 1)).astype(int).tolist()
    facts = SlideFacts(
        mpp=case.scanner.mpp,
        width=width,
        height=height,
        tile_size=(step, step),
        tiles=size,
        tissue_mm2=size * (tile_um / 1000) ** 2,
        simulated=True,
    )
    coords, tissue = (
        np.rint(cells * step).astype(np.int64),
        np.full(CELLS * (cells.max(axis=0)[::-1] + 1), 255, np.uint8),
    )
    return Bag(values, coords, simulated_recipe(task, features), facts, tissue=(tissue,))


def bag_anatomy(task: Task, case: Case, size: int) -> Anatomy:
    """Return what the case's bag of `size` tiles holds. A tile of lesion, or of glands, is one gland."""
    rng = case.rng(Stream.BAG)
    tile_um = task.tile_px * (task.tile_mpp or case.scanner.mpp)
    if case.cores:
        cells, lesion = _core_tiles(case, tile_um / 1000)
    else:
        _draw_size(task, size, rng)  # The later draws must fall as they did for the bag.
        cells, lesion = _miniature(case, size, rng)
    severity, glandular = _draw_looks(case, size, rng)
    # A focus that only grazes its tiles is still there.
    in_lesion = (lesion > 0) & (lesion >= lesion.max() / 2)
    numbers = np.zeros(cells.max(axis=0)[::-1] + 1, np.int32)
    numbers[cells[:, 1], cells[:, 0]] = np.arange(size) + 1
    tiles = numbers.repeat(_STEPS_A_TILE, axis=0).repeat(_STEPS_A_TILE, axis=1)
    return Anatomy(
        corner=0,
        mpp=case.scanner.mpp,
        step_um=tile_um / _STEPS_A_TILE,
        tissue=tiles > 0,
        glands=np.where(np.append(False, in_lesion | (glandular > 0))[tiles], tiles, 0),
        centres=np.asarray((cells + 0.5) @ (1, 1j) * tile_um, complex),
        stages=np.where(in_lesion, stages_of(severity, len(task.classes)), np.nan),
        patterns=None,
    )


def _draw_size(task: Task, tiles: int | None, rng: np.random.Generator) -> int:
    if tiles is None and task.unit == "patch":
        return 1
    return max(1, round((tiles or DEFAULT_TILES) * rng.uniform(0.6, 1.4)))


def _draw_looks(case: Case, size: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Draw how severe a lesion would look in each tile, and its mix from stroma (-1) to glands (1)."""
    return case.local_severities(rng, size), rng.uniform(-1, 1, size)


def _miniature(case: Case, size: int, rng: np.random.Generator) -> tuple[Ints, Floats]:
    """Return each tile's column and row, and how much of it the lesion covers."""
    lesion = np.zeros(size)
    affected = max(1, round(case.extent * size)) if case.extent else 0
    start = rng.integers(size - affected + 1)
    lesion[start : start + affected] = 1
    return np.column_stack(np.divmod(np.arange(size), _TILES_ACROSS)[::-1]), lesion


def _core_tiles(case: Case, tile_mm: float) -> tuple[Ints, Floats]:
    """Return what `_miniature` does, for cores that lie one below another."""
    rows, steps = math.ceil(CORE_WIDTH_MM / tile_mm), (np.arange(4) + 0.5) / 4
    within_a_tile = (steps[:, None] + 1j * steps).ravel()
    cells, covered = [], []
    for number, core in enumerate(case.cores):
        own = np.argwhere(np.ones((math.ceil(core.length_mm / tile_mm), rows)))
        points = ((own @ (1, 1j))[:, None] + within_a_tile - 0.5j * rows) * tile_mm
        covered.append((abs(points - core.lesion_centre_mm) < core.lesion_mm / 2).mean(axis=1))
        cells.append(own + np.array([0, 2 * rows * number]))
    return np.concatenate(cells), np.concatenate(covered)


def _traits(
    task: Task, case: Case, lesion: Floats, severity: Floats, glandular: Floats, rng: np.random.Generator
) -> Floats:
    """Return how much each tile shows of each thing that has a direction in feature space,
    as tiles × traits.
    """
    classes, size = len(task.classes), len(lesion)
    likeness = np.clip(1 - abs(severity[:, None] - 0.5 - np.arange(classes)), 0, 1)
    if size == 1 and not task.ordinal:
        likeness = (1 - case.rival_share) * (np.arange(classes) == int(case.severity))[None]
        likeness[0, case.rival] += case.rival_share
    if task.ordinal:
        lesion = lesion * np.clip(severity - PLAINLY_BENIGN, 0, 1)
    return np.column_stack(
        [
            np.ones(size),
            np.full(size, SCANNERS.index(case.scanner) - 0.5),
            glandular,  # It says nothing about the grade.
            2 * case.inflammation * rng.random(size),
            np.full(size, case.extent if size == 1 else 0),
            1.5 * lesion,
            lesion * severity * task.ordinal * min(1, 5 / classes),
            lesion[:, None] * likeness,
        ]
    )


@lru_cache(maxsize=8)
def _directions(traits: int, features: int) -> Floats:
    return world_rng(Stream.FEATURE_SPACE).normal(0, _SIGNAL, (traits, features)).astype(np.float32)
