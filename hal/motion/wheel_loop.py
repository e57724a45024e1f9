"""The wheel-speed loop: from a wanted speed and turn rate to volts. docs/motion.md derives it.

A motor with gain K (mm/s a volt), time constant T and friction volts f obeys

    T dv/dt + v = K (volts - f sign v)

Feedforward inverts that model, and gives most of the volts. Feedback on the wheel's position gives the rest,
with gains derived from the same constants, and teaches the loop each motor's real gain and friction.
"""

import math

from hal.config.sections import Motors, RobotConfig
from hal.model.numbers import clamp

# The feedback's design.
_BANDWIDTH = 0.19  # radians a step; the command's delay of one step allows little more
_COARSE_BANDWIDTH = 0.14  # slotted discs tell the lag late, and their ripple would set a faster loop ringing
_SHORTEST_PERIOD = 0.01  # seconds; a faster loop gets no more bandwidth, since it only sees coarser counts
DAMPING = 0.85  # just below critical

# Tuned in simulation.
_RATE_SMOOTHING = 0.7  # the weight of the newest step in the lag's rate
_STICTION_SPEED = 25.0  # mm/s at which all of the friction is made up for
_BREAKAWAY = 2.8  # times its friction, that a wheel at rest gets beyond that
_BREAKAWAY_SECONDS = 0.12  # in which that doubles, while it still sticks
# A slow robot drives on too few volts to free a wheel, and without encoders it cannot notice one that
# sticks. So it dithers: from this many mm/s on, each wheel gets a kick so often.
_DITHER_SPEED, _DITHER_SECONDS = 40.0, 0.07
_RIPPLE_SPEED = 400.0  # mm/s from which the feedback softens, or an encoder's ripple would use up the grip
_LEARNING = 3.0  # a second
_KICK_GRIP = 0.8  # of the tyre's
_STUCK_MM = 0.8  # of lag; more than a count of a fine encoder
_BOOSTS = 0.6, 1.7  # the least and the most; they span motors that are 30% off, behind a lossy bridge
_MOST_FRICTION = 1.0  # volts beyond the file's
_EFFORT_SECONDS = 0.1  # over which the effort is smoothed
WORST_LAG = 25.0  # mm, and
_WORST_EFFORT = 1.5  # volts, beyond which a wheel does not follow


