"""What has happened at some moment of a run: a pause, a sagging battery, a sensor that fails, a push."""

from collections.abc import Iterator, Mapping

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hal import causes
from hal.calibration.fit import Fit
from hal.calibration.recording import Recording
from hal.calibration.sightings import Misses
from hal.calibration.walls import Floats
from hal.explain.findings import Finding
from hal.safety.timing import HARMFUL_SECONDS

# Judgements. The standard conditions have pauses of 0.1 s, which a sound robot rides out.
_LONG_PAUSE, _JUST_BEFORE = 0.15, 1.5  # seconds
_SAG_STEPS = 3  # in a row
_ASTRAY_MM, _ASTRAY_SHARE = 10.0, 0.1  # by which a reading misses its wall, both together
_LATE_SECONDS, _MOSTLY, _SELDOM = 3.0, 0.8, 0.15  # at the end of a run, and shares of the samples in them
_ENOUGH = 20  # samples
_FLOOR_REACH = 0.8  # of a sensor's reach
_JUMP_MM, _JUMP_STRETCHES, _PUSH_MM = 3.0, 8, 45.0  # in one stretch of the path, and in so many together
_SHOVE, _SHOVE_STRETCHES = 22.0, 6  # times the wheels' usual slip, sideways; a skid seldom goes so far
_LIFT = 0.6  # seconds without a wall in sight, in which a robot on the floor would have passed a post

_PUSH_OR_SKID = "It was pushed, or it skidded: wipe the tyres."


def pauses(recording: Recording) -> Iterator[Finding]:
    """Name the worst pause of the control loop, of those that were long or came just before a crash."""
    clock, late = recording.clock, _lateness(recording)
    before_a_crash = np.zeros(len(clock), dtype=bool)
    for time, _ in recording.faults:
        before_a_crash |= (clock <= time) & (clock > time - _JUST_BEFORE)
    harmful = (late > _LONG_PAUSE) | (before_a_crash & (late > HARMFUL_SECONDS))
    if harmful.any():
        step = np.argmax(harmful * (late + before_a_crash))
        when = "just before the crash" if before_a_crash[step] else f"at {clock[step]:.0f} s"
        more = f", and {harmful.sum()} times in all" if harmful.sum() > 1 else ""
        text = f"The loop was paused for {1000 * late[step]:.0f} ms {when}{more}. "
        yield Finding(causes.OVERRUN, text + "Check the Pi's load and supply.", float(clock[step]))


def has_paused_long(recording: Recording) -> bool:
    """Tell whether the control loop has ever paused for longer than a sound robot rides out."""
    return bool((_lateness(recording) > _LONG_PAUSE).any())


def _lateness(recording: Recording) -> Floats:
    """Find the seconds by which each step came late."""
    return np.where(
        recording.begins, 0, np.diff(recording.clock, prepend=0) - recording.config.driving.period
    )


def lifts(fit: Fit) -> Iterator[Finding]:
    """Name a time just before the first fault in which no ranger saw a wall, as if it were held up."""
    recording = fit.recording
    if not (fit.rangers and recording.faults):
        return
    crash, _ = recording.faults[0]
    sees_a_wall = np.zeros(len(recording.clock), dtype=bool)
    for name, ranger in fit.rangers.items():
        sampled = ~np.isnan(recording.raws[name])
        sees_a_wall[sampled] |= ranger.readings(recording.raws[name][sampled]) < ranger.sensor.reach
    times = np.array([0, *recording.clock[sees_a_wall & (recording.clock < crash)], crash])
    blank = np.diff(times) * (times[1:] > crash - _JUST_BEFORE)
    if blank.max() > _LIFT:
        time = float(times[blank.argmax()])
        text = f"From {time:.0f} s on, no sensor saw a wall for {blank.max():.1f} s. {causes.LIFTED.advice}"
        yield Finding(causes.LIFTED, text, time)


