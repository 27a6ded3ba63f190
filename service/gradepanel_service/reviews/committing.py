"""The two ways out of blindness: committing a read, or asking to see the grades first."""

from gradepanel_service.analyses.announcing import announce_reading
from gradepanel_service.audit.writing import write_audit
from gradepanel_service.context import Service
from gradepanel_service.keys.tables import Account
from gradepanel_service.problems import Problem
from gradepanel_service.reviews import schemas
from gradepanel_service.reviews.acting import acting_on, answer_columns, require_not_closed, require_unsigned
from gradepanel_service.reviews.blinding import has_seen_grades, is_blind
from gradepanel_service.reviews.claiming import drop_claim
from gradepanel_service.reviews.consensus import Vote
from gradepanel_service.reviews.requests import NewRead
from gradepanel_service.reviews.showing import in_full
from gradepanel_service.reviews.standing import answer_of, graded_slide_ids, reassess, restate
from gradepanel_service.reviews.tables import Read, Reveal

MAX_READS = 50
"""By one reader, of one case."""


def commit_read(service: Service, caller: Account, case_id: str, given: NewRead) -> schemas.Review:
    with acting_on(service, case_id) as (session, analysis):
        case, review = analysis.case, analysis.case.review
        require_unsigned(review)
        if given.slide_ids is not None and set(given.slide_ids) != set(graded_slide_ids(case)):
            raise Problem(409, "stale", "The case's slides have changed. Look at them again first.")
        answer = Vote(given.grade, given.outside)
        own = [read for read in review.reads if read.account_number == caller.number]
        if any(read.counts and (answer_of(read), read.comment) == (answer, given.comment) for read in own):
            return in_full(session, analysis, caller)
        if len(own) >= MAX_READS:
            raise Problem(409, "too_many_reads", f"One reader can read a case at most {MAX_READS} times.")
        blind = not has_seen_grades(session, caller, case)
        review.reads.append(
            read := Read(**answer_columns(analysis, caller, answer, given.comment), blind=blind)
        )
        if is_blind(caller, case):
            review.reveals.append(Reveal(account_number=caller.number, early=False))
        drop_claim(review, caller)
        restate(session, case)
        write_audit(session, caller, "review.read", case.id, read=read.id, blind=blind)
        announce_reading(session, analysis)
        return in_full(session, analysis, caller)


def reveal(service: Service, caller: Account, case_id: str) -> schemas.Review:
    with acting_on(service, case_id) as (session, analysis):
        review = analysis.case.review
        require_not_closed(review)
        if is_blind(caller, analysis.case):
            review.reveals.append(Reveal(account_number=caller.number, early=True))
            # Reading has begun, but a signer has nothing new to see, so the version stays.
            reassess(session, review)
            write_audit(session, caller, "review.revealed", case_id)
        return in_full(session, analysis, caller)
