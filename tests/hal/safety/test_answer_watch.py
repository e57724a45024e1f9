"""Answers that the robot has given, and that no longer hold."""

import math
from contextlib import nullcontext

import pytest

from hal import RobotFault, load_robot
from hal.estimation.mapping.floor import FloorJudge
from hal.estimation.mapping.votes import WallVotes
from hal.model.segments import Pose
from hal.safety.answer_watch import AnswerWatch


@pytest.mark.parametrize(
    ("readings", "said_no_in", "fault"), [(4, (0, 1), True), (3, (0, 1), False), (4, (0, 0), False)]
)
def test_only_a_floor_that_was_called_dark_and_is_surely_pale_is_a_fault(readings, said_no_in, fault):
    floor = FloorJudge(load_robot())
    for _ in range(readings):
        floor.take(True, Pose(0, 130, math.pi / 2), Pose(2, 2, 0))
    watch = AnswerWatch(WallVotes(), floor)
    watch.without_cheese.add(said_no_in)
    with pytest.raises(RobotFault, match="pale now") if fault else nullcontext():
        watch.check_floors()


@pytest.mark.parametrize(
    ("ahead", "later", "misturned"),
    [
        (False, {(0, -1): True}, False),
        (True, {(0, -1): False}, False),
        (True, {(1, 0): False}, True),
        (False, {(0, 1): True}, True),
        (True, {(0, -1): True}, True),
    ],
    ids=["a wall behind", "a way out behind", "a wall is gone", "a wall has come", "walls all round"],
)
def test_a_start_cell_that_does_not_fit_the_first_sight_of_it_shows_a_wrong_turn(ahead, later, misturned):
    walls = WallVotes()
    watch = AnswerWatch(walls, FloorJudge(load_robot()))
    for site, wall in {(-1, 0): True, (0, 1): ahead, (1, 0): True}.items():
        walls.decide(site, wall)
    watch.keep_bearings()
    for site, wall in later.items():
        walls.decide(site, wall)
    assert watch.may_have_misturned == misturned
