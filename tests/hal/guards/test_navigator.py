"""What the navigator makes sure of before it answers a call."""

import math
from contextlib import nullcontext, suppress

import pytest

from controller import WallMap, plan
from hal import RobotFault, load_robot
from hal.estimation.localiser import Localiser
from hal.relocalise.recovery import Recovery
from tests.hal.guards.helpers import Localised, move_knowingly, trouble_of
from tests.helpers import exact_start, hall, once


def test_a_move_that_never_ends_is_a_fault(mocker, sim):
    sim.robot.settle()
    mocker.patch.object(sim.robot._pilot, "step", lambda *_: None)
    with pytest.raises(RobotFault, match="did not end within 20 s"):
        sim.robot.move("up")


def test_a_wall_that_appears_ahead_refuses_the_move_if_there_is_time_and_else_stops_it(mocker, sim):
    walls = sim.robot._pilot.walls
    mocker.patch.object(sim.robot._navigator, "_check_answers")  # the sensors see no such wall
    walls.decide((0, 3), False)
    once(sim, lambda: True, lambda: walls.decide((0, 3), True))
    assert not sim.robot.move("up")
    sim.robot._navigator._answers.refused.clear()
    walls.forget((0, 3))  # or the sensors would soon contradict it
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


def test_a_move_returns_only_from_inside_the_cell_with_its_sides_judged(sim):
    began = sim.seconds
    assert sim.world.chassis.y > 90 + 4
    assert (sim.robot.walls(), sim.seconds) == ({"left", "right"}, began)


def test_no_cheese_is_said_in_passing_but_not_before_the_sensor_is_where_any_card_lies(sim):
    assert not sim.robot.hasCheese()
    assert -23 < sim.world.chassis.y + 50 - 180 < -10
    assert sim.world.chassis.speed > 250


def test_a_wall_that_cannot_be_judged_is_never_guessed(mocker, sim):
    mocker.patch.object(sim.robot._pilot.localiser.judge, "vote")
    sim.robot._pilot.walls.forget((-1, 2))
    assert "cannot tell whether there is a wall on the left" in trouble_of(sim, "left").seen
    assert sim.world.chassis.heading == pytest.approx(math.pi, abs=0.05)


def test_a_floor_that_cannot_be_judged_is_never_guessed(mocker, sim):
    mocker.patch.object(sim.robot._pilot.floor, "take")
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


def test_a_route_that_ends_with_the_robot_beside_it_is_not_taken_as_driven(mocker):
    sim = exact_start(hall(2, 3))
    pilot = sim.robot._pilot
    mocker.patch.object(Recovery, "run", side_effect=Localised)
    once(
        sim, lambda: sim.cell == (0, 2), lambda: (pilot.follower.path.clear(), move_knowingly(sim, right=180))
    )
    with pytest.raises(Localised):
        sim.robot.follow(route_up(2))
    assert "beside its route" in pilot.trouble.seen


def test_a_stray_from_a_route_is_measured_where_it_happens():
    sim = exact_start(hall(1, 8))
    once(sim, lambda: sim.cell == (0, 4), lambda: move_knowingly(sim, right=11))
    sim.robot.follow(route_up(7))
    strays = sim.robot.strays
    assert max(strays, key=strays.get) == (0, 4)
    assert strays[0, 4] > strays[0, 2] + 8


def test_a_wall_that_appears_on_a_route_stops_it(sim):
    once(sim, lambda: sim.cell == (0, 2), lambda: sim.robot._pilot.walls.decide((0, 9), True))
    with pytest.raises(Localised):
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


@pytest.mark.parametrize("side", ["left", "right"])
def test_a_move_to_either_side_returns_from_inside_its_cell_too(side):
    sim = exact_start(hall(5, 1, start=(2, 0)))
    for cells in (1, 2):
        assert sim.robot.move(side)
        assert 180 * cells - 86 < abs(sim.world.chassis.x - 360) < 180 * cells - 30


def test_a_move_drives_on_to_the_centre_while_a_side_there_is_unjudged(mocker, sim):
    walls = sim.robot._pilot.walls
    is_settled = walls.is_settled
    mocker.patch.object(walls, "is_settled", lambda site: site != (1, 4) and is_settled(site))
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


def test_a_yes_rests_on_readings_that_were_taken_at_rest(sim):
    sim.world.card_held = True
    once(sim, lambda: sim.world.chassis.y > 110, lambda: setattr(sim.world, "card_held", False))
    sim.robot.settle()
    assert (0, 1) in sim.robot._pilot.floor.glimpses
    with suppress(RobotFault):
        assert not sim.robot.hasCheese()


def test_a_wall_is_not_given_as_an_answer_while_the_pose_is_in_doubt(mocker, sim):
    mocker.patch.object(Localiser, "doubtful", True)
    trouble = trouble_of(sim, "left")
    assert ("cannot tell whether there is a wall" in trouble.seen, trouble.lost) == (True, True)


def test_it_goes_back_to_a_refusal_that_has_come_into_doubt_behind_it(sim):
    assert not sim.robot.move("left")
    walls = sim.robot._pilot.walls
    once(sim, lambda: sim.world.chassis.y > 240, lambda: walls.unsettle((-1, 2)))
    assert sim.robot.move("up")
    assert [cell for _, cell in sim.world.crossings][-3:] == [(0, 2), (0, 1), (0, 2)]
    assert walls.is_settled((-1, 2))


@pytest.mark.parametrize(("sides", "fault"), [(2, False), (3, True)])
def test_several_firm_verdicts_that_are_overturned_mean_that_it_was_moved(sim, sides, fault):
    for row in range(sides):
        sim.robot._pilot.walls.decide((7, 2 * row), True)
        sim.robot._pilot.walls.decide((7, 2 * row), False)
    with pytest.raises(RobotFault, match="lifted or slid") if fault else nullcontext():
        assert sim.robot.move("up")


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
