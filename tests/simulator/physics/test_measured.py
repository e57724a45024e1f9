"""The conditions against figures fitted to published measurements, and where they fall short of them.

Reflective: WPISmartmouse/Smartmouse_2018, docs/ir_sensor_testing, commit be97a6f, with the background
subtracted. Time of flight and motors: opatiny/micromouse, matlab/data, commit fb04095.
"""

from dataclasses import replace

import pytest
from pytest import approx  # noqa: PT013

from hal import load_robot
from simulator import IDEAL, ROUGH, STANDARD
from simulator.conditions import RandomStream
from simulator.physics.motors import Bridge
from simulator.physics.optics import Reflective

# trial_0, sensors A, B, D, E, F, G and H: least squares of log(reading) against A / (d + setback)², 25-80 mm.
SETBACKS = [5.4, 26.3, 4.7, 29.3, 12.2, 14.1, 13.7]
COUNTS_AT_84 = [221, 262, 257, 310, 353, 290, 554]
PEAKS_MM = [15, 15, 10, 20, 15, 10, 15]
SHARES_OF_PEAK_AT_5_MM = [0.72, 0.90, 0.71, 0.76, 0.68, 0.76, 0.64]
# k from the median ratio of oblique to square readings, 25-65 mm: A, B and F at 45°, and F at 25°.
POWERS = [1.14, 1.90, 1.40, 3.52]
WHITE_OVER_UNPAINTED = 1.145  # the largest in reflectance_0
# distanceSensorsCalibration1.csv: the slope and offset of each VL53L1X, up to 165 mm.
TOF_LINES = [(0.990, -2.4), (0.978, 5.2)]
# wheelSpeedCalibration2.csv, each wheel forwards and backwards: the fitted dead duty, bend and top rpm, and
# the measured share of top speed at duties of 0.3, 0.5 and 0.75.
MOTORS = [
    (0.190, 3.5, 600, (0.361, 0.752, 0.902)),
    (0.155, 3.6, 591, (0.486, 0.778, 0.931)),
    (0.175, 4.1, 629, (0.457, 0.780, 0.916)),
    (0.150, 4.4, 614, (0.554, 0.842, 0.970)),
]


def outside(values, span):
    return [value for value in values if not span[0] <= value <= span[1]]


def reflective(setback):
    spec = replace(load_robot("ukmarsbot").sensors.front, offset=-setback, scale=800)
    return Reflective(spec, IDEAL, RandomStream(0, ""))


def test_rough_covers_the_reflective_laws_but_for_two_that_lie_just_outside():
    assert outside(SETBACKS, ROUGH.setback) == [4.7]
    assert outside(POWERS, ROUGH.incidence_power) == [3.52]


def test_rough_covers_the_spread_of_reflective_gains():
    optics, readings = reflective(setback=14), []
    for optics.gain in (1 - ROUGH.analogue_gain_spread, 1 + ROUGH.analogue_gain_spread):
        readings.append(optics.read([(84, 1, 1)], 0))
    assert readings[0] / readings[1] > max(COUNTS_AT_84) / min(COUNTS_AT_84)


def test_standard_covers_the_brightness_of_walls():
    assert (1 + STANDARD.brightness_spread) / (1 - STANDARD.brightness_spread) > WHITE_OVER_UNPAINTED


def test_the_one_fold_back_lies_among_those_measured():
    readings = {mm: reflective(setback=14).read([(mm, 1, 1)], 0) for mm in range(5, 85, 5)}
    peak = max(readings, key=readings.get)
    assert min(PEAKS_MM) < peak < max(PEAKS_MM)
    assert min(SHARES_OF_PEAK_AT_5_MM) < readings[5] / readings[peak] < max(SHARES_OF_PEAK_AT_5_MM)


@pytest.mark.parametrize(("slope", "offset"), TOF_LINES)
def test_time_of_flight_gains_are_standard_and_offsets_are_rough(slope, offset):
    assert abs(slope - 1) < STANDARD.sensor_gain_spread
    assert STANDARD.sensor_offset_spread < abs(offset) < ROUGH.sensor_offset_spread


def test_standard_covers_the_difference_between_two_motors():
    speeds = [rpm for _, _, rpm, _ in MOTORS]
    assert max(speeds) / min(speeds) < 1 + STANDARD.motor_spread


@pytest.mark.parametrize(("dead", "bend", "rpm", "shares"), MOTORS)
def test_the_bridge_can_take_the_measured_curve_though_no_board_has_it(dead, bend, rpm, shares):
    conditions = replace(IDEAL, bridge_dead_duty=(dead, dead), bridge_bend=(bend, bend))
    bridge = Bridge.drawn(load_robot(), conditions, RandomStream(0, ""))
    assert [bridge.volts(duty, 1) for duty in (0.3, 0.5, 0.75)] == approx(shares, abs=0.045)
    assert Bridge.drawn(load_robot("arduino-bridge"), ROUGH, RandomStream(0, "")).bend < bend / 10
