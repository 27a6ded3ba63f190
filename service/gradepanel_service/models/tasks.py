"""Keeping each distinct task once."""

import hashlib

from sqlalchemy.orm import Session

from gradepanel.tasks.task import Task
from gradepanel_service.database.connection import upsert
from gradepanel_service.models.tables import StoredTask


def store_task(session: Session, task: Task) -> str:
    sha256 = hashlib.sha256(task.model_dump_json().encode()).hexdigest()
    row = upsert(session, StoredTask).values(sha256=sha256, definition=task.model_dump(mode="json"))
    session.execute(row.on_conflict_do_nothing())
    return sha256
