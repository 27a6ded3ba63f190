"""Seeing one job through. A lost database or a full disk is not the slide's fault, so it is waited out."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from threading import Event
from typing import TypeVar

from sqlalchemy.exc import SQLAlchemyError
from structlog.contextvars import bound_contextvars

from gradepanel.errors import GradepanelError
from gradepanel_service.grading.messages import Failure, Order, Progress
from gradepanel_service.grading.process import GradingProcess, Stopping
from gradepanel_service.infra.database import Database
from gradepanel_service.infra.disk_space import has_room_to_grade
from gradepanel_service.infra.file_store import FileStore
from gradepanel_service.infra.job_queue import JobQueue
from gradepanel_service.infra.logs import RepeatFilter
from gradepanel_service.infra.outages import describe_error, is_outage
from gradepanel_service.infra.settings import Settings
from gradepanel_service.worker import steps

RETRY_S = 0.5

T = TypeVar("T")

log = logging.getLogger(__name__)
waits = log.getChild("waits")
waits.addFilter(RepeatFilter())


@dataclass
class JobRunner:
    worker_id: str
    settings: Settings
    database: Database
    queue: JobQueue
    grading: GradingProcess
    stopping: Event
    breakdown: GradepanelError | None = None
    """Why this worker can grade no more."""

    def run(self, analysis_id: str) -> None:
        with bound_contextvars(analysis_id=analysis_id, worker_id=self.worker_id):
            try:
                # A job must not end before its analysis ends or is parked, whoever else may be at work on it.
                if not self._try_job(analysis_id, self.worker_id):
                    while not self._try_job(analysis_id, None):
                        pass
            except Exception:
                log.exception("The job failed")
                # The queue stores and logs an error's text, which may quote a row.
                raise RuntimeError("The job failed. The log has the cause.") from None

    def _try_job(self, analysis_id: str, holder: str | None) -> bool:
        while not has_room_to_grade(self.settings):
            waits.warning("Waiting for room on the disk, or for its volume to return")
            self._pause()
        store = FileStore(self.settings.home)
        order = self._retry_on_outage(
            partial(steps.start_grading, self.database, store, analysis_id, self.worker_id)
        )
        try:
            check_in = partial(self._check_in, analysis_id)
            result = self.grading.grade(order, check_in) if isinstance(order, Order) else order
        except GradepanelError as error:
            # Going on would fail the whole queue, one analysis after another.
            self.breakdown = error
            self.stopping.set()
            raise Stopping from None
        if isinstance(result, Failure) and not has_room_to_grade(self.settings):
            return False
        if result is None:
            return True
        return self._retry_on_outage(
            partial(steps.store_result, self.database, self.queue, analysis_id, result, holder)
        )

    def _check_in(self, analysis_id: str, progress: Progress | None) -> bool:
        try:
            return steps.still_wanted(self.database, analysis_id, progress)
        except SQLAlchemyError:
            # Grading needs no database, which may well be back by the time there is a result.
            return True

    def _retry_on_outage(self, step: Callable[[], T]) -> T:
        while True:
            try:
                return step()
            except SQLAlchemyError as error:
                if not is_outage(error):
                    raise
                waits.warning("Waiting for the database: %s", describe_error(error))
            self._pause()

    def _pause(self) -> None:
        if self.stopping.wait(RETRY_S):
            raise Stopping
