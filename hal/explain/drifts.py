"""What a fit shows to differ from the robot file, by more than it may in a sound robot.

Each function yields findings, with their severity: how many times the tolerance the difference is.
"""

import math
import statistics
from collections.abc import Iterator

import numpy as np

from hal import causes
from hal.calibration.fit import Fit
from hal.calibration.motors import Windows
from hal.calibration.proof import Proof
from hal.explain.findings import Finding

Weighed = tuple[float, Finding]

# A sound robot's errors are those of the standard conditions. These add what the fit may be off by.
_DIAMETER, _TRACK, _UNEQUAL, _GYRO = 0.016, 0.032, 0.02, 0.04
_ANGLE, _ANGLE_SIGMAS, _LEAST_ANGLE = 2.0, 2.2, 2.7  # degrees, with so many deviations, and the least in all
_RANGE, _LIGHT, _MAZE_LIGHT = 0.1, 0.2, 0.45  # of a side wall's distance; the last for all reflective sensors
_GAIN, _UNMETERED_GAIN = 0.145, 0.22  # the second where the battery's charge is not known
_FRICTION, _DEAD_DUTY, _LOSS = (
    0.25,
    0.35,
    0.25,
)  # volts; and for a lossy bridge more volts, and a share of its loss

# Judgements.
_SURE = 3.0  # standard deviations
_MISCOUNT = 0.17  # by which two wheels differ more than any two tyres would
_FULL_POWER, _OFTEN = 0.98, 0.02  # of the most volts, and of the steps

_CALIBRATE = "`micromouse robot calibrate`"
_MEASURE = f"Measure `track` and `diameter` with a ruler, and then run {_CALIBRATE}."
_MEND_THE_FILE = f"Run {_CALIBRATE}."


def drifts(fit: Fit, proof: Proof) -> list[Weighed]:
    """List all that is beyond its tolerance."""
    found = [*_wheels(fit, proof), *_sensors(fit, proof), *_motors(fit, proof)]
    return [(severity, finding) for severity, finding in found if severity > 1]


def maze_darkness(fit: Fit) -> float:
    """Find the factor by which the reflective sensors read too far together, as they do in a dim maze."""
    factors = [_range_factor(fit, name) for name, ranger in fit.rangers.items() if ranger.measures_light]
    return statistics.median(factors or [1.0])


def _severity(change: float, tolerance: float, std: float) -> float:
    return abs(change) / max(tolerance, _SURE * std)


def _wheels(fit: Fit, proof: Proof) -> Iterator[Weighed]:
    rolling, wheels, std, end = (
        fit.rolling,
        fit.config.wheels,
        proof.uncertainty,
        float(fit.recording.clock[-1]),
    )
    if fit.config.gyro:
        text = (
            f"The gyro reads {_more(1 / rolling.gyro, 'more', 'less')} than the robot turns. {_MEND_THE_FILE}"
        )
        yield _severity(rolling.gyro - 1, _GYRO, std["gyro.scale"]), Finding(causes.GYRO, text, end)
    if fit.reckoning.counts and abs(rolling.veer) > _MISCOUNT:
        side, size = max(
            zip(("left", "right"), rolling.sizes, strict=True), key=lambda pair: abs(pair[1] - 1)
        )
        cause = causes.encoder(side)
        text = f"The {side} encoder counts {_more(1 / size, 'more', 'less')} than its wheel rolls."
        yield math.inf, Finding(cause, f"{text} {cause.advice}", end, f"{side} wheel")
        return
    track = (
        f"The robot turns as if its track were {wheels.track * rolling.track:.1f} mm, not {wheels.track:g}."
    )
    found = [(_severity(rolling.track - 1, _TRACK, std["wheels.track"]), f"{track} {_MEASURE}")]
    if fit.reckoning.counts:
        diameter = f"The wheels roll as if their diameter were {wheels.diameter * rolling.size:.1f} mm"
        diameter += f", not {wheels.diameter:g}. Check counts_per_turn, and then run {_CALIBRATE}."
        unequal = (
            f"The right wheel rolls {_more(1 + rolling.veer, 'farther', 'less far')} for each count than "
        )
        unequal += "the left. Fit two tyres that are alike."
        found.append((_severity(rolling.size - 1, _DIAMETER, std["wheels.diameter"]), diameter))
        found.append((abs(rolling.veer) / _UNEQUAL, unequal))
    yield from ((severity, Finding(causes.WHEEL_SIZE, text, end)) for severity, text in found)


