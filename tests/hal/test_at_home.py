"""Mazes as people build them at home: small cards, exits, odd light, thick walls, and hands."""

import math
from contextlib import nullcontext
from dataclasses import replace

import pytest

from controller import find
from hal import Direction, RobotFault, load_robot
from hal.config.sensors import WallSensors
from simulator import IDEAL, STANDARD, Simulation
from simulator.faults import faults_of, strike
from simulator.physics import hand
from tests.helpers import carve, exact_start, hall, once, skip_localisation

UP, RIGHT, DOWN, LEFT = Direction
NOISY = replace(IDEAL, sensor_noise=2)


def placed(maze, robot="pi-zero", **errors):
    """A simulation with only these errors and noise, whose robot knows where it is."""
    sim = Simulation(maze, robot, conditions=replace(NOISY, **errors))
    skip_localisation(sim.robot)
    return sim


def with_a_card(sim, size, offset):
    sim.world.cards.size, sim.world.cards.offset = size, offset
    return sim


def among_boxes():
    """The default robot, for a maze whose walls are 100 mm thick."""
    robot = load_robot()
    return replace(robot, maze=replace(robot.maze, cell=268, wall=100))


def ell(cheese=None):
    """Up two cells, and then right two."""
    return carve(3, 3, lambda cell, side: cell[0] == 0 if side is UP else cell[1] == 2, cheese=cheese)


# The cheese


@pytest.mark.parametrize("offset", [(15, 15), (-15, 15), (-15, -15), (15, -15)])
@pytest.mark.parametrize("cheese", [(0, 0), (0, 1), (0, 2), (1, 2), (2, 2)], ids=str)
def test_a_sticky_note_is_found_in_the_start_a_straight_a_corner_and_a_dead_end(cheese, offset):
    with with_a_card(placed(ell(cheese)), 76, offset) as sim:
        assert find(sim.robot)
    assert (sim.cell, sim.contacts) == (cheese, 0)


@pytest.mark.parametrize("robot", ["ukmarsbot", "arduino-bridge", "pico", "pi-car"])
def test_every_robot_finds_a_sticky_note_in_a_corner(robot):
    with with_a_card(placed(ell((0, 2)), robot), 76, (-15, 15)) as sim:
        assert find(sim.robot)
    assert (sim.cell, sim.contacts) == ((0, 2), 0)


def test_a_glimpse_of_a_scrap_makes_it_look_closer():
    with with_a_card(placed(hall(1, 3, cheese=(0, 1))), 14, (0, -32)) as sim:
        assert find(sim.robot)
    assert sim.cell == (0, 1)


def test_a_card_that_is_passed_during_a_stall_is_found():
    sim = with_a_card(placed(hall(1, 4, cheese=(0, 2))), 76, (0, -15))
    once(sim, lambda: sim.world.chassis.y > 250, lambda: sim.world.scheduler.add_pause(0.17, 1000, first=0))
    with sim:
        assert find(sim.robot)
    assert sim.cell == (0, 2)


def test_a_card_that_reaches_into_the_cell_before_is_not_found_there():
    with with_a_card(placed(hall(1, 3, cheese=(0, 2))), 180, (0, -15)) as sim:
        assert find(sim.robot)
    assert sim.cell == (0, 2)


@pytest.mark.parametrize("offset", [-105, 75], ids=["near the way in", "near the way out"])
def test_a_card_far_from_the_centre_is_a_fault_that_says_where_to_lay_it(offset):
    sim = with_a_card(placed(hall(1, 3, cheese=(0, 1)), "pi-car"), 40, (0, offset))
    with pytest.raises(RobotFault, match="within 15 mm of a cell's centre") as fault, sim:
        find(sim.robot)
    assert fault.value.causes[0] == "card"


# Hands


def standing_in_a_corridor(robot="pi-zero"):
    sim = placed(hall(1, 6), robot)
    assert all(sim.robot.move(UP) for _ in range(3))
    sim.robot.settle()
    return sim


@pytest.mark.parametrize("robot", ["pi-zero", "ukmarsbot", "pi-car"])
def test_a_robot_that_is_lifted_at_rest_and_set_down_a_cell_back_says_so(robot):
    sim = standing_in_a_corridor(robot)
    hand.carry(sim.world, (0, 2), seconds=3)
    with pytest.raises(RobotFault, match="lifted") as fault:
        sim.robot.pause(4)
    assert fault.value.causes[0] == "lifted"


