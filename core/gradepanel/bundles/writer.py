"""Completing a folder that holds a head, and perhaps an encoder, into a bundle."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from gradepanel.bundles.head import Head
from gradepanel.bundles.latent_spaces import SUPPORT, FoldGraphs
from gradepanel.bundles.manifest import ARRAYS, ENCODER, MANIFEST, Manifest, version_of
from gradepanel.embedding.encoder import Encoder
from gradepanel.files import sha256_of
from gradepanel.triage.familiarity import Familiarity


def seal_bundle(
    folder: Path,
    manifest: Manifest,
    head: Head,
    familiarity: Familiarity,
    familiar_tiles: Familiarity | None = None,
) -> Manifest:
    """Write the arrays and the manifest, which gets the hash of every file in `folder`, and its version."""
    random = np.random.default_rng(0)
    # Near the training cases, where a fault would show; far away, every opinion is saturated.
    spread = random.standard_normal((8, manifest.head.features))
    features = (familiarity.centre + familiarity.scale * spread).astype(np.float32)
    arrays: dict[str, Any] = {
        "noise": head.noise,
        "reference_features": features,
        "reference_opinions": head(features).probabilities,
        **{f"familiar_{name}": values for name, values in vars(familiarity).items()},
    }
    if familiar_tiles is not None:
        arrays |= {f"familiar_tile_{name}": values for name, values in vars(familiar_tiles).items()}
    if (folder / SUPPORT).is_file():
        arrays["reference_latent"] = FoldGraphs(folder).outputs(features)
    if (folder / ENCODER).is_dir():
        encoder = Encoder(folder / ENCODER, "cpu")
        side = encoder.spec.tile_px
        tiles = random.integers(96, 256, (1, 16, 16, 3), np.uint8).repeat(-(-side // 16), 1)
        tiles = np.ascontiguousarray(tiles.repeat(-(-side // 16), 2)[:, :side, :side])
        arrays |= {"reference_tiles": tiles, "reference_embedded": encoder.embed(tiles)}
    np.savez_compressed(folder / ARRAYS, **arrays)

    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    stored = manifest.model_dump(mode="json")
    stored["files"] = {path.relative_to(folder).as_posix(): sha256_of(path) for path in paths}
    stored["version"] = version_of(stored)
    (folder / MANIFEST).write_text(json.dumps(stored, indent=2, allow_nan=False) + "\n", encoding="utf-8")
    return Manifest.model_validate(stored)