class WheelLoop:
    """The speed loop of one wheel. In each step call `observe`, and then `drive`."""

    def __init__(self, gain: float, motors: Motors, config: RobotConfig) -> None:
        period = config.driving.period
        bandwidth = _COARSE_BANDWIDTH if config.has_coarse_encoders else _BANDWIDTH
        self.owed = 0.0
        """The mm that the wheel has been told to roll but has not yet."""
        self.lag = 0.0
        """The part of that which is overdue: the position error."""
        self.boost = 1.0
        """The factor on the feedforward, as learned."""
        self.friction = motors.friction
        """The volts that friction takes, as learned."""
        self.effort = 0.0
        """The volts of feedback, smoothed: near 0 while the motor behaves as described."""
        self.expected = 0.0
        """The mm/s that the volts so far should give."""
        self.speed = 0.0
        """The mm/s that it was meant to have at the last reading. A command acts one step late."""
        self.volts = 0.0
        self._asked = 0.0  # mm/s, in the last command
        self._lag_rate = 0.0  # mm/s
        self._resumed = False
        self._stuck = 0.0  # seconds for which it has stood, though it should have turned
        self._just_kicked = False  # then it is too soon to tell whether that has freed it
        self._since_kick = 0.0  # seconds
        self._dithers = config.encoders == "none"
        self._counts_finely = not (self._dithers or config.has_coarse_encoders)
        self._gain, self._motors, self._period = gain, motors, period
        self._omega = bandwidth / max(period, _SHORTEST_PERIOD)  # radians a second
        self._response = 1 - math.exp(-period / motors.time_constant)  # of a change, made in one step

    @property
    def strain(self) -> float:
        """How hard the wheel is to control: above 1, it cannot be made to follow."""
        return max(abs(self.lag) / WORST_LAG, abs(self.effort) / _WORST_EFFORT)

    def observe(self, rolled: float, elapsed: float) -> None:
        """Take the mm that the wheel has rolled in the last `elapsed` seconds, and update its lag."""
        mean_speed = (self.speed + self._asked) / 2
        under_way = mean_speed * self._period  # asked for, but not yet due
        if self._resumed:
            self._resumed = False
            self.owed = self.lag + under_way
            return
        turning = abs(rolled) > abs(mean_speed) * elapsed / 4
        next_lag = self.lag + mean_speed * elapsed  # if it stands
        trailing = abs(next_lag) > _STUCK_MM and next_lag * mean_speed > 0
        self._stuck = self._stuck + self._period if trailing and not turning else 0.0
        self.owed += mean_speed * elapsed - rolled
        lag = self.owed - under_way
        lag_rate = (lag - self.lag) / max(elapsed, self._period)
        self._lag_rate += _RATE_SMOOTHING * (lag_rate - self._lag_rate)
        self.lag = lag

    def resume(self, rolled: float, elapsed: float) -> float:
        """Start again after missed steps, in which the volts stood still. Returns the mm/s to go on from.

        What the wheel has missed is left to the steering: making up for it here would spin the wheel.
        """
        # Under steady volts v(t) = before + (final - before) (1 - exp(-t / T)), whose mean is known.
        before, time_constants = self.speed, elapsed / self._motors.time_constant
        risen = 1 - math.exp(-time_constants)
        final = before + (rolled / elapsed - before) / (1 - risen / time_constants)
        return self.restart(before + (final - before) * risen)

    def restart(self, speed: float) -> float:
        """Go on from these mm/s, whatever was asked. Returns what the volts make of them in a step."""
        self.speed = self.expected = speed
        self._asked = self._one_step_on(self.speed)
        self._lag_rate, self._resumed = 0.0, True
        return self._asked

    def drive(self, speed: float, traction: float) -> float:
        """Work out the volts that bring the wheel to `speed` mm/s in one step.

            volts = boost * feedforward + feedback + friction * direction

        `traction` is the mm/s² that the tyre has left: a spinning wheel cannot be controlled.
        """
        last = self._asked
        self.speed, self._asked = last, speed
        feedforward = (last + (speed - last) / self._response) / self._gain
        feedback = self._feedback()
        direction = self._direction((last + speed) / 2)

        if not self._stuck:
            self._learn(feedback, feedforward, direction)
        self.effort += (feedback - self.effort) * self._period / _EFFORT_SECONDS
        feedback = self._within_traction(feedback, (speed - last) / self._period, traction)

        volts = feedforward * self.boost + feedback + self.friction * direction
        sticks = self._stuck > 0 and speed * self.lag > 0 and not self._just_kicked
        is_due = self._dithers and abs(speed) > _DITHER_SPEED and self._since_kick > _DITHER_SECONDS
        self._just_kicked = sticks or is_due or bool(speed and not last)
        self._since_kick = 0.0 if self._just_kicked else self._since_kick + self._period
        if self._just_kicked:
            volts = self._kicked(volts, speed, traction)
        self.expected = self._one_step_on(self.expected)
        self.volts = clamp(volts, -self._motors.max_volts, self._motors.max_volts)
        return self.volts

    def release(self) -> None:
        """Let go of the wheel. What has been learned of the motor stays."""
        self.speed = self._asked = self.expected = 0.0
        self.owed = self.lag = self._lag_rate = 0.0
        self.effort = self.volts = self._stuck = 0.0

    def _feedback(self) -> float:
        """Work out the volts of a PD controller that makes the lag e obey e'' + 2ζω e' + ω² e = 0.

        By the motor's model that takes (ω² T e + (2ζω T - 1) e') / K.
        """
        omega, time_constant = self._omega, self._motors.time_constant
        softening = _RIPPLE_SPEED / max(abs(self.speed), _RIPPLE_SPEED)
        stiffness = min(omega**2, (_BANDWIDTH / _SHORTEST_PERIOD) ** 2 * math.sqrt(softening)) * time_constant
        damping = max(2 * DAMPING * omega * time_constant - 1, 0) * softening
        return (stiffness * self.lag + damping * self._lag_rate) / self._gain

    def _kicked(self, volts: float, way: float, traction: float) -> float:
        """Raise the volts to what frees a wheel from rest, as far as a tyre with this `traction` takes them.

        The kick has the sign of `way`. It grows for as long as the wheel sticks. A wheel without a fine
        encoder gets all of it at once, since nothing would tell in time that it was too little.
        """
        friction, direction = self._motors.friction, math.copysign(1, way)
        extra = _BREAKAWAY * friction
        if self._counts_finely:
            extra = min(extra, _KICK_GRIP * traction * self._motors.time_constant / self._gain)
        kick = friction + extra * (1 + self._stuck / _BREAKAWAY_SECONDS)
        return direction * max(direction * volts, kick)

    def _direction(self, speed: float) -> float:
        """Give the sign of the wheel's motion, catching up included, as a ramp from -1 to 1.

        Feedback closes a lag e at about ω e / 2, so a wheel that stands but trails counts as moving.
        """
        return clamp((speed + self._omega * self.lag / 2) / _STICTION_SPEED, -1, 1)

    def _within_traction(self, feedback: float, planned: float, traction: float) -> float:
        """Limit the feedback, so that with the `planned` mm/s² it asks no more than the tyre has."""
        per_acceleration = self._motors.time_constant / self._gain
        return clamp(
            feedback, (-traction - planned) * per_acceleration, (traction - planned) * per_acceleration
        )

    def _learn(self, feedback: float, feedforward: float, direction: float) -> None:
        """Shift lasting feedback into the motor's gain and friction, by normalised least mean squares."""
        lesson = _LEARNING * self._period * feedback / (1 + feedforward * feedforward)
        self.boost = clamp(self.boost + lesson * feedforward, *_BOOSTS)
        self.friction = clamp(
            self.friction + lesson * direction / 2, 0, self._motors.friction + _MOST_FRICTION
        )

    def _one_step_on(self, speed: float) -> float:
        """Predict the mm/s after one step of the present volts, by the motor as it has been learned."""
        driving_volts = math.copysign(max(abs(self.volts) - self.friction, 0), self.volts)
        steady_speed = driving_volts * self._gain / self.boost
        return speed + (steady_speed - speed) * self._response


def forward_and_turn(left: float, right: float, track: float) -> tuple[float, float]:
    """Turn the wheels' mm into the body's mm and radians; or their speeds into its speed and turn rate."""
    return (left + right) / 2, (right - left) / track


def wheel_speeds(speed: float, turn_rate: float, track: float) -> tuple[float, float]:
    """Turn the body's mm/s and radians a second into the left and the right wheel's mm/s."""
    spin = turn_rate * track / 2
    return speed - spin, speed + spin
