"""The planner against brute force: every simple route, in every way of reading its turns."""

import math
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from controller import WallMap, plan
from controller.planner import plan_shortest
from hal import Direction, load_robot
from hal.model.grid import STEPS, cells_along
from simulator import generate_maze
from simulator.arena import Arena
from tests.helpers import ROBOTS, carve, hall, mazes, simple_routes

ROBOT = load_robot()
# How many of the route's quarter turns each shape takes. On a diagonal, a turn the same way as the last needs
# a shape; one the other way is straight on.
GRAMMAR = {
    "tight 90": 1,
    "90": 1,
    "180": 2,
    "135 in": 2,
    "45 in": 0,
    "135 out": 2,
    "45 out": 0,
    "diagonal 90": 0,
}


def readings(turns, shapes, diagonal=False, last=0, lead=90):
    """Each way to drive `turns` (1, 0, -1 for each cell) as (hops, shape) pairs; the last has no shape."""
    hops = 0
    while True:
        for shape in (shape for shape in shapes if shape.from_diagonal == diagonal):
            used, coming = GRAMMAR[shape.name.removeprefix("short ")], turns[hops:]
            taken, onto = coming[:used], coming[used : used + 1]
            before = turns[hops - 1] if hops else last
            fits = len(taken) == used and 0 not in taken and len(set(taken)) <= 1
            if shape.name == "135 out":
                fits = fits and taken[0] == -before
            elif shape.name == "135 in":
                fits = fits and onto == [-taken[0]]
            elif shape.name.endswith("45 in"):
                fits = onto in ([1], [-1]) and (lead == 90 or not shape.only_at_ends)
            elif shape.name == "short 45 out":
                fits = not coming
            elif shape.name == "diagonal 90":
                fits = onto == [before]
            if fits and lead + hops * (127.28 if diagonal else 180) + shape.before > -1e-6:
                leaves = (diagonal + shape.eighths) % 2 == 1
                previous = -onto[0] if leaves else 0
                for rest in readings(coming[used:], shapes, leaves, previous, shape.after):
                    yield [(hops, shape), *rest]
        if hops == len(turns):
            yield from [] if diagonal else [[(hops, None)]]
            return
        if turns[hops] != (-(turns[hops - 1] if hops else last) if diagonal else 0):
            return
        hops += 1


def drive(reading, room, agility):
    """The time by small steps, with the speed limited going forwards and then backwards."""
    limits, pieces, lead, hop, top, speed = agility.limits, [], 90, 180, agility.limits.top_speed, 0
    acceleration = min(limits.acceleration, limits.fast_acceleration)
    for hops, shape in reading:
        length, turn_speed = lead + hops * hop + (shape.before if shape else room), 0
        if shape:
            turn_speed = min(shape.turn.speed(limits, agility.track, side) for side in (1, -1))
            turn_speed = min(turn_speed, limits.diagonal_speed if shape.needs_diagonals else math.inf)
            if shape is agility.shapes[0]:
                turn_speed = min(turn_speed, math.sqrt(acceleration * 180))
            if not pieces and length > 0:
                turn_speed = min(turn_speed, math.sqrt(2 * acceleration * length))
        if abs(speed**2 - turn_speed**2) > 2 * acceleration * length + 1e-3:
            return math.inf
        pieces.append((length, speed, turn_speed, top))
        if shape:
            pieces.append((shape.turn.length, turn_speed, turn_speed, turn_speed))
            diagonal = (shape.from_diagonal + shape.eighths) % 2
            lead, speed = shape.after, turn_speed
            hop, top = (180 / math.sqrt(2), limits.diagonal_speed) if diagonal else (180, limits.top_speed)
    total, gone, seconds = sum(piece[0] for piece in pieces), 0, 0
    for length, first, last, most in pieces:
        begin, end = max(90 - gone, 0), min(total - room - gone, length)
        for step in range(40 if end > begin else 0):
            at = begin + (end - begin) * (step + 0.5) / 40
            reach = min(first**2 + 2 * acceleration * at, last**2 + 2 * acceleration * (length - at))
            seconds += (end - begin) / 40 / min(most, math.sqrt(reach))
        gone += length
    return seconds


