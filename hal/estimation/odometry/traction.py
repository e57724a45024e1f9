"""Noticing that a wheel slips, by holding its encoder against a model of its motor.

The body is heavy, so a wheel that grips changes its speed only as fast as the motor can push the whole robot.
One that hops or skids has only itself to turn, and leaves the model within a step or two. What it then turns
beyond the model is slip, and does not count as travel. docs/estimation.md explains it.
"""

import math
from collections import deque

from hal.config.sections import Motors, RobotConfig
from hal.estimation.filter.kalman import KalmanFilter, Row
from hal.estimation.filter.wheel_errors import RIPPLE_PRIOR, wheel_angle
from hal.model.numbers import clamp
from hal.model.route import HOP_SPEED

# The states.
_RIM = 0  # the mm that the rim has turned
_SLIP = 1  # the part of those that was spin
_SPEED = 2  # the mm/s that the rim has if it grips
_SPIN = 3  # the mm/s that it has beyond those
_STRENGTH = 4  # the share by which the motor is stronger than its file says
_DRAG = 5  # the mm/s that it loses beyond its friction
_TURNING = 6  # the share by which the robot answers steering more quickly than a change of speed
_HASTE = 7  # the share of a step by which volts act sooner than one step after their command
_COSINE, _SINE = 8, 9  # the encoder's ripple, as in `EncoderErrors`
_MOTOR_PRIORS = 0.1, 80.0, 0.6, 0.6

# Fitted to runs in our simulator and in a rigid-body model, whose tyres and wheels are quite different.
_WHEEL_SHARE = 0.14  # of the inertia that a motor feels, the part that is its own and its wheel's
_WANDER = {_SPEED: 400.0, _STRENGTH: 2e-5, _DRAG: 400.0, _TURNING: 2.5e-4, _HASTE: 1e-4}  # variances a second
_TIMING = 0.0027  # seconds by which a command may act sooner or later than expected
_COUNT_VARIANCE = 1 / 8  # counts²
_LEAST_SPEED = 60.0  # mm/s, below which a wheel may stick
_GATE = 3.0  # standard deviations from the model, beyond which something has happened to the wheel
_ONSET = 0.6  # of the speed that would explain it, by which the filter is then unsure
_SPIN_SECONDS = 0.035  # in which a spin dies away, unless the counts bear it out
_LEAST_SPIN = 20.0  # mm/s, below which it always does
# Standard deviations over a second: of the spin, for each mm/s of spin and of pull; and of the speed.
_SPIN_BY_SPIN, _SPIN_BY_PULL, _SPEED_BY_SPIN = 3.0, 0.18, 0.2
_PULL_SECONDS = 0.05  # for which a wheel in the air remembers its volts
_JOLT = 80.0  # mm/s slower than those volts could make it: then it has run into something
_MAY_HOP = 0.9 * HOP_SPEED  # mm/s; its speed is known only so well
_SURE_GRIP = 0.8  # of the file's: what a tyre gives even in dust

# The *misfit* is the factor by which the model's speed wanders more than it should.
_USUAL_SURPRISE, _MOST_SURPRISE = 0.9, 3.0  # squared standard deviations of a count from the model
_ADAPTING = 0.05  # the share by which the misfit changes in a step, for each of those
_BAD_MISFIT, _WORST_MISFIT = 8.0, 1000.0  # from the first, the model no longer overrules the encoder
_USUAL_SECONDS = 2.0  # over which the misfit must also have been low
_UNPROVEN_MISFIT = 12.0  # at first, and after a jolt: a miswired or blocked wheel must not pass for slip

_LONGEST_STEP = 0.06  # seconds; in a longer one, the model cannot say when the volts have acted
_SLIPPING = 40.0  # mm/s of spin
_LONGEST_SLIP = 0.2  # seconds, after which the encoder is believed again, and any fault can show


