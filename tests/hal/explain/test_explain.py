"""Hindsight over a run's records names what is wrong first, and nothing in a sound robot."""

import math
from dataclasses import replace
from functools import partial

import pytest

from hal import load_robot
from hal.explain.explain import explain
from hal.journal.records import FaultRecord, StepRecord, WallRecord
from micromouse.run.search import run_find
from micromouse.run.setting import Setting
from simulator.faults import faults_of, strike
from simulator.mazes.mazefile import as_maze
from simulator.physics import hand

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

ROBOT = load_robot()
SHOVE_AT = 3


def search(prepare=None, maze="practice", seed=0):
    records = []
    run_find(Setting(ROBOT, as_maze(maze), seed=seed, journal=records.append, prepare=prepare), 20)
    return records


def first_finding(records):
    return explain(ROBOT, records).findings[0]


def spoilt(records, change, onwards=False):
    """Change a step in the middle of the records, or all the steps from there on."""
    steps = [n for n, record in enumerate(records) if isinstance(record, StepRecord)]
    chosen = set(steps[len(steps) // 2 :][: None if onwards else 1])
    return [change(record) if n in chosen else record for n, record in enumerate(records)]


def reading(**values):
    return lambda step: replace(step, readings=step.readings._replace(**values))


def much_later(step, seconds=1e9):
    return replace(reading(time=step.readings.time + seconds)(step), now=step.now + seconds)


@pytest.fixture(scope="module")
def sound():
    return search()


def test_a_sound_robot_has_nothing_to_mend(sound):
    findings, plots, unchecked = explain(ROBOT, sound)
    assert findings == unchecked == []
    assert [plot.name for plot in plots if plot.points] == [
        "left sensor",
        "front sensor",
        "right sensor",
        "left wheel",
        "right wheel",
    ]


def test_a_turned_sensor_is_named_first():
    aim = math.radians(ROBOT.sensors.named()["left"].angle + 6)
    finding = first_finding(search(lambda world: setattr(world.sensors["left"], "aim", aim), "small"))
    assert finding.cause == finding.plot == "left sensor"
    assert "° further out than the file says" in finding.text
    assert int(finding.text.split("°")[0].split()[-1]) == pytest.approx(6, abs=1)


def test_a_weak_motor_is_named_first():
    gain = 0.75 * ROBOT.motors.right_gain
    finding = first_finding(search(lambda world: setattr(world.chassis.right, "gain", gain)))
    assert (finding.cause, finding.plot) == ("motor power", "right wheel")
    assert finding.text.startswith("The right motor is 2")
    assert "% weaker than the file says" in finding.text


def test_a_battery_sag_is_named_first_with_its_moment():
    def sag(world):
        set_charge = partial(setattr, world.chassis, "charge")
        world.after(5, partial(set_charge, 6.1))
        world.after(5.2, partial(set_charge, world.chassis.charge))

    finding = first_finding(search(sag))
    assert finding.cause == "battery"
    assert finding.text.startswith("The battery sagged to ")
    assert finding.time == pytest.approx(5.1, abs=0.2)


def test_a_long_pause_is_named_first_with_its_moment():
    finding = first_finding(search(lambda world: world.scheduler.add_pause(0.25, every=1000, first=3)))
    assert finding.cause == "stall"
    assert finding.text.startswith("The loop was paused for 2")
    assert finding.time == pytest.approx(3.2, abs=0.2)


def test_hindsight_finds_a_miscounting_encoder_that_the_robot_did_not_suspect():
    records = search(faults_of(ROBOT)["miscounting encoder"].inject, "small", seed=1)
    (fault,) = (record for record in records if isinstance(record, FaultRecord))
    assert "left encoder" not in fault.causes
    assert first_finding(records).cause == "left encoder"


def test_hindsight_tells_a_dead_encoder_from_the_blocked_wheel_that_the_robot_guessed():
    records = with_guess(struck("dead encoder"), "right wheel", "right encoder")
    assert first_finding(records).cause == "right encoder"


def with_guess(records, *guess):
    """Have the robot blame these causes for its fault."""
    assert any(isinstance(each, FaultRecord) for each in records)
    return [replace(each, causes=list(guess)) if isinstance(each, FaultRecord) else each for each in records]


def struck(kind, after=6):
    return search(partial(strike, fault=faults_of(ROBOT)[kind], after=after), "small", seed=1)


@pytest.mark.parametrize(("kind", "cause"), [("lifted", "lifted"), ("slippery floor", "grip")])
def test_wheels_that_spin_with_no_wall_in_sight_were_lifted(kind, cause):
    records = struck(kind)
    if kind == "lifted":  # and the robot takes as long to notice as it may on an unknown floor
        fault = next(n for n, each in enumerate(records) if isinstance(each, FaultRecord))
        last = max(n for n in range(fault) if isinstance(records[n], StepRecord))
        records[last + 1 : last + 1] = [much_later(records[last], n / 50) for n in range(1, 40)]
    assert first_finding(with_guess(records, "grip")).cause == cause


@pytest.mark.parametrize(("pause", "cause"), [(0.25, "stall"), (0.1, "left wheel")])
def test_a_pause_that_the_robot_suspected_comes_first_if_it_was_long(pause, cause):
    def prepare(world):
        world.scheduler.add_pause(pause, every=1000, first=3)
        strike(world, faults_of(ROBOT)["blocked wheel"], after=6)

    assert first_finding(with_guess(search(prepare), "left wheel", "stall")).cause == cause


def test_a_shove_sideways_is_named_with_its_moment():
    def shove(world):
        world.after(SHOVE_AT, lambda: hand.slide(world, 40, world.chassis.heading + math.pi / 2, 0.3))

    finding = first_finding(search(shove))
    assert finding.cause == "pushed"
    assert "slid sideways" in finding.text
    assert finding.time == pytest.approx(SHOVE_AT, abs=1)


def test_a_run_that_is_too_short_to_measure_is_not_called_sound(sound):
    findings, plots, (unchecked,) = explain(ROBOT, sound[:50])
    assert findings == plots == []
    assert "drove too little" in unchecked


def test_a_run_that_met_no_known_wall_is_not_called_sound(sound):
    findings, plots, unchecked = explain(ROBOT, [each for each in sound if not isinstance(each, WallRecord)])
    assert findings == plots == []
    assert "The left sensor saw no known wall." in unchecked


def test_readings_that_are_no_numbers_are_passed_over(sound):
    nonsense = reading(counts=(math.inf, math.nan), ranges=(math.nan, -math.inf, 1e300), battery=math.nan)
    assert explain(ROBOT, spoilt(sound, nonsense)).findings == []


def test_a_leap_of_the_clock_is_a_pause_and_takes_no_memory(sound):
    assert first_finding(spoilt(sound, much_later, onwards=True)).cause == "stall"


def test_a_time_that_runs_backwards_is_refused(sound):
    with pytest.raises(ValueError, match="earlier than that of the step before"):
        explain(ROBOT, spoilt(sound, much_later))
