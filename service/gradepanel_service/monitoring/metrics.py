"""The state of the whole service, read afresh for each scrape."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from sqlalchemy import func, select

from gradepanel_service.analyses.tables import UNFINISHED, Analysis
from gradepanel_service.context import Service
from gradepanel_service.database.base import now
from gradepanel_service.jobs.heartbeat import roll_call
from gradepanel_service.models.serving import on_offer
from gradepanel_service.monitoring import tallies


@dataclass(frozen=True)
class ServiceMetrics(Collector):
    service: Service

    def collect(self) -> Iterator[Metric]:
        with self.service.database.transaction() as session:
            totals = tallies.families(session)
            unfinished = session.execute(
                select(Analysis.status, func.count(), func.min(Analysis.created_at))
                .where(Analysis.status.in_(UNFINISHED), Analysis.shadow_of.is_(None))
                .group_by(Analysis.status)
            ).all()
        yield from totals

        counts: dict[str, int] = dict.fromkeys(UNFINISHED, 0)
        counts.update({status: count for status, count, _ in unfinished})
        yield _gauge("gradepanel_queue_analyses", "Unfinished analyses", "status", counts)
        age_s = max(((now() - oldest).total_seconds() for _, _, oldest in unfinished), default=0)
        yield GaugeMetricFamily(
            "gradepanel_queue_oldest_seconds", "Age of the oldest unfinished analysis", age_s
        )

        live, _ = roll_call(self.service.database, self.service.settings.worker_silence_s)
        devices = {"cpu": 0, "cuda": 0} | Counter(worker.device for worker in live)
        yield _gauge("gradepanel_workers", "Live workers", "device", devices)

        usable, damaged = on_offer(self.service.database, self.service.catalog)
        states = {"usable": len(usable), "damaged": len(damaged)}
        yield _gauge("gradepanel_models", "Bundles in the models folder", "state", states)


def _gauge(name: str, documentation: str, label: str, values: Mapping[str, int]) -> Metric:
    family = GaugeMetricFamily(name, documentation, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
