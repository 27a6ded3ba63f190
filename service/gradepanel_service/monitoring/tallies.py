"""Metrics of the work done, kept in the database.

They are written in the transaction that they count, so they are exact across workers and restarts, and
a scrape reads a few rows however many analyses there are.
"""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, product
from typing import NamedTuple, get_args

from prometheus_client.core import CounterMetricFamily, HistogramMetricFamily, Metric
from sqlalchemy import select
from sqlalchemy.orm import Session

from gradepanel.reasons import RefusalCode
from gradepanel_service.database.connection import upsert
from gradepanel_service.grading.messages import Failure, FailureCode, Graded
from gradepanel_service.monitoring.tables import Tally

Totals = dict[str, dict[str, float]]
"""By labels, then by part."""


def key(*labels: str) -> str:
    return json.dumps(labels)


class Increment(NamedTuple):
    metric: str
    labels: str
    part: str
    value: float


@dataclass(frozen=True)
class Counter:
    name: str
    documentation: str
    labels: tuple[str, ...]

    def increment(self, *labels: str) -> Increment:
        return Increment(self.name, key(*labels), "sum", 1)

    def family(self, totals: Totals, *expected: Sequence[str]) -> Metric:
        """Each label's `expected` values start at 0, or Prometheus would see no rise in their first count."""
        family = CounterMetricFamily(self.name, self.documentation, labels=self.labels)
        zeros = {key(*labels): {"sum": 0.0} for labels in product(*expected)}
        for labels, parts in (zeros | totals).items():
            family.add_metric(json.loads(labels), parts["sum"])
        return family


@dataclass(frozen=True)
class Histogram:
    name: str
    documentation: str
    labels: tuple[str, ...]
    bounds: tuple[float, ...]

    def observation(self, value: float, *labels: str) -> list[Increment]:
        bucket = _bucket(next(bound for bound in self.bounds if value <= bound))
        return [Increment(self.name, key(*labels), *part) for part in (("sum", value), (bucket, 1))]

    def family(self, totals: Totals) -> Metric:
        family = HistogramMetricFamily(self.name, self.documentation, labels=self.labels)
        buckets = [_bucket(bound) for bound in self.bounds]
        for labels, parts in totals.items():
            counts = accumulate(parts.get(bucket, 0) for bucket in buckets)
            family.add_metric(json.loads(labels), list(zip(buckets, counts, strict=True)), parts["sum"])
        return family


def _bucket(bound: float) -> str:
    return "+Inf" if bound == math.inf else str(float(bound))


ANALYSES = Counter("gradepanel_analyses", "Finished analyses", ("model", "outcome"))
FLAGS = Counter("gradepanel_flags", "Reasons for flags; one verdict may have several", ("model", "reason"))
FAILURES = Counter("gradepanel_failures", "Analyses that ended without a verdict", ("code",))
BAGS = Counter("gradepanel_bags", "Bags that were embedded, or reused from disk", ("source",))
STAGE_SECONDS = Histogram(
    "gradepanel_stage_seconds",
    "Time that analyses spent in each stage",
    ("stage",),
    (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000, 3000, math.inf),
)
ENTROPY = Histogram(
    "gradepanel_entropy_nats",
    "Entropy of the graded cases' distributions",
    ("model",),
    (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 1, 1.2, 1.4, 1.6, 2, math.inf),
)


def of_result(model: str, result: Graded | Failure, queued_s: float) -> Iterator[Increment]:
    yield from STAGE_SECONDS.observation(max(queued_s, 0), "queue")
    if isinstance(result, Failure):
        yield ANALYSES.increment(model, "failed")
        yield FAILURES.increment(result.code)
        return
    verdict = result.verdict
    triage = "flagged" if verdict.flagged else "cleared"
    yield ANALYSES.increment(model, triage if verdict.outcome == "graded" else verdict.outcome)
    yield from (FLAGS.increment(model, code) for code in {reason.code for reason in verdict.reasons})
    yield from (BAGS.increment(source) for source in result.bags)
    for stage, seconds in result.stage_seconds.items():
        yield from STAGE_SECONDS.observation(seconds, stage)
    if verdict.entropy is not None:
        yield from ENTROPY.observation(verdict.entropy, model)


def add(session: Session, increments: Iterable[Increment], keep: float = 1) -> None:
    """`keep` is the share of each earlier total that stays."""
    row = upsert(session, Tally)
    statement = row.on_conflict_do_update(
        index_elements=["metric", "labels", "part"], set_={"value": Tally.value * keep + row.excluded.value}
    )
    # Two transactions that lock rows in one order can't deadlock.
    session.connection().execute(statement, [increment._asdict() for increment in sorted(increments)])


def read(session: Session) -> dict[str, Totals]:
    totals: dict[str, Totals] = defaultdict(lambda: defaultdict(dict))
    for metric, labels, part, value in session.execute(
        select(Tally.metric, Tally.labels, Tally.part, Tally.value)
    ):
        totals[metric][labels][part] = value
    return totals


def families(totals: dict[str, Totals], models: Sequence[str]) -> Iterator[Metric]:
    yield ANALYSES.family(totals[ANALYSES.name], models, ("cleared", "flagged", "not_gradable", "failed"))
    yield FLAGS.family(totals[FLAGS.name], models, ("unfamiliar", *get_args(RefusalCode)))
    yield FAILURES.family(totals[FAILURES.name], get_args(FailureCode))
    yield BAGS.family(totals[BAGS.name], ("embedded", "reused"))
    yield from (histogram.family(totals[histogram.name]) for histogram in (STAGE_SECONDS, ENTROPY))
