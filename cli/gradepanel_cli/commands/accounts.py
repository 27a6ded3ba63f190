import sys
from typing import Annotated, Literal

import typer

from gradepanel_cli.database import open_service_database

accounts = typer.Typer(help="Personal accounts for the review desk.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="The name to sign in with.")]
WhichRole = Annotated[
    Literal["lis", "pathologist", "ops", "monitor", "admin"] | None,
    typer.Option(case_sensitive=False, help="Needed only if accounts share the name."),
]
AskPassword = Annotated[
    bool, typer.Option("--ask-password", help="Ask for the password, or read it from a pipe, and make none.")
]


@accounts.command()
def create(
    name: Name,
    role: Annotated[
        Literal["pathologist", "admin"],
        typer.Option(case_sensitive=False, help="An admin also manages the service."),
    ] = "pathologist",
    ask_password: AskPassword = False,
) -> None:
    """Make an account, and print a random password. Only its hash is kept, so it can't be shown again."""
    from gradepanel_service.auth.accounts.service import create_account

    account = create_account(open_service_database(create=True), name, role, _password(ask_password))
    print(account.password or "Created.")


@accounts.command("list")
def list_accounts() -> None:
    """Print each account's state, whether it can sign in, its role and its name."""
    from gradepanel_service.auth.accounts.service import all_accounts

    for each in all_accounts(open_service_database()):
        state, way = (
            "disabled" if each.disabled else "enabled",
            "password" if each.has_password else "keys only",
        )
        print(f"{state:8}  {way:9}  {each.role:11}  {each.name}")


@accounts.command()
def reset(name: Name, role: WhichRole = None, ask_password: AskPassword = False) -> None:
    """Print a new random password, end the account's sessions, and forget its failed attempts."""
    from gradepanel_service.auth.accounts.service import account_id_by_name, reset_password
    from gradepanel_service.auth.audit_log import COMMAND_LINE

    account_id = account_id_by_name(database := open_service_database(), name, role)
    print(reset_password(database, COMMAND_LINE, account_id, _password(ask_password)).password or "Reset.")


@accounts.command()
def disable(name: Name, role: WhichRole = None) -> None:
    """End the account's sessions, and refuse its password and its keys. Its reads and analyses stay."""
    _set_disabled(name, role, True)
    print("Disabled.")


@accounts.command()
def enable(name: Name, role: WhichRole = None) -> None:
    """Accept the account's password and its keys again."""
    _set_disabled(name, role, False)
    print("Enabled.")


def _set_disabled(name: str, role: str | None, disabled: bool) -> None:
    from gradepanel_service.auth.accounts.service import account_id_by_name, set_disabled
    from gradepanel_service.auth.audit_log import COMMAND_LINE

    set_disabled(
        database := open_service_database(), COMMAND_LINE, account_id_by_name(database, name, role), disabled
    )


def _password(ask: bool) -> str | None:
    """Read a password, never from an argument, which other users of the machine and the shell's history would
    see.
    """
    if not ask:
        return None
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    return sys.stdin.readline().rstrip("\r\n")
