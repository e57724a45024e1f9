"""Overruns of the control loop, and a board whose time stands still."""

import math

import pytest

from hal import Readings, RobotFault
from hal.safety.timing import OverrunWatch, SilenceWatch


def after_overruns(*overruns, then=1.0):
    """Make a watch with overruns of these seconds, a second apart, and `then` seconds of good steps."""
    watch, now = OverrunWatch(0.01), 50.0
    good_seconds = [1] * len(overruns) + [then]
    for overrun, seconds in zip([0, *overruns], good_seconds, strict=True):
        now += overrun
        for _ in range(round(100 * seconds)):
            now += 0.01
            watch.observe(now)
    return watch


@pytest.mark.parametrize(
    ("overruns", "then", "pace"),
    [
        ([0.1], 1, 1),
        ([0.1, 0.1], 9.9, 0.4),
        ([0.1, 0.1], 10.1, 1),
        ([0.1, 0.05], 1, 0.8),
        ([0.03, 0.03], 1, 1),
        ([0.1, 0.1, 0.03], 1, 0.4),
        ([0.5, 0.5], 1, 0.25),
    ],
)
def test_overruns_that_repeat_slow_the_robot_for_ten_seconds(overruns, then, pace):
    assert after_overruns(*overruns, then=then).pace(400) == pytest.approx(pace)


@pytest.mark.parametrize(("within", "longest"), [(1, 0), (2, 0.06), (3, 0.2)])
def test_only_a_recent_and_long_overrun_can_explain_a_fault(within, longest):
    assert after_overruns(0.2, 0.06, 0.04, then=0.5).longest(within) == pytest.approx(longest)


@pytest.mark.parametrize("time", [1.0, 0.5, math.nan, math.inf])
@pytest.mark.parametrize(("stops_by_itself", "patience"), [(False, 0.25), (True, 2)])
def test_readings_whose_time_does_not_advance_are_soon_a_fault(stops_by_itself, patience, time):
    watch, old = SilenceWatch(0.0, stops_by_itself), Readings(time, None, ())
    assert watch.is_new(Readings(1.0, None, ()), now=9)
    assert not watch.is_new(old, now=10)
    assert not watch.is_new(old, now=9.99 + patience)
    with pytest.raises(RobotFault, match="time stands still"):
        watch.is_new(old, now=10.01 + patience)
