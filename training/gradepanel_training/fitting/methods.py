"""The methods. They differ in their network and in what it is taught; one loop trains them all."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from gradepanel.values import Floats
from gradepanel_training.errors import TrainingError
from gradepanel_training.fitting import targets
from gradepanel_training.networks.ensemble import Voices
from gradepanel_training.ratings.ratings import Ratings

AUTO = "auto"
PRIOR = "prior"


@dataclass(frozen=True)
class Method:
    network: Literal["frequencies", "classifier", "latent", "conditional latent"]
    targets: Callable[[Ratings], Floats]
    """What early stopping scores, and what a classifier is taught."""
    voices: Voices


METHODS = {
    PRIOR: Method("frequencies", targets.histogram, "folds"),
    "majority": Method("classifier", targets.majority, "folds"),
    "consensus": Method("classifier", targets.consensus, "folds"),
    "hod": Method("classifier", targets.histogram, "folds"),
    "panel": Method("classifier", targets.own_grades, "raters"),
    "ldm": Method("latent", targets.histogram, "latents"),
    "cldm": Method("conditional latent", targets.histogram, "latents"),
}


def method_named(name: str) -> str:
    """Return a method's own spelling, for one in any letter case."""
    if name.strip().lower() not in (*METHODS, AUTO):
        raise TrainingError(f"No method {name!r}. There are: {', '.join(METHODS)}, {AUTO}.")
    return name.strip().lower()
