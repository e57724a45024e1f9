"""What makes a robot give up its path or its run, guard by guard. The robots here skip their look round."""

import math
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace

import pytest

from controller import WallMap, plan
from hal import RobotFault, load_robot
from hal.control.look_round import LookRound, Round
from hal.control.recovery import Recovery
from hal.estimation.localiser import Localiser
from hal.estimation.pose_filter import X, Y
from hal.model.segments import Pose
from hal.safety.sensor_watch import SensorWatch
from hal.safety.wheel_watch import WheelTrouble, WheelWatch
from simulator import IDEAL, Simulation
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
    began = sim.seconds
    sim.robot.settle()
    sim.robot.pause(0.02)
    assert sim.seconds - began < 0.6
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


def test_in_a_rush_the_walls_are_told_without_stopping(sim):
    rush(sim, 3)
    began = sim.seconds
    assert (sim.robot.walls(), sim.seconds) == ({"left", "right"}, began)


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
@pytest.mark.parametrize(("x", "y"), [(0, 1), (1, 0)], ids=["up", "right"])
def test_a_robot_that_has_overshot_goes_back_only_through_a_side_known_to_be_open(mocker, x, y, wall):
    sim = exact_start(hall(1 + 2 * x, 1 + 2 * y))
    pilot = sim.robot._pilot
    mocker.patch.object(Recovery, "run", lambda _: pilot.resume_driving())
    move_knowingly(sim, right=180 * x, up=180 * y)
    pilot.walls.decide((x, y), wall)
    pilot.give_up_path("A test.")
    if wall:
        with pytest.raises(RobotFault, match="has left its way"):
            sim.robot.settle()
    else:
        sim.robot.settle()
    assert sim.cell == ((x, y) if wall else (0, 0))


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


@pytest.mark.parametrize("side", ["left", "right"])
def test_a_move_to_either_side_returns_from_inside_its_cell_too(side):
    sim = exact_start(hall(5, 1, start=(2, 0)))
    for cells in (1, 2):
        assert sim.robot.move(side)
        assert 180 * cells - 86 < abs(sim.world.chassis.x - 360) < 180 * cells - 30


@pytest.mark.parametrize("unjudged", ["wall", "floor"])
def test_a_move_drives_on_to_the_centre_while_anything_there_is_unjudged(mocker, sim, unjudged):
    votes = sim.robot._pilot.walls if unjudged == "wall" else sim.robot._pilot.floor.votes
    mocker.patch.object(votes, "is_settled", lambda key: key not in [(1, 4), (0, 2)])
    assert sim.robot.move("up")
    assert sim.world.chassis.y == pytest.approx(360, abs=4)


def test_a_side_that_was_driven_through_is_firmly_open(mocker, sim):
    walls = sim.robot._pilot.walls
    walls.forget((0, 3))
    walls.presume((0, 3), False)
    cast = walls.cast
    mocker.patch.object(walls, "cast", lambda site, wall: site == (0, 3) or cast(site, wall))
    assert sim.robot.move("up")
    assert (walls.verdicts[0, 3], walls.is_firm((0, 3))) == (False, True)


def test_unseen_sides_are_looked_at_in_one_turn_to_the_left(mocker, sim):
    look = mocker.patch.object(sim.robot._navigator, "_is_wall", return_value=False)
    sim.robot.walls()
    assert [call.args[0] for call in look.call_args_list] == ["up", "left", "down", "right"]


def test_back_beside_a_refusal_that_has_come_into_doubt_it_looks_again(mocker, sim):
    assert [sim.robot.move(side) for side in ("left", "up")] == [False, True]
    look = mocker.spy(sim.robot._navigator, "_is_wall")
    assert sim.robot.move("down")
    assert [call.args[0] for call in look.call_args_list] == ["down", "left"]


def test_a_yes_rests_on_votes_that_were_cast_at_rest(sim):
    sim.robot.settle()
    sim.robot._pilot.floor.votes.decide((0, 1), True)
    assert not sim.robot.hasCheese()


