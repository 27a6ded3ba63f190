"""Bags drawn straight in feature space, for cohorts too large to draw as slides and embed."""

import hashlib
from functools import lru_cache

import numpy as np

from gradepanel.bags.bag import Bag, SlideFacts
from gradepanel.recipe import EncoderSpec, Recipe
from gradepanel.tasks.task import Task
from gradepanel.values import Floats
from gradepanel_training.simulation.cases import PLAINLY_BENIGN, Case
from gradepanel_training.simulation.scanners import SCANNERS
from gradepanel_training.simulation.streams import Stream, world_rng

DEFAULT_TILES = 40
_TILES_ACROSS = 4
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
    """One case's bag, with `tiles` tiles on average. A patch is one tile unless `tiles` says otherwise."""
    rng = case.rng(Stream.BAG)
    if tiles is None and task.unit == "patch":
        size = 1
    else:
        size = max(1, round((tiles or DEFAULT_TILES) * rng.uniform(0.6, 1.4)))
    traits = _traits(task, case, size, rng)
    values = rng.standard_normal((size, features), dtype=np.float32)
    # A lone tile stands for the whole case, so it can't count on others to average its noise away.
    values *= np.float32(min(1, (size / 10) ** 0.5))
    values += traits.astype(np.float32) @ _directions(traits.shape[1], features)
    values += rng.normal(0, _STAIN_SD, features).astype(np.float32)

    tile_um = task.tile_px * (task.tile_mpp or case.scanner.mpp)
    step = tile_um / case.scanner.mpp
    rows, columns = np.divmod(np.arange(size), _TILES_ACROSS)
    facts = SlideFacts(
        mpp=case.scanner.mpp,
        width=round(step * (columns.max() + 1)),
        height=round(step * (rows.max() + 1)),
        tile_size=(step, step),
        tiles=size,
        tissue_mm2=size * (tile_um / 1000) ** 2,
        simulated=True,
    )
    coords = np.rint(np.column_stack([columns, rows]) * step).astype(np.int64)
    return Bag(values, coords, simulated_recipe(task, features), facts)


def _traits(task: Task, case: Case, size: int, rng: np.random.Generator) -> Floats:
    """tiles × traits: how much each tile shows of each thing that has a direction in feature space."""
    classes = len(task.classes)
    lesion = np.zeros(size)
    affected = max(1, round(case.extent * size)) if case.extent else 0
    start = rng.integers(size - affected + 1)
    lesion[start : start + affected] = 1
    severity = case.local_severities(rng, size)
    likeness = np.clip(1 - abs(severity[:, None] - 0.5 - np.arange(classes)), 0, 1)
    if size == 1 and not task.ordinal:
        likeness = (1 - case.rival_share) * (np.arange(classes) == int(case.severity))[None]
        likeness[0, case.rival] += case.rival_share
    if task.ordinal:
        lesion *= np.clip(severity - PLAINLY_BENIGN, 0, 1)
    return np.column_stack(
        [
            np.ones(size),
            np.full(size, SCANNERS.index(case.scanner) - 0.5),
            rng.uniform(-1, 1, size),  # From stroma to glands, which says nothing about the grade.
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
