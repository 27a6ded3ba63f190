"""Each preset on a shrunken random copy of its architecture, against the steps in its model card."""

import numpy as np
import pytest
import torch
from tests.support.models import normalised, random_tiles, save_timm, save_transformers
from timm.layers import SwiGLUPacked
from transformers import Dinov2Config, ViTConfig

from gradepanel.embedding.encoder import Encoder
from gradepanel_training.encoders.export import export_encoder
from gradepanel_training.encoders.presets import PRESETS

PX = 56
IMAGENET = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
TIMM = {"img_size": PX, "embed_dim": 24, "depth": 1, "num_heads": 2, "num_classes": 0}
TOKENS = {"reg_tokens": 4, "init_values": 1e-5, "global_pool": "", "dynamic_img_size": True}
SWIGLU = {"mlp_layer": SwiGLUPacked, "act_layer": torch.nn.SiLU}
TRANSFORMERS = {"hidden_size": 24, "num_hidden_layers": 1, "num_attention_heads": 2}


def virchow2(folder, tiles):
    model = save_timm(folder, "vit_huge_patch14_224", TIMM | TOKENS | {"mlp_ratio": 5.3375}, SWIGLU)
    tokens = model(normalised(tiles, *IMAGENET))
    return torch.cat([tokens[:, 0], tokens[:, 5:].mean(1)], 1)


def midnight(folder, tiles):
    model = save_transformers(folder, Dinov2Config(image_size=98, use_swiglu_ffn=True, **TRANSFORMERS))
    tokens = model(normalised(tiles, 0.5, 0.5)).last_hidden_state
    return torch.cat([tokens[:, 0], tokens[:, 1:].mean(1)], 1)


def h_optimus_0(folder, tiles):
    model = save_timm(folder, "vit_giant_patch14_reg4_dinov2", TIMM, {"init_values": 1e-5})
    return model(normalised(tiles, (0.707223, 0.578729, 0.703617), (0.211883, 0.230117, 0.177517)))


def h0_mini(folder, tiles):
    own = {"mean": (0.7, 0.6, 0.5), "std": (0.2, 0.3, 0.1)}
    model = save_timm(folder, "vit_base_patch14_reg4_dinov2", TIMM | TOKENS, SWIGLU, **own)
    return model(normalised(tiles, **own))[:, 0]


def phikon(folder, tiles):
    config = ViTConfig(image_size=PX, patch_size=8, intermediate_size=32, **TRANSFORMERS)
    model = save_transformers(folder, config, add_pooling_layer=False)
    return model(normalised(tiles, *IMAGENET)).last_hidden_state[:, 0]


@pytest.mark.parametrize("preset", PRESETS, ids=lambda preset: preset.name)
def test_a_preset_gives_the_features_that_its_model_card_describes(preset, tmp_path):
    tiles, folder = random_tiles(3, PX), tmp_path / preset.hub_id
    with torch.no_grad():
        expected = globals()[preset.name.replace("-", "_")](folder, tiles)

    spec = export_encoder(str(folder), tmp_path / "out", PX)

    np.testing.assert_allclose(Encoder(tmp_path / "out", "cpu").embed(tiles), expected, atol=1e-4)
    assert (spec.licence, spec.pooling) == (preset.licence, preset.pooling)
