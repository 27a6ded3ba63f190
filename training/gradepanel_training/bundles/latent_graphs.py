"""A Latent Doctor Model's support-set encoder and classifier as ONNX graphs, with every fold side by side.

They are written from the weights, because tracing them would add seconds to each training run. Axes: D folds,
N tiles, F features, H first-layer units, Z latent dimensions, A answers, B cases, K latents.
"""

from collections.abc import Callable, Sequence

import onnx
import torch
from onnx import numpy_helper, parser
from torch import Tensor, nn

from gradepanel_training.networks.ensemble import Standardiser
from gradepanel_training.networks.latent_doctor import LatentDoctor
from gradepanel_training.networks.layers import Perceptron
from gradepanel_training.networks.onnx_export import OPSET

_HEADER = f'<ir_version: 9, opset_import: ["" : {OPSET}]>'


@torch.no_grad()
def support_graph(standardiser: Standardiser, networks: Sequence[LatentDoctor]) -> onnx.ModelProto:
    """Build the graph that takes a bag N × F to the case D × H, and its mark for each answer D × A × Z.

    The posterior's mean is linear in the DeepSet's mean, so it is the mean of a support set's marks.
    """

    def stacked(part: Callable[[LatentDoctor], Tensor]) -> Tensor:
        return torch.stack([part(network) for network in networks])

    dims, encoders = networks[0].latent_dims, [network.support_encoder for network in networks]
    answers = torch.arange(len(encoders[0].answer.get_parameter("0.weight")))
    layers, weights = _later_layers([encoder.shared for encoder in encoders], "pair", "encoded")
    weights |= {
        "centre": standardiser.centre,
        "scale": standardiser.scale,
        "hidden_weight": torch.cat([network.pooling.hidden.weight for network in networks]),
        "hidden_bias": torch.cat([network.pooling.hidden.bias for network in networks]),
        "score": torch.block_diag(*(network.pooling.score for network in networks)),  # type: ignore[no-untyped-call]
        "case_weight": stacked(lambda network: network.classifier.first.weight[0]),
        "case_bias": stacked(lambda network: network.classifier.first.bias[0]),
        "pair_weight": torch.stack([encoder.shared.first.weight[0] for encoder in encoders]),
        "pair_bias": torch.stack([each.shared.first.bias[0] + each.answer(answers) for each in encoders]),
        "mark_weight": stacked(lambda network: network.posterior_from_support.weight[:dims].T),
        "mark_bias": stacked(lambda network: network.posterior_from_support.bias[None, :dims]),
        "second_axis": torch.tensor([1]),
    }
    return _model(
        f"""support (float[N, F] features) => (float[D, H] case, float[D, A, Z] marks) {{
            centred = Sub(features, centre)
            tiles = Div(centred, scale)
            linear = Gemm<transB = 1>(tiles, hidden_weight, hidden_bias)
            hidden = Tanh(linear)
            scores = Gemm<transB = 1>(score, hidden)
            attention = Softmax(scores)
            flat = MatMul(attention, tiles)
            pooled = Unsqueeze(flat, second_axis)
            {_affine("pooled", "case", "first")}
            case = Squeeze(first, second_axis)
            {_affine("pooled", "pair", "pair")}
            {layers}
            {_affine("encoded", "mark", "marks")}
        }}""",
        weights,
    )


@torch.no_grad()
def doctor_graph(networks: Sequence[LatentDoctor]) -> onnx.ModelProto:
    """Build the graph that takes cases D × B × H and latents D × K × Z to probabilities D × B × K × A."""
    layers, weights = _later_layers([network.classifier for network in networks], "joined", "logits")
    origins = [network.upsampling(torch.zeros(1, network.latent_dims)) for network in networks]
    steps = [network.upsampling(torch.eye(network.latent_dims)) for network in networks]
    weights = {name: values[:, None] for name, values in weights.items()} | {
        "latent_weight": torch.stack(steps) - torch.stack(origins),
        "latent_bias": torch.stack(origins),
        "second_axis": torch.tensor([1]),
        "third_axis": torch.tensor([2]),
    }
    return _model(
        f"""doctor (float[D, B, H] cases, float[D, K, Z] latents) => (float[D, B, K, A] opinions) {{
            {_affine("latents", "latent", "upsampled")}
            each_latent = Unsqueeze(upsampled, second_axis)
            each_case = Unsqueeze(cases, third_axis)
            joined = Add(each_case, each_latent)
            {layers}
            opinions = Softmax(logits)
        }}""",
        weights,
    )


def _later_layers(folds: Sequence[Perceptron], source: str, result: str) -> tuple[str, dict[str, Tensor]]:
    """Return `Perceptron.rest` as nodes, and their weights with the folds first."""
    nodes: list[str] = []
    weights: dict[str, Tensor] = {}
    for depth in range(len(folds[0].linears)):
        name = f"layer{depth}"
        gains, shifts = zip(*(_as_affine(fold.norms[depth]) for fold in folds), strict=True)
        weights |= {
            f"{name}_gain": torch.stack(gains)[:, None],
            f"{name}_shift": torch.stack(shifts)[:, None],
            f"{name}_weight": torch.cat([fold.linears[depth].get_parameter("weight") for fold in folds]),
            f"{name}_bias": torch.cat([fold.linears[depth].get_parameter("bias") for fold in folds]),
        }
        nodes += [
            f"{name}_scaled = Mul({source}, {name}_gain)",
            f"{name}_normed = Add({name}_scaled, {name}_shift)",
            f"{name}_active = Relu({name}_normed)",
            _affine(f"{name}_active", name, name),
        ]
        source = name
    return "\n".join([*nodes, f"{result} = Identity({source})"]), weights


def _as_affine(norm: nn.Module) -> tuple[Tensor, Tensor]:
    assert isinstance(norm, nn.BatchNorm1d)
    gain = norm.weight / (norm.get_buffer("running_var") + norm.eps).sqrt()
    return gain, norm.bias - gain * norm.get_buffer("running_mean")


def _affine(source: str, name: str, result: str) -> str:
    return f"{name}_product = MatMul({source}, {name}_weight)\n{result} = Add({name}_product, {name}_bias)"


def _model(graph: str, weights: dict[str, Tensor]) -> onnx.ModelProto:
    model = parser.parse_model(_HEADER + graph)
    model.graph.initializer.extend(
        numpy_helper.from_array(values.detach().contiguous().numpy(), name)
        for name, values in weights.items()
    )
    return model
