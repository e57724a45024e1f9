"""The moves, and the faults that end them."""

from dataclasses import replace

import pytest

from hal import RobotFault, load_robot
from hal.calibration.model import RobotModel
from hal.calibration.moves import KickingLoop, Mover
from hal.calibration.unknowns import WheelMotor
from simulator.conditions import STANDARD
from tests.hal.calibration.helpers import Bench


def test_a_jammed_wheel_is_a_fault():
    bench = Bench()
    bench.world.chassis.left.jammed = True
    with pytest.raises(RobotFault, match="wheels do not follow"):
        bench.calibrate()


def test_a_board_that_falls_silent_is_not_driven_on():
    bench = Bench(spoil=lambda readings: readings._replace(time=min(readings.time, 2.0)))
    with pytest.raises(RobotFault, match="readings have stopped"):
        bench.calibrate()
    assert bench.world.time < 3.5


def test_a_low_battery_ends_it_with_the_cause_the_time_and_the_place():
    bench = Bench(conditions=replace(STANDARD, battery=(0.7, 0.7), stall_seconds=0.1, stall_every=0.1))
    with pytest.raises(RobotFault, match="battery is low") as fault:
        bench.calibrate()
    assert fault.value.causes == ["battery", "stall"]
    assert fault.value.time == pytest.approx(0.6, abs=0.3)
    assert fault.value.cell == (0, 0)
    assert fault.value.phase == "calibrating"


def test_encoders_that_fall_silent_are_not_driven_on():
    bench = Bench(spoil=lambda readings: readings._replace(counts=None) if readings.time > 0.5 else readings)
    with pytest.raises(RobotFault, match="encoders have stopped reporting"):
        bench.calibrate()
    assert bench.world.time < 2


def test_the_motors_are_cut_as_a_move_ends(mocker):
    bench = Bench()
    board = mocker.Mock(wraps=bench, limits=bench.limits)
    Mover(board, RobotModel(bench.config, 3), bench.world).go_to(20)
    assert board.method_calls[-1] == mocker.call.stop()


def loop_after(rolled):
    """The loop of a wheel that starts at 2.3 V, and has rolled so many mm in the last step."""
    config = load_robot()
    loop = KickingLoop(WheelMotor(475, 0.19, friction=0.3, kick=2.3), 475, config.motors, config)
    loop.observe(rolled, config.driving.period)
    return loop


def test_a_wheel_that_stands_is_kicked_once():
    loop = loop_after(rolled=0)
    assert loop.drive(-10, traction=3000) == -2.3
    assert loop.drive(-300, traction=3000) == -1.15  # the kick has yet to show


def test_a_wheel_that_rolls_is_not_kicked():
    assert -2.3 < loop_after(rolled=0.5).drive(-10, traction=3000) < -0.3
