"""Motors and encoders on the Pi's own pins, through gpiozero."""

from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Annotated, Literal

from hal.config.schema import Pin
from hal.config.sections import RobotConfig
from hal.errors import RobotFault
from hal.hardware.board import Board, Readings
from hal.hardware.driver import BoardWiring, Part, cure_by_key
from hal.hardware.host import Host, failing_as, need
from hal.hardware.pi_inputs import PiInputs
from hal.hardware.supply import Supply
from hal.model.limits import Limits
from hal.model.ranges import Range

_STEPS = 100  # lgpio takes whole percent
_CURE = "Check that no other program or overlay has them."


@dataclass(frozen=True)
class WheelWiring:
    motor: tuple[Pin, Pin]
    encoder: tuple[Pin, Pin]
    reverse_motor: bool = False
    reverse_encoder: bool = False


@dataclass(frozen=True)
class Wiring(BoardWiring):
    bridge: Literal["two-input", "phase-enable"]
    pwm_frequency: Annotated[float, Range(100, 10_000)]
    left: WheelWiring
    right: WheelWiring
    edge_rate: Annotated[float, Range(500, 1e6)] | None = None

    def open(self, config: RobotConfig, host: Host) -> Board:
        return GpioBoard(self, config, host)

    def cut_motors(self, host: Host) -> None:
        with failing_as("Cannot take the motors' pins", _CURE):
            for pin in (*self.left.motor[::-1], *self.right.motor[::-1]):  # an enable pin before its phase
                host.keep(need("gpiozero").OutputDevice(pin, initial_value=False, pin_factory=host.pins))

    def prepare_to_cut(self) -> None:
        with suppress(RobotFault), closing(Host()) as host:  # the program itself reports what is amiss
            host.pins.board_info  # noqa: B018

    def pins(self) -> dict[str, tuple[int, ...]]:
        wheels = {"left": self.left, "right": self.right}
        return {
            f"{side}.{part}": getattr(wheels[side], part) for side in wheels for part in ("motor", "encoder")
        }

    def limits(self, config: RobotConfig) -> Limits:
        return _edge_limits(self.edge_rate, config) if self.edge_rate else Limits()

    def duty_steps(self) -> int:
        return _STEPS

    def cure_reversed(self, part: Part, side: str) -> str:
        return cure_by_key(self, part, side)

    def cure_swapped(self, part: Part) -> str:
        return f"Exchange the `{part}` and `reverse_{part}` lines of [board.left] and [board.right]."


def _edge_limits(rate: float, config: RobotConfig) -> Limits:
    speed = rate / 2 * config.wheels.mm_per_count
    return Limits(search_speed=speed, top_speed=speed, turn_rate=speed / (config.wheels.track / 2))


class Motor:
    """Between pulses the bridge brakes rather than coasts, which keeps the speed linear in the duty."""

    def __init__(self, wheel: WheelWiring, wiring: Wiring, host: Host) -> None:
        gpiozero, self._phased = need("gpiozero"), wiring.bridge == "phase-enable"
        self._sign = -1 if wheel.reverse_motor else 1
        self._outputs = [
            host.keep(
                gpiozero.OutputDevice(pin, pin_factory=host.pins)
                if self._phased and index == 0
                else gpiozero.PWMOutputDevice(pin, frequency=wiring.pwm_frequency, pin_factory=host.pins)
            )
            for index, pin in enumerate(wheel.motor)
        ]
        self._percents = [0, 0]

    def drive(self, level: int) -> None:
        level *= self._sign
        if not self._phased:
            self._write(0, _STEPS + min(level, 0))
            self._write(1, _STEPS - max(level, 0))
            return
        if level and (level < 0) != bool(self._percents[0]):
            self._write(1, 0)
            self._write(0, _STEPS * (level < 0))
        self._write(1, abs(level))

    def stop(self) -> None:
        """Brake, if it was driven. Should a pin fail, try to let go of the motor altogether."""
        try:
            if any(self._percents):
                self.drive(0)
        except Exception:
            for output in self._outputs:
                with suppress(Exception):
                    output.off()

    def _write(self, index: int, percent: int) -> None:
        if percent != self._percents[index]:
            # lgpio cuts the fraction off, and 0.29 * 100 is just under 29.
            self._outputs[index].value = min(percent / _STEPS + 1e-6, 1) if percent else 0
            self._percents[index] = percent


class Encoder:
    """Counts all four edges of each cycle; gpiozero's `RotaryEncoder` counts one, at a quarter of the speed.

    The callbacks cannot raise, since that would end the one thread that runs them all.
    """

    def __init__(self, wheel: WheelWiring, host: Host) -> None:
        self.count = 0
        self.lost = 0
        """Edges known to have been missed: a pin came up with the level that it already had."""
        pins = wheel.encoder[::-1] if wheel.reverse_encoder else wheel.encoder
        a, b = (
            host.keep(need("gpiozero").InputDevice(p, pull_up=True, pin_factory=host.pins)).pin for p in pins
        )
        self._a, self._b = a.state, b.state
        for pin, callback in ((a, self._a_changed), (b, self._b_changed)):
            pin.edges, pin.when_changed = "both", callback  # held weakly: the board keeps this encoder alive

    def _a_changed(self, ticks: float, level: int) -> None:
        if level == self._a:
            self.lost += 1
        else:
            self._a = level
            self.count += 1 if level != self._b else -1

    def _b_changed(self, ticks: float, level: int) -> None:
        if level == self._b:
            self.lost += 1
        else:
            self._b = level
            self.count += 1 if level == self._a else -1


class GpioBoard:
    def __init__(self, wiring: Wiring, config: RobotConfig, host: Host) -> None:
        self.limits = _edge_limits(wiring.edge_rate or host.sure_edge_rate, config)
        self._host, self._supply = host, Supply(config)
        with failing_as("Cannot take the motors' and encoders' pins", _CURE):
            self._motors = Motor(wiring.left, wiring, host), Motor(wiring.right, wiring, host)
            self._encoders = Encoder(wiring.left, host), Encoder(wiring.right, host)
        self._inputs = PiInputs(config, host)

    @property
    def lost_edges(self) -> int:
        return sum(encoder.lost for encoder in self._encoders)

    def read(self) -> Readings:
        left, right = self._encoders
        readings = Readings.of(self._host.clock.now(), (left.count, right.count), self._inputs.read())
        self._supply.observe(readings.battery)
        return readings

    def set_volts(self, left: float, right: float) -> None:
        for motor, level in zip(self._motors, self._supply.levels(left, right), strict=True):
            motor.drive(level)

    def stop(self) -> None:
        for motor in self._motors:
            motor.stop()

    def close(self) -> None:
        """Released pins let the motors coast, so the wheels get a moment to stop first."""
        self.stop()
        clock, before = self._host.clock, None
        try:
            for _ in range(10):
                if before == (before := [encoder.count for encoder in self._encoders]):
                    break
                clock.sleep_until(clock.now() + 0.04)
        finally:
            self._host.close()
