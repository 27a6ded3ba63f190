"""What every worker does besides grading. Each chore is safe to run in several processes at once."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from threading import Event, Thread

from gradepanel_service.database.connection import Database
from gradepanel_service.settings import Settings
from gradepanel_service.slides.discarding import delete_discarded
from gradepanel_service.slides.retention import expire_slides
from gradepanel_service.uploads.keeping import delete_expired_uploads
from gradepanel_service.webhooks.delivery import Courier

HOUR_S = 3600
AFTER_FAILURE_S = 5

log = logging.getLogger(__name__)


@contextmanager
def doing_chores(settings: Settings, database: Database) -> Iterator[None]:
    stopped = Event()
    chores: dict[str, tuple[Callable[[], None], float]] = {
        "webhooks": (Courier(database, settings.webhook_retry_s, stopped).dispatch, 0.25),
        "discards": (partial(delete_discarded, database, settings.home), 10),
        "uploads": (partial(delete_expired_uploads, database, settings), HOUR_S),
    }
    if days := settings.slide_retention_days:
        chores["retention"] = partial(expire_slides, database, days), min(HOUR_S, max(1, days * 24 * HOUR_S))

    def repeat(name: str, chore: Callable[[], None], every_s: float) -> None:
        pause = 0.0
        while not stopped.wait(pause):
            try:
                chore()
                pause = every_s
            except Exception:
                log.exception("The chore of %s failed, and will be tried again", name)
                pause = AFTER_FAILURE_S

    for name, (chore, every_s) in chores.items():
        # Any of them may be cut off at any point, so none delays an exit.
        Thread(target=repeat, args=(name, chore, every_s), name=name, daemon=True).start()
    try:
        yield
    finally:
        stopped.set()
