"""Finding the robot's place: at the start, and after a push."""

import math
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace

import pytest

from controller import WallMap, find, plan
from hal import RobotFault, load_robot
from hal.errors import Crash
from hal.estimation.estimator import Estimator
from hal.model.segments import Pose
from hal.relocalise.localisation import Decision, Localisation
from hal.relocalise.recovery import Recovery
from hal.safety.answer_watch import AnswerWatch
from hal.safety.monitor import Reason
from hal.safety.sensor_watch import SensorWatch
from simulator import IDEAL, STANDARD, Simulation, load_maze
from tests.hal.navigation.helpers import (
    Stopped,
    alarm_of,
    at_speed,
    give_up,
    hurry,
    move_knowingly,
    walls_of,
)
from tests.helpers import ROBOTS, carve, exact_start, hall, once

CENTRE = Pose(0, 0, math.pi / 2)
FOUND = Decision(CENTRE, Pose(3, 3, 0.02), found=True)


def set_down():
    """A simulation with noisy sensors and no other error, whose robot has yet to localise itself."""
    return Simulation(hall(1, 2), conditions=replace(IDEAL, sensor_noise=2))


def localise(sim):
    """Have the robot find its place, and do nothing more."""
    robot, belief = sim.robot, sim.robot.step.estimator.belief
    with robot.supervisor.in_control("finding its place"):
        Recovery(sim.config, robot.step, robot.supervisor, AnswerWatch(belief.walls, belief.floor)).run()


def push(sim, right, up, degrees=0):
    chassis = sim.world.chassis
    chassis.x, chassis.y, chassis.heading = (
        chassis.x + right,
        chassis.y + up,
        chassis.heading + math.radians(degrees),
    )


# How a localisation is carried out, and when the robot gives up on it


@pytest.mark.parametrize(("reason", "tries"), [(Reason.LOST, 3), (Reason.MISPLACED, 6)])
def test_stops_in_a_row_end_in_a_fault_but_stops_far_apart_do_not(mocker, reason, tries):
    sim = exact_start(hall(1, 2))
    decide = mocker.patch.object(Localisation, "decide", return_value=FOUND)

    def stop(times):
        for _ in range(times):
            give_up(sim, reason)
            sim.robot.settle()

    stop(tries)
    sim.robot.pause(6.1)
    stop(tries)
    with pytest.raises(RobotFault, match="Finding its place again has not helped"):
        stop(1)
    assert decide.call_count == 2 * tries


@pytest.mark.parametrize("lost", [True, False])
def test_a_robot_that_is_lost_forgets_its_newest_verdicts_and_searches_widely(mocker, lost):
    sim = exact_start(hall(1, 4))
    assert all(sim.robot.move("up") for _ in range(3))
    search = mocker.patch("hal.relocalise.recovery.Localisation", side_effect=Stopped)
    retract = mocker.spy(walls_of(sim), "retract")
    give_up(sim, Reason.LOST if lost else Reason.MISPLACED)
    with pytest.raises(Stopped):
        sim.robot.settle()
    _, estimator, guesses, least_sweep = search.call_args.args
    reach = max(guess.pose.x for guess in guesses) - estimator.pose_filter.pose.x
    assert (reach > 30) == lost
    assert (least_sweep > 1) == lost
    assert walls_of(sim).verdicts[-1, 2]
    since = pytest.approx(sim.robot.step.monitor.alarm.time - 0.6)
    assert retract.call_args_list == ([mocker.call(since)] if lost else [])


def test_a_robot_that_does_not_come_to_rest_is_a_fault(mocker):
    sim = at_speed(mocker)
    wait = hurry(mocker, sim, 0.01)
    give_up(sim)
    with pytest.raises(RobotFault, match="does not come to rest") as fault:
        sim.robot.move("up")
    assert fault.value.causes == ["obstacle", "motor power"]
    assert wait.call_args.args[1] == 20


def test_a_match_that_never_ends_is_a_fault(mocker):
    sim = Simulation(hall(1, 2))
    wait = hurry(mocker, sim, 0.2)
    mocker.patch.object(sim.robot.supervisor.loop, "meanwhile", return_value=Future())
    with pytest.raises(RobotFault, match="takes too long") as fault:
        sim.robot.move("up")
    assert fault.value.causes == ["stall"]
    assert fault.value.phase == "finding its place"
    assert wait.call_args.args[1] == 20


