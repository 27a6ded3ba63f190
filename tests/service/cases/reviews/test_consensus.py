import pytest

from gradepanel_service.cases.rules.votes import Vote, consensus


@pytest.mark.parametrize(
    ("votes", "quorum", "share", "agreed"),
    [
        ("aaaa", 5, 0.75, None),
        ("aaaab", 5, 0.75, "a"),
        ("aaabb", 5, 0.75, None),
        ("baaa", 4, 0.75, "a"),
        ("aab", 3, 0.75, None),
        ("aab", 3, 2 / 3, "a"),
        ("aaaab", 5, 1, None),
        ("aaaabb", 5, 0.75, None),
        ("aaaaaabb", 5, 0.75, "a"),
    ],
)
def test_consensus_is_a_share_of_all_votes_once_there_is_a_quorum(votes, quorum, share, agreed):
    assert consensus([Vote(vote) for vote in votes], quorum, share) == (agreed and Vote(agreed))


def test_an_outside_answer_counts_against_a_grade_and_can_win_unless_it_names_no_diagnosis():
    unsure, other = Vote(None, "indefinite"), Vote(None, "other_diagnosis")
    assert consensus([Vote("a"), Vote("a"), unsure], 3, 0.75) is None
    assert consensus([unsure] * 3, 3, 0.75) == unsure
    assert consensus([other] * 3, 3, 0.75) is None
