"""Motors and encoders on the Pi's own pins, through gpiozero."""

from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Annotated, Literal

from hal.config.schema import Pin
from hal.config.sections import L298, Encoders, PowerCurve, RobotConfig
from hal.errors import RobotFault
from hal.hardware.board import Board, Readings
from hal.hardware.driver import BoardWiring, Part, cure_by_key
from hal.hardware.host import Host, failing_as, need
from hal.hardware.pi_inputs import PiInputs
from hal.hardware.supply import Supply
from hal.model.limits import Limits
from hal.model.ranges import Range

_FULL_DUTY = 100  # lgpio takes whole percent
_NUDGE = 1e-6  # added to a duty, since lgpio cuts the fraction off and 0.29 * 100 is just under 29
_PHASE, _ENABLE = 0, 1  # the order of the `motor` pins of a phase-enable bridge
_CURE = "Check that no other program or overlay has them."

# A judgement: the wheels are at rest once two looks give the same counts, or after 0.4 s.
_BRAKING_LOOKS = 10
_LOOK_SECONDS = 0.04


@dataclass(frozen=True)
class WheelWiring:
    """The keys of `[board.left]` and `[board.right]`: a wheel's pins, and what is wired backwards."""

    motor: tuple[Pin, Pin]
    encoder: tuple[Pin, Pin] | None = None
    """A quadrature encoder's two channels."""
    disc: Pin | None = None
    """A slotted disc's one."""
    pwm: Pin | None = None
    """The pin that pulses a three-pin bridge: an L298N's EN, or a TB6612's PWM."""
    reverse_motor: bool = False
    reverse_encoder: bool = False


@dataclass(frozen=True)
class Wiring(BoardWiring):
    """The keys of `[board]` with `driver = "gpio"`."""

    bridge: Literal["two-input", "phase-enable", "l298n", "tb6612"]
    pwm_frequency: Annotated[float, Range(100, 10_000)]
    left: WheelWiring
    right: WheelWiring
    edge_rate: Annotated[float, Range(500, 1e6)] | None = None
    """The encoder edges a second, of both wheels together, that the Pi can count."""
    standby: Pin | None = None
    """The pin that wakes the bridge while it is high: a TB6612's STBY, or a DRV8833's nSLEEP."""

    def open(self, config: RobotConfig, host: Host) -> Board:
        return GpioBoard(self, config, host)

    def cut_motors(self, host: Host) -> None:
        with failing_as("Cannot take the motors' pins", _CURE):
            for wheel in (self.left, self.right):
                for pin in reversed(wheel.motor):  # an enable pin before its phase
                    host.keep(need("gpiozero").OutputDevice(pin, initial_value=False, pin_factory=host.pins))

    def prepare_to_cut(self) -> None:
        with suppress(RobotFault), closing(Host()) as host:  # the program itself reports what is amiss
            host.pins.board_info  # noqa: B018 (asking loads the libraries)

    def pins(self) -> dict[str, tuple[int, ...]]:
        pins: dict[str, tuple[int, ...]] = {} if self.standby is None else {"standby": (self.standby,)}
        for side, wheel in (("left", self.left), ("right", self.right)):
            for key in ("motor", "pwm", "encoder", "disc"):
                taken = getattr(wheel, key)
                if taken is not None:
                    pins[f"{side}.{key}"] = taken if isinstance(taken, tuple) else (taken,)
        return pins

    def limits(self, config: RobotConfig) -> Limits:
        return _edge_limits(self.edge_rate, config) if self.edge_rate else Limits()

    def duty_steps(self) -> int:
        return _FULL_DUTY

    def power_curve(self) -> PowerCurve:
        return L298 if self.bridge == "l298n" else PowerCurve()

    def encoder_kinds(self) -> tuple[Encoders, ...]:
        if self.left.encoder:
            return ("quadrature",)
        return ("none",) if self.left.disc is None else ("slotted",)

    def cure_reversed(self, part: Part, side: str) -> str:
        return cure_by_key(self, part, side)

    def cure_swapped(self, part: Part) -> str:
        return f"Exchange the `{part}` and `reverse_{part}` lines of [board.left] and [board.right]."


def _edge_limits(rate: float, config: RobotConfig) -> Limits:
    """Work out the speeds at which both encoders together give `rate` edges a second."""
    speed = rate / 2 * config.wheels.mm_per_count
    return Limits(search_speed=speed, top_speed=speed, turn_rate=speed / (config.wheels.track / 2))


