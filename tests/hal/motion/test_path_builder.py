"""Laying paths from cell to cell. The body here obeys at once."""

import math
from dataclasses import replace

import pytest
from pytest import approx  # noqa: PT013

from controller import WallMap, plan
from hal import Direction, load_robot
from hal.model.segments import Leg, Pivot, Pose
from hal.motion.path_builder import PathBuilder
from hal.safety.nose_watch import NoseWatch
from tests.hal.estimation.helpers import estimator_of
from tests.hal.motion.helpers import drive, follower_of
from tests.helpers import hall

UP, RIGHT, DOWN, LEFT = Direction
ROBOT = load_robot()
LIMITS, START = ROBOT.limits, Pose(0, 0, math.pi / 2)


def builder(robot=ROBOT):
    follower = follower_of()
    estimator = estimator_of(robot)
    return follower, PathBuilder(follower, robot, NoseWatch(robot, estimator.belief, estimator.rangers))


@pytest.mark.parametrize(("side", "x"), [(LEFT, -180), (RIGHT, 180)])
def test_a_corner_is_a_curve_slow_enough_for_an_overrun(side, x):
    follower, paths = builder()
    paths.extend(UP)
    paths.extend(side)
    poses, speeds, rates = drive(follower, START)
    assert poses[-1][:2] == approx((x, 180), abs=1.5)
    in_the_curve = [speed for speed, rate in zip(speeds, rates, strict=True) if abs(rate) > 2]
    assert min(in_the_curve) == approx(42 / 0.14)
    assert max(in_the_curve) == approx(42 / 0.14)
    assert max(speeds) == approx(450)


@pytest.mark.parametrize(
    ("front", "speed"), [(55, 29 / 0.14), (30, 300), (70, 200)], ids=["by the gap", "short nose", "long nose"]
)
def test_a_stop_is_approached_slowly_enough_for_an_overrun(front, speed):
    follower, paths = builder(replace(ROBOT, body=replace(ROBOT.body, front=front)))
    paths.extend(UP)
    poses, speeds, _ = drive(follower, START)
    assert max(each for pose, each in zip(poses, speeds, strict=True) if pose.y > 150) == approx(speed)


def test_a_turn_that_comes_too_late_is_made_on_the_spot():
    follower, paths = builder()
    paths.extend(UP)
    poses, _, _ = drive(follower, START, steps=45)
    paths.extend(RIGHT)
    assert [type(segment) for segment in follower.path][:3] == [Leg, Pivot, Leg]
    assert drive(follower, poses[-1])[0][-1] == approx((180, 180, 0), abs=1.5)


@pytest.mark.parametrize(("steps", "reach"), [(30, 60), (36, 54), (37, 47.4), (40, 40)])
def test_the_later_a_turn_comes_the_tighter_is_its_corner(steps, reach):
    follower, paths = builder()
    paths.extend(UP)
    poses, _, _ = drive(follower, START, steps=steps)
    paths.extend(RIGHT)
    assert [leg.start[:2] for leg in follower.path if leg.turn] == [approx((0, 180 - reach), abs=0.1)]
    assert drive(follower, poses[-1])[0][-1] == approx((180, 180, 0), abs=1.5)


def test_straight_on_it_does_not_slow_down_and_a_rush_is_faster():
    follower, paths = builder()
    for cells in (1, 1, 6):
        paths.extend(UP, cells)
    poses, speeds, _ = drive(follower, START)
    assert {round(speed) for pose, speed in zip(poses, speeds, strict=True) if 50 < pose.y < 290} == {450}
    assert poses[-1].y == approx(8 * 180, abs=1)
    assert max(speeds) == approx(LIMITS.top_speed, abs=1)
    assert max(speed for pose, speed in zip(poses, speeds, strict=True) if pose.y > 8 * 180 - 115) <= 450


def test_an_about_turn_goes_to_the_left():
    assert [builder()[1].quarter_turns(side) for side in Direction] == [0, -1, 2, 1]


def test_a_move_can_be_taken_back_only_before_it_is_begun():
    follower, paths = builder()
    paths.extend(UP)
    assert not paths.take_back()
    paths.extend(UP)
    assert paths.take_back()
    paths.extend(LEFT)
    assert drive(follower, START)[0][-1] == approx((-180, 180, math.pi), abs=1.5)
    assert not paths.take_back()
    paths.extend(LEFT)
    paths.extend(UP)
    assert not paths.take_back()  # its curve has replaced the way to the centre


def test_a_route_has_its_own_acceleration_and_moves_go_on_from_its_end():
    follower, paths = builder()
    paths.restart((1, 0), heading=1.4)
    paths.add(plan(WallMap.of(hall(3, 3, cheese=(2, 0))), ROBOT.agility).paced(0.5))
    poses, _, _ = drive(follower, Pose(180, 0, 1.4))
    assert poses[-1] == approx((540, 0, 0), abs=1.5)
    assert follower.limits.acceleration == 3400 / 4
    paths.extend(UP)
    assert drive(follower, poses[-1])[0][-1] == approx((540, 180, math.pi / 2), abs=1.5)
    assert follower.limits == LIMITS


def test_a_path_that_was_given_up_leaves_nothing_behind():
    follower, paths = builder()
    paths.extend(UP, 3)
    poses, _, _ = drive(follower, START, steps=30)
    follower.stopping = True
    drive(follower, poses[-1])
    follower.stopping = False
    paths.restart((1, 1), heading=-4.5)
    for side in (RIGHT, RIGHT, DOWN):
        paths.extend(side)
    assert drive(follower, Pose(180, 180, -4.5))[0][-1] == approx((540, 0, -2.5 * math.pi), abs=1.5)
