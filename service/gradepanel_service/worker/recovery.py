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
    def __init__(self, shift: JobRunner, device: str) -> None:
        self._shift, self._device = shift, device
        self._silence_s = shift.settings.worker_silence_s
        self._heard_at, self._trust_from = monotonic(), 0.0
        self._dropped_since: dict[str, float] = {}

    def beat(self) -> None:
        heartbeats.record_heartbeat(self._shift.database, self._shift.worker_id, self._device)
        if monotonic() - self._heard_at > self._silence_s - BEAT_S:
            # What kept this worker from the database may have kept all, so they get time to be heard again.
            self._trust_from = monotonic() + self._silence_s
        self._heard_at = monotonic()

    def make_round(self) -> None:
        self.beat()
        if monotonic() < self._trust_from:
            return
        shift = self._shift
        # Read before the roll call, so that a worker that starts in between is not taken for a dead one.
        holders = shift.queue.holders()
        self._take_over(set(holders.values()))
        self._hand_back_dropped({job for job, holder in holders.items() if holder == shift.worker_id})
        for analysis_id in shift.queue.given_up():
            steps.finish(shift.database, shift.queue, analysis_id, GIVEN_UP)
            shift.queue.delete([analysis_id])

    def _take_over(self, busy: set[str]) -> None:
        database = self._shift.database
        live, silent = heartbeats.live_and_silent_workers(database, self._silence_s)
        if dead := busy - {worker.id for worker in live}:
            log.warning("Taking over from silent workers: %s", ", ".join(sorted(dead)))
            steps.requeue_running(database, dead)
            self._shift.queue.recover(dead)
        if silent:
            heartbeats.delete_workers(database, [worker.id for worker in silent])

    def _hand_back_dropped(self, own: set[str]) -> None:
        """If the database fails just after the queue has given this worker a job, the job is never started.
        Nobody else would take it, since its worker lives.
        """
        idle = own - self._shift.queue.in_hand
        self._dropped_since = {job: self._dropped_since.get(job, monotonic()) for job in idle}
        for job, since in self._dropped_since.items():
            if monotonic() - since > self._silence_s:
                log.warning("Analysis %s was dropped, and goes back to the queue", job)
                self._shift.queue.hand_back(job)
