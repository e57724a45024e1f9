"""Telling the firmware what to sample, and turning its numbers into the inputs' raw values."""

import math
import struct
from collections.abc import Callable
from typing import NamedTuple

from hal.config.sections import RobotConfig
from hal.config.sensors import InputSection
from hal.drivers.dazzle import DAZZLED, DazzleWatch
from hal.drivers.driver import InputWiring
from hal.drivers.host import Host, failing_as
from hal.drivers.link.channel import FirmwareChannel
from hal.drivers.link.frames import FrameKind
from hal.drivers.link.limits import TICK_SECONDS
from hal.drivers.pi_inputs import start_inputs
from hal.drivers.sensors import adc, hc_sr04, pin
from hal.drivers.sensors._beat import Beat
from hal.drivers.sensors._gyro import GyroWiring
from hal.drivers.sensors._registers import PolledInput, ReadyFlag
from hal.drivers.sensors._tof import ShutdownWiring

VALUE_BYTES = 3
_NOTHING = 0xFFFFFF
_DIGITAL, _ANALOGUE, _PULSED, _SONAR, _REGISTERS = range(5)
_PER_COUNT = 64  # of the board's 16 bits, in the 10 of every other analogue input


class _Sampled(NamedTuple):
    """An input as the firmware is told of it, and what its number means."""

    description: bytes
    decode: Callable[[int], float | None]
    period: float = 0.0
    """The seconds between its samples, if it can be read more often than it has new ones."""
    is_pulsed: bool = False
    """Whether it is a sensor with an emitter, which gives nothing only while it is dazzled."""


def can_sample(wiring: InputSection) -> bool:
    """Tell whether the firmware can read this kind of input."""
    return isinstance(wiring, adc.Wiring | pin.Wiring | hc_sr04.Wiring | ShutdownWiring | GyroWiring)


class RemoteInputs:
    """All of a robot's inputs, on the microcontroller's pins."""

    def __init__(self, config: RobotConfig, channel: FirmwareChannel, remote: Host) -> None:
        """Have the makers' drivers set up the chips on the bus, and describe each input to the firmware."""
        wirings = config.inputs()
        on_the_bus = {
            name: each for name, each in wirings.items() if isinstance(each, InputWiring) and each.bus
        }
        chips = start_inputs(on_the_bus, config, remote)
        self._inputs: dict[str, _Sampled] = {}
        for name, wiring in wirings.items():
            chip = chips.get(name)
            sampled = _on_the_bus(chip) if isinstance(chip, PolledInput) else _on_pins(name, wiring, config)
            with failing_as(f"Cannot open the {name} input", f"Check the pins of {config.input_key(name)}."):
                channel.request(FrameKind.INPUT, sampled.description)
            self._inputs[name] = sampled
        self._beats = {name: Beat(each.period, slack=each.period / 2) for name, each in self._inputs.items()}
        self._dazzle = DazzleWatch()

    def __len__(self) -> int:
        return len(self._inputs)

    def decode(self, data: bytes, time: float) -> dict[str, float | None]:
        """Turn the inputs' part of a sample into raw values by name. Those with nothing new are left out."""
        values = {}
        for index, (name, sampled) in enumerate(self._inputs.items()):
            number = int.from_bytes(data[VALUE_BYTES * index :][:VALUE_BYTES], "little")
            if number != _NOTHING and self._beats[name].allows(time):
                self._beats[name].count(time)
                values[name] = sampled.decode(number)
            elif number == _NOTHING and sampled.is_pulsed:
                values[name] = DAZZLED
        return self._dazzle.screen(values, time)


def _on_pins(name: str, wiring: InputSection, config: RobotConfig) -> _Sampled:
    sensor = config.sensors.named().get(name)
    period = sensor.period if sensor else 0.0
    if isinstance(wiring, pin.Wiring):
        return _Sampled(bytes([_DIGITAL, wiring.pin, wiring.pull == "up"]), float, period)
    if isinstance(wiring, adc.Wiring):
        fields = [_ANALOGUE, wiring.pin] if wiring.emitter is None else [_PULSED, wiring.pin, wiring.emitter]
        return _Sampled(bytes(fields), lambda number: number / _PER_COUNT, period, wiring.emitter is not None)
    assert isinstance(wiring, hc_sr04.Wiring)
    description = bytes([_SONAR, wiring.trigger, wiring.echo, *_turn_of(name, config)])
    return _Sampled(description, lambda microseconds: hc_sr04.echo_distance(microseconds / 1e6))


def _turn_of(sonar: str, config: RobotConfig) -> tuple[int, int]:
    """Share out the air: give the ticks in which every sonar pings once, and those before this one's turn."""
    sonars = {name: each for name, each in config.sensors.named().items() if each.kind == "sonar"}
    ticks = math.ceil(max(each.period for each in sonars.values()) / TICK_SECONDS - 1e-6)
    return ticks, list(sonars).index(sonar) * ticks // len(sonars)


def _on_the_bus(chip: PolledInput) -> _Sampled:
    address, index_bytes, parts, flag = chip.polling
    flag = flag or ReadyFlag(0, 0, 0, 0, 0)
    first, second, *_ = *parts, (0, 0)
    watched, cleared = (flag.register, flag.mask, flag.idle), (flag.clear_register, flag.clear_value)
    description = struct.pack(
        "<BBBHBBHBHBHB", _REGISTERS, address, index_bytes, *watched, *first, *second, *cleared
    )
    size = sum(size for _, size in parts)
    return _Sampled(description, lambda number: chip.decode((number % 256**size).to_bytes(size)))
