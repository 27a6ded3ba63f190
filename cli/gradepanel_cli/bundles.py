"""Bundles as the terminal names and reports them."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from gradepanel.bundles.bundle import Bundle


def open_bundle(model: Path) -> "Bundle":
    """A folder, or else a name in the folder that the service loads."""
    from gradepanel.bundles.bundle import load_bundle

    by_name = Path(os.environ.get("GRADEPANEL_MODELS", "models")) / model
    return load_bundle(by_name if by_name.is_dir() and not model.is_dir() else model)


def report_written(bundle: "Bundle") -> None:
    from gradepanel_training.bundling.card import CARD
    from gradepanel_training.bundling.findings import findings

    typer.echo(f"Wrote {bundle.name}, version {bundle.manifest.version}. Its card is {bundle.folder / CARD}")
    for sentence in findings(bundle.manifest):
        typer.echo(sentence)
