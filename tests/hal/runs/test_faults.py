"""Each fault is injected into a robot on its virtual board, while it drives."""

import math
import re
from contextlib import suppress
from itertools import product
from typing import NamedTuple

import pytest

from controller import find
from hal import RobotFault
from hal.errors import ButtonStop
from simulator import Conditions, Simulation
from tests.hal.runs.helpers import assert_finds_the_cheese, drive, fault_of, soak_except
from tests.helpers import ROBOTS, SERIAL_ROBOTS, exact_start, hall, once

CORRIDOR = hall(1, 12)
BAD_COMMANDS = Conditions(command_errors=5e-4)


class Ending(NamedTuple):
    """How a run has ended, counted from when its trouble began."""

    fault: RobotFault
    powered_seconds: float
    run_on_mm: float


def under_way(name, maze=CORRIDOR, seed=0):
    """Make a robot under the standard conditions that has found its place, turned round, and set off."""
    sim = Simulation(maze, name, wire=True, seed=seed)
    sim.robot.walls()
    drive(sim, "up")
    return sim


def at_speed(name):
    """Make a robot that has set off without looking for its place, which saves a test most of its time."""
    sim = exact_start(CORRIDOR, name, wire=True)
    drive(sim, "up")
    return sim


def drive_into_trouble(sim, trouble, after=0.5):
    """Search, with `trouble(sim)` after so many seconds. Check that the robot then stops for good."""
    world, due = sim.world, sim.seconds + after
    began, powered = {}, []

    def watch():
        if not began and sim.seconds >= due:
            began.update(time=world.time, y=world.chassis.y)
            trouble(sim)
        if world.powered:
            powered.append(world.time)

    world.watchers.append(watch)
    watch()
    fault = fault_of(sim)
    for _ in range(300):
        world.advance_to(world.time + 0.01)
    with pytest.raises(RobotFault) as refusal:
        sim.robot.move("down")
    assert refusal.value is fault
    assert world.chassis.speed == 0
    return Ending(fault, powered[-1] - max(began["time"], powered[0]), world.chassis.y - began["y"])


def lift(sim):
    sim.world.chassis.lift()


def rewire_counts(change):
    def trouble(sim):
        at = sim.world.counts()
        sim.world.encoder_wiring = lambda *now: change(now, at)

    return trouble


def rewire_motors(change):
    return lambda sim: setattr(sim.world, "motor_wiring", change)


WHEEL_FAULTS = {
    "blocked": (lambda sim: setattr(sim.world.chassis.left, "jammed", True), "left wheel.*blocked"),
    "dead encoder": (rewire_counts(lambda now, at: (now[0], at[1])), "right encoder is dead"),
    "reversed encoder": (rewire_counts(lambda now, at: (2 * at[0] - now[0], now[1])), "left wheel.*reversed"),
    "reversed motor": (rewire_motors(lambda left, right: (left, right and -right)), "right wheel.*reversed"),
    "swapped motors": (rewire_motors(lambda left, right: (right, left)), "swapped"),
}


@pytest.mark.parametrize("kind", WHEEL_FAULTS)
@pytest.mark.parametrize("name", ROBOTS)
def test_a_wheel_that_is_faulty_from_the_start_is_named_within_0_7_s(name, kind):
    trouble, message = WHEEL_FAULTS[kind]
    ending = drive_into_trouble(Simulation(CORRIDOR, name, wire=True), trouble, after=0)
    assert re.search(message, str(ending.fault))
    assert ending.powered_seconds <= 0.7


@pytest.mark.parametrize(
    ("name", "kind", "after"),
    soak_except(
        [("pi-zero", "blocked", 0.5), ("arduino-bridge", "dead encoder", 0.5)],
        product(ROBOTS, ["blocked", "dead encoder"], [0.5, 0.7]),
    ),
)
def test_a_wheel_that_fails_on_the_way_is_named_within_half_a_second(name, kind, after):
    trouble, message = WHEEL_FAULTS[kind]
    ending = drive_into_trouble(under_way(name), trouble, after)
    assert re.search(message, str(ending.fault))
    assert ending.powered_seconds <= 0.5


