"""Laying paths, following them, and the room that they need. The body here obeys at once."""

import math
from itertools import pairwise

import pytest
from pytest import approx  # noqa: PT013

from controller import WallMap, plan
from hal import Direction, Limits, load_robot
from hal.model.segments import Leg, Pivot, Pose, Shift
from hal.motion.follower import Follower
from hal.motion.path_builder import PathBuilder
from hal.motion.room import Room
from tests.helpers import hall

UP, RIGHT, DOWN, LEFT = Direction
ROBOT = load_robot()
LIMITS, PERIOD = ROBOT.limits, 0.01
ORIGIN, START = Pose(0, 0, 0), Pose(0, 0, math.pi / 2)


def follower_of(*path, board=LIMITS):
    follower = Follower(LIMITS, ROBOT.wheels.track, PERIOD, board)
    follower.path.extend(path)
    return follower


def drive(follower, pose, steps=math.inf):
    """Returns the poses, the speeds and the turn rates, until the path ends or after so many steps."""
    poses, speeds, rates = [pose], [follower.speed], [follower.turn_rate]
    while follower.path and len(poses) <= steps:
        assert len(poses) < 1500
        speed, rate = follower.step(poses[-1])
        poses.append(poses[-1].advanced((speed + speeds[-1]) / 2 * PERIOD, (rate + rates[-1]) / 2 * PERIOD))
        speeds.append(speed)
        rates.append(rate)
    return poses, speeds, rates


def hardest(values):
    return max(abs(after - before) for before, after in pairwise(values)) / PERIOD


@pytest.mark.parametrize("pace", [1, 0.5])
def test_a_straight_is_a_trapezoid_that_ends_at_rest_on_the_spot(pace):
    follower = follower_of(Leg(ORIGIN, 400, 900), Leg(Pose(400, 0, 0), 200, 300))
    follower.pace = pace
    poses, speeds, _ = drive(follower, ORIGIN)
    assert poses[-1] == approx((600, 0, 0), abs=0.6)
    assert follower.step(poses[-1]) == (0, 0)
    assert max(speeds) == approx(900 * pace)
    assert max(speed for pose, speed in zip(poses, speeds, strict=True) if pose.x > 400) == approx(300 * pace)
    assert hardest(speeds[:-3]) == approx(3400 * pace, rel=0.02)


@pytest.mark.parametrize("aside", [10, -10])
def test_an_offset_is_closed_without_a_swing_to_the_other_side(aside):
    follower = follower_of(Leg(ORIGIN, 600, 450))
    drive(follower, Pose(0, aside, 0), steps=1)
    assert follower.off_path == 10
    poses, _, _ = drive(follower, Pose(0, aside, 0))
    assert min(pose.y / aside for pose in poses) > -0.02
    assert next(pose.x for pose in poses if pose.y / aside < 0.5) == approx(72, abs=12)
    assert poses[-1] == approx((600, 0, 0), abs=0.6)


@pytest.mark.parametrize(("aside", "fastest"), [(11, 900), (19, 90 + 225), (-30, 90)])
def test_the_farther_off_its_path_the_slower_it_goes(aside, fastest):
    follower = follower_of(Leg(ORIGIN, 5000, 900))
    speeds = [follower.step(Pose(4 * step, aside, 0))[0] for step in range(60)]
    assert speeds[-1] == approx(fastest, rel=0.02)


def test_a_robot_that_is_fast_and_far_askew_is_steered_within_its_limits():
    follower = follower_of(Leg(ORIGIN, 2000, 1000))
    follower.resume(1000, 0)
    _, speeds, rates = drive(follower, Pose(0, -10, -0.6), steps=40)
    assert max(rates) <= LIMITS.turn_rate
    assert hardest(rates) == approx(1.25 * LIMITS.left_turn_acceleration)
    assert hardest(speeds) <= 1.25 * 3400 + 1e-6
    assert hardest(speeds[:3]) == approx(1.3 * 4600 - 0.8 * 1.25 * 3400, rel=0.1)  # steering comes first


def test_the_turn_rate_has_its_limit_whatever_the_speed():
    config = load_robot("ukmarsbot")
    follower = Follower(config.limits, config.wheels.track, config.driving.period, config.limits)
    follower.path.append(Leg(ORIGIN, 2000, 400))
    follower.resume(1000, 0)
    rates = [follower.step(Pose(20 * step, -10, -0.6))[1] for step in range(20)]
    assert max(rates) == approx(config.limits.turn_rate)


