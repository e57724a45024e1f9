"""Following paths. The body here obeys at once."""

import math
from itertools import pairwise

import pytest
from pytest import approx  # noqa: PT013

from hal import Limits, load_robot
from hal.model.segments import Leg, Pivot, Pose, Shift
from hal.motion.follower import Follower
from tests.hal.motion.helpers import drive, follower_of, steer

LIMITS, PERIOD = load_robot().limits, 0.01
ORIGIN = Pose(0, 0, 0)


def hardest(values):
    return max(abs(after - before) for before, after in pairwise(values)) / PERIOD


@pytest.mark.parametrize("pace", [1, 0.5])
def test_a_straight_is_a_trapezoid_that_ends_at_rest_on_the_spot(pace):
    follower = follower_of(Leg(ORIGIN, 400, 900), Leg(Pose(400, 0, 0), 200, 300))
    follower.pace = pace
    poses, speeds, _ = drive(follower, ORIGIN)
    assert poses[-1] == approx((600, 0, 0), abs=0.6)
    assert steer(follower, poses[-1]) == (0, 0)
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
    speeds = [steer(follower, Pose(4 * step, aside, 0))[0] for step in range(60)]
    assert speeds[-1] == approx(fastest, rel=0.02)


def test_a_robot_that_is_fast_and_far_askew_is_steered_within_its_limits():
    follower = follower_of(Leg(ORIGIN, 2000, 1000))
    follower.speed, follower.turn_rate = 1000, 0
    _, speeds, rates = drive(follower, Pose(0, -10, -0.6), steps=40)
    assert max(rates) <= LIMITS.turn_rate
    assert 0.5 < hardest(rates) / LIMITS.left_turn_acceleration <= 1.25
    assert hardest(speeds) <= 1.25 * 3400 + 1e-6
    assert hardest(speeds[:3]) == approx(1.3 * 4600 * (1 - 0.8 * 0.6), rel=0.1)  # steering comes first


def test_the_turn_rate_has_its_limit_whatever_the_speed():
    config = load_robot("ukmarsbot")
    follower = Follower(config.limits, config.wheels.track, config.driving.period, config.limits)
    follower.path.append(Leg(ORIGIN, 2000, 400))
    follower.speed, follower.turn_rate = 1000, 0
    rates = [steer(follower, Pose(20 * step, -10, -0.6))[1] for step in range(20)]
    assert max(rates) == approx(config.limits.turn_rate)


@pytest.mark.parametrize(("board", "braking"), [(LIMITS, 1.25 * 3400), (Limits(), 1.12 * 4600)])
def test_stopping_brakes_as_hard_as_the_board_allows_and_drops_the_path(board, braking):
    follower = follower_of(Leg(ORIGIN, 2000, 900), Pivot(1, (2000, 0)), board=board)
    poses, _, _ = drive(follower, ORIGIN, steps=40)
    follower.stopping = True
    after, speeds, _ = drive(follower, poses[-1])
    assert speeds[-1] == 0
    assert hardest(speeds) == approx(braking)
    assert after[-1].x - poses[-1].x == approx(900**2 / 2 / braking, abs=1)


@pytest.mark.parametrize("segment", [Pivot(6, (0, 0)), Shift(Pose(500, 0, 0))])
def test_stopping_ends_a_move_on_the_spot_too(segment):
    follower = follower_of(segment)
    poses, _, _ = drive(follower, ORIGIN, steps=20)
    follower.stopping = True
    _, speeds, rates = drive(follower, poses[-1], steps=12)
    assert speeds[-1] == 0
    assert rates[-1] == 0
    assert list(follower.path) == []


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
    assert math.degrees(max(map(abs, rates))) == approx(fastest, rel=0.03)
    assert hardest(rates[:-2]) == approx(acceleration, rel=0.03)


@pytest.mark.parametrize("distance", [60, -60])
def test_a_shift_crawls_so_that_backing_into_a_wall_does_no_harm(distance):
    poses, speeds, _ = drive(follower_of(Shift(Pose(distance, 0, 0))), Pose(0, 0, 0.1))
    assert poses[-1].x == approx(distance, abs=1)
    assert poses[-1].heading == approx(0, abs=0.02)
    assert max(map(abs, speeds)) == approx(90, rel=0.02)
    assert hardest(speeds[:-2]) == approx(1200, rel=0.02)


