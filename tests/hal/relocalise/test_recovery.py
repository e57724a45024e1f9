"""Finding the robot's place: at the start, after a push, and after a stall of the host."""

import gc
import math
from contextlib import suppress
from dataclasses import replace
from functools import partial

import pytest

from controller import WallMap, find, plan
from hal import RobotFault, load_robot
from hal.drivers.realtime import collect_garbage, undisturbed
from hal.errors import ButtonStop
from hal.estimation.states import X, Y
from hal.safety.overruns import OverrunWatch
from simulator import STANDARD, Simulation, load_maze
from tests.helpers import ROBOTS, carve, hall, once


def push(sim, right, up, degrees=0):
    chassis = sim.world.chassis
    chassis.x, chassis.y, chassis.heading = (
        chassis.x + right,
        chassis.y + up,
        chassis.heading + math.radians(degrees),
    )


@pytest.mark.parametrize(("x", "y", "degrees"), [(15, -47.9, 0), (-15, 15, 8), (15, -15, -8)])
@pytest.mark.parametrize("name", ROBOTS)
def test_a_start_from_the_rear_wall_or_far_off_centre(name, x, y, degrees):
    exact = replace(
        STANDARD, post_spread=0, pitch_spread=0, tail_starts=0, placement_spread=0, heading_spread=0
    )
    sim = Simulation(hall(1, 2), load_robot(name), conditions=exact)
    push(sim, x, y, degrees)
    with sim:
        assert sim.robot.walls() == {"left", "right", "down"}
    assert sim.contacts == 0
    assert math.hypot(sim.world.chassis.x, sim.world.chassis.y) < 12


def test_a_look_round_does_not_skid_on_a_dusty_floor():
    sim, skids = Simulation(hall(1, 2), conditions=replace(STANDARD, grip=2500)), []
    wheel = sim.world.chassis.left
    sim.world.watchers.append(lambda: skids.append(abs(wheel.rim_speed - wheel.floor_speed)))
    sim.robot._navigator._with_recovery(lambda: None)
    assert max(skids) < 50


def test_a_robot_that_is_asked_nothing_does_not_move():
    with Simulation(hall(1, 2)) as sim:
        sim.robot.pause(0.5)
    assert sim.world.counts() == (0, 0)


@pytest.mark.parametrize("shove", [(22, 0, 0), (0, 0, 6), (-15, 20, -12)])
def test_a_pushed_robot_finds_its_place_and_goes_on(shove):
    maze = hall(1, 6, cheese=(0, 5))
    sim = Simulation(maze, seed=1)
    once(sim, lambda: sim.world.chassis.y > 330, lambda: push(sim, *shove))
    with sim:
        assert find(sim.robot)
    assert (sim.cell, sim.contacts) == ((0, 5), 0)


def reasons_to_stop(sim):
    """A list that gains what was seen, each time that the robot gives up its path."""
    reasons, pilot = [], sim.robot._pilot
    sim.world.watchers.append(lambda: pilot.trouble and reasons.append(pilot.trouble.seen))
    return reasons


def push_knowingly(sim, right):
    push(sim, right, 0)
    sim.robot._pilot.estimate.x[X] += right


def test_a_robot_that_is_far_off_its_path_stops_before_it_steers_back():
    sim = Simulation(hall(1, 4))
    reasons = reasons_to_stop(sim)
    once(sim, lambda: sim.world.chassis.y > 170, lambda: push_knowingly(sim, 36))
    with sim:
        assert all(sim.robot.move("up") for _ in range(3))
    assert "off its path" in reasons[0]
    assert (sim.cell, sim.contacts) == ((0, 3), 0)


def test_a_robot_that_stands_too_near_a_wall_makes_room_before_it_turns():
    with Simulation(hall(1, 2)) as sim:
        assert sim.robot.move("up")
        sim.robot.settle()
        push_knowingly(sim, -24)
        assert sim.robot.move("down")
    assert (sim.cell, sim.contacts) == ((0, 0), 0)


def test_a_robot_that_has_overshot_the_card_goes_back_to_look_at_it():
    with Simulation(hall(1, 3, cheese=(0, 1))) as sim:
        assert sim.robot.move("up")
        sim.robot.settle()
        push(sim, 0, 28)
        sim.robot._pilot.estimate.x[Y] += 28
        assert sim.robot.hasCheese()


def test_a_robot_that_the_walls_keep_contradicting_stops():
    sim = Simulation(hall(1, 9))
    reasons, front = reasons_to_stop(sim), sim.world.sensors["front"]
    once(sim, lambda: sim.cell == (0, 1), lambda: setattr(front, "covered", 60))
    with suppress(RobotFault), sim:
        sim.robot.expect({(0, wall): False for wall in range(1, 16, 2)})
        sim.robot.rush("up", 8)
        find(sim.robot)
    assert "contradict" in reasons[0]


def test_a_robot_that_sees_nothing_for_three_cells_stops():
    floor = hall(3, 9, start=(1, 0))
    no_posts = frozenset((x, y) for x in range(3) for y in range(1, 9))
    sim = Simulation(replace(floor, goals=no_posts))
    reasons = reasons_to_stop(sim)
    once(sim, lambda: reasons, lambda: setattr(sim.world, "button_pressed", True))
    with suppress(ButtonStop), sim:
        sim.robot.expect({(x, y): False for x in (-1, 1) for y in range(3, 16, 2)})
        for _ in range(7):
            sim.robot.move("up")
    assert "seen too little" in reasons[0]
    assert sim.cell[1] <= 5


