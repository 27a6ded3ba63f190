import sys
from pathlib import Path
from typing import Annotated

import typer


def backup(
    folder: Annotated[Path, typer.Argument(help="A new folder.")],
    previous: Annotated[
        Path | None,
        typer.Option(help="An earlier backup on the same volume. Unchanged files are linked to it."),
    ] = None,
) -> None:
    """Copy the service's records, slides, bags and models, while it runs."""
    from gradepanel_service.backup.backup import back_up
    from gradepanel_service.infra.settings import load_settings

    saved = back_up(load_settings(), folder, previous)
    print(f"Saved {len(saved.contents)} files in {folder}, {saved.linked} of them as links.")
    for name in saved.unsound:
        print(f"Missing or damaged in the home, unless it has just been erased: {name}", file=sys.stderr)
    if saved.unsound:
        raise typer.Exit(3)
