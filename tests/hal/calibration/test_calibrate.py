"""`calibrate` on a bare board, judged by the simulator's truth."""

import math
import subprocess
import sys
from dataclasses import replace
from random import Random

import numpy as np
import pytest

from hal import RobotFault, calibrate, load_robot
from hal.calibration import guards, proof, routine
from hal.calibration.corridor import ClosedCorridor
from hal.calibration.starter import Starter
from hal.calibration.tracker import WheelMotor
from hal.config.checks import conflicts
from simulator.conditions import IDEAL, ROUGH, STANDARD
from simulator.mazes.generate import corridor
from simulator.physics.board import PhysicsBoard
from simulator.physics.world import World
from tests.helpers import ROOT, hall

QUICK = "arduino-bridge"  # the robot that is cheapest to simulate and to fit


class Bench:
    """A robot in a corridor, with only the members of `Board`. `spoil` may change each reading."""

    def __init__(self, name=QUICK, maze=None, seed=0, conditions=STANDARD, spoil=lambda readings: readings):
        self.config = load_robot(name)
        self.world = World(maze or corridor(3), self.config, seed, conditions)
        self._board, self._spoil = PhysicsBoard(self.world, self.config), spoil
        self.limits, self.set_volts, self.stop = self._board.limits, self._board.set_volts, self._board.stop
        self.said = []

    def read(self):
        return self._spoil(self._board.read())

    def close(self):
        raise AssertionError("the board is the caller's to close")

    def calibrate(self):
        try:
            return calibrate(self, self.config, self.world, say=self.said.append)
        finally:
            self.world.advance_to(self.world.time + 1)
            assert not self.world.powered
            assert self.world.chassis.contacts == 0


def with_range(readings, index, raw):
    return readings._replace(ranges=(*readings.ranges[:index], raw, *readings.ranges[index + 1 :]))


def spoil_fit(mocker, spoil):
    """Make the survey come out with a worse description than it found."""
    describe = routine.Routine._describe
    mocker.patch.object(routine.Routine, "_describe", lambda self: spoil(describe(self)))


def with_left(config, **changes):
    return replace(config, sensors=replace(config.sensors, left=replace(config.sensors.left, **changes)))


@pytest.mark.parametrize(("name", "seed"), [("pi-zero", 0), ("ukmarsbot", 1)])
@pytest.mark.soak
def test_a_rough_robot_is_measured(name, seed):
    bench = Bench(name, seed=seed, conditions=ROUGH)
    measured, body = bench.calibrate(), bench.world.chassis
    assert measured.wheels.diameter == pytest.approx(16 * (body.left.size + body.right.size), rel=0.012)
    assert measured.wheels.track == pytest.approx(body.track, rel=0.012)
    assert measured.motors.left_gain == pytest.approx(body.left.gain * body.left.size, rel=0.06)
    assert measured.motors.right_gain == pytest.approx(body.right.gain * body.right.size, rel=0.06)
    assert measured.motors.time_constant == pytest.approx(0.19, rel=0.1)
    assert measured.motors.friction == pytest.approx((body.left.friction + body.right.friction) / 2, abs=0.1)
    for sensor, true in zip(measured.sensors.named().values(), bench.world.sensors.values(), strict=True):
        assert sensor.angle == pytest.approx(math.degrees(true.aim), abs=1)
        square = [[(mm, 1.0, 1.0)] for mm in (50, 120)]
        assert [sensor.distance(true.optics.read(echo, 0)) for echo in square] == pytest.approx(
            [50, 120], abs=5
        )
        if name == "ukmarsbot":
            assert sensor.incidence_power == pytest.approx(true.optics.power, abs=0.25)
    if name == "pi-zero":
        assert [each.optics.ranging for each in bench.world.sensors.values()] == ["mean", "nearest", "ray"]
        left, front, right = measured.sensors.named().values()
        assert (left.beam > 10, left.falloff < 5, front.falloff > 20, right.beam < 3) == (True,) * 4
        assert left.noise == pytest.approx(2, abs=0.4)
    assert math.hypot(body.x, body.y) < 10
    assert abs(math.remainder(body.heading - math.pi / 2, math.tau)) < math.radians(5)


