"""Signing a case or a whole accession, and amending what was signed."""

from collections.abc import Sequence

from sqlalchemy.orm import Session

from gradepanel_service.auth.audit_log import write_audit
from gradepanel_service.cases.lifecycle import announce_signatures
from gradepanel_service.cases.reviews import checks, schemas
from gradepanel_service.cases.reviews.queries import load_accession_cases
from gradepanel_service.cases.reviews.requests import AccessionSigning, Amendment, Signing
from gradepanel_service.cases.reviews.views import accession_review, review_view
from gradepanel_service.cases.rules.blinding import require_unblinded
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
    with checks.acting_on(context, case_id) as (session, analysis):
        _write(session, caller, analysis, _signable(caller, analysis, asked.version), asked.comment)
        announce_signatures(session, [analysis])
        return review_view(session, analysis, caller)


def amend(context: Context, caller: Account, case_id: str, asked: Amendment) -> schemas.Review:
    with checks.acting_on(context, case_id) as (session, analysis):
        review = analysis.case.review
        checks.require_not_closed(review)
        require_unblinded(caller, analysis.case)
        checks.require_version(review, asked.version)
        if review.state not in SIGNED:
            raise Problem(409, "not_signed", "Only a signed case can be amended. Read and sign this one.")
        outcome = Outcome(Vote(asked.grade, asked.outside), "amendment")
        _write(session, caller, analysis, outcome, asked.comment, asked.reason)
        announce_signatures(session, [analysis])
        return review_view(session, analysis, caller)


def sign_accession(
    context: Context, caller: Account, accession_id: str, asked: AccessionSigning
) -> schemas.AccessionReview:
    """Every case that is still unsigned, or none."""
    with context.database.writing() as session:
        analyses = load_accession_cases(session, accession_id)
        if asked.versions.keys() - {analysis.case.id for analysis in analyses}:
            raise invalid("versions: It names a case that is not in this accession.")
        _require_all_present(analyses)
        outcomes = []
        for analysis in analyses:
            review, version = analysis.case.review, asked.versions.get(analysis.case.id)
            if review.state in UNSIGNED:
                outcomes.append((analysis, _signable(caller, analysis, version)))
            elif version:
                # A blind reader's version is 0. Any other shows whether a colleague has got there first.
                require_unblinded(caller, analysis.case)
                checks.require_version(review, version)
        if not outcomes:
            raise Problem(409, "signed", "The accession has no case left to sign.")
        for analysis, outcome in outcomes:
            _write(session, caller, analysis, outcome, asked.comment)
        announce_signatures(session, [analysis for analysis, _ in outcomes])
        return accession_review(analyses, caller)


def _require_all_present(analyses: Sequence[Analysis]) -> None:
    counted = [each for each in analyses if each.case.withdrawn_at is None and each.status != "skipped"]
    accession = analyses[0].case.accession
    expected = max(len(counted), (accession.expected_cases or 0) if accession else 0)
    if (present := sum(each.status != "erased" for each in counted)) < expected:
        detail = (
            f"Only {present} of the accession's {expected} cases are here. Wait, or sign them one by one."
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


def _write(
    session: Session,
    caller: Account,
    analysis: Analysis,
    outcome: Outcome,
    comment: str,
    reason: str = SLIDES_CHANGED,
) -> None:
    review = analysis.case.review
    revision = review.signatures[-1].revision + 1 if review.signatures else 1
    review.signatures.append(
        Signature(
            **checks.answer_columns(analysis, caller, outcome.answer, comment),
            revision=revision,
            basis=outcome.basis,
            analysis_id=analysis.id,
            amendment_reason=reason if revision > 1 else None,
        )
    )
    change = "amended" if revision > 1 else "signed"
    write_audit(
        session, caller, f"review.{change}", analysis.case.id, revision=revision, analysis=analysis.id
    )
