"""Exporting a head to ONNX, and proving that the export is the same function."""

from pathlib import Path

import numpy as np
import torch

from gradepanel.bundles.head import Head
from gradepanel.embedding.device import open_session
from gradepanel_training.errors import TrainingError
from gradepanel_training.fitting.model import Model
from gradepanel_training.networks.onnx_export import export_onnx

CHECKS = ((1, 64), (2, 1), (37, 7), (1000, 64), (10_000, 64))
"""How many tiles and latent samples each check takes."""
TOLERANCE = 2e-4


def export_head(model: Model, path: Path) -> Head:
    standardiser, noise = model.ensemble.standardiser, torch.from_numpy(model.noise)
    generator = torch.Generator().manual_seed(0)

    def bag(tiles: int) -> torch.Tensor:
        return standardiser.centre + standardiser.scale * torch.randn(
            tiles, model.spec.features, generator=generator
        )

    axes = {"features": {0: "tiles"}, "noise": {0: "samples"}}
    export_onnx(model.ensemble, (bag(11), noise[:13]), path, list(axes), ["opinions", "attention"], axes)
    session = open_session(path, "cpu")
    for tiles, samples in CHECKS:
        features = bag(tiles)
        with torch.no_grad():
            expected = model.ensemble(features, noise[:samples])
        exported = session.run(None, {"features": features.numpy(), "noise": model.noise[:samples]})
        for ours, theirs in zip(exported, expected, strict=True):
            if (
                ours.shape != theirs.shape
                or not np.abs(ours - theirs.numpy()).max() <= TOLERANCE * theirs.max()
            ):
                raise TrainingError(
                    f"The exported head differs from torch on a bag of {tiles:,} tiles, so it was not kept. "
                    "Install the versions in constraints.txt."
                )
    return Head(path, model.spec, model.noise)
