"""`calibrate` with sonars, a gyro, digital modules, coarse or no encoders, and weak or bent motors."""

import math
import statistics
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from hal import RobotFault, calibrate, load_robot
from hal.calibration import proof
from hal.config.checks import conflicts
from hal.config.load import read_robot_file
from hal.config.sensors import BoardChannel, WallSensors
from hal.drivers.supply import Supply
from micromouse.cli.robot import app as robot_commands
from simulator import Simulation
from simulator.conditions import ROUGH
from simulator.mazes.generate import corridor


def with_motors(config, **changes):
    return replace(config, motors=replace(config.motors, **changes))


def without_discs(config):
    board = config.board
    bare = replace(board, left=replace(board.left, disc=None), right=replace(board.right, disc=None))
    return replace(config, board=bare, wheels=replace(config.wheels, counts_per_turn=None))


def calibrated(config, actual=None, seed=0, conditions=ROUGH, cells=2):
    """Calibrate without a contact. Return the new description and the truth."""
    with Simulation(corridor(cells), config, seed=seed, conditions=conditions, actual=actual) as simulation:
        try:
            return calibrate(
                simulation.rig.board, config, simulation.rig.clock, cells=cells
            ), simulation.world
        finally:
            simulation.world.advance_to(simulation.world.time + 1)
            assert not simulation.world.powered
            assert simulation.contacts == 0


@pytest.mark.soak
def test_a_rough_car_is_measured_by_its_sonars_discs_and_gyro():
    config = load_robot("pi-car")
    measured, world = calibrated(config, seed=1023)
    body = world.chassis
    assert abs(world.gyro.scale - 1) > 0.02
    assert measured.gyro.scale * world.gyro.scale == pytest.approx(1, abs=0.004)
    assert measured.wheels.diameter == pytest.approx(config.wheels.diameter * body.left.size, rel=0.02)
    assert measured.wheels.track == pytest.approx(body.track, rel=0.02)
    gains = measured.motors.left_gain, measured.motors.right_gain
    supply = (body.charge - body.bridge.loss) / config.most_volts
    true = [wheel.gain * wheel.size * supply for wheel in (body.left, body.right)]
    assert gains == pytest.approx(true, rel=0.12)
    assert measured.motors.bend is None
    for name, sensor in measured.sensors.named().items():
        assert sensor.angle == config.sensors.named()[name].angle
        assert sensor.distance(world.sensors[name].optics.read([(90, 1, 1)], 0)) == pytest.approx(90, abs=3)


@pytest.mark.soak
def test_without_encoders_the_motors_are_measured_by_the_walls():
    config = without_discs(load_robot("pi-car"))
    measured, world = calibrated(config, seed=1000, conditions=replace(ROUGH, sag=0))
    body, motors, supply = world.chassis, measured.motors, Supply(measured)
    assert measured.wheels.diameter == config.wheels.diameter
    for (gain, motor), wheel in zip(motors.each(), (body.left, body.right), strict=True):
        (level,) = supply.levels(motor.friction + 280 / gain)
        given = body.bridge.volts(level / supply.steps, body.charge)
        assert (given - wheel.friction) * wheel.gain * wheel.size == pytest.approx(280, rel=0.05)


@pytest.mark.soak
def test_two_rangers_a_digital_module_and_a_bent_curve_are_measured():
    config = load_robot("arduino-bridge")
    left, front, right = config.sensors.named().values()
    module = replace(right, angle=-90, reach=120, response="digital", input=BoardChannel("board", "D8"))
    config = replace(config, sensors=WallSensors(witness=module, nose=front, port=left))
    measured, world = calibrated(config, actual=with_motors(config, bend=4.0), seed=3, cells=3)
    assert measured.motors.bend == pytest.approx(world.chassis.bridge.bend, abs=1)
    brightness = statistics.fmean(world.arena.block((1, 2 * row)).brightness for row in range(3))
    trip = world.sensors["witness"].optics.trip * math.sqrt(brightness)
    assert abs(trip - 120) > 8
    assert measured.sensors.witness.reach == pytest.approx(trip, abs=6)
    assert measured.sensors.port.angle == pytest.approx(math.degrees(world.sensors["port"].aim), abs=1)


@pytest.mark.parametrize("fitted", [lambda config: config, without_discs], ids=["discs", "no encoders"])
def test_a_reversed_gyro_is_named(fitted):
    config = fitted(load_robot("pi-car"))
    with pytest.raises(RobotFault, match=r"upside down, change `reverse` in \[gyro\]"):
        calibrated(config, actual=replace(config, gyro=replace(config.gyro, reverse=True)))


@pytest.mark.parametrize("gain", [60, 30, 20])
def test_however_weak_the_motors_are_the_speeds_are_lowered_to_suit(gain):
    config, said = with_motors(load_robot("pi-car"), right_gain=gain), []
    slowed = proof.within_checks(config, said.append)
    driving, fastest = slowed.driving, gain * (config.most_volts - config.motors.friction)
    assert not conflicts(slowed)
    assert 0.8 * fastest < driving.top_speed < fastest
    assert math.radians(driving.turn_rate) * config.wheels.track / 2 < fastest
    assert f"search_speed from {config.driving.search_speed:g} to {driving.search_speed:g}" in said[0]


def test_motors_that_cannot_reach_the_least_speeds_are_a_fault():
    with pytest.raises(RobotFault, match="cannot run a maze"):
        proof.within_checks(with_motors(load_robot("pi-car"), right_gain=20, friction=3), print)


def test_the_command_writes_keys_that_the_file_lacks(mocker, tmp_path):
    path = tmp_path / "car.toml"
    path.write_text(read_robot_file("pi-car"))
    config = load_robot(path)
    measured = replace(with_motors(config, bend=3.5), gyro=replace(config.gyro, scale=1.02))
    mocker.patch("hal.calibration.calibrate.calibrate", return_value=measured)
    result = CliRunner().invoke(robot_commands, ["calibrate", "--robot", str(path), "--sim", "physics"])
    assert (result.exit_code, load_robot(path)) == (0, measured)
