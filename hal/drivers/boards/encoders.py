"""Encoders on the Pi's own pins. Their callbacks run in lgpio's thread, and must not raise."""

import math

from hal.config.sections import RobotConfig
from hal.drivers.host import Host

# Judgements. A disc's chatter is over once its pin has been still for this share of the time between two
# edges at full speed. The rest is room for narrow slots, and for motors that are faster than their file says.
_QUIET_SHARE = 0.25
_LONGEST_QUIET = 0.002  # seconds


class QuadratureCounter:
    """Counts a quadrature encoder on all four edges of each cycle.

    gpiozero's `RotaryEncoder` counts one of the four, at a quarter of the speed.
    """

    shows_rest = True
    """Whether a count that has not changed for a moment means that the wheel is at rest."""

    def __init__(self, pins: tuple[int, int], reverse: bool, host: Host) -> None:
        self.count = 0
        """The total of edges; forward is positive."""
        self.lost = 0
        """Edges known to have been missed: a pin came up with the level that it already had."""
        first, second = reversed(pins) if reverse else pins
        self._a = self._b = 0  # an edge may come before the pins have been read
        a, b = host.watch(first, self._a_changed), host.watch(second, self._b_changed)
        self._a, self._b = a.state, b.state
        self.count = self.lost = 0

    def follow(self, duty: int) -> None:
        """Ignore the motor's duty: the two channels tell the direction."""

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


class DiscCounter:
    """Counts both edges of a slotted disc, in the direction in which its motor was last driven.

    The LM393 of a light gate chatters. So edges that follow each other closely are one burst, which counts
    once if it leaves the pin at the other level, and not at all if it does not.
    """

    shows_rest = False  # its edges are too far apart

    def __init__(self, pin: int, config: RobotConfig, host: Host) -> None:
        self.count = 0
        """The total of edges; forward is positive."""
        self.lost = 0
        """Edges known to have been missed: a burst began with the level that the pin already had."""
        self._quiet = quiet_seconds(config)
        self._direction = 1
        self._last_edge = -math.inf
        self._level = self._level_before = self._count_before = 0  # "before" is before the latest burst
        self._level = host.watch(pin, self._changed).state

    def follow(self, duty: int) -> None:
        """Take the direction from the motor's duty. At 0 the wheel rolls on as it did."""
        if duty:
            self._direction = 1 if duty > 0 else -1

    def _changed(self, ticks: float, level: int) -> None:
        if ticks - self._last_edge >= self._quiet:
            self._level_before, self._count_before = self._level, self.count
            if level == self._level:
                self.lost += 1
        self._last_edge, self._level = ticks, level
        self.count = self._count_before + (self._direction if level != self._level_before else 0)


def quiet_seconds(config: RobotConfig) -> float:
    """Work out for how long a disc's pin must be still to end a burst."""
    full_speed = max(config.motors.left_gain, config.motors.right_gain) * config.battery.volts
    return min(_QUIET_SHARE * config.wheels.mm_per_count / full_speed, _LONGEST_QUIET)