@pytest.mark.parametrize(("board", "braking"), [(LIMITS, 1.25 * 3400), (Limits(), 1.12 * 4600)])
def test_stopping_brakes_as_hard_as_the_board_allows_and_drops_the_path(board, braking):
    follower = follower_of(Leg(ORIGIN, 2000, 900), Pivot(1, (2000, 0)), board=board)
    poses, _, _ = drive(follower, ORIGIN, steps=40)
    follower.stopping = True
    after, speeds, _ = drive(follower, poses[-1])
    assert (speeds[-1], hardest(speeds)) == (0, approx(braking))
    assert after[-1].x - poses[-1].x == approx(900**2 / 2 / braking, abs=1)


@pytest.mark.parametrize("segment", [Pivot(6, (0, 0)), Shift(Pose(500, 0, 0))])
def test_stopping_ends_a_move_on_the_spot_too(segment):
    follower = follower_of(segment)
    poses, _, _ = drive(follower, ORIGIN, steps=20)
    follower.stopping = True
    _, speeds, rates = drive(follower, poses[-1], steps=12)
    assert (speeds[-1], rates[-1], list(follower.path)) == (0, 0, [])


@pytest.mark.parametrize(
    ("gentle", "fastest", "acceleration"), [(False, 600, 3400 / 38), (True, 240, 1200 / 38)]
)
@pytest.mark.parametrize("heading", [math.pi, -math.pi])
def test_a_turn_on_the_spot_ends_on_its_heading_and_creeps_to_its_spot(
    heading, gentle, fastest, acceleration
):
    poses, speeds, rates = drive(follower_of(Pivot(heading, (0, 0), gentle)), Pose(-6, 0, 0))
    assert poses[-1].heading == approx(heading, abs=0.02)
    assert math.hypot(*poses[-1][:2]) < 4
    assert max(map(abs, speeds)) <= 45
    assert (math.degrees(max(map(abs, rates))), hardest(rates[:-2])) == approx(
        (fastest, acceleration), rel=0.03
    )


@pytest.mark.parametrize("distance", [60, -60])
def test_a_shift_crawls_so_that_backing_into_a_wall_does_no_harm(distance):
    poses, speeds, _ = drive(follower_of(Shift(Pose(distance, 0, 0))), Pose(0, 0, 0.1))
    assert (poses[-1].x, poses[-1].heading) == (approx(distance, abs=1), approx(0, abs=0.02))
    assert (max(map(abs, speeds)), hardest(speeds[:-2])) == approx((90, 1200), rel=0.02)


def test_after_missed_steps_it_finds_the_leg_that_it_has_come_to():
    follower = follower_of(*(Leg(Pose(x, 0, 0), 50, 450) for x in range(0, 500, 50)))
    follower.step(Pose(120, 3, 0))
    assert (follower.path[0].start.x, follower.off_path) == (100, 3)


def test_it_knows_whether_it_can_slow_down_in_time():
    near, far = Leg(Pose(100, 0, 0), 60, 1500), Leg(Pose(160, 0, 0), 60, 1500)
    follower = follower_of(first := Leg(ORIGIN, 100, 1500), near, far)
    follower.resume(1000, 0)
    assert [follower.can_slow_to(300, leg) for leg in (near, far)] == [False, True]
    assert [follower.can_slow_to(speed, near) for speed in (380, 395)] == [False, True]
    assert [follower.can_slow_to(2000, leg) for leg in (first, Leg(ORIGIN, 1, 1))] == [False, False]


def builder():
    follower = follower_of()
    return follower, PathBuilder(follower, ROBOT)


@pytest.mark.parametrize(("side", "x"), [(LEFT, -180), (RIGHT, 180)])
def test_a_corner_is_a_curve_slow_enough_for_a_stall(side, x):
    follower, paths = builder()
    paths.extend(UP)
    paths.extend(side)
    poses, speeds, rates = drive(follower, START)
    assert poses[-1][:2] == approx((x, 180), abs=1.5)
    in_the_curve = [speed for speed, rate in zip(speeds, rates, strict=True) if abs(rate) > 2]
    assert (min(in_the_curve), max(in_the_curve), max(speeds)) == approx((42 / 0.14, 42 / 0.14, 450))


def test_a_turn_that_comes_too_late_is_made_on_the_spot():
    follower, paths = builder()
    paths.extend(UP)
    poses, _, _ = drive(follower, START, steps=45)
    paths.extend(RIGHT)
    assert [type(segment) for segment in follower.path] == [Leg, Pivot, Leg, Leg, Leg]
    assert drive(follower, poses[-1])[0][-1] == approx((180, 180, 0), abs=1.5)


def test_a_turn_that_comes_a_little_late_takes_the_tighter_corner():
    follower, paths = builder()
    paths.extend(UP)
    poses, _, _ = drive(follower, START, steps=36)
    paths.extend(RIGHT)
    assert [leg.start[:2] for leg in follower.path if leg.turn] == [approx((0, 140))]
    assert drive(follower, poses[-1])[0][-1] == approx((180, 180, 0), abs=1.5)


