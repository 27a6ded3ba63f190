"""A database belongs with one home. A worker with another would fail every analysis that it took."""

from pathlib import Path

from sqlalchemy import select

from gradepanel.files import renamed_into_place
from gradepanel_service.infra.database import Database, lock
from gradepanel_service.infra.settings import SetupError
from gradepanel_service.infra.tables.base import new_id
from gradepanel_service.infra.tables.operations import Home


def require_own_home(database: Database, home: Path) -> None:
    """Refuse a home that is not this database's. The first process to start pairs the two."""
    label = home / "home.id"
    with database.reading() as session:
        paired = session.scalar(select(Home.id))
    if paired is None:
        with database.writing() as session:
            lock(session, "home")
            if (paired := session.scalar(select(Home.id))) is None:
                if not label.exists():
                    with renamed_into_place(label) as draft:
                        draft.write_text(new_id())
                session.add(Home(id=(paired := label.read_text().strip())))
    if not label.exists() or label.read_text().strip() != paired:
        raise SetupError(
            f"{home} is not this database's home, whose file home.id reads {paired}. "
            "Set GRADEPANEL_HOME to the folder that the service's other processes use."
        )