@pytest.mark.parametrize(("name", "after"), soak_except([("pi-zero", 0.5)], product(ROBOTS, [0.5, 0.7])))
def test_a_robot_that_is_lifted_on_the_way_soon_says_so(name, after):
    """Lifted wheels may hold steady, and then only the walls that fail to come can tell.

    That takes longest on a board which holds the wheels' speed itself.
    """
    sim = under_way(name)
    ending = drive_into_trouble(sim, lift, after)
    assert ending.fault.causes[0] == "lifted"
    assert ending.powered_seconds <= (2 if name == "ukmarsbot" else 1)


@pytest.mark.soak
@pytest.mark.parametrize("seed", range(1, 6))
def test_a_lift_at_the_edge_of_a_new_cell_is_not_blamed_on_the_wheels_size(seed):
    ending = drive_into_trouble(under_way("arduino-bridge", seed=seed), lift)
    assert ending.fault.causes[0] == "lifted"


@pytest.mark.parametrize("name", soak_except(["pi-zero"], ROBOTS))
def test_a_robot_that_starts_in_the_air_gives_up_within_its_first_localisation(name):
    ending = drive_into_trouble(Simulation(CORRIDOR, name, wire=True), lift, after=0)
    assert ending.fault.causes[0] == "lifted"
    assert ending.powered_seconds < 8


@pytest.mark.soak
@pytest.mark.parametrize(
    ("kind", "side"),
    [("frozen", "left"), ("frozen", "front"), ("unplugged", "front"), ("unplugged", "right")],
)
@pytest.mark.parametrize("name", ROBOTS)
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

    sim = under_way(name, "small", seed=1 if name == "ukmarsbot" else 0)
    assert drive_into_trouble(sim, trouble).fault.causes[0] == f"{side} sensor"


def test_a_sensor_whose_samples_repeat_is_named(mocker):
    def trouble(sim):
        read, last = sim.rig.board.read, round(sim.world.sensors["left"].raw)

        def repeating_read():
            readings = read()
            left, *others = readings.ranges
            return readings._replace(ranges=(None if left is None else last, *others))

        mocker.patch.object(sim.rig.board, "read", repeating_read)

    assert "left wall sensor is stuck" in str(drive_into_trouble(at_speed("pi-zero"), trouble).fault)


@pytest.mark.parametrize("name", ROBOTS)
def test_a_low_battery_is_named(name):
    ending = drive_into_trouble(at_speed(name), lambda sim: setattr(sim.world.chassis, "charge", 6.3))
    assert "battery is low" in str(ending.fault)
    assert ending.powered_seconds < 0.6


@pytest.mark.parametrize("name", ROBOTS)
def test_the_button_cuts_the_motors_within_100_ms(name):
    ending = drive_into_trouble(at_speed(name), lambda sim: setattr(sim.world, "button_pressed", True))
    assert isinstance(ending.fault, ButtonStop)
    assert ending.powered_seconds <= 0.1


@pytest.mark.parametrize("name", ROBOTS)
def test_an_exception_cuts_the_motors_within_100_ms(name):
    """The board is never closed here, so no later clean-up can pass this test."""
    sim = at_speed(name)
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
    ending = drive_into_trouble(at_speed(name), lambda sim: sim.host.firmware.reset(boot_seconds))
    assert "board reset" in ending.fault.causes
    assert "reset" in str(ending.fault)
    assert ending.powered_seconds < 0.3


@pytest.mark.parametrize("name", SERIAL_ROBOTS)
def test_a_board_that_falls_silent_at_rest_is_named(name):
    sim = Simulation(hall(1, 2), name, wire=True)
    sim.robot.pause(0.5)
    sim.host.firmware.connected = False
    with pytest.raises(RobotFault, match="stopped answering") as fault:
        sim.robot.pause(1)
    assert fault.value.causes == ["cable", "board reset"]


