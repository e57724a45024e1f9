"""Dead reckoning without fine encoders: by a model of each motor, and by coarse counts if there are any."""

import math
from dataclasses import replace

from hal.config.sections import RobotConfig
from hal.drivers.board import Counts
from hal.estimation.kalman import KalmanFilter
from hal.model.numbers import clamp

Volts = tuple[float, float]
"""Left and right."""

_POSITION, _SPEED, _ERROR = range(3)  # an observer's states; the last is the mm/s that the model is off by

# Tuned in simulation.
_MODEL_STD = 0.15  # of the speed that the volts should give
_MODEL_WANDER = 0.5  # seconds in which the model's error may change by as much again
_LEAST_SPEED_STD = 60.0  # mm/s that stand in for that speed while it is lower
_LEAST_FRICTION = 20.0  # mm/s, so that a wheel which is let go does stop
_EDGE_STD = 0.12  # counts by which an edge may be out of place: slots and bars are not equally wide
_SURE_SPEED = 15.0  # mm/s from which the model tells which way a slotted disc has turned
_CATCH_UP_SECONDS = 0.05  # over which a correction is handed on, so that the wheel loop does not jerk


class MotorModel:
    """One wheel's speed as its volts make it: T dv/dt + v = K (volts - f sign v), as in `wheel_loop`."""

    def __init__(self, gain: float, config: RobotConfig) -> None:
        self.speed = 0.0
        self.goal = 0.0
        """The mm/s that the present volts would give in the end, but for friction."""
        self._gain, self._motors = gain, config.motors
        self._period = config.driving.period
        self._acting = 0.0  # volts; a command acts one step late

    def roll(self, volts: float, elapsed: float, drag: float) -> float:
        """Run the motor for `elapsed` seconds since `volts` were commanded. Returns the mm that it rolls.

        `drag` is the mm/s that it loses beyond the file's friction.
        """
        waiting = min(elapsed, self._period)
        rolled = self._run(self._acting, waiting, drag) + self._run(volts, elapsed - waiting, drag)
        self._acting = volts
        return rolled

    def _run(self, volts: float, seconds: float, drag: float) -> float:
        before, self.goal = self.speed, volts * self._gain
        response = 1 - math.exp(-seconds / self._motors.time_constant)
        free = before + (self.goal - before) * response
        friction = self._motors.friction * self._gain + drag
        if (
            abs(self.goal) < abs(drag) or not volts
        ):  # a drag below 0 stands for a strong motor: it drives none
            friction = max(friction, _LEAST_FRICTION)
        self.speed = math.copysign(max(abs(free) - friction * response, 0), free)
        return (before + self.speed) / 2 * seconds


class WheelObserver(KalmanFilter):
    """Follows one wheel between the edges of a coarse encoder. The model predicts, and each edge corrects."""

    def __init__(self, gain: float, config: RobotConfig) -> None:
        self._count_mm = config.wheels.mm_per_count
        super().__init__([self._count_mm / math.sqrt(12), 0.0, _MODEL_STD * _LEAST_SPEED_STD])
        self._model = MotorModel(gain, config)
        self._by_volts = MotorModel(gain, config)  # never corrected, so that no wrong sign can mislead it
        self._time_constant = config.motors.time_constant
        self._slotted = config.encoders == "slotted"
        self._count: int | None = None  # the board's last total
        self._slot = 0  # the wheel is within half a count of so many counts from its start
        self._reported = 0.0  # mm

    def roll(self, count: int | None, volts: float, elapsed: float) -> float:
        """Take the board's total, if any, and the last command. Returns the mm since the last call."""
        rolled = self._predict(volts, elapsed)
        driven_speed = self._by_volts.roll(volts, elapsed, drag=0) / elapsed
        if count is not None:
            edges = 0 if self._count is None else count - self._count
            if edges or volts or abs(self.x[_SPEED]) > _SURE_SPEED:  # or it would creep for ever at rest
                self._correct(edges, abs(rolled), driven_speed if abs(driven_speed) > _SURE_SPEED else volts)
            self._count = count
        behind = self.x[_POSITION] - self._reported - rolled
        rolled += behind * min(elapsed / _CATCH_UP_SECONDS, 1) if rolled else behind
        self._reported += rolled
        return rolled

    def _predict(self, volts: float, elapsed: float) -> float:
        model = self._model
        model.speed = self.x[_SPEED]
        rolled = model.roll(volts, elapsed, drag=self.x[_ERROR])
        self.x[_POSITION] += rolled
        self.x[_SPEED] = model.speed
        if model.speed or volts:
            kept, way = math.exp(-elapsed / self._time_constant), math.copysign(1, model.speed or volts)
            F = {
                _POSITION: {_POSITION: 1.0, _SPEED: elapsed},
                _SPEED: {_SPEED: kept, _ERROR: way * (kept - 1)},
            }
            std = _MODEL_STD * max(abs(model.goal), _LEAST_SPEED_STD)
            self.predict(F, {_ERROR: std**2 * elapsed / _MODEL_WANDER})
        return rolled

    def _correct(self, edges: int, rolled: float, way: float) -> None:
        """Correct the wheel by the edges of a step, in which the model has rolled it so many mm.

        `way` has the sign of a slotted disc's turning, or is 0 if that is not known.
        """
        count_mm = self._count_mm
        in_slot = self.x[_POSITION] - self._slot * count_mm
        if self._slotted:  # the board's sign is that of the command, which is wrong while the motor brakes
            edges = abs(edges) if (way or in_slot) >= 0 else -abs(edges)
        self._slot += edges
        in_slot -= edges * count_mm
        if edges:  # it has come into the slot by no more than it has rolled
            span = min(rolled, count_mm)
            miss = math.copysign((count_mm - span) / 2, -edges) - in_slot
        else:  # it is still somewhere in the slot
            span = count_mm / 2
            miss = clamp(in_slot, -span, span) - in_slot
        if miss:
            noise = span**2 / 12 + (_EDGE_STD * count_mm) ** 2
            self.widen({_POSITION: max(abs(miss) - count_mm, 0) ** 2})  # it has been pushed, or is held
            self.update(miss, {_POSITION: 1.0}, noise, gate=math.inf)


class CoarseOdometer:
    """Follows both wheels on encoders whose counts are too far apart to steer by."""

    def __init__(self, config: RobotConfig) -> None:
        self._left, self._right = (
            WheelObserver(gain, replace(config, motors=motor)) for gain, motor in config.motors.each()
        )

    def roll(self, counts: Counts | None, elapsed: float, volts: Volts) -> tuple[float, float]:
        """Take the totals, `elapsed` seconds after `volts` were commanded. Returns each wheel's mm."""
        left, right = counts or (None, None)
        return self._left.roll(left, volts[0], elapsed), self._right.roll(right, volts[1], elapsed)


class ModelOdometer:
    """Follows both wheels of a robot without encoders, by its motors' models alone."""

    def __init__(self, config: RobotConfig) -> None:
        self.drag = 0.0
        """The mm/s that the motors are known to lose beyond the file's friction."""
        self._left, self._right = (
            MotorModel(gain, replace(config, motors=motor)) for gain, motor in config.motors.each()
        )

    def roll(self, counts: Counts | None, elapsed: float, volts: Volts) -> tuple[float, float]:
        """Run the motors for `elapsed` seconds since `volts` were commanded. Returns each wheel's mm."""
        return self._left.roll(volts[0], elapsed, self.drag), self._right.roll(volts[1], elapsed, self.drag)
