"""What makes a robot give up its path or its run, guard by guard. The robots here skip their look round."""

import math
from contextlib import suppress

import pytest

from controller import WallMap, plan
from hal import RobotFault, load_robot
from hal.control.recovery import Recovery
from hal.estimation.localiser import Localiser
from hal.estimation.pose_filter import X, Y
from hal.safety.sensor_watch import SensorWatch
from hal.safety.wheel_watch import WheelTrouble, WheelWatch
from tests.helpers import exact_start, hall, once


class LookedRound(Exception):
    """The robot has come to rest, and would now look round."""


@pytest.fixture
def sim(mocker):
    """A robot at speed in a corridor, whose first recovery ends the test."""
    sim = exact_start(hall(1, 6))
    assert sim.robot.move("up")
    mocker.patch.object(Recovery, "run", side_effect=LookedRound)
    return sim


def trouble_of(sim, *moves):
    """What makes the robot brake to rest during these moves, or None if it makes them."""
    with suppress(LookedRound):
        assert all(sim.robot.move(side) for side in moves or ["up"])
        return None
    assert (abs(sim.world.chassis.speed) < 10, sim.contacts) == (True, 0)
    return sim.robot._pilot.trouble


def believe(mocker, watcher, name, value):
    mocker.patch.object(watcher, name, new_callable=mocker.PropertyMock, return_value=value)


def move_knowingly(sim, right=0, up=0):
    sim.world.chassis.x += right
    sim.world.chassis.y += up
    sim.robot._pilot.estimate.x[X] += right
    sim.robot._pilot.estimate.x[Y] += up


@pytest.mark.parametrize("mm", [33, -33])
def test_far_off_its_path_it_stops_rather_than_steers_back(sim, mm):
    move_knowingly(sim, right=mm)
    trouble = trouble_of(sim)
    assert ("off its path" in trouble.seen, trouble.lost) == (True, False)


def test_a_little_off_its_path_it_steers_back(sim):
    move_knowingly(sim, right=27)
    assert trouble_of(sim) is None


@pytest.mark.parametrize(
    ("watcher", "name", "value", "seen"),
    [
        (Localiser, "lost", True, "contradict"),
        (Localiser, "adrift", True, "seen too little"),
        (SensorWatch, "unseen_cells", 3.1, "seen too little"),
    ],
)
def test_when_its_place_is_in_doubt_it_stops(mocker, sim, watcher, name, value, seen):
    believe(mocker, watcher, name, value)
    trouble = trouble_of(sim)
    assert (seen in trouble.seen, trouble.lost) == (True, True)


def test_while_readings_disagree_it_goes_at_half_speed(mocker, sim):
    believe(mocker, Localiser, "doubtful", True)
    believe(mocker, SensorWatch, "unseen_cells", 2.9)
    assert trouble_of(sim) is None
    assert sim.world.chassis.speed == pytest.approx(225, abs=10)


def test_too_near_a_wall_it_does_not_begin_a_turn(sim):
    sim.robot.settle()
    move_knowingly(sim, right=-24)
    assert "too near a wall to turn" in trouble_of(sim, "down").seen
    assert sim.world.chassis.heading == pytest.approx(math.pi / 2, abs=0.05)


@pytest.mark.parametrize(
    ("name", "seen", "cause"),
    [("blind", "No wall sensor sees", "lifted"), ("held", "stand still", "obstacle")],
)
def test_a_robot_that_is_lifted_or_held_is_cut_in_the_same_step(mocker, sim, name, seen, cause):
    believe(mocker, SensorWatch, name, True)
    believe(mocker, WheelWatch, "wired_right", True)
    began = sim.seconds
    with pytest.raises(RobotFault, match=seen) as fault:
        sim.robot.move("up")
    assert (fault.value.causes[0], sim.seconds - began) == (cause, pytest.approx(0.01))


def test_a_pose_that_the_walls_have_moved_by_0_3_cells_is_a_fault(sim):
    sim.robot._pilot.estimate.jump = 45j
    assert sim.robot.move("up")
    sim.robot._pilot.estimate.jump = 57
    with pytest.raises(RobotFault, match=r"57 mm .* the cell itself is in doubt"):
        sim.robot.move("up")


