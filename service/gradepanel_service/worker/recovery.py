"""Showing that a worker is alive, and seeing that no job is left with nobody to do it."""

import logging
from time import monotonic

from gradepanel_service.grading.messages import Failure
from gradepanel_service.infra import heartbeats
from gradepanel_service.worker import steps
from gradepanel_service.worker.job_runner import JobRunner

BEAT_S = 1.0
GIVEN_UP = Failure(
    code="interrupted", message="Grading was cut short several times and has been given up. Submit it again."
)

log = logging.getLogger(__name__)


class Recovery:
    def __init__(self, runner: JobRunner, device: str) -> None:
        self._runner, self._device = runner, device
        self._silence_s = runner.settings.worker_silence_s
        self._heard_at, self._trust_from = monotonic(), 0.0
        self._dropped_since: dict[str, float] = {}

    def send_heartbeat(self) -> None:
        heartbeats.record_heartbeat(self._runner.database, self._runner.worker_id, self._device)
        if monotonic() - self._heard_at > self._silence_s - BEAT_S:
            # What kept this worker from the database may have kept all, so they get time to be heard again.
            self._trust_from = monotonic() + self._silence_s
        self._heard_at = monotonic()

    def check_workers(self) -> None:
        self.send_heartbeat()
        if monotonic() < self._trust_from:
            return
        runner = self._runner
        # Read before the heartbeats, so that a worker that starts in between is not taken for a dead one.
        holders = runner.queue.holders()
        self._take_over(set(holders.values()))
        self._hand_back_dropped({job for job, holder in holders.items() if holder == runner.worker_id})
        for analysis_id in runner.queue.given_up():
            steps.store_result(runner.database, runner.queue, analysis_id, GIVEN_UP)
            runner.queue.delete([analysis_id])

    def _take_over(self, busy: set[str]) -> None:
        database = self._runner.database
        live, silent = heartbeats.live_and_silent_workers(database, self._silence_s)
        if dead := busy - {worker.id for worker in live}:
            log.warning("Taking over from silent workers: %s", ", ".join(sorted(dead)))
            steps.requeue_running(database, dead)
            self._runner.queue.recover(dead)
        if silent:
            heartbeats.delete_workers(database, [worker.id for worker in silent])

    def _hand_back_dropped(self, own: set[str]) -> None:
        """Queue again a job that this worker got just as the database failed, and so never started.

        Nobody else would take it, since its worker lives.
        """
        idle = own - self._runner.queue.in_hand
        self._dropped_since = {job: self._dropped_since.get(job, monotonic()) for job in idle}
        for job, since in self._dropped_since.items():
            if monotonic() - since > self._silence_s:
                log.warning("Analysis %s was dropped, and goes back to the queue", job)
                self._runner.queue.hand_back(job)