@pytest.mark.parametrize("cells", [-1, -0.5, 2], ids=["back", "half back", "up to the end"])
def test_a_robot_that_is_slid_within_sight_of_a_wall_says_so(cells):
    sim = standing_in_a_corridor()
    if cells < 0:
        assert all(sim.robot.move(UP) for _ in range(2))
        sim.robot.settle()
    hand.slide(sim.world, 180 * cells, math.pi / 2, seconds=1)

    def wait_and_ask():
        sim.robot.pause(1.5)
        sim.robot.move(LEFT)

    with pytest.raises(RobotFault, match="was lifted or slid"):
        wait_and_ask()


def test_a_robot_that_is_rolled_along_on_its_wheels_says_so():
    sim = standing_in_a_corridor()
    sim.robot.pause(0.4)
    sim.world.watchers.append(lambda: sim.world.drive(0.1, 0.1))
    with pytest.raises(RobotFault, match="was lifted or slid"):
        sim.robot.pause(1)


def test_a_passing_hand_or_a_nudge_is_no_fault():
    sim = standing_in_a_corridor()
    sim.robot.pause(0.3)
    for covered in 25, None:
        sim.world.sensors["left"].covered = covered
        sim.robot.pause(0.5)
    hand.slide(sim.world, 10, 0, seconds=0.1)
    sim.robot.pause(0.5)
    assert sim.robot.move(UP)


# The border


def with_gaps(maze, *gaps):
    return replace(maze, gaps=frozenset(gaps))


@pytest.mark.parametrize("robot", ["pi-zero", "ukmarsbot", "arduino-bridge", "pi-car"])
def test_an_entrance_and_an_exit_are_as_walls(robot):
    with placed(with_gaps(hall(1, 2), ((0, 0), DOWN), ((0, 1), UP)), robot) as sim:
        assert not find(sim.robot)
        seconds = sim.seconds
        assert (sim.robot.move(DOWN), DOWN in sim.robot.walls(), sim.seconds) == (False, True, seconds)
    assert (sim.cell, sim.contacts) == ((0, 0), 0)
    assert {cell for _, cell in sim.world.crossings} <= {(x, y) for x in (-1, 0, 1) for y in range(-2, 4)}


def test_a_wild_reading_stands_no_post_on_the_floor_outside():
    sim = placed(with_gaps(hall(1, 1), ((0, 0), UP)), among_boxes())
    localiser = sim.robot._pilot.localiser

    def read_wildly():
        localiser.take(2, 90, sim.robot._pilot.time, 0.01)
        assert (1, 3) not in localiser.posts

    once(sim, lambda: sim.world.chassis.y > 265, read_wildly)
    with sim:
        assert not sim.robot.move(UP)
    assert (1, 3) in localiser.posts
    assert (sim.cell, sim.contacts) == ((0, 0), 0)


def test_a_pale_floor_outside_is_no_cheese():
    sim = placed(with_gaps(hall(1, 1), ((0, 0), UP)))
    sim.world.cards.cover = lambda x, y: y > 96
    with sim:
        assert not find(sim.robot)


def test_a_crossing_of_lone_posts_is_inside():
    with placed(hall(3, 3, start=(1, 0))) as sim:
        assert sim.robot.move(UP)
        assert abs(sim.world.chassis.heading - math.pi / 2) < 0.1


def test_a_room_without_posts_is_inside():
    room = frozenset((x, y) for x in range(3) for y in (1, 2, 3))
    with placed(replace(hall(3, 4, start=(1, 0)), goals=room)) as sim:
        assert not sim.world.arena.is_solid((1, 3))
        assert find(sim.robot)
    assert (sim.cell, sim.contacts) == ((1, 1), 0)


# The start, and the light


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("way", [UP, RIGHT])
def test_a_start_in_the_middle_of_a_straight_corridor(way, seed):
    with Simulation(hall(1, 7, start=(0, 3), cheese=(0, 4)).facing(way), seed=seed) as sim:
        assert find(sim.robot)
    assert (sim.cell in sim.maze.goals, sim.contacts) == (True, 0)


@pytest.mark.parametrize("brightness", [0.5, 0.7, 1.5])
def test_it_learns_the_brightness_of_the_maze_in_its_first_cell(brightness):
    conditions = replace(STANDARD, maze_brightness=(brightness, brightness))
    with Simulation(ell((2, 2)), "ukmarsbot", conditions=conditions) as sim:
        assert find(sim.robot)
    assert (sim.cell, sim.contacts) == ((2, 2), 0)
    assert sim.robot._pilot.localiser.sensors[0].shade == pytest.approx(brightness**-0.5, rel=0.1)


