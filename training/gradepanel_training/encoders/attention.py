"""Attention as one ONNX Runtime operator. torch's own export spells it out, with a mask and a NaN guard."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

_ARGUMENTS = ("query", "key", "value", "attn_mask", "dropout_p", "is_causal")


def with_fused_attention(network: nn.Module, example: Tensor) -> nn.Module:
    """Return a network that can only be exported, or `network` itself if any of its attention is masked.

    That is learnt from a real run, since while it is traced, transformers passes masks that hide nothing.
    """
    plain = []

    def note(given: dict[str, Any]) -> Tensor:
        shapes = {given[part].shape for part in ("query", "key", "value")}
        masked = given.get("attn_mask") is not None or given.get("is_causal")
        plain.append(not masked and len(shapes) == 1 and given["query"].ndim == 4)
        return nn.functional.scaled_dot_product_attention(**given)

    with torch.no_grad(), _AttendingBy(note):
        network.eval()(example[:1])
    return _Fused(network) if plain and all(plain) else network


class _Fused(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, tiles: Tensor) -> Any:
        with _AttendingBy(_multi_head):
            return self.network(tiles)


class _AttendingBy(TorchFunctionMode):
    def __init__(self, attend: Callable[[dict[str, Any]], Tensor]) -> None:
        super().__init__()
        self._attend = attend

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Sequence[Any] = (), kwargs: Any = None
    ) -> Any:
        if func is nn.functional.scaled_dot_product_attention:
            return self._attend(dict(zip(_ARGUMENTS, args, strict=False)) | (kwargs or {}))
        return func(*args, **(kwargs or {}))


def _multi_head(given: dict[str, Any]) -> Tensor:
    """Run ONNX Runtime's attention on batch × heads × tokens × width, in and out.

    The transposes cancel against the model's own.
    """
    _, heads, _, width = given["query"].shape
    parts = [given[part].transpose(1, 2).flatten(2) for part in ("query", "key", "value")]
    attended = torch.onnx.ops.symbolic(
        "com.microsoft::MultiHeadAttention",
        parts,
        {"num_heads": heads, "scale": float(given.get("scale") or width**-0.5)},
        dtype=parts[0].dtype,
        shape=parts[0].shape,
        version=1,
    )
    return attended.view(*attended.shape[:2], heads, width).transpose(1, 2)