def brute_force(maze, agility):
    best = math.inf
    for cells in sorted(simple_routes(maze), key=len):
        if (len(cells) - 2) * 120 / agility.limits.top_speed > best:
            continue
        steps = [(b[0] - a[0], b[1] - a[1]) for a, b in pairwise(cells)]
        turns = [ax * by - ay * bx for (ax, ay), (bx, by) in pairwise(steps)]
        side, room, cell = next(s for s in Direction if STEPS[s] == steps[-1]), 90, cells[-1]
        while side in maze.exits(cell) and side.beyond(cell) in maze.goals:
            room, cell = room + 180, side.beyond(cell)
        best = min(best, *(drive(reading, room, agility) for reading in readings(turns, agility.shapes)))
    return best


small = st.one_of(
    mazes(largest=3),
    st.builds(generate_maze, st.just(5), st.just(5), seed=st.integers(), loops=st.just(0.15)),
).filter(lambda maze: maze.goals and maze.start not in maze.goals)


@pytest.mark.parametrize("name", ROBOTS[:2])
@settings(max_examples=60)
@given(small)
def test_no_route_is_faster(name, maze):
    agility = load_robot(name).agility
    route = plan(WallMap.of(maze), agility)
    assert (route.seconds if route else math.inf) == pytest.approx(brute_force(maze, agility), rel=2e-3)


@settings(max_examples=25)
@given(st.integers(0, 999), st.sampled_from([0.05, 0.3, 0.7]), st.sampled_from([60, 84, 104]))
def test_the_body_stays_clear_and_comes_to_rest_in_the_goal(seed, loops, width):
    maze, robot = (
        generate_maze(10, 10, seed=seed, loops=loops),
        replace(ROBOT, body=replace(ROBOT.body, width=width)),
    )
    route, arena = plan(WallMap.of(maze), robot.agility), Arena(maze, robot.maze)
    poses = [leg.at(leg.length * step / 30) for leg in route.legs(0, 0) for step in range(31)]
    assert min(arena.clearance(robot.body, *pose) for pose in poses) > 5
    end = cells_along(maze.start, route.moves)[-1]
    assert end in maze.goals
    assert poses[-1][:2] == pytest.approx((180 * end[0], 180 * end[1]), abs=0.5)


def test_a_staircase_is_one_diagonal_unless_the_robot_may_not():
    walls = WallMap.of(carve(7, 7, lambda cell, side: cell[1] - cell[0] == (side == "right"), cheese=(6, 6)))
    timid = replace(ROBOT, driving=replace(ROBOT.driving, diagonal_speed=0))
    fast, slow = plan(walls, ROBOT.agility), plan(walls, timid.agility)
    assert [sum(bool(piece.turn) for piece in route.pieces) for route in (fast, slow)] == [2, 11]
    assert fast.seconds < 0.6 * slow.seconds


def test_unseen_sides_are_not_driven_through():
    walls = WallMap.of(hall(1, 3, cheese=(0, 2)))
    walls.record((0, 1), Direction.UP, None)
    assert plan(walls, ROBOT.agility) is None


def test_the_shortest_route_may_be_slower():
    maps = [WallMap.of(generate_maze(seed=seed, loops=0.15)) for seed in range(20)]
    pairs = [(plan(walls, ROBOT.agility), plan_shortest(walls, ROBOT.agility)) for walls in maps]
    assert [len(short.cells((0, 0))) for _, short in pairs] == [len(walls.shortest_route()) for walls in maps]
    assert all(fast.seconds <= short.seconds + 1e-9 for fast, short in pairs)
    assert any(len(fast.moves) > len(short.moves) for fast, short in pairs)
