"""The drives for boards that take volts, and for boards that take speeds."""

import math
from dataclasses import replace

import pytest
from pytest import approx  # noqa: PT013

from hal import load_robot
from hal.drivers.supply import Supply
from hal.estimation.odometry.odometry import Travel
from hal.model.segments import Pose
from hal.motion.drives import Forecast, SpeedDrive, VoltsDrive
from hal.motion.follower import Velocity
from hal.safety.wheel_watch import WheelState
from tests.hal.motion.helpers import ramp

ROBOT, PERIOD = load_robot(), 0.01
ORIGIN = Pose(0, 0, 0)


def observe(drive, left, right, seconds=PERIOD, gap=False):
    """Tell a drive that its wheels have rolled these mm. Returns their state."""
    return drive.observe(Travel(left, right, seconds, (right - left) / 76, None, gap), now=0)


def test_a_board_that_takes_volts_gets_those_of_each_wheels_loop(mocker):
    drive = VoltsDrive(board := mocker.Mock(), ROBOT)
    drive.send(Velocity(0, 0.5))
    board.set_volts.assert_called_once_with(drive.left.volts, drive.right.volts)
    assert drive.left.volts < 0 < drive.right.volts
    assert drive.command == ("volts", drive.volts)


def test_cornering_leaves_the_wheels_less_traction_but_never_under_half(mocker):
    drive = VoltsDrive(mocker.Mock(), ROBOT)
    left, right = mocker.spy(drive.left, "drive"), mocker.spy(drive.right, "drive")
    grip = 1.28 * 4600
    for speed, turn_rate, traction in [(500, 0, grip), (grip * 0.6, 1, grip * 0.8), (1000, -10, grip / 2)]:
        drive.send(Velocity(speed, turn_rate))
        assert left.call_args.args == approx((speed - 38 * turn_rate, traction))
        assert right.call_args.args == approx((speed + 38 * turn_rate, traction))


@pytest.mark.parametrize("kind", [VoltsDrive, SpeedDrive])
@pytest.mark.parametrize("blocked", ["left", "right"])
def test_a_blocked_wheel_strains_and_rest_lets_go(mocker, kind, blocked):
    drive, strains, rolled = kind(board := mocker.Mock(), ROBOT), [], 0
    for speed in ramp(400, 30):
        wheels = observe(drive, 0 if blocked == "left" else rolled, 0 if blocked == "right" else rolled)
        drive.send(Velocity(speed, 0))
        strains.append(wheels.strain)
        rolled = max(speed - 20, 0) * PERIOD
    assert strains[8] < 1 < strains[-1]
    drive.rest()
    assert board.mock_calls[-1] == mocker.call.set_volts(0, 0)
    for _ in range(2):
        assert observe(drive, 0, 0) == WheelState(asked=(0, 0), expected=(0, 0), volts=(0, 0), strain=0)
        assert drive.take_forecast(ORIGIN) == Forecast(ORIGIN, Velocity(0, 0))
        drive.send(Velocity(0, 0))


@pytest.mark.parametrize("kind", [VoltsDrive, SpeedDrive])
def test_a_cut_stops_the_board_and_forgets_the_command(mocker, kind):
    drive = kind(board := mocker.Mock(), ROBOT)
    drive.send(Velocity(300, 2))
    drive.cut()
    assert board.mock_calls[-1] == mocker.call.stop()
    observe(drive, 0, 0)
    assert drive.take_forecast(ORIGIN).velocity == (0, 0)


@pytest.mark.parametrize("kind", [VoltsDrive, SpeedDrive])
def test_no_command_is_due_without_new_readings(mocker, kind):
    drive = kind(mocker.Mock(), ROBOT)
    observe(drive, 0, 0)
    assert drive.take_forecast(ORIGIN)
    assert drive.take_forecast(ORIGIN) is None


def test_a_boards_own_loop_gets_the_command_and_is_expected_to_follow_a_step_late(mocker):
    drive = SpeedDrive(board := mocker.Mock(), ROBOT)
    drive.send(Velocity(300, 2))
    board.set_speeds.assert_called_once_with(300, 2)
    assert observe(drive, 0, 0).expected == (0, 0)
    assert drive.take_forecast(ORIGIN).pose == approx(ORIGIN.advanced(3, 0.02))
    assert observe(drive, 22.4, 37.6, seconds=0.1, gap=True).expected == (224, 376)
    assert drive.take_forecast(ORIGIN).velocity == approx((300, 2))
    for _ in range(300):  # a lag of a tenth is forgiven as fast as it grows
        wheels = observe(drive, 0.9 * 2.24, 0.9 * 3.76)
    assert wheels.strain == approx(37.6 * 0.3 / 25, rel=0.01)


def test_a_wheel_that_follows_only_with_much_feedback_strains_too(mocker):
    drive = VoltsDrive(mocker.Mock(), ROBOT)
    observe(drive, -12, 0)
    for _ in range(60):
        wheels = observe(drive, 0, 0)
        drive.send(Velocity(0, 0))
    assert wheels.strain == approx(19**2 * 0.19 * 12 / 559 / 1.5, rel=0.02)


def test_the_duty_makes_up_for_the_loss_and_the_bend_of_a_bridge():
    car = load_robot("pi-car")
    bent = replace(car, motors=replace(car.motors, loss=1.6, bend=4))
    half_duty_gives = 6 * (1 - math.exp(-2)) / (1 - math.exp(-4))
    assert Supply(bent).levels(half_duty_gives, -6, 9, 0) == [50, -100, 100, 0]
    assert Supply(load_robot("arduino-bridge")).levels(8 - 1.7) == [255]
