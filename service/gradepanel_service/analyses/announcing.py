"""Telling a case's owner of a change."""

from collections.abc import Sequence

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from gradepanel_service.accessions.rollup import settle
from gradepanel_service.analyses.reporting import signature_on
from gradepanel_service.analyses.showing import shown
from gradepanel_service.analyses.tables import Analysis
from gradepanel_service.audit.writing import SERVICE, write_audit
from gradepanel_service.events.writing import erase_payloads, latest_event, write_event
from gradepanel_service.reviews.blinding import ANY_LIS, flagged_for, is_held_back
from gradepanel_service.reviews.standing import current_analysis, restate
from gradepanel_service.slides.tables import Case


def announce(session: Session, analysis: Analysis, change: str | None = None) -> None:
    """Write the analysis's event, named by default after its status, and any that its accession is due."""
    if analysis.shadow_of is not None:
        return
    restate(session, analysis.case)
    _write(session, analysis, change or analysis.status)
    if analysis.id != analysis.case.current_analysis_id:
        # A verdict that a rerun overtook can flag the case, and so can a read made during a cancelled rerun.
        _take_back_clearance(session, current_analysis(session, analysis.case))
    _settle(session, analysis.case)


def announce_reading(session: Session, analysis: Analysis) -> None:
    """After a read or a request for one. The first releases a withheld grade, and doubt flags the case."""
    case, released = analysis.case, False
    if any(read.counts for read in case.review.reads):
        for withheld in session.scalars(_of_case(case).filter_by(withheld=True)).all():
            awaited, withheld.withheld = is_held_back(withheld), False
            if awaited:
                write_audit(session, SERVICE, "analysis.released", withheld.id)
                _write(session, withheld, "released")
                released = True
    if _take_back_clearance(session, analysis) or released:
        _settle(session, case)


def announce_signatures(session: Session, analyses: Sequence[Analysis]) -> None:
    """For the current analyses of one case, or of one accession's, which have just got a new revision."""
    amended = False
    for analysis in analyses:
        restate(session, analysis.case)
        *earlier, latest = analysis.case.review.signatures
        # A LIS may have filed an earlier revision under the analysis that counted then.
        others = {each.analysis_id for each in earlier} - {analysis.id}
        filed = (
            session.scalars(_of_case(analysis.case).where(Analysis.id.in_(others))).all() if others else []
        )
        for each in (*filed, analysis):
            if signature_on(each) is latest:
                _write(session, each, "amended" if earlier else "signed")
        amended |= bool(earlier)
    _settle(session, analyses[0].case, amended)


def _take_back_clearance(session: Session, analysis: Analysis) -> bool:
    """If it is flagged now, and the LIS was last told that it is cleared."""
    told = latest_event(session, analysis.id) if flagged_for(ANY_LIS, analysis) else None
    if told is None or told.data is None or told.data["flagged"]:
        return False
    # A webhook that is still being retried would say cleared after this one.
    erase_payloads(session, [analysis.id])
    _write(session, analysis, "flagged")
    return True


def _write(session: Session, analysis: Analysis, change: str) -> None:
    summary = shown(analysis, ANY_LIS).summary()
    write_event(session, analysis.case.account_number, f"analysis.{change}", analysis.id, summary)


def _settle(session: Session, case: Case, amended: bool = False) -> None:
    if case.accession is not None:
        settle(session, case.accession, amended)


def _of_case(case: Case) -> Select[Analysis]:
    return select(Analysis).filter_by(case_number=case.number).order_by(Analysis.number)
