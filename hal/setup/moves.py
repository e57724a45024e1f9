"""Turning and driving by odometry alone, and recording every step for the fits.

The frame is the corridor's: x along it from the centre of the first cell, y to the left. A place is x + iy.
"""

import cmath
import math
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, repeat
from typing import NamedTuple

from hal.config.sections import RobotConfig
from hal.control.speed_drive import drive_for
from hal.errors import ButtonStop, RobotFault
from hal.estimation.odometry import Odometer
from hal.hardware.board import Board, Readings
from hal.hardware.clock import Clock
from hal.safety.battery import BatteryWatch
from hal.safety.button import Button
from hal.safety.diagnosis import mention_stall
from hal.safety.stalls import LONG_SECONDS

SPEED, TURN_RATE = 150.0, 2.0  # mm/s and radians a second: a sample every 3 mm or 2°, at 50 Hz
_ACCELERATION = 900.0  # mm/s² at a wheel: far within any tyre's grip, so that odometry holds
_LAG = 0.06  # seconds from a command to its effect: three steps of the slowest shipped robot
_STEERING = 5.0  # radians a second for each radian off course; well damped with that lag
_LOOK_AHEAD = 0.6  # seconds
_SETTLING = 0.16  # seconds
_RAMP, _RAMP_EXCESS = 1.5, 0.25  # V/s, and the volts that it gains while a wheel rolls its first mm
_WORST_STRAIN = 1.6  # more than in a run, since the motors are not yet known
_LONGEST_STRAIN = 0.4  # seconds; a shorter one is the wheels catching up after a stall of the loop
_LONGEST_SILENCE = 0.25  # seconds
_LONGEST_MOVE = 20.0  # seconds

Commands = Iterator[tuple[float, float]]
"""A speed and a turn rate for each step."""


class Step(NamedTuple):
    time: float
    left: float
    right: float
    """mm since the step before, by the file's wheel size."""
    ranges: tuple[float | None, ...]
    volts: tuple[float, float]
    """As commanded after this reading."""


class Rolling(NamedTuple):
    """Factors that turn the file's odometry into the true one."""

    size: float = 1.0
    turn: float = 1.0
    veer: float = 0.0
    """By what share the right wheel is larger than the left."""


