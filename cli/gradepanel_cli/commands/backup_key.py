import sys

import typer

from gradepanel_cli.database import open_service_database

backup_key = typer.Typer(help="The key without which no backup can be restored.", no_args_is_help=True)


@backup_key.command()
def show() -> None:
    """Print the key, to be kept away from this machine and from the backups. It is made if there is none."""
    from gradepanel_service.auth.audit_log import COMMAND_LINE, write_audit
    from gradepanel_service.infra.backup_key import own_key
    from gradepanel_service.infra.settings import load_settings

    with open_service_database().writing() as session:
        key = own_key(load_settings().home)
        write_audit(session, COMMAND_LINE, "backup_key.shown", key.id)
    print(key.text, end="")


@backup_key.command()
def confirm() -> None:
    """Check your copy of the key, typed or from a pipe. Until then, each backup and an alert ask for it."""
    from gradepanel_service.auth.audit_log import COMMAND_LINE, write_audit
    from gradepanel_service.infra.backup_key import BackupKey, confirm_copy
    from gradepanel_service.infra.settings import load_settings

    database = open_service_database()
    text = typer.prompt("Your copy of the key", hide_input=True) if sys.stdin.isatty() else sys.stdin.read()
    with database.writing() as session:
        confirm_copy(load_settings().home, copy := BackupKey.parse(text, "Your copy"))
        write_audit(session, COMMAND_LINE, "backup_key.confirmed", copy.id)
    print(f"Your copy of the key {copy.id} is right.")
