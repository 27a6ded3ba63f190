"""A worker grades one analysis at a time, shows that it is alive, and takes over from those that are not."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from threading import Event, Thread
from time import monotonic
from uuid import uuid4

from sqlalchemy.exc import SQLAlchemyError

from gradepanel_service.analyses import running
from gradepanel_service.database.connection import Database
from gradepanel_service.grading.messages import Failure, Order, Progress
from gradepanel_service.grading.process import GradingProcess
from gradepanel_service.jobs import heartbeat
from gradepanel_service.jobs.chores import doing_chores
from gradepanel_service.jobs.queue import JobQueue
from gradepanel_service.settings import Settings
from gradepanel_service.slides.store import SlideStore

BEAT_S = 1.0
GIVEN_UP = Failure(
    code="interrupted", message="Grading was cut short several times and has been given up. Submit it again."
)

log = logging.getLogger(__name__)


@contextmanager
def working(
    settings: Settings, database: Database, queue: JobQueue, grading: GradingProcess
) -> Iterator[None]:
    """Work in background threads during the block. An unfinished job then goes back to the queue."""
    worker_id, store, device = uuid4().hex, SlideStore(settings.home), grading.wait_until_ready()
    stopped = Event()

    def run(analysis_id: str) -> None:
        order = running.start(database, store, analysis_id, worker_id)
        result = grading.grade(order, partial(check_in, analysis_id)) if isinstance(order, Order) else order
        if result is not None:
            running.finish(database, queue, analysis_id, result)

    def check_in(analysis_id: str, progress: Progress | None) -> bool:
        try:
            return running.still_wanted(database, analysis_id, progress)
        except SQLAlchemyError:
            # Grading needs no database, which may well be back by the time there is a result.
            return True

    def keep_watch() -> None:
        trust_from = 0.0
        while not stopped.wait(BEAT_S):
            try:
                heartbeat.beat(database, worker_id, device)
                if monotonic() >= trust_from:
                    take_over(database, queue, settings.worker_silence_s)
            except Exception:
                log.exception("The heartbeat failed, and will be tried again")
                # While the database was away nobody could beat, so the others get time to be heard again.
                trust_from = monotonic() + settings.worker_silence_s

    def leave() -> None:
        grading.close()
        queue.hand_back(worker_id)
        running.show_as_queued(database, [worker_id])
        heartbeat.forget(database, [worker_id])
        log.info("Worker %s has stopped", worker_id)

    # The first beat comes before the first job, or another worker would take that job over.
    heartbeat.beat(database, worker_id, device)
    with ExitStack() as stack:
        stack.callback(leave)
        stack.enter_context(queue.consumed_by(worker_id, run))
        stack.enter_context(doing_chores(settings, database))
        watch = Thread(target=keep_watch, name="heartbeat")
        watch.start()
        stack.callback(watch.join)
        stack.callback(stopped.set)
        log.info("Worker %s grades on %s", worker_id, device)
        yield


def take_over(database: Database, queue: JobQueue, silence_s: float) -> None:
    """Queue dead workers' jobs again, and fail the analyses whose jobs the queue has given up."""
    # In this order, a worker that starts in between is not mistaken for a dead one.
    busy = queue.busy_workers()
    live, silent = heartbeat.roll_call(database, silence_s)
    if dead := busy - {worker.id for worker in live}:
        log.warning("Taking over from silent workers: %s", ", ".join(sorted(dead)))
        running.show_as_queued(database, dead)
        queue.recover(dead)
    if silent:
        heartbeat.forget(database, [worker.id for worker in silent])
    for analysis_id in queue.given_up():
        running.finish(database, queue, analysis_id, GIVEN_UP)
        queue.delete(analysis_id)
