"""Finding the robot's place: at the start, after a push, and after a stall of the host."""

import gc
import math
import threading
from contextlib import suppress
from dataclasses import replace

import pytest

from controller import WallMap, find, plan
from hal import Robot, RobotFault, load_robot
from hal.control.loop import Loop
from hal.hardware.clock import RealClock
from hal.hardware.realtime import collect_garbage, undisturbed
from hal.safety.stalls import StallWatch
from simulator import STANDARD, Simulation, load_maze
from simulator.board import PhysicsBoard
from simulator.world import World
from tests.helpers import ROBOTS, carve, hall


def once(sim, when, action):
    def watch():
        if when():
            sim._world.watchers.remove(watch)
            action()

    sim._world.watchers.append(watch)


def push(sim, right, up, degrees=0):
    chassis = sim._world.chassis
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
    assert math.hypot(sim._world.chassis.x, sim._world.chassis.y) < 12


def test_a_robot_that_is_asked_nothing_does_not_move():
    with Simulation(hall(1, 2)) as sim:
        sim.robot.pause(0.5)
    assert sim._world.counts() == (0, 0)


@pytest.mark.parametrize("shove", [(22, 0, 0), (0, 0, 6), (-15, 20, -12)])
def test_a_pushed_robot_finds_its_place_and_goes_on(shove):
    maze = hall(1, 6, cheese=(0, 5))
    sim = Simulation(maze, seed=1)
    once(sim, lambda: sim._world.chassis.y > 330, lambda: push(sim, *shove))
    with sim:
        assert find(sim.robot)
    assert (sim.cell, sim.contacts) == ((0, 5), 0)


def test_a_robot_that_is_lost_on_a_route_looks_round_and_drives_the_rest():
    maze = load_maze("small")
    sim = Simulation(maze)
    route = plan(WallMap.of(maze), sim._rig.agility)
    once(sim, lambda: sim.cell == (2, 2), lambda: sim.robot._pilot.give_up_path("A test.", lost=True))
    with sim:
        seconds = sim.robot.follow(route)
    assert seconds == pytest.approx(sim.time_run(0, sim.seconds)[0], abs=0.1)
    assert seconds > route.seconds + 1
    assert (sim.cell in maze.goals, sim.contacts) == (True, 0)


def test_a_robot_that_is_moved_by_nearly_half_a_cell_gives_no_wrong_answer():
    comb = carve(2, 9, lambda cell, side: side == "right" or cell[0] == 0, cheese=(0, 8))
    sim, found = Simulation(comb), None
    once(sim, lambda: sim._world.chassis.y > 400, lambda: push(sim, 0, -75))
    with suppress(RobotFault), sim:
        found = find(sim.robot)
    assert found is None or (found, sim.robot._cell) == (True, sim.cell)


def test_walls_that_keep_moving_the_pose_are_a_fault_before_a_cell_is_miscounted():
    sim = Simulation(hall(1, 12))
    once(sim, lambda: sim.cell == (0, 1), lambda: setattr(sim.robot._pilot.estimate, "jump", 70j))
    with pytest.raises(RobotFault, match="the cell itself is in doubt"), sim:
        find(sim.robot)


def test_a_start_in_a_cell_of_another_size_is_a_fault():
    config = load_robot()
    actual = replace(config, maze=replace(config.maze, cell=260))
    with pytest.raises(RobotFault) as fault, Simulation(hall(1, 1), config, actual=actual) as sim:
        find(sim.robot)
    assert fault.value.phase == "finding its place"


def test_steering_keeps_within_its_limits_through_stalls():
    maze, rates = load_maze("practice", goals=[(2, 1)]), []
    stalling = replace(STANDARD, stall_seconds=0.06, stall_every=2)
    sim = Simulation(maze, load_robot("ukmarsbot"), seed=5, wire=True, conditions=stalling)
    set_speeds = sim._rig.board.set_speeds
    sim._rig.board.set_speeds = lambda speed, rate: rates.append(rate) or set_speeds(speed, rate)
    with sim:
        assert find(sim.robot)
    assert sim.contacts == 0
    assert 200 < math.degrees(max(map(abs, rates))) <= 340.001


@pytest.mark.parametrize("name", ROBOTS)
def test_a_host_that_keeps_stalling_slows_the_robot_down(name):
    maze, speeds = load_maze("practice"), []
    stalling = replace(STANDARD, stall_seconds=0.1, stall_every=1)
    sim = Simulation(maze, load_robot(name), wire=True, conditions=stalling)
    sim._world.watchers.append(lambda: speeds.append(sim._world.chassis.speed))
    with sim:
        assert find(sim.robot)
    assert (sim.cell in maze.goals, sim.contacts) == (True, 0)
    assert 100 < max(speeds) < 300


def test_one_stall_is_no_habit_and_a_habit_is_forgotten():
    watch, paces = StallWatch(0.01), []
    for step in range(2000):
        watch.observe(step * 0.01 + 0.1 * (step > 100) + 0.1 * (step > 300))
        paces.append(watch.pace(400))
    assert (paces[200], paces[400], paces[1999]) == pytest.approx((1, 0.4, 1))


def test_any_board_and_clock_will_do():
    class Bare:
        """Only the members that the contract names."""

        def __init__(self, whole, *names):
            vars(self).update({name: getattr(whole, name) for name in names})

    config = load_robot()
    world = World(load_maze("practice"), config)
    board = Bare(PhysicsBoard(world, config), "limits", "read", "set_volts", "stop", "close")
    with Robot(board, config, Bare(world, "runs_by_itself", "now", "sleep_until")) as robot:
        assert find(robot)


def test_the_control_thread_asks_for_priority_and_steps_on_while_the_robot_thinks(monkeypatch):
    askers, stepped = [], threading.Event()
    monkeypatch.setattr("os.sched_setscheduler", lambda *_: askers.append(threading.current_thread().name))
    loop = Loop(stepped.set, 0.01, RealClock())
    with loop.lock:
        loop.start()
        thought = loop.meanwhile(lambda: stepped.wait(30))
        assert loop.wait(thought.done, 60)
    loop.close()
    assert (thought.result(), askers, loop.timing.real_time_priority) == (True, ["control"], True)


def test_garbage_is_collected_only_when_asked_for():
    passes = []
    with undisturbed():
        gc.callbacks.append(listener := lambda phase, _: passes.append(phase))
        kept = [[] for _ in range(100_000)]
        assert (len(kept), passes) == (100_000, [])
        collect_garbage()
        gc.callbacks.remove(listener)
    assert (passes, gc.isenabled()) == (["start", "stop"], True)


def test_a_refusal_that_proves_wrong_is_a_fault_wherever_the_robot_is_by_then():
    with Simulation(hall(1, 4)) as sim:
        assert [sim.robot.move(side) for side in ("left", "up", "up")] == [False, True, True]
        sim.robot._walls.decide((-1, 0), False)
        with pytest.raises(RobotFault, match="refused an earlier move"):
            sim.robot.move("left")


def test_a_cell_that_turns_pale_after_a_no_is_a_fault():
    with Simulation(hall(1, 4)) as sim:
        assert not sim.robot.hasCheese()
        sim._world.card_held = True
        with pytest.raises(RobotFault, match="pale now"):
            sim.robot.move("up")


def test_readings_whose_time_stands_still_cut_the_motors():
    sim = Simulation(hall(1, 9))
    sim.robot.move("up")
    last, began = sim._rig.board.read(), sim.seconds
    sim._rig.board.read = lambda: last
    with pytest.raises(RobotFault, match="time stands still"):
        sim.robot.move("up")
    assert sim.seconds - began < 0.3
