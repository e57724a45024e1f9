"""Weighing all that hindsight finds in a run against what the robot said at the time."""

import math
from collections.abc import Iterable, Iterator
from copy import copy

import numpy as np

from hal import causes
from hal.calibration.fit import Fit
from hal.calibration.motors import driven_speeds
from hal.calibration.proof import Proof
from hal.calibration.reckoning import Path
from hal.calibration.recording import Recording
from hal.calibration.sightings import Misses
from hal.calibration.unknowns import SensorUnknowns
from hal.calibration.walls import Floats
from hal.config.sections import RobotConfig
from hal.errors import split_fault
from hal.explain import events
from hal.explain.drifts import drifts, maze_darkness
from hal.explain.findings import Explanation, Finding, Scatter
from hal.journal.records import FaultRecord, Record

# Judgements.
_GROSS, _GROSS_WHEELS = 3.3, 1.7  # times its tolerance, from which a drift is what has crashed the robot
_FEWEST_CELLS = 2.5  # of travel, for any drift to be believed
_SURE_SIZE = 0.006  # a standard deviation of the wheels' size, within which it can be found sound
_MOST_POINTS = 600  # in a plot
_SMOOTHING = 0.1  # seconds over which a wheel's speed is plotted
_PLAINLY = 0.85  # of one account's misses, that another must come below
_WORST_MISS = 30.0  # mm that one sample counts for

_SIDES = "left", "right"
# What a robot can only guess at, since a crash makes sound parts look broken:
_AFTERMATH = {
    causes.WHEEL_SIZE,
    causes.OBSTACLE,
    causes.MOTOR_POWER,
    causes.PLACEMENT,
    *map(causes.wheel, _SIDES),
}
# What it sees for itself, and no fit can overrule:
_PLAIN = {causes.BATTERY, causes.CABLE, causes.BOARD_RESET, causes.FIRMWARE, causes.I2C_BUS, causes.SUNLIGHT}
_PLAIN |= {causes.OVERRUN, causes.GYRO, *map(causes.encoder, _SIDES)}
# What wheels that turn in the air look like:
_LIKE_A_LIFT = {causes.GRIP, causes.GYRO}


def explain(config: RobotConfig, records: Iterable[Record]) -> Explanation:
    """Say what differs from the robot file that a run was made with, most important first."""
    recording = Recording(config, records)
    if not len(recording.time):
        faults = [_as_finding(*each) for each in recording.faults]
        return Explanation(faults, [], ["This log holds no readings. A run on the grid never does."])
    fit = Fit(config, recording).solve()
    misses, proof = fit.misses(fit.sighted(0)), Proof([fit])
    is_long_enough = fit.travel[-1] > _FEWEST_CELLS * config.maze.cell
    weighed = sorted(drifts(fit, proof), key=lambda each: -each[0]) if is_long_enough else []
    failures, shoves = list(events.failures(fit, misses)), list(events.shoves(fit))
    gross_wheels = math.inf if failures or shoves else _GROSS_WHEELS  # either of them misleads the fit
    gross = [
        each for by, each in weighed if by > (gross_wheels if each.cause == causes.WHEEL_SIZE else _GROSS)
    ]
    knows_the_wheels = is_long_enough and proof.uncertainty.get("wheels.diameter", 0) < _SURE_SIZE
    said = list(
        _faults(fit, knows_the_wheels and all(each.cause != causes.WHEEL_SIZE for _, each in weighed))
    )
    ranked = [
        *events.sags(recording),
        *(events.lifts(fit) if said and said[0].cause in _LIKE_A_LIFT else ()),
        *(each for each in events.pauses(recording) if not said or said[0].cause == causes.OVERRUN),
        *(each for each in said if each.cause in _PLAIN),
        *events.floor_echoes(fit, misses),
        *(each for each in gross if each.cause not in (causes.MOTORS, causes.MOTOR_POWER)),
        *(each for each in said if each.cause not in {*_AFTERMATH, causes.GRIP}),
        *shoves,
        *(each for each in said if each.cause not in _AFTERMATH),
        *failures,
        *said,
        *events.pauses(recording),
        *(each for _, each in weighed),
        *(shoves or events.pushes(fit)),
    ]
    unchecked = [
        f"The {name} sensor saw no known wall." for name, each in misses.items() if not each.usable.any()
    ]
    if not is_long_enough:
        unchecked = ["The robot drove too little for its wheels, motors and sensors to be measured."]
    elif np.isnan(recording.duty).all():
        unchecked.append("The motors cannot be measured, since the board does not tell their volts.")
    is_blind = misses and not any(each.usable.any() for each in misses.values())
    plots = [*_sensor_plots(fit), *_wheel_plots(fit)] if ranked or (is_long_enough and not is_blind) else []
    return Explanation(_without_repeats(ranked, said), plots, unchecked)


