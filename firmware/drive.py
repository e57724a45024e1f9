"""Both wheels: what drives them, and every reason to cut their power."""

import struct
from array import array

import micropython
from micropython import const

from .chip import TICK
from .numbers import difference, signed_at, unsigned_at, within
from .protocol import HEAD
from .set_points import SetPointQueue
from .wheel import Wheel
from .wheel_loop import MOST_VOLTS, SPEED, VOLTS, follow, release

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .viper import ptr32

# Judgements, in microseconds.
_SETTLING = const(100_000)  # after the last set-point, in which the wheels make up their lag
_VOLTS_LEASE = const(150_000)  # for which volts last; a usual pause of the host fits in it
_BRAKING = const(500_000)  # for which the motors are shorted after a cut, before their pins go low
_LONGEST_TICK = const(200_000)

_CURVE_STEPS = const(16)
_LEAST_SUPPLY = const(100)  # mV


class Drive:
    """Runs the wheels from the queue of set-points, or at the host's volts for a moment."""

    def __init__(self, left: Wheel, right: Wheel, payload: bytes, now: int) -> None:
        """`payload` is from the START request: the most change of speed in a tick, and the power curve."""
        self.left, self.right = left, right
        self.is_powered = False
        self.stalled = False
        """Whether a stalled wheel has cut the power. It stays off until `stop`."""
        slew, *curve = struct.unpack(f"<H{_CURVE_STEPS + 1}H", payload)
        self._slew: int = slew
        self._curve = array("i", curve)
        self._queue = SetPointQueue()
        self._is_following = False
        self._supply = _LEAST_SUPPLY
        self._last_tick = self._ordered = now
        self._braking = 0  # µs that remain

    def take_set_points(self, frame: bytearray, size: int, now: int) -> None:
        """Act on a SET_POINTS frame."""
        if not self._is_following:
            self._queue.clear(now)
        if not self.stalled and self._queue.take(frame, size, now):
            self._take_supply(frame)
            self.is_powered = self._is_following = True

    def take_volts(self, frame: bytearray, now: int) -> None:
        """Act on a VOLTS frame. None on either motor is a stop."""
        left, right = signed_at(frame, HEAD + 2), signed_at(frame, HEAD + 4)
        if not (left or right):
            self.stop()
        elif not self.stalled:
            self._take_supply(frame)
            self.is_powered = True
            self._is_following = False
            self._ordered = now
            self._hold(self.left, 1000 * left)
            self._hold(self.right, 1000 * right)

    def stop(self) -> None:
        """Cut the power, and allow the wheels to be driven again after a stall."""
        self.stalled = False
        if self.is_powered:
            self.cut()

    def cut(self) -> None:
        """Brake both motors now."""
        self.is_powered = self._is_following = False
        self._braking = _BRAKING
        self.left.loop[VOLTS] = self.right.loop[VOLTS] = 0
        self.left.motor.drive(0)
        self.right.motor.drive(0)

    @micropython.native
    def tick(self, now: int) -> None:
        """Count the wheels, and set the motors' volts."""
        elapsed = within(difference(now, self._last_tick), 1, _LONGEST_TICK)
        self._last_tick = now
        has_stalled = self.left.count(elapsed) | self.right.count(elapsed)
        if has_stalled and self.is_powered:
            self.stalled = True
            self.cut()
        if self._is_following:
            self._follow(now)
            return
        release(self.left.loop)
        release(self.right.loop)
        if self.is_powered and difference(now, self._ordered) > _VOLTS_LEASE:
            self.cut()
        self.end_braking(elapsed)

    def end_braking(self, elapsed: int) -> None:
        """Let so many microseconds pass. Once a cut is long enough ago, the motors' pins go low."""
        if self._braking > 0 and not self.is_powered:
            self._braking -= elapsed
            if self._braking <= 0:
                self.left.motor.coast()
                self.right.motor.coast()

    def _take_supply(self, frame: bytearray) -> None:
        self._supply = within(unsigned_at(frame, HEAD), _LEAST_SUPPLY, 0xFFFF)

    def _hold(self, wheel: Wheel, volts: int) -> None:
        most = wheel.loop[MOST_VOLTS]
        wheel.loop[VOLTS] = within(volts, -most, most)
        self._power(wheel, volts)

    @micropython.native
    def _follow(self, now: int) -> None:
        """Drive towards the queue's speeds for the next tick."""
        left, right, queue = self.left.loop, self.right.loop, self._queue
        if queue.advance(now + TICK) > _SETTLING and not (left[SPEED] or right[SPEED]):
            self.cut()
            return
        left_jump, right_jump = queue.left - left[SPEED], queue.right - right[SPEED]
        slew = self._slew
        self._power(self.left, follow(left, _spread(left_jump, right_jump, slew), slew))
        self._power(self.right, follow(right, _spread(right_jump, left_jump, slew), slew))

    @micropython.native
    def _power(self, wheel: Wheel, way: int) -> None:
        """Give a motor its loop's volts. `way` has the sign of its turning, or is 0."""
        if way:
            wheel.encoder.direction = 1 if way > 0 else -1
        wheel.motor.drive(_duty(wheel.loop[VOLTS], self._supply, self._curve))


@micropython.viper
def _spread(jump: int, other: int, slew: int) -> int:
    """Give a tick's part of a wheel's jump in speed. Both wheels' shrink alike, which keeps the course."""
    largest = jump if jump > 0 else 0 - jump
    if other > largest or other + largest < 0:
        largest = other if other > 0 else 0 - other
    return jump if largest <= slew else (jump * slew + largest // 2) // largest


@micropython.viper
def _duty(volts: int, supply: int, curve: ptr32) -> int:
    """Look up the duty that gives these µV from a supply of so many mV, in the bridge's power curve."""
    sign = 1 if volts > 0 else -1
    share = (sign * volts // 1000 * _CURVE_STEPS << 8) // supply  # in 256ths of the curve's steps
    step = share >> 8
    if step >= _CURVE_STEPS:
        return sign * curve[_CURVE_STEPS]
    return sign * (curve[step] + ((curve[step + 1] - curve[step]) * (share & 0xFF) >> 8))
