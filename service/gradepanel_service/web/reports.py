"""Cases as their reports give them. A rerun after signing changes nothing in a report."""

from dataclasses import replace

from gradepanel_service.cases.analyses.queries import load_analysis
from gradepanel_service.cases.analyses.views import audited_view
from gradepanel_service.cases.reviews.queries import load_case
from gradepanel_service.cases.reviews.schemas import GradingScale, Review
from gradepanel_service.cases.reviews.service import get_review
from gradepanel_service.cases.rules.signatures import standing_signature
from gradepanel_service.cases.rules.slide_warnings import warnings_of
from gradepanel_service.infra.context import Context
from gradepanel_service.infra.tables.accounts import Account
from gradepanel_service.web.accession import WholeAccession, load_whole_accession


def reported_case(context: Context, caller: Account, case_id: str) -> Review:
    return _as_signed(context, caller, get_review(context, caller, case_id))


def reported_accession(context: Context, caller: Account, accession_id: str) -> WholeAccession:
    accession = load_whole_accession(context, caller, accession_id)
    return replace(accession, cases=[_as_signed(context, caller, case) for case in accession.cases])


def _as_signed(context: Context, caller: Account, case: Review) -> Review:
    """Return a case with the analysis that its signer saw, and the reads that counted then."""
    if not case.shows_signed_result:
        return case
    with context.database.reading() as session:
        review = load_case(session, case.case_id).case.review
        signature = standing_signature(review)
        if signature is None or signature.analysis_id == case.analysis.id:
            return case
        signed = load_analysis(session, caller, signature.analysis_id)
        task = signed.task.task
        votes = {
            read.account_number: read.id
            for read in review.reads
            if read.task_name == task.name and set(read.slide_ids) == set(signature.slide_ids)
        }
        as_then = {
            "reads": [read.model_copy(update={"counts": read.id in votes.values()}) for read in case.reads],
            "analysis": audited_view(session, caller, signed, "analysis.viewed"),
            "task": task.name,
            "scale": GradingScale.of(task),
            "warnings": warnings_of(signed),
        }
        return case.model_copy(update=as_then)
