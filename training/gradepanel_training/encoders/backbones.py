"""timm and transformers models behind one shape: normalised images in, one vector an image out."""

import inspect
import json
from typing import Any

import torch
from torch import Tensor, nn

from gradepanel.errors import EncoderError
from gradepanel_training.encoders.failures import failing_as
from gradepanel_training.encoders.presets import UNCHANGED, Rgb
from gradepanel_training.encoders.sources import CONFIG, PREPROCESSING, WEIGHTS, Source


class Backbone(nn.Module):
    """images (batch × RGB × height × width) → features (batch × features)"""

    pooling: str
    mean: Rgb
    std: Rgb


def load_backbone(source: Source, px: int, *, pretrained: bool = True, drop_stages: int = 0) -> Backbone:
    """Build the model for images of `px` pixels a side. No code from its folder is run."""
    with failing_as(f"{source.name} can't be loaded as a timm or transformers image model"):
        config = json.loads((source.folder / CONFIG).read_bytes())
        if "architecture" in config:
            backbone: Backbone = TimmBackbone(source, config, px, pretrained, drop_stages)
        elif drop_stages:
            raise EncoderError(f"Only a timm model's stages can be dropped, and {source.name} is not one.")
        else:
            backbone = TransformersBackbone(source, pretrained)
    return backbone.eval()


class TimmBackbone(Backbone):
    model: Any

    def __init__(
        self, source: Source, config: dict[str, Any], px: int, pretrained: bool, drop_stages: int
    ) -> None:
        import timm
        from timm.layers.mlp import SwiGLUPacked

        super().__init__()
        preset, stored = source.preset, config.get("model_args") or {}
        # Without this file timm would look for a pickle.
        if pretrained and not (source.folder / WEIGHTS).is_file():
            raise EncoderError(f"{source.name} is a timm model, which needs its weights in one {WEIGHTS}.")
        arguments: dict[str, Any] = {"num_classes": 0}
        if config.get("pretrained_cfg", config).get("fixed_input_size") or "img_size" in stored:
            arguments["img_size"] = px
        if stored.get("dynamic_img_size"):
            arguments |= {"img_size": px, "dynamic_img_size": False}
        if preset and preset.swiglu:
            arguments |= {"mlp_layer": SwiGLUPacked, "act_layer": nn.SiLU}
        if preset and preset.layer_scale:
            arguments["init_values"] = preset.layer_scale
        model: Any = timm.create_model(f"local-dir:{source.folder}", pretrained=pretrained, **arguments)
        self.model, own = model, model.pretrained_cfg
        self.mean, self.std = (preset and preset.normalisation) or (own["mean"], own["std"])
        self.drop_stages = drop_stages
        if drop_stages:
            stages = len(model.feature_info)
            if drop_stages >= stages:
                raise EncoderError(f"{source.name} has {stages} stages, so drop {stages - 1} at most.")
            self.pooling = f"mean of stage {stages - drop_stages} of {stages}"
        else:
            self.pooling = preset.pooling if preset else "the model's own"

    def forward(self, images: Tensor) -> Tensor:
        if self.drop_stages:
            (maps,) = self.model.forward_intermediates(
                images, indices=[-1 - self.drop_stages], stop_early=True, intermediates_only=True
            )
            return _pool(maps, "mean")
        if self.pooling == "the model's own":
            return _pool(self.model(images), "class")
        return _pool(self.model.forward_features(images), self.pooling, self.model.num_prefix_tokens)


class TransformersBackbone(Backbone):
    def __init__(self, source: Source, pretrained: bool) -> None:
        super().__init__()
        model = _transformers_model(source, pretrained)
        self.model: Any = getattr(model, "vision_model", model)
        parameters = inspect.signature(self.model.forward).parameters
        if "pixel_values" not in parameters:
            raise EncoderError(f"{source.name} takes no images. Give an image model.")
        self.options = {"interpolate_pos_encoding": True} if "interpolate_pos_encoding" in parameters else {}
        names = [name for name, _ in self.model.named_parameters()]
        has_class_token = any(name.endswith(("cls_token", "class_embedding")) for name in names)
        preset = source.preset
        self.pooling = preset.pooling if preset else "class" if has_class_token else "mean"
        self.mean, self.std = (preset and preset.normalisation) or _normalisation(source)

    def forward(self, images: Tensor) -> Tensor:
        return _pool(self.model(pixel_values=images, **self.options).last_hidden_state, self.pooling)


def _transformers_model(source: Source, pretrained: bool) -> Any:
    from transformers import AutoConfig, AutoModel
    from transformers.utils import logging

    # Its report lists the classifier that is left out on purpose. Missing weights are refused below.
    logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    config = AutoConfig.from_pretrained(source.folder, trust_remote_code=False)
    if not pretrained:
        return AutoModel.from_config(config, trust_remote_code=False, dtype=torch.float32)  # type: ignore[no-untyped-call]
    if getattr(config, "transformers_weights", None):
        raise EncoderError(f"{source.name}'s {CONFIG} points to other weights than {WEIGHTS}.")
    model, report = AutoModel.from_pretrained(
        source.folder,
        config=config,
        use_safetensors=True,
        trust_remote_code=False,
        dtype=torch.float32,
        output_loading_info=True,
    )
    if missing := sorted(key for key in report["missing_keys"] if not key.startswith("pooler.")):
        raise EncoderError(f"{source.name}'s weights lack {missing[0]}, so part of it would be random.")
    return model


def _normalisation(source: Source) -> tuple[Rgb, Rgb]:
    path = source.folder / PREPROCESSING
    settings = json.loads(path.read_bytes()) if path.is_file() else {}
    if not settings.get("do_normalize", True):
        return UNCHANGED
    if "image_mean" not in settings or "image_std" not in settings:
        raise EncoderError(f"{source.name} needs a {PREPROCESSING} that gives image_mean and image_std.")
    return settings["image_mean"], settings["image_std"]


def _pool(output: Tensor, pooling: str, first_patch: int = 1) -> Tensor:
    """Reduce feature maps (batch × features × height × width) or tokens (batch × tokens × features)."""
    if output.ndim == 2:
        return output
    if output.ndim == 4:
        return output.mean((2, 3))
    if pooling == "mean":
        return output.mean(1)
    if pooling == "class":
        return output[:, 0]
    return torch.cat([output[:, 0], output[:, first_patch:].mean(1)], dim=1)
