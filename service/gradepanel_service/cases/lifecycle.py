"""Telling a case's owner of a change."""

from collections.abc import Sequence
from secrets import SystemRandom

from sqlalchemy import exists, select, update
from sqlalchemy.orm import Session

from gradepanel_service.auth.audit_log import SERVICE, write_audit
from gradepanel_service.cases.accessions import schemas
from gradepanel_service.cases.accessions.views import _SIGNED, accession_view
from gradepanel_service.cases.analyses.views import analysis_view
from gradepanel_service.cases.events import erase_payloads, latest_event, write_event
from gradepanel_service.cases.rules.blinding import ANY_LIS, flag_tells_grade, flagged_for, is_held_back
from gradepanel_service.cases.rules.signatures import late_doubts, signature_on, standing_signature
from gradepanel_service.cases.rules.votes import (
    is_on_scale,
    outcome_of,
    quorum_of,
    reads_needed,
    still_applies,
    votes_of,
)
from gradepanel_service.infra.database import Database
from gradepanel_service.infra.job_queue import JobQueue
from gradepanel_service.infra.problems import Problem
from gradepanel_service.infra.tables.base import new_id, now
from gradepanel_service.infra.tables.cases import UNFINISHED, Accession, Analysis, Case
from gradepanel_service.infra.tables.models import Deployment
from gradepanel_service.infra.tables.reviews import UNDER_REVIEW, UNSIGNED, Read, Review, State


def announce(session: Session, analysis: Analysis, change: str | None = None) -> None:
    """Write the analysis's event, named by default after its status, and any that its accession is due."""
    if analysis.shadow_of is not None:
        return
    restate(session, analysis.case)
    _write(session, analysis, change or analysis.status)
    _take_back_clearances(session, analysis.case)
    _settle(session, analysis.case)


def announce_reading(session: Session, analysis: Analysis) -> None:
    """After a read or a request for one. The first releases a withheld grade, and doubt flags the case."""
    case, released = analysis.case, False
    if any(read.counts for read in case.review.reads):
        for each in analyses_of(session, case):
            awaited, each.withheld = is_held_back(each), False
            if awaited:
                write_audit(session, SERVICE, "analysis.released", each.id)
                _write(session, each, "released")
                released = True
    if _take_back_clearances(session, case) or released:
        _settle(session, case)


def announce_signatures(session: Session, analyses: Sequence[Analysis]) -> None:
    """For the current analyses of one case, or of one accession's, which have just got a new revision."""
    amended = False
    for analysis in analyses:
        restate(session, analysis.case)
        *earlier, latest = analysis.case.review.signatures
        # A LIS may have filed an earlier revision under the analysis that counted then.
        others = {each.analysis_id for each in earlier} - {analysis.id}
        filed = [each for each in analyses_of(session, analysis.case) if each.id in others] if others else []
        for each in (*filed, analysis):
            if signature_on(each) is latest:
                _write(session, each, "amended" if earlier else "signed")
        amended |= bool(earlier)
    _settle(session, analyses[0].case, amended)


def _take_back_clearances(session: Session, case: Case) -> bool:
    """Of each analysis that is flagged now, and that the LIS was last told is cleared.

    A LIS may have filed any of them, not only the one that counts.
    """
    taken_back = False
    for analysis in analyses_of(session, case) if case.review.flagged else ():
        if analysis.flagged or not flagged_for(ANY_LIS, analysis):
            continue
        told = latest_event(session, analysis.id)
        if told and told.data and not told.data["flagged"]:
            # A webhook that is still being retried would say cleared after this one.
            erase_payloads(session, [analysis.id], sparing=("analysis.signed", "analysis.amended"))
            _write(session, analysis, "flagged")
            taken_back = True
    return taken_back


def _write(session: Session, analysis: Analysis, change: str) -> None:
    summary = analysis_view(analysis, ANY_LIS).summary()
    write_event(session, analysis.case.account_number, f"analysis.{change}", analysis.id, summary)


def _settle(session: Session, case: Case, amended: bool = False) -> None:
    if case.accession is not None:
        settle(session, case.accession, amended)


