"""`manifest.json`: what a bundle is, how it decides, and the hash of every file that it decides with."""

import hashlib
import json
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, JsonValue, ValidationError

from gradepanel.bundles.upgrade import policy_of_format_1
from gradepanel.errors import BundleError, first_problem, needs_upgrade
from gradepanel.recipe import ForeignRecipe, Recipe
from gradepanel.tasks.disease import diseases
from gradepanel.tasks.task import Task
from gradepanel.triage.calibration import Calibration
from gradepanel.triage.policy import Policy
from gradepanel.values import Value

BUNDLE_FORMAT = 2
"""The format's number, raised when something stored changes its meaning. A new field needs only a default."""

MANIFEST = "manifest.json"
HEAD = "head.onnx"
ARRAYS = "arrays.npz"
"""The latent doctors' noise, what counts as familiar, and reference inputs with their outputs."""
ENCODER = "encoder"

Pooling = Literal["telling", "all"]
"""Which tiles a head is given: those that the map picks, or all of them, as in the papers."""


class HeadSpec(Value):
    """A head maps `features, noise` to `opinions, attention`. Either `samples` or `members` is set."""

    features: int
    pooling: Pooling = "all"
    samples: int | None = None
    """How many latent doctors decide."""
    members: tuple[str, ...] = ()
    """The name of each opinion, for a head that always gives the same ones."""
    panels: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    panel: str | None = None
    """The panel that decides. With none, every member does."""


class Manifest(Value):
    format: int = BUNDLE_FORMAT
    version: str = ""
    created: datetime
    method: str
    task: Task
    demonstration: bool
    recipe: Recipe | None
    """How a slide becomes a bag. None for a model that grades only another tool's bags."""
    foreign_recipe: ForeignRecipe | None = None
    raters: tuple[str, ...]
    head: HeadSpec
    calibration: Calibration
    policy: Policy
    training: dict[str, JsonValue] = Field(default_factory=dict)
    validation: dict[str, JsonValue] = Field(default_factory=dict)
    files: dict[str, str] = Field(default_factory=dict)
    """SHA-256 by path inside the bundle."""

    @property
    def served_task(self) -> Task:
        """Return the task, whose `always_flagged` also holds the grades that deny a disease with no bound."""
        task, groups = self.task, diseases(self.task)
        unbounded = [
            groups[name] for name, bound in self.policy.disease_bounds.items() if not bound.flag_from
        ]
        denying = [name for index, name in enumerate(task.classes) if not all(g[index] for g in unbounded)]
        return task.model_copy(
            update={"always_flagged": tuple(dict.fromkeys([*task.always_flagged, *denying]))}
        )


def version_of(stored: dict[str, Any]) -> str:
    """Return a hash of the manifest as it is stored, so that keys added by later releases
    leave it unchanged.
    """
    deciding = {key: value for key, value in stored.items() if key not in ("version", "created")}
    return hashlib.sha256(json.dumps(deciding, sort_keys=True).encode()).hexdigest()[:12]


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        raise BundleError(f"{folder} is not a bundle: it has no {MANIFEST}. `gradepanel train` writes one.")
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > BUNDLE_FORMAT:
            raise BundleError(needs_upgrade(folder))
        if stored["version"] != version_of(stored):
            raise BundleError(
                f"{path} was edited. Restore it, and change thresholds with `gradepanel calibrate`."
            )
        manifest = Manifest.model_validate(stored)
    except ValidationError as error:
        # The hash holds, so the file is as some release wrote it.
        raise BundleError(f"{needs_upgrade(folder)} ({first_problem(error)})") from error
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise BundleError(f"{path} can't be read ({error}). Copy the bundle again.") from error
    if manifest.format == 1:
        policy = policy_of_format_1(manifest.policy, manifest.task, manifest.validation)
        return manifest.model_copy(update={"policy": policy})
    return manifest
