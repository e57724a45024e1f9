"""A Raspberry Pi Pico, another RP2040 or RP2350 board, or an ESP32, with our own firmware.

Every pin in the robot file is the microcontroller's, so the host may be any computer.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Literal

from hal.config.schema import Mistake, Pin
from hal.config.sections import RobotConfig
from hal.config.sensors import BoardChannel
from hal.drivers.board import Board
from hal.drivers.boards._bridge import BridgeKind, BridgeWiring, WheelWiring, edge_limits
from hal.drivers.boards._chips import HIGHEST_PINS, ChipName, is_rp2_uart, shared_pwm_channels
from hal.drivers.boards._firmware_wheel import wheel_request
from hal.drivers.boards._serial import SerialWiring
from hal.drivers.host import Host, failing_as
from hal.drivers.link.board import STOP_REPEATS, FirmwareBoard
from hal.drivers.link.channel import BAUD, FirmwareChannel
from hal.drivers.link.frames import Frame, FrameKind
from hal.drivers.link.limits import FASTEST_RATE, FULL_DUTY, LONGEST_BRAKING_SECONDS
from hal.drivers.link.remote_host import RemoteHost
from hal.drivers.link.remote_inputs import can_sample
from hal.drivers.sensors import hc_sr04
from hal.model.limits import Limits
from hal.model.ranges import Range

_EDGE_RATE = 12_000  # a second, of both wheels, that interrupts may take: a judgement
_MOST_INERTIA = 0.005  # volts for each mm/s²; with more the firmware's sums could pass 32 bits
_INPUTS = "adc, pin, hc-sr04, a time-of-flight sensor or a gyro"


@dataclass(frozen=True)
class Wiring(BridgeWiring, SerialWiring):
    """The keys of `[board]` with `driver = "micropython"`."""

    bridge: BridgeKind
    left: WheelWiring
    right: WheelWiring
    chip: ChipName = "rp2040"
    pwm_frequency: Annotated[float, Range(100, 50_000)] = 20_000.0
    standby: Pin | None = None
    xor: bool = False
    """Whether each encoder's first pin is the XOR of its two channels, as on a UKMARSBOT."""
    edge_rate: Annotated[float, Range(500, 1e6)] = _EDGE_RATE
    """The encoder edges a second, of both wheels together, that the board can count."""
    i2c: tuple[Pin, Pin] | None = None
    """SDA and SCL."""
    uart: tuple[Pin, Pin] | None = None
    """The board's TX and RX, for a host on a UART. `micromouse robot flash` stores them."""

    baud = BAUD
    stop_bytes = Frame(FrameKind.STOP, 0).encoded() * STOP_REPEATS
    has_own_pins = True
    brakes_by_itself = True
    stops_by_itself = True

    def open(self, config: RobotConfig, host: Host) -> Board:
        channel = FirmwareChannel(self.port, host)
        channel.open()
        remote = host.keep(RemoteHost(channel, host))
        for side, name in enumerate(("left", "right")):
            with failing_as(f"Cannot take the {name} wheel's pins", f"Check those of [board.{name}]."):
                channel.request(
                    FrameKind.WHEEL, wheel_request(side, self, self.pwm_frequency, self.xor, config)
                )
        if self.standby is not None:  # it stays awake after the run, so that the motors brake
            with failing_as("Cannot wake the bridge", "Check board.standby."):
                channel.request(FrameKind.OUTPUT, bytes([self.standby, 1]))
        if self.i2c:
            with failing_as("Cannot open the I2C bus", "Check that board.i2c is a pair of SDA and SCL."):
                channel.request(FrameKind.BUS, bytes(self.i2c))
        return FirmwareBoard(config, channel, remote, host)

    def pin_host(self, board: Board, host: Host) -> Host:
        assert isinstance(board, FirmwareBoard)
        return board.remote

    def pins(self) -> dict[str, tuple[int, ...]]:
        buses = {"i2c": self.i2c, "uart": self.uart}
        return super().pins() | {key: pins for key, pins in buses.items() if pins}

    @property
    def platform(self) -> Literal["rp2", "esp32"]:
        """MicroPython's name for the chip's family."""
        return "esp32" if self.chip == "esp32" else "rp2"

    def pin_mistake(self, pin: int) -> str | None:
        highest = HIGHEST_PINS[self.chip]
        if 0 <= pin <= highest:
            return None
        return f'with chip = "{self.chip}" a pin is a GPIO number from 0 to {highest}, not {pin}'

    def mistakes(self) -> Iterator[Mistake]:
        yield from super().mistakes()
        if self.left.encoder_kind == "none":
            yield "left", "needs an `encoder` or a `disc`: the firmware's speed loop counts the wheels"
        elif self.xor and not self.left.encoder:
            yield "xor", "is for an `encoder` with two pins: remove it"
        if self.platform == "rp2":
            yield from shared_pwm_channels(self)
        if self.platform == "rp2" and self.uart and not is_rp2_uart(*self.uart):
            yield "uart", "must be the TX and then the RX of one UART, such as [0, 1] or [16, 17]"

    def conflicts(self, config: RobotConfig) -> Iterator[Mistake]:
        if config.driving.rate > FASTEST_RATE:
            yield "driving.rate", f"must be from 40 to {FASTEST_RATE}: the firmware runs the fast loop"
        motors = config.motors
        if motors.time_constant / min(motors.left_gain, motors.right_gain) > _MOST_INERTIA:
            yield (
                "motors.time_constant",
                f"must be at most {_MOST_INERTIA:g} times the gains, for the firmware",
            )
        for name, wiring in config.inputs().items():
            key = config.input_key(name)
            if not (can_sample(wiring) or isinstance(wiring, BoardChannel)):  # that has its own message
                yield key, f"the firmware reads no {wiring.driver}. Use {_INPUTS}"
            elif wiring.bus == "i2c" and not self.i2c:
                yield key, "is on I2C: give that bus's pins in [board], as i2c = [SDA, SCL]"
            elif isinstance(wiring, hc_sr04.Wiring) and name not in config.sensors.named():
                yield key, "a sonar can only be a wall sensor"
            elif isinstance(wiring, hc_sr04.Wiring) and wiring.power is not None:
                yield key, "the firmware does not switch a sonar's power: remove `power`"

    def limits(self, config: RobotConfig) -> Limits:
        stoppable = Limits(top_speed=LONGEST_BRAKING_SECONDS * config.driving.grip)
        return stoppable & edge_limits(self.edge_rate, config)

    def duty_steps(self) -> int:
        return FULL_DUTY
