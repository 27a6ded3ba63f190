"""The audit sample as metrics. Workers count it, since that takes longer than a scrape may."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from prometheus_client.core import GaugeMetricFamily, Metric
from sqlalchemy import delete, true

from gradepanel.bundles.bundle import Bundle
from gradepanel.bundles.manifest import read_manifest
from gradepanel.errors import BundleError
from gradepanel_service.infra import tallies
from gradepanel_service.infra.catalog import Catalog, model_of
from gradepanel_service.infra.database import Database, lock
from gradepanel_service.infra.tables.operations import Tally
from gradepanel_service.insights.quality.audit_sample import Counts, bounds, count
from gradepanel_service.insights.quality.panels import VersionVerdicts
from gradepanel_service.insights.quality.queries import latest_drawn, load_cases

AUDIT = "audit"
RECOUNT_S = 30


def recount(database: Database, catalog: Catalog) -> None:
    """Count the audit sample of every version on disk, so that a promotion or a rollback finds it ready."""
    with database.reading() as session:
        stored = tallies.read(session)[AUDIT]
        cases = load_cases(session, latest_drawn(session, true()))
    totals: tallies.Totals = {}
    for folder in catalog.names():
        with suppress(BundleError):
            manifest = read_manifest(catalog.folder / folder)
            if any(counts := count(VersionVerdicts.of(model_of(folder), manifest, cases))):
                totals[tallies.key(model_of(folder), manifest.version)] = counts._asdict()
    if totals != stored:
        with database.writing() as session:
            lock(session, AUDIT)
            session.execute(delete(Tally).filter_by(metric=AUDIT))
            for labels, parts in totals.items():
                tallies.add(session, (tallies.Increment(AUDIT, labels, *part) for part in parts.items()))


def families(totals: tallies.Totals, live: Sequence[Bundle]) -> Iterator[Metric]:
    error, patients, exceeded = (
        GaugeMetricFamily(f"gradepanel_audit_{name}", documentation, labels=["model", *labels])
        for name, documentation, labels in (
            ("error", "The error among cleared cases in the audit sample, and its bound", ["figure"]),
            ("patients", "The patients whom that error is counted on", ["kind"]),
            ("exceeded", "Whether a rate's whole 95% interval lies above its bound", ["rate", "source"]),
        )
    )
    for bundle in live:
        parts = totals.get(tallies.key(bundle.name, bundle.manifest.version), {})
        bound, missed = bounds(bundle.manifest, Counts(**{part: int(value) for part, value in parts.items()}))
        seen = bound.observed
        figures = {"share": seen.share, "low": seen.low, "high": seen.high, "at_most": bound.at_most}
        for figure, value in figures.items():
            if value is not None:
                error.add_metric([bundle.name, figure], value)
        for kind, value in (("cleared", seen.of), ("wrong", seen.count), ("needed", bound.patients_needed)):
            patients.add_metric([bundle.name, kind], value)
        # The counts of missed disease stay out: anyone may scrape, and a step in them tells a case's grade.
        for rate, each in (("cleared_error", bound), ("missed", missed)):
            if each is not None:
                exceeded.add_metric([bundle.name, rate, each.source], each.status == "exceeded")
    yield from (error, patients, exceeded)
