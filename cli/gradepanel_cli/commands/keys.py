from typing import Annotated, Literal

import typer

from gradepanel_cli.database import open_service_database

keys = typer.Typer(help="Keys for the HTTP API.", no_args_is_help=True)


@keys.command()
def create(
    name: Annotated[str, typer.Argument(help="The account. Keys of one name and role share their analyses.")],
    role: Annotated[
        Literal["lis", "pathologist", "ops", "monitor", "admin"],
        typer.Option(case_sensitive=False, help="Decides which routes the key may call."),
    ],
    days: Annotated[int, typer.Option(min=0, max=3650, help="Until it expires. 0 is never.")] = 365,
) -> None:
    """Print a new key. Only its hash is kept, so it can't be shown again."""
    from gradepanel_service.auth.audit_log import COMMAND_LINE
    from gradepanel_service.auth.keys.schemas import KeyRequest
    from gradepanel_service.auth.keys.service import issue_key

    asked = KeyRequest(name=name, role=role, days=days or None)
    print(issue_key(open_service_database(create=True), COMMAND_LINE, asked).key)


@keys.command("list")
def list_keys() -> None:
    """Print each key's id, state, expiry, role and account."""
    from gradepanel_service.auth.keys.service import all_keys

    for key in all_keys(open_service_database()):
        expiry = f"until {key.expires_at:%Y-%m-%d}" if key.expires_at else "no expiry"
        print(f"{key.id}  {key.state:7}  {expiry:16}  {key.role:11}  {key.name}")


@keys.command()
def revoke(key_id: Annotated[str, typer.Argument(metavar="ID", help="From `gradepanel keys list`.")]) -> None:
    """Refuse a key from its next request on. The account keeps its analyses."""
    from gradepanel_service.auth.audit_log import COMMAND_LINE
    from gradepanel_service.auth.keys.service import revoke_key

    revoke_key(open_service_database(), COMMAND_LINE, key_id)
    print("Revoked.")
