"""Opening the database, and bringing its tables up to date."""

import fcntl
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from gradepanel_service.database.connection import Database
from gradepanel_service.settings import Settings, SetupError

_PACKAGE = Path(__file__).parents[1]
MIGRATIONS = (
    _PACKAGE / "migrations" if (_PACKAGE / "migrations").is_dir() else _PACKAGE.parents[1] / "alembic"
)
"""In the wheel, or else in the checkout of an editable install."""


def open_database(settings: Settings) -> Database:
    database = Database(settings)
    try:
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Processes that start together take turns.
        with (settings.home / "migration.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            with database.engine.begin() as connection:
                if connection.dialect.name == "sqlite":
                    # Python's driver would commit each CREATE alone, and a crash leave half a migration.
                    connection.exec_driver_sql("BEGIN IMMEDIATE")
                command.upgrade(alembic_config(connection), "head")
    except OSError as error:
        raise SetupError(
            f"Can't write in {settings.home}: {error.strerror}. Set GRADEPANEL_HOME to a folder of your own."
        ) from error
    except DBAPIError as error:
        cause = str(error.orig).splitlines()[0]
        raise SetupError(f"Can't open the database {database.engine.url}: {cause}") from error
    except CommandError as error:
        raise SetupError(f"The database is from a newer gradepanel ({error}). Upgrade to use it.") from error
    return database


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    return config
