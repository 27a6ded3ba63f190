"""The versions of a model that are on disk."""

import re
import shutil
from contextlib import suppress
from pathlib import Path

from gradepanel.bundles.bundle import Bundle, load_bundle
from gradepanel.bundles.manifest import read_manifest
from gradepanel.errors import BundleError
from gradepanel.files import renamed_into_place
from gradepanel_service.infra.catalog import Catalog, model_of
from gradepanel_service.infra.problems import Problem, invalid, not_found
from gradepanel_service.registry.deployments import require_encoder


def versions_of(catalog: Catalog, name: str) -> dict[str, str | None]:
    """Return a model's versions by folder, with None for one whose manifest can't be read."""
    versions: dict[str, str | None] = {}
    for folder in catalog.names():
        if model_of(folder) == name:
            versions[folder] = None
            with suppress(BundleError):
                versions[folder] = read_manifest(catalog.folder / folder).version
    return versions


def require_model(catalog: Catalog, name: str) -> dict[str, str | None]:
    if not (versions := versions_of(catalog, name)):
        raise not_found("model. `gradepanel models list` gives the names")
    return versions


def load_version(catalog: Catalog, name: str, version: str) -> Bundle:
    versions = require_model(catalog, name)
    folder = next((folder for folder in versions if versions[folder] == version), None)
    if folder is None:
        known = ", ".join(filter(None, versions.values()))
        raise Problem(422, "unknown_version", f"{name} has no such version on disk. It has: {known}.")
    try:
        return require_encoder(catalog.get(folder))
    except BundleError as error:
        raise Problem(422, "bundle_damaged", str(error)) from error


def add_version(catalog: Catalog, name: str, source: Path) -> str:
    """Copy a bundle in and return its version. It is checked first, so a damaged one is never seen."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}", name):
        raise invalid("A model's name is up to 100 letters, digits, dots, hyphens and underscores.")
    try:
        version = require_encoder(load_bundle(source)).manifest.version
        if version not in versions_of(catalog, name).values():
            with renamed_into_place(catalog.folder / f"{name}@{version}") as draft:
                load_bundle(shutil.copytree(source, draft))
    except BundleError as error:
        raise Problem(422, "bundle_damaged", str(error).replace(f"{catalog.folder}/", "")) from error
    except OSError as error:
        detail = f"The bundle can't be copied into the models folder: {error.strerror}."
        raise Problem(503, "models_not_writable", detail) from error
    return version
