"""Calibrating with coarse encoders, or none."""

from dataclasses import replace

import pytest

from hal import RobotFault, load_robot
from hal.drivers.supply import Supply
from simulator.conditions import ROUGH
from tests.hal.calibration.helpers import calibrated, without_discs


@pytest.mark.soak
def test_a_rough_car_is_measured_by_its_sonars_discs_and_gyro():
    config = load_robot("pi-car")
    measured, world = calibrated(config, seed=1023)
    body = world.chassis
    assert abs(world.gyro.scale - 1) > 0.02
    assert measured.gyro.scale * world.gyro.scale == pytest.approx(1, abs=0.005)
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


@pytest.mark.parametrize("fitted", [lambda config: config, without_discs], ids=["discs", "no encoders"])
def test_a_reversed_gyro_is_named(fitted):
    config = fitted(load_robot("pi-car"))
    with pytest.raises(RobotFault, match=r"1\. The gyro is dead, loose or upside down"):
        calibrated(config, actual=replace(config, gyro=replace(config.gyro, reverse=True)))