@pytest.mark.parametrize(
    ("site", "brightness"),
    [((0, 11), 0.5), ((0, 11), 1.5), ((1, 8), 0.5)],
    ids=["dark", "bright", "dark aside"],
)
def test_one_odd_wall_does_not_pull_the_pose_aside(brightness, site):
    sim = placed(hall(1, 6), "ukmarsbot")
    object.__setattr__(sim.world.arena.block(site), "brightness", brightness)
    estimate, chassis, swerves = sim.robot._pilot.estimate, sim.world.chassis, []
    sim.world.watchers.append(lambda: swerves.append(abs(chassis.x)))
    assert all(sim.robot.move(UP) for _ in range(5))
    sim.robot.settle()
    assert sim.robot._pilot.localiser.judge.shades.odd == {site: pytest.approx(brightness**-0.5, rel=0.07)}
    assert math.dist(estimate.pose[:2], (chassis.x, chassis.y)) < 3
    assert max(swerves) < 4
    assert not sim.robot.move(UP)


@pytest.mark.parametrize("seed", range(4))
def test_a_dark_wall_behind_the_start_is_not_taken_for_a_far_one(seed):
    sim = Simulation(hall(1, 3, cheese=(0, 2)), "ukmarsbot", seed=seed)
    object.__setattr__(sim.world.arena.block((0, -1)), "brightness", 0.5)
    with sim:
        assert find(sim.robot)
    assert sim.contacts == 0


@pytest.mark.parametrize("lost_counts", [0, 25])
def test_a_converters_dead_band_that_the_file_knows_does_no_harm(lost_counts):
    robot = load_robot("ukmarsbot")
    sensors = robot.sensors.named().items()
    known = {name: replace(each, dead_band=25, lost_counts=lost_counts) for name, each in sensors}
    sim = Simulation(ell((2, 2)), replace(robot, sensors=WallSensors(known)), seed=1)
    converter = sim.world.sensors["front"].converter
    converter.dead_band, converter.lost_counts = 25, lost_counts
    with sim:
        assert find(sim.robot)
    assert (sim.cell, sim.contacts) == ((2, 2), 0)


@pytest.mark.parametrize("degrees", [2, 6])
def test_the_floor_is_not_taken_for_a_wall(degrees):
    sim = placed(hall(1, 12), floor_brightness=(0.3, 0.3), sensor_cone=(1.3, 1.3))
    sim.world.sensors["front"].tilt(math.radians(degrees))
    verdicts, readings = [], []
    sim.world.watchers.append(lambda: readings.append(sim.world.sensors["front"].raw))
    sim.robot._pilot.walls.listener = lambda site, wall: wall and site[0] == 0 and verdicts.append(site)
    assert all(sim.robot.move(UP) for _ in range(6))
    assert 105 < min(readings[50:]) < 190
    assert verdicts == []


def test_walls_as_thick_as_boxes():
    with Simulation("practice", among_boxes()) as sim:
        assert find(sim.robot)
    assert (sim.cell, sim.contacts) == ((2, 2), 0)


# Parts that mislead