def _sensors(fit: Fit, proof: Proof) -> Iterator[Weighed]:
    darkness, room = maze_darkness(fit), fit.walls.maze.room
    for name, ranger in fit.rangers.items():
        misses, sensor, cause = fit.final_misses[name], ranger.sensor, causes.sensor(name)
        if not misses.usable.any():
            continue
        nearest = np.argmin(np.where(misses.usable, np.abs(misses.distance - room), np.inf))
        where = float(fit.recording.clock[misses.sightings.step[nearest]]), f"{name} sensor"
        if (key := f"sensors.{name}.angle") in proof.uncertainty:
            turned = math.degrees(fit.optics[name].aim) - sensor.angle
            way = "further out" if turned * sensor.angle > 0 else "further in"
            way = way if sensor.looks_aside else f"further to the {'left' if turned > 0 else 'right'}"
            text = f"The {name} sensor points {abs(turned):.0f}° {way} than the file says. "
            text += f"Straighten it, or run {_CALIBRATE}."
            tolerance = _ANGLE + _ANGLE_SIGMAS * math.degrees(proof.uncertainty[key])
            yield abs(turned) / max(tolerance, _LEAST_ANGLE), Finding(cause, text, *where)
        factor = _range_factor(fit, name)
        if ranger.measures_light and abs(math.log(darkness)) < _MAZE_LIGHT:
            factor /= darkness
        text = (
            f"The {name} sensor reads a wall at {room:.0f} mm as {factor * room:.0f} mm. Clean it, check its "
        )
        text += f"`x` and `y`, and then run {_CALIBRATE}."
        tolerance = _LIGHT if ranger.measures_light else _RANGE
        std = proof.uncertainty[f"sensors.{name}.scale"] / _SURE
        yield _severity(math.log(factor), tolerance, std), Finding(cause, text, *where)


def _range_factor(fit: Fit, name: str) -> float:
    """Find what a ranger reads, by its file, for each true mm to a square wall half a cell away."""
    optics, room = fit.optics[name], fit.walls.maze.room
    return max(float(fit.rangers[name].reading(optics, np.array([room - optics.offset]))[0]), 1) / room


def _motors(fit: Fit, proof: Proof) -> Iterator[Weighed]:
    config, recording = fit.config, fit.recording
    measured = fit.reckoning.described(fit.rolling).motors
    if fit.reckoning.counts:
        measured, _ = Windows.of(
            config, [(recording, fit.reckoning.rolled(fit.rolling) / fit.rolling.size)]
        ).fit(config)
    tolerance = _GAIN if config.battery.input else _UNMETERED_GAIN
    tolerance += _LOSS * config.power_curve.loss / config.most_volts
    pairs = zip(("left", "right"), config.motors.each(), measured.each(), strict=True)
    for wheel, (side, (gain, stated), (true_gain, true)) in enumerate(pairs):
        factor = true_gain / gain
        asked = np.nan_to_num(np.abs(recording.volts[:, wheel]))
        share = np.mean(
            (asked > _FULL_POWER * config.most_volts) | (np.abs(recording.duty[:, wheel]) > _FULL_POWER)
        )
        text = f"The {side} motor is {_more(factor, 'stronger', 'weaker')} than the file says"
        text += f", and was at full power for {share:.0%} of the run. " if share > _OFTEN else ". "
        text += (
            f"Check that its wheel turns freely, and then run {_CALIBRATE}." if factor < 1 else _MEND_THE_FILE
        )
        cause, when = (
            causes.MOTOR_POWER if factor < 1 else causes.MOTORS,
            float(recording.clock[asked.argmax()]),
        )
        std = proof.uncertainty["motors"]
        yield _severity(factor - 1, tolerance, std), Finding(cause, text, when, f"{side} wheel")
        text = f"The {side} wheel takes {true.friction:.1f} V to keep turning, not {stated.friction:.1f}. "
        text += f"Check that nothing rubs, and then run {_CALIBRATE}."
        severity = (true.friction - stated.friction) / (
            _FRICTION + _DEAD_DUTY * bool(config.power_curve.loss)
        )
        yield severity, Finding(causes.MOTORS, text, when, f"{side} wheel")


def _more(factor: float, above: str, below: str) -> str:
    """Put a factor into words, such as "20% weaker"."""
    return f"{abs(factor - 1):.0%} {above if factor > 1 else below}"
