"""The long-lived parts that routes work with."""

from dataclasses import dataclass
from threading import Event
from typing import Annotated, cast

from fastapi import Depends, Request

from gradepanel_service.infra.catalog import Catalog
from gradepanel_service.infra.database import Database
from gradepanel_service.infra.file_store import FileStore
from gradepanel_service.infra.job_queue import JobQueue
from gradepanel_service.infra.settings import Settings


@dataclass(frozen=True)
class Context:
    settings: Settings
    database: Database
    queue: JobQueue
    catalog: Catalog
    store: FileStore
    stopping: Event


async def _context(request: Request) -> Context:
    return cast(Context, request.app.state.context)


RequestContext = Annotated[Context, Depends(_context)]
