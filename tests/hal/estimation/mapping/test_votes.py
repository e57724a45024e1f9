"""Judging walls by votes."""

from hal.estimation.mapping.votes import WallVotes


def test_a_verdict_is_not_settled_while_the_latest_vote_disputes_it():
    votes, settled = WallVotes(), []
    for yes in (True, True, True, True, True, False, True):
        votes.cast((0, 1), yes, now=0)
        settled.append(votes.is_settled((0, 1)))
    assert settled == [False, False, True, True, True, False, True]
