"""Whose reads count, how many are needed, and what they add up to. The model never votes."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from gradepanel.tasks.task import Task
from gradepanel.triage.consensus import votes_needed
from gradepanel_service.infra.tables.accounts import Account
from gradepanel_service.infra.tables.cases import Case
from gradepanel_service.infra.tables.reviews import Answered, Basis, Outside, Read, Review


class Vote(NamedTuple):
    grade: str | None
    outside: Outside | None = None


def consensus(votes: Sequence[Vote], quorum: int, share: float) -> Vote | None:
    """Return the answer that has `share` of all the votes, once there are `quorum` of them."""
    if len(votes) < quorum:
        return None
    ((leader, count),) = Counter(votes).most_common(1)
    # Readers who each see another diagnosis need not see the same one.
    agreed = count >= votes_needed(share, len(votes)) and leader.outside != "other_diagnosis"
    return leader if agreed else None


class Outcome(NamedTuple):
    answer: Vote
    basis: Basis


def votes_of(review: Review) -> list[Read]:
    return [read for read in review.reads if read.counts]


def answer_of(row: Answered) -> Vote:
    return Vote(row.grade, row.outside)


def quorum_of(review: Review, task: Task) -> int:
    return review.quorum or max(task.panel_size, review.held_panel_size)


def reads_needed(review: Review, task: Task) -> int:
    return quorum_of(review, task) if review.needs_panel else 1


def outcome_of(review: Review, task: Task) -> Outcome | None:
    """Return what the reads, or a meeting about them, have come to."""
    votes, needed = votes_of(review), reads_needed(review, task)
    if len(votes) < needed:
        return None
    if meetings := [meeting for meeting in review.meetings if still_applies(meeting, review.case, task)]:
        decided = answer_of(meetings[-1])
        unheard = [vote for vote in votes if vote.created_at > meetings[-1].created_at]
        return Outcome(decided, "meeting") if all(answer_of(vote) == decided for vote in unheard) else None
    agreed = consensus([answer_of(vote) for vote in votes], needed, task.consensus)
    return agreed and Outcome(agreed, "consensus" if len(votes) > 1 else "single_read")


def took_part(review: Review, outcome: Outcome, reader: Account) -> bool:
    """Whether the reader has a vote, or recorded the meeting that decided."""
    recorded = outcome.basis == "meeting" and review.meetings[-1].account_number == reader.number
    return recorded or reader.number in review.voters


def covers_slides(row: Answered, case: Case) -> bool:
    return bool(row.slide_ids) and set(row.slide_ids) == set(case.graded_slide_ids)


def still_applies(row: Answered, case: Case, task: Task) -> bool:
    return covers_slides(row, case) and is_on_scale(row, task)


def is_on_scale(row: Answered, task: Task) -> bool:
    return row.task_name == task.name and row.grade in (None, *task.classes)
