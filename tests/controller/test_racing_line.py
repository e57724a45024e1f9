"""A route's line, judged by the simulator's maze and by differences of its own points."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from controller import WallMap, plan
from controller.planning.planner import Planner
from controller.planning.spline import BandedLeastSquares, Spline
from hal import Direction, load_robot
from hal.model.body import Body, RoundBody
from hal.model.grid import cells_along
from hal.model.line import Bound
from hal.model.segments import RacingLine
from simulator import generate_maze, load_maze
from simulator.physics.arena import Arena
from tests.helpers import carve, driving, example, hall, staircase

ROBOT = load_robot()
CONTEST = load_maze("contest")


def gaps(maze, robot, route):
    """The true gap every 4 mm of the line, each with its cell."""
    arena, line, pitch = Arena(maze, robot.maze), RacingLine(route.line), robot.maze.cell
    poses = [line.at(along) for along in range(0, int(line.length), 4)]
    return [
        (arena.clearance(robot.body, *pose), (round(pose.x / pitch), round(pose.y / pitch))) for pose in poses
    ]


@pytest.mark.parametrize(
    ("body", "least"),
    [
        (ROBOT.body, 11),
        (Body(width=50, front=30, rear=30), 11),
        (Body(width=104, front=55, rear=36), 5),
        (Body(width=60, front=74, rear=20), 2),
        (Body(width=70, front=20, rear=65), 6),
        (RoundBody(diameter=80, ahead=20), 11),
        (RoundBody(diameter=155), 3),
    ],
)
@settings(max_examples=5)
@given(st.integers(0, 999), st.sampled_from([0.05, 0.3, 0.7]), st.sampled_from([0, 900]))
def test_the_body_stays_clear_and_comes_to_rest_in_the_goal(body, least, seed, loops, diagonal_speed):
    maze = generate_maze(10, 10, seed=seed, loops=loops)
    robot = driving(replace(ROBOT, body=body), diagonal_speed=diagonal_speed)
    route = plan(WallMap.of(maze), robot.agility)
    assert min(gaps(maze, robot, route))[0] > least
    first, last, end = route.line[0], route.line[-1], cells_along(maze.start, route.moves)[-1]
    assert end in maze.goals
    assert (first[:2], first.speed, last.speed) == ((0, 0), 0, 0)
    assert last[:2] == pytest.approx((180 * end[0], 180 * end[1]), abs=0.1)
    assert math.remainder(last.heading, math.pi / 2) == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize("robot", [load_robot("pi-car"), example("half-size")], ids=["large", "small"])
def test_margins_go_with_the_cell(robot):
    least, _ = min(gaps(CONTEST, robot, plan(WallMap.of(CONTEST), robot.agility)))
    assert 0.05 < least / robot.maze.cell < 0.08


WEAK_LEFT = replace(ROBOT, motors=replace(ROBOT.motors, left_gain=300))


@pytest.mark.parametrize(
    ("robot", "binding"),
    [
        (ROBOT, {Bound.GRIP, Bound.ACCELERATION, Bound.DIAGONAL_SPEED, Bound.TOP_SPEED}),
        (driving(ROBOT, turn_rate=250), {Bound.TURN_RATE}),
        (WEAK_LEFT, {Bound.VOLTS}),
        (load_robot("ukmarsbot"), {Bound.TURN_ACCELERATION, Bound.ACCELERATION}),
    ],
)
def test_every_limit_holds_and_the_one_that_is_named_is_reached(robot, binding):
    agility, half_track = robot.agility, robot.wheels.track / 2
    limits, route = agility.limits, plan(WallMap.of(CONTEST), agility)
    uses = {bound: [] for bound in Bound}
    for a, b in pairwise(route.line):
        seconds = 2 * math.dist(a[:2], b[:2]) / (a.speed + b.speed)
        speed, turn_rate = (a.speed + b.speed) / 2, (b.heading - a.heading) / seconds
        forward = (b.speed - a.speed) / seconds
        turning = (b.speed * b.curvature - a.speed * a.curvature) / seconds
        wheels = [(speed + s * turn_rate, forward + s * turning) for s in (-half_track, half_track)]
        hardest = max(abs(gain) for _, gain in wheels)
        volts = [abs(v + robot.motors.time_constant * gain) for v, gain in wheels]
        use = {
            Bound.TOP_SPEED: speed / limits.top_speed,
            Bound.DIAGONAL_SPEED: speed / limits.diagonal_speed * (a.bound is Bound.DIAGONAL_SPEED),
            Bound.ACCELERATION: max(hardest / limits.acceleration, abs(forward) / limits.fast_acceleration),
            Bound.GRIP: math.hypot(hardest, speed * turn_rate) / limits.grip,
            Bound.TURN_RATE: abs(turn_rate) / limits.turn_rate,
            Bound.TURN_ACCELERATION: abs(turning) / limits.turn_acceleration(turn_rate),
            Bound.VOLTS: max(np.divide(volts, agility.powered_speeds)),
        }
        assert max(use.values()) < 1.05, use
        if a.bound:
            uses[a.bound].append(use[a.bound])
    assert all(np.median(uses[bound]) > 0.9 for bound in binding)


def test_a_diagonal_is_driven_at_its_own_speed():
    line = plan(WallMap.of(staircase(8)), ROBOT.agility).line
    assert {(point.speed, point.bound) for point in line if 400 < point.x < 850} == {(900, "diagonal_speed")}


def test_a_board_that_turns_better_to_the_left_is_planned_so():
    agility = load_robot("ukmarsbot").agility
    left, right = (hall(2, 3, start=(x, 0), cheese=(1 - x, 0)) for x in (1, 0))
    maps = [WallMap.of(maze) for maze in (left, right)]
    for walls, side in zip(maps, ("left", "right"), strict=True):
        for y in (0, 1):  # so that the way is a U
            walls.record((walls.start[0], y), Direction(side), True)
    assert plan(maps[0], agility).seconds < 0.9 * plan(maps[1], agility).seconds


def test_a_straight_takes_the_time_of_its_trapezoid():
    route = plan(WallMap.of(hall(1, 11, cheese=(0, 10))), ROBOT.agility)
    whole = 1800 / 1500 + 1500 / 3400
    assert route.seconds == pytest.approx(whole - 2 * math.sqrt(2 * 90 / 3400), abs=0.004)


# Margins


def planned(planner, maze=CONTEST):
    return planner.plan(WallMap.of(maze), maze.start, maze.goals)


def test_more_room_is_kept_late_on_a_diagonal():
    maze = staircase(9)
    by_cell = gaps(maze, ROBOT, planned(Planner(ROBOT.agility), maze))
    early, late = (min(gap for gap, cell in by_cell if low <= sum(cell) < low + 3) for low in (0, 10))
    assert late > early + 2


def test_room_is_kept_where_the_robot_has_strayed_and_spent_where_it_has_not():
    planner = Planner(ROBOT.agility)
    before = planned(planner)
    cells = before.cells(CONTEST.start)
    unsure, sure = cells[18:23], cells[2:14]
    planner.margins.learn(before, CONTEST.start, {cell: 15 if cell in unsure else 3 for cell in cells})
    after = planned(planner)

    def least(route, where):
        return min(gap for gap, cell in gaps(CONTEST, ROBOT, route) if cell in where)

    assert least(after, unsure[1:-1]) > max(least(before, unsure[1:-1]) + 4, 18)
    assert 9 < least(after, sure) < least(before, sure) - 1.5


def test_a_board_that_brakes_unsteered_keeps_off_the_walls_of_a_straight():
    maze = carve(8, 8, lambda cell, side: cell[0] == 0 if side == "up" else cell[1] == 7, cheese=(7, 7))
    by_cell = (
        gaps(maze, robot, planned(Planner(robot.agility), maze)) for robot in (ROBOT, load_robot("pico"))
    )
    steered, unsteered = (min(gap for gap, (_, y) in each if y < 6) for each in by_cell)
    assert steered < 20 < 27 < unsteered


def test_each_crash_adds_room():
    planner, least = Planner(ROBOT.agility), []
    for _ in range(5):
        least.append(min(gaps(CONTEST, ROBOT, planned(planner)))[0])
        planner.margins.widen()
    assert all(after > before + 1 for before, after in pairwise(least))


# The mathematics


def test_the_splines_derivatives_are_those_by_differences():
    controls = np.cumsum(np.exp(1j * np.array([0, 0.2, 0.9, 1.1, 0.6]))) * 70
    spline = Spline(controls, (0.2, 0.7))
    for index in range(4):
        slid = Spline(controls + 1e-6 * spline.normals * (np.arange(5) == index), (0.2, 0.7))
        for before, after, change in zip(spline.points, slid.points, spline.derivatives(), strict=True):
            assert (after - before)[0] / 1e-6 == pytest.approx(change[0, :, index], rel=1e-4, abs=1e-8)


def test_banded_least_squares_agree_with_dense_ones():
    rng = np.random.default_rng(0)
    spans, residuals, rows = rng.integers(0, 9, 60), rng.normal(size=60), rng.normal(size=(60, 4))
    dense = np.zeros((60, 12))
    np.put_along_axis(dense, spans[:, None] + np.arange(4), rows, axis=1)
    equations = BandedLeastSquares(12)
    equations.add(spans, residuals, rows)
    expected = np.linalg.solve(dense.T @ dense + np.eye(12), -dense.T @ residuals)
    assert equations.solve(np.ones(12)) == pytest.approx(expected)
