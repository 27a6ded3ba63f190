"""The whole of an encoder's graph, from a tile's bytes to its features."""

import torch
from torch import Tensor, nn

from gradepanel.errors import EncoderError
from gradepanel_training.encoders.backbones import Backbone
from gradepanel_training.encoders.presets import UNCHANGED
from gradepanel_training.encoders.view import TURNS, View

LEAST_SPREAD = 0.02
"""Keeps standardisation from blowing a blank image's noise up."""


class TileEncoder(nn.Module):
    """A network from tiles (uint8, batch × tile_px × tile_px × RGB) to features (batch × features).

    With `subtiles`, a tile is that many squares a side, each of which the backbone sees alone.
    """

    mean: Tensor
    std: Tensor

    def __init__(self, backbone: Backbone, tile_px: int, view: View, subtiles: int = 1) -> None:
        super().__init__()
        self.backbone, self.tile_px, self.view, self.subtiles = backbone, tile_px, view, subtiles
        self.subtile_px = tile_px // subtiles
        self.crop_px = view.crop_px(self.subtile_px)
        self.normalisation = UNCHANGED if view.standardise else (backbone.mean, backbone.std)
        for name, colour in zip(("mean", "std"), self.normalisation, strict=True):
            # A whole row, since with colours last ONNX Runtime would broadcast three numbers at a time.
            row = torch.tensor(colour).float().view(3, 1, 1).repeat(1, 1, self.crop_px)
            self.register_buffer(name, row, persistent=False)
        if view.shallow_stem:
            pools = [name for name, part in backbone.named_modules() if isinstance(part, nn.MaxPool2d)]
            if not pools:
                raise EncoderError("This encoder has no max pooling, so it has no shallow stem.")
            backbone.set_submodule(pools[0], nn.Identity())

    @property
    def pooling(self) -> str:
        """Describe every step that the spec's other fields leave out, since the recipe must
        tell them apart.
        """
        steps = {
            f"central {self.crop_px} px": self.crop_px < self.subtile_px,
            "each image standardised": self.view.standardise,
            "shallow stem": self.view.shallow_stem,
            self.backbone.pooling: True,
            TURNS: self.view.turns,
            f"{self.subtiles} × {self.subtiles} subtiles averaged": self.subtiles > 1,
        }
        return ", ".join(step for step, taken in steps.items() if taken)

    def forward(self, tiles: Tensor) -> Tensor:
        count, px = self.subtiles, self.subtile_px
        if count == 1:
            return self._encode(tiles)
        features = self._encode(
            tiles.reshape(-1, count, px, count, px * 3).transpose(2, 3).reshape(-1, px, px, 3)
        )
        return features.reshape(-1, count**2, features.shape[1]).mean(1)

    def _encode(self, tiles: Tensor) -> Tensor:
        margin = (self.subtile_px - self.crop_px) // 2
        if margin:
            tiles = tiles[:, margin:-margin, margin:-margin]
        images = self.normalise(tiles.permute(0, 3, 1, 2).float() / 255)
        turned = [images]
        for _ in range(3 * self.view.turns):
            turned.append(turned[-1].transpose(2, 3).flip(2))
        features: Tensor = self.backbone(torch.cat(turned))
        return features.reshape(4, -1, features.shape[1]).mean(0) if self.view.turns else features

    def normalise(self, images: Tensor) -> Tensor:
        """Turn colours between 0 and 1 (batch × RGB × height × width) into the backbone's input."""
        if not self.view.standardise:
            return (images - self.mean) / self.std
        centred = images - images.mean((2, 3), keepdim=True)
        return centred / (centred.square().mean((2, 3), keepdim=True) + LEAST_SPREAD**2).sqrt()
