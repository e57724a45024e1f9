"""A virtual Pi, with the world's robot wired to it."""

from collections.abc import Callable
from functools import cached_property

from hal.drivers.host import Host, Port
from hal.errors import RobotFault, RobotFileError
from simulator.physics.world import World
from simulator.wire.arduino_bridge import ArduinoBridgeFirmware
from simulator.wire.cable import SerialDevice
from simulator.wire.i2c import CHIPS, GYROS, Bus
from simulator.wire.mcu.microcontroller import Microcontroller
from simulator.wire.pins import Header
from simulator.wire.sonars import Air
from simulator.wire.ukmarsey import UkmarseyFirmware
from simulator.wire.wheels import EDGE_RATE

FIRMWARES: dict[str, Callable[[World], SerialDevice]] = {
    "ukmarsey": UkmarseyFirmware,
    "arduino-bridge": ArduinoBridgeFirmware,
    "micropython": Microcontroller,
}
_BOARDS = "gpio", *FIRMWARES
_INPUTS = "adc", "board", "hc-sr04", "mcp3008", "pin"  # those whose twins are not on the I2C bus


class VirtualHost(Host):
    """Gives the production drivers virtual pins, a virtual bus, and a port with virtual firmware on it."""

    sure_edge_rate = 0.8 * EDGE_RATE  # as `doctor` would set it

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self._world = world
        board = world.config.board.driver
        if board not in _BOARDS:
            raise RobotFileError(f"There is no virtual {board} board. Use --sim physics.")
        for wiring in world.config.inputs().values():
            if wiring.driver not in (*_INPUTS, *CHIPS, *GYROS):
                raise RobotFileError(f"There is no virtual {wiring.driver} input. Use --sim physics.")
        self.firmware = FIRMWARES[board](world) if board in FIRMWARES else None

    @cached_property
    def pins(self) -> Header:
        header, _, _ = self._twins
        return header

    @cached_property
    def i2c(self) -> Bus:
        _, bus, _ = self._twins
        return bus

    @property
    def air(self) -> Air:
        """The virtual sonars."""
        _, _, air = self._twins
        return air

    @cached_property
    def _twins(self) -> tuple[Header, Bus, Air]:
        """All are made at once, so that the twins see their pins from the start."""
        header = self.keep(Header(self._world))
        return header, Bus(self._world, header), Air(self._world, header)

    def key_for(self, board: str) -> bytes | None:
        return self.firmware.key if isinstance(self.firmware, Microcontroller) else None

    def open_port(self, name: str, baud: int, exclusive: bool = True) -> Port:
        if not self.firmware:
            raise RobotFault(f"Cannot open the port {name}: this robot has no serial board.")
        return self.firmware.open(baud)
