"""The button and the battery's voltage."""

import pytest

from hal import Readings, RobotFault, load_robot
from hal.errors import ButtonStop
from hal.safety.controls import BatteryWatch, Button

ROBOT = load_robot()
DOWN, UP = 0, 1  # the button is active low


def steps_with_a_press(levels):
    button = Button(ROBOT.button)
    return [step for step, level in enumerate(levels) if button.pressed(Readings(0, None, (), button=level))]


def test_the_press_that_started_a_run_does_not_stop_it():
    assert steps_with_a_press([DOWN, DOWN, DOWN, UP, UP]) == []


def test_a_button_that_is_held_counts_once():
    assert steps_with_a_press([UP, UP, DOWN, DOWN, DOWN, DOWN, UP, UP, DOWN, DOWN]) == [3, 9]


def test_a_press_stops_the_run():
    button = Button(ROBOT.button)
    for level in UP, UP, DOWN:
        button.check(Readings(0, None, (), button=level))
    with pytest.raises(ButtonStop):
        button.check(Readings(0, None, (), button=DOWN))


def test_a_low_battery_is_a_fault_once_it_has_outlasted_the_sag_of_a_hard_start():
    watch, steps = BatteryWatch(ROBOT), iter(range(1000))

    def give(share_of_low, times):
        raw = share_of_low * ROBOT.battery.low / ROBOT.battery.scale
        for _ in range(times):
            watch.check(Readings(next(steps) / 100, None, (), battery=raw))

    for _ in range(2):
        give(1.01, times=50)
        give(0.99, times=38)
    with pytest.raises(RobotFault, match="battery is low") as fault:
        give(0.99, times=5)
    assert fault.value.causes == ["battery"]
