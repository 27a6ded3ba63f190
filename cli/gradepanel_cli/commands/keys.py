from typing import Annotated, Literal

import typer

keys = typer.Typer(help="Keys for the HTTP API.", no_args_is_help=True)


@keys.command()
def create(
    name: Annotated[str, typer.Argument(help="The account. Keys of one name and role share their analyses.")],
    role: Annotated[Literal["lis", "pathologist", "ops", "admin"], typer.Option(case_sensitive=False)],
) -> None:
    """Print a new key. Only its hash is kept, so it can't be shown again."""
    from gradepanel_service.database.migration import open_database
    from gradepanel_service.keys.issuing import create_key
    from gradepanel_service.settings import load_settings

    print(create_key(open_database(load_settings()), name, role))
