"""What an LDM bundle carries to place a new rater: its support-set encoder, and the training raters' places.

Each fold model has a latent space of its own, so every latent has a folds axis that is never averaged. Axes:
D folds, H units of a classifier's first layer, Z latent dimensions, A answers, B cases, K latents.
"""

from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from gradepanel.embedding.device import open_session
from gradepanel.values import Floats, Ints

SUPPORT, DOCTOR, PLACES = "support.onnx", "doctor.onnx", "places.npz"


class FoldGraphs:
    def __init__(self, folder: Path) -> None:
        self._support, self._doctor = (open_session(folder / name, "cpu") for name in (SUPPORT, DOCTOR))

    def encode(self, features: Floats) -> tuple[Floats, Floats]:
        """Return a bag's case (D × H), and the mark (D × A × Z) that each answer to it leaves on a support
        set.
        """
        case, marks = self._support.run(["case", "marks"], {"features": np.asarray(features, np.float32)})
        return case, marks

    def opinions(self, cases: Floats, latents: Floats) -> Floats:
        """Return uncalibrated probabilities (D × B × K × A) for cases (B × D × H) and latents (K × D × Z)."""
        given = {"cases": cases, "latents": latents}
        inputs = {name: np.ascontiguousarray(it.swapaxes(0, 1), np.float32) for name, it in given.items()}
        return np.asarray(self._doctor.run(["opinions"], inputs)[0])

    def outputs(self, features: Floats) -> Floats:
        """Return all that both graphs make of one bag, as one vector."""
        case, marks = self.encode(features)
        opinions = self.opinions(case[None], marks.swapaxes(0, 1))
        return np.concatenate([marks.ravel(), opinions.ravel()])


@dataclass(frozen=True, eq=False)
class Places:
    centre: Floats
    """D × Z: the latent of a rater who grades as the panel does."""
    raters: Ints
    """Indices into the manifest's raters. Those with too few grades have no place."""
    reads: Ints
    """How many grades placed each one."""
    shifts: Floats
    """raters × D × Z, from the centre."""
    probes: Floats
    """B × D × H: the cases on which raters are compared, each a mean of several training cases."""


@dataclass(frozen=True, eq=False)
class LatentSpaces:
    graphs: FoldGraphs
    places: Places


def write_places(places: Places, folder: Path) -> None:
    np.savez_compressed(folder / PLACES, **vars(places))


def read_latent_spaces(folder: Path) -> LatentSpaces:
    with np.load(folder / PLACES) as stored:
        return LatentSpaces(FoldGraphs(folder), Places(*(stored[field.name] for field in fields(Places))))
