"""A virtual Pi, with the world's robot wired to it."""

from functools import cached_property

from hal.errors import RobotFault, RobotFileError
from hal.hardware.host import Host, Port
from simulator.wire.arduino_bridge import ArduinoBridgeFirmware
from simulator.wire.firmware import Firmware
from simulator.wire.i2c import Bus
from simulator.wire.pins import EDGE_RATE, Header
from simulator.wire.ukmarsey import UkmarseyFirmware
from simulator.world import World

FIRMWARES: dict[str, type[Firmware]] = {"ukmarsey": UkmarseyFirmware, "arduino-bridge": ArduinoBridgeFirmware}


class VirtualHost(Host):
    sure_edge_rate = 0.8 * EDGE_RATE

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self._world, driver = world, world.config.board.driver
        if driver not in ("gpio", *FIRMWARES):
            raise RobotFileError(f"There is no virtual {driver} board. Use --sim physics.")
        self.firmware = FIRMWARES[driver](world) if driver in FIRMWARES else None

    @cached_property
    def pins(self) -> Header:
        header = self.keep(Header(self._world))
        self.i2c = Bus(self._world, header)  # now, so that its sensors see their XSHUT pins from the start
        return header

    def open_port(self, name: str, baud: int, exclusive: bool = True) -> Port:
        if not self.firmware:
            raise RobotFault(f"Cannot open the port {name}: this robot has no serial board.")
        return self.firmware.open(baud)
