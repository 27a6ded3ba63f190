"""A worker grades one analysis at a time, shows that it is alive, and takes over from those that are not."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import Event, Thread
from uuid import uuid4

from sqlalchemy.exc import SQLAlchemyError

from gradepanel_service.analyses import running
from gradepanel_service.database.connection import Database
from gradepanel_service.database.outages import cause_of
from gradepanel_service.grading.process import GradingProcess
from gradepanel_service.jobs import heartbeat
from gradepanel_service.jobs.chores import doing_chores, repeat
from gradepanel_service.jobs.queue import JobQueue
from gradepanel_service.jobs.shift import Shift
from gradepanel_service.jobs.watch import BEAT_S, Watch
from gradepanel_service.settings import Settings

log = logging.getLogger(__name__)


@contextmanager
def working(
    settings: Settings, database: Database, queue: JobQueue, grading: GradingProcess, stopping: Event
) -> Iterator[None]:
    """Work in background threads during the block. An unfinished job then goes back to the queue.

    A worker that can grade no more sets `stopping`, and raises the cause as the block ends.
    """
    device = grading.wait_until_ready()
    shift = Shift(uuid4().hex, settings, database, queue, grading, stopping)
    watch, stopped = Watch(shift, device), Event()
    # The first beat comes before the first job, or another worker would take that job over.
    watch.beat()
    with ExitStack() as stack:
        stack.callback(_leave, shift)
        stack.enter_context(queue.consumed_by(shift.worker_id, shift.run))
        stack.enter_context(doing_chores(settings, database, queue))
        rounds = Thread(target=repeat, args=("heartbeat", watch.make_round, BEAT_S, stopped))
        rounds.start()
        stack.callback(rounds.join)
        stack.callback(stopped.set)
        log.info("Worker %s grades on %s", shift.worker_id, device)
        yield
    if shift.breakdown:
        raise shift.breakdown


def _leave(shift: Shift) -> None:
    shift.stopping.set()
    shift.grading.close()
    try:
        running.show_as_queued(shift.database, [shift.worker_id])
        for job, holder in shift.queue.holders().items():
            if holder == shift.worker_id:
                shift.queue.hand_back(job)
        heartbeat.forget(shift.database, [shift.worker_id])
    except SQLAlchemyError as error:
        log.warning("Any unfinished job is left for another worker to take over: %s", cause_of(error))
    log.info("Worker %s has stopped", shift.worker_id)