def test_what_stops_a_call_puts_the_pose_in_doubt(mocker, sim):
    mocker.patch.object(sim.robot._pilot.floor, "sees", return_value=False)
    sim.world.card_held = True
    sim.robot.pause(0.1)
    with pytest.raises(LookedRound):
        sim.robot.hasCheese()
    assert sim.robot._pilot.trouble[::2] == (
        "The robot stands too far from the cell's centre to see its floor.",
        True,
    )


@pytest.fixture
def quick_recovery(mocker, sim):
    """Each recovery finds the pose to be as it was believed."""

    def recover(_):
        assert sim.seconds < 10
        sim.robot._pilot.resume_driving()

    mocker.patch.object(Recovery, "run", recover)


@pytest.mark.usefixtures("quick_recovery")
@pytest.mark.parametrize("y", [185, 265], ids=["early", "late"])
def test_a_move_that_is_given_up_ends_in_its_cell_all_the_same(sim, y):
    once(sim, lambda: sim.world.chassis.y > y, lambda: sim.robot._pilot.give_up_path("A test."))
    turns = []
    sim.world.watchers.append(lambda: turns.append(abs(sim.world.chassis.heading - math.pi / 2)))
    assert sim.robot.move("up")
    assert (sim.cell, max(turns) < 0.3) == ((0, 2), True)


@pytest.mark.usefixtures("quick_recovery")
@pytest.mark.parametrize("blocked", [False, True])
def test_a_route_that_is_given_up_is_finished_cell_by_cell_unless_it_has_a_wall(mocker, sim, blocked):
    pilot = sim.robot._pilot
    once(sim, lambda: sim.cell == (0, 2), lambda: pilot.give_up_path("A test."))
    if blocked:
        once(sim, lambda: sim.cell == (0, 2), lambda: pilot.walls.decide((0, 9), True))
        sim.robot.expect({(0, j): False for j in (3, 5, 7)})
        mocker.patch.multiple(pilot.walls, cast=mocker.DEFAULT, dispute=mocker.DEFAULT)
        mocker.patch.object(pilot.localiser, "_score")  # the sensors see no such wall
        with pytest.raises(RobotFault, match="The up side, which was open, has a wall"):
            sim.robot.follow(route_up(4))
    else:
        go = mocker.spy(sim.robot._navigator, "_go")
        assert sim.robot.follow(route_up(4)) > route_up(4).seconds + 0.3
        assert {call.args[0] for call in go.call_args_list} == {"up"}
    assert sim.cell == (0, 4 if blocked else 5)


def test_a_slow_route_gets_the_time_that_it_needs(mocker, sim):
    sim.robot.settle()
    wait = mocker.spy(sim.robot._supervisor.loop, "wait")
    sim.robot.follow(route := route_up(2).paced(0.5))
    assert max(call.args[1] for call in wait.call_args_list) == 20 + 5 * route.seconds > 21


def test_a_robot_that_is_nudged_after_its_path_is_let_go_within_a_quarter_second(mocker, sim):
    believe(mocker, type(sim.robot._pilot), "at_rest", False)
    sim.robot._supervisor.loop.wait(lambda: not sim.robot._pilot.follower.path, 5)
    rest = mocker.spy(sim.robot._pilot._drive, "rest")
    sim.robot.pause(0.22)
    assert not rest.called
    sim.robot.pause(0.1)
    assert rest.call_count > 4


def test_a_robot_that_does_not_come_to_rest_is_a_fault(mocker, sim):
    mocker.patch("hal.control.recovery._PATIENCE_SECONDS", 0.01)
    sim.robot._pilot.give_up_path("A test.")
    with pytest.raises(RobotFault, match="does not come to rest") as fault:
        sim.robot.move("up")
    assert fault.value.causes == ["obstacle", "motor power"]


