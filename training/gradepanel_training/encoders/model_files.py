"""What a timm or transformers model's folder says about it, read without torch."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from gradepanel.errors import EncoderError
from gradepanel.files import sha256_of
from gradepanel_training.encoders.presets import UNCHANGED, Layout, Rgb

CONFIG = "config.json"
PREPROCESSING = "preprocessor_config.json"
MODEL_CARD = "README.md"
WEIGHTS = "model.safetensors"
WEIGHT_SHARDS = "model-*-of-*.safetensors"
_LFS_POINTER = b"version https://git-lfs"


@dataclass(frozen=True)
class ModelFiles:
    folder: Path

    @cached_property
    def config(self) -> dict[str, Any]:
        try:
            return dict(json.loads((self.folder / CONFIG).read_bytes()))
        except (TypeError, ValueError) as error:
            raise _damaged(self.folder / CONFIG, error) from error

    @property
    def is_timm(self) -> bool:
        return "architecture" in self.config

    @property
    def architecture(self) -> str:
        return str(self.config.get("architecture") or self.config.get("model_type"))

    @property
    def timm_settings(self) -> dict[str, Any]:
        """Return timm's settings for the model, which older files have at the top level."""
        return dict(self.config.get("pretrained_cfg", self.config))

    def weight_files(self) -> list[Path]:
        single = self.folder / WEIGHTS
        return [single] if single.is_file() else sorted(self.folder.glob(WEIGHT_SHARDS))

    def weights_sha256(self) -> str:
        """Return the weights' hash: for a single file, the one that the hub shows beside it.

        No library's version changes it.
        """
        hashes = [sha256_of(path) for path in self.weight_files()]
        return hashes[0] if len(hashes) == 1 else hashlib.sha256("".join(hashes).encode()).hexdigest()

    @cached_property
    def shapes(self) -> dict[str, list[int]]:
        """Return the shape of each stored tensor, from the files' headers alone."""
        from safetensors import SafetensorError, safe_open

        shapes: dict[str, list[int]] = {}
        for path in self.weight_files():
            try:
                with safe_open(path, "numpy") as file:
                    shapes |= {key: file.get_slice(key).get_shape() for key in file.keys()}  # noqa: SIM118
            except SafetensorError as error:
                raise _damaged(path, error) from error
        return shapes

    def shape_of(self, *endings: str) -> list[int]:
        """Return the shape of the first tensor whose name has one of these endings.

        It is empty if there is none.
        """
        return next((shape for name, shape in self.shapes.items() if name.endswith(endings)), [])

    def layout(self) -> Layout | None:
        """Return the network's layout, or None for anything but a vision transformer with a class token."""
        if not self.shape_of("cls_token"):
            return None
        patch, registers = (
            self.shape_of("patch_embed.proj.weight"),
            self.shape_of("reg_token", "register_tokens"),
        )
        widened = self.shape_of("mlp.fc1.weight")
        narrowed = self.shape_of("mlp.fc2.weight")
        return Layout(
            patch_px=patch[-1] if patch else None,
            registers=registers[1] if registers else 0,
            swiglu=bool(
                self.config.get("use_swiglu_ffn") or (widened and narrowed and widened[0] == 2 * narrowed[1])
            ),
            layer_scale=bool(self.shape_of("ls1.gamma", "layer_scale1.lambda1")),
        )

    def normalisation(self) -> tuple[Rgb, Rgb] | None:
        """Return the mean and standard deviation that the files state, if they do."""
        if self.is_timm:
            mean, std = self.timm_settings.get("mean"), self.timm_settings.get("std")
        else:
            path = self.folder / PREPROCESSING
            settings = json.loads(path.read_bytes()) if path.is_file() else {}
            if not settings.get("do_normalize", True):
                return UNCHANGED
            mean, std = settings.get("image_mean"), settings.get("image_std")
        return (mean, std) if mean and std else None

    def licence(self) -> str:
        from huggingface_hub import metadata_load
        from yaml import YAMLError

        try:
            card = metadata_load(self.folder / MODEL_CARD) or {}
        except (OSError, ValueError, YAMLError):
            card = {}
        return str(card.get("license_name") or card.get("license") or "unknown")


def _damaged(path: Path, error: Exception) -> EncoderError:
    with path.open("rb") as file:
        if file.read(len(_LFS_POINTER)) == _LFS_POINTER:
            return EncoderError(f"{path} is only a Git LFS pointer. Run `git lfs pull` in its folder.")
    return EncoderError(f"{path} is damaged or incomplete ({error}). Download it again.")