def test_wheels_that_fail_are_cut_at_once_and_stay_cut_until_the_fault(mocker, sim):
    failing = WheelTrouble("A test.", ("left wheel",))
    mocker.patch.object(WheelWatch, "trouble", side_effect=[failing])
    began, drive = sim.seconds, mocker.spy(sim.world, "drive")
    with pytest.raises(RobotFault, match=r"A test\. The left wheel is blocked"):
        sim.robot.move("up")
    assert drive.call_args_list == [mocker.call(0, 0)] * 2
    assert sim.seconds - began == pytest.approx(0.27, abs=0.015)


def test_just_after_a_stall_wheels_that_fail_may_be_skidding_so_it_only_brakes(mocker, sim):
    sim.world.scheduler.add_stall(0.06, every=1000, first=0)
    sim.robot.pause(0.01)
    troubles = iter([WheelTrouble("A test.", ("grip",))])
    mocker.patch.object(WheelWatch, "trouble", lambda *_: next(troubles, None))
    assert trouble_of(sim)[::2] == ("A test.", True)


def test_at_rest_the_motors_are_let_go(sim):
    sim.robot.pause(0.8)
    assert (sim.world.powered, sim.world.chassis.y) == (False, pytest.approx(180, abs=3))


def test_a_move_that_never_ends_is_a_fault(mocker, sim):
    sim.robot.settle()
    mocker.patch.object(sim.robot._pilot, "step", lambda *_: None)
    with pytest.raises(RobotFault, match="did not end within 20 s"):
        sim.robot.move("up")


def test_a_wall_that_appears_ahead_refuses_the_move_if_there_is_time_and_else_stops_it(sim):
    walls = sim.robot._pilot.walls
    walls.decide((0, 3), False)
    once(sim, lambda: True, lambda: walls.decide((0, 3), True))
    assert not sim.robot.move("up")
    sim.robot._navigator._answers.refused.clear()
    sim.robot.settle()
    assert sim.world.chassis.y == pytest.approx(180, abs=5)
    walls.decide((0, 3), False)
    once(sim, lambda: sim.world.chassis.y > 190, lambda: walls.decide((0, 3), True))
    assert "wall appeared on the up side" in trouble_of(sim).seen


@pytest.mark.parametrize("side", ["left", "up"], ids=["another refusal", "a move"])
def test_a_refusal_that_proves_wrong_is_a_fault_at_the_next_answer(sim, side):
    assert [sim.robot.move(each) for each in ("left", "up")] == [False, True]
    sim.robot._pilot.walls.decide((-1, 2), False)
    with pytest.raises(RobotFault, match="refused an earlier move") as fault:
        sim.robot.move(side)
    assert fault.value.causes[0] == "wall moved"


def test_a_cell_that_turns_pale_after_a_no_is_a_fault(sim):
    assert not sim.robot.hasCheese()
    sim.world.card_held = True
    with pytest.raises(RobotFault, match="pale now"):
        sim.robot.move("up")


def test_a_move_returns_only_from_inside_the_cell_with_its_sides_and_floor_judged(sim):
    began = sim.seconds
    assert sim.world.chassis.y > 90 + 4
    assert (sim.robot.walls(), sim.robot.hasCheese(), sim.seconds) == ({"left", "right"}, False, began)


def test_a_wall_that_cannot_be_judged_is_never_guessed(mocker, sim):
    mocker.patch.object(sim.robot._pilot.localiser.judge, "_vote")
    sim.robot._pilot.walls.forget((-1, 2))
    assert "cannot tell whether there is a wall on the left" in trouble_of(sim, "left").seen
    assert sim.world.chassis.heading == pytest.approx(math.pi, abs=0.05)


def test_a_floor_that_cannot_be_judged_is_never_guessed(mocker, sim):
    mocker.patch.object(sim.robot._pilot.floor, "take")
    sim.robot._pilot.floor.votes.forget((0, 1))
    with pytest.raises(RobotFault, match="no steady answer"):
        sim.robot.hasCheese()


def rush(sim, cells):
    sim.robot.expect({(0, 2 * cell + 1): False for cell in range(1, 4)})
    sim.robot.rush("up", cells)


