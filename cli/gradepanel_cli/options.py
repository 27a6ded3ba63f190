"""Options that mean the same in every command."""

from pathlib import Path
from typing import Annotated

import typer


def _device(name: str) -> str:
    if name in ("auto", "cpu"):  # So that `doctor` can still report a library that does not load.
        return name
    from gradepanel.embedding.device import card_of
    from gradepanel.errors import DeviceError

    try:
        card_of(name)
    except DeviceError as error:
        raise typer.BadParameter(str(error)) from error
    return name


TaskOption = Annotated[
    str,
    typer.Option(
        "--task", help="isup, gleason, barrett, barrett-ind, budding, epithelium, or a TOML task file."
    ),
]
DeviceOption = Annotated[
    str,
    typer.Option(
        "--device",
        envvar="GRADEPANEL_DEVICE",
        metavar="auto|cpu|cuda|cuda:N",
        callback=_device,
        help="cuda fails where auto would use the CPU. cuda:N chooses a card.",
    ),
]
SeedOption = Annotated[int, typer.Option("--seed", min=0, max=2**31 - 1, help="Decides every random choice.")]
SlideMppOption = Annotated[
    float | None, typer.Option("--slide-mpp", help="The scan's µm/px, used in place of what the file says.")
]
FeaturesOption = Annotated[
    Path,
    typer.Option("--features", exists=True, file_okay=False, help="The folder of bags that embed wrote."),
]
ModelOption = Annotated[
    Path, typer.Option("--model", help="A bundle's folder, or a model's name in GRADEPANEL_MODELS.")
]