def test_a_localisation_drives_what_is_decided_gently_and_then_hands_over_to_the_filter(mocker):
    sim, std = set_down(), Pose(3, 3, 0.02)
    rounds = [
        Decision(Pose(0, 0, math.pi / 2), std, shift=10, turn=2),
        Decision(Pose(0, 10, math.pi / 2 + 2), std, turn=-2),
        Decision(Pose(0, 10, math.pi / 2), std, found=True),
    ]
    decide, rates = mocker.patch.object(Localisation, "decide", side_effect=rounds), []
    sim.world.watchers.append(lambda: rates.append(math.degrees(sim.world.chassis.turn_rate)))
    localise(sim)
    assert decide.call_args_list[1].args[2] == pytest.approx((10, 0, 2), abs=0.8)
    assert max(rates) == pytest.approx(240, rel=0.1)
    assert min(rates) == pytest.approx(-240, rel=0.1)
    pose_filter = sim.robot.step.estimator.pose_filter
    assert pose_filter.pose == rounds[-1].pose
    assert pose_filter.jump == 0
    assert sim.robot.step.estimator.belief.scan is None
    ripple = math.sqrt(2) * 0.07 * 16 / 76  # of both encoders, which it has yet to learn
    assert pose_filter.std.heading == pytest.approx(math.hypot(0.02, ripple), rel=0.01)


def test_a_localisation_listens_at_rest_before_it_decides(mocker):
    sim = set_down()
    decide = mocker.patch.object(Localisation, "decide", return_value=FOUND)
    localise(sim)
    assert len(decide.call_args.args[0]) >= 3


def test_a_localisation_that_noses_a_wall_is_lost(mocker):
    sim = set_down()
    forward = Decision(Pose(0, 0, math.pi / 2), Pose(3, 3, 0.02), shift=30)
    mocker.patch.object(Localisation, "decide", return_value=forward)
    mocker.patch.object(SensorWatch, "nose_gap", return_value=5)
    mocker.patch.object(Estimator, "unlearn", side_effect=Stopped)
    alarm = alarm_of(sim)
    assert "nearer than the robot believed" in alarm.seen
    assert alarm.reason is Reason.LOST
    assert sim.world.chassis.y < 5


def test_a_localisation_that_fails_names_a_blind_sensor(mocker):
    sim = Simulation(hall(1, 2))
    mocker.patch.object(Localisation, "decide", return_value=Decision(Pose(0, 0, 0), Pose(9, 9, 0.1)))
    mocker.patch.object(Localisation, "blind_sensor", return_value="front")
    with pytest.raises(RobotFault, match="cannot find its place in the start cell") as fault:
        sim.robot.walls()
    assert fault.value.causes == ["front sensor", "dark wall"]


# At the start


def starts(name, x, y, degrees):
    """Set a robot down so far from the centre, and see that it gets there and judges the walls."""
    exact = replace(
        STANDARD, post_spread=0, pitch_spread=0, tail_starts=0, placement_spread=0, heading_spread=0
    )
    sim = Simulation(hall(1, 2), load_robot(name), conditions=exact)
    push(sim, x, y, degrees)
    with sim:
        assert sim.robot.walls() == {"left", "right", "down"}
    assert sim.contacts == 0
    assert math.hypot(sim.world.chassis.x, sim.world.chassis.y) < 12


PLACES = [(15, -47.9, 0), (-15, 15, 8), (15, -15, -8)]


@pytest.mark.parametrize(("name", "place"), list(zip(ROBOTS, PLACES, strict=True)))
def test_a_start_from_the_rear_wall_or_far_off_centre(name, place):
    starts(name, *place)


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("name", ROBOTS)
@pytest.mark.soak
def test_every_robot_starts_from_every_such_place(name, place):
    starts(name, *place)


def test_a_localisation_does_not_skid_on_a_dusty_floor():
    sim, skids = Simulation(hall(1, 2), conditions=replace(STANDARD, grip=2500)), []
    wheel = sim.world.chassis.left
    sim.world.watchers.append(lambda: skids.append(abs(wheel.rim_speed - wheel.floor_speed)))
    localise(sim)
    assert max(skids) < 50


def test_a_robot_that_is_asked_nothing_does_not_move():
    with Simulation(hall(1, 2)) as sim:
        sim.robot.pause(0.5)
    assert sim.world.counts() == (0, 0)


def test_a_localisation_stops_short_of_what_is_put_before_the_nose(mocker):
    sim = Simulation(hall(1, 2), conditions=replace(STANDARD, tail_starts=1))
    once(
        sim, lambda: sim.world.chassis.speed > 50, lambda: setattr(sim.world.sensors["front"], "covered", 12)
    )
    mocker.patch.object(Estimator, "unlearn", side_effect=Stopped)
    assert "nearer than the robot believed" in alarm_of(sim).seen


@pytest.mark.soak
def test_what_stays_before_the_nose_ends_in_a_fault():
    sim = Simulation(hall(1, 2), conditions=replace(STANDARD, tail_starts=1))
    once(
        sim, lambda: sim.world.chassis.speed > 50, lambda: setattr(sim.world.sensors["front"], "covered", 12)
    )
    with pytest.raises(RobotFault, match=r"nearer than the robot believed.*has not helped"), sim:
        sim.robot.walls()
    assert sim.contacts == 0


