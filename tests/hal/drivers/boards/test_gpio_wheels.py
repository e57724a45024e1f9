"""The GPIO board's bridges, slotted discs and wheels without encoders, on simulated pins."""

import math
from dataclasses import replace
from functools import cache
from itertools import pairwise

import pytest

from hal import RobotFault, load_robot
from hal.config.checks import conflicts
from hal.drivers.boards.gpio import WheelWiring
from simulator.conditions import IDEAL
from simulator.physics.world import World
from simulator.wire.host import VirtualHost
from tests.helpers import hall

BRIDGES = ["two-input", "phase-enable", "l298n", "tb6612"]
STANDBY = 18
shipped = cache(load_robot)


def car(bridge="l298n", standby=None, **wheel_keys):
    config = shipped("pi-car")
    if bridge in ("two-input", "phase-enable"):
        wheel_keys = {"pwm": None} | wheel_keys
    left, right = (replace(wheel, **wheel_keys) for wheel in (config.board.left, config.board.right))
    board = replace(config.board, bridge=bridge, standby=standby, left=left, right=right)
    wheels = config.wheels if left.disc or left.encoder else replace(config.wheels, counts_per_turn=None)
    return replace(config, board=board, wheels=wheels)


@pytest.fixture(autouse=True)
def no_inputs(mocker):
    mocker.patch("hal.config.sections.RobotConfig.inputs", return_value={})


def opened(config, **conditions):
    world = World(hall(1, 9), config, conditions=replace(IDEAL, **conditions))
    host = VirtualHost(world)
    return config.board.open(config, host), world, host


def wait(world, seconds):
    for _ in range(round(seconds / 0.02)):
        world.advance_to(world.time + 0.02)


def duties(world):
    wait(world, 0.04)
    return world.chassis.left.duty, world.chassis.right.duty


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize("bridge", BRIDGES)
def test_the_volts_arrive_either_way_and_none_brakes(bridge, reverse):
    board, world, _ = opened(car(bridge, STANDBY, reverse_motor=reverse))
    for volts in (3, -3, 0, -1, 5, 0):
        board.set_volts(volts, -volts)
        got = [world.chassis.bridge.volts(duty, 7.6) for duty in duties(world)]
        assert got == pytest.approx([volts, -volts], abs=0.04)
    board.set_volts(3, -3)
    board.stop()
    assert duties(world) == (0, 0)  # None would be coasting


@pytest.mark.parametrize(
    ("bridge", "levels"),
    [
        ("l298n", [(1, 0, 1), (0, 1, 1), (0, 0, 1)]),
        ("tb6612", [(1, 0, 1), (0, 1, 1), (1, 1, 0)]),
    ],
)
def test_a_three_pin_bridge_gets_the_levels_of_its_datasheet(bridge, levels):
    board, _, host = opened(car(bridge))
    for volts, expected in zip((99, -99, 0), levels, strict=True):
        board.set_volts(volts, 0)
        assert tuple(host.pins.pin(number).output for number in (16, 20, 12)) == expected


@pytest.mark.parametrize("bridge", BRIDGES)
def test_no_change_of_a_pin_drives_a_motor_the_wrong_way_or_too_hard(mocker, bridge):
    board, world, _ = opened(car(bridge))
    drive = mocker.spy(world, "drive")
    board.set_volts(-1, 0)
    assert all((call.args[0] or 0) <= 0 for call in drive.call_args_list)
    for before, volts in pairwise((-1, 5, -1, 0, 1, -5, 1, 0, -1)):
        old = drive.call_args.args[0]
        drive.reset_mock()
        board.set_volts(volts, 0)
        *between, new = [call.args[0] or 0 for call in drive.call_args_list]
        assert all(min(0, old, new) <= duty <= max(0, old, new) for duty in between), (before, volts)
        assert all(abs(duty) <= abs(new) for duty in between if duty * old < 0), (before, volts)


def test_the_bridge_wakes_last_and_sleeps_first():
    config = car("tb6612", STANDBY)
    world = World(hall(1, 9), config)
    host, seen = VirtualHost(world), []
    standby, *others = (host.pins.pin(number) for number in config.board.motor_pins())
    standby.listener = lambda: seen.append((standby.output, {pin.function for pin in others}))
    config.board.open(config, host).close()
    assert seen == [(1, {"output"}), (0, {"output"})]


def test_a_bridge_in_standby_lets_the_motors_coast():
    board, world, host = opened(car("two-input", STANDBY))
    board.set_volts(3, 3)
    host.pins.pin(STANDBY).state = 0
    assert duties(world) == (None, None)


def frozen_high(config):
    """A host whose motor pins a dead program has left high."""
    host = VirtualHost(World(hall(1, 9), config))
    pins = [host.pins.pin(number) for number in (STANDBY, 12, 20, 16, 13, 21, 19)]
    for pin in pins:
        pin.output_with_state(1)
    return host, pins


@pytest.mark.parametrize("bridge", BRIDGES)
def test_a_cut_drives_every_motor_pin_low_at_once(bridge):
    config = car(bridge, STANDBY)
    host, pins = frozen_high(config)
    config.board.cut_motors(host)
    still_high = {pin.info.name for pin in pins if pin.output}
    assert still_high == (set() if config.board.left.pwm else {"GPIO12", "GPIO13"})
    assert host.clock.now() == 0


