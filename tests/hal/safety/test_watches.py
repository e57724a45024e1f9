"""The watches, each by itself: what sets it off, and the nearest thing that must not."""

import math
from contextlib import nullcontext
from dataclasses import replace

import pytest
from hal.estimation.floor_judge import FloorJudge
from hal.estimation.range_update import Agreement
from hal.estimation.sensor_models import model_for
from hal.estimation.votes import Votes
from hal.safety.button import Button
from hal.safety.overruns import OverrunWatch

from hal import Readings, RobotFault, load_robot
from hal.model.segments import Pose
from hal.safety.answer_watch import AnswerWatch
from hal.safety.sensor_watch import SensorWatch
from hal.safety.wheel_watch import WheelWatch

FAR = math.inf
ROBOT = load_robot()


def after_stalls(*stalls, then=1.0):
    """A watch that has had stalls of these seconds, one second apart, and `then` seconds of good steps."""
    watch, now = OverrunWatch(0.01), 50.0
    for stall, steps in [(0, 100), *((stall, 100) for stall in stalls[:-1]), (stalls[-1], round(100 * then))]:
        now += stall
        for _ in range(steps):
            now += 0.01
            watch.observe(now)
    return watch


@pytest.mark.parametrize(
    ("stalls", "then", "pace"),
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
def test_stalls_that_repeat_slow_the_robot_for_ten_seconds(stalls, then, pace):
    assert after_stalls(*stalls, then=then).pace(400) == pytest.approx(pace)


def test_only_a_recent_and_long_stall_can_explain_a_fault():
    watch = after_stalls(0.2, 0.06, 0.04, then=0.5)
    assert [watch.longest(seconds) for seconds in (1, 2, 3)] == pytest.approx([0, 0.06, 0.2])


def wheel_trouble(measured, due=(300, 300), proven=False, strain=0.5):
    """Steps until the watch speaks, and what it names first. `measured` is a function of the step."""
    watch = WheelWatch(0.01)
    for _ in range(30):
        sound = (100, 300) if proven else (0, 0)
        assert watch.trouble(0, sound, sound, sound, 0.9) is None
    assert watch.wired_right == proven
    for step in range(1, 100):
        if trouble := watch.trouble(step, measured(step), due, due, strain if step >= 10 else 0.5):
            return step, trouble.causes[0]
    return None


@pytest.mark.parametrize(
    ("measured", "options", "verdict"),
    [
        ((290, 310), {}, None),
        ((80, 300), {}, None),
        ((70, 300), {"proven": True}, (6, "left wheel")),
        ((0, 300), {}, (6, "left wheel")),
        ((300, 0), {}, (6, "right wheel")),
        ((-300, 0), {"due": (-300, -300), "proven": True}, (6, "right wheel")),
        ((50, 50), {}, (6, "obstacle")),
        ((370, 370), {"strain": 1.1}, (10, "grip")),
        ((1000, 1000), {}, (31, "grip")),
        ((-300, 300), {"strain": 1.1}, (10, "left reversed")),
        ((300, -300), {"strain": 1.1}, (10, "right reversed")),
        ((300, -300), {"strain": 1.1, "proven": True}, (10, "right wheel")),
        ((-300, -300), {"strain": 1.1}, (10, "left reversed")),
        ((400, 150), {"due": (150, 400), "strain": 1.1}, (10, "swapped")),
        ((300, -300), {"due": (-300, 300), "strain": 1.1}, (10, "swapped")),
        ((-30, 40), {}, (6, "left reversed")),
    ],
)
def test_wheels_that_do_not_follow_are_explained(measured, options, verdict):
    assert wheel_trouble(lambda step: measured, **options) == verdict


def test_a_wheel_that_stands_but_does_not_trail_is_only_waiting():
    watch = WheelWatch(0.01)
    assert not any(watch.trouble(step, (0, 300), (300, 300), (300, 300), 0.2) for step in range(20))


@pytest.mark.parametrize(("swing", "cause"), [(300, "grip"), (200, "obstacle")])
def test_wheels_that_hunt_are_spinning(swing, cause):
    assert wheel_trouble(lambda step: (80 + swing * (step == 5),) * 2, strain=1.1) == (10, cause)


def test_a_wheel_that_outruns_its_volts_has_skidded():
    watch = WheelWatch(0.01)
    for now, speed in enumerate([540, 560, -560, 0]):
        watch.trouble(now, (300, speed), (300, 300), (300, 300), 0)
    assert list(watch.skids) == [1, 2]


def test_wheels_that_steer_wrongly_prove_no_wiring():
    watch = WheelWatch(0.01)
    for _ in range(100):
        watch.trouble(0, (200, 200), (100, 300), (100, 300), 0)
    assert not watch.wired_right


class Sensors:
    """pi-zero's sensor watch, fed with given readings. From a closed cell's centre they are 76, 44, 76."""

    def __init__(self, maze=ROBOT.maze):
        models = {name: model_for(spec) for name, spec in ROBOT.sensors.named().items()}
        self.watch, self.now, self.pose = SensorWatch(models, maze, 0), 0, Pose(0, 0, 0)
        self.steps, self.moving = 0, True

    def go(self, readings, steps, mm=0, degrees=0, frozen=(), missing=(), seconds=0.01):
        """Each reading is noisy, unless it is `frozen`. Those that are `missing` contradict a known wall."""
        for _ in range(steps):
            self.steps += 1
            for index, reading in enumerate(readings):
                if reading is not None:
                    reading += 0 if index in frozen else 2 * (self.steps % 2)
                    agreement = Agreement.MISSES_A_WALL if index in missing else Agreement.AGREES
                    self.watch.hear(index, reading, reading, agreement)
            self.now += seconds
            self.pose = self.pose.advanced(mm / steps, math.radians(degrees) / steps)
            self.watch.end_step(self.now, self.pose, self.moving)
        return self.watch


@pytest.fixture
def sensors():
    """They have just seen a corridor."""
    sensors = Sensors()
    sensors.go((90, 150, 90), 20)
    return sensors


def test_a_sensor_may_be_silent_for_0_3_s_apart_from_stalls_and_twice_that_at_first(sensors):
    sensors.go((90, None, 90), 1, seconds=2)
    sensors.go((90, None, 90), 23)
    with pytest.raises(RobotFault, match="front wall sensor is silent") as fault:
        sensors.go((90, None, 90), 3)
    assert fault.value.causes == ["front sensor"]
    (fresh := Sensors()).go((None, 150, 90), 59)
    with pytest.raises(RobotFault, match="left wall sensor is silent"):
        fresh.go((None, 150, 90), 2)


def test_a_noisy_sensor_that_repeats_itself_under_way_is_a_suspect_and_then_stuck(sensors):
    sensors.moving = False
    sensors.go((90, 150, 90), 1)
    assert sensors.go((90, 150, 95), 50, frozen=[2]).suspects == []
    sensors.moving = True
    assert sensors.go((90, 150, 95), 8, frozen=[2]).suspects == []
    assert sensors.go((90, 150, 95), 12, frozen=[2]).suspects == ["right"]
    with pytest.raises(RobotFault, match="right wall sensor is stuck at a raw value of 95") as fault:
        sensors.go((90, 150, 95), 1, frozen=[2])
    assert fault.value.causes == ["right sensor"]


def test_a_sensor_whose_readings_change_only_with_the_motion_may_repeat_itself():
    sensors = Sensors()
    for reading in range(60, 100):
        sensors.go((90, 150, reading), 1, frozen=[2])
    assert sensors.go((90, 150, 100), 50, frozen=[2]).suspects == []


@pytest.mark.parametrize(("cell", "degrees", "held"), [(180, 80, True), (90, 80, False), (90, 150, True)])
def test_in_small_cells_it_takes_a_longer_turn_with_steady_walls_to_seem_held(cell, degrees, held):
    sensors = Sensors(replace(ROBOT.maze, cell=cell))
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
        ((FAR, 150, 90), {"missing": [0]}, {"missing": [0]}),
        ((40, 150, 90), {"mm": 80}, {"mm": 20}),  # something close comes along
        ((55, 150, 90), {"mm": 40, "missing": [0]}, {"mm": 15}),
    ],
)
def test_a_sensor_that_seems_unplugged_or_covered_is_a_suspect(sensors, readings, before, after):
    assert sensors.go(readings, 10, **before).suspects == []
    assert sensors.go(readings, 3, **after).suspects == ["left"]


