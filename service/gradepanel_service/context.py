"""The long-lived parts that routes work with."""

from dataclasses import dataclass
from threading import Event
from typing import Annotated, cast

from fastapi import Depends, Request

from gradepanel_service.database.connection import Database
from gradepanel_service.jobs.queue import JobQueue
from gradepanel_service.models.catalog import Catalog
from gradepanel_service.settings import Settings
from gradepanel_service.slides.store import SlideStore


@dataclass(frozen=True)
class Service:
    settings: Settings
    database: Database
    queue: JobQueue
    catalog: Catalog
    store: SlideStore
    stopping: Event


async def _service(request: Request) -> Service:
    return cast(Service, request.app.state.service)


TheService = Annotated[Service, Depends(_service)]