def supersede_earlier(session: Session, latest: Analysis) -> None:
    for analysis in analyses_of(session, latest.case):
        if analysis is latest:
            continue
        looked_cleared, analysis.flagged = not flagged_for(ANY_LIS, analysis), True
        if analysis.status in UNFINISHED:
            analysis.status, analysis.finished_at = "cancelled", now()
            announce(session, analysis)
        elif looked_cleared:
            # A webhook that is still being retried would say cleared after the later result.
            erase_payloads(session, [analysis.id])
            announce(session, analysis, "superseded")
        elif signature_on(analysis) and not _was_told_superseded(session, analysis):
            announce(session, analysis, "superseded")


def _was_told_superseded(session: Session, analysis: Analysis) -> bool:
    told = latest_event(session, analysis.id)
    return told is not None and told.type == "analysis.superseded"


def open_review(session: Session, case: Case, audit_share: float, quorum: int | None = None) -> Review:
    """The audit sample is drawn here, so that neither a verdict nor a submitter has a say in it."""
    session.flush()
    position = None
    if case.accession_number is not None:
        siblings = select(Review.position).join(Case).filter_by(accession_number=case.accession_number)
        position = session.scalar(siblings.limit(1))
    review = Review(
        case=case,
        audit_sample=SystemRandom().random() < audit_share,
        state="waiting",
        urgent=False,
        quorum=quorum,
        position=position or case.number,
    )
    session.add(review)
    return review


def adopt_quorum(database: Database, quorum: int | None) -> None:
    """As the API starts. Otherwise a case could wait for good on more readers than the site has."""
    outdated = Review.quorum.is_distinct_from(quorum)
    with database.transaction() as session:
        if session.scalar(select(Review.number).where(outdated).limit(1)) is None:
            return
    with database.writing() as session:
        begun = exists().where(Read.review_number == Review.number)
        for review in session.scalars(
            select(Review).where(outdated, Review.state.in_(UNSIGNED), begun)
        ).all():
            review.quorum = quorum
            restate(session, review.case)
        session.execute(update(Review).where(outdated).values(quorum=quorum))


def forget_answers(review: Review, slide_id: str) -> None:
    """For a slide that has just left its case. Who was asked, and who saw the grades, stays on record."""
    review.reads = [read for read in review.reads if slide_id not in read.slide_ids]
    review.meetings = [meeting for meeting in review.meetings if slide_id not in meeting.slide_ids]
    for request in review.requests:
        request.note = ""
    for signature in review.signatures:
        if slide_id in signature.slide_ids:
            # Were it deleted, an older revision would stand again, and its own number be given out twice.
            signature.slide_ids, signature.comment = [], ""
            signature.grade = signature.outside = signature.amendment_reason = None
    if not review.case.slides:
        review.reads, review.meetings, review.signatures = [], [], []


def queue_shadow(session: Session, queue: JobQueue, live: Analysis, deployment: Deployment) -> None:
    if deployment.shadow_folder is None or live.status != "done":
        return
    same = {name: getattr(live, name) for name in ("case_number", "slide_ids", "model", "task_sha256")}
    shadow = Analysis(
        **same,
        id=new_id(),
        shadow_of=live.id,
        shadow_folder=deployment.shadow_folder,
        priority="routine",
        status="queued",
        flagged=True,
    )
    session.add(shadow)
    queue.enqueue(session, shadow.id, "shadow")


def restate(session: Session, case: Case) -> None:
    """After any change to the case that a signer must have seen."""
    session.flush()
    reassess(session, case.review)
    case.review.version += 1
    session.flush()