class Motor:
    """One motor on an H-bridge, driven by PWM.

    Between pulses the bridge brakes rather than coasts, which keeps the speed linear in the duty.
    """

    def __init__(self, wheel: WheelWiring, wiring: Wiring, host: Host) -> None:
        gpiozero = need("gpiozero")
        self._phase_enable = wiring.bridge == "phase-enable"
        self._sign = -1 if wheel.reverse_motor else 1
        self._outputs = []
        for index, pin in enumerate(wheel.motor):
            if self._phase_enable and index == _PHASE:
                output = gpiozero.OutputDevice(pin, pin_factory=host.pins)
            else:
                output = gpiozero.PWMOutputDevice(pin, frequency=wiring.pwm_frequency, pin_factory=host.pins)
            self._outputs.append(host.keep(output))
        self._percents = [0, 0]  # what each output was last given

    def drive(self, duty: int) -> None:
        """Set the duty, in percent from -100 to 100. Forward is positive."""
        if self._phase_enable:
            self._drive_phase_enable(self._sign * duty)
        else:
            self._drive_two_inputs(self._sign * duty)

    def stop(self) -> None:
        """Brake, if it was driven. Should a pin fail, try to let go of the motor altogether."""
        try:
            if any(self._percents):
                self.drive(0)
        except Exception:
            for output in self._outputs:
                with suppress(Exception):
                    output.off()

    def _drive_two_inputs(self, duty: int) -> None:
        """Hold one input high, and pulse the other low. With both high the bridge brakes."""
        self._write(0, _FULL_DUTY + min(duty, 0))
        self._write(1, _FULL_DUTY - max(duty, 0))

    def _drive_phase_enable(self, duty: int) -> None:
        """Set the direction on the phase pin, and pulse the enable pin, which is low while that changes."""
        phase = _FULL_DUTY if duty < 0 else 0
        if duty != 0 and phase != self._percents[_PHASE]:
            self._write(_ENABLE, 0)
            self._write(_PHASE, phase)
        self._write(_ENABLE, abs(duty))

    def _write(self, index: int, percent: int) -> None:
        """Set one output's duty, if it has changed."""
        if percent != self._percents[index]:
            self._outputs[index].value = min(percent / _FULL_DUTY + _NUDGE, 1) if percent else 0
            self._percents[index] = percent


class Encoder:
    """A quadrature encoder, counted on all four edges of each cycle.

    gpiozero's `RotaryEncoder` counts one of the four, at a quarter of the speed. The callbacks must not
    raise, since that would end the one thread that runs them all.
    """

    def __init__(self, wheel: WheelWiring, host: Host) -> None:
        self.count = 0
        """The total of edges; forward is positive."""
        self.lost = 0
        """Edges known to have been missed: a pin came up with the level that it already had."""
        first, second = wheel.encoder
        if wheel.reverse_encoder:
            first, second = second, first
        self._a = self._b = 0  # an edge may come before the pins have been read
        a, b = host.watch(first, self._a_changed), host.watch(second, self._b_changed)
        self._a, self._b = a.state, b.state
        self.count = self.lost = 0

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
    """A `Board` with no microcontroller: the Pi itself pulses the motors and counts the encoders."""

    def __init__(self, wiring: Wiring, config: RobotConfig, host: Host) -> None:
        self.limits = _edge_limits(wiring.edge_rate or host.sure_edge_rate, config)
        self._host = host
        self._supply = Supply(config)
        with failing_as("Cannot take the motors' and encoders' pins", _CURE):
            self._motors = Motor(wiring.left, wiring, host), Motor(wiring.right, wiring, host)
            self._encoders = Encoder(wiring.left, host), Encoder(wiring.right, host)
        self._sensors = list(config.sensors.named())
        self._inputs = PiInputs(config, host)

    @property
    def lost_edges(self) -> int:
        """The number of edges that both encoders are known to have missed."""
        return sum(encoder.lost for encoder in self._encoders)

    def read(self) -> Readings:
        """Read the encoders and the inputs, without waiting."""
        left, right = self._encoders
        counts = left.count, right.count
        readings = Readings.of(self._host.clock.now(), counts, self._inputs.read(), self._sensors)
        self._supply.observe(readings.battery)
        return readings

    def set_volts(self, left: float, right: float) -> None:
        """Set the duties that give these volts at the battery's present voltage."""
        for motor, duty in zip(self._motors, self._supply.levels(left, right), strict=True):
            motor.drive(duty)

    def stop(self) -> None:
        """Brake both motors. This raises nothing."""
        for motor in self._motors:
            motor.stop()

    def close(self) -> None:
        """Brake, and release the pins. Then the motors coast, so the wheels get a moment to stop first."""
        self.stop()
        try:
            self._wait_for_rest()
        finally:
            self._host.close()

    def _wait_for_rest(self) -> None:
        clock = self._host.clock
        before = None
        for _ in range(_BRAKING_LOOKS):
            counts = [encoder.count for encoder in self._encoders]
            if counts == before:
                return
            before = counts
            clock.sleep_until(clock.now() + _LOOK_SECONDS)
