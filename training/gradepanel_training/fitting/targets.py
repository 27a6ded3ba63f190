"""What each method is taught to say, as cases × members × answers.

Every method learns the share of abstentions beside its grades. Given a grade, that is the same loss as
leaving abstentions out, and a case that most raters declined does not pass for an easy one.
"""

import numpy as np

from gradepanel.scoring.votes import NO_GRADE, agreed_grade, plurality_grade
from gradepanel.values import Floats
from gradepanel_training.agreement import staple_grade
from gradepanel_training.ratings.ratings import NOT_RATED, Ratings


def histogram(ratings: Ratings) -> Floats:
    """Return each case's shares of answers.

    A case that is outside the classes may have no rating, and then teaches doubt.
    """
    votes = np.where(ratings.counts.any(axis=1, keepdims=True), ratings.counts, 1)
    return np.asarray(votes / votes.sum(axis=1, keepdims=True))[:, None]


def majority(ratings: Ratings) -> Floats:
    """Return each case's most frequent grade. Tied grades share the case."""
    votes = ratings.counts[:, : len(ratings.task.classes)]
    leaders = votes == votes.max(axis=1, keepdims=True)
    return _with_abstentions(leaders / leaders.sum(axis=1, keepdims=True), ratings)


def consensus(ratings: Ratings) -> Floats:
    """Return the table's consensus, or else the 75% rule.

    STAPLE stands in for a meeting that was not recorded.

    It weighs raters, so where none is named the plurality stands in.
    """
    classes = len(ratings.task.classes)
    agreed = agreed_grade(ratings.counts, ratings.task)
    meeting = (
        staple_grade(ratings.answers, classes)
        if ratings.named_raters
        else plurality_grade(ratings.counts, ratings.task)
    )
    grade = np.where(agreed == NO_GRADE, meeting, agreed)
    if ratings.consensus is not None:
        grade = np.where(ratings.consensus == NOT_RATED, grade, ratings.consensus)
    decided = _with_abstentions(np.eye(classes + 1)[grade, :classes], ratings)
    # With no grade to teach, the votes are all that is known.
    return np.where(((grade >= 0) & (grade < classes))[:, None, None], decided, histogram(ratings))


def own_grades(ratings: Ratings) -> Floats:
    """Return each rater's own answer, and zeros where they gave none."""
    return np.asarray(ratings.answers[..., None] == np.arange(ratings.task.answers), np.float32)


def _with_abstentions(grades: Floats, ratings: Ratings) -> Floats:
    abstained = histogram(ratings)[:, 0, grades.shape[1] :]
    return np.hstack([grades * (1 - abstained.sum(axis=1, keepdims=True)), abstained])[:, None]
