"""Each fault is injected into a robot on its virtual board, while it drives."""

import math
import re
from contextlib import suppress
from itertools import product

import pytest

from controller import find
from hal import RobotFault, load_robot
from hal.errors import ButtonStop
from simulator import Conditions, Simulation, load_maze
from tests.helpers import ROBOTS, SERIAL_ROBOTS, hall, once, skip_localisation


def drive_into_trouble(name, trouble, after=1.0, maze=None, seed=0):
    """Returns the fault, how long the motors were powered after the trouble began, and the simulation."""
    sim = Simulation(maze or hall(1, 12), load_robot(name), wire=True, seed=seed)
    world, times = sim.world, {}
    if after:  # it counts from when the robot has found its place, and faces the way
        sim.robot.walls()
        assert sim.robot.move("up")
        after += sim.seconds - 0.5

    def watch():
        if "trouble" not in times and sim.seconds >= after:
            times["trouble"] = times["powered"] = world.time
            times["y"] = world.chassis.y
            trouble(sim)
        if world.powered:
            times["powered"] = world.time
            times.setdefault("first powered", world.time)

    world.watchers.append(watch)
    watch()
    with pytest.raises(RobotFault) as fault, sim:
        find(sim.robot)
    for _ in range(300):
        world.advance_to(world.time + 0.01)
    with pytest.raises(RobotFault):
        sim.robot.move("down")
    assert world.chassis.speed == 0
    sim.run_on = world.chassis.y - times["y"]
    return fault.value, times["powered"] - max(times["trouble"], times.get("first powered", 0)), sim


def rewire_counts(change):
    def trouble(sim):
        at = sim.world.counts()
        sim.world.encoder_wiring = lambda *now: change(now, at)

    return trouble


def rewire_motors(change):
    return lambda sim: setattr(sim.world, "motor_wiring", change)


WHEEL_FAULTS = {
    "blocked": (lambda sim: setattr(sim.world.chassis.left, "jammed", True), "left wheel.*blocked"),
    "lifted": (lambda sim: sim.world.chassis.lift(), "lifted"),
    "dead encoder": (rewire_counts(lambda now, at: (now[0], at[1])), "right encoder is dead"),
    "reversed encoder": (rewire_counts(lambda now, at: (2 * at[0] - now[0], now[1])), "left wheel.*reversed"),
    "reversed motor": (rewire_motors(lambda left, right: (left, right and -right)), "right wheel.*reversed"),
    "swapped motors": (rewire_motors(lambda left, right: (right, left)), "swapped"),
}


@pytest.mark.parametrize(
    ("kind", "after"),
    [
        *((kind, 0) for kind in WHEEL_FAULTS if kind != "lifted"),
        *product(["blocked", "lifted", "dead encoder"], [1, 1.2]),
    ],
)
@pytest.mark.parametrize("name", ROBOTS)
def test_wheel_faults_are_named_within_half_a_second(name, kind, after):
    trouble, message = WHEEL_FAULTS[kind]
    fault, powered, sim = drive_into_trouble(name, trouble, after)
    assert re.search(message, str(fault))
    if kind != "lifted":
        assert powered <= (0.5 if after else 0.7)
    elif sim.robot._pilot.may_be_outside:  # in the air it sees what it would beyond an exit, until it turns
        assert powered <= 2
    else:  # lifted wheels may hold steady, and then only the walls that fail to come can tell
        assert powered <= 1


def test_a_robot_that_is_lifted_before_a_new_cell_does_not_search_the_air_for_the_border():
    sim = Simulation(hall(1, 4), "ukmarsbot", wire=True)
    skip_localisation(sim.robot)
    assert sim.robot.move("up")
    sim.robot.settle()
    lifted_at = []
    once(
        sim,
        lambda: sim.world.chassis.y > 200,
        lambda: (sim.world.chassis.lift(), lifted_at.append(sim.seconds)),
    )
    with pytest.raises(RobotFault, match="No wall sensor sees") as fault:
        sim.robot.move("up")
    assert (fault.value.causes[0], sim.robot._pilot.may_be_outside) == ("lifted", True)
    assert sim.seconds - lifted_at[0] < 2


@pytest.mark.parametrize("name", ROBOTS)
def test_a_robot_that_starts_in_the_air_gives_up_within_its_first_look_round(name):
    fault, powered, _ = drive_into_trouble(name, lambda sim: sim.world.chassis.lift(), after=0)
    assert "lifted" in fault.causes
    assert powered < 8


@pytest.mark.parametrize(
    ("kind", "side"),
    [("frozen", "left"), ("frozen", "front"), ("unplugged", "front"), ("unplugged", "right")],
)
@pytest.mark.parametrize("name", ROBOTS)
@pytest.mark.soak
def test_a_failed_wall_sensor_is_named(mocker, name, kind, side):
    def trouble(sim):
        world = sim.world
        if kind == "frozen":
            world.sensors[side].due = math.inf
        elif name == "pi-zero":
            sim.host.i2c.chips[side].plugged = False
        else:
            level = world.level
            mocker.patch.object(world, "level", lambda each: 0 if each == side else level(each))

    fault, _, _ = drive_into_trouble(name, trouble, maze=load_maze("small"))
    assert fault.causes[0] == f"{side} sensor"


def test_a_sensor_whose_samples_repeat_is_named(mocker):
    def trouble(sim):
        mocker.patch.object(sim.host.i2c.chips["left"], "_measured")

    assert "left wall sensor is stuck" in str(drive_into_trouble("pi-zero", trouble)[0])


