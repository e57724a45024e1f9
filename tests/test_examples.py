"""The examples of extending micromouse from outside."""

import runpy
import sys
import tomllib
from contextlib import closing

import pytest

from controller import find
from hal import Host, RobotFileError, connect, load_robot
from hal.config.load import dump_robot, edited, parse_robot, read_robot_file
from hal.config.schema import drivers
from hal.rig import Rig
from hal.safety.watchdog import Watchdog
from simulator import Simulation, load_maze
from simulator.physics.world import World
from tests.helpers import EXAMPLES

PACKAGE = EXAMPLES / "driver_package"
ROBOT = PACKAGE / "robot.toml"


def test_the_toy_world(capsys):
    runpy.run_path(str(EXAMPLES / "toy_world.py"), run_name="__main__")
    assert capsys.readouterr().out.startswith("Found: True, in cell (1, 1)")


@pytest.fixture
def install(tmp_path, mocker):
    """Leave what pip would: the entry points in the package's metadata. pytest puts it on the path."""

    def install(**more_inputs):
        groups = tomllib.loads((PACKAGE / "pyproject.toml").read_text())["project"]["entry-points"]
        groups["micromouse.inputs"] |= more_inputs
        lines = []
        for group, points in groups.items():
            lines += [f"[{group}]", *(f"{name} = {value}" for name, value in points.items())]
        (metadata := tmp_path / "example_drivers-0.1.0.dist-info").mkdir()
        (metadata / "METADATA").write_text("Name: example-drivers\nVersion: 0.1.0\n")
        (metadata / "entry_points.txt").write_text("\n".join(lines))
        mocker.patch.object(sys, "path", [str(tmp_path), *sys.path])
        drivers.cache_clear()

    yield install
    drivers.cache_clear()


class WiredHost(Host):
    """The far ends of the example's port and bus, on the simulator's physics."""

    def __init__(self, world):
        super().__init__(world)
        self.world, self.i2c = world, self

    def open_port(self, name, baud, exclusive=True):
        return self

    def read(self, size):
        return "{} {}\r\n".format(*self.world.counts()).encode()

    def write(self, data):
        volts = map(float, data.split())
        self.world.drive(*(each / self.world.chassis.battery for each in volts), delay=0.01)

    def writeto_then_readfrom(self, address, command, reply):
        inputs = {0x84: "left", 0xC4: "front", 0x94: "right", 0xD4: "target"}  # channels 0 to 3
        assert address == 0x48
        reply[0] = min(self.world.level(inputs[command[0]]), 255)


def test_the_packages_drivers_drive_a_robot(install):
    install()
    world = World(load_maze("practice"), load_robot(ROBOT))
    with Rig.open(world.config, WiredHost(world)) as rig:
        assert find(rig.robot())
    world.advance_to(world.time + 0.02)  # for the stop to act
    assert world.cell in world.arena.maze.goals
    assert world.chassis.contacts == 0
    assert not world.powered


def test_the_watchdog_can_cut_the_packages_board(install, mocker):
    install()
    wiring, host = load_robot(ROBOT).board, mocker.Mock()
    with closing(Watchdog(wiring)):  # which raises, unless its process can import the driver
        wiring.cut_motors(host)
    host.open_port.return_value.write.assert_called_once_with(b"\n0 0\n")


def test_their_keys_are_checked_and_kept_like_ours(install):
    install()
    assert connect(ROBOT, port="loop://").config.board.port == "loop://"
    assert parse_robot(dump_robot(load_robot(ROBOT)), "") == load_robot(ROBOT)
    with pytest.raises(RobotFileError, match=r"sensors.right.input.channel: must be from 0 to 7"):
        parse_robot(ROBOT.read_text().replace("channel = 2", "channel = 8"), "")


def test_they_are_simulated_in_physics_and_refused_on_the_wire(install):
    install()
    with Simulation("practice", ROBOT) as sim:
        assert sim.robot.move("up")
    with pytest.raises(RobotFileError, match="no virtual line-board board"):
        Simulation("practice", ROBOT, wire=True)


def test_a_simulated_chip_lets_a_new_input_run_on_the_wire_even_beside_a_serial_board(install, mocker):
    class Chip:
        plugged = True

        def __init__(self, sensor, wiring, header):
            self.sensor, self.address = sensor, wiring.address

        def write(self, data):
            assert data == bytes([0x84])

        def read(self, size):
            return bytes([self.sensor.raw])

    install()
    mocker.patch("hal.drivers.host.need", side_effect=AssertionError("this is the real bus"))
    front = {"sensors.front.input": {"driver": "ads7830", "channel": 0}, "sensors.front.scale": 6000}
    config = parse_robot(edited(read_robot_file("arduino-bridge"), "", front), "")
    with pytest.raises(RobotFileError, match="no virtual ads7830 input"):
        Simulation("practice", config, wire=True)
    mocker.patch.dict("simulator.wire.i2c.CHIPS", ads7830=Chip)
    with Simulation("practice", config, wire=True) as sim:
        assert sim.robot.move("up")


def test_a_driver_that_is_not_installed_is_named():
    with pytest.raises(RobotFileError, match=r"not 'line-board'. Any other needs its own package installed"):
        load_robot(ROBOT)


@pytest.mark.parametrize(
    ("target", "cause"),
    [("nowhere:Wiring", "does not load.*nowhere"), ("math:inf", "extends hal.InputWiring")],
)
def test_a_broken_entry_point_spoils_only_the_robots_that_use_it(install, target, cause):
    install(broken=target, pin=target)
    assert load_robot("pi-zero").target.input.pin == 24  # ours cannot be replaced
    with pytest.raises(RobotFileError, match=cause):
        parse_robot(ROBOT.read_text().replace('"ads7830"', '"broken"'), "")
