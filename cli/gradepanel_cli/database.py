"""The service's database, for the commands that manage it."""

import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gradepanel_service.infra.database import Database


def open_service_database(*, create: bool = False) -> "Database":
    """Open the service's database.

    In a shell that lacks the service's settings, a command must not seem to have reached the service.
    """
    from gradepanel_service.infra.migration import open_database
    from gradepanel_service.infra.settings import SetupError, load_settings

    settings = load_settings()
    new = settings.database_url is None and not settings.sqlite_file.exists()
    advice = "Set GRADEPANEL_HOME, and any GRADEPANEL_DATABASE_URL, as the service has them."
    if new and not create:
        raise SetupError(f"There is no service in {settings.home}. {advice}")
    database = open_database(settings)
    if new:
        print(f"Made a new, empty service in {settings.home}.", file=sys.stderr)
    return database
