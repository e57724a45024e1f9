"""The filter and its models, against closed forms and against the simulator's truth."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from controller import find
from hal import Direction, load_robot
from hal.estimation.kalman import KalmanFilter
from hal.estimation.odometry.encoders import Odometer
from hal.estimation.pose_filter import PoseFilter
from hal.estimation.rays import Hit, Walls
from hal.estimation.sensor_models import model_for
from hal.estimation.states import SCALE
from hal.estimation.votes import Votes
from hal.journal.records import StepRecord
from hal.model.grid import cells_along
from micromouse.logs.truth import TruthRecorder
from simulator import IDEAL, STANDARD, Simulation, load_maze
from tests.helpers import ROBOTS, carve, hall

ROBOT = load_robot()


def correlated_filter():
    kalman, root = KalmanFilter([1] * 5), np.random.default_rng(0).normal(size=(5, 5))
    kalman.P = (root @ root.T).tolist()
    return kalman, root @ root.T


def test_the_update_is_the_textbooks():
    (kalman, P), H = correlated_filter(), np.array([[0, 2, 0, -1, 0.5]])
    K = P @ H.T / (H @ P @ H.T + 3)
    assert kalman.update(0.7, {1: 2, 3: -1, 4: 0.5}, 3, gate=3)
    assert kalman.x == approx(0.7 * K[:, 0])
    assert np.array(kalman.P) == approx((np.eye(5) - K @ H) @ P)


def test_the_prediction_is_the_textbooks():
    (kalman, P), F = correlated_filter(), np.eye(5)
    F[0, 2], F[2, 4], F[0, 3] = 3, -2, 0.5
    kalman.predict({0: {0: 1, 2: 3, 3: 0.5}, 2: {2: 1, 4: -2}}, {1: 0.25})
    assert np.array(kalman.P) == approx(F @ P @ F.T + np.diag([0, 0.25, 0, 0, 0]))


def test_an_outlier_changes_nothing():
    kalman = KalmanFilter([3])
    assert not kalman.update(15.1, {0: 1}, 16, gate=3)
    assert (kalman.x, kalman.P) == ([0], [[9]])
    assert kalman.update(14.9, {0: 1}, 16, gate=3)


def test_what_is_learned_stays_within_bounds():
    estimate = PoseFilter(ROBOT)
    for _ in range(200):
        estimate.unlearn_wheels(1)
        estimate.correct(0.005, {SCALE: 1}, 1e-6)
    assert estimate.x[SCALE] == approx(0.033)


def test_a_wheel_that_stops_dead_is_doubted_once_and_then_stands():
    odometer = Odometer(ROBOT)
    counts = [*(step * step // 4 for step in range(40)), *[380] * 6]
    rolled = [odometer.roll((count, count), 0.01)[0] / ROBOT.wheels.mm_per_count for count in counts]
    assert sum(rolled) == approx(380)
    assert rolled[-4:] == approx([0] * 4)


def test_a_ray_passes_open_walls_and_stops_at_others_and_at_posts():
    walls = Walls(ROBOT.maze, {(1, 0): False, (3, 0): True})
    assert walls.cast(0, 0, 0, 300) == (264, 1, (0, 3), (3, 0), 84, True, 1)
    assert walls.cast(0, 0, 0, 260) is None
    assert walls.cast(0, 0, math.pi / 2, 300)[3:] == ((0, 1), 84, False, 1)
    post = walls.cast(0, -90 + 7, math.radians(-2), 300, beyond=50)
    assert (post.distance, post.site, post.known) == (approx(84 / math.cos(math.radians(2))), (1, -1), True)


def slanted_wall(model):
    """As the left sensor of a centred robot sees it."""
    walls, half = Walls(ROBOT.maze, {}), model.rays // 2
    angles = [math.radians(135) + ray * model.spacing for ray in range(-half, half + 1)]
    return model.reading([walls.cast(-20, -40, angle, 300) for angle in angles])


def test_each_kind_of_sensor_on_a_wall_at_45_degrees():
    tof, reflective, sharp = (load_robot(name).sensors.left for name in ROBOTS)
    axis = 64 * math.sqrt(2)
    assert slanted_wall(model_for(sharp)) == approx(axis)
    assert slanted_wall(model_for(tof)) == approx(0.98 * axis, rel=0.005)
    assert slanted_wall(model_for(replace(tof, falloff=40))) == approx(
        64 / math.cos(math.radians(38)), rel=0.01
    )
    assert slanted_wall(model_for(reflective)) == approx(axis * 2**0.25, rel=0.01)
    assert slanted_wall(model_for(replace(reflective, incidence_power=2))) == approx(128, rel=0.02)


@pytest.mark.parametrize("power", [1, 2])
def test_a_slanted_wall_sends_a_reflective_sensor_less_light_and_so_seems_farther(power):
    model = model_for(replace(load_robot("ukmarsbot").sensors.left, incidence_power=power, offset=0))
    square, at_60_degrees = (Hit(80, cosine, (0, 1), (1, 0), 50, True) for cosine in (1, 0.5))
    assert (model.reading([square]), model.stretch(1)) == approx((80, 1))
    assert (model.reading([at_60_degrees]) / 80, model.stretch(0.5)) == approx((2 ** (power / 2),) * 2)


def test_a_sensors_noise_comes_from_its_file():
    assert model_for(replace(ROBOT.sensors.left, noise=5)).noise(90) == approx(25 + 1 / 12)


def test_a_verdict_is_not_settled_while_the_latest_vote_disputes_it():
    votes, settled = Votes(), []
    for yes in (True, True, True, True, True, False, True):
        votes.cast("wall", yes)
        settled.append(votes.is_settled("wall"))
    assert settled == [False, False, True, True, True, False, True]


@pytest.mark.parametrize("name", ROBOTS)
@pytest.mark.soak
def test_the_stated_doubt_is_honest_and_small(name):
    sim, records = Simulation(load_maze("small"), load_robot(name), seed=2), []
    sim.rig.journal = TruthRecorder(records.append, sim.world)
    with sim:
        find(sim.robot)
    steps = [(np.subtract(r.pose, r.truth), r.std) for r in records if isinstance(r, StepRecord)]
    errors, stds = np.array(steps).swapaxes(0, 1)
    assert np.mean(np.all(abs(errors) <= 3 * stds, axis=1)) >= 0.97
    assert np.all(np.median(stds[len(stds) // 2 :], axis=0) < (4, 4, math.radians(1.5)))


def test_walls_are_judged_in_time_to_take_every_corner_without_a_stop():
    moves = ["up", "right", "right", "up"] * 3
    way = list(pairwise(cells_along((0, 0), [Direction.UP, *map(Direction, moves)])))
    with Simulation(carve(7, 8, lambda cell, side: (cell, side.beyond(cell)) in way), seed=2) as sim:
        assert sim.robot.move("up")
        stops = sim.world.stops
        assert all(sim.robot.move(side) for side in moves[:-1])
        assert sim.world.stops == stops


@pytest.mark.soak
def test_aim_and_pitch_are_learned():
    sim = Simulation(load_maze("small"), conditions=replace(IDEAL, sensor_noise=2))
    sim.world.sensors["left"].aim += math.radians(3)
    sim.world.chassis.left.size = sim.world.chassis.right.size = 1.01  # as in a maze that is 1% small
    with sim:
        find(sim.robot)
    estimate = sim.robot._pilot.estimate
    assert math.degrees(estimate.x[estimate.sensors[0].aim]) == approx(3, abs=1.5)
    assert estimate.x[SCALE] == approx(0.01, abs=0.005)


@pytest.mark.soak
def test_circling_teaches_nothing_false():
    """Aim and heading can hardly be told apart here, so any bias of the update would pile up in them."""
    with Simulation(hall(2, 2), seed=1) as sim:
        assert all(sim.robot.move(side) for side in ["up", "right", "down", "left"] * 40)
    estimate = sim.robot._pilot.estimate
    for states, sensor in zip(estimate.sensors, sim.world.sensors.values(), strict=True):
        true_error = math.remainder(sensor.aim, math.pi / 4)
        assert math.degrees(estimate.x[states.aim] - true_error) == approx(0, abs=2.5)
    assert (sim.cell, sim.contacts) == ((0, 0), 0)


@pytest.mark.parametrize(
    ("name", "physics"),
    [
        ("pi-zero", {"tof_ranging": ("ray",)}),
        ("pi-zero", {"tof_ranging": ("nearest",)}),
        ("ukmarsbot", {"incidence_power": (0, 0)}),
        ("ukmarsbot", {"incidence_power": (2, 2)}),
    ],
)
@pytest.mark.soak
def test_the_model_need_not_be_right(name, physics):
    maze = load_maze("small")
    with Simulation(maze, load_robot(name), conditions=replace(STANDARD, **physics)) as sim:
        assert find(sim.robot)
    assert (sim.cell in maze.goals, sim.contacts) == (True, 0)
