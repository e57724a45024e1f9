"""Both wheels: what drives them, and every reason to cut their power."""

import struct

from .chip import TICK
from .motors import FULL
from .numbers import difference, signed_at, unsigned_at
from .protocol import HEAD
from .set_points import SetPointQueue
from .wheel import DrivenWheel

_OFF, _FOLLOWING, _AT_VOLTS = range(3)

# Judgements, in microseconds.
_SETTLING = 100_000  # after the last set-point, in which the wheels make up their lag
_VOLTS_LEASE = 150_000  # for which volts last; the host's usual stall fits in it
_BRAKING = 500_000  # for which the motors are shorted after a cut, before their pins go low

_CURVE_STEPS = 16
_LEAST_SUPPLY = 100  # mV


class Drive:
    """Runs the wheels from the queue of set-points, or at the host's volts for a moment."""

    def __init__(self, left: DrivenWheel, right: DrivenWheel, payload: bytes, now: int) -> None:
        """`payload` is from the START request: the most change of speed in a tick, and the power curve."""
        self.left, self.right = left, right
        self.stalled = False
        """Whether a stalled wheel has cut the power. It stays off until `stop`."""
        fields: tuple[int, ...] = struct.unpack(f"<H{_CURVE_STEPS + 1}H", payload)
        self._slew, self._curve = fields[0], fields[1:]
        self._queue = SetPointQueue()
        self._mode = _OFF
        self._supply = _LEAST_SUPPLY
        self._last_tick = self._ordered = now
        self._braking = 0  # µs that remain

    @property
    def is_powered(self) -> bool:
        """Whether the motors are being driven."""
        return self._mode != _OFF

    def take_set_points(self, frame: bytearray, size: int, now: int) -> None:
        """Act on a SET_POINTS frame."""
        if self._mode != _FOLLOWING:
            self._queue.clear(now)
        if not self.stalled and self._queue.take(frame, size, now):
            self._supply = max(unsigned_at(frame, HEAD), _LEAST_SUPPLY)
            self._mode = _FOLLOWING

    def take_volts(self, frame: bytearray, now: int) -> None:
        """Act on a VOLTS frame. None on either motor is a stop."""
        left = 1000 * signed_at(frame, HEAD + 2)
        right = 1000 * signed_at(frame, HEAD + 4)
        if not (left or right):
            self.stop()
        elif not self.stalled:
            self._supply = max(unsigned_at(frame, HEAD), _LEAST_SUPPLY)
            self._mode = _AT_VOLTS
            self._ordered = now
            self.left.set_volts(left, left)
            self.right.set_volts(right, right)
            self._apply_volts()

    def stop(self) -> None:
        """Cut the power, and allow the wheels to be driven again after a stall."""
        self.stalled = False
        if self._mode != _OFF:
            self.cut()

    def cut(self) -> None:
        """Brake both motors now."""
        self._mode = _OFF
        self._braking = _BRAKING
        self.left.volts = self.right.volts = 0
        self.left.motor.drive(0)
        self.right.motor.drive(0)

    def tick(self, now: int) -> None:
        """Count the wheels, and set the motors' volts."""
        left, right = self.left, self.right
        elapsed = max(difference(now, self._last_tick), 1)
        self._last_tick = now
        left.count(elapsed)
        right.count(elapsed)
        if self._mode != _OFF and (left.is_stalled or right.is_stalled):
            self.stalled = True
            self.cut()
        if self._mode == _FOLLOWING:
            self._follow(now)
            return
        left.release()
        right.release()
        if self._mode == _AT_VOLTS and difference(now, self._ordered) > _VOLTS_LEASE:
            self.cut()
        self.end_braking(elapsed)

    def end_braking(self, elapsed: int) -> None:
        """Let so many microseconds pass. Once a cut is long enough ago, the motors' pins go low."""
        if self._mode == _OFF and self._braking > 0:
            self._braking -= elapsed
            if self._braking <= 0:
                self.left.motor.coast()
                self.right.motor.coast()

    def _follow(self, now: int) -> None:
        """Drive towards the queue's speeds for the next tick. Any jump is spread, keeping its direction."""
        left, right, queue = self.left, self.right, self._queue
        run_out = queue.advance(now + TICK)
        if run_out > _SETTLING and not (left.speed or right.speed):
            self.cut()
            return
        left_change = queue.left - left.speed
        right_change = queue.right - right.speed
        largest = max(abs(left_change), abs(right_change))
        if largest > self._slew:
            left_change = (left_change * self._slew + largest // 2) // largest
            right_change = (right_change * self._slew + largest // 2) // largest
        left.follow(left_change, self._slew)
        right.follow(right_change, self._slew)
        self._apply_volts()

    def _apply_volts(self) -> None:
        self.left.motor.drive(self._duty(self.left.volts))
        self.right.motor.drive(self._duty(self.right.volts))

    def _duty(self, volts: int) -> int:
        """Look up the duty that gives these µV, in the bridge's power curve."""
        share = (abs(volts) // 1000 * _CURVE_STEPS << 8) // self._supply  # in 256ths of the curve's steps
        step = share >> 8
        if step < _CURVE_STEPS:
            below = self._curve[step]
            duty = below + ((self._curve[step + 1] - below) * (share & 0xFF) >> 8)
        else:
            duty = FULL
        return duty if volts > 0 else -duty
