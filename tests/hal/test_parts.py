"""Robots of every kind of part find their way, and name what is wrong with those parts."""

import math
from dataclasses import replace

import pytest
from pytest import approx  # noqa: PT013

from controller import find
from hal import Robot, RobotFault, load_robot
from hal.estimation.filter.wheel_errors import SCALE
from hal.model.body import RoundBody
from simulator import IDEAL, Simulation
from simulator.faults import faults_of, strike
from tests.helpers import carve, digital_module, example, hall, once, skip_localisation, with_sensors

ZERO, CAR = load_robot(), load_robot("pi-car")
LEFT, FRONT, RIGHT = ZERO.sensors.named().values()
# Up, past a dead end on the right, and round a corner.
MAZE = carve(2, 3, lambda cell, side: (cell[0] == 0) if side == "up" else cell[1] > 0, cheese=(1, 2))

ROBOTS = {
    "sonars": example("three-sonars"),
    "five sensors and a gyro": example("five-sensors"),
    "half size": example("half-size"),
    "no encoders": example("car-without-encoders"),
    "no encoders and no gyro": example("bare-car"),
    "discs and no gyro": replace(CAR, gyro=None),
    "40 counts a turn": replace(ZERO, wheels=replace(ZERO.wheels, counts_per_turn=40)),
    "120 mm round": replace(ZERO, body=RoundBody(120)),
    "nothing straight ahead": with_sensors(ZERO, port=LEFT, starboard=RIGHT),
    "a proximity switch": with_sensors(ZERO, ir=digital_module(), front=FRONT, left=LEFT),
}


@pytest.mark.parametrize("name", ROBOTS)
@pytest.mark.soak
def test_it_finds_the_cheese_without_a_touch(name):
    with Simulation(MAZE, ROBOTS[name], seed=1) as sim:
        assert find(sim.robot)
    assert sim.cell == (1, 2)
    assert sim.contacts == 0


def test_weak_motors_take_a_corner_no_faster_than_the_outer_wheel_can_turn():
    motors = replace(CAR.motors, left_gain=90, right_gain=90, friction=2.3)
    weak = replace(CAR, motors=motors, driving=replace(CAR.driving, search_speed=206, acceleration=515))
    with Simulation(hall(2, 2), weak, conditions=IDEAL) as sim:
        robot, volts = skip_localisation(sim.robot), []
        robot.expect({(0, 1): False, (1, 2): False, (0, 3): True, (-1, 2): True})
        robot.pause(0.4)
        sim.world.watchers.append(lambda: volts.append(max(robot.step.drive.volts)))
        assert robot.move("up")
        assert robot.move("right")
    assert sim.stops == 1
    assert volts.count(motors.max_volts) < 5


def test_without_encoders_it_measures_its_speed_and_then_counts_the_cells_of_a_closed_corridor():
    with Simulation(hall(1, 9), example("bare-car"), conditions=replace(IDEAL, sensor_noise=2)) as sim:
        for wheel in (sim.world.chassis.left, sim.world.chassis.right):
            wheel.gain *= 1.12
        assert all(sim.robot.move("up") for _ in range(8))
        assert not sim.robot.move("up")
    rows = [y for _, (_, y) in sim.world.crossings]
    assert rows == [0, 1, 0, 1, 2, 1, 0, *range(1, 9)]
    assert sim.contacts == 0


def test_a_robot_that_cannot_count_the_cells_says_so():
    with Simulation(hall(1, 9), example("bare-car"), conditions=IDEAL) as sim:
        skip_localisation(sim.robot).step.estimator.pose_filter.widen({SCALE: 0.5**2})
        with pytest.raises(RobotFault, match="cannot count the cells"):
            sim.robot.move("up")


@pytest.mark.parametrize("ask", [find, Robot.walls], ids=["find", "walls"])
def test_without_encoders_and_gyro_a_half_turn_that_comes_out_as_a_quarter_is_a_fault(ask):
    def lose_a_quarter():
        sim.world.chassis.heading -= math.pi / 2

    sim = Simulation(hall(1, 3, start=(0, 2)), example("bare-car"), conditions=IDEAL)
    assert not sim.robot.move("up")
    once(sim, lambda: sim.world.chassis.heading > math.pi * 0.6, lose_a_quarter)
    with pytest.raises(RobotFault, match="may not have turned as it meant to") as fault, sim:
        ask(sim.robot)
    assert fault.value.causes[0] == "motors"


def heading_error(config):
    """The root mean square, on the last of three trips along a corridor."""
    with Simulation(hall(1, 3), config, seed=1) as sim:
        assert all(sim.robot.move(side) for side in ("up", "up", "down", "down"))
        pose_filter, chassis, errors = sim.robot.step.estimator.pose_filter, sim.world.chassis, []
        run = sim.robot.step.run
        sim.robot.step.run = lambda now: (run(now), errors.append(pose_filter.pose.heading - chassis.heading))
        assert all(sim.robot.move(side) for side in ("up", "up"))
    return math.hypot(*errors) / math.sqrt(len(errors))


@pytest.mark.soak
def test_a_gyro_makes_the_heading_better():
    assert heading_error(CAR) < heading_error(replace(CAR, gyro=None)) / 1.5


def test_the_gyros_scale_is_learned_in_turns():
    conditions = replace(IDEAL, sensor_noise=2)
    with Simulation(hall(1, 2), example("five-sensors"), conditions=conditions) as sim:
        sim.world.gyro.scale = 1.03
        assert all(sim.robot.move(side) for side in ("up", "down", "up"))
    pose_filter = sim.robot.step.estimator.pose_filter
    assert pose_filter.x[pose_filter.gyro.scale] == approx(1 / 1.03 - 1, abs=0.006)


def test_wheels_that_count_twice_what_the_file_says_are_blamed_before_the_gyro():
    true = example("five-sensors")
    config = replace(true, wheels=replace(true.wheels, counts_per_turn=true.wheels.counts_per_turn / 2))
    with pytest.raises(RobotFault, match="counts_per_turn") as fault:
        Simulation(hall(1, 2), config, conditions=IDEAL, actual=true).robot.move("up")
    assert fault.value.causes[0] == "wheel size"


@pytest.mark.parametrize(
    "config", [CAR, pytest.param(example("five-sensors"), marks=pytest.mark.soak)], ids=["discs", "encoders"]
)
def test_a_gyro_that_is_upside_down_is_named_unless_the_file_says_so(config):
    sim = Simulation(hall(1, 2), config, conditions=IDEAL)
    strike(sim.world, faults_of(config)["reversed gyro"], after=0)
    with pytest.raises(RobotFault) as fault, sim:
        sim.robot.move("up")
    assert fault.value.causes[0] == "gyro"
    with Simulation(hall(1, 2), replace(config, gyro=replace(config.gyro, reverse=True))) as sim:
        assert sim.robot.move("up")


@pytest.mark.parametrize(("rate", "message"), [(None, "gyro is silent"), ("shaken", "gyro does not settle")])
def test_the_robot_does_not_move_until_its_gyro_has_been_heard_at_rest(mocker, rate, message):
    sim = Simulation(hall(1, 2), CAR)
    mocker.patch.object(sim.world.gyro, "read", lambda now: rate and math.sin(9 * now))
    with pytest.raises(RobotFault, match=message), sim:
        sim.robot.move("up")
    assert sim.world.chassis.left.travel == 0