def test_a_match_that_never_ends_is_a_fault(mocker):
    mocker.patch("hal.control.recovery._PATIENCE_SECONDS", 0.2)
    sim = Simulation(hall(1, 2))
    mocker.patch.object(sim.robot._supervisor.loop, "meanwhile", return_value=Future())
    with pytest.raises(RobotFault, match="takes too long") as fault:
        sim.robot.move("up")
    assert (fault.value.causes, fault.value.phase) == (["stall"], "finding its place")


def test_a_look_round_drives_what_is_decided_gently_and_then_hands_over_to_the_filter(mocker):
    sim, doubt = Simulation(hall(1, 2), conditions=replace(IDEAL, sensor_noise=2)), Pose(3, 3, 0.02)
    rounds = [
        Round(Pose(0, 0, math.pi / 2), doubt, shift=10, turn=2),
        Round(Pose(0, 10, math.pi / 2 + 2), doubt, turn=-2),
        Round(Pose(0, 10, math.pi / 2), doubt, found=True),
    ]
    decide, rates = mocker.patch.object(LookRound, "decide", side_effect=rounds), []
    sim.world.watchers.append(lambda: rates.append(math.degrees(sim.world.chassis.turn_rate)))
    sim.robot._navigator._find_place()
    assert decide.call_args_list[1].args[2] == pytest.approx((10, 0, 2), abs=0.8)
    assert (max(rates), min(rates)) == pytest.approx((240, -240), rel=0.1)
    estimate = sim.robot._pilot.estimate
    assert (estimate.pose, estimate.jump, sim.robot._pilot.localiser.scan) == (rounds[-1].pose, 0, None)
    assert estimate.doubt.heading == pytest.approx(0.02, rel=0.01)


def test_a_look_round_listens_at_rest_before_it_decides(mocker):
    sim = Simulation(hall(1, 2), conditions=replace(IDEAL, sensor_noise=2))
    found = Round(Pose(0, 0, math.pi / 2), Pose(3, 3, 0.02), found=True)
    decide = mocker.patch.object(LookRound, "decide", return_value=found)
    sim.robot._navigator._find_place()
    assert len(decide.call_args.args[0]) >= 3


def test_a_look_round_that_noses_a_wall_is_lost(mocker):
    sim = Simulation(hall(1, 2), conditions=replace(IDEAL, sensor_noise=2))
    forward = Round(Pose(0, 0, math.pi / 2), Pose(3, 3, 0.02), shift=30)
    mocker.patch.object(LookRound, "decide", return_value=forward)
    mocker.patch.object(SensorWatch, "nose_gap", return_value=5)
    mocker.patch.object(Recovery, "_find_again", side_effect=LookedRound)
    trouble = trouble_of(sim)
    assert ("nearer than the robot believed" in trouble.seen, trouble.lost) == (True, True)
    assert sim.world.chassis.y < 5


def test_a_look_round_that_fails_names_the_odd_sensor(mocker):
    sim = Simulation(hall(1, 2))
    mocker.patch.object(LookRound, "decide", return_value=Round(Pose(0, 0, 0), Pose(9, 9, 0.1)))
    mocker.patch.object(LookRound, "odd_sensor", return_value=2)
    with pytest.raises(RobotFault, match="cannot find its place in the start cell") as fault:
        sim.robot.walls()
    assert fault.value.causes == ["right sensor", "placement", "cell size"]


def test_after_missed_steps_it_goes_on_from_the_wheels_true_speed_and_looks_past_stale_readings(mocker, sim):
    pilot = sim.robot._pilot
    resume, step = mocker.spy(pilot.follower, "resume"), mocker.spy(pilot.follower, "step")
    roll = mocker.spy(pilot.estimate, "roll_through_gap")
    sim.world.advance_to(sim.world.time + 0.03)
    pilot.step(sim.rig.board.read(), now=sim.world.time + 0.05)
    assert roll.call_count == 1
    assert resume.call_args.args == pytest.approx((sim.world.chassis.speed, 0), abs=40)
    ahead = step.call_args.args[0].y - pilot.estimate.pose.y
    assert ahead == pytest.approx(sim.world.chassis.speed * (0.05 + 0.01), abs=3)