@pytest.mark.parametrize("busy_for", [0.005, math.inf])
def test_a_cut_waits_a_while_for_a_busy_pin_but_not_with_the_others(mocker, busy_for):
    config = car("tb6612", STANDBY)
    host, (busy, *others) = frozen_high(config)
    take = host.pins.pin

    def take_if_free(number):
        if number == STANDBY and host.clock.now() < busy_for:
            assert host.clock.now() == 0 or not any(pin.output for pin in others)
            raise OSError("GPIO busy")
        return take(number)

    mocker.patch.object(host.pins, "pin", take_if_free)
    if busy_for < math.inf:
        config.board.cut_motors(host)
        assert busy.output == 0
        assert host.clock.now() < 0.03
    else:
        with pytest.raises(RobotFault, match="GPIO busy"):
            config.board.cut_motors(host)
    assert not any(pin.output for pin in others)


def test_when_a_pin_fails_a_stop_lets_go_of_that_motor_and_brakes_the_other(mocker):
    board, world, host = opened(car())
    board.set_volts(3, 3)
    host.pins.pin(16).listener = mocker.Mock(side_effect=OSError)
    board.stop()
    assert duties(world) == (None, 0)


@pytest.mark.parametrize("volts", [1.2, 99], ids=["creeping", "flat out"])
def test_discs_count_each_true_edge_once_through_their_chatter(mocker, volts):
    board, world, host = opened(car("tb6612"), disc_bounce=1, slot_spread=0.3)
    edge = mocker.spy(host.pins.pin(17), "edge")
    world.chassis.lift()
    board.set_volts(volts, -volts)
    wait(world, 1)
    left, right = world.counts()
    assert board.read().counts == (left, -right)
    assert edge.call_count >= 3 * left > 20
    assert board.lost_edges == 0
    times = [call.kwargs["time"] for call in edge.call_args_list]
    assert times == sorted(times)


def test_a_discs_edges_come_when_its_slots_and_bars_pass(mocker):
    board, world, host = opened(car(), slot_spread=0.4)
    world.chassis.lift()
    board.set_volts(5, 5)
    wait(world, 1.5)
    edge = mocker.spy(host.pins.pin(17), "edge")
    for _ in range(100):
        count, edges = world.counts()[0], edge.call_count
        world.advance_to(world.time + 0.001)
        assert edge.call_count - edges == world.counts()[0] - count
    first, second, third = [call.kwargs["time"] for call in edge.call_args_list[:3]]
    cycle = 2 * world.config.wheels.mm_per_count / world.chassis.left.rim_speed
    assert third - first == pytest.approx(cycle, abs=2e-4)
    assert second - first != pytest.approx(cycle / 2, abs=2e-4)


def test_a_disc_counts_the_way_that_its_motor_was_last_driven_and_ignores_a_spike():
    board, _, host = opened(car(reverse_motor=True))
    pin, counts = host.pins.pin(17), []
    for time, volts in enumerate((2, 0, -2, 0, 0.001, -2)):
        board.set_volts(volts, 0)
        pin.edge(time % 2 == 0, time=time)
        counts.append(board.read().counts[0])
    assert counts == [1, 2, 1, 0, -1, -2]
    pin.edge(True, time=10)
    pin.edge(False, time=10.0001)
    assert board.read().counts == (-2, 0)
    assert board.lost_edges == 0
    pin.edge(False, time=11)
    assert board.lost_edges == 1


@pytest.mark.parametrize("keys", [{}, {"disc": None}], ids=["discs", "no encoders"])
def test_close_brakes_to_rest_before_it_lets_go(keys):
    board, world, host = opened(car(**keys))
    pins = [host.pins.pin(number) for number in world.config.board.motor_pins()]
    board.set_volts(3, 3)
    wait(world, 0.5)
    assert world.chassis.speed > 250
    assert (board.read().counts is None) == bool(keys)
    board.close()
    assert world.chassis.speed == pytest.approx(0, abs=1)
    assert {(pin.function, pin.output) for pin in pins} == {("input", 0)}


@pytest.mark.parametrize(
    ("bridge", "keys", "key", "words"),
    [
        ("l298n", {"pwm": None}, "pwm", "ENA or ENB"),
        ("tb6612", {"pwm": None}, "pwm", "PWMA or PWMB"),
        ("two-input", {"pwm": 12}, "pwm", "no such pin"),
        ("l298n", {"encoder": (22, 23)}, "disc", "remove one"),
        ("l298n", {"reverse_encoder": True}, "reverse_encoder", "remove this key"),
    ],
)
def test_keys_that_cannot_work_together_are_refused(bridge, keys, key, words):
    mistakes = dict(conflicts(car(bridge, **keys)))
    assert mistakes.keys() == {f"board.left.{key}", f"board.right.{key}"}
    assert words in mistakes[f"board.left.{key}"]


def test_both_wheels_must_count_alike():
    config = car("tb6612")
    assert conflicts(config) == []
    odd = replace(config.board, right=WheelWiring(motor=(19, 21), pwm=13))
    assert [key for key, _ in conflicts(replace(config, board=odd))] == ["board.right"]


@pytest.mark.parametrize(
    ("bridge", "names_pwm", "names_standby"),
    [("l298n", True, False), ("tb6612", True, True), ("two-input", False, True)],
)
def test_the_cure_for_a_dead_motor_names_the_pins_that_its_bridge_has(bridge, names_pwm, names_standby):
    cure = car(bridge).board.cure_dead_motor()
    assert ("`pwm` pin" in cure) == names_pwm
    assert ("board.standby" in cure) == names_standby


def test_the_cure_for_swapped_parts_names_the_keys_that_the_file_has():
    assert "`motor`, `pwm` and `reverse_motor` lines" in car().board.cure_swapped("motor")
    assert "the `disc` lines" in car().board.cure_swapped("encoder")