@pytest.mark.parametrize(("cells", "fast"), [(3, True), (4, False)])
def test_only_a_straight_that_is_known_to_be_open_is_rushed(sim, cells, fast):
    rush(sim, cells)
    assert trouble_of(sim, "up", "up") is None
    assert (sim.world.chassis.speed > 600, sim.cell) == (fast, (0, 3))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda robot: robot.move("down"), "promised a move up, not down"),
        (lambda robot: robot.walls(), "cannot stop"),
    ],
)
def test_a_broken_promise_is_a_fault(sim, call, message):
    rush(sim, 3)
    sim.robot._pilot.walls.forget((-1, 2))
    with pytest.raises(RobotFault, match=message):
        call(sim.robot)


def test_a_wall_that_appears_in_a_rush_stops_it(sim):
    rush(sim, 3)
    sim.robot._pilot.walls.decide((0, 3), True)
    assert "wall appeared" in trouble_of(sim).seen


def route_up(cells):
    return plan(WallMap.of(hall(1, cells + 1, cheese=(0, cells))), load_robot().agility)


def test_a_route_is_timed_as_a_judge_would_time_it():
    with exact_start(hall(1, 4, cheese=(0, 3))) as sim:
        assert sim.robot.follow(route_up(0)) == 0
        seconds = sim.robot.follow(route_up(3))
        assert abs(sim.world.chassis.speed) < 5
        assert not sim.robot.move("up")
    assert seconds == pytest.approx(sim.time_run(0, sim.seconds)[0], abs=0.02)


def test_a_route_through_a_known_wall_is_not_begun(sim):
    sim.robot.expect({(0, 7): True})
    assert (sim.robot.follow(route_up(3)), sim.cell) == (None, (0, 1))


def test_a_wall_that_appears_on_a_route_stops_it(sim):
    once(sim, lambda: sim.cell == (0, 2), lambda: sim.robot._pilot.walls.decide((0, 9), True))
    with pytest.raises(LookedRound):
        sim.robot.follow(route_up(4))
    assert ("wall appeared on the route" in sim.robot._pilot.trouble.seen, sim.cell[1] < 5) == (True, True)


@pytest.mark.parametrize("wall", [False, True])
def test_a_robot_that_has_overshot_goes_back_only_through_a_side_that_is_known_to_be_open(mocker, wall):
    sim = exact_start(hall(1, 3))
    pilot = sim.robot._pilot
    mocker.patch.object(Recovery, "run", lambda _: pilot.resume_driving())
    move_knowingly(sim, up=180)
    pilot.walls.decide((0, 1), wall)
    pilot.give_up_path("A test.")
    if wall:
        with pytest.raises(RobotFault, match="has left its way"):
            sim.robot.settle()
    else:
        sim.robot.settle()
    assert sim.cell == (0, int(wall))


@pytest.mark.parametrize(("lost", "tries"), [(True, 3), (False, 6)])
def test_stops_in_a_row_end_in_a_fault_but_stops_far_apart_do_not(mocker, lost, tries):
    sim = exact_start(hall(1, 2))
    pilot = sim.robot._pilot
    look = mocker.patch.object(Recovery, "_look_round", side_effect=lambda *_: pilot.resume_driving())

    def stop(times):
        for _ in range(times):
            pilot.give_up_path("A test.", lost)
            sim.robot.settle()

    stop(tries)
    sim.robot.pause(6.1)
    stop(tries)
    with pytest.raises(RobotFault, match="Looking round has not helped"):
        stop(1)
    assert look.call_count == 2 * tries


@pytest.mark.parametrize("lost", [True, False])
def test_a_robot_that_is_lost_forgets_its_newest_verdicts_and_searches_widely(mocker, lost):
    sim = exact_start(hall(1, 4))
    pilot = sim.robot._pilot
    assert all(sim.robot.move("up") for _ in range(3))
    look = mocker.patch.object(Recovery, "_look_round", side_effect=LookedRound)
    retract = mocker.spy(pilot.localiser.judge, "retract")
    pilot.give_up_path("A test.", lost)
    with suppress(LookedRound):
        sim.robot.settle()
    guesses, least_sweep, *_ = look.call_args.args
    reach = max(guess.pose.x for guess in guesses) - pilot.estimate.pose.x
    assert (reach > 30, least_sweep > 1, retract.called) == (lost, lost, lost)
    assert pilot.walls.verdicts[-1, 2]
    if lost:
        assert retract.call_args.args == pytest.approx((pilot.trouble.time - 0.6,))
