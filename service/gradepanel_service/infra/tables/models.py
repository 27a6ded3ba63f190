"""The tables of deployed models and their tasks."""

from functools import cached_property
from typing import Any

from sqlalchemy import JSON, String
from sqlalchemy.orm import Mapped, mapped_column

from gradepanel.tasks.task import Task
from gradepanel_service.infra.tables.base import Table


class Deployment(Table):
    """Which folders serve a model. One that was never used has no row, and the folder of its name."""

    __tablename__ = "deployments"

    name: Mapped[str] = mapped_column(String(255), primary_key=True)
    live_folder: Mapped[str] = mapped_column(String(255))
    shadow_folder: Mapped[str | None] = mapped_column(String(255))
    stopped: Mapped[bool]
    earlier: Mapped[list[str]] = mapped_column(JSON)
    """The versions that promotions have replaced, oldest first."""


class StoredTask(Table):
    """A verdict's order of classes and its codes, which must outlast its bundle."""

    __tablename__ = "tasks"

    sha256: Mapped[str] = mapped_column(String(64), primary_key=True)
    definition: Mapped[dict[str, Any]] = mapped_column(JSON)

    @cached_property
    def task(self) -> Task:
        return Task.model_validate(self.definition)
