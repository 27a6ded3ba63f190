"""Accepting an analysis: its files, its rows, its event and its job, all or none."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from gradepanel.bundles.bundle import Bundle
from gradepanel.errors import BundleError
from gradepanel_service.auth.audit_log import write_audit
from gradepanel_service.cases.analyses import schemas
from gradepanel_service.cases.analyses.queries import load_analysis
from gradepanel_service.cases.analyses.views import analysis_view
from gradepanel_service.cases.lifecycle import (
    announce,
    open_review,
    require_not_withdrawn,
    supersede_earlier,
)
from gradepanel_service.grading.messages import view_request
from gradepanel_service.infra import tallies
from gradepanel_service.infra.context import Context
from gradepanel_service.infra.incoming_file import IncomingFile
from gradepanel_service.infra.problems import Problem, invalid
from gradepanel_service.infra.settings import MEGABYTE, Settings
from gradepanel_service.infra.tables.accounts import Account
from gradepanel_service.infra.tables.base import new_id, now
from gradepanel_service.infra.tables.cases import MAX_SLIDES, Analysis, Case, Slide
from gradepanel_service.infra.tables.operations import Upload
from gradepanel_service.intake.submissions.idempotency import Attempt
from gradepanel_service.intake.submissions.identifiers import find_or_create_case, require_no_duplicate
from gradepanel_service.intake.submissions.schemas import CaseFields, Grading, SlideFields
from gradepanel_service.intake.submissions.stains import is_graded
from gradepanel_service.registry.deployments import bundle_for_slides, store_task

MAX_REGION_BYTES = 64 * MEGABYTE


@dataclass(frozen=True)
class ReceivedSlide:
    fields: SlideFields
    file: IncomingFile
    region: IncomingFile | None


@dataclass(frozen=True)
class Received:
    fields: CaseFields
    slides: Sequence[ReceivedSlide]
    request: object
    """What makes a repeat the same request, as JSON."""
    seconds: float
    upload_ids: Sequence[str] = ()


def accept(context: Context, caller: Account, attempt: Attempt, received: Received) -> schemas.Analysis:
    slides = [_slide_row(context.settings, slide) for slide in received.slides]
    if analysis := attempt.replay(context.database, received.request):
        return analysis
    bundle = checked_bundle(context, received.fields)
    with context.database.writing() as session:
        if earlier := attempt.earlier(session, received.request):
            return earlier
        _consume_uploads(session, received.upload_ids)
        case = find_or_create_case(session, caller, received.fields)
        case.slides.extend(slides)
        if len({slide.sha256 for slide in case.slides}) < len(case.slides):
            raise Problem(409, "duplicate_slide", "The case would hold the same slide twice.")
        if len(case.slides) > MAX_SLIDES:
            raise invalid(f"A case has at most {MAX_SLIDES} slides.")
        session.flush()
        require_no_duplicate(session, case, slides)
        if received.fields.case_id is None:
            open_review(session, case, context.settings.audit_share, context.settings.quorum)
        if any(slide.graded for slide in slides):
            own = [slide for slide in case.slides if slide.graded]
        else:
            own = slides
        row = admit(context, session, case, own, received.fields, bundle)
        if own[0].graded and len(slides) < len(case.slides):
            supersede_earlier(session, row)
        attempt.remember(session, received.request, row)
        ids = [slide.id for slide in slides]
        write_audit(session, caller, "analysis.submitted", row.id, model=row.model, slides=ids)
        tallies.add(session, tallies.STAGE_SECONDS.observation(received.seconds, "upload"))
        session.flush()
        # Last before the commit, so that no job is without its file and hardly ever a file without its job.
        for slide in received.slides:
            for file in filter(None, (slide.file, slide.region)):
                context.store.keep(file)
        return analysis_view(row, caller)


def _consume_uploads(session: Session, upload_ids: Sequence[str]) -> None:
    for upload_id in set(upload_ids):
        if session.scalar(delete(Upload).filter_by(id=upload_id).returning(Upload.id)) is None:
            raise Problem(422, "unknown_upload", "upload: Another request has just submitted or deleted it.")


def _slide_row(settings: Settings, slide: ReceivedSlide) -> Slide:
    fields, file, region = slide.fields, slide.file, slide.region
    if fields.sha256 not in (None, file.sha256):
        detail = "sha256: The slide that arrived has another hash. Send it again."
        raise Problem(422, "checksum_mismatch", detail)
    return Slide(
        sha256=file.sha256,
        extension=file.extension,
        size_bytes=file.size_bytes,
        given_mpp=fields.slide_mpp,
        region_sha256=region and region.sha256,
        region_extension=region and region.extension,
        graded=is_graded(fields.stain, settings.graded_stains),
        **fields.model_dump(include={"block", "barcode", "stain"}),
    )


RETRY_AFTER_S = 60


def checked_bundle(context: Context, grading: Grading) -> Bundle:
    bundle = bundle_for_slides(context.database, context.catalog, grading.model)
    if view := view_request(grading.samples, grading.panel):
        try:
            bundle.check_view(view)
        except BundleError as error:
            raise invalid(str(error)) from error
    return bundle


def require_room_in_queue(context: Context, session: Session, priority: str | None) -> None:
    """Urgent work has a limit of its own, so that a routine backlog can't shut it out."""
    waiting = select(func.count()).where(Analysis.status == "queued", Analysis.account_number.is_not(None))
    most = context.settings.max_queue
    if session.scalars(waiting).one() < most:
        return
    if priority != "urgent" or session.scalars(waiting.where(Analysis.priority == "urgent")).one() >= most:
        detail = f"The queue is at its limit of {most}. Send it again later."
        raise Problem(429, "queue_full", detail, {"Retry-After": str(RETRY_AFTER_S)})


