"""The exported head. It always runs on the CPU, so the device can't move a verdict on a given bag."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gradepanel.bundles.manifest import HeadSpec
from gradepanel.embedding.device import open_session
from gradepanel.errors import BundleError
from gradepanel.values import Floats
from gradepanel.verdict import ViewRequest


@dataclass(frozen=True, eq=False)
class Opinions:
    names: tuple[str, ...]
    probabilities: Floats
    """opinions × answers, uncalibrated."""
    attention: Floats
    """rows × tiles, each row summing to 1: one for each of `names` if they attend apart, else one in all."""


class Head:
    def __init__(self, path: Path, spec: HeadSpec, noise: Floats) -> None:
        self.spec = spec
        self.noise = noise
        self._session = open_session(path, "cpu")

    def __call__(self, features: Floats, view: ViewRequest | None = None) -> Opinions:
        """Return the opinions that were calibrated, or those that `view` asks for."""
        names = self.names(view)
        noise = self.noise[: len(names) if self.spec.samples else 1]
        inputs = {"features": np.asarray(features, np.float32), "noise": noise}
        probabilities, attention = self._session.run(["opinions", "attention"], inputs)
        if self.spec.samples:
            return Opinions(names, probabilities, attention)
        rows = [self.spec.members.index(name) for name in names]
        return Opinions(names, probabilities[rows], attention[rows] if len(attention) > 1 else attention)

    def names(self, view: ViewRequest | None = None) -> tuple[str, ...]:
        """Return whose opinions a view asks for. Raise BundleError if this head can't give them."""
        spec, view = self.spec, view or ViewRequest()
        if view.samples is not None and not spec.samples:
            raise BundleError("This model has no latent doctors, so it takes no `samples`.")
        if view.panel is not None and not spec.panels:
            raise BundleError("This model has no virtual raters, so it takes no `panel`.")
        if spec.samples:
            return tuple(f"latent doctor {number + 1}" for number in range(view.samples or spec.samples))
        if view.panel is None:
            return spec.members if spec.panel is None else spec.panels[spec.panel]
        return spec.panels.get(view.panel.strip().lower()) or self._members_named(view.panel)

    def _members_named(self, listed: str) -> tuple[str, ...]:
        members = {name.casefold(): name for name in self.spec.members}
        asked = dict.fromkeys(name.strip().casefold() for name in listed.split(","))
        if not asked.keys() <= members.keys():
            raise BundleError(
                f"`panel` must be one of {', '.join(self.spec.panels)}, "
                f"or some of these members joined by commas: {', '.join(self.spec.members)}."
            )
        return tuple(members[name] for name in asked)
