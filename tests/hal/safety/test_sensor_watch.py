"""What sets the sensor watch off, and the nearest thing that must not."""

import math
from contextlib import nullcontext
from dataclasses import replace

import pytest

from hal import RobotFault, load_robot
from hal.estimation.ranging.ranger import Agreement
from hal.model.segments import Pose
from hal.safety.sensor_watch import SensorWatch
from tests.hal.safety.helpers import estimator_for, measured
from tests.helpers import with_sensors

FAR = math.inf  # pi-zero takes anything beyond 139 mm for this, since it may be the floor
ROBOT = load_robot()


class Sensors:
    """A sensor watch, fed with given readings. From a closed cell's centre pi-zero's are 76, 44 and 76."""

    def __init__(self, config=ROBOT):
        self.rangers = estimator_for(config).rangers
        self.watch = SensorWatch(self.rangers, config.maze, now=0)
        self.now, self.pose = 0, Pose(0, 0, 0)
        self.steps, self.moving = 0, True

    def hear(self, index, reading, agreement, raw=None):
        self.watch.hear(measured(self.rangers[index], reading, agreement, raw))

    def go(self, readings, steps, mm=0, degrees=0, frozen=(), missing=(), seconds=0.01):
        """Each reading is noisy, unless it is `frozen`. Those that are `missing` contradict a known wall."""
        for _ in range(steps):
            self.steps += 1
            for index, reading in enumerate(readings):
                if reading is not None:
                    reading += 0 if index in frozen else 2 * (self.steps % 2)
                    agreement = Agreement.MISSES_A_WALL if index in missing else Agreement.AGREES
                    self.hear(index, reading, agreement)
            self.now += seconds
            self.pose = self.pose.advanced(mm / steps, math.radians(degrees) / steps)
            self.watch.end_step(self.now, self.pose, self.moving)
        return self.watch


@pytest.fixture
def sensors():
    """They have just seen a corridor."""
    sensors = Sensors()
    sensors.go((90, 120, 90), 20)
    return sensors


def test_a_sensor_may_be_silent_for_0_3_s_apart_from_overruns(sensors):
    sensors.go((90, None, 90), 1, seconds=2)
    sensors.go((90, None, 90), 23)
    with pytest.raises(RobotFault, match="front wall sensor is silent") as fault:
        sensors.go((90, None, 90), 3)
    assert fault.value.causes == ["front sensor"]


def test_a_sensors_first_sample_may_take_twice_as_long():
    fresh = Sensors()
    fresh.go((None, 120, 90), 59)
    with pytest.raises(RobotFault, match="left wall sensor is silent"):
        fresh.go((None, 120, 90), 2)


@pytest.mark.parametrize(
    ("robot", "message", "causes"),
    [
        ("ukmarsbot", "board has stopped answering", ["cable", "board reset"]),
        ("arduino-bridge", "board has stopped answering", ["cable", "board reset"]),
        ("pi-zero", "Every wall sensor on the I2C bus is silent", ["i2c bus"]),
    ],
)
def test_a_board_or_a_bus_that_falls_silent_is_not_taken_for_one_sensor(robot, message, causes):
    sensors = Sensors(load_robot(robot))
    sensors.go((90, 120, 90), 20)
    with pytest.raises(RobotFault, match=message) as fault:
        sensors.go((None, None, None), 50)
    assert fault.value.causes == causes


def test_a_noisy_sensor_that_repeats_itself_under_way_is_a_suspect_and_then_stuck(sensors):
    sensors.moving = False
    sensors.go((90, 120, 90), 1)
    assert sensors.go((90, 120, 95), 50, frozen=[2]).suspects == []
    sensors.moving = True
    assert sensors.go((90, 120, 95), 8, frozen=[2]).suspects == []
    assert sensors.go((90, 120, 95), 12, frozen=[2]).suspects == ["right"]
    with pytest.raises(RobotFault, match="right wall sensor is stuck at a raw value of 95") as fault:
        sensors.go((90, 120, 95), 1, frozen=[2])
    assert fault.value.causes == ["right sensor"]


def test_a_sensor_whose_readings_change_only_with_the_motion_may_repeat_itself():
    sensors = Sensors()
    for reading in range(60, 100):
        sensors.go((90, 120, reading), 1, frozen=[2])
    assert sensors.go((90, 120, 100), 50, frozen=[2]).suspects == []


@pytest.mark.parametrize(
    ("dead_band", "message"), [(0, "is stuck at a raw value of 0"), (480, "reads 0 where there are walls")]
)
def test_a_sensor_that_reads_nothing_is_a_fault_only_if_wall_after_wall_contradicts_it(dead_band, message):
    robot = load_robot("arduino-bridge")
    left, front, right = robot.sensors.named().values()
    sensors = Sensors(with_sensors(robot, left=left, front=replace(front, dead_band=dead_band), right=right))
    sensors.watch.end_step(0.02, Pose(0, 0, 0), moving=True)

    def hear_front(raws, agreement):
        for raw in raws:
            sensors.hear(1, 24500 / raw if raw else FAR, agreement, raw)

    hear_front([600, 640] * 20, Agreement.AGREES)
    hear_front([0] * 50, Agreement.SAYS_NOTHING)  # down a long corridor
    hear_front([0] * 3, Agreement.MISSES_A_WALL)
    sensors.watch.end_step(0.04, Pose(100, 0, 0), moving=True)
    with pytest.raises(RobotFault, match=f"front wall sensor {message}"):
        hear_front([0] * 10, Agreement.MISSES_A_WALL)


