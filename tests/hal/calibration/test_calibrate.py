"""Whole calibrations, judged by the simulator's truth."""

import math
import subprocess
import sys
from dataclasses import replace
from functools import cache

import pytest
from typer.testing import CliRunner

from hal import load_robot
from hal.config.load import read_robot_file
from micromouse.cli.robot import app as robot_commands
from simulator.conditions import IDEAL, ROUGH
from simulator.mazes.generate import corridor
from tests.hal.calibration.helpers import Bench, known_fault, with_motors
from tests.helpers import ROOT


@cache
def rough(name, seed):
    bench = Bench(name, seed=seed, conditions=ROUGH)
    return bench, bench.calibrate()


@cache
def sticky(cells):
    """Calibrate a robot with sticky wheels, rippling encoders and a weak left motor."""
    worst = replace(IDEAL, friction=(3, 3), stiction=(3, 3), encoder_ripple=(0.15, 0.15))
    bench = Bench(maze=corridor(cells), conditions=worst)
    bench.world.chassis.left.gain *= 0.8
    return bench.calibrate(cells)


@pytest.mark.parametrize(("name", "seed"), [("pi-zero", 0), ("ukmarsbot", 1)])
@pytest.mark.soak
def test_a_rough_robot_is_measured(name, seed):
    bench, measured = rough(name, seed)
    body = bench.world.chassis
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
        left, front, _ = measured.sensors.named().values()
        assert left.beam > 10
        assert left.falloff < 5
        assert front.falloff > 20
        assert left.noise == pytest.approx(2, abs=0.4)
    assert math.hypot(body.x, body.y) < 10
    assert abs(math.remainder(body.heading - math.pi / 2, math.tau)) < math.radians(5)


@pytest.mark.soak
def test_a_sensor_that_reads_along_one_ray_gets_a_thin_beam():
    bench, measured = rough("pi-zero", 0)
    assert bench.world.sensors["right"].optics.ranging == "ray"
    assert measured.sensors.right.beam < 5


@pytest.mark.parametrize("cells", [pytest.param(2, marks=known_fault("they come out over 1% too large")), 3])
@pytest.mark.soak
def test_sticky_wheels_with_rippling_encoders_keep_their_size(cells):
    measured = sticky(cells)
    assert measured.wheels.diameter == pytest.approx(32, rel=0.005)
    assert measured.wheels.track == pytest.approx(76, rel=0.005)


def test_the_motors_of_sticky_wheels_with_rippling_encoders_are_measured():
    measured = sticky(2)
    assert (measured.motors.left_gain, measured.motors.right_gain) == pytest.approx((380, 475), rel=0.05)
    assert measured.motors.friction == pytest.approx(3 * 0.34, abs=0.05)


@pytest.mark.soak
def test_the_first_turn_clears_a_wall_that_a_blind_one_would_touch():
    bench = Bench("ukmarsbot", seed=2, conditions=ROUGH, maze=corridor(2))
    body = bench.world.chassis
    body.x, body.y, body.heading = -15.0, -15.0, math.radians(98)
    bench.calibrate(cells=2)
    assert body.contacts == 0


def test_an_interruption_cuts_the_motors():
    def interrupt(readings):
        if readings.time > 1 and bench.world.powered:
            raise KeyboardInterrupt
        return readings

    bench = Bench(spoil=interrupt)
    with pytest.raises(KeyboardInterrupt):
        bench.calibrate()


def test_importing_hal_does_not_load_numpy():
    code = "import sys; from hal import calibrate; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT, timeout=60, check=False).returncode == 0


def test_the_command_writes_keys_that_the_file_lacks(mocker, tmp_path):
    path = tmp_path / "car.toml"
    path.write_text(read_robot_file("pi-car"))
    config = load_robot(path)
    measured = replace(with_motors(config, bend=3.5), gyro=replace(config.gyro, scale=1.02))
    mocker.patch("hal.calibration.calibrate.calibrate", return_value=measured)
    result = CliRunner().invoke(robot_commands, ["calibrate", "--robot", str(path), "--sim", "physics"])
    assert result.exit_code == 0
    assert load_robot(path) == measured
