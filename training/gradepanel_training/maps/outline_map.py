"""From outlined slides to a tested map."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Self, get_args

import numpy as np

from gradepanel.bundles.map_model import MapManifest, MapModel, open_map_model
from gradepanel.maps.validation import MapValidation, Measure
from gradepanel.tasks.task import Task
from gradepanel_training.calibration.familiar_tiles import MOST_TILES
from gradepanel_training.calibration.familiarity import FALSE_ALARMS, TILE_MARGIN, fit_familiarity
from gradepanel_training.cohorts.cohort import Cohort
from gradepanel_training.maps.comparison import Comparison, compare
from gradepanel_training.maps.fitting import fit_outline_network
from gradepanel_training.maps.labelled_tiles import LabelledTiles
from gradepanel_training.maps.outlined_slides import OutlinedSlide, slide_recipe
from gradepanel_training.maps.scores import score_map


@dataclass(frozen=True, eq=False)
class OutlineMap:
    """A fitted map that has no folder yet. Until it is `tested`, it gives every measurement."""

    model: MapModel
    unlearnt: tuple[str, ...]

    @classmethod
    def fit(
        cls, name: str, slides: Sequence[OutlinedSlide], task: Task, cohort: Cohort, seed: int, device: str
    ) -> Self:
        tiles = LabelledTiles.read(slides, task, seed)
        sample = np.random.default_rng(seed).permutation(len(tiles.features))[:MOST_TILES]
        features = tiles.features[sample]
        is_apart = np.isin(tiles.patients[sample], np.unique(tiles.patients[sample])[::4])
        # Tiles lie too close to a fit that holds them, so other patients' set the limit.
        others = fit_familiarity(features if is_apart.all() else features[~is_apart])
        limit = TILE_MARGIN * np.quantile(others.distance(features[is_apart]), 1 - FALSE_ALARMS)
        manifest = MapManifest(
            created=datetime.now(UTC),
            name=name,
            learnt_from="outlines",
            task=task,
            demonstration=cohort.simulated,
            recipe=slide_recipe(cohort.recipe).without_choice,
            raters=tiles.shares.shape[1],
            training_cases=len(slides),
            unfamiliar_above=limit,
            validation=MapValidation(against="outlines", cases=0, patients=0, measures=get_args(Measure)),
        )
        arrays = fit_outline_network(tiles, seed, device).arrays | fit_familiarity(features).arrays(
            "familiar"
        )
        totals = zip(task.classes, tiles.totals, strict=False)
        return cls(
            open_map_model(Path(), manifest, arrays), tuple(name for name, total in totals if not total)
        )

    def compared(self, slides: Sequence[OutlinedSlide]) -> Iterator[Comparison]:
        for slide in slides:
            labelled = slide.read(self.model.task)
            patterns = self.model.map(labelled.bag)
            assert patterns is not None, "the bag is of the cohort that was learnt from"
            yield compare(patterns, labelled, self.model.task, slide.patient)

    def tested(self, slides: Sequence[OutlinedSlide]) -> MapModel:
        validation = score_map(list(self.compared(slides)), self.model.task, "outlines", self.unlearnt)
        return replace(self.model, manifest=self.model.manifest.model_copy(update={"validation": validation}))
