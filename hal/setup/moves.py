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

# These are judgements, with the reason beside each that has one.
SPEED, TURN_RATE = 150.0, 2.0  # mm/s and radians a second: a sample every 3 mm or 2°, at 50 Hz
_ACCELERATION = 900.0  # mm/s² at a wheel: far within any tyre's grip, so that odometry holds
_LAG = 0.06  # seconds from a command to its effect: three steps of the slowest shipped robot
_STEERING = 5.0  # radians a second for each radian off course; well damped with that lag
_LOOK_AHEAD = 0.6  # seconds of driving to the point on the line that is steered for
_SETTLING = 0.16  # seconds for which the wheels are held still after a move
_BRAKING = 0.75  # of the acceleration, on a straight
_NEAR_ENOUGH, _TURNED_ENOUGH = 0.5, 0.005  # mm and radians from the end of a move
_LEAST_TURN = math.radians(3)  # on the spot, before a straight; steering takes up less
_FRONT_SAMPLES = 5  # whose median is the range ahead, so that wild ones are ignored
_FACING_END = 0.99  # the cosine of a heading that is within 8° of the corridor's
_STARTED, _BACKWARDS = 1, -3  # mm that show a wheel to be rolling, or to be wired the wrong way
_RAMP, _RAMP_EXCESS = 1.5, 0.25  # V/s, and the volts that it gains while a wheel rolls its first mm
_WORST_STRAIN = 1.6  # more than in a run, since the motors are not yet known
_LONGEST_STRAIN = 0.4  # seconds; a shorter one is the wheels catching up after a stall of the loop
_LONGEST_SILENCE = 0.25  # seconds
_LONGEST_MOVE = 20.0  # seconds

FRONT = 1
"""The index of the front sensor, among left, front and right."""

Commands = Iterator[tuple[float, float]]
"""A speed and a turn rate for each step."""


class Step(NamedTuple):
    """The record of one control step."""

    time: float
    left: float
    right: float
    """The mm rolled since the step before, by the file's wheel size."""
    ranges: tuple[float | None, ...]
    volts: tuple[float, float]
    """The left and right volts, as commanded after this reading."""


class Rolling(NamedTuple):
    """Factors that turn the file's odometry into the true one."""

    size: float = 1.0
    turn: float = 1.0
    veer: float = 0.0
    """By what share the right wheel is larger than the left."""


class _Tick(NamedTuple):
    """Fresh readings, the seconds since the last, and the mm that each wheel has rolled in them."""

    readings: Readings
    elapsed: float
    left: float
    right: float

    def step(self, volts: tuple[float, float]) -> Step:
        """Make the record of this step, in which `volts` were commanded."""
        return Step(self.readings.time, self.left, self.right, self.readings.ranges, volts)


