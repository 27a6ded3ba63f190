"""Options that mean the same in every command."""

from pathlib import Path
from typing import Annotated, Literal

import typer

TaskOption = Annotated[
    str, typer.Option("--task", help="isup, gleason, barrett, barrett-ind, budding, or a TOML task file.")
]
DeviceOption = Annotated[
    Literal["auto", "cuda", "cpu"],
    typer.Option("--device", envvar="GRADEPANEL_DEVICE", help="cuda fails where auto would use the CPU."),
]
SeedOption = Annotated[int, typer.Option("--seed", min=0, max=2**31 - 1, help="Decides every random choice.")]
SlideMppOption = Annotated[
    float | None, typer.Option("--slide-mpp", help="The scan's µm/px, used in place of what the file says.")
]
FeaturesOption = Annotated[
    Path, typer.Option("--features", exists=True, file_okay=False, help="The folder of bags.")
]
ModelOption = Annotated[
    Path, typer.Option("--model", help="A bundle's folder, or a model's name in GRADEPANEL_MODELS.")
]
