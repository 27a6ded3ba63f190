"""Starting from the weights of another bundle, such as one trained on a large single-label cohort."""

from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from gradepanel.bundles.bundle import Bundle
from gradepanel.maps.network import MapNetwork
from gradepanel.tasks.task import Task
from gradepanel_training.cohorts.cohort import Cohort
from gradepanel_training.errors import TrainingError
from gradepanel_training.fitting.methods import PRIOR
from gradepanel_training.fitting.settings import Settings
from gradepanel_training.networks.ensemble import Ensemble, Standardiser

WEIGHTS = "weights.safetensors"
SHAPE_SETTINGS = ("attention_units", "layers", "width")
"""A model that starts from another has that one's shape."""


@dataclass(frozen=True, eq=False)
class WarmStart:
    standardiser: Standardiser
    folds: list[dict[str, Tensor]]
    """Each fold model's attention and classifier."""
    shape: dict[str, object]
    map_network: MapNetwork | None

    @torch.no_grad()
    def load_into(self, network: nn.Module, fold: int) -> None:
        """Start a network from these weights.

        Every member of `network` gets the same weights. Only one of the two may have learnt to abstain.
        """
        weights = self.folds[fold % len(self.folds)]
        for name, own in network.state_dict().items():
            if name in weights and own.ndim:
                start = weights[name].repeat(len(own) // len(weights[name]), *[1] * (own.ndim - 1))
                shared = min(own.shape[-1], start.shape[-1])
                own[..., :shared] = start[..., :shared]


def save_weights(ensemble: Ensemble, folder: Path) -> None:
    save_file({name: values.contiguous() for name, values in ensemble.state_dict().items()}, folder / WEIGHTS)


def starting_shape(bundle: Bundle, task: Task) -> dict[str, object]:
    """Return the settings that starting from `bundle` fixes. Raises if it can't serve for `task`."""
    manifest = bundle.manifest
    if manifest.task.classes != task.classes:
        raise TrainingError(
            f"{bundle.name} grades {', '.join(manifest.task.classes)}, which is another task."
        )
    if manifest.head.panels or manifest.method == PRIOR or WEIGHTS not in manifest.files:
        raise TrainingError(
            f"{bundle.name} has no single network to start from. Train one with --method hod."
        )
    return Settings.model_validate(manifest.training["settings"]).model_dump(include=set(SHAPE_SETTINGS))


def warm_start(bundle: Bundle, cohort: Cohort) -> WarmStart:
    bundle.check_recipe(cohort.recipe)
    shape = starting_shape(bundle, cohort.ratings.task)
    weights = load_file(bundle.folder / WEIGHTS)
    settings = Settings.model_validate(bundle.manifest.training["settings"])
    folds = [
        {
            name.removeprefix(prefix): values
            for name, values in weights.items()
            if name.startswith((f"{prefix}pooling.", f"{prefix}classifier."))
        }
        for prefix in (f"networks.{fold}." for fold in range(settings.fold_models))
    ]
    standardiser = Standardiser(weights["standardiser.centre"], weights["standardiser.scale"])
    return WarmStart(standardiser, folds, shape, bundle.predictor.map_network)
