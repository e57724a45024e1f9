"""What sets the wheel watch off, and the nearest thing that must not."""

import pytest

from hal.estimation.odometry.odometry import Travel
from hal.safety.wheel_watch import WheelState, WheelWatch

PERIOD = 0.01


def step(watch, measured, due, strain=0.0, now=0):
    """Give the watch one step, in which the wheels had the `measured` mm/s. Returns its trouble, if any."""
    left, right = (speed * PERIOD for speed in measured)
    travel = Travel(left, right, PERIOD, by_wheels=0.0, by_gyro=None)
    return watch.trouble(now, travel, WheelState(asked=due, expected=due, volts=(0, 0), strain=strain))


def first_trouble(measured, due=(300, 300), proven=False, strain=0.5):
    """Find the step in which the watch speaks, and what it names first. `measured` takes a step's number."""
    watch = WheelWatch(PERIOD)
    sound = (100, 300) if proven else (0, 0)
    for _ in range(30):
        assert step(watch, sound, sound, strain=0.9) is None
    assert watch.wired_right == proven
    for number in range(1, 100):
        if trouble := step(watch, measured(number), due, strain if number >= 10 else 0.5, now=number):
            return number, trouble.causes[0]
    return None, None


@pytest.mark.parametrize(
    ("measured", "due"), [((290, 310), (300, 300)), ((80, 300), (300, 300)), ((0, 300), (0, 300))]
)
def test_wheels_that_roughly_follow_their_own_commands_are_no_trouble(measured, due):
    _, cause = first_trouble(lambda number: measured, due)
    assert cause is None


@pytest.mark.parametrize(
    ("measured", "options", "steps", "cause"),
    [
        ((70, 300), {"proven": True}, 6, "left wheel"),
        ((0, 300), {}, 6, "left wheel"),
        ((300, 0), {}, 6, "right wheel"),
        ((-300, 0), {"due": (-300, -300), "proven": True}, 6, "right wheel"),
        ((50, 50), {}, 6, "obstacle"),
        ((370, 370), {"strain": 1.1}, 10, "grip"),
        ((1000, 1000), {}, 31, "grip"),
        ((-300, 300), {"strain": 1.1}, 10, "left reversed"),
        ((300, -300), {"strain": 1.1}, 10, "right reversed"),
        ((300, -300), {"strain": 1.1, "proven": True}, 10, "right wheel"),
        ((-300, -300), {"strain": 1.1}, 10, "left reversed"),
        ((400, 150), {"due": (150, 400), "strain": 1.1}, 10, "swapped"),
        ((300, -300), {"due": (-300, 300), "strain": 1.1}, 10, "swapped"),
        ((-30, 40), {}, 6, "left reversed"),
    ],
)
def test_wheels_that_do_not_follow_are_explained(measured, options, steps, cause):
    taken, named = first_trouble(lambda number: measured, **options)
    assert taken == steps
    assert named == cause


def test_a_wheel_that_stands_but_does_not_trail_is_only_waiting():
    watch = WheelWatch(PERIOD)
    assert not any(step(watch, (0, 300), (300, 300), strain=0.2) for _ in range(20))


@pytest.mark.parametrize(("swing", "cause"), [(300, "grip"), (200, "obstacle")])
def test_wheels_that_hunt_are_spinning(swing, cause):
    taken, named = first_trouble(lambda number: (80 + swing * (number == 5),) * 2, strain=1.1)
    assert taken == 10
    assert named == cause


def test_a_wheel_that_outruns_its_volts_has_skidded():
    watch = WheelWatch(PERIOD)
    for now, speed in enumerate([540, 560, -560, 0]):
        step(watch, (300, speed), (300, 300), now=now)
    assert list(watch.skids) == [1, 2]


def test_a_long_sound_run_does_not_blunt_the_verdict():
    watch = WheelWatch(PERIOD)
    for speed in [300, 580] * 150:
        step(watch, (speed, speed), (440, 440))
    for speed in [300] * 30 + [100] * 5:
        step(watch, (speed, speed), (300, 300))
    assert step(watch, (100, 100), (300, 300), strain=1.1).seen == "Neither wheel turns as it should."


def test_wheels_that_steer_wrongly_prove_no_wiring():
    watch = WheelWatch(PERIOD)
    for _ in range(100):
        step(watch, (200, 200), (100, 300))
    assert not watch.wired_right


def test_wiring_is_proven_only_by_50_mm_of_steering():
    watch, proven = WheelWatch(PERIOD), []
    for _ in range(30):
        step(watch, (100, 300), (100, 300))
        proven.append(watch.wired_right)
    assert proven.index(True) == 25
