"""How a sonar's echoes vote on walls and correct the pose."""

import math
from dataclasses import replace

import pytest
from pytest import approx  # noqa: PT013

from hal import load_robot
from hal.estimation.filter.wheel_errors import X, Y
from hal.model.segments import Pose
from tests.hal.estimation.helpers import located

CAR = replace(load_robot("pi-car"), gyro=None)
STEP, UP = 0.02, math.pi / 2


def test_one_echo_corrects_nothing_until_the_next_confirms_it():
    estimator = located(CAR, Pose(2, 30, 0.01))
    estimator.rangers[1].take(114, now=0.06, elapsed=STEP)
    assert estimator.pose_filter.x[Y] == 0
    estimator.rangers[1].take(115, now=0.12, elapsed=STEP)
    assert estimator.pose_filter.x[Y] < -10


@pytest.mark.parametrize(("degrees", "verdict"), [(0, False), (25, None)])
def test_silence_speaks_against_a_wall_only_if_the_sonar_faces_it(degrees, verdict):
    estimator = located(CAR, Pose(2, 2, 0.01))
    estimator.pose_filter.place(Pose(0, 0, UP + math.radians(degrees)), Pose(2, 2, 0.01))
    for step in range(1, 5):
        estimator.rangers[1].take(math.inf, now=0.06 * step, elapsed=STEP)
    assert estimator.belief.walls.verdicts.get((0, 1)) is verdict


@pytest.mark.parametrize(("silent_samples", "moves"), [(range(99), True), (range(2), False)])
def test_the_end_of_a_wall_tells_how_far_the_robot_has_come_but_two_wild_readings_do_not(
    silent_samples, moves
):
    """The right sonar loses the first post when the robot is at about 150: 40 farther than it believes."""
    estimator = located(CAR, Pose(2, 30, 0.01))
    for step in range(1, 16):
        estimator.pose_filter.roll(0.06 * step, 10, 10)
        estimator.rangers[2].take(
            math.inf if step - 12 in silent_samples else 84, now=0.06 * step, elapsed=STEP
        )
    assert estimator.pose_filter.x[Y] == approx(185 if moves else 150, abs=8)
    assert estimator.pose_filter.x[X] == approx(0, abs=1)


@pytest.mark.parametrize(
    ("degrees", "reading", "seen"), [(-45, 134, {(1, 1)}), (0, 400, set())], ids=["near", "far"]
)
def test_an_echo_makes_sure_of_a_post_only_if_the_next_post_cannot_have_sent_it(degrees, reading, seen):
    """Straight ahead, the two far posts of the next cell are both 400 mm away, and both in the cone."""
    estimator = located(CAR, Pose(2, 2, 0.01))
    estimator.pose_filter.place(Pose(0, 0, UP + math.radians(degrees)), Pose(2, 2, 0.01))
    for step in range(1, 9):
        estimator.rangers[1].take(reading, now=0.06 * step, elapsed=STEP)
    assert estimator.belief.posts.seen == seen