@pytest.mark.parametrize(("raw", "stuck"), [(20, False), (100, True)], ids=["far", "near"])
def test_a_far_wall_may_give_a_reflective_sensor_the_same_count_over_and_over(raw, stuck):
    sensors = Sensors(load_robot("ukmarsbot"))
    sensors.watch.end_step(0.02, Pose(0, 0, 0), moving=True)
    with pytest.raises(RobotFault, match="front wall sensor is stuck") if stuck else nullcontext():
        for each in [200, 230] * 20 + [raw] * 50:
            sensors.hear(1, 880 / math.sqrt(each), Agreement.AGREES, each)


@pytest.mark.parametrize(("cell", "degrees", "held"), [(180, 80, True), (90, 80, False), (90, 150, True)])
def test_in_small_cells_it_takes_a_longer_turn_with_steady_walls_to_seem_held(cell, degrees, held):
    sensors = Sensors(replace(ROBOT, maze=replace(ROBOT.maze, cell=cell)))
    assert sensors.go((35, 30, 35), 40, degrees=degrees).held is held


def test_a_quiet_sensor_may_repeat_itself_but_not_through_a_third_of_a_turn():
    sensors = Sensors()
    assert sensors.go((90, FAR, FAR), 100, mm=100, degrees=75, frozen=[0]).suspects == []
    assert sensors.go((90, FAR, FAR), 10, degrees=40, frozen=[0]).suspects == ["left"]
    with pytest.raises(RobotFault, match="left wall sensor is stuck"):
        sensors.go((90, FAR, FAR), 10, degrees=10, frozen=[0])


@pytest.mark.parametrize(
    ("readings", "before", "after"),
    [
        ((FAR, FAR, 90), {"mm": 400}, {"mm": 60}),  # it passes no post
        ((FAR, 120, 90), {"missing": [0]}, {"missing": [0]}),
        ((40, 120, 90), {"mm": 80}, {"mm": 20}),  # something close comes along
        ((55, 120, 90), {"mm": 40, "missing": [0]}, {"mm": 15}),
    ],
)
def test_a_sensor_that_seems_unplugged_or_covered_is_a_suspect(sensors, readings, before, after):
    assert sensors.go(readings, 10, **before).suspects == []
    assert sensors.go(readings, 3, **after).suspects == ["left"]


def test_no_one_sensor_is_a_suspect_if_the_robot_itself_is_stuck(sensors):
    assert sensors.go((40, FAR, 55), 20, mm=200).suspects == []  # with its nose against a wall
    assert sensors.watch.at_a_wall
    assert sensors.watch.unseeing == ["front"]
    assert sensors.go((FAR, 120, FAR), 20, mm=500).suspects == []
    assert not sensors.watch.at_a_wall
    assert sensors.watch.unseeing == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"degrees": 230}, {"degrees": 30}),
        ({"mm": 170, "missing": [0]}, {"missing": [1]}),
        ({"mm": 400, "degrees": 110}, {"degrees": 20}),
    ],
)
def test_a_robot_is_blind_once_walls_or_posts_have_surely_gone(sensors, before, after):
    watch = sensors.go((FAR,) * 3, 30, **before)
    assert watch.sees_nothing
    assert not watch.blind
    assert sensors.go((FAR,) * 3, 3, **after).blind
    assert not sensors.go((FAR, FAR, 90), 2).blind


def test_a_gap_in_the_readings_is_no_time_without_a_sight(sensors):
    assert not sensors.go((90, 120, 90), 1, mm=250, seconds=1, missing=[0, 2]).sees_nothing


def test_one_wild_reading_is_no_sight_of_anything(sensors):
    sensors.go((FAR,) * 3, 2)
    sensors.go((FAR,) * 3, 15, mm=180)
    assert not sensors.go((FAR, 60, FAR), 1).sees_nothing
    watch = sensors.go((250, FAR, FAR), 10, mm=180)
    assert watch.sees_nothing
    assert watch.unseen_cells == pytest.approx(2)


def test_a_robot_is_held_if_it_turns_and_nothing_changes(sensors):
    assert not sensors.go((90, 120, 90), 10, degrees=-60).held
    assert not sensors.go((90, 120, 90), 1, degrees=-30, seconds=0.2).held  # nobody was looking
    sensors.go((90, 120, 90), 1, degrees=-10)
    assert sensors.go((90, 120, 90), 2).held
    assert not sensors.go((90, 130, 90), 2).held
    assert not sensors.go((FAR,) * 3, 20, degrees=90).held


def test_a_quick_turn_between_two_samples_is_not_being_held(sensors):
    sensors.go((90, 120, 90), 1, degrees=70)
    assert not sensors.go((FAR,) * 3, 1).held
    assert not sensors.go((FAR,) * 3, 1).held


def test_the_gap_before_the_nose_is_the_front_sensors(sensors):
    assert sensors.go((10, 30, 10), 3, frozen=[1]).nose_gap(front=55) == 15


def test_a_steady_view_counts_from_the_heading_at_which_it_began(sensors):
    for turn in range(6):
        watch = sensors.go((60 + 10 * turn, 80 + 10 * turn, 60 + 10 * turn), 10, degrees=50)
        assert watch.suspects == []
        assert not watch.held


@pytest.mark.parametrize(
    ("readings", "close"), [((47, 28, 47), False), ((43, 99, 99), True), ((99, 24, 99), True)]
)
def test_close_is_0_6_of_the_reading_from_a_cells_centre(sensors, readings, close):
    assert sensors.go(readings, 3).at_a_wall == close


def test_one_glimpse_of_a_post_where_it_should_be_is_a_sight(sensors):
    watch = sensors.go((FAR,) * 3, 30)
    sensors.hear(0, 90, Agreement.AGREES_AT_AN_EDGE)
    assert not watch.sees_nothing
