"""Holding the encoders against the motors' model, and the gyro against the wheels."""

import math

from hal import causes
from hal.config.sections import RobotConfig
from hal.drivers.board import Volts
from hal.errors import RobotFault
from hal.estimation.odometry.motor_model import MotorModel
from hal.estimation.odometry.odometry import Odometry, Travel
from hal.safety.sensor_watch import SILENCE_SECONDS
from hal.safety.wheel_watch import WheelTrouble

# Tuned in simulation, with `micromouse bench faults`.
_MEMORY_SECONDS, _WORST_DISAGREEMENT = 0.7, math.radians(30)  # between the gyro and the wheels
_HIGH_STRAIN = 0.8
_LEAST_SPEED = 60.0  # mm/s, below which friction says more than the encoder
_LEAST_MM = 40.0  # of each wheel, before they are compared
_MOST_MM = 700.0  # a robot that has come farther without trouble has no such encoder
_UNEVEN = 1.14  # two sound motors differ by less, nine times in ten


class CountWatch:
    """Holds what each encoder has counted against what its motor's volts should have given.

    A strong motor looks just the same. So this only tells which part to name if the robot loses its way.
    """

    def __init__(self, config: RobotConfig, odometry: Odometry) -> None:
        motors = config.motors.each() if odometry.senses_direction else []
        self._motors = [MotorModel(*motor, config.driving.period) for motor in motors]
        self._counted, self._due = [0.0, 0.0], [0.0, 0.0]

    def take(self, travel: Travel, volts: Volts) -> None:
        """Take a step's travel, and the command before it."""
        for wheel, motor in enumerate(self._motors):
            counted = (travel.left, travel.right)[wheel]
            if not counted:
                motor.speed = 0.0  # it may stick
            due = motor.roll(volts[wheel], travel.seconds, drag=0)
            if abs(counted) > _LEAST_SPEED * travel.seconds:
                self._counted[wheel] += abs(counted)
                self._due[wheel] += math.copysign(1, counted) * due

    @property
    def odd_side(self) -> str | None:
        """The side whose count is the farther from its volts, if the two are uneven."""
        if not _LEAST_MM < min(self._due) < _MOST_MM:
            return None
        left, right = (math.log(counted / due) for counted, due in zip(self._counted, self._due, strict=True))
        if abs(left - right) < math.log(_UNEVEN):
            return None
        return "left" if abs(left) > abs(right) else "right"


class GyroWatch:
    """Holds the gyro's turns against those of the wheels, or of the motors' model."""

    def __init__(self, config: RobotConfig, odometry: Odometry) -> None:
        self._period = config.driving.period
        self._odometry = odometry
        self._silent = -SILENCE_SECONDS  # seconds; the first reading may take longer
        self._by_gyro = self._by_wheels = 0.0  # radians, of late

    def trouble(self, raw: float | None, travel: Travel, strain: float) -> WheelTrouble | None:
        """Take a step's raw reading and its turns, and say what is wrong. Raises a silent gyro's fault.

        Without fine encoders the wheel loop goes by the gyro. So if its `strain` is high, less will do.
        """
        self._silent = self._silent + self._period if raw is None or not math.isfinite(raw) else 0.0
        if self._silent > SILENCE_SECONDS:
            raise RobotFault("The gyro is silent. Check its cable and its power.", causes=[causes.GYRO])
        if travel.by_gyro is None:
            return None
        kept = 1 - self._period / _MEMORY_SECONDS
        self._by_gyro = kept * self._by_gyro + travel.by_gyro
        self._by_wheels = kept * self._by_wheels + travel.by_wheels
        misled = strain > _HIGH_STRAIN and not self._odometry.senses_direction
        if abs(self._by_gyro - self._by_wheels) < _WORST_DISAGREEMENT / (3 if misled else 1):
            return None
        gyro, wheels = math.degrees(self._by_gyro), math.degrees(self._by_wheels)
        seen = (
            f"The gyro has turned {gyro:.0f}° to the left where the wheels should have turned {wheels:.0f}°."
        )
        return WheelTrouble(seen, self._odometry.gyro_suspects(self._by_gyro, self._by_wheels))
