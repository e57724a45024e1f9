"""Odometry by encoders whose counts are too far apart to steer by. A model of each motor fills the gaps."""

import math

from hal import causes
from hal.causes import Cause
from hal.config.sections import Motors, RobotConfig
from hal.drivers.board import Counts, Volts
from hal.estimation.filter.kalman import KalmanFilter
from hal.estimation.odometry.motor_model import WANDER, MotorModel, suspects_without_direction
from hal.estimation.odometry.odometry import Odometry
from hal.model.numbers import clamp

_POSITION, _SPEED, _ERROR = range(3)  # an observer's states; the last is the mm/s that the model is off by

# Tuned in simulation.
_MODEL_STD = 0.15  # of the speed that the volts should give
_MODEL_WANDER = 0.5  # seconds in which the model's error may change by as much again
_LEAST_SPEED_STD = 60.0  # mm/s that stand in for that speed while it is lower
_EDGE_STD = 0.12  # counts by which an edge may be out of place: slots and bars are not equally wide
_SURE_SPEED = 15.0  # mm/s from which the model tells which way a slotted disc has turned
_CATCH_UP_SECONDS = 0.05  # over which a correction is handed on, so that the wheel loop does not jerk
_CREEP = 0.004  # added to the filter's, for each mm between two counts


class WheelObserver(KalmanFilter):
    """Follows one wheel between the edges of a coarse encoder. The model predicts, and each edge corrects."""

    def __init__(self, gain: float, motors: Motors, config: RobotConfig) -> None:
        self._count_mm = config.wheels.mm_per_count
        super().__init__([self._count_mm / math.sqrt(12), 0.0, _MODEL_STD * _LEAST_SPEED_STD])
        self._model = MotorModel(gain, motors, config.driving.period)
        self._by_volts = MotorModel(gain, motors, config.driving.period)  # no wrong sign can mislead this one
        self._time_constant = motors.time_constant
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

        `way` has the sign of the wheel's turning by its volts, or is 0 if that is not known.
        """
        count_mm = self._count_mm
        in_slot = self.x[_POSITION] - self._slot * count_mm
        edges = self._signed(edges, way or in_slot)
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

    def _signed(self, edges: int, way: float) -> int:
        """Give a step's edges their true sign, if the wheel seems to turn this `way`."""
        return edges


class DiscObserver(WheelObserver):
    """Follows a wheel that has a slotted disc, whose one channel cannot tell forwards from backwards."""

    def _signed(self, edges: int, way: float) -> int:
        # The board's sign is that of the command, which is wrong while the motor brakes.
        return abs(edges) if way >= 0 else -abs(edges)


class CoarseQuadrature(Odometry):
    """Quadrature encoders with few counts."""

    senses_direction = True
    observer = WheelObserver

    def __init__(self, config: RobotConfig) -> None:
        super().__init__(config)
        self.wander = WANDER * config.wheels.track
        self.pose_filter.wheels.creep += _CREEP * config.wheels.mm_per_count
        self._left, self._right = (self.observer(*motor, config) for motor in config.motors.each())

    def roll(self, counts: Counts | None, elapsed: float, volts: Volts) -> tuple[float, float]:
        left, right = counts or (None, None)
        return self._left.roll(left, volts[0], elapsed), self._right.roll(right, volts[1], elapsed)


class SlottedDiscs(CoarseQuadrature):
    """A slotted disc on each wheel."""

    senses_direction = False
    observer = DiscObserver

    @classmethod
    def gyro_suspects(cls, by_gyro: float, by_wheels: float) -> list[Cause]:
        suspects = super().gyro_suspects(by_gyro, by_wheels)
        if causes.WHEEL_SIZE in suspects:
            return suspects
        return suspects_without_direction(by_gyro, by_wheels) or [causes.GYRO, causes.DISC, causes.OBSTACLE]
