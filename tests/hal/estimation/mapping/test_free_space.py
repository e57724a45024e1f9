"""How far the body may shift and turn among the walls."""

import math

import pytest
from pytest import approx  # noqa: PT013

from hal import load_robot
from hal.estimation.mapping.free_space import FreeSpace
from hal.model.segments import Pose
from tests.hal.estimation.helpers import estimator_of

ORIGIN, START = Pose(0, 0, 0), Pose(0, 0, math.pi / 2)


def free_space(verdicts, pose):
    return FreeSpace(load_robot(), verdicts, pose, wander=0)


def test_room_to_turn_is_the_sweep_of_the_nose_and_a_margin():
    room = free_space({}, Pose(360, 180, 0))
    spare = 84 - math.hypot(42, 55) - 3
    assert room.centre == (360, 180)
    assert room.slack == approx(spare - 1)
    for x, y in [(1, 0), (-1, 0), (0, 1), (0, -1)]:
        poses = [Pose(360 + x * off, 180 + y * off, 0) for off in (spare - 0.2, spare + 0.6)]
        assert [room.allows_turn(pose, math.tau) for pose in poses] == [True, False]


def test_a_turn_is_cut_short_where_any_pose_would_touch():
    room, near_the_right = free_space({}, START), Pose(25, 0, math.pi / 2)
    assert math.degrees(room.safe_turn([START, near_the_right], -math.pi / 2)) == approx(-12)
    assert math.degrees(room.safe_turn([near_the_right, START], math.pi / 2)) == approx(90)
    assert room.allows_turn(near_the_right, math.pi / 2)


def test_only_a_wall_that_is_judged_open_may_be_shifted_through():
    closed, open_ahead = free_space({(0, 1): True}, START), free_space({(0, 1): False}, START)
    assert [closed.allows_shift([START], mm) for mm in (0, 25, 27, -44, -46)] == [
        True,
        True,
        False,
        True,
        False,
    ]
    assert open_ahead.allows_shift([START], 90)
    assert not open_ahead.allows_shift([START, Pose(0, -20, math.pi / 2)], -30)


def test_a_tail_that_rests_on_a_wall_may_leave_it_but_not_press_it():
    room, backed = free_space({}, START), Pose(0, -48, math.pi / 2)
    assert [room.allows_shift([backed], mm) for mm in (2, -1)] == [True, False]


def test_near_a_post_there_is_room_as_far_as_its_corner():
    posts_alone = free_space({(i, j): False for i in range(-2, 3) for j in range(-2, 3)}, ORIGIN)
    assert [posts_alone.allows_turn(Pose(mm, mm, 0), math.tau) for mm in (32, 40)] == [True, False]
    assert free_space({}, START).allows_turn(Pose(25, 0, math.pi / 2), math.pi)


@pytest.mark.parametrize(("y", "safe"), [(-59, 0), (-54, 0), (-48, 1)])
def test_a_round_robot_does_not_turn_beside_a_wall_on_which_it_could_rub(y, safe):
    pose = Pose(0, y, math.pi / 2)
    assert estimator_of(load_robot("pi-car")).belief.free_space(pose).safe_turn([pose], 1) == safe