def admit(
    context: Context, session: Session, case: Case, slides: Sequence[Slide], grading: Grading, bundle: Bundle
) -> Analysis:
    """A new analysis of `slides`, which are all to be graded or all of other stains."""
    graded = slides[0].graded
    if graded:
        require_room_in_queue(context, session, grading.priority)
    analysis = Analysis(
        id=new_id(),
        account_number=case.account_number,
        case=case,
        slide_ids=[slide.id for slide in slides],
        task_sha256=store_task(session, bundle.manifest.served_task),
        status="queued" if graded else "skipped",
        finished_at=None if graded else now(),
        flagged=True,
        withheld=context.settings.withhold_from_lis and not _was_read(case, slides),
        **grading.model_dump(include=set(Grading.model_fields)),
    )
    session.add(analysis)
    if graded or case.current_analysis_id is None:
        case.current_analysis_id = analysis.id
    announce(session, analysis)
    if graded:
        context.queue.enqueue(session, analysis.id, grading.priority)
    return analysis


def _was_read(case: Case, slides: Sequence[Slide]) -> bool:
    return any(set(read.slide_ids) == {slide.id for slide in slides} for read in case.review.reads)


def rerun(
    context: Context, caller: Account, attempt: Attempt, analysis_id: str, grading: Grading
) -> schemas.Analysis:
    request = analysis_id, grading.model_dump(exclude_defaults=True)
    if analysis := attempt.replay(context.database, request):
        return analysis
    bundle = checked_bundle(context, grading)
    with context.database.writing() as session:
        if earlier := attempt.earlier(session, request):
            return earlier
        case = load_analysis(session, caller, analysis_id).case
        require_not_withdrawn(case)
        if not (slides := [slide for slide in case.slides if slide.graded]):
            raise Problem(409, "nothing_to_grade", "The case's slides are erased, or of other stains.")
        row = admit(context, session, case, slides, grading, bundle)
        attempt.remember(session, request, row)
        write_audit(session, caller, "analysis.rerun", row.id, model=row.model, of=analysis_id)
        return analysis_view(row, caller)