class TractionObserver(KalmanFilter):
    """Follows one wheel that has a fine encoder. In each step call `drive`, and then `slipped`.

    A motor's *free speed* is where its volts would take it in the end, and its *pull* is how far off that is.
    """

    def __init__(self, gain: float, motors: Motors, config: RobotConfig) -> None:
        self._radius = config.wheels.diameter / 2
        ripple_prior = RIPPLE_PRIOR * self._radius
        super().__init__([ripple_prior, 0.0, 0.0, 0.0, *_MOTOR_PRIORS, ripple_prior, ripple_prior])
        self._gain, self._motors, self._period = gain, motors, config.driving.period
        self._count_variance = _COUNT_VARIANCE * config.wheels.mm_per_count**2
        self._counted = 0.0  # mm in all
        self._guessed = 0.0  # of those, the mm since the last true count that the model does not bear out
        self._misfit = _UNPROVEN_MISFIT
        self._usual_misfit = _BAD_MISFIT / 2  # its geometric mean of late
        self._since_count = self._slip_seconds = 0.0
        self._sure_pull = _SURE_GRIP * config.driving.grip * motors.time_constant
        self._commanded = deque([0.0] * 3, maxlen=3)  # the mm/s of the last commands, by the file's gain
        self._driven = self._by_haste = 0.0  # the same of this step's volts, and its derivative
        self._free_speeds: deque[float] = deque(maxlen=math.ceil(_PULL_SECONDS / self._period) + 1)

    @property
    def speed(self) -> float:
        """The mm/s at which the wheel rolls, or will once it grips."""
        return self.x[_SPEED]

    @property
    def is_slipping(self) -> bool:
        """Whether the wheel hops or skids."""
        return self._fits and abs(self.x[_SPIN]) > _SLIPPING

    @property
    def strain(self) -> float:
        """The mm/s by which the motor pulls harder than the tyre surely takes."""
        return max(abs(self._pull) - self._sure_pull, 0)

    @property
    def spin_in_a_hop(self) -> float:
        """The mm/s by which the wheel would spin if it hopped now. It is 0 if it is too slow to hop."""
        return self._pull if abs(self.speed) > _MAY_HOP else 0.0

    @property
    def ripple(self) -> list[tuple[float, float]]:
        """The mm of the ripple's cosine and of its sine, each with its variance."""
        return [(self.x[state], self.P[state][state]) for state in (_COSINE, _SINE)]

    def drive(self, volts: float, elapsed: float) -> float:
        """Take the last command, which was given `elapsed` seconds ago. Returns the motor's pull in mm/s."""
        x = self.x
        self._commanded.append(self._gain * volts)
        oldest, due, newest = self._commanded
        waiting = min(self._period / elapsed, 1)
        self._by_haste = waiting * (newest - due if x[_HASTE] > 0 else due - oldest)
        self._driven = waiting * due + (1 - waiting) * newest + x[_HASTE] * self._by_haste
        friction = self._gain * self._motors.friction + x[_DRAG]
        self._free_speeds.append(self._driven * (1 + x[_STRENGTH]) - self._way * friction)
        return self._pull

    def slipped(self, counted: float, is_a_guess: bool, other_pull: float, elapsed: float) -> float:
        """Take a step's mm by the encoder, and the other motor's pull. Returns the mm that were slip.

        Where the encoder's mm are only a guess, the model's stand in until the next true count.
        """
        self._counted += counted
        is_idle = not (counted or any(self._commanded))
        if is_idle and abs(self.speed) < _LEAST_SPEED:
            self.x[_SPEED] = self.x[_SPIN] = 0.0
            return 0.0
        rim, slip, guessed = self.x[_RIM], self.x[_SLIP], self._guessed
        self._since_count += elapsed
        self.widen(self._process_noise(elapsed))
        F = self._advance(other_pull, elapsed)
        if is_a_guess:
            self.predict(F, {})
            self._guessed += counted - (self.x[_RIM] - rim)
        else:
            self._correct(F)
            self._guessed = self._since_count = 0.0
        spun = (self.x[_SLIP] - slip) / (1 - _WHEEL_SHARE)  # what has sped the wheel up, the body has lacked
        return (spun if self._fits else 0.0) + self._guessed - guessed if counted else 0.0

    @property
    def _fits(self) -> bool:
        """Whether the model is good enough to overrule the encoder."""
        return self._misfit < _BAD_MISFIT and self._usual_misfit < _BAD_MISFIT / 2

    @property
    def _way(self) -> float:
        """1 if the wheel turns forwards or is about to, and -1 if backwards."""
        return math.copysign(1, self.speed or self._driven)

    @property
    def _pull(self) -> float:
        return self._free_speeds[-1] - self.speed - self.x[_SPIN]

    def _process_noise(self, elapsed: float) -> Row:
        """Work out Q for a step. The more a wheel spins, the less is known of how it will go on."""
        time_constant, spin, pull = self._motors.time_constant, abs(self.x[_SPIN]), self._pull
        change = self._commanded[-1] - self._commanded[-2]
        Q = {state: variance * elapsed for state, variance in _WANDER.items()}
        Q[_SPIN] = ((_SPIN_BY_SPIN * max(spin - _LEAST_SPIN, 0)) ** 2 + (_SPIN_BY_PULL * pull) ** 2) * elapsed
        Q[_SPEED] += (_SPEED_BY_SPIN * spin) ** 2 * elapsed + (change * _TIMING / time_constant) ** 2
        Q[_SPEED] *= self._misfit
        if abs(self.speed) < _LEAST_SPEED:
            Q[_SPEED] += (pull * min(elapsed / time_constant, 1)) ** 2
        return Q

    def _advance(self, other_pull: float, elapsed: float) -> dict[int, Row]:
        """Move the state on by the motor's equation, which `wheel_loop` gives. Returns the Jacobian F."""
        x, pull = self.x, self._pull
        steering = (pull - other_pull) / 2
        response = 1 - math.exp(-elapsed / self._motors.time_constant)
        kept = math.exp(-elapsed / _SPIN_SECONDS)
        spin_seconds = _SPIN_SECONDS * (1 - kept)
        by_motor = {
            _STRENGTH: self._driven * response,
            _DRAG: -self._way * response,
            _TURNING: steering * response,
            _HASTE: self._by_haste * response,
        }

        gained = (pull + steering * x[_TURNING]) * response
        x[_RIM] += (x[_SPEED] + gained / 2) * elapsed + x[_SPIN] * spin_seconds
        x[_SLIP] += x[_SPIN] * spin_seconds
        x[_SPEED] += gained
        x[_SPIN] *= kept
        rim_by_motor = {state: slope * elapsed / 2 for state, slope in by_motor.items()}
        return {
            _RIM: {_RIM: 1.0, _SPEED: elapsed, _SPIN: spin_seconds, **rim_by_motor},
            _SLIP: {_SLIP: 1.0, _SPIN: spin_seconds},
            _SPEED: {_SPEED: 1 - response, _SPIN: -response, **by_motor},
            _SPIN: {_SPIN: kept},
        }

    def _correct(self, F: dict[int, Row]) -> None:
        """End a step, whose Jacobian is `F`, by the encoder's count.

        A count that is far from the model shows that the wheel's spin has jumped; or its speed, if it stuck.
        """
        angle = wheel_angle(self._counted, self._radius, self.x[_COSINE], self.x[_SINE])
        ripple = {_COSINE: math.cos(angle), _SINE: math.sin(angle)}
        H = {_RIM: 1.0, **ripple}
        lead = self._counted - sum(slope * self.x[state] for state, slope in H.items())
        surprise = lead**2 / (self._count_variance + self.variance({**F[_RIM], **ripple}))
        self._adapt(surprise)
        if surprise > _GATE**2:
            may_spin = abs(self.speed) > _LEAST_SPEED and self._since_count < _LONGEST_STEP
            self.widen({_SPIN if may_spin else _SPEED: (_ONSET * lead / self._since_count) ** 2})
            if self._since_count >= _LONGEST_STEP:
                self._misfit = max(self._misfit, _UNPROVEN_MISFIT)
        self.predict(F, {})
        self.update(lead, H, self._count_variance, gate=math.inf)
        self._slip_seconds = self._slip_seconds + self._since_count if self.is_slipping else 0.0
        if self._is_held() or self._slip_seconds > _LONGEST_SLIP:
            self.reset(_SPEED, self.speed + self.x[_SPIN], _JOLT)
            self.reset(_SPIN, 0.0, 0.0)
            self._misfit = max(self._misfit, _UNPROVEN_MISFIT)

    def _adapt(self, surprise: float) -> None:
        """Trust the model less while the counts keep missing it, or a poor model would pass for slip."""
        excess = min(surprise, _MOST_SURPRISE) - _USUAL_SURPRISE
        self._misfit = clamp(self._misfit * math.exp(_ADAPTING * excess), 1, _WORST_MISFIT)
        self._usual_misfit *= (self._misfit / self._usual_misfit) ** (self._since_count / _USUAL_SECONDS)

    def _is_held(self) -> bool:
        """Tell whether the wheel has stopped more sharply than its motor could stop it, even in the air."""
        slowest = min(self._way * speed for speed in (self.speed, *self._free_speeds))
        return abs(self.speed) + self._way * self.x[_SPIN] < min(slowest - _JOLT, abs(self.speed) / 2)
