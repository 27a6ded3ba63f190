from pathlib import Path
from typing import Annotated

import typer


def restore(folder: Annotated[Path, typer.Argument(help="From `gradepanel backup`.")]) -> None:
    """Fill a new home and an empty database, of either kind, from a backup."""
    from gradepanel_service.backup.restore import restore_from
    from gradepanel_service.infra.settings import load_settings

    print(f"Restored. Unfinished analyses, now queued again: {restore_from(load_settings(), folder)}.")