def sags(recording: Recording) -> Iterator[Finding]:
    """Name the battery's lowest moment, if that was below the file's `low`."""
    if len(recording.battery) >= _SAG_STEPS:
        volts = sliding_window_view(recording.battery, _SAG_STEPS).max(axis=1)
        time, low = float(recording.clock[volts.argmin()]), recording.config.battery.low
        if volts.min() < low:
            text = (
                f"The battery sagged to {volts.min():.1f} V at {time:.0f} s, and battery.low is {low:g} V. "
            )
            yield Finding(causes.BATTERY, text + "Charge it, or fit a stronger one.", time)


def floor_echoes(fit: Fit, misses: Mapping[str, Misses]) -> Iterator[Finding]:
    """Name each ranger that from the start has seen something near, wherever the way was open."""
    for name, each in misses.items():
        sensor, seen = fit.rangers[name].sensor, each.measured[each.in_the_open]
        near = seen < _FLOOR_REACH * sensor.reach
        if (
            fit.rangers[name].kind.senses_heading
            and len(near) >= _ENOUGH
            and near[:_ENOUGH].mean() > _MOSTLY < near.mean()
        ):
            text = f"The {name} sensor sees something at {np.median(seen):.0f} mm where the way is open. "
            time = float(fit.recording.clock[each.sightings.step[each.in_the_open][0]])
            yield Finding(causes.FALSE_ECHO, text + causes.FALSE_ECHO.advice, time, f"{name} sensor")


def failures(fit: Fit, misses: Mapping[str, Misses]) -> Iterator[Finding]:
    """Name a ranger that has stopped meeting the walls, while the others still did."""
    clock, shares, onsets = fit.recording.clock, {}, {}
    for name, each in misses.items():
        time = clock[each.sightings.step[each.plain]]
        astray = ~(np.abs(each.error) < _ASTRAY_MM + _ASTRAY_SHARE * each.distance)[each.plain]
        if (late := time > clock[-1] - _LATE_SECONDS).sum() >= _ENOUGH:
            shares[name] = astray[late].mean()
            onsets[name] = float(time[np.argmin(np.cumsum(astray - 0.5))])
    for name, share in shares.items():
        others = [each for other, each in shares.items() if other != name]
        if share > _MOSTLY and others and max(others) < _SELDOM:
            cause = causes.sensor(name)
            text = f"From {onsets[name]:.0f} s on, the {name} sensor alone misses the walls. {cause.advice}"
            yield Finding(cause, text, onsets[name], f"{name} sensor")


def shoves(fit: Fit) -> Iterator[Finding]:
    """Name the moment at which the robot has gone farthest sideways, if that is more than in a skid."""
    moved, time = _farthest_slip(fit, fit.sidesteps(), _SHOVE_STRETCHES)
    if moved > _SHOVE * fit.reckoning.slip:
        yield Finding(causes.PUSHED, f"At {time:.0f} s the robot slid sideways. {_PUSH_OR_SKID}", time)


def pushes(fit: Fit) -> Iterator[Finding]:
    """Name the moment at which the walls have moved the robot farthest from where its wheels took it."""
    jumps = fit.jumps()
    moved, time = _farthest_slip(fit, jumps * (jumps > _JUMP_MM), _JUMP_STRETCHES)
    if moved > _PUSH_MM:
        text = f"At {time:.0f} s the robot moved about {moved:.0f} mm more than its wheels explain. "
        yield Finding(causes.PUSHED, text + _PUSH_OR_SKID, time)


def _farthest_slip(fit: Fit, slips: Floats, stretches: int) -> tuple[float, float]:
    """Find the most mm that the slips of so many stretches in a row add up to, and the time of that.

    Without encoders, or in too short a path, no slip shows.
    """
    if not fit.reckoning.counts or len(slips) <= stretches:
        return 0.0, 0.0
    moved = np.abs(sliding_window_view(slips, stretches).sum(axis=1))
    middle = fit.steps[moved.argmax() + stretches // 2]
    return float(moved.max()), float(fit.recording.clock[middle])
