"""Finding the motors' constants, on motors that are nothing but their equation."""

from types import SimpleNamespace

import numpy as np
import pytest

from hal import load_robot
from hal.calibration.motors import Windows, given_volts

GAINS, TIME_CONSTANT, FRICTIONS = np.array([400, 540]), 0.15, np.array([0.5, 0.7])
PERIOD, TICKS = 0.01, 10  # seconds of a step, and the parts in which one is integrated


def driven(config, early, gains=GAINS, seconds=12, pace=1, duty=0.25):
    """Record wheels that speed up and slow down both ways, and get each duty so many ticks `early`."""
    time = np.arange(1, round(seconds / PERIOD) + 1) * PERIOD
    phase = pace * time[:, None]
    swell = duty + 0.1 * np.sin(phase * (7, 9)) + 0.05 * np.sin(phase * (2, 3))
    recording = SimpleNamespace(
        time=time,
        seconds=np.full(len(time), PERIOD),
        begins=time == time[0],
        battery=np.full(len(time), config.battery.volts),
        duty=swell * np.where(time < 6, 1, -1)[:, None],
    )
    speed, tick, travel = np.zeros(2), PERIOD / TICKS, []
    for volts in np.roll(np.repeat(given_volts(config, recording), TICKS, axis=0), -early, axis=0):
        speed = speed + (gains * (volts - FRICTIONS * np.sign(speed)) - speed) * tick / TIME_CONSTANT
        travel.append(speed * tick)
    return recording, np.reshape(travel, (-1, TICKS, 2)).sum(axis=1)


@pytest.mark.parametrize("early", [0, TICKS], ids=["on time", "a step early"])
def test_known_constants_are_recovered(early):
    config = load_robot()
    motors, std = Windows.of(config, [driven(config, early)]).fit(config)
    assert (motors.left_gain, motors.right_gain) == pytest.approx(GAINS, rel=0.02)
    assert motors.time_constant == pytest.approx(TIME_CONSTANT, rel=0.03)
    assert motors.frictions == pytest.approx(FRICTIONS, abs=0.03)
    assert std < 0.1


def test_wheels_that_never_turn_tell_nothing():
    config = load_robot()
    recording, rolled = driven(config, early=0)
    motors, std = Windows.of(config, [(recording, 0 * rolled)]).fit(config)
    assert motors.left_gain == pytest.approx(config.motors.left_gain)
    assert std > 0.25


def test_a_discs_ripple_does_not_raise_the_gain_in_a_long_record():
    config, gains = load_robot("pi-car"), np.array([140, 160])
    recording, rolled = driven(config, early=0, gains=gains, seconds=60, pace=0.2, duty=0.4)
    travel, radius = np.cumsum(rolled, axis=0), config.wheels.diameter / 2
    counted = np.diff(travel + 0.15 * radius * np.sin(travel / radius), axis=0, prepend=0)
    motors, _ = Windows.of(config, [(recording, counted)]).fit(config)
    assert (motors.left_gain, motors.right_gain) == pytest.approx(gains, rel=0.05)
