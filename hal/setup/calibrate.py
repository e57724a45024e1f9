"""Measuring a robot in a closed corridor, starting from a file that may be far off.

It first turns on the spot, which is safe whatever the file says, and shows the sensors every distance
that a cell has. With those sensors it drives to the far end and back, which gives the wheels' size.
"""

import math
import statistics
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace

from hal.config.sections import RobotConfig
from hal.control.speed_drive import drive_for
from hal.errors import RobotFault
from hal.estimation.odometry import Odometer
from hal.hardware.board import SpeedBoard
from hal.hardware.rig import Rig
from hal.setup.fit import Fit, Step, fit_geometry, fit_motors

CELLS = 3
_SPEED, _ACCELERATION = 160.0, 700.0  # at a wheel
_TURN_RATES = (1.6, 3.0, 5.5)  # radians a second
_WORST_ERROR = 4.0  # mm by which a sensor's readings may typically miss the fit
_WORST_STRAIN = 1.4  # more than in a run, since the motors are not yet known

Motion = Iterator[tuple[float, float]]
"""A speed and a turn rate for each step."""


def calibrate(rig: Rig, cells: int = CELLS, say: Callable[[str], None] = lambda text: None) -> RobotConfig:
    """The robot stands in the centre of an end cell, facing along the corridor. It ends there too."""
    drive = _Drive(rig)
    say("Turning on the spot, to measure the sensors and the track.")
    drive.run(drive.turn(math.tau, _TURN_RATES[0]), drive.turn(-math.tau, _TURN_RATES[0]))
    rough = _fit(rig.config, drive.steps, cells, None)
    drive.rough = rough.config
    say("Driving to the far end and back, to measure the wheels.")
    for _ in range(2):
        drive.run(drive.to_the_end(cells), drive.turn_by_eye(math.tau * 1.5))
    driven = len(drive.steps)
    if not isinstance(rig.board, SpeedBoard):
        say("Turning faster, to measure the motors.")
        drive.run(*(drive.turn(side * math.tau, rate) for rate in _TURN_RATES[1:] for side in (1, -1)))
    say("Fitting.")
    measured = _fit(rig.config, drive.steps[:driven], cells, rough).config
    if isinstance(rig.board, SpeedBoard):
        return measured
    size = measured.wheels.diameter / rig.config.wheels.diameter
    return replace(measured, motors=fit_motors(rig.config.motors, drive.steps, size))


def _fit(config: RobotConfig, steps: list[Step], cells: int, earlier: Fit | None) -> Fit:
    cure = (
        f"Check that the robot began in the centre of an end cell of a closed corridor of {cells} cells, "
        "facing along it, and the sensors' places and `response` in the robot file."
    )
    try:
        fit = fit_geometry(config, steps, cells, earlier)
    except (ArithmeticError, statistics.StatisticsError):
        raise RobotFault(f"A wall sensor gave too few usable readings. {cure}") from None
    for name, error in fit.errors.items():
        if not error < _WORST_ERROR:
            raise RobotFault(
                f"The {name} sensor's readings miss the corridor's walls by {error:.0f} mm. {cure}"
            )
    return fit


class _Drive:
    def __init__(self, rig: Rig) -> None:
        self.steps: list[Step] = []
        self.rough = rig.config
        """The best description so far."""
        self._rig, self._config, self._period = rig, rig.config, rig.config.driving.period
        self._odometer = Odometer(rig.config)
        self._turned = self._wanted = 0.0
        self._ranges = [deque([math.inf] * 3, maxlen=3) for _ in range(3)]

    def run(self, *motions: Motion) -> None:
        """Ends with the motors off."""
        wheels = drive_for(self._rig.board, self._config)
        commands = (command for motion in motions for command in _then_rest(motion, self._period))
        before: float | None = None
        for readings in self._rig.steps(60.0 * len(motions)):
            elapsed, before = self._period if before is None else readings.time - before, readings.time
            left, right = self._odometer.roll(readings.counts, elapsed)
            self._turned += (right - left) / self._config.wheels.track
            for recent, raw in zip(self._ranges, readings.ranges, strict=True):
                recent.extend([] if raw is None else [raw])
            wheels.observe(left, right, elapsed)
            if wheels.strain > _WORST_STRAIN:
                raise RobotFault(
                    "The wheels do not follow. Check that they are free, then run `micromouse robot doctor`."
                )
            command = next(commands, None)
            wheels.drive(*command or (0, 0))
            self.steps.append(Step(readings.time, left, right, readings.ranges, wheels.volts))
            if command is None:
                return
        raise RobotFault("A calibration move did not end. Check the wheels and the corridor.")

    def turn(self, angle: float, rate: float) -> Motion:
        half_track = self._config.wheels.track / 2
        swing = (
            min(_ACCELERATION * rate / 2 / half_track, self._config.limits.turn_acceleration(-1))
            * self._period
        )
        self._wanted += angle  # by the encoders, not by the clock, so that no stall leaves the robot askew
        side, now = math.copysign(1, angle), 0.0
        while (left := side * (self._wanted - self._turned) - 2 * now * self._period) > 0.005:
            now = min(rate, now + swing, math.sqrt(swing / self._period * left))
            yield 0.0, side * now

    def turn_by_eye(self, angle: float) -> Motion:
        """A turn that allows for what has been measured."""
        rough, stated = self.rough.wheels, self._config.wheels
        return self.turn(
            angle * rough.track / rough.diameter * stated.diameter / stated.track, _TURN_RATES[0]
        )

    def to_the_end(self, cells: int) -> Motion:
        """Between the side walls, to the centre of the last cell."""
        maze, sensors = self._config.maze, list(self.rough.sensors.named().values())
        centred = (maze.cell - maze.wall) / 2 - sensors[1].x
        speed = travelled = 0.0
        while travelled < 1.25 * (cells - 1) * maze.cell:
            left, front, right = (
                s.distance(sorted(r)[1]) for s, r in zip(sensors, self._ranges, strict=True)
            )
            room = front - centred - speed * (sensors[1].latency + 3 * self._period)
            speed = min(_SPEED, speed + _ACCELERATION * self._period, math.sqrt(_ACCELERATION * max(room, 0)))
            if room < 1:
                if travelled > 0.75 * (cells - 1) * maze.cell:
                    self._wanted = self._turned  # the walls have set the heading
                    return
                break
            travelled += speed * self._period
            steering = (
                front > 2.2 * centred and max(left, right) < 0.8 * maze.cell
            )  # or the end wall is in view
            yield speed, speed * min(max(left - right, -30), 30) / 9000 if steering else 0.0
        raise RobotFault(
            f"The corridor does not end after {cells} cells. Check its length, and the robot's place."
        )


def _then_rest(motion: Motion, period: float) -> Motion:
    yield from motion
    yield from [(0.0, 0.0)] * round(0.2 / period)