def reassess(session: Session, review: Review) -> None:
    """Bring the stored columns in line with the case's analysis and what people have said."""
    analysis = current_analysis(session, review.case)
    task = analysis.task.task
    reads = [read for read in review.reads if still_applies(read, review.case, task)]
    latest = {read.account_number: read for read in reads}
    for read in review.reads:
        read.counts = latest.get(read.account_number) is read
    review.task_name, review.flag_tells_grade = task.name, flag_tells_grade(analysis)
    review.urgent = review.urgent or analysis.priority == "urgent"
    # Every read is held against the model, so that giving way to it after the reveal clears nothing.
    by_reader = bool(review.requests) or any(
        _contradicts(read.grade, read.slide_ids, analysis) for read in review.reads if is_on_scale(read, task)
    )
    held = bool(review.held_panel_size)
    review.flagged = (
        analysis.flagged or review.audit_sample or by_reader or held or _flagged_by_another(session, analysis)
    )
    review.state = _state(session, review, analysis)
    # A failure says nothing of the slide, so a rerun can still clear the case until reading has begun.
    begun = review.state in UNDER_REVIEW and bool(review.reveals)
    if review.flagged and review.state != "closed" and (analysis.status == "done" or begun):
        review.held_panel_size = max(review.held_panel_size, task.panel_size)
    review.has_quorum = len(latest) >= quorum_of(review, task)
    if review.state not in UNSIGNED:
        review.claimant = review.claimed_until = None


def current_analysis(session: Session, case: Case) -> Analysis:
    return session.scalars(select(Analysis).filter_by(id=case.current_analysis_id)).one()


def _flagged_by_another(session: Session, current: Analysis) -> bool:
    """A verdict flags the same slides, or gives a grade of this scale that contradicts the current one.

    It counts even if a rerun had taken its place before it came.
    """
    columns = Analysis.status, Analysis.shadow_of, Analysis.slide_ids, Analysis.flagged, Analysis.grade
    rows = session.execute(select(*columns).filter_by(case_number=current.case_number))
    return any(
        (row.flagged and row.slide_ids == current.slide_ids)
        or (row.grade in current.task.task.classes and _contradicts(row.grade, row.slide_ids, current))
        for row in rows
        if row.status == "done" and row.shadow_of is None
    )


def _contradicts(grade: str | None, slide_ids: list[str], current: Analysis) -> bool:
    """A further slide can show worse disease. It can't take away what an earlier one showed."""
    task = current.task.task
    on_fewer = set(slide_ids) < set(current.slide_ids)
    if on_fewer and task.ordinal and grade in task.classes and current.grade in task.classes:
        return task.classes.index(grade) > task.classes.index(current.grade)
    return grade != current.grade


def _state(session: Session, review: Review, analysis: Analysis) -> State:
    # A doubt outlasts the erasure of a slide that came later, since the LIS still has the signed result.
    if (signature := standing_signature(review)) and late_doubts(session, review, signature):
        return "doubted"
    if review.case.withdrawn_at is not None or analysis.status in ("skipped", "erased"):
        return "closed"
    if signature:
        return "signed"
    if analysis.status in UNFINISHED:
        return "waiting"
    if len(votes_of(review)) < reads_needed(review, analysis.task.task):
        return "reading"
    return "ready" if outcome_of(review, analysis.task.task) else "meeting"


def settle(session: Session, accession: Accession, amended: bool = False) -> None:
    """After any change to its cases: tell the LIS if it has become complete, signed, or open again."""
    rolled, changes = accession_view(session, accession, ANY_LIS), []
    if rolled.status != accession.status:
        accession.status = rolled.status
        changes.append("completed" if rolled.status == "complete" else "reopened")
    if rolled.report_state in _SIGNED:
        told = latest_event(session, accession.id)
        if told is None or told.type not in ("accession.signed", "accession.amended"):
            changes.append("signed")
        elif amended:
            changes.append("amended")
    for change in changes:
        summary = schemas.AccessionSummary.model_validate(dict(rolled))
        write_event(session, accession.account_number, f"accession.{change}", accession.id, summary)


def analyses_of(session: Session, case: Case) -> Sequence[Analysis]:
    """Oldest first, shadows included."""
    own = select(Analysis).filter_by(case_number=case.number)
    return session.scalars(own.order_by(Analysis.number)).all()


def require_not_withdrawn(case: Case) -> None:
    if case.withdrawn_at is not None:
        raise Problem(409, "withdrawn", "The case was withdrawn. Submit its slides as a new case.")
