"""One wheel's speed loop, in whole numbers: µm, mm/s, µs and µV. docs/motion.md derives it."""

import struct

from .encoders import open_encoder
from .motors import Motor
from .numbers import WRAP, difference, within

_LAYOUT = "<BB3BBH" + "B2BBH" + "8I"  # of a WHEEL request: the motor, the encoder, the loop
_NO_PIN = 0xFF

# Tuned in simulation.
_STICTION_SPEED = 25  # mm/s at which all of the friction is made up for
_CATCHING_UP = 10  # mm/s for each mm of lag: a wheel that stands but trails counts as moving
_RATE_SMOOTHING = 2  # ticks
_LEARNING = 15  # thousandths in a tick
_LEAST_BOOST, _MOST_BOOST = 600_000, 1_700_000  # millionths
_MOST_EXTRA_FRICTION = 1_000_000  # µV

# A wheel has stalled if it trails by more than this, or gives no count in so many ticks of hard driving.
_WORST_LAG = 40_000  # µm
_STALL_TICKS = 60


class DrivenWheel:
    """A motor and its encoder. In each tick call `count`, and then `follow` or set `volts`."""

    def __init__(self, payload: bytes) -> None:
        """Take the pins and the constants of a WHEEL request."""
        fields = struct.unpack(_LAYOUT, payload)
        side, bridge, hertz = fields[0], fields[1], fields[6]
        self.motor = Motor(bridge, _fitted(fields[2:5]), hertz, reverse=bool(fields[5]))
        self._encoder = open_encoder(fields[7], _fitted(fields[8:10]), side, quiet=fields[11])
        self._sign = -1 if fields[10] else 1
        self._count_nm: int = fields[12]
        self._per_speed, self._per_change, self._per_lag, self._per_lag_rate = fields[13:17]
        self._friction, self._most_volts, self._stall_volts = fields[17:]

        self.total = 0
        """The count, which wraps round. Forward is positive."""
        self.speed = 0
        """The set-point at this tick."""
        self.next_speed = 0
        """And at the next."""
        self.lag = 0
        self.volts = 0
        self._last_reading = self._encoder.total()
        self._in_count = self._count_nm // 2000  # how far the wheel is taken to be past its last edge
        self._lag_rate = 0
        self._boost = 1_000_000  # the factor on the feedforward, as learned
        self._most_friction = self._friction + _MOST_EXTRA_FRICTION
        self._still_ticks = 0

    @property
    def is_stalled(self) -> bool:
        """Whether it is driven, but does not follow."""
        return self._still_ticks > _STALL_TICKS or abs(self.lag) > _WORST_LAG

    def count(self, elapsed: int) -> None:
        """Read the encoder, `elapsed` µs after the last time, and update the lag.

        Between two edges the wheel is taken to follow its set-point. So the lag changes only by what the
        count contradicts, and coarse counts do not shake the motor.
        """
        reading = self._encoder.total()
        counts = self._sign * difference(reading, self._last_reading)
        self._last_reading = reading
        self.total = (self.total + counts) & WRAP
        self._still_ticks = 0 if counts or abs(self.volts) < self._stall_volts else self._still_ticks + 1

        due = ((self.speed + self.next_speed) * elapsed + 1000) // 2000
        self.speed = self.next_speed
        in_count = self._in_count + due - (counts * self._count_nm + 500) // 1000
        self._in_count = within(in_count, 0, self._count_nm // 1000)
        fallen_behind = in_count - self._in_count
        self.lag += fallen_behind
        self._lag_rate += (1000 * fallen_behind // elapsed - self._lag_rate + 1) // _RATE_SMOOTHING

    def follow(self, change: int, traction: int) -> None:
        """Work out the volts that change the speed by so many mm/s until the next tick.

        `traction` is the most change that the tyre can take: a spinning wheel cannot be controlled.
        """
        self.next_speed = self.speed + change
        feedforward = self._per_speed * self.speed + self._per_change * change
        feedback = self._per_lag * self.lag + self._per_lag_rate * self._lag_rate
        moving = self.speed + change // 2 + _CATCHING_UP * self.lag // 1000
        direction = within(moving, -_STICTION_SPEED, _STICTION_SPEED)
        feedback = within(feedback, -self._most_volts, self._most_volts)
        self._learn(feedback, feedforward // 10_000, direction)

        per_change = self._per_change
        feedback = within(feedback, (-traction - change) * per_change, (traction - change) * per_change)
        boosted = feedforward // 1000 * (self._boost // 1000)
        self.set_volts(boosted + feedback + self._friction * direction // _STICTION_SPEED, moving)

    def set_volts(self, volts: int, way: int) -> None:
        """Ask for these µV, as far as the motor may have them. `way` has the sign of the wheel's turning."""
        self.volts = within(volts, -self._most_volts, self._most_volts)
        if way:
            self._encoder.direction = 1 if way > 0 else -1

    def release(self) -> None:
        """Forget the set-point and the lag. What has been learned of the motor stays."""
        self.speed = self.next_speed = self.lag = self._lag_rate = 0

    def close(self) -> None:
        """Make the motor's pins low outputs, and stop counting."""
        self.motor.close()
        self._encoder.close()

    def _learn(self, feedback: int, centivolts: int, direction: int) -> None:
        """Shift lasting feedback into the motor's gain and friction, by normalised least mean squares."""
        lesson = _LEARNING * feedback // (1000 + centivolts * centivolts // 10)
        self._boost = within(self._boost + lesson * centivolts // 100, _LEAST_BOOST, _MOST_BOOST)
        friction = self._friction + lesson * direction // (2 * _STICTION_SPEED)
        self._friction = within(friction, 0, self._most_friction)


def _fitted(pins: "tuple[int, ...]") -> "list[int]":
    return [pin for pin in pins if pin != _NO_PIN]
