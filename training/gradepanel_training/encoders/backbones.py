"""timm and transformers models behind one shape: normalised images in, one vector an image out."""

import inspect
from typing import Any

import torch
from torch import Tensor, nn

from gradepanel.errors import EncoderError
from gradepanel_training.encoders.failures import failing_as
from gradepanel_training.encoders.model_files import CONFIG, PREPROCESSING, WEIGHTS
from gradepanel_training.encoders.presets import Rgb
from gradepanel_training.encoders.sources import Source
from gradepanel_training.encoders.weight_checks import collect_mismatches, is_unused, require_exact


class Backbone(nn.Module):
    """A network from images (batch × RGB × height × width) to features (batch × features)."""

    pooling: str
    mean: Rgb
    std: Rgb


def load_backbone(source: Source, px: int, *, pretrained: bool = True, drop_stages: int = 0) -> Backbone:
    """Build the model for images of `px` pixels a side. No code from its folder is run."""
    with failing_as(f"{source.name} can't be loaded as a timm or transformers image model"):
        if source.files.is_timm:
            backbone: Backbone = TimmBackbone(source, px, pretrained, drop_stages)
        elif drop_stages:
            raise EncoderError(f"Only a timm model's stages can be dropped, and {source.name} is not one.")
        else:
            backbone = TransformersBackbone(source, pretrained)
    return backbone.eval()


class TimmBackbone(Backbone):
    model: Any

    def __init__(self, source: Source, px: int, pretrained: bool, drop_stages: int) -> None:
        super().__init__()
        preset, model = source.preset, _timm_model(source, px, pretrained)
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


def _timm_model(source: Source, px: int, pretrained: bool) -> Any:
    import timm
    from timm.layers.mlp import SwiGLUPacked

    files, preset = source.files, source.preset
    # Without this file timm would look for a pickle.
    if pretrained and not (files.folder / WEIGHTS).is_file():
        raise EncoderError(f"{source.name} is a timm model, which needs its weights in one {WEIGHTS}.")
    stored = files.config.get("model_args") or {}
    arguments: dict[str, Any] = {"num_classes": 0}
    if preset or files.timm_settings.get("fixed_input_size") or "img_size" in stored:
        arguments["img_size"] = px
    if stored.get("dynamic_img_size"):
        arguments |= {"img_size": px, "dynamic_img_size": False}
    if preset:
        # Any start value makes room for the layer scales, which the weights then replace.
        published = {"init_values": 1e-5, "reg_tokens": preset.layout.registers, **preset.arguments}
        arguments |= {name: value for name, value in published.items() if stored.get(name) is None}
        if preset.layout.swiglu:
            arguments |= {"mlp_layer": SwiGLUPacked, "act_layer": nn.SiLU}
    with collect_mismatches() as (missing, unexpected):
        model: Any = timm.create_model(f"local-dir:{files.folder}", pretrained=pretrained, **arguments)
    classifiers = model.pretrained_cfg.get("classifier") or ()
    heads = tuple(f"{name}." for name in ([classifiers] if isinstance(classifiers, str) else classifiers))
    require_exact(source.name, missing, (key for key in unexpected if not key.startswith(heads)))
    # timm would resample it to the size in config.json.
    key = "patch_embed.proj.weight"
    if len(shape := files.shapes.get(key, ())) == 4 and list(model.state_dict()[key].shape) != shape:
        raise EncoderError(f"{source.name}'s weights have another patch size than its {CONFIG} gives.")
    return model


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

    # Its report lists the classifier that is left out on purpose. Other mismatches are refused below.
    logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    config = AutoConfig.from_pretrained(source.files.folder, trust_remote_code=False)
    if not pretrained:
        return AutoModel.from_config(config, trust_remote_code=False, dtype=torch.float32)  # type: ignore[no-untyped-call]
    if getattr(config, "transformers_weights", None):
        raise EncoderError(f"{source.name}'s {CONFIG} points to other weights than {WEIGHTS}.")
    model, report = AutoModel.from_pretrained(
        source.files.folder,
        config=config,
        use_safetensors=True,
        trust_remote_code=False,
        dtype=torch.float32,
        output_loading_info=True,
        ignore_mismatched_sizes=True,
    )
    # A model for a task keeps its backbone under a prefix, so all that lies outside is its head.
    prefix, stored = f"{model.base_model_prefix}.", source.files.shapes
    wrapped = any(key.startswith(prefix) for key in stored) and not hasattr(model, model.base_model_prefix)
    # By their first names, since the report gives keys as transformers has renamed them.
    heads = {key.partition(".")[0] for key in stored if wrapped and not key.startswith(prefix)}
    missing = {*report["missing_keys"], *(key for key, *_ in report["mismatched_keys"])}
    unexpected = (
        key.removeprefix(prefix) for key in report["unexpected_keys"] if key.partition(".")[0] not in heads
    )
    require_exact(source.name, (key for key in missing if not is_unused(key)), unexpected)
    return model


def _normalisation(source: Source) -> tuple[Rgb, Rgb]:
    if stated := source.files.normalisation():
        return stated
    raise EncoderError(
        f"{source.name} needs a {PREPROCESSING} that gives image_mean and image_std. "
        "If it is a preset, say which with --encoder PRESET:FOLDER."
    )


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