def unplug(name, cable):
    ending = drive_into_trouble(at_speed(name), lambda sim: setattr(sim.host.firmware, cable, False))
    assert ending.fault.causes[0] == "cable"
    assert "cable" in str(ending.fault)
    return ending


@pytest.mark.parametrize("cable", ["plugged", "connected"], ids=["usb", "uart"])
def test_without_its_cable_ukmarsey_stops_by_itself_within_a_cell(cable):
    assert 30 < unplug("ukmarsbot", cable).run_on_mm < 180 / 2 + 10


@pytest.mark.parametrize("cable", ["plugged", "connected"], ids=["usb", "uart"])
def test_without_its_cable_the_bridge_drives_on_for_two_seconds(cable):
    assert unplug("arduino-bridge", cable).powered_seconds == pytest.approx(2, abs=0.1)


@pytest.mark.soak
@pytest.mark.parametrize(("name", "least_clean"), [("ukmarsbot", 8), ("arduino-bridge", 5)])
def test_bad_reply_bytes_leave_most_runs_clean_at_ten_times_the_promised_rate(name, least_clean):
    noisy, clean = Conditions(reply_errors=1e-3), 0
    for seed in range(8):
        with suppress(RobotFault), Simulation("small", name, wire=True, seed=seed, conditions=noisy) as sim:
            assert find(sim.robot)
            assert sim.cell in sim.maze.goals
            clean += not sim.contacts
    assert clean >= least_clean


@pytest.mark.soak
@pytest.mark.parametrize(("name", "least_clean"), [("ukmarsbot", 6), ("arduino-bridge", 6)])
def test_bad_commands_are_ridden_out_or_stop_the_robot_short_of_a_wall(name, least_clean):
    """Commands have no checksum. The next cycle mostly undoes a bad one, but a run has dozens of them."""
    clean = 0
    for seed in range(8):
        sim = Simulation("small", name, wire=True, seed=seed, conditions=BAD_COMMANDS)
        with suppress(RobotFault):
            assert_finds_the_cheese(sim)
            clean += 1
        assert sim.contacts == 0
    assert clean >= least_clean


@pytest.mark.soak
@pytest.mark.parametrize(("name", "lasting"), [*product(ROBOTS, [False]), ("pi-zero", True)])
def test_wild_encoder_counts_leave_the_run_clean(mocker, name, lasting):
    """This holds for most seeds. On a serial board, a small wild count now and then leads to a touch."""
    sim = Simulation("small", name, wire=True, seed=1 if name == "arduino-bridge" else 0)
    board, steps = sim.rig.board, []
    read, sizes = board.read, [5000, -900, 40000, -3000] if lasting else [4, -9, 20, -70, 900, -40000]

    def wild_read():
        readings = read()
        steps.append(readings.time)
        wilds, phase = divmod(len(steps), 97)
        size = sizes[wilds % len(sizes)] if wilds and (lasting or phase == 0) else 0
        return readings._replace(counts=readings.counts and (readings.counts[0] + size, readings.counts[1]))

    mocker.patch.object(board, "read", wild_read)
    assert_finds_the_cheese(sim)


@pytest.mark.soak
@pytest.mark.parametrize("seed", range(2))
def test_frequent_overruns_never_break_the_wheels_loose(seed):
    assert_finds_the_cheese(Simulation("small", seed=seed, conditions=Conditions(stall_every=0.4)))


@pytest.mark.parametrize("degrees", [90, -90])
def test_a_first_turn_that_the_wheels_have_miscounted_is_a_fault(degrees):
    """It shows even if the robot has dropped its first verdicts, as it does when it is lost."""
    sim = Simulation("practice", seed=1)
    chassis, walls = sim.world.chassis, sim.robot.step.estimator.belief.walls

    def turn_unnoticed():
        chassis.heading += math.radians(degrees)
        walls.retract(since=0)

    once(sim, lambda: abs(chassis.turn_rate) > 2, turn_unnoticed)
    with pytest.raises(RobotFault, match="The way that was open at the start has a wall"), sim:
        find(sim.robot)