@pytest.mark.parametrize(("seed", "lost_counts"), [(0, 25), (3, 0)], ids=["counts on from 0", "reads true"])
def test_a_converters_dead_band_is_measured(seed, lost_counts):
    bench = Bench("pico", seed=seed, conditions=replace(STANDARD, converter_dead_band=(25, 25)))
    assert bench.world.sensors["left"].converter.lost_counts == lost_counts
    for sensor in bench.calibrate().sensors.named().values():
        assert (sensor.dead_band, sensor.lost_counts) == pytest.approx((25, lost_counts), abs=3)
        assert sensor.distance(0) == math.inf


def test_sticky_wheels_with_rippling_encoders_are_measured():
    worst = replace(IDEAL, friction=(3, 3), stiction=(3, 3), encoder_ripple=(0.15, 0.15))
    bench = Bench(conditions=worst)
    bench.world.chassis.left.gain *= 0.8
    measured = bench.calibrate()
    assert (measured.wheels.diameter, measured.wheels.track) == pytest.approx((32, 76), rel=0.005)
    assert (measured.motors.left_gain, measured.motors.right_gain) == pytest.approx((380, 475), rel=0.04)
    assert measured.motors.friction == pytest.approx(3 * 0.34, abs=0.05)


@pytest.mark.parametrize("trouble", ["odd wall", "floor"])
@pytest.mark.soak
def test_stray_light_does_not_bend_a_reflective_sensors_curve(trouble):
    odd_walls, floor = (0.02, 0.0) if trouble == "odd wall" else (0.0, 0.3)
    light = {"maze_brightness": (0.8, 0.8), "odd_walls": odd_walls, "floor_brightness": (floor, floor)}
    bench = Bench("pico", seed=47, conditions=replace(IDEAL, **light))  # the first cell's right wall is odd
    for true in bench.world.sensors.values():
        true.tilt(math.radians(5))
    measured = bench.calibrate()
    for sensor, true in zip(measured.sensors.named().values(), bench.world.sensors.values(), strict=True):
        read = [sensor.distance(true.optics.read([(mm, 1.0, 0.8)], 0)) for mm in (50, 100, 150)]
        assert read == pytest.approx([50, 100, 150], rel=0.03)
    assert measured.wheels.diameter == pytest.approx(bench.config.wheels.diameter, rel=0.012)


@pytest.mark.soak
def test_the_first_turn_clears_a_wall_that_a_blind_one_would_touch():
    bench = Bench("ukmarsbot", seed=2, conditions=ROUGH, maze=corridor(2))
    body = bench.world.chassis
    body.x, body.y, body.heading = -15.0, -15.0, math.radians(98)
    calibrate(bench, bench.config, bench.world, cells=2)
    assert body.contacts == 0


@pytest.mark.parametrize(
    ("maze", "words"),
    [
        (corridor(2), "sees a wall at .* --cells"),
        (corridor(4), "front sensor's readings miss the walls .* far end.* 3 cells"),
        (hall(2, 3), "right sensor.* corridor is closed"),
    ],
    ids=["short", "long", "open"],
)
def test_the_wrong_corridor_is_a_fault(maze, words):
    with pytest.raises(RobotFault, match=words):
        Bench(maze=maze).calibrate()


@pytest.mark.parametrize(("index", "name", "raw"), [(0, "left", None), (1, "front", 0), (2, "right", 300)])
def test_a_dead_sensor_is_named(index, name, raw):
    with pytest.raises(RobotFault, match=f"The {name} sensor gives no readings, or always the same"):
        Bench(spoil=lambda readings: with_range(readings, index, raw)).calibrate()


def test_an_input_that_floats_is_named():
    def float_right(readings):
        return with_range(readings, 2, random.randint(270, 290))

    random = Random(0)
    with pytest.raises(RobotFault, match="The right sensor"):
        Bench(spoil=float_right).calibrate()


def test_a_jammed_wheel_is_a_fault():
    bench = Bench()
    bench.world.chassis.left.jammed = True
    with pytest.raises(RobotFault, match="wheels do not follow"):
        bench.calibrate()


def test_a_board_that_falls_silent_is_not_driven_on():
    bench = Bench(spoil=lambda readings: readings._replace(time=min(readings.time, 2.0)))
    with pytest.raises(RobotFault, match="stopped reporting"):
        bench.calibrate()
    assert bench.world.time < 3.5