class Mover:
    """Each move starts at rest and ends with the motors cut, so that a fit may follow it."""

    def __init__(self, board: Board, config: RobotConfig, clock: Clock, length: float) -> None:
        """`length` is the mm from the centre of the first cell to the far wall."""
        self.steps: list[Step] = []
        self.place, self.heading, self.rolling = 0j, 0.0, Rolling()
        self.motors, self.front = config.motors, config.sensors.front
        """The best descriptions so far. The motors' is in the file's mm."""
        self._board, self._config, self._clock, self._length = board, config, clock, length
        self._period, self._limits = config.driving.period, config.limits & board.limits
        self._odometer, self._button = Odometer(config), Button(config.button)
        self._battery, self._ahead = BatteryWatch(config), deque([math.inf] * 5, maxlen=5)
        self._began, self._stall = clock.now(), 0.0

    def annotate(self, fault: RobotFault) -> None:
        """Say when and where a fault has struck, and whether the loop had stalled on the way."""
        mention_stall(fault, self._stall if self._stall > LONG_SECONDS else 0)
        fault.time, fault.phase = self._clock.now() - self._began, "calibrating"
        fault.cell = 0, round(self.place.real / self._config.maze.cell)

    def find_friction(self) -> None:
        """Raise each motor's volts until its wheel starts forward, and take those for the friction.

        The wheel loop cannot start a motor whose friction, or whose bridge's loss, is far above the file's.
        """
        levels, rolled = [0.0, 0.0], [0.0, 0.0]
        try:
            for readings, _, left, right in self._readings():
                rolled = [rolled[0] + left, rolled[1] + right]
                waiting = [mm < 1 for mm in rolled]
                levels = [v + _RAMP * self._period * w for v, w in zip(levels, waiting, strict=True)]
                if min(rolled) < -3 or max(levels) > self.motors.max_volts:
                    raise _stuck()
                volts = levels[0] * waiting[0], levels[1] * waiting[1]
                self._board.set_volts(*volts)
                self.steps.append(Step(readings.time, left, right, readings.ranges, volts))
                if not any(waiting):
                    break
        finally:
            self._board.stop()
        self.motors = replace(self.motors, friction=max(sum(levels) / 2 - _RAMP_EXCESS, 0))

    def turn_to(self, heading: float, rate: float = TURN_RATE) -> None:
        """Turn on the spot. Headings do not wrap: 2π more is a whole turn to the left."""
        self._run(self._turning(heading, min(rate, self._limits.turn_rate)))

    def go_to(self, place: complex, speed: float = SPEED) -> None:
        """Drive straight to a place, forward or backward, whichever needs the smaller turn first."""
        heading = self.heading + math.remainder(cmath.phase(place - self.place) - self.heading, math.pi)
        if abs(heading - self.heading) > math.radians(3):  # steering takes up less
            self.turn_to(heading)
        self._run(self._driving(place, heading, min(speed, self._limits.search_speed)))

    def _turning(self, heading: float, top: float) -> Commands:
        acceleration = min(2 * _ACCELERATION / self._config.wheels.track, self._limits.turn_acceleration(-1))
        side, rate, spot = math.copysign(1, heading - self.heading), 0.0, self.place
        while (left := side * (heading - self.heading) - rate * _LAG) > 0.005:
            rate = min(top, rate + acceleration * self._period, math.sqrt(acceleration * left))
            behind = ((spot - self.place) / cmath.rect(1, self.heading)).real  # unequal motors wander
            yield _STEERING * behind, side * rate

    def _driving(self, goal: complex, heading: float, top: float) -> Commands:
        acceleration, axis = min(_ACCELERATION, self._limits.acceleration), cmath.rect(1, heading)
        way, speed = math.copysign(1, ((goal - self.place) / axis).real), 0.0
        while (left := way * ((goal - self.place) / axis).real - speed * _LAG) > 0.5:
            self._check_ahead()
            speed = min(top, speed + acceleration * self._period, math.sqrt(1.5 * acceleration * left))
            aside = ((goal - self.place) / axis).imag
            course = heading + way * math.atan2(aside, _LOOK_AHEAD * top)
            yield way * speed, _STEERING * (course - self.heading)

    def _check_ahead(self) -> None:
        """Stop for a wall across the corridor that is less than half as far as its end should be."""
        seen, expected = sorted(self._ahead)[2], self._length - self.place.real - self.front.x
        if math.cos(self.heading) > 0.99 and seen < min(expected, self._config.maze.cell) / 2:
            raise RobotFault(
                f"The front sensor sees a wall at {seen:.0f} mm, where the corridor should go on for "
                f"{expected:.0f} mm. Check its length against --cells, and that the robot began in an end "
                "cell, facing along it.",
                causes=["placement", "obstacle", "front sensor"],
            )

    def _run(self, motion: Commands) -> None:
        wheels = drive_for(self._board, replace(self._config, motors=self.motors))
        commands = chain(motion, repeat((0.0, 0.0), round(_SETTLING / self._period)))
        self._ahead.extend([math.inf] * 5)
        strained = 0.0
        try:
            for readings, elapsed, left, right in self._readings():
                wheels.observe(left, right, elapsed)
                strained = strained + self._period if wheels.strain > _WORST_STRAIN else 0.0
                if strained > _LONGEST_STRAIN:
                    raise _stuck()
                command = next(commands, None)
                if command:
                    wheels.drive(*command)
                else:
                    wheels.rest()
                self.steps.append(Step(readings.time, left, right, readings.ranges, wheels.volts))
                if not command:
                    return
        finally:
            self._board.stop()

    def _readings(self) -> Iterator[tuple[Readings, float, float, float]]:
        """Each step's readings, the seconds since the last, and the mm that each wheel has rolled."""
        clock, before = self._clock, self._board.read().time
        due = clock.now()
        end, silence = due + _LONGEST_MOVE, 0.0
        while due < end:
            due = max(due + self._period, clock.now())
            clock.sleep_until(due)
            self._stall = max(self._stall, clock.now() - due)
            readings = self._board.read()
            fresh = readings.time > before
            silence = 0.0 if fresh and readings.counts else silence + self._period
            if silence > _LONGEST_SILENCE:
                raise RobotFault(
                    "The board has stopped reporting the encoders. Check its cable and supply.",
                    causes=["cable"],
                )
            if fresh:
                if self._button.pressed(readings):
                    raise ButtonStop("Stopped by the robot's button.", causes=["button"])
                self._battery.check(readings)
                elapsed, before = min(readings.time - before, _LONGEST_SILENCE), readings.time
                left, right = self._odometer.roll(readings.counts, elapsed)
                self._reckon(left, right)
                if (raw := readings.ranges[1]) is not None:
                    self._ahead.append(self.front.distance(raw))
                yield readings, elapsed, left, right
        raise RobotFault(
            "A calibration move did not end. Check the wheels and the corridor.", causes=["obstacle"]
        )

    def _reckon(self, left: float, right: float) -> None:
        rolled, (size, turn, veer) = (left + right) / 2, self.rolling
        turned = ((right - left) * turn + rolled * veer) / self._config.wheels.track
        self.place += cmath.rect(rolled * size, self.heading + turned / 2)
        self.heading += turned


def _stuck() -> RobotFault:
    return RobotFault(
        "The wheels do not follow. Check that they are free, then run `micromouse robot doctor`.",
        causes=["obstacle", "motor power"],
    )