def test_a_look_round_stops_short_of_what_is_put_before_the_nose():
    sim = Simulation(hall(1, 2), conditions=replace(STANDARD, tail_starts=1))
    reasons, front = reasons_to_stop(sim), sim.world.sensors["front"]
    once(sim, lambda: sim.world.chassis.speed > 50, lambda: setattr(front, "covered", 12))
    with pytest.raises(RobotFault), sim:
        sim.robot.walls()
    assert "nearer than the robot believed" in reasons[0]


@pytest.mark.soak
def test_a_robot_that_is_lost_on_a_route_looks_round_and_drives_the_rest():
    maze = load_maze("small")
    sim = Simulation(maze)
    route = plan(WallMap.of(maze), sim.rig.agility)
    once(sim, lambda: sim.cell == (2, 2), lambda: sim.robot._pilot.give_up_path("A test.", lost=True))
    with sim:
        seconds = sim.robot.follow(route)
    assert seconds == pytest.approx(sim.time_run(0, sim.seconds)[0], abs=0.1)
    assert seconds > route.seconds + 1
    assert (sim.cell in maze.goals, sim.contacts) == (True, 0)


@pytest.mark.soak
def test_a_robot_that_is_moved_by_nearly_half_a_cell_gives_no_wrong_answer():
    comb = carve(2, 9, lambda cell, side: side == "right" or cell[0] == 0, cheese=(0, 8))
    sim, found = Simulation(comb), None
    once(sim, lambda: sim.world.chassis.y > 400, lambda: push(sim, 0, -75))
    with suppress(RobotFault), sim:
        found = find(sim.robot)
    assert found is None or (found, sim.robot._navigator.cell) == (True, sim.cell)


def test_a_start_in_a_cell_of_another_size_is_a_fault():
    config = load_robot()
    actual = replace(config, maze=replace(config.maze, cell=260))
    with pytest.raises(RobotFault) as fault, Simulation(hall(1, 1), config, actual=actual) as sim:
        find(sim.robot)
    assert fault.value.phase == "finding its place"


def test_a_robot_that_is_held_while_its_wheels_turn_gives_no_answer(mocker):
    sim = Simulation(hall(1, 2), conditions=replace(STANDARD, tail_starts=0))
    mocker.patch.object(sim.world.chassis, "_move")
    with pytest.raises(RobotFault, match="the walls stand still"), sim:
        sim.robot.walls()


def test_a_turn_that_is_made_during_a_stall_is_not_taken_for_being_held():
    with Simulation(hall(1, 2)) as sim:
        assert sim.robot.move("up")
        stall = partial(sim.world.scheduler.add_pause, 0.15, every=1000, first=0)
        once(sim, lambda: abs(sim.world.chassis.turn_rate) > 3, stall)
        assert sim.robot.move("down")


def test_a_place_that_one_sensor_contradicts_is_not_taken_for_found():
    sim = Simulation(hall(1, 1), seed=1)
    sim.world.sensors["left"].optics.offset += 45
    with pytest.raises(RobotFault, match="cannot find its place in the start cell"), sim:
        sim.robot.walls()


def test_steering_keeps_within_its_limits_through_stalls(mocker):
    maze = load_maze("practice", goals=[(2, 1)])
    stalling = replace(STANDARD, stall_seconds=0.06, stall_every=2)
    sim = Simulation(maze, load_robot("ukmarsbot"), seed=5, wire=True, conditions=stalling)
    set_speeds = mocker.spy(sim.rig.board, "set_speeds")
    with sim:
        assert find(sim.robot)
    assert sim.contacts == 0
    rates = [call.args[1] for call in set_speeds.call_args_list]
    assert 200 < math.degrees(max(map(abs, rates))) <= 340.001


@pytest.mark.parametrize("name", ROBOTS)
@pytest.mark.soak
def test_a_host_that_keeps_stalling_slows_the_robot_down(name):
    maze, speeds = load_maze("practice"), []
    stalling = replace(STANDARD, stall_seconds=0.1, stall_every=1)
    sim = Simulation(maze, load_robot(name), wire=True, conditions=stalling)
    sim.world.watchers.append(lambda: speeds.append(sim.world.chassis.speed))
    with sim:
        assert find(sim.robot)
    assert (sim.cell in maze.goals, sim.contacts) == (True, 0)
    assert 100 < max(speeds) < 300


@pytest.mark.parametrize("name", ROBOTS)
@pytest.mark.soak
def test_a_first_stall_anywhere_in_a_corner_ends_at_no_wall(name, mocker):
    mocker.patch.object(OverrunWatch, "pace", return_value=1.0)  # so that each stall is a first one
    ring = carve(3, 3, lambda cell, side: (1, 1) not in (cell, side.beyond(cell)))
    lap = ["up", "up", "right", "right", "down", "down", "left", "left"]
    with Simulation(ring, load_robot(name), wire=True) as sim:
        assert sim.robot.move("up")
        for corner in range(12):
            assert sim.robot.move(lap[(2 * corner + 1) % 8])
            sim.world.scheduler.add_pause(0.1, every=1000, first=sim.world.time + 0.04 * corner)
            assert sim.robot.move(lap[(2 * corner + 2) % 8])
    assert sim.contacts == 0


def test_garbage_is_collected_only_when_asked_for():
    passes = []
    with undisturbed():
        gc.callbacks.append(listener := lambda phase, _: passes.append(phase))
        kept = [[] for _ in range(100_000)]
        assert (len(kept), passes) == (100_000, [])
        collect_garbage()
        gc.callbacks.remove(listener)
    assert (passes, gc.isenabled()) == (["start", "stop"], True)
