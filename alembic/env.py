"""Runs migrations on the service's connection, or from Alembic's own commands on the configured database."""

from alembic import context
from sqlalchemy import Connection

from gradepanel_service.infra.database import Database
from gradepanel_service.infra.settings import load_settings
from gradepanel_service.infra.tables.all import TABLES
from gradepanel_service.infra.tables.base import Table, UtcTime

OURS = {table.__tablename__ for table in TABLES}


def migrate(connection: Connection) -> None:
    context.configure(
        connection=connection,
        target_metadata=Table.metadata,
        render_as_batch=True,
        render_item=lambda _, item, __: "sa.DateTime(timezone=True)" if isinstance(item, UtcTime) else False,
        # On SQLite the job queue's tables stand beside ours.
        include_name=lambda name, kind, _: kind != "table" or name in OURS,
    )
    with context.begin_transaction():
        context.run_migrations()


if given := context.config.attributes.get("connection"):
    migrate(given)
else:
    context.config.attributes["home"] = (settings := load_settings()).home
    with Database(settings).engine.begin() as own:
        migrate(own)
