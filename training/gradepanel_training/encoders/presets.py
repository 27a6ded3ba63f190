"""Pathology encoders whose published files leave out how they are built, normalised or pooled."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

Rgb: TypeAlias = tuple[float, float, float]

IMAGENET: tuple[Rgb, Rgb] = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
UNCHANGED: tuple[Rgb, Rgb] = (0, 0, 0), (1, 1, 1)


@dataclass(frozen=True)
class Preset:
    name: str
    hub_id: str
    licence: str
    pooling: Literal["class", "class + mean"]
    normalisation: tuple[Rgb, Rgb] | None
    """Mean and standard deviation, or None to take those in the model's own files."""
    swiglu: bool = False
    layer_scale: float | None = None


PRESETS = (
    Preset("virchow2", "paige-ai/Virchow2", "non-commercial", "class + mean", IMAGENET, swiglu=True),
    Preset("midnight", "kaiko-ai/midnight", "mit", "class + mean", ((0.5, 0.5, 0.5), (0.5, 0.5, 0.5))),
    Preset(
        "h-optimus-0",
        "bioptimus/H-optimus-0",
        "apache-2.0",
        "class",
        ((0.707223, 0.578729, 0.703617), (0.211883, 0.230117, 0.177517)),
        layer_scale=1e-5,
    ),
    Preset("h0-mini", "bioptimus/H0-mini", "non-commercial", "class", None, swiglu=True),
    Preset("phikon", "owkin/phikon", "non-commercial", "class", IMAGENET),
)


def preset_named(name: str) -> Preset | None:
    """The preset with this name or hub id, in any letter case."""
    return next((preset for preset in PRESETS if name.lower() in (preset.name, preset.hub_id.lower())), None)
