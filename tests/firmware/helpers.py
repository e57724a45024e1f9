"""A virtual board with our firmware, and robots that have one."""

from dataclasses import replace

from hal import load_robot
from hal.drivers.boards import micropython
from hal.drivers.boards.h_bridge import WheelWiring
from hal.drivers.link.frames import FrameReader
from hal.drivers.sensors import adc
from hal.rig import Rig
from simulator import IDEAL
from simulator.physics.world import World
from simulator.wire.host import VirtualHost
from tests.helpers import hall

PICO = load_robot("pico")
WIFI = "socket://robot.example:7800"


def pico_with(**keys):
    """The shipped robot with other keys in [board]."""
    return replace(PICO, board=replace(PICO.board, **keys))


def three_pin(bridge, **keys):
    left, right = WheelWiring((3, 2), (8, 9), pwm=10), WheelWiring((5, 4), (6, 7), pwm=11)
    return pico_with(bridge=bridge, left=left, right=right, **keys)


def on_our_firmware(config):
    """A robot of the Pi's, with all its parts moved to the same pins of a microcontroller."""
    old = config.board
    board = micropython.Wiring("micropython", "/dev/ttyACM0", old.bridge, old.left, old.right, i2c=(2, 3))
    battery = replace(config.battery, input=config.battery.input and adc.Wiring("adc", 28))
    return replace(config, board=board, battery=battery, driving=replace(config.driving, rate=50))


class Bench:
    """A board in a long corridor. `open` lets the production driver set it up."""

    def __init__(self, config=PICO, conditions=IDEAL, actual=None, seed=0):
        self.config = config
        self.world = World(hall(1, 16), actual or config, seed, conditions)
        self.chassis = self.world.chassis
        self.host = VirtualHost(self.world)
        self.mcu = self.host.firmware
        self._reader = FrameReader()

    def open(self):
        self.rig = Rig.open(self.config, self.host)
        self.board = self.rig.board
        return self

    def wait(self, seconds):
        """Let time pass with a host that is silent."""
        self.world.advance_to(self.world.time + seconds)

    def plan(self, points, late=0.0):
        """Send speeds and turn rates, 20 ms apart, that begin at once."""
        self.board.read()
        self.board.set_points(self.board.tracking.now + 0.01 - late, points)

    def cruise(self, speed=300):
        """Get up to a speed, which the queue then holds for half a second."""
        self.plan([(min(60 * step, speed), 0) for step in range(40)])
        self.wait(0.25)

    def say(self, *frames):
        """Send frames as they are, and return those that come back."""
        for frame in frames:
            self.mcu.write(frame.encoded())
        self.wait(0.03)
        return self._reader.feed(self.mcu.read(10_000))

    def motor_pins(self):
        wiring = self.config.board
        return [
            self.mcu.circuit.pin(pin).output for pin in wiring.left.bridge_pins + wiring.right.bridge_pins
        ]
