"""Refusing weights that don't fill their network exactly. timm and transformers would go on regardless."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from torch import nn
from torch.nn.modules.module import register_module_module_registration_hook

from gradepanel.errors import EncoderError

# No feature passes through these: they come after the tokens or maps that are pooled.
_UNUSED = {"classifier", "fc", "head", "head_dist", "pooler", "visual_projection"}


def require_exact(name: str, missing: Iterable[str], unexpected: Iterable[str]) -> None:
    """Raise unless the weights fill the network exactly.

    `missing` are the network's tensors that the file lacks, and `unexpected` the reverse.
    """
    mend = "Check that config.json belongs to these weights, or download the model again."
    if lacking := sorted(missing):
        raise EncoderError(
            f"{name}'s weights lack {_listed(lacking)} in the shape needed, so part of it would be random. "
            f"{mend}"
        )
    if extra := sorted(key for key in unexpected if not is_unused(key)):
        raise EncoderError(
            f"{name}'s weights hold {_listed(extra)}, for which the network in its config.json has no place, "
            f"so it would run as another network. {mend}"
        )


def is_unused(key: str) -> bool:
    """Return whether a tensor plays no part in embedding.

    That is also true of the token that stands for a hidden patch in pre-training.
    """
    parts = key.split(".")
    return parts[0] in _UNUSED or parts[-1] == "mask_token"


@contextmanager
def collect_mismatches() -> Iterator[tuple[list[str], list[str]]]:
    """Collect the missing and unexpected keys of networks that are built and loaded inside.

    timm does both in one call, renames keys on the way, and keeps torch's report to itself.
    """
    missing: list[str] = []
    unexpected: list[str] = []
    hooks = {}

    def note(module: nn.Module, report: Any) -> None:
        for found, keys in ((missing, report.missing_keys), (unexpected, report.unexpected_keys)):
            found.extend(keys)
            keys.clear()

    def watch(parent: nn.Module, name: str, child: nn.Module) -> None:
        if parent not in hooks:
            hooks[parent] = parent.register_load_state_dict_post_hook(note)  # type: ignore[no-untyped-call]

    try:
        with register_module_module_registration_hook(watch):
            yield missing, unexpected
    finally:
        for hook in hooks.values():
            hook.remove()


def _listed(keys: list[str]) -> str:
    return keys[0] if len(keys) == 1 else f"{keys[0]} and {len(keys) - 1} more"
