"""The maps that a bundle gives by itself: from its patches' grades, or from its slides' grades alone."""

from typing import Any

import numpy as np

from gradepanel.bags.bag import Bag
from gradepanel.bags.cells import cells_of
from gradepanel.bundles.manifest import Manifest
from gradepanel.bundles.map_model import MapManifest
from gradepanel.errors import BundleError
from gradepanel.maps.network import MapNetwork
from gradepanel.maps.pattern_map import PatternMap, whole_tiles
from gradepanel.maps.validation import Measure
from gradepanel.recipe import Recipe
from gradepanel.tasks.task import Task
from gradepanel.values import Floats

SUSPICIOUS = Task(name="suspicion", classes=("healthy", "suspicious"), healthy="healthy")


def map_of_suspicion(
    bag: Bag, task: Task, suspicion: Floats, network: MapNetwork | None, measures: tuple[Measure, ...]
) -> PatternMap | None:
    """Return the map that grades alone have taught. A tile's grade group is no pattern, so it has one class.

    Its opinions are the fold models'.
    """
    if (slides := cells_of(bag)) is None:
        return None
    each = [suspicion]
    if network and measures:
        folds = range(len(network.disease.weights))
        each += [network.of_fold(fold).map(bag.features, task).suspicion for fold in folds]
    shares = whole_tiles(np.stack([1 - np.array(each), each], axis=-1))
    return PatternMap(SUSPICIOUS, slides, shares[0], shares[1:], suspicion, None, None, measures)


def manifest_for_slides(name: str, manifest: Manifest) -> MapManifest:
    """Describe a model of patches as a map, whose tiles are as large as its patches."""
    if not isinstance(recipe := manifest.recipe, Recipe) or recipe.mpp is None:
        raise BundleError(
            f"{name} does not know how large its patches are, or what encoded them, so it can't map a slide. "
            "Give its task an `mpp`, and embed and train again."
        )
    if not manifest.task.first_is_healthy and len(manifest.task.classes) > 2:
        raise BundleError(
            f"The task of {name} names no healthy class, so most of a slide would be none of its classes. "
            "List a healthy class first, name it as `healthy`, and train again."
        )
    record: dict[str, Any] = manifest.training
    return MapManifest(
        version=manifest.version,
        created=manifest.created,
        name=name,
        learnt_from="patches",
        task=manifest.task,
        demonstration=manifest.demonstration,
        recipe=recipe.model_copy(update={"unit": "slide"}),
        raters=len(manifest.raters),
        training_cases=record.get("splits", {}).get("train", {}).get("cases", 0),
        unfamiliar_above=manifest.policy.unfamiliar_above,
        head=manifest.head,
        calibration=manifest.calibration,
        validation=manifest.map_validation,
    )
