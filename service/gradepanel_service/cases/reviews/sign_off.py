"""Signing a case or a whole accession, and amending what was signed."""

from collections.abc import Mapping

from sqlalchemy.orm import Session

from gradepanel_service.auth.audit_log import write_audit
from gradepanel_service.cases import lifecycle
from gradepanel_service.cases.accessions.service import load_accession
from gradepanel_service.cases.locks import lock_accession
from gradepanel_service.cases.reviews import checks, schemas
from gradepanel_service.cases.reviews.queries import load_accession_cases, locked_case
from gradepanel_service.cases.reviews.requests import AccessionSigning, Amendment, Signing
from gradepanel_service.cases.reviews.views import accession_review, review_view
from gradepanel_service.cases.rules.blinding import require_unblinded
from gradepanel_service.cases.rules.completeness import completeness_of
from gradepanel_service.cases.rules.votes import Outcome, Vote, outcome_of, took_part
from gradepanel_service.infra.context import Context
from gradepanel_service.infra.problems import Problem, invalid
from gradepanel_service.infra.tables.accounts import Account
from gradepanel_service.infra.tables.cases import Analysis
from gradepanel_service.infra.tables.reviews import SIGNED, UNSIGNED, Signature

SLIDES_CHANGED = "The case's slides changed after it was signed."
_NOT_READY = {
    "waiting": "The model has not finished with it, so it is not yet known how many must read it.",
    "reading": "It needs more reads.",
    "meeting": "Its readers have no consensus. Record a meeting.",
}


def sign(context: Context, caller: Account, case_id: str, asked: Signing) -> schemas.Review:
    with locked_case(context.database, case_id) as (session, analysis):
        _sign_all(session, caller, {analysis: _signable(caller, analysis, asked.version)}, asked.comment)
        return review_view(session, analysis, caller)


def amend(context: Context, caller: Account, case_id: str, asked: Amendment) -> schemas.Review:
    with locked_case(context.database, case_id) as (session, analysis):
        review = analysis.case.review
        checks.require_not_closed(review)
        require_unblinded(caller, analysis.case)
        checks.require_version(review, asked.version)
        if review.state not in SIGNED:
            raise Problem(409, "not_signed", "Only a signed case can be amended. Read and sign this one.")
        outcome = Outcome(Vote(asked.grade, asked.outside), "amendment")
        _sign_all(session, caller, {analysis: outcome}, asked.comment, asked.reason)
        return review_view(session, analysis, caller)


def sign_accession(
    context: Context, caller: Account, accession_id: str, asked: AccessionSigning
) -> schemas.AccessionReview:
    """Sign every case that is still unsigned, or none."""
    with context.database.writing() as session:
        lock_accession(session, accession_id)
        analyses = load_accession_cases(session, accession_id)
        if asked.versions.keys() - {analysis.case.id for analysis in analyses}:
            raise invalid("versions: It names a case that is not in this accession.")
        _require_all_present(session, caller, accession_id)
        outcomes = {}
        for analysis in analyses:
            review, version = analysis.case.review, asked.versions.get(analysis.case.id)
            if review.state in UNSIGNED:
                outcomes[analysis] = _signable(caller, analysis, version)
            elif version:
                # A blind reader's version is 0. Any other shows whether a colleague has got there first.
                require_unblinded(caller, analysis.case)
                checks.require_version(review, version)
        if not outcomes:
            raise Problem(409, "signed", "The accession has no case left to sign.")
        _sign_all(session, caller, outcomes, asked.comment)
        return accession_review(analyses, caller)


def _require_all_present(session: Session, caller: Account, accession_id: str) -> None:
    completeness = completeness_of(session, load_accession(session, caller, accession_id), caller)
    if missing := completeness.missing_cases:
        here = completeness.received_cases - completeness.count_open("erased")
        detail = (
            f"Only {here} of the accession's {here + missing} cases are here. Wait, or sign them one by one."
        )
        raise Problem(409, "cases_missing", detail)


def _signable(caller: Account, analysis: Analysis, version: int | None) -> Outcome:
    review = analysis.case.review
    checks.require_not_closed(review)
    require_unblinded(caller, analysis.case)
    checks.require_version(review, version)
    checks.require_unsigned(review)
    outcome = outcome_of(review, analysis.task.task)
    if outcome is None or review.state != "ready":
        raise Problem(
            409, "not_ready", f"Case {review.case.id} can't be signed yet. {_NOT_READY[review.state]}"
        )
    if not took_part(review, outcome, caller):
        raise Problem(409, "not_read", "You can sign only a case that you have read, or met about.")
    return outcome


def _sign_all(
    session: Session,
    caller: Account,
    outcomes: Mapping[Analysis, Outcome],
    comment: str,
    reason: str = SLIDES_CHANGED,
) -> None:
    signatures = {}
    for analysis, outcome in outcomes.items():
        case = analysis.case
        revision = case.review.signatures[-1].revision + 1 if case.review.signatures else 1
        signatures[case] = Signature(
            **checks.answer_columns(analysis, caller, outcome.answer, comment),
            revision=revision,
            basis=outcome.basis,
            analysis_id=analysis.id,
            amendment_reason=reason if revision > 1 else None,
        )
        change = "amended" if revision > 1 else "signed"
        write_audit(session, caller, f"review.{change}", case.id, revision=revision, analysis=analysis.id)
    lifecycle.add_signatures(session, signatures)
