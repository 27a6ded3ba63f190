"""Bundles as the terminal names and reports them."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from gradepanel.bundles.bundle import Bundle
    from gradepanel.bundles.map_model import MapModel


def open_bundle(model: Path) -> "Bundle":
    from gradepanel.bundles.bundle import load_bundle

    return load_bundle(find_model(model))


def find_model(model: Path) -> Path:
    """Return a model's folder, given that or else its name in the folder that the service loads."""
    from gradepanel.bundles.manifest import MANIFEST
    from gradepanel.errors import BundleError

    models = Path(os.environ.get("GRADEPANEL_MODELS", "models"))
    if found := [folder for folder in (model, models / model) if folder.exists()]:
        # A cohort's folder often has the name of the model that was trained on it.
        return next((folder for folder in found if (folder / MANIFEST).exists()), found[0])
    known = ", ".join(sorted(path.name for path in models.glob("[!.]*") if path.is_dir())) or "none"
    raise BundleError(
        f"There is no folder {model}, and no model of that name. In {models} there are: {known}."
    )


def report_written(bundle: "Bundle | MapModel") -> None:
    from gradepanel.bundles.bundle import Bundle
    from gradepanel_training.bundles.card import CARD
    from gradepanel_training.bundles.map_sentences import map_sentences
    from gradepanel_training.bundles.result_sentences import result_sentences

    sentences = result_sentences(bundle.manifest) if isinstance(bundle, Bundle) else []
    for sentence in sentences + (
        map_sentences(bundle.map_validation, bundle.task) if bundle.map_validation else []
    ):
        typer.echo(sentence)
    typer.echo(f"Wrote {bundle.name}, version {bundle.manifest.version}. Its card is {bundle.folder / CARD}")
