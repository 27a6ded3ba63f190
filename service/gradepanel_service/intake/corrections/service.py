"""What a caller can do to an analysis: cancel it, run it again, or withdraw its case."""

from sqlalchemy.orm import Session

from gradepanel_service.auth.audit_log import write_audit
from gradepanel_service.cases.accessions.schemas import Accession
from gradepanel_service.cases.accessions.service import load_accession
from gradepanel_service.cases.accessions.views import accession_view
from gradepanel_service.cases.analyses import schemas
from gradepanel_service.cases.analyses.queries import load_analysis
from gradepanel_service.cases.analyses.views import analysis_view
from gradepanel_service.cases.events import erase_payloads
from gradepanel_service.cases.lifecycle import analyses_of, announce, settle
from gradepanel_service.infra.database import Database
from gradepanel_service.infra.problems import Problem
from gradepanel_service.infra.tables.accounts import Account
from gradepanel_service.infra.tables.base import now
from gradepanel_service.infra.tables.cases import UNFINISHED, Analysis
from gradepanel_service.intake.corrections.schemas import Withdrawal


def cancel_analysis(database: Database, caller: Account, analysis_id: str) -> schemas.Analysis:
    """A worker that is grading it sees the status within a second, and ends its child."""
    with database.writing() as session:
        row = load_analysis(session, caller, analysis_id)
        if row.status in UNFINISHED:
            row.status, row.finished_at = "cancelled", now()
            if row.case.current_analysis_id == row.id:
                _fall_back(session, row)
            write_audit(session, caller, "analysis.cancelled", row.id)
            announce(session, row)
        elif row.status != "cancelled":
            raise Problem(409, "analysis_finished", f"It is too late to cancel: the status is {row.status}.")
        return analysis_view(row, caller)


def withdraw_case(
    database: Database, caller: Account, analysis_id: str, asked: Withdrawal
) -> schemas.Analysis:
    """All the case's analyses go, since what was wrong for one was wrong for the others."""
    with database.writing() as session:
        row = load_analysis(session, caller, analysis_id)
        if row.case.withdrawn_at is None:
            row.case.withdrawn_at = now()
            analyses = analyses_of(session, row.case)
            for analysis in analyses:
                analysis.flagged = True
                if analysis.status in UNFINISHED:
                    analysis.status, analysis.finished_at = "cancelled", now()
            write_audit(session, caller, "analysis.withdrawn", row.id, case=row.case.id, reason=asked.reason)
            # An accession's events hold its highest grade, which may be this case's.
            subjects, accession = [analysis.id for analysis in analyses], row.case.accession
            erase_payloads(session, [*subjects, accession.id] if accession else subjects)
            for analysis in analyses:
                announce(session, analysis, "withdrawn")
        return analysis_view(row, caller)


def _fall_back(session: Session, cancelled: Analysis) -> None:
    """A cancelled rerun gives way to the analysis before it, if that was of the same slides."""
    for other in analyses_of(session, cancelled.case):
        if other.shadow_of is None and other.status != "cancelled" and other.slide_ids == cancelled.slide_ids:
            cancelled.case.current_analysis_id = other.id


def set_expected_cases(database: Database, caller: Account, accession_id: str, cases: int) -> Accession:
    with database.writing() as session:
        row = load_accession(session, caller, accession_id)
        row.expected_cases = cases
        write_audit(session, caller, "accession.changed", row.id, expected_cases=cases)
        settle(session, row)
        return accession_view(session, row, caller)