def test_an_interruption_cuts_the_motors():
    def interrupt(readings):
        if readings.time > 1 and bench.world.powered:
            raise KeyboardInterrupt
        return readings

    bench = Bench(spoil=interrupt)
    with pytest.raises(KeyboardInterrupt):
        bench.calibrate()


def test_a_fit_that_fails_its_proof_is_a_fault(mocker):
    spoil_fit(mocker, lambda new: with_left(new, scale=new.sensors.left.scale * 0.85))
    mocker.patch.object(guards, "_LOST", math.inf)  # so that the proof's own verdict is what is tested
    with pytest.raises(RobotFault, match=r"sensor's readings miss the walls .* in the proof"):
        Bench().calibrate()


@pytest.mark.soak
def test_geometry_that_does_worse_is_not_kept(mocker):
    spoil_fit(mocker, lambda new: with_left(new, offset=new.sensors.left.offset + 3))
    bench = Bench(conditions=replace(IDEAL, friction=(2, 2)))
    measured = bench.calibrate()
    assert (measured.wheels, measured.sensors) == (bench.config.wheels, bench.config.sensors)
    assert measured.motors.friction == pytest.approx(2 * bench.config.motors.friction, abs=0.05)
    assert ["The old values are kept." in line for line in bench.said[-2:]] == [True, False]


@pytest.mark.soak
def test_motors_that_do_worse_are_not_kept(mocker):
    spoil_fit(mocker, lambda new: replace(new, motors=replace(new.motors, friction=2.5)))
    bench = Bench(conditions=ROUGH)
    measured = bench.calibrate()
    assert measured.motors == bench.config.motors
    assert measured.sensors != bench.config.sensors
    assert ["The old values are kept." in line for line in bench.said[-2:]] == [False, True]


def test_weak_motors_slow_the_search_until_the_file_is_valid():
    config, said = load_robot(), []
    weak = replace(config, motors=replace(config.motors, left_gain=170))
    assert conflicts(weak)
    assert not conflicts(proof.within_checks(weak, said.append))
    assert "search_speed from 450 to 355, acceleration from 3400 to 2686" in said[0]
    with pytest.raises(RobotFault, match=r"sensors\.left\.angle"):
        proof.within_checks(with_left(config, angle=-15), said.append)


def test_a_beam_reads_as_the_closed_forms_say():
    walls = ClosedCorridor(load_robot().maze, 3)
    thin = walls.cast(np.array([0j, 20j, 300 + 0j]), np.radians([180, 30, 0]), 1e-6)
    assert thin.ranged(3) == pytest.approx([84, 128, 144])
    assert thin.reflected(-10, 2) == pytest.approx([94, 138 / 0.5, 154])
    wide = walls.cast(np.array([0j]), np.radians([90]), math.radians(40))
    half = math.radians(20)  # with no falloff, the mean of 84 / cos, weighted by cos
    assert wide.ranged(0) == pytest.approx(84 * half / math.sin(half), rel=1e-3)


def test_importing_hal_does_not_load_numpy():
    code = "import sys; from hal import calibrate; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT, timeout=60, check=False).returncode == 0


def test_a_low_battery_ends_it_with_the_cause_the_time_and_the_place():
    bench = Bench(conditions=replace(STANDARD, battery=(0.7, 0.7), stall_seconds=0.1, stall_every=0.1))
    with pytest.raises(RobotFault, match="battery is low") as fault:
        bench.calibrate()
    assert fault.value.causes == ["battery", "stall"]
    assert (fault.value.time, fault.value.cell, fault.value.phase) == (
        pytest.approx(0.6, abs=0.3),
        (0, 0),
        "calibrating",
    )


def test_a_wheel_that_stands_is_kicked_and_one_that_brakes_is_not(mocker):
    starter = Starter(mocker.Mock(), [WheelMotor(475, 0.19, friction=0.5, kick=2.3)] * 2)
    starter.observe(0.0, 4.0, elapsed=0.02)
    starter.set_volts(-1.0, -1.0)
    assert starter.volts == (-2.3, -1.0)
    starter.set_volts(-3.0, -3.0)
    assert starter.volts == (-1.15, -3.0)  # the kick has yet to show
