"""The serial drivers, on virtual firmware."""

import math
import re
import statistics
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from controller import MoveLimitError, find
from hal import RobotFault, load_robot
from hal.drivers.boards.ukmarsey import lease
from hal.drivers.host import Host
from hal.drivers.sensors import pin
from hal.rig import Rig
from simulator import Conditions, Simulation, load_maze
from simulator.physics.world import World
from simulator.wire.host import VirtualHost
from tests.helpers import SERIAL_ROBOTS, hall

CORNER = hall(2, 2, cheese=(1, 1))


@given(st.floats(-1200, 1200), st.floats(-1200, 1200), st.sampled_from([("p", 2000), ("R", 3600)]))
def test_a_lease_fits_its_line_and_always_ends(wanted, present, axis):
    line = lease(axis[0], wanted, present, axis[1])
    assert len(line) <= 13
    assert re.fullmatch(r"[pR]-?[1-9]\d*,\d+,,[1-9]\d+", line)


@pytest.mark.parametrize(
    ("arguments", "line"),
    [
        (("p", 300, 300, 2000), "p53,300,,2000"),
        (("R", -180, -180, 3600), "R-35,180,,999"),
        (("R", -0.2, 0, 3600), "R1,0,,3600"),
    ],
)
def test_leases(arguments, line):
    assert lease(*arguments) == line


def spied(mocker, name):
    """A simulation, and a list that gains each write to its board."""
    sim, sent = Simulation(CORNER, load_robot(name), wire=True), []
    write = sim.host.firmware.write
    mocker.patch.object(sim.host.firmware, "write", lambda data: sent.append(data) or write(data))
    return sim, sent


@pytest.mark.parametrize("name", SERIAL_ROBOTS)
def test_a_run_keeps_to_the_buffer_and_to_safe_commands(mocker, name):
    sim, sent = spied(mocker, name)
    with sim:
        assert find(sim.robot)
    assert max(map(len, sent)) < 64
    letters = {line[:1] for data in sent for line in data.replace(b"\x18", b"").splitlines() if line}
    assert letters <= {bytes([c]) for c in (b"CSbsTcpRx" if name == "ukmarsbot" else b"eado")}
    speeds = [int(found) for data in sent for found in re.findall(rb"p\d+,(\d+)", data)]
    assert max(speeds, default=0) <= 400


def test_small_negative_volts_are_not_minus_zero(mocker):
    sim, sent = spied(mocker, "ukmarsbot")
    sim.rig.board.set_volts(-0.01, -5.96)
    assert sent[-1].endswith(b"\nN0.0,-6.0\n")


def test_a_lost_space_does_not_give_a_motor_of_the_bridge_full_power(mocker):
    sim, sent = spied(mocker, "arduino-bridge")
    sim.rig.board.set_volts(1, 1)
    command, _, _ = sent[-1].partition(b"\r")
    drive = mocker.spy(sim.host.firmware, "_drive")
    for space in re.finditer(b" ", command):
        sim.host.firmware.write(command[: space.start()] + command[space.end() :] + b"\r")
    sim.world.advance_to(sim.world.time + 0.05)
    assert 0 < max(duty for call in drive.call_args_list for duty in call.args) < 128