def test_no_one_sensor_is_a_suspect_if_the_robot_itself_is_stuck(sensors):
    assert sensors.go((40, FAR, 55), 20, mm=200).suspects == []  # with its nose against a wall
    assert (sensors.watch.at_a_wall, sensors.watch.unseeing) == (True, ["front"])
    assert sensors.go((FAR, 150, FAR), 20, mm=500).suspects == []
    assert (sensors.watch.at_a_wall, sensors.watch.unseeing) == (False, [])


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
    assert (watch.sees_nothing, watch.blind) == (True, False)
    assert sensors.go((FAR,) * 3, 3, **after).blind
    assert not sensors.go((FAR, FAR, 90), 2).blind


def test_a_gap_in_the_readings_is_no_time_without_a_sight(sensors):
    assert not sensors.go((90, 150, 90), 1, mm=250, seconds=1, missing=[0, 2]).sees_nothing


def test_one_wild_reading_is_no_sight_of_anything(sensors):
    sensors.go((FAR,) * 3, 2)
    sensors.go((FAR,) * 3, 15, mm=180)
    assert not sensors.go((FAR, 60, FAR), 1).sees_nothing
    watch = sensors.go((250, FAR, FAR), 10, mm=180)
    assert (watch.sees_nothing, watch.unseen_cells) == (True, pytest.approx(2))


