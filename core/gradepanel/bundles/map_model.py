"""A model that maps patterns. It has a folder of its own, or lies inside a bundle, attached to it."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import Field

from gradepanel.bags.bag import Bag
from gradepanel.bags.cells import cells_of
from gradepanel.bundles.head import Head
from gradepanel.bundles.manifest import ARRAYS, ENCODER, HEAD, MAP_MANIFEST, HeadSpec
from gradepanel.bundles.patch_reader import PatchReader
from gradepanel.bundles.sealed_folder import check_files, read_sealed
from gradepanel.maps.outline_network import OutlineNetwork
from gradepanel.maps.pattern_map import PatternMap, TileReadings
from gradepanel.maps.slivers import stand_ins
from gradepanel.maps.validation import MapValidation
from gradepanel.recipe import Recipe
from gradepanel.tasks.task import Task
from gradepanel.triage.calibration import Calibration
from gradepanel.triage.familiarity import Familiarity
from gradepanel.values import Floats, Pixels, Value
from gradepanel.verdict import ModelIdentity

MAP_FORMAT = 1


class MapManifest(Value):
    format: int = MAP_FORMAT
    version: str = ""
    created: datetime
    name: str
    """What it was called when it was made, which stays when it is attached."""
    learnt_from: Literal["outlines", "patches"]
    task: Task
    demonstration: bool
    recipe: Recipe
    raters: int
    training_cases: int
    unfamiliar_above: float
    head: HeadSpec | None = None
    calibration: Calibration | None = None
    """These two are those of a model of patches."""
    validation: MapValidation | None = None
    files: dict[str, str] = Field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class MapModel:
    """A map, from `load_map`. Its public members are `name`, `folder`, `task` and `identity`."""

    folder: Path
    manifest: MapManifest
    arrays: dict[str, Any]
    read: Callable[[Floats], TileReadings]

    @property
    def name(self) -> str:
        return self.manifest.name

    @property
    def task(self) -> Task:
        return self.manifest.task

    @property
    def recipe(self) -> Recipe:
        return self.manifest.recipe

    @property
    def identity(self) -> ModelIdentity:
        own = self.manifest
        return ModelIdentity(
            name=own.name,
            version=own.version,
            method=own.learnt_from,
            task=own.task.name,
            demonstration=own.demonstration,
        )

    @property
    def encoder_folder(self) -> Path:
        return self.folder / ENCODER

    @property
    def encoder_reference(self) -> tuple[Pixels, Floats] | None:
        return encoder_reference_in(self.arrays)

    def map(self, bag: Bag) -> PatternMap | None:
        """Map the slides of a bag, or return None if neither it nor a companion is of this model's recipe."""
        if (own := bag.made_by(self.recipe)) is None or (slides := cells_of(own)) is None:
            return None
        features, validation = own.features[stand_ins(slides)], self.manifest.validation
        distances = Familiarity.of(self.arrays, "familiar").distances_in_parts(features)
        return PatternMap(
            task=self.task,
            slides=slides,
            **self.read(features)._asdict(),
            unfamiliar=~(distances <= self.manifest.unfamiliar_above),
            raters=self.manifest.raters,
            measures=validation.measures if validation else (),
        )


def encoder_reference_in(arrays: dict[str, Any]) -> tuple[Pixels, Floats] | None:
    """Return tiles, and the features that the encoder gave them when the model was written."""
    return (arrays["reference_tiles"], arrays["reference_embedded"]) if "reference_tiles" in arrays else None


def open_map_model(folder: Path, manifest: MapManifest, arrays: dict[str, Any]) -> MapModel:
    if manifest.head is None or manifest.calibration is None:
        return MapModel(folder, manifest, arrays, OutlineNetwork.of(arrays))
    head = Head(folder / HEAD, manifest.head, arrays["noise"])
    return MapModel(
        folder, manifest, arrays, PatchReader(head, manifest.calibration, len(manifest.task.classes))
    )


def load_map_model(folder: Path) -> MapModel:
    manifest = read_sealed(folder / MAP_MANIFEST, MapManifest, MAP_FORMAT)
    check_files(folder, manifest.files)
    with np.load(folder / ARRAYS) as stored:
        return open_map_model(folder, manifest, dict(stored))