@pytest.mark.parametrize("name", ROBOTS)
def test_a_low_battery_is_named(name):
    fault, powered, _ = drive_into_trouble(name, lambda sim: setattr(sim.world.chassis, "charge", 6.3))
    assert "battery is low" in str(fault)
    assert powered < 0.6


@pytest.mark.parametrize("name", ROBOTS)
def test_the_button_cuts_the_motors_within_100_ms(name):
    fault, powered, _ = drive_into_trouble(name, lambda sim: setattr(sim.world, "button_pressed", True))
    assert isinstance(fault, ButtonStop)
    assert powered <= 0.1


@pytest.mark.parametrize("name", ROBOTS)
def test_an_exception_cuts_the_motors_within_100_ms(name):
    """The board is never closed here, so no later clean-up can pass this test."""
    sim = Simulation(hall(1, 12), load_robot(name), wire=True)
    sim.robot.move("up")
    began = sim.seconds
    assert sim.world.powered
    with suppress(ZeroDivisionError), sim.robot:
        raise ZeroDivisionError
    sim.world.advance_to(sim.world.time + 0.1 - (sim.seconds - began))
    assert sim.seconds == pytest.approx(began + 0.1)
    assert not sim.world.powered


@pytest.mark.parametrize("boot_seconds", [0.07, 1.4], ids=["brown-out", "bootloader"])
@pytest.mark.parametrize("name", SERIAL_ROBOTS)
def test_a_board_reset_is_named(name, boot_seconds):
    fault, powered, _ = drive_into_trouble(name, lambda sim: sim.host.firmware.reset(boot_seconds))
    assert "reset" in str(fault)
    assert powered < 0.3


@pytest.mark.parametrize("name", ["ukmarsbot", "arduino-bridge"])
def test_a_board_that_falls_silent_with_its_motors_cut_is_not_taken_for_one_sensor(mocker, name):
    mocker.patch("hal.drivers.boards._serial._MISSES_DRIVING", 100)
    sim = Simulation(hall(1, 2), name, wire=True)
    sim.robot.pause(0.5)
    sim.host.firmware.connected = False
    with pytest.raises(RobotFault, match="stopped answering") as fault:
        sim.robot.pause(1)
    assert fault.value.causes == ["cable", "board reset"]


@pytest.mark.parametrize("cable", ["plugged", "connected"], ids=["usb", "uart"])
def test_without_its_cable_ukmarsey_stops_by_itself_within_a_cell(cable):
    fault, _, sim = drive_into_trouble_unplugged("ukmarsbot", cable)
    assert "cable" in str(fault)
    assert 30 < sim.run_on < 180 / 2 + 10


@pytest.mark.parametrize("cable", ["plugged", "connected"], ids=["usb", "uart"])
def test_without_its_cable_the_bridge_drives_on_for_two_seconds(cable):
    fault, powered, _ = drive_into_trouble_unplugged("arduino-bridge", cable)
    assert "cable" in str(fault)
    assert powered == pytest.approx(2, abs=0.1)


def drive_into_trouble_unplugged(name, cable):
    return drive_into_trouble(name, lambda sim: setattr(sim.host.firmware, cable, False))


def assert_clean(sim, maze):
    with sim:
        assert find(sim.robot)
    assert (sim.cell in maze.goals, sim.contacts) == (True, 0)


@pytest.mark.parametrize("name", SERIAL_ROBOTS)
@pytest.mark.soak
def test_bad_reply_bytes_leave_the_run_clean_at_ten_times_the_promised_rate(name):
    maze = load_maze("small")
    assert_clean(
        Simulation(maze, load_robot(name), wire=True, conditions=Conditions(reply_errors=1e-3)), maze
    )


@pytest.mark.parametrize(("seed", "name"), list(enumerate(SERIAL_ROBOTS)))
@pytest.mark.soak
def test_bad_command_bytes_never_give_a_wrong_answer(name, seed):
    maze, found = load_maze("small"), None
    sim = Simulation(maze, load_robot(name), wire=True, seed=seed, conditions=Conditions(command_errors=5e-4))
    with suppress(RobotFault), sim:
        found = find(sim.robot)
    assert found is None or (found, sim.cell in maze.goals, sim.contacts) == (True, True, 0)


@pytest.mark.parametrize(("name", "lasting"), [*product(ROBOTS, [False]), ("pi-zero", True)])
@pytest.mark.soak
def test_wild_encoder_counts_leave_the_run_clean(mocker, name, lasting):
    maze = load_maze("small")
    sim = Simulation(maze, load_robot(name), wire=True)
    board, steps = sim.rig.board, []
    read, sizes = board.read, [5000, -900, 40000, -3000] if lasting else [4, -9, 20, -70, 900, -40000]

    def wild_read():
        readings = read()
        steps.append(readings.time)
        wilds, phase = divmod(len(steps), 97)
        size = sizes[wilds % len(sizes)] if wilds and (lasting or phase == 0) else 0
        return readings._replace(counts=readings.counts and (readings.counts[0] + size, readings.counts[1]))

    mocker.patch.object(board, "read", wild_read)
    assert_clean(sim, maze)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.soak
def test_frequent_stalls_never_break_the_wheels_loose(seed):
    maze = load_maze("small")
    assert_clean(Simulation(maze, seed=seed, conditions=Conditions(stall_every=0.4)), maze)