@pytest.mark.parametrize("width", [1, 3], ids=["corridor", "hall"])
@pytest.mark.parametrize("robot", ["pi-zero", "ukmarsbot", "arduino-bridge"])
def test_with_a_blind_front_sensor_it_stops_short_and_names_it(robot, width):
    sim = placed(hall(width, 3, start=(width // 2, 0)), robot)
    assert sim.robot.move(UP)
    sim.world.sensors["front"].covered = 1e5
    sim.robot._pilot.walls.forget((0, 5))
    with pytest.raises(RobotFault, match="where the front sensor sees none") as fault, sim:
        find(sim.robot)
    assert (fault.value.causes[:2], sim.contacts) == (["front sensor", "dark wall"], 0)


@pytest.mark.parametrize("robot", ["ukmarsbot", "pico"])
def test_bright_walls_on_both_sides_stop_it_once_and_are_no_fault(mocker, robot):
    sim = placed(hall(1, 4), robot)
    for site in (-1, 4), (1, 4):
        object.__setattr__(sim.world.arena.block(site), "brightness", 1.6)
    stops = mocker.spy(sim.robot._pilot.nose, "call_off")
    assert all(sim.robot.move(UP) for _ in range(3))
    assert (stops.call_count, sim.contacts) == (1, 0)


@pytest.mark.parametrize("robot", ["pi-zero", "ukmarsbot", "pico"])
def test_on_a_second_try_it_still_stops_short_of_a_wall_that_the_front_sensor_misses(robot):
    sim = placed(hall(1, 2), robot)
    sim.world.sensors["front"].covered = 1e5
    nose = sim.robot._pilot.nose
    nose.side = 0, 3
    nose.call_off()
    with pytest.raises(RobotFault, match="where the front sensor sees none"), sim:
        find(sim.robot)
    assert sim.contacts == 0


@pytest.mark.parametrize(
    ("left", "right", "stops"),
    [(3, 3, False), (3.5, 3.5, True), (9, 1.5, True), (20, 0, False), (-9, -9, False)],
)
def test_a_reading_that_is_far_too_near_on_one_side_needs_less_from_the_other(left, right, stops):
    nose = placed(hall(1, 2)).robot._pilot.nose
    for (sensor, nearness), lead in zip(nose._too_near.items(), (left, right), strict=True):
        nose._too_near[sensor] = nearness._replace(if_usual=lead)
    assert nose.suspects_a_wall == stops


def test_the_ends_of_thick_walls_are_not_taken_for_a_wall_ahead(mocker):
    sim = placed(with_gaps(hall(1, 1), ((0, 0), UP)), among_boxes())
    troubles = mocker.spy(sim.robot._pilot, "give_up_path")
    assert not sim.robot.move(UP)
    troubles.assert_not_called()


@pytest.mark.parametrize(("robot", "y"), [("pi-zero", 140), ("ukmarsbot", 60), ("arduino-bridge", 80)])
def test_a_front_sensor_that_goes_blind_before_a_known_wall_is_named_without_a_look_round(robot, y):
    sim = placed(hall(1, 2), robot)
    assert sim.robot.move(UP)
    assert not sim.robot.move(UP)
    assert sim.robot.move(DOWN)
    sim.robot.settle()
    once(sim, lambda: sim.world.chassis.y > y, lambda: setattr(sim.world.sensors["front"], "covered", 1e5))

    def go_back():
        for side in UP, DOWN:
            sim.robot.move(side)
            sim.robot.settle()

    with pytest.raises(RobotFault, match="no longer sees the wall ahead") as fault, sim:
        go_back()
    assert (fault.value.causes[:2], sim.contacts) == (["front sensor", "dark wall"], 0)


def test_a_front_sensor_that_has_lost_the_robot_its_place_must_prove_that_it_sees():
    sim = placed(hall(1, 2))
    assert sim.robot.move(UP)
    sim.robot.settle()
    localiser = sim.robot._pilot.localiser
    for misfits, distrusted in ([10, 0, 0], False), ([10, 3, 0], True):
        localiser.misfits = misfits
        localiser.unlearn(sim.robot._pilot.time)
        assert localiser.foremost.may_be_blind == distrusted


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("robot", ["pi-zero", "ukmarsbot"])
def test_a_front_sensor_that_is_blind_from_the_start_misleads_no_look_round(robot, seed):
    sim = Simulation(hall(1, 3), robot, seed=seed + 2)
    strike(sim.world, faults_of(sim.config)["blind sensor"], after=0)
    with pytest.raises(RobotFault) as fault, sim:
        find(sim.robot)
    assert fault.value.causes[:2] == ["front sensor", "dark wall"]
    assert sim.contacts == 0


@pytest.mark.parametrize("pause", [0.1, 2])
def test_walls_that_contradict_it_just_after_a_pause_show_that_it_was_slid(pause):
    sim = placed(hall(1, 4))
    assert all(sim.robot.move(UP) for _ in range(3))
    assert sim.robot.move(DOWN)
    sim.robot.settle()
    sim.robot.pause(pause)
    sim.robot._pilot.localiser.misfits[0] = 100
    if pause < 1:
        assert sim.robot.move(DOWN)
    else:
        with pytest.raises(RobotFault, match="lifted or slid while it stood"):
            sim.robot.move(DOWN)


@pytest.mark.parametrize("pause", [0.1, 2])
def test_a_pose_that_jumps_soon_after_a_pause_shows_that_it_was_slid(pause):
    sim = placed(hall(1, 5))
    assert sim.robot.move(UP)
    sim.robot.settle()
    sim.robot.pause(pause)
    estimate = sim.robot._pilot.estimate
    once(sim, lambda: sim.world.chassis.y > 430, lambda: setattr(estimate, "jump", 42j))
    with pytest.raises(RobotFault, match="lifted or slid while it stood") if pause > 1 else nullcontext():
        assert all(sim.robot.move(UP) for _ in range(3))


def test_no_look_round_drives_on_with_its_nose_at_a_wall_that_the_front_sensor_misses():
    sim = placed(hall(1, 2), "ukmarsbot")
    assert sim.robot.move(UP)
    sim.robot.settle()
    sim.robot._navigator._path_builder.shift(22)
    sim.robot.settle()
    sim.world.sensors["front"].covered = 1e5
    sim.robot._pilot.give_up_path("A test.", lost=True)
    began = sim.world.chassis.y
    with pytest.raises(RobotFault, match="where the front sensor sees none"), sim:
        sim.robot.settle()
    assert sim.world.chassis.y == pytest.approx(began, abs=1)


def test_a_dark_wall_is_judged_by_a_sensor_whose_curve_has_a_large_offset():
    robot = load_robot("ukmarsbot")
    sensors = {**robot.sensors.named(), "front": replace(robot.sensors.front, offset=-55, scale=1300)}
    sim = placed(hall(1, 1), replace(robot, sensors=WallSensors(sensors)))
    object.__setattr__(sim.world.arena.block((0, 1)), "brightness", 0.5)
    assert not sim.robot.move(UP)
    assert not sim.robot._pilot.diagnosis.has_had_trouble


@pytest.mark.parametrize(("dead_band", "cause"), [(70, "dim walls"), (10, "pushed")])
def test_walls_that_sink_into_the_converters_dead_band_are_named_in_a_fault(dead_band, cause):
    robot = load_robot("ukmarsbot")
    sensors = {name: replace(each, dead_band=dead_band) for name, each in robot.sensors.named().items()}
    sim = placed(hall(1, 3), replace(robot, sensors=WallSensors(sensors)))
    assert sim.robot._pilot.fault("Seen.", ["pushed"]).causes[0] == cause


@pytest.mark.parametrize("kind", ["tilted sensor", "miscounting encoder"])
def test_a_part_that_misleads_from_the_start_is_mostly_named_first(kind):
    injected, first_causes = faults_of(load_robot())[kind], []
    for seed in range(5):
        sim = Simulation(hall(1, 8), seed=seed)
        strike(sim.world, injected, after=0)
        with pytest.raises(RobotFault) as fault, sim:
            find(sim.robot)
        first_causes.append(fault.value.causes[0])
    assert first_causes.count(injected.cause) >= 4


def test_a_robot_that_is_lost_and_is_not_as_its_file_says_stops_and_asks_to_be_calibrated():
    sim = exact_start(hall(1, 4))
    assert sim.robot.move(UP)
    estimate = sim.robot._pilot.estimate
    estimate.x[estimate.sensors[0].offset] = 10
    sim.robot._pilot.give_up_path("A test.", lost=True)
    with pytest.raises(RobotFault, match=r"not as its file says.*robot calibrate"):
        sim.robot.move(UP)
    assert abs(sim.world.chassis.heading - math.pi / 2) < 0.1


@pytest.mark.parametrize("seed", range(4))
def test_the_ripple_of_slotted_discs_sets_no_wheel_ringing(seed):
    rippling = replace(STANDARD, encoder_ripple=(0.15, 0.15))
    with Simulation(hall(1, 10), "pi-car", seed=seed, conditions=rippling) as sim:
        drive, strains = sim.robot._pilot._drive, []
        sim.world.watchers.append(lambda: strains.append(drive.strain))
        assert all(sim.robot.move(UP) for _ in range(9))
    assert max(strains) < 0.75


def test_it_learns_the_ripple_of_its_encoders_and_stops_weaving():
    sim, headings = placed(hall(1, 9), encoder_ripple=(0.15, 0.15)), []
    sim.world.watchers.append(lambda: headings.append((sim.cell[1], sim.world.chassis.heading - math.pi / 2)))
    assert all(sim.robot.move(UP) for _ in range(8))
    first, last = (max(abs(askew) for row, askew in headings if row in rows) for rows in ((0, 1), (6, 7)))
    assert last < first / 2


@pytest.mark.parametrize("robot", ["pi-zero", "ukmarsbot", "pi-car"])
def test_wheels_that_stick_make_a_small_move_all_the_same(robot):
    sim = placed(hall(1, 2), robot, stiction=(3, 3))
    sim.robot._navigator._path_builder.shift(8)
    sim.robot.pause(0.6)
    assert sim.world.chassis.y == pytest.approx(8, abs=3.5)
