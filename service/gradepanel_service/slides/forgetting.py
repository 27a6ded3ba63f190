"""Erasing what people said of a slide."""

from gradepanel_service.reviews.tables import Review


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
