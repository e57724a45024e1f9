"""Measuring a robot that sees no side walls, and so cannot keep clear of a corridor's. A person helps."""

import statistics
from dataclasses import replace
from typing import NamedTuple

from hal import causes
from hal.calibration.assistant import Assistant
from hal.calibration.speeds import Say, within_checks
from hal.calibration.unknowns import within
from hal.calibration.wall_trials import WallTrials
from hal.config.sections import Motors, RobotConfig, Target
from hal.errors import RobotFault
from hal.rig import Rig

# These are judgements, with the reason beside each that has one.
_TARGET_SECONDS = 0.5  # of readings to take the median of
_LEAST_CONTRAST = 0.1  # of the higher level, as the doctor asks
_FIRST_SPEED, _FRICTIONS = 200.0, 2.0  # mm/s by the file, and times its friction: a stiff wheel turns too
_SLOW, _FASTER, _SLOWER = 170.0, 150.0, 0.4  # a wheel below these mm/s gets as many more; or loses this share
_STRAIGHT_SPEED = 130.0  # mm/s, for a sample every 8 mm
_LIKELY = 0.2  # the share by which a ruler's track, or a spin by the wheels' own figures, may be off
_PLACINGS = 3  # tries at setting the robot down, so that one slip does not undo the earlier trials
_NO_FRICTION = -0.15  # volts; down to here a friction below 0 is the timing's error


class _Wheel(NamedTuple):
    """How one wheel alone turns the robot: radians a second for each volt, beyond its `friction` volts."""

    rate_per_volt: float
    friction: float