@pytest.mark.parametrize("link_delays", [(), (0.002,)])
def test_the_wheel_loop_learns_the_true_gain_over_a_serial_link(link_delays):
    """A command that acts late passes for a weak motor, and the wheels then overshoot at every cell."""
    conditions = Conditions(motor_spread=0, exact_bridge=True, link_delays=link_delays)
    maze, robot = load_maze("contest"), load_robot("arduino-bridge")
    with Simulation(maze, robot, conditions=conditions, wire=True) as sim:
        drive, boosts = sim.robot.step.drive, []
        sim.world.watchers.append(lambda: boosts.extend([drive.left.boost, drive.right.boost]))
        with pytest.raises(MoveLimitError):
            find(sim.robot, 30)
    assert statistics.fmean(boosts[len(boosts) // 2 :]) == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize(("name", "half_line"), [("ukmarsbot", b"V0\nN3,"), ("arduino-bridge", b"o 200")])
def test_the_handshake_gets_past_what_a_dead_program_left(name, half_line):
    world = World(hall(1, 3), load_robot(name))
    host = VirtualHost(world)
    world.advance_to(0.5)
    host.firmware.write(half_line)
    host.open_port = lambda port, baud: host.firmware.open(baud, dtr=False)
    assert Rig.open(world.config, host).board.read().counts == pytest.approx((0, 0), abs=2)
    assert not world.powered


def test_the_wrong_firmware_is_named():
    with pytest.raises(RobotFault, match="No ukmarsey firmware answers"):
        Simulation(hall(1, 1), load_robot("ukmarsbot"), wire=True, actual=load_robot("arduino-bridge"))


def test_the_samples_soft_gains_are_refused(mocker):
    world = World(hall(1, 1), load_robot("ukmarsbot"))
    host = VirtualHost(world)
    write = host.firmware.write

    def write_to_soft_firmware(data):
        host.firmware.settings[2] = 0.01
        return write(data)

    host.firmware.settings = {}  # until it has booted
    mocker.patch.object(host.firmware, "write", write_to_soft_firmware)
    with pytest.raises(RobotFault, match=r"\$2=0.01\) is too soft"):
        Rig.open(world.config, host)


@pytest.mark.parametrize("name", ["arduino-bridge", pytest.param("ukmarsbot", marks=pytest.mark.soak)])
def test_target_and_button_on_the_pis_own_pins(name):
    config = load_robot(name)
    config = replace(
        config,
        target=replace(config.target, input=pin.Wiring("pin", 24), threshold=0.5),
        button=replace(config.button, input=pin.Wiring("pin", 25)),
    )
    with Simulation(hall(1, 2, cheese=(0, 1)), config, wire=True) as sim:
        assert find(sim.robot)
    assert sim.cell == (0, 1)


@pytest.mark.parametrize("name", SERIAL_ROBOTS)
def test_a_reply_that_comes_late_is_waited_for(mocker, name):
    sim, _ = spied(mocker, name)
    firmware, read = sim.host.firmware, sim.host.firmware.read
    mocker.patch.object(
        firmware, "read", lambda size: b"" if math.fmod(sim.seconds, 0.5) < 0.021 else read(size)
    )
    with sim:
        assert find(sim.robot)
    assert sim.contacts == 0


def test_only_a_serial_board_names_a_port():
    assert load_robot("pi-zero").board.port_on_host() is None
    for name in [*SERIAL_ROBOTS, "pico"]:
        board = load_robot(name).board
        assert board.port_on_host() == board.port


@pytest.mark.parametrize("name", SERIAL_ROBOTS)
def test_a_port_that_has_gone_is_a_fault_but_not_for_a_stop(mocker, name):
    sim, _ = spied(mocker, name)
    sim.host.firmware.plugged = False
    sim.rig.board.stop()
    with pytest.raises(RobotFault, match="has gone"):
        sim.rig.board.read()
    with pytest.raises(RobotFault, match="has gone"):
        sim.rig.board.set_volts(1, 1)


def test_a_port_may_be_a_url_and_never_waits():
    host = Host()
    port = host.open_port("loop://", 57_600)
    assert port.read(10) == b""
    port.write(b"half a li")
    assert port.read(100) == b"half a li"
    host.close()


@pytest.mark.parametrize("name", SERIAL_ROBOTS)
def test_a_read_between_cr_and_lf_loses_nothing(mocker, name):
    sim, _ = spied(mocker, name)
    for _ in range(2000):
        sim.world.advance_to(sim.world.time + 0.00008)
        assert sim.rig.board.read().counts


def test_the_bridges_pull_ups_come_back_after_a_reset_at_rest(mocker):
    sim, _ = spied(mocker, "arduino-bridge")
    sim.host.firmware.reset()
    buttons = [readings.button for readings in sim.rig.steps(2, stop_button=False)]
    assert buttons[-20:] == [1] * 20


def test_a_damaged_renewal_of_the_bridges_pull_ups_is_made_good(mocker):
    sim = Simulation(CORNER, "arduino-bridge", wire=True)
    write = sim.host.firmware.write
    damages = [(b"e\r", b"\r"), (b" 1\r", b" 0\r")]  # a bad cycle, and then a renewal that still draws OK

    def damaged_write(data):
        return write(data.replace(*damages.pop(0)) if damages else data)

    mocker.patch.object(sim.host.firmware, "write", damaged_write)
    buttons = [readings.button for readings in sim.rig.steps(2, stop_button=False)]
    assert not damages
    assert buttons[-20:] == [1] * 20


def test_a_bridge_without_encoders_reports_no_counts():
    config = load_robot("arduino-bridge")
    config = replace(config, wheels=replace(config.wheels, counts_per_turn=None))
    host = VirtualHost(World(hall(1, 1), config))
    readings = config.board.open(config, host).read()
    assert readings.counts is None
    assert readings.time > 0
