"""Starting and stopping the service's processes.

The web and database libraries are imported only once the grading child has been started, so that the two
processes load their libraries side by side.
"""

import signal
import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager
from threading import Event
from time import sleep

from gradepanel_service.grading.process import GradingProcess
from gradepanel_service.monitoring.logs import log_to_stderr
from gradepanel_service.settings import Settings, SetupError


def serve(settings: Settings, host: str, port: int) -> None:
    """Run the API and one worker until SIGINT or SIGTERM."""
    stopping = _start()
    with _bound(host, port) as listener, closing(GradingProcess(settings)) as grading:
        from gradepanel_service.context import Service
        from gradepanel_service.database.migration import open_database
        from gradepanel_service.jobs.queue import JobQueue
        from gradepanel_service.jobs.worker import working
        from gradepanel_service.models.catalog import Catalog
        from gradepanel_service.models.serving import log_models
        from gradepanel_service.server import serve_http
        from gradepanel_service.slides.store import SlideStore

        database = open_database(settings)
        queue, catalog, store = JobQueue(database), Catalog(settings.models), SlideStore(settings.home)
        store.sweep_abandoned_uploads()
        with working(settings, database, queue, grading):
            log_models(database, catalog)
            # Until now a client was refused at once, and not left waiting for a server that may never start.
            with _address_errors(host, port):
                listener.listen()
            serve_http(Service(settings, database, queue, catalog, store, stopping), listener)


def work(settings: Settings) -> None:
    """Run one worker until SIGINT or SIGTERM."""
    stopping = _start()
    with closing(GradingProcess(settings)) as grading:
        from gradepanel_service.database.migration import open_database
        from gradepanel_service.jobs.queue import JobQueue
        from gradepanel_service.jobs.worker import working

        database = open_database(settings)
        with working(settings, database, JobQueue(database), grading):
            # Waiting on the event would hold a lock that the signal handler, in this same thread, needs.
            while not stopping.is_set():
                sleep(0.1)


def _start() -> Event:
    log_to_stderr()
    stopping = Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    return stopping


def _bound(host: str, port: int) -> socket.socket:
    # asyncio turns Nagle's algorithm off only on sockets that name their protocol.
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, proto=socket.IPPROTO_TCP)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    with _address_errors(host, port):
        listener.bind((host, port))
    return listener


@contextmanager
def _address_errors(host: str, port: int) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SetupError(
            f"Can't listen on port {port} of {host}: {error.strerror}. Give another --port or --host."
        ) from error