def test_straight_on_it_does_not_slow_down_and_a_rush_is_faster():
    follower, paths = builder()
    for cells in (1, 1, 5):
        paths.extend(UP, cells)
    poses, speeds, _ = drive(follower, START)
    assert {round(speed) for pose, speed in zip(poses, speeds, strict=True) if 50 < pose.y < 290} == {450}
    assert (poses[-1].y, max(speeds)) == approx((7 * 180, LIMITS.top_speed), abs=1)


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
    assert (poses[-1], follower.limits.acceleration) == (approx((540, 0, 0), abs=1.5), 3400 / 4)
    paths.extend(UP)
    assert (drive(follower, poses[-1])[0][-1], follower.limits) == (
        approx((540, 180, math.pi / 2), abs=1.5),
        LIMITS,
    )


def test_room_to_turn_is_the_sweep_of_the_nose_and_a_margin():
    room = Room(ROBOT, {}, Pose(360, 180, 0))
    spare = 84 - math.hypot(42, 55) - 3
    assert (room.centre, room.slack) == ((360, 180), approx(spare - 1))
    for x, y in [(1, 0), (-1, 0), (0, 1), (0, -1)]:
        poses = [Pose(360 + x * off, 180 + y * off, 0) for off in (spare - 0.2, spare + 0.6)]
        assert [room.allows_turn(pose, math.tau) for pose in poses] == [True, False]


def test_a_turn_is_cut_short_where_any_pose_would_touch():
    room, near_the_right = Room(ROBOT, {}, START), Pose(25, 0, math.pi / 2)
    assert math.degrees(room.safe_turn([START, near_the_right], -math.pi / 2)) == approx(-12)
    assert math.degrees(room.safe_turn([near_the_right, START], math.pi / 2)) == approx(90)
    assert room.allows_turn(near_the_right, math.pi / 2)


def test_only_a_wall_that_is_judged_open_may_be_shifted_through():
    closed, open_ahead = Room(ROBOT, {(0, 1): True}, START), Room(ROBOT, {(0, 1): False}, START)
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
    room, backed = Room(ROBOT, {}, START), Pose(0, -48, math.pi / 2)
    assert [room.allows_shift([backed], mm) for mm in (2, -1)] == [True, False]


def test_hard_cornering_leaves_less_grip_for_braking_and_steering():
    grip, changes = 1.3 * 4600, []
    for cornering in (0.75 * grip, 2 * grip):
        follower = follower_of()
        follower.resume(1000, cornering / 1000)
        speed, rate = follower.step(ORIGIN)
        changes.append(((1000 - speed) / PERIOD, (cornering / 1000 - rate) / PERIOD * 38))
    spare = math.sqrt(1 - 0.75**2) * grip, 0.6 * grip
    assert changes == [approx((0.2 * each, each)) for each in spare]


@pytest.mark.parametrize(("askew", "slowed"), [(0.2, True), (-0.2, False)])
def test_it_is_the_nose_that_counts_as_off_the_path(askew, slowed):
    follower = follower_of(Leg(ORIGIN, 5000, 600))
    speeds = [follower.step(Pose(4 * step, 11, askew))[0] for step in range(60)]
    assert (speeds[-1] < 300) == slowed


def test_a_slow_pace_slows_a_turn_on_the_spot_too():
    follower = follower_of(Pivot(math.tau, (100, 0)))
    follower.pace = 0.5
    _, speeds, rates = drive(follower, ORIGIN)
    assert (math.degrees(max(rates)), hardest(rates[:-2]), max(speeds)) == approx(
        (300, 1700 / 38, 45), rel=0.03
    )


@pytest.mark.parametrize("segment", [Leg(ORIGIN, 0.1, 500), Pivot(0, (0, 0)), Shift(ORIGIN)])
def test_a_segment_is_done_only_at_its_end_and_when_the_robot_is_slow(segment):
    follower = follower_of(segment)
    follower.resume(300, 3)
    follower.step(ORIGIN)
    assert follower.path
    follower.resume(0, 0)
    assert (follower.step(ORIGIN), list(follower.path)) == ((0, 0), [])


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


def test_near_a_post_there_is_room_as_far_as_its_corner():
    posts_alone = Room(ROBOT, {(i, j): False for i in range(-2, 3) for j in range(-2, 3)}, ORIGIN)
    assert [posts_alone.allows_turn(Pose(mm, mm, 0), math.tau) for mm in (32, 40)] == [True, False]
    assert Room(ROBOT, {}, START).allows_turn(Pose(25, 0, math.pi / 2), math.pi)
