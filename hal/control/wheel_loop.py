"""The wheel-speed loop: from a wanted speed and turn rate to volts.

Most of the voltage comes from the motor constants in the robot file. Feedback on each wheel's position
supplies the rest, with gains derived from the same constants, and teaches the loop each motor's real gain
and friction.
"""

import math

from hal.config.sections import Motors, RobotConfig
from hal.hardware.board import Board

_BANDWIDTH = 0.19  # radians a step; the command's delay of one step allows little more
_DAMPING = 0.85
_LEARNING = 3.0  # a second
_MOST_FRICTION = 1.0  # volts beyond the file's
_STICTION_SPEED = 25.0  # mm/s at which all of the friction is made up for
_GRIP_RESERVE = 1.28  # corrections may use this much more grip than a plan does
WORST_LAG = 25.0  # mm
_WORST_EFFORT = 1.5  # volts


class Wheel:
    def __init__(self, gain: float, motors: Motors, period: float) -> None:
        self.owed = 0.0
        """mm that the wheel has been told to roll but has not yet."""
        self.lag = 0.0
        """The part of that which is overdue."""
        self.boost, self.friction = 1.0, motors.friction
        """As learned: the factor on the volts for a speed, and the volts that friction takes."""
        self.effort = 0.0
        """Volts of feedback, smoothed: near 0 while the motor behaves as described."""
        self.expected = 0.0
        """The speed that the volts so far should give."""
        self.volts = 0.0
        self._gain, self._motors, self._period = gain, motors, period
        self._speeds = 0.0, 0.0  # asked for two steps ago, and in the last
        self._lag_rate, self._resumed = 0.0, False
        self._response = 1 - math.exp(-period / motors.time_constant)

    @property
    def speed(self) -> float:
        """The mm/s that it was meant to have at the last reading."""
        return self._speeds[0]

    def observe(self, rolled: float, elapsed: float) -> None:
        speed = sum(self._speeds) / 2
        if self._resumed:
            self._resumed, self.owed = False, self.lag + speed * self._period
            return
        self.owed += speed * elapsed - rolled
        lag = self.owed - speed * self._period
        self._lag_rate += 0.7 * ((lag - self.lag) / max(elapsed, self._period) - self._lag_rate)
        self.lag = lag

    def resume(self, rolled: float, elapsed: float) -> float:
        """Start again from the speed that the wheel has reached while its volts stood still. Returns that.

        What it has missed is left to the steering: making up for it here would spin the wheel.
        """
        before, spans = self._speeds[0], elapsed / self._motors.time_constant
        risen = 1 - math.exp(-spans)
        final = before + (rolled / elapsed - before) / (1 - risen / spans)  # where those volts lead
        self.expected = now = before + (final - before) * risen
        self._speeds = now, now + (self._pull() - now) * self._response
        self._lag_rate, self._resumed = 0.0, True
        return self._speeds[1]

    def drive(self, speed: float, traction: float) -> float:
        """`traction` is the acceleration that the tyre has left: a spinning wheel cannot be controlled."""
        motors, last = self._motors, self._speeds[1]
        self._speeds = last, speed
        omega, lag_time = _BANDWIDTH / max(self._period, 0.01), motors.time_constant
        feed = (last + (speed - last) / self._response) / self._gain
        damping = max(2 * _DAMPING * omega * lag_time - 1, 0)
        feedback = (omega * omega * lag_time * self.lag + damping * self._lag_rate) / self._gain
        moving = min(max(((last + speed) / 2 + omega * self.lag / 2) / _STICTION_SPEED, -1), 1)
        self._learn(feedback, feed, moving)
        self.effort += (feedback - self.effort) * self._period / 0.1
        planned, volts_each = (speed - last) / self._period, lag_time / self._gain
        feedback = min(max(feedback, (-traction - planned) * volts_each), (traction - planned) * volts_each)
        volts = feed * self.boost + feedback + self.friction * moving
        self.expected += (self._pull() - self.expected) * self._response
        self.volts = min(max(volts, -motors.max_volts), motors.max_volts)
        return self.volts

    def release(self) -> None:
        self.owed = self.lag = self._lag_rate = self.effort = self.expected = self.volts = 0.0
        self._speeds = 0.0, 0.0

    def _learn(self, feedback: float, feed: float, moving: float) -> None:
        """Shift lasting feedback into the motor's gain and friction, by normalised least mean squares."""
        lesson = _LEARNING * self._period * feedback / (1 + feed * feed)
        self.boost = min(max(self.boost + lesson * feed, 0.6), 1.7)
        self.friction = min(
            max(self.friction + lesson * moving / 2, 0), self._motors.friction + _MOST_FRICTION
        )

    def _pull(self) -> float:
        """The speed to which the present volts would bring the motor, as it has been learned."""
        return math.copysign(max(abs(self.volts) - self.friction, 0), self.volts) * self._gain / self.boost


class WheelLoop:
    def __init__(self, board: Board, config: RobotConfig) -> None:
        motors, period = config.motors, config.driving.period
        self.wheels = Wheel(motors.left_gain, motors, period), Wheel(motors.right_gain, motors, period)
        self._board, self._track = board, config.wheels.track
        self._grip = _GRIP_RESERVE * config.driving.grip

    @property
    def expected(self) -> tuple[float, float]:
        """The speeds at which sound wheels would be turning."""
        return self.wheels[0].expected, self.wheels[1].expected

    @property
    def speeds(self) -> tuple[float, float]:
        """Those that the wheels were meant to have at the last reading."""
        return self.wheels[0].speed, self.wheels[1].speed

    @property
    def volts(self) -> tuple[float, float]:
        return self.wheels[0].volts, self.wheels[1].volts

    @property
    def strain(self) -> float:
        """Above 1 when a wheel cannot be made to follow."""
        return max(
            max(abs(wheel.lag) / WORST_LAG, abs(wheel.effort) / _WORST_EFFORT) for wheel in self.wheels
        )

    def observe(self, left: float, right: float, elapsed: float) -> tuple[float, float]:
        """Take the mm that each wheel has rolled. Returns the distance and turn still on their way."""
        left_wheel, right_wheel = self.wheels
        left_wheel.observe(left, elapsed)
        right_wheel.observe(right, elapsed)
        return (left_wheel.owed + right_wheel.owed) / 2, (right_wheel.owed - left_wheel.owed) / self._track

    def resume(self, left: float, right: float, elapsed: float) -> tuple[float, float]:
        """After missed steps, call this before `observe`. Returns the speed and turn rate to go on from."""
        left, right = self.wheels[0].resume(left, elapsed), self.wheels[1].resume(right, elapsed)
        return (left + right) / 2, (right - left) / self._track

    def drive(self, speed: float, turn_rate: float) -> None:
        (left, right), spin = self.wheels, turn_rate * self._track / 2
        traction = math.sqrt(max(self._grip**2 - (speed * turn_rate) ** 2, self._grip**2 / 4))
        self._board.set_volts(left.drive(speed - spin, traction), right.drive(speed + spin, traction))

    def rest(self) -> None:
        for wheel in self.wheels:
            wheel.release()
        self._board.set_volts(0, 0)