def _without_repeats(ranked: list[Finding], said: list[Finding]) -> list[Finding]:
    """Keep each finding once, and a fault only if nothing before it has named its cause."""
    kept: list[Finding] = []
    for finding in ranked:
        if finding not in kept and not (
            finding in said and any(each.cause == finding.cause for each in kept)
        ):
            kept.append(finding)
    return kept


def _faults(fit: Fit, wheels_are_sound: bool) -> Iterator[Finding]:
    """Yield the likeliest cause of each fault, of those that hindsight has not ruled out."""
    for time, fault in fit.recording.faults:
        suspects = [each for each in fault.causes if not (wheels_are_sound and each == causes.WHEEL_SIZE)]
        if causes.OVERRUN in suspects and events.has_paused_long(fit.recording):
            suspects = [causes.OVERRUN]
        for wheel, side in enumerate(_SIDES):
            if suspects[:2] == [causes.wheel(side), causes.encoder(side)] and _has_turned(fit, wheel, time):
                suspects = suspects[1:]
        yield _as_finding(time, fault, *suspects[:1])


def _as_finding(time: float, fault: FaultRecord, cause: str | None = None) -> Finding:
    """Tell a fault with the advice for one of its causes, by default the first."""
    seen, advice, _ = split_fault(fault.message)
    cause = cause or fault.causes[0]
    text = " ".join([seen, *advice[fault.causes.index(cause) :][:1]])
    return Finding(cause, text, time, cause.replace("encoder", "wheel"))


def _has_turned(fit: Fit, wheel: int, time: float) -> bool:
    """Tell whether the walls plainly show that a wheel which has ceased to count has rolled on."""
    recording = fit.recording
    end = int(np.searchsorted(recording.clock, time, side="right"))
    onset = int(np.flatnonzero(np.diff(recording.counts[:end, wheel], prepend=np.nan) != 0)[-1])
    rolling = copy(recording)
    rolling.rolled = recording.rolled.copy()
    rolling.rolled[onset:end, wheel] = (_due_speeds(fit)[:, wheel] * recording.seconds)[onset:end]

    def missed(supposed: Recording) -> float:
        trial = Fit(fit.config, supposed)
        trial.reckon_on(fit, onset - 1, fit.rolling, Path.of(recording.pose[[onset]]))
        errors = [
            np.abs(each.error)[each.visible & (each.sightings.step > onset) & (each.sightings.step < end)]
            for each in trial.misses(trial.sighted(0)).values()
        ]
        return float(np.minimum(np.concatenate([*errors, [_WORST_MISS]]), _WORST_MISS).mean())

    return missed(rolling) < _PLAINLY * missed(recording)


def _due_speeds(fit: Fit) -> Floats:
    """Find the mm/s that each wheel's commands should have given, by the robot file."""
    config, recording = fit.config, fit.recording
    if np.isnan(recording.duty).all():
        return recording.asked
    motors = enumerate(config.motors.each())
    speeds = [
        gain * driven_speeds(config, recording, n, each.time_constant, each.friction)
        for n, (gain, each) in motors
    ]
    return np.array(speeds).T


def _sensor_plots(fit: Fit) -> Iterator[Scatter]:
    """Plot each ranger's readings, by its file, less what it should read on the fitted path."""
    reckoned = fit.reckoning.reckon(fit.rolling).path
    values = fit.values._replace(darkness=fit.values.darkness + np.log(maze_darkness(fit)))
    for (name, optics), sightings in zip(fit.optics.items(), fit.sightings, strict=True):
        stated = SensorUnknowns.stated(sightings.ranger.sensor, optics.age)
        misses = Misses(sightings, fit.walls, values, stated, reckoned)
        points = np.column_stack([misses.distance, misses.miss, fit.recording.clock[sightings.step]])
        yield Scatter(
            f"{name} sensor", "mm to the wall", "mm that it reads too long", _some(points[misses.usable]), 0
        )


def _wheel_plots(fit: Fit) -> Iterator[Scatter]:
    """Plot each wheel's speed by its encoder against what its commands should have given."""
    recording = fit.recording
    starts = np.flatnonzero(np.diff(recording.time // _SMOOTHING, prepend=-1))
    seconds = np.add.reduceat(recording.seconds, starts)[:, None]
    due = np.add.reduceat(_due_speeds(fit) * recording.seconds[:, None], starts) / seconds
    counted = np.add.reduceat(recording.rolled, starts) / seconds
    for wheel, side in enumerate(_SIDES if fit.reckoning.counts else ()):
        points = np.column_stack([due[:, wheel], counted[:, wheel], recording.clock[starts]])
        yield Scatter(
            f"{side} wheel", "mm/s that its command should give", "mm/s by its encoder", _some(points), 1
        )


def _some(points: Floats) -> list[tuple[float, float, float]]:
    """Choose a plot's points evenly."""
    chosen = np.linspace(0, len(points) - 1, min(len(points), _MOST_POINTS)).astype(int)
    return [(x, y, time) for x, y, time in points[chosen].round(2).tolist()]
