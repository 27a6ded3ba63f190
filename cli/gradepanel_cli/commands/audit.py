import sys
from datetime import datetime
from typing import Annotated, Literal

import typer

from gradepanel_cli.database import open_service_database

audit = typer.Typer(help="The service's audit log.", no_args_is_help=True)


@audit.command()
def export(
    format: Annotated[Literal["jsonl", "csv"], typer.Option(help="One entry a line.")] = "jsonl",
    after: Annotated[int, typer.Option(min=0, max=2**53, help="The last number of an earlier export.")] = 0,
    since: Annotated[datetime | None, typer.Option(help="In UTC.")] = None,
    subject: Annotated[str | None, typer.Option(help="An id, or a model's name.")] = None,
) -> None:
    """Print the entries, oldest first."""
    from pydantic import ValidationError

    from gradepanel_service.auth.audit.service import Selection, export_entries
    from gradepanel_service.auth.audit_log import COMMAND_LINE
    from gradepanel_service.infra.problems import invalid_fields

    try:
        selection = Selection(format=format, after=after, since=since, subject=subject)
    except ValidationError as error:
        raise invalid_fields(error.errors()) from error
    sys.stdout.writelines(export_entries(open_service_database(), COMMAND_LINE, selection))