def test_a_robot_is_held_if_it_turns_and_nothing_changes(sensors):
    assert not sensors.go((90, 150, 90), 10, degrees=-60).held
    assert not sensors.go((90, 150, 90), 1, degrees=-30, seconds=0.2).held  # nobody was looking
    sensors.go((90, 150, 90), 1, degrees=-10)
    assert sensors.go((90, 150, 90), 2).held
    assert not sensors.go((90, 160, 90), 2).held
    assert not sensors.go((FAR,) * 3, 20, degrees=90).held


def test_a_quick_turn_between_two_samples_is_not_being_held(sensors):
    sensors.go((90, 150, 90), 1, degrees=70)
    assert not sensors.go((FAR,) * 3, 1).held
    assert not sensors.go((FAR,) * 3, 1).held


def test_the_gap_before_the_nose_is_the_front_sensors(sensors):
    assert sensors.go((10, 30, 10), 3, frozen=[1]).nose_gap(front=55) == 15


def test_a_long_sound_run_does_not_blunt_the_verdict():
    watch = WheelWatch(0.01)
    for step in range(300):
        watch.trouble(0, (300 + 280 * (step % 2),) * 2, (440, 440), (440, 440), 0)
    for measured in [300] * 30 + [100] * 5:
        watch.trouble(0, (measured, measured), (300, 300), (300, 300), 0)
    assert (
        watch.trouble(0, (100, 100), (300, 300), (300, 300), 1.1).seen == "Neither wheel turns as it should."
    )


def test_each_wheel_is_held_to_its_own_command():
    assert wheel_trouble(lambda step: (0, 300), due=(0, 300)) is None


def test_wiring_is_proven_only_by_50_mm_of_steering():
    watch, proven = WheelWatch(0.01), []
    for _ in range(30):
        watch.trouble(0, (100, 300), (100, 300), (100, 300), 0)
        proven.append(watch.wired_right)
    assert proven.index(True) == 25


def test_a_steady_view_counts_from_the_heading_at_which_it_began(sensors):
    for turn in range(6):
        watch = sensors.go((60 + 10 * turn, 100 + 10 * turn, 60 + 10 * turn), 10, degrees=50)
        assert (watch.suspects, watch.held) == ([], False)


@pytest.mark.parametrize(
    ("readings", "close"), [((47, 28, 47), False), ((43, 99, 99), True), ((99, 24, 99), True)]
)
def test_close_is_0_6_of_the_reading_from_a_cells_centre(sensors, readings, close):
    assert sensors.go(readings, 3).at_a_wall == close


def test_one_glimpse_of_a_post_where_it_should_be_is_a_sight(sensors):
    watch = sensors.go((FAR,) * 3, 30)
    watch.hear(0, 90, 90, Agreement.AGREES_AT_AN_EDGE)
    assert not watch.sees_nothing


@pytest.mark.parametrize(
    ("readings", "said_no_in", "fault"), [(4, (0, 1), True), (3, (0, 1), False), (4, (0, 0), False)]
)
def test_only_a_floor_that_was_called_dark_and_is_surely_pale_is_a_fault(readings, said_no_in, fault):
    floor = FloorJudge(ROBOT)
    for _ in range(readings):
        floor.take(True, Pose(0, 130, math.pi / 2), Pose(2, 2, 0))
    watch = AnswerWatch(Votes(), floor)
    watch.without_cheese.add(said_no_in)
    with pytest.raises(RobotFault, match="pale now") if fault else nullcontext():
        watch.check_floors()


def test_the_press_that_started_a_run_does_not_stop_it():
    button = Button(ROBOT.button)
    assert not any(button.pressed(Readings(0, None, (), button=level)) for level in [0, 0, 0, 1, 1])


def test_a_button_that_is_held_counts_once():
    button, levels = Button(ROBOT.button), [1, 1, 0, 0, 0, 0, 1, 1, 0, 0]  # it is active low
    pressed = [button.pressed(Readings(0, None, (), button=level)) for level in levels]
    assert [step for step, press in enumerate(pressed) if press] == [3, 9]
