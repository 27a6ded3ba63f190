import shutil

import onnx
import onnxruntime
import torch
from tests.support.models import random_tiles, save_timm

from gradepanel.embedding.encoder import Encoder
from gradepanel.embedding.fidelity import relative_distance
from gradepanel_training.encoders.attention import with_fused_attention
from gradepanel_training.encoders.export import export_encoder
from gradepanel_training.encoders.precision.conversion import convert_encoder


def test_a_transformer_is_fused_finishes_only_its_class_token_and_converts(tmp_path):
    stored = {"img_size": 32, "embed_dim": 16, "depth": 2, "num_heads": 2, "init_values": 0.5}
    save_timm(tmp_path / "vit", "vit_tiny_patch16_224", stored)
    export_encoder(str(tmp_path / "vit"), folder := tmp_path / "fp32", 32)

    model, tiles = onnx.load(folder / "encoder.onnx"), random_tiles(16, 32)
    assert [node.op_type for node in model.graph.node].count("MultiHeadAttention") == 2
    hidden = [node.output[0] for node in model.graph.node if node.op_type == "Gelu"]
    model.graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, hidden))
    session = onnxruntime.InferenceSession(model.SerializeToString(), providers=["CPUExecutionProvider"])
    assert [tokens.shape[1] for tokens in session.run(hidden, {"tiles": tiles})] == [5, 1]

    expected = Encoder(folder, "cpu").embed(tiles)
    for precision, limit in (("fp16", 0.005), ("int8", 0.05)):
        convert_encoder(converted := shutil.copytree(folder, tmp_path / precision), precision, tiles)
        assert relative_distance(Encoder(converted).embed(tiles), expected) < limit


def test_masked_attention_is_left_as_it_is():
    class Attention(torch.nn.Module):
        mask = None

        def forward(self, tokens):
            return torch.nn.functional.scaled_dot_product_attention(tokens, tokens, tokens, self.mask)

    network, tokens = Attention(), torch.ones(2, 2, 3, 8)
    assert with_fused_attention(network, tokens) is not network
    network.mask = torch.eye(3, dtype=torch.bool)
    assert with_fused_attention(network, tokens) is network
