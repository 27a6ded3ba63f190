"""Changes to a patch that no pathologist's grade depends on."""

import math

import torch
from torch import Tensor
from torch.nn import functional

SHIFT = 0.06
"""The largest shift either way, as a share of the crop's side."""
ZOOM = 0.1
"""The zoom is small, because the size of nuclei and glands bears on a grade."""
STAIN = 0.2
"""How much a channel's optical density varies."""


def augment(tiles: Tensor, crop_px: int) -> Tensor:
    """Change tiles (uint8, batch × px × px × RGB) at random, into colours from 0 to 1 (batch × RGB × crop_px
    × crop_px).
    """
    return _restain(_move_randomly(tiles.permute(0, 3, 1, 2).float() / 255, crop_px))


def _move_randomly(images: Tensor, crop_px: int) -> Tensor:
    """Return the centre of each image, turned by any angle, mirrored or not, and a little
    shifted and zoomed.
    """
    count, crop = len(images), crop_px / images.shape[-1]
    angle = _around_zero(images, count) * math.pi
    scale = crop * (1 + ZOOM * _around_zero(images, count))
    mirror = torch.where(_around_zero(images, count) < 0, -1.0, 1.0)
    x, y = 2 * SHIFT * crop * _around_zero(images, 2, count)
    cos, sin = scale * angle.cos(), scale * angle.sin()
    placement = torch.stack([mirror * cos, -sin, x, mirror * sin, cos, y], dim=1).view(count, 2, 3)
    grid = functional.affine_grid(placement, [count, 3, crop_px, crop_px], align_corners=False)
    return functional.grid_sample(images, grid, padding_mode="reflection", align_corners=False)


def _restain(images: Tensor) -> Tensor:
    """Raise the transmitted light to a power, which scales optical density as more or less stain would."""
    strength = STAIN * _around_zero(images, len(images), 1, 1, 1)
    hue = STAIN / 2 * _around_zero(images, len(images), 3, 1, 1)
    return images.clamp(1 / 255, 1).pow((strength + hue).exp())


def _around_zero(like: Tensor, *shape: int) -> Tensor:
    return torch.rand(shape, device=like.device) * 2 - 1