@pytest.mark.soak
def test_a_start_in_a_cell_of_another_size_is_a_fault():
    config = load_robot()
    actual = replace(config, maze=replace(config.maze, cell=260))
    with (
        pytest.raises(RobotFault, match="cannot find its place in the start cell") as fault,
        Simulation(hall(1, 1), config, seed=1, actual=actual) as sim,
    ):
        find(sim.robot)
    assert "cell size" in fault.value.causes
    assert fault.value.phase == "finding its place"


def test_a_robot_that_is_held_while_its_wheels_turn_gives_no_answer(mocker):
    sim = Simulation(hall(1, 2), conditions=replace(STANDARD, tail_starts=0))
    for wheel in (sim.world.chassis.left, sim.world.chassis.right):  # each turns, and gets nowhere
        mocker.patch.object(wheel, "roll", lambda *args, roll=wheel.roll: 0 * roll(*args))
    with pytest.raises(RobotFault, match="the walls stand still"), sim:
        sim.robot.walls()


def test_a_place_that_one_sensor_contradicts_is_not_taken_for_found():
    sim = Simulation(hall(1, 1), seed=1)
    sim.world.sensors["left"].optics.offset += 45
    with pytest.raises(RobotFault, match="cannot find its place in the start cell"), sim:
        sim.robot.walls()


# On the way


@pytest.mark.parametrize(
    "shove",
    [
        pytest.param((22, 0, 0), marks=pytest.mark.soak),
        pytest.param((0, 0, 6), marks=pytest.mark.soak),
        (-15, 20, -12),
    ],
)
def test_a_pushed_robot_finds_its_place_and_goes_on(shove):
    maze = hall(1, 6, cheese=(0, 5))
    sim = Simulation(maze, seed=1)
    once(sim, lambda: sim.world.chassis.y > 330, lambda: push(sim, *shove))
    with sim:
        assert find(sim.robot)
    assert sim.cell == (0, 5)
    assert sim.contacts == 0


@pytest.mark.soak
def test_a_robot_that_is_far_off_its_path_stops_before_it_steers_back(mocker):
    sim = Simulation(hall(1, 4))
    raise_alarm = mocker.spy(sim.robot.step.monitor, "raise_alarm")
    once(sim, lambda: sim.world.chassis.y > 170, lambda: move_knowingly(sim, right=36))
    with sim:
        assert all(sim.robot.move("up") for _ in range(3))
    assert "off its path" in raise_alarm.call_args_list[0].args[0]
    assert sim.cell == (0, 3)
    assert sim.contacts == 0


def test_a_robot_that_stands_too_near_a_wall_makes_room_before_it_turns():
    with exact_start(hall(1, 2)) as sim:
        assert sim.robot.move("up")
        sim.robot.settle()
        move_knowingly(sim, right=-24)
        assert sim.robot.move("down")
    assert sim.cell == (0, 0)
    assert sim.contacts == 0


@pytest.mark.soak
def test_a_robot_that_is_lost_on_a_route_localises_itself_and_drives_the_rest():
    maze = load_maze("small")
    sim = Simulation(maze)
    route = plan(WallMap.of(maze), sim.rig.agility)
    once(sim, lambda: sim.cell == (2, 2), lambda: give_up(sim, Reason.LOST))
    with sim:
        seconds = sim.robot.follow(route)
    assert seconds == pytest.approx(sim.time_run(0, sim.seconds)[0], abs=0.1)
    assert seconds > route.seconds + 1
    assert sim.cell in maze.goals
    assert sim.contacts == 0


def pushed_back_by_nearly_half_a_cell(seed):
    comb = carve(2, 9, lambda cell, side: side == "right" or cell[0] == 0, cheese=(0, 8))
    sim = Simulation(comb, seed=seed)
    once(sim, lambda: sim.world.chassis.y > 400, lambda: push(sim, 0, -75))
    return sim


@pytest.mark.soak
def test_a_robot_whose_place_jumps_by_nearly_half_a_cell_stops_rather_than_answers():
    sim = pushed_back_by_nearly_half_a_cell(seed=19)  # with most seeds, another check stops it first
    with pytest.raises(Crash, match="so it may be in another cell"), sim:
        find(sim.robot)
    assert sim.contacts == 0


@pytest.mark.soak
@pytest.mark.parametrize("seed", range(6))
def test_a_robot_that_is_moved_by_nearly_half_a_cell_stops_or_is_right(seed):
    with suppress(Crash), pushed_back_by_nearly_half_a_cell(seed) as sim:
        assert find(sim.robot)
        assert sim.cell == (0, 8)