def test_after_missed_steps_it_finds_the_leg_that_it_has_come_to():
    follower = follower_of(*(Leg(Pose(x, 0, 0), 50, 450) for x in range(0, 500, 50)))
    steer(follower, Pose(120, 3, 0))
    assert follower.path[0].start.x == 100
    assert follower.off_path == 3


def test_it_knows_whether_it_can_slow_down_in_time():
    near, far = Leg(Pose(100, 0, 0), 60, 1500), Leg(Pose(160, 0, 0), 60, 1500)
    follower = follower_of(first := Leg(ORIGIN, 100, 1500), near, far)
    follower.speed, follower.turn_rate = 1000, 0
    assert [follower.can_slow_to(300, leg) for leg in (near, far)] == [False, True]
    assert [follower.can_slow_to(speed, near) for speed in (380, 395)] == [False, True]
    assert [follower.can_slow_to(2000, leg) for leg in (first, Leg(ORIGIN, 1, 1))] == [False, False]


def test_hard_cornering_leaves_less_grip_for_braking_and_steering():
    grip, changes = 1.3 * 4600, []
    for cornering in (0.75 * grip, 2 * grip):
        follower = follower_of()
        follower.speed, follower.turn_rate = 1000, cornering / 1000
        speed, rate = steer(follower, ORIGIN)
        changes.append(((1000 - speed) / PERIOD, (cornering / 1000 - rate) / PERIOD * 38))
    spare = math.sqrt(1 - 0.75**2) * grip, 0.6 * grip
    assert changes == [approx((0.2 * each, each)) for each in spare]


@pytest.mark.parametrize(("askew", "slowed"), [(0.2, True), (-0.2, False)])
def test_it_is_the_nose_that_counts_as_off_the_path(askew, slowed):
    follower = follower_of(Leg(ORIGIN, 5000, 600))
    speeds = [steer(follower, Pose(4 * step, 11, askew))[0] for step in range(60)]
    assert (speeds[-1] < 300) == slowed


def test_a_slow_pace_slows_a_turn_on_the_spot_too():
    follower = follower_of(Pivot(math.tau, (100, 0)))
    follower.pace = 0.5
    _, speeds, rates = drive(follower, ORIGIN)
    assert math.degrees(max(rates)) == approx(300, rel=0.03)
    assert hardest(rates[:-2]) == approx(1700 / 38, rel=0.03)
    assert max(speeds) == approx(45, rel=0.03)


@pytest.mark.parametrize("segment", [Leg(ORIGIN, 0.1, 500), Pivot(0, (0, 0)), Shift(ORIGIN)])
def test_a_segment_is_done_only_at_its_end_and_when_the_robot_is_slow(segment):
    follower = follower_of(segment)
    follower.speed, follower.turn_rate = 300, 3
    steer(follower, ORIGIN)
    assert follower.path
    follower.speed, follower.turn_rate = 0, 0
    assert steer(follower, ORIGIN) == (0, 0)
    assert list(follower.path) == []


def test_a_robot_that_is_far_too_fast_brakes_though_it_must_also_steer():
    """As after an overrun in which it was speeding up, 100 mm before a stop."""
    follower = follower_of(Leg(ORIGIN, 100, 200))
    follower.speed, follower.turn_rate = 700, -2
    _, speeds, _ = drive(follower, Pose(0, -12, -0.4), steps=6)
    assert speeds[-1] < 530


def test_a_robot_that_is_too_fast_steers_as_gently_as_its_real_speed_asks():
    def first_turn_rate(planned):
        follower = follower_of(Leg(ORIGIN, 2000, planned))
        follower.speed = 900
        return steer(follower, Pose(0, -2, 0))[1]

    assert first_turn_rate(200) == approx(first_turn_rate(850), rel=0.1)


def test_a_path_that_is_planned_gently_still_allows_hard_braking():
    follower = follower_of(Leg(ORIGIN, 2000, 900))
    follower.acceleration = 1000
    poses, speeds, _ = drive(follower, ORIGIN, steps=100)
    assert hardest(speeds) == approx(1000)
    follower.stopping = True
    assert hardest(drive(follower, poses[-1])[1]) > LIMITS.acceleration
