"""All the figures for one caller. The API and the page both start here."""

from collections.abc import Sequence

from sqlalchemy import and_, select
from sqlalchemy.orm import Session

from gradepanel.bundles.bundle import Bundle
from gradepanel_service.cases.rules.blinding import is_blind
from gradepanel_service.infra.context import Context
from gradepanel_service.infra.tables.accounts import Account
from gradepanel_service.infra.tables.reviews import Review
from gradepanel_service.insights.quality import audit_sample, schemas, shadow, workload
from gradepanel_service.insights.quality.agreement import agreement
from gradepanel_service.insights.quality.panels import Panels, ReadCase, VersionVerdicts, scale_of
from gradepanel_service.insights.quality.queries import latest_drawn, latest_read, load_cases
from gradepanel_service.insights.quality.readers import against_colleagues
from gradepanel_service.registry.deployments import deployment_of, live_bundles


def measure_quality(context: Context, caller: Account) -> schemas.Quality:
    live, _ = live_bundles(context.database, context.catalog)
    with context.database.reading() as session:
        visible = ~and_(is_blind(caller, Review))
        read = [case for case in load_cases(session, latest_read(session, visible)) if case.reads]
        drawn = load_cases(session, latest_drawn(session, visible))
        return schemas.Quality(
            scope="revealed" if caller.role == "pathologist" else "site",
            backlog=workload.backlog(session, caller),
            turnaround=workload.turnaround(session),
            models=[_model(context, session, bundle, read, drawn) for bundle in live],
            readers=_readers(session, caller, read),
        )


def _model(
    context: Context, session: Session, live: Bundle, read: Sequence[ReadCase], drawn: Sequence[ReadCase]
) -> schemas.ModelQuality:
    folder = deployment_of(session, live.name).shadow_folder
    shadows, _ = context.catalog.load_each([folder] if folder else [])
    return schemas.ModelQuality(
        model=live.identity,
        classes=list(live.manifest.task.classes),
        audit=audit_sample.findings(VersionVerdicts.of(live.name, live.manifest, drawn)),
        agreement=agreement(VersionVerdicts.of(live.name, live.manifest, read)),
        shadow=shadow.compare(session, live, shadows[0], read) if shadows else None,
    )


def _readers(session: Session, caller: Account, read: Sequence[ReadCase]) -> list[schemas.ReaderQuality]:
    names = dict(session.execute(select(Account.number, Account.name)).all())
    newest_tasks = {scale_of(case.task): case.task for case in reversed(read)}.values()
    rows = (row for task in newest_tasks for row in against_colleagues(Panels.of(task, read), names, caller))
    return sorted(rows, key=lambda row: (row.task, row.reader.casefold()))