class OneSensorRoutine:
    """One calibration of the target sensor, the motors and the track. `say` is told the progress."""

    def __init__(self, rig: Rig, assistant: Assistant, say: Say) -> None:
        self._rig, self._old, self._assistant, self._say = rig, rig.config, assistant, say
        self._trials = WallTrials(rig)

    def run(self) -> RobotConfig:
        """Return the description to use from now on. What the person skips stays as it was."""
        config = self._old
        if config.target:
            config = replace(config, target=self._target(config.target))
        driven = self._with_motors(config)
        if not driven:
            self._say("The motors and the track were not measured. Run this again if the robot drives badly.")
            return config
        self._say(
            "One sensor cannot measure its own place and scale, the wheels' diameter or the motors' "
            "time_constant, so these stay as they are. Check the place and the diameter with a ruler."
        )
        return within_checks(driven, self._say)

    def _target(self, target: Target) -> Target:
        """Put the threshold halfway between the card and the floor, whichever of them is paler."""
        levels = []
        for on_card in (True, False):
            if not self._assistant.switch_on("target", on_card):
                self._say(
                    "The target sensor was not measured. With a wrong threshold, `find` answers wrongly."
                )
                return target
            raws = [readings.target for readings in self._rig.steps(_TARGET_SECONDS)]
            levels.append(statistics.median([raw for raw in raws if raw is not None] or [0]))
        card, floor = levels
        seen = f"The target sensor reads {card:g} on the card, and {floor:g} on the floor."
        if abs(card - floor) <= _LEAST_CONTRAST * max(card, floor):
            raise RobotFault(
                f"{seen} It cannot tell them apart. Use white card on a dark floor, or black card on a pale "
                "one. Then check the sensor's cable and height, and its knob if it has one.",
                causes=[causes.TARGET_SENSOR],
            )
        self._say(seen)
        return replace(target, threshold=(card + floor) / 2, active_low=card < floor)

    def _with_motors(self, config: RobotConfig) -> RobotConfig | None:
        """Time each wheel alone, and then both. Returns None if the person would rather not."""
        wheels = []
        for index, side in enumerate(("left", "right")):
            if not self._set_down():
                return None
            self._say(f"Turning on the {side} wheel, at two speeds.")
            wheels.append(self._wheel(index))
        if not self._set_down():
            return None
        self._say("Driving towards the wall, and turning on the spot.")
        return self._with_both_wheels(config, wheels)

    def _set_down(self) -> bool:
        """Have the robot put before the wall, and check that it is there. If it is not, ask again."""
        misplacings = 0
        while self._assistant.face_wall(self._trials.gap):
            seen = self._trials.misplacement()
            if not seen:
                return True
            misplacings += 1
            if misplacings == _PLACINGS:
                raise self._trials.place_fault(seen)
            self._say(f"{seen} Measure the gap, and set the robot down again.")
        return False

    def _wheel(self, index: int) -> _Wheel:
        """Drive the left (0) or the right (1) wheel alone, at two voltages, and draw a line through both."""

        def rate(volts: float) -> float:
            return self._trials.turn((0, volts) if index else (volts, 0)).rate

        (gain, motor), most = self._old.motors.each()[index], self._trials.most_volts
        first = min(_FRICTIONS * motor.friction + _FIRST_SPEED / gain, most)
        first_rate = rate(first)
        speed = first_rate * self._old.wheels.track
        second = first + _FASTER / gain
        if speed > _SLOW or second > most:
            second = first - _SLOWER * min(speed / gain, first)
        rate_per_volt = (rate(second) - first_rate) / (second - first)
        if rate_per_volt <= 0:
            raise _disagreement("A wheel turns no faster with more volts.")
        return _Wheel(rate_per_volt, first - first_rate / rate_per_volt)

    def _with_both_wheels(self, config: RobotConfig, wheels: list[_Wheel]) -> RobotConfig:
        """Drive straight and then spin, at the same volts. The speed over the turn rate is half the track."""
        trials, stated = self._trials, config.wheels.track
        fastest = min(wheel.rate_per_volt * (trials.most_volts - wheel.friction) for wheel in wheels)
        rate = min(_STRAIGHT_SPEED / stated, fastest)  # that each wheel would give alone
        left, right = volts = [wheel.friction + rate / wheel.rate_per_volt for wheel in wheels]
        approached = trials.approach((left, right), rate * stated)  # first, or a reversed motor would run off
        trials.look()
        spin = trials.turn((-left, right))
        if abs(spin.rate / (2 * rate) - 1) > _LIKELY:
            raise _disagreement("The wheels do not turn the robot together as they did alone.")

        speed = approached if spin.counted is None else spin.counted
        track = 2 * speed / spin.rate
        if abs(track / stated - 1) > _LIKELY:
            raise RobotFault(
                f"The robot turns as if its track were {track:.0f} mm, but its file says {stated:g}. Check "
                "[wheels] with a ruler and with `micromouse robot doctor`, and that only one wall is near.",
                causes=[causes.WHEEL_SIZE],
            )
        gains = [wheel.rate_per_volt * track for wheel in wheels]
        frictions = [each - speed / gain for each, gain in zip(volts, gains, strict=True)]
        motors = _described(config.motors, gains, frictions)
        return replace(config, motors=motors, wheels=replace(config.wheels, track=track))


def _described(section: Motors, gains: list[float], frictions: list[float]) -> Motors:
    """Return `[motors]` with these left and right values, or raise a fault if no motor has such."""
    left, right = (max(each, 0.0) for each in frictions)
    left_gain, right_gain = gains
    friction, gap = (left + right) / 2, right - left
    values = {"left_gain": left_gain, "right_gain": right_gain, "friction": friction, "friction_gap": gap}
    if min(frictions) < _NO_FRICTION or any(within(Motors, *each) != each[1] for each in values.items()):
        raise _disagreement(
            f"The motors seem to have gains of {left_gain:.0f} and {right_gain:.0f}, and to start at "
            f"{frictions[0]:.1f} and {frictions[1]:.1f} V, which no robot file can say."
        )
    return replace(section, left_gain=left_gain, right_gain=right_gain, friction=friction, friction_gap=gap)


def _disagreement(seen: str) -> RobotFault:
    """Make the fault for trials that no sound motors explain."""
    return RobotFault(
        f"{seen} Charge the battery, check that the wheels are free and grip, and try again on a hard floor.",
        causes=[causes.MOTOR_POWER, causes.GRIP],
    )
