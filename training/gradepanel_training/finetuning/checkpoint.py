"""What a tuned encoder's folder holds beside its graph, so that tuning can go on from it."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from safetensors.torch import load_file, save_file

from gradepanel.cohorts.patients import TUNED_ON
from gradepanel.embedding.encoder import read_encoder_spec
from gradepanel.errors import EncoderError
from gradepanel.files import sha256_of
from gradepanel.values import Value
from gradepanel_training.encoders.backbones import load_backbone
from gradepanel_training.encoders.export import require_tile_px
from gradepanel_training.encoders.failures import failing_as
from gradepanel_training.encoders.model_files import CONFIG, PREPROCESSING, ModelFiles
from gradepanel_training.encoders.network import TileEncoder
from gradepanel_training.encoders.sources import (
    LIGHT_DENSENET,
    Source,
    exported_folder,
    find_source,
    preset_of,
)
from gradepanel_training.encoders.view import View
from gradepanel_training.exposure import Exposure
from gradepanel_training.finetuning.densenet import LightDenseNet

FOLDER = "checkpoint"
ORIGIN = "origin.json"
WEIGHTS = "tuned.safetensors"


class Origin(Value):
    """The network that tuning first started from, and how it was cut to shape."""

    base: str
    licence: str
    view: View


@dataclass(frozen=True)
class Checkpoint:
    network: TileEncoder
    origin: Origin
    settings: Path | None
    """The folder of the base model's JSON files. The light DenseNet has none."""
    tuned_on: Exposure

    def write(self, encoder_folder: Path) -> str:
        """Write the checkpoint, and return the weights' hash."""
        folder = encoder_folder / FOLDER
        folder.mkdir(parents=True)
        for name in (CONFIG, PREPROCESSING):
            if self.settings and (self.settings / name).is_file():
                shutil.copyfile(self.settings / name, folder / name)
        (folder / ORIGIN).write_text(self.origin.model_dump_json(indent=2) + "\n", encoding="utf-8")
        weights = self.network.backbone.state_dict()
        save_file({name: tensor.contiguous().clone() for name, tensor in weights.items()}, folder / WEIGHTS)
        # safetensors writes a file that only its owner can read.
        shutil.copymode(folder / ORIGIN, folder / WEIGHTS)
        return sha256_of(folder / WEIGHTS)


def open_checkpoint(encoder: str, tile_px: int, view: View) -> Checkpoint:
    """Open the network to tune: an earlier tuning's, a new light DenseNet, or a pretrained model."""
    if folder := exported_folder(encoder):
        return _resumed(folder, tile_px, view)
    if encoder.lower() == LIGHT_DENSENET:
        origin = Origin(base=LIGHT_DENSENET, licence="none (trained from scratch)", view=view)
        return Checkpoint(_network(None, tile_px, view), origin, None, Exposure())
    source = find_source(encoder)
    origin = Origin(base=source.name, licence=source.licence(), view=view)
    return Checkpoint(_network(source, tile_px, view), origin, source.files.folder, Exposure())


def _resumed(folder: Path, tile_px: int, view: View) -> Checkpoint:
    spec, saved = read_encoder_spec(folder), folder / FOLDER
    if not saved.is_dir() or not (folder / TUNED_ON).is_file():
        raise EncoderError(
            f"{folder} is not a whole folder from `gradepanel finetune`, and ONNX can't be tuned. "
            f"Give what it was exported from ({spec.name})."
        )
    require_tile_px(spec, tile_px)
    with failing_as(f"The checkpoint in {folder} can't be loaded"):
        origin = Origin.model_validate_json((saved / ORIGIN).read_bytes())
        if view not in (View(), origin.view):
            raise EncoderError(
                f"{folder} keeps the shape that it was first tuned in ({spec.pooling}). "
                "Leave out the options that set it."
            )
        source = (
            Source(origin.base, ModelFiles(saved), preset_of(origin.base))
            if (saved / CONFIG).is_file()
            else None
        )
        network = _network(source, tile_px, origin.view, pretrained=False)
        network.backbone.load_state_dict(load_file(saved / WEIGHTS))
    return Checkpoint(network, origin, saved, Exposure.read(folder / TUNED_ON))


def _network(source: Source | None, tile_px: int, view: View, *, pretrained: bool = True) -> TileEncoder:
    if source is None and view.drop_stages:
        raise EncoderError(f"{LIGHT_DENSENET} needs all its stages to give 240 features. Drop none.")
    backbone = (
        load_backbone(source, view.crop_px(tile_px), pretrained=pretrained, drop_stages=view.drop_stages)
        if source
        else LightDenseNet()
    )
    return TileEncoder(backbone, tile_px, view)
