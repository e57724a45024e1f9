"""The faults that end the drive. `Bench` checks that each cuts the motors, with no contact."""

from dataclasses import replace
from random import Random

import pytest

from hal import RobotFault, calibrate, load_robot
from simulator import Simulation
from simulator.conditions import STANDARD
from simulator.mazes.generate import corridor
from tests.hal.calibration.helpers import Bench, known_fault, with_range
from tests.helpers import hall


@pytest.mark.parametrize(
    ("maze", "words"),
    [
        pytest.param(corridor(2), "front sensor's readings miss .* 3 cells .--cells", marks=pytest.mark.soak),
        pytest.param(corridor(4), "walls and the wheels disagree.* 3 cells .--cells", marks=pytest.mark.soak),
        (hall(2, 3), "sensor.* corridor is closed"),
    ],
    ids=["short", "long", "open"],
)
def test_the_wrong_corridor_is_a_fault(maze, words):
    with pytest.raises(RobotFault, match=words):
        Bench(maze=maze).calibrate()


@pytest.mark.parametrize(
    ("index", "raw", "words"),
    [
        (0, None, "The left wall sensor is silent"),
        (1, 0, "The front sensor gives no readings, or always the same"),
        (2, 300, "The right sensor gives no readings, or always the same"),
    ],
    ids=["silent", "dark", "stuck"],
)
def test_a_dead_sensor_is_named(index, raw, words):
    with pytest.raises(RobotFault, match=words):
        Bench(spoil=lambda readings: with_range(readings, index, raw)).calibrate()


@pytest.mark.parametrize(
    "words",
    ["sensor's readings miss", pytest.param("The right sensor", marks=known_fault("a sound one is blamed"))],
    ids=["is a fault", "is named"],
)
@pytest.mark.soak
def test_an_input_that_floats(words):
    def float_right(readings):
        return with_range(readings, 2, random.randint(270, 290))

    random = Random(0)
    with pytest.raises(RobotFault, match=words):
        Bench(spoil=float_right).calibrate()


def test_a_wrong_counts_per_turn_leads_to_the_doctor_and_not_to_a_sensors_cable():
    actual = load_robot()
    believed = replace(actual, wheels=replace(actual.wheels, counts_per_turn=366))
    rig = Simulation(corridor(3), believed, actual=actual).rig
    with pytest.raises(RobotFault, match=r"readings miss.*robot doctor.*encoders.*tyres skid") as caught:
        calibrate(rig.board, believed, rig.clock)
    assert "cable" not in str(caught.value)


def test_a_jammed_wheel_is_a_fault():
    bench = Bench()
    bench.world.chassis.left.jammed = True
    with pytest.raises(RobotFault, match="left wheel is driven but does not count"):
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
    assert bench.world.time < 2.5


def test_encoders_that_freeze_are_not_driven_on():
    def freeze(readings):
        if readings.time <= 0.5:
            counts.append(readings.counts)
        return readings._replace(counts=counts[-1])

    counts = []
    with pytest.raises(RobotFault, match="Neither wheel turns"):
        Bench(spoil=freeze).calibrate()
