"""The drive for a board that takes timed plans."""

import math

import pytest
from pytest import approx  # noqa: PT013

from hal import Readings, RobotFault, load_robot
from hal.drivers.board import Tracking
from hal.estimation.odometry.odometry import Travel
from hal.model.segments import Leg, Pose
from hal.motion.plan_drive import PlanDrive
from tests.hal.motion.helpers import follower_of

ROBOT, ORIGIN = load_robot("pico"), Pose(0, 0, 0)


def drive_after_reading(board, **tracking):
    """A drive that has read a board at rest, whose time was 1 s."""
    at_rest = Tracking(now=1, is_newest=True, speeds=(0, 0), lags=(0, 0), volts=(0, 0), stalled=False)
    board.tracking = at_rest._replace(**tracking)
    board.read_next.return_value = Readings(1, (0, 0), (None,) * 3)
    drive = PlanDrive(board, ROBOT)
    drive.read()
    return drive


def test_each_plan_starts_in_the_future_and_ends_at_rest(mocker):
    drive = drive_after_reading(board := mocker.Mock())
    follower = follower_of(Leg(ORIGIN, 2000, 500))
    drive.send(follower.step(*drive.take_forecast(ORIGIN)), follower)
    start, points = board.set_points.call_args.args
    assert 1 < start < 1 + ROBOT.driving.period
    assert max(speed for speed, _ in points) > 100
    assert points[-1] == (0, 0)


@pytest.mark.parametrize("tracking", [{"is_newest": False}, {"now": 1.11}], ids=["superseded", "stale"])
def test_old_readings_are_not_steered_by(mocker, tracking):
    assert drive_after_reading(mocker.Mock(), **tracking).take_forecast(ORIGIN) is None


def test_readings_that_stay_stale_are_a_fault(mocker):
    drive = drive_after_reading(mocker.Mock(), now=1.2)
    with pytest.raises(RobotFault, match="link is too slow"):
        [drive.take_forecast(ORIGIN) for _ in range(1000)]
    assert drive.blind_seconds == approx(2.5, abs=0.05)


@pytest.mark.parametrize(("tracking", "strain"), [({"lags": (5, -10)}, 0.4), ({"stalled": True}, math.inf)])
def test_the_strain_is_what_the_board_reports(mocker, tracking, strain):
    drive = drive_after_reading(mocker.Mock(), **tracking)
    assert drive.observe(Travel(0, 0, 0.02, 0, None), now=0).strain == strain
