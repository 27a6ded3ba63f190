"""The state of the whole service, read afresh for each scrape, and so the same from every API process."""

import logging
import shutil
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime

from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from sqlalchemy import func, select
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from gradepanel_service.infra import tallies
from gradepanel_service.infra.context import Context
from gradepanel_service.infra.heartbeats import live_and_silent_workers
from gradepanel_service.infra.outages import describe_error, is_outage
from gradepanel_service.infra.tables.base import now
from gradepanel_service.infra.tables.cases import UNFINISHED, Analysis
from gradepanel_service.infra.tables.events import Delivery, Event
from gradepanel_service.monitoring import audit_sample, drift
from gradepanel_service.monitoring.outcomes import families
from gradepanel_service.registry.deployments import live_bundles

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ServiceMetrics(Collector):
    context: Context

    def collect(self) -> Iterator[Metric]:
        disk, reserve = (
            shutil.disk_usage(self.context.settings.home),
            self.context.settings.disk_reserve_bytes,
        )
        sizes = {"total": disk.total, "free": disk.free, "reserve": reserve}
        yield _gauge("gradepanel_disk_bytes", "The home's volume", "kind", sizes)
        try:
            stored = list(self._stored())
        except SQLAlchemyError as error:
            if not is_outage(error):
                raise
            # A scrape that failed would look like a dead API, and hide the metrics that say why.
            log.error("The database failed: %s", describe_error(error))
            stored = []
        yield GaugeMetricFamily("gradepanel_database_up", "Whether the database answers", int(bool(stored)))
        yield from stored

    def _stored(self) -> Iterator[Metric]:
        database = self.context.database
        usable, damaged = live_bundles(database, self.context.catalog)
        states = {"usable": len(usable), "damaged": len(damaged)}
        yield _gauge("gradepanel_models", "Bundles in the models folder", "state", states)

        live, _ = live_and_silent_workers(database, self.context.settings.worker_silence_s)
        devices = {"cpu": 0, "cuda": 0} | Counter(worker.device for worker in live)
        yield _gauge("gradepanel_workers", "Live workers", "device", devices)

        with database.reading() as session:
            totals = tallies.read(session)
            yield from _queue(session)
            yield from _webhooks(session)
        yield from families(totals, [bundle.name for bundle in usable])
        yield from drift.families(totals[drift.RECENT], usable)
        yield from audit_sample.families(totals[audit_sample.AUDIT], usable)


def _queue(session: Session) -> Iterator[Metric]:
    unfinished = session.execute(
        select(Analysis.status, func.count(), func.min(Analysis.created_at))
        .where(Analysis.status.in_(UNFINISHED), Analysis.shadow_of.is_(None))
        .group_by(Analysis.status)
    ).all()
    counts: dict[str, int] = dict.fromkeys(UNFINISHED, 0)
    counts.update({status: count for status, count, _ in unfinished})
    yield _gauge("gradepanel_queue_analyses", "Unfinished analyses", "status", counts)
    oldest = min((created_at for _, _, created_at in unfinished), default=None)
    yield _age("gradepanel_queue_oldest_seconds", "Age of the oldest unfinished analysis", oldest)


def _webhooks(session: Session) -> Iterator[Metric]:
    first_pending = func.min(Delivery.event_number).filter(Delivery.due_at.is_not(None))
    owed, pending, first = session.execute(
        select(func.count(), func.count(Delivery.due_at), first_pending)
    ).one()
    states = {"pending": pending, "given_up": owed - pending}
    yield _gauge("gradepanel_webhook_deliveries", "Events that endpoints are owed", "state", states)
    oldest = session.scalar(select(Event.timestamp).filter_by(number=first)) if first else None
    yield _age("gradepanel_webhook_oldest_seconds", "Age of the oldest event that is pending", oldest)


def _age(name: str, documentation: str, since: datetime | None) -> Metric:
    return GaugeMetricFamily(name, documentation, max((now() - since).total_seconds(), 0) if since else 0)


def _gauge(name: str, documentation: str, label: str, values: Mapping[str, int]) -> Metric:
    family = GaugeMetricFamily(name, documentation, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