class Mover:
    """The robot, driven by dead reckoning, with a record of its steps.

    Each move starts at rest and ends with the motors cut, so that a fit may follow it.
    """

    def __init__(self, board: Board, config: RobotConfig, clock: Clock, length: float) -> None:
        """`length` is the mm from the centre of the first cell to the far wall."""
        self.steps: list[Step] = []
        self.place, self.heading = 0j, 0.0
        # The best descriptions so far. The motors' is in the file's mm.
        self.rolling = Rolling()
        self.motors = config.motors
        self.front = config.sensors.front

        self._board = board
        self._config = config
        self._clock = clock
        self._length = length
        self._period = config.driving.period
        self._limits = config.limits & board.limits
        self._odometer = Odometer(config)
        self._button = Button(config.button)
        self._battery = BatteryWatch(config)
        self._ahead = deque([math.inf] * _FRONT_SAMPLES, maxlen=_FRONT_SAMPLES)  # the latest front ranges
        self._began = clock.now()
        self._stall = 0.0  # the most seconds by which a step has been late

    def annotate(self, fault: RobotFault) -> None:
        """Say when and where a fault has struck, and whether the loop had stalled on the way."""
        mention_stall(fault, self._stall if self._stall > LONG_SECONDS else 0)
        fault.time = self._clock.now() - self._began
        fault.phase = "calibrating"
        fault.cell = 0, round(self.place.real / self._config.maze.cell)

    def find_friction(self) -> None:
        """Raise each motor's volts until its wheel starts forward, and take those for the friction.

        The wheel loop cannot start a motor whose friction, or whose bridge's loss, is far above the file's.
        """
        levels = [0.0, 0.0]  # the volts that the left and the right motor have come to
        rolled = [0.0, 0.0]
        try:
            for tick in self._ticks():
                rolled = [rolled[0] + tick.left, rolled[1] + tick.right]
                waiting = [wheel for wheel in (0, 1) if rolled[wheel] < _STARTED]
                volts = [0.0, 0.0]
                for wheel in waiting:
                    levels[wheel] += _RAMP * self._period
                    volts[wheel] = levels[wheel]
                if min(rolled) < _BACKWARDS or max(levels) > self.motors.max_volts:
                    raise _stuck()
                left_volts, right_volts = volts
                self._board.set_volts(left_volts, right_volts)
                self.steps.append(tick.step((left_volts, right_volts)))
                if not waiting:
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
        if abs(heading - self.heading) > _LEAST_TURN:
            self.turn_to(heading)
        self._run(self._driving(place, heading, min(speed, self._limits.search_speed)))

    def _turning(self, heading: float, top: float) -> Commands:
        """Command a turn on the spot, at up to `top` radians a second."""
        acceleration = min(2 * _ACCELERATION / self._config.wheels.track, self._limits.turn_acceleration(-1))
        side = math.copysign(1, heading - self.heading)
        spot = self.place
        rate = 0.0
        while True:
            remaining = side * (heading - self.heading) - rate * _LAG
            if not remaining > _TURNED_ENOUGH:
                return
            rate = min(top, rate + acceleration * self._period, math.sqrt(acceleration * remaining))
            behind = ((spot - self.place) / cmath.rect(1, self.heading)).real  # unequal motors wander
            yield _STEERING * behind, side * rate

    def _driving(self, goal: complex, heading: float, top: float) -> Commands:
        """Command a straight at up to `top` mm/s, along the line through `goal` with this heading."""
        acceleration = min(_ACCELERATION, self._limits.acceleration)
        axis = cmath.rect(1, heading)
        way = math.copysign(1, ((goal - self.place) / axis).real)  # 1 forward, -1 backward
        speed = 0.0
        while True:
            to_goal = (goal - self.place) / axis  # along the line, and to the left of it
            remaining = way * to_goal.real - speed * _LAG
            if not remaining > _NEAR_ENOUGH:
                return
            self._check_ahead()
            stoppable = math.sqrt(2 * _BRAKING * acceleration * remaining)
            speed = min(top, speed + acceleration * self._period, stoppable)
            course = heading + way * math.atan2(to_goal.imag, _LOOK_AHEAD * top)
            yield way * speed, _STEERING * (course - self.heading)

    def _check_ahead(self) -> None:
        """Stop for a wall across the corridor that is less than half as far as its end should be."""
        seen = sorted(self._ahead)[_FRONT_SAMPLES // 2]
        expected = self._length - self.place.real - self.front.x
        if math.cos(self.heading) > _FACING_END and seen < min(expected, self._config.maze.cell) / 2:
            raise RobotFault(
                f"The front sensor sees a wall at {seen:.0f} mm, where the corridor should go on for "
                f"{expected:.0f} mm. Check its length against --cells, and that the robot began in an end "
                "cell, facing along it.",
                causes=["placement", "obstacle", "front sensor"],
            )

    def _run(self, motion: Commands) -> None:
        """Give the wheel loop these commands, one a step, and then let the robot settle."""
        wheels = drive_for(self._board, replace(self._config, motors=self.motors))
        commands = chain(motion, repeat((0.0, 0.0), round(_SETTLING / self._period)))
        self._ahead.extend([math.inf] * _FRONT_SAMPLES)
        strained = 0.0  # seconds on end
        try:
            for tick in self._ticks():
                wheels.observe(tick.left, tick.right, tick.elapsed)
                strained = strained + self._period if wheels.strain > _WORST_STRAIN else 0.0
                if strained > _LONGEST_STRAIN:
                    raise _stuck()
                command = next(commands, None)
                if command:
                    wheels.drive(*command)
                else:
                    wheels.rest()
                self.steps.append(tick.step(wheels.volts))
                if not command:
                    return
        finally:
            self._board.stop()

    def _ticks(self) -> Iterator[_Tick]:
        """Read the board at the control rate, and yield each fresh reading. Raise if the move never ends."""
        clock = self._clock
        before = self._board.read().time
        due = clock.now()
        end = due + _LONGEST_MOVE
        silence = 0.0  # seconds without the encoders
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
                yield self._take_in(readings, elapsed=min(readings.time - before, _LONGEST_SILENCE))
                before = readings.time
        raise RobotFault(
            "A calibration move did not end. Check the wheels and the corridor.", causes=["obstacle"]
        )

    def _take_in(self, readings: Readings, elapsed: float) -> _Tick:
        """Check the button and the battery, move the pose on, and note the range ahead."""
        if self._button.pressed(readings):
            raise ButtonStop("Stopped by the robot's button.", causes=["button"])
        self._battery.check(readings)
        left, right = self._odometer.roll(readings.counts, elapsed)
        self._reckon(left, right)
        raw = readings.ranges[FRONT]
        if raw is not None:
            self._ahead.append(self.front.distance(raw))
        return _Tick(readings, elapsed, left, right)

    def _reckon(self, left: float, right: float) -> None:
        """Move the pose on by the mm that each wheel has rolled."""
        size, turn, veer = self.rolling
        rolled = (left + right) / 2
        turned = ((right - left) * turn + rolled * veer) / self._config.wheels.track
        self.place += cmath.rect(rolled * size, self.heading + turned / 2)
        self.heading += turned


def _stuck() -> RobotFault:
    """Make the fault for wheels that do not turn as they are told."""
    return RobotFault(
        "The wheels do not follow. Check that they are free, then run `micromouse robot doctor`.",
        causes=["obstacle", "motor power"],
    )
