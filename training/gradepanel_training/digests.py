"""Hashes of everything that decides a long step's result, so that it is reused only while that holds."""

import hashlib
import json
from dataclasses import fields, is_dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path

import numpy as np
from pydantic import BaseModel

import gradepanel
from gradepanel.files import sha256_of
from gradepanel_training.ratings.ratings import Ratings

_DESCRIPTIVE = ("columns", "notes", "roles", "rows")
"""The fields of `Ratings` that no training reads."""


def digest_of(*inputs: object) -> str:
    """Return a hash of JSON values, arrays, records and dataclasses. A `Path` stands for its bytes."""
    return hashlib.sha256(json.dumps(inputs, default=_plain, sort_keys=True).encode()).hexdigest()


@cache
def code_digest() -> str:
    """Return a hash of the code that trains: our own source, and the versions of the numeric libraries."""
    packages = Path(gradepanel.__file__).parent, Path(__file__).parent
    sources = [path for package in packages for path in sorted(package.rglob("*.py"))]
    return digest_of(sources, [version(name) for name in ("numpy", "scikit-learn", "scipy", "torch")])


def _plain(value: object) -> object:
    if isinstance(value, Path):
        return sha256_of(value)
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    if is_dataclass(value):
        skipped = _DESCRIPTIVE if isinstance(value, Ratings) else ()
        return {each.name: getattr(value, each.name) for each in fields(value) if each.name not in skipped}
    raise TypeError(f"A {type(value).__name__} has no digest.")
