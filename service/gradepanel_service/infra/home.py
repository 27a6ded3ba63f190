"""A database belongs with one home. A worker with another would fail every analysis that it took."""

import os
from pathlib import Path

from sqlalchemy import select

from gradepanel.files import renamed_into_place
from gradepanel_service.infra.database import Database, lock
from gradepanel_service.infra.problems import Problem
from gradepanel_service.infra.settings import SetupError
from gradepanel_service.infra.tables.base import new_id
from gradepanel_service.infra.tables.operations import Home

LABEL = "home.id"


def is_reachable(home: Path) -> bool:
    """Whether the home's volume is there. While it is not, its files only seem to be gone."""
    return os.access(home / LABEL, os.R_OK)


def require_reachable(home: Path) -> None:
    if not is_reachable(home):
        detail = "The service's files can't be reached. Try again later."
        raise Problem(503, "home_unavailable", detail, {"Retry-After": "30"})


def require_own_home(database: Database, home: Path) -> None:
    """Refuse a home that is not this database's. The first process to start pairs the two."""
    label = home / LABEL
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
