import pytest
import torch
import transformers
from tests.support.models import (
    edit_config,
    edit_weights,
    save_preprocessing,
    save_small_resnet,
    save_timm,
    save_transformers,
)
from tests.support.presets import IMAGENET, SMALL, TRANSFORMERS

from gradepanel.errors import EncoderError
from gradepanel_training.encoders.backbones import load_backbone
from gradepanel_training.encoders.export import export_encoder
from gradepanel_training.encoders.sources import find_source

IMAGES = torch.linspace(-1, 1, 3 * 32 * 32).reshape(1, 3, 32, 32)
VIT = TRANSFORMERS | {"image_size": 32, "patch_size": 16}


def features_of(folder):
    return load_backbone(find_source(str(folder)), 32)(IMAGES)


@pytest.fixture(params=["timm resnet", "timm vit", "timm vit with no head", "transformers"])
def model(request, tmp_path):
    """A folder, and the name of one of its tensors."""
    folder = tmp_path / "model"
    if request.param == "timm resnet":
        save_small_resnet(folder)
        return folder, "layer2.0.bn1.running_var"
    if request.param == "transformers":
        save_transformers(folder, transformers.Dinov2Config(**VIT))
        save_preprocessing(folder, **IMAGENET)
        return folder, "layernorm.bias"
    classes = 0 if "no head" in request.param else 1000
    save_timm(
        folder, "vit_tiny_patch16_224", SMALL | {"img_size": 32, "num_classes": classes}, num_classes=classes
    )
    return folder, "blocks.0.attn.proj.weight"


def test_a_missing_tensor_is_refused_by_name(model):
    folder, key = model
    edit_weights(folder, lambda weights: weights.pop(key))
    with pytest.raises(EncoderError, match=f"lack {key}.*random"):
        features_of(folder)


def test_a_tensor_of_another_shape_is_refused_by_name(model):
    folder, key = model
    edit_weights(folder, lambda weights: weights.update({key: torch.ones(3)}))
    with pytest.raises(EncoderError, match=key):
        features_of(folder)


def test_a_tensor_that_the_network_has_no_place_for_is_refused(model):
    edit_weights(
        model[0], lambda weights: weights.update({"embeddings.register_tokens": torch.ones(1, 4, 24)})
    )
    with pytest.raises(EncoderError, match=r"register_tokens.*another network"):
        features_of(model[0])


def test_heads_that_are_never_run_may_come_and_go(model):
    folder, _ = model
    expected = features_of(folder)

    def swap_heads(weights):
        for name in [name for name in weights if name.startswith(("head.", "fc."))]:
            del weights[name]
        weights |= {
            name: torch.ones(2, 24) for name in ("classifier.weight", "pooler.dense.weight", "head.weight")
        }

    edit_weights(folder, swap_heads)
    assert torch.equal(features_of(folder), expected)


def test_a_model_that_names_its_own_code_is_refused_though_its_type_is_known(model):
    edit_config(model[0], auto_map={"AutoModel": "modeling_dinov2.Dinov2ModelWithRegisters"})
    with pytest.raises(EncoderError, match=r"custom code \(auto_map"):
        features_of(model[0])


@pytest.mark.parametrize(
    ("kind", "inside"),
    [
        ("ViTForImageClassification", "vit"),
        ("ViTForMaskedImageModeling", "vit"),
        ("ViTMAEForPreTraining", "vit"),
        ("DeiTForImageClassificationWithTeacher", "deit"),
        ("CLIPVisionModelWithProjection", "vision_model"),
    ],
)
def test_a_model_for_a_task_gives_its_backbones_features(kind, inside, tmp_path):
    build = getattr(transformers, kind)
    decoder = {"mask_ratio": 0.0, "decoder_num_hidden_layers": 1} if "MAE" in kind else {}
    whole = build(build.config_class(**VIT, **decoder, intermediate_size=8)).eval()
    whole.save_pretrained(tmp_path)
    save_preprocessing(tmp_path, **IMAGENET)
    torch.testing.assert_close(features_of(tmp_path), getattr(whole, inside)(IMAGES).last_hidden_state[:, 0])

    edit_weights(tmp_path, lambda weights: weights.update({f"{inside}.adapter.weight": torch.ones(2)}))
    with pytest.raises(EncoderError, match="adapter"):
        features_of(tmp_path)


def test_a_patch_embedding_is_not_resampled_to_fit_a_wrong_config(tmp_path):
    stored = SMALL | {"img_size": 32}
    save_timm(tmp_path / "model", "vit_tiny_patch16_224", stored, {"patch_size": 8})
    with pytest.raises(EncoderError, match="another patch size"):
        features_of(tmp_path / "model")


@pytest.mark.parametrize(
    ("name", "spoil", "message"),
    [
        ("model.safetensors", lambda stored: stored[:-100], "is damaged or incomplete"),
        ("model.safetensors", lambda _: b"version https://git-lfs.github.com/spec/v1\n", "is only a Git LFS"),
        ("config.json", lambda stored: stored[:-1], "is damaged or incomplete"),
    ],
)
def test_a_bad_download_is_refused_by_its_files_name(name, spoil, message, tmp_path):
    save_small_resnet(folder := tmp_path / "model")
    (folder / name).write_bytes(spoil((folder / name).read_bytes()))
    with pytest.raises(EncoderError, match=f"{name} {message}"):
        features_of(folder)


def test_weights_that_are_not_numbers_are_refused(tmp_path):
    save_small_resnet(folder := tmp_path / "model")
    edit_weights(folder, lambda weights: weights["bn1.bias"].fill_(torch.nan))
    with pytest.raises(EncoderError, match="not finite"):
        export_encoder(str(folder), tmp_path / "out", 32)
