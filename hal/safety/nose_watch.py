"""Noticing a wall ahead that the front sensor has missed, because it is blind or the wall is dark.

The sensors that look ahead and aside see that wall too, but only from about the middle of the cell. So the
robot passes there slowly enough to stop, whenever it is about to cross a side for the first time.
"""

import math
from typing import NamedTuple

from hal.config.sections import RobotConfig
from hal.config.sensors import AHEAD, WallSensor
from hal.estimation.beam import LearnedSensor
from hal.estimation.localiser import Localiser
from hal.estimation.rays import Walls
from hal.model.grid import Site
from hal.model.numbers import clamp

_WIDEST = 65.0  # degrees aside at which a sensor still meets the wall ahead before the nose does

# Tuned in simulation.
_SQUARE = math.radians(15)  # within which the robot counts as heading for a side
_TO_BRAKE, _TO_BE_SURE = 3.2, 4.5  # deviations by which the readings must be nearer than a side wall
_USUAL_SAMPLES = 4  # over which it is learned how much nearer they were anyway
_SHOWS_AFTER_MM = 8.0  # of travel, from where a beam's axis first meets the wall
_SHOWS_BY_BRIGHTNESS_AFTER_MM = 20.0  # later, since a side wall may just be bright
_BRIGHT_SIDES = 0.85  # the shade of side walls that are as much brighter than the rest as can be
_COVERED = 0.3  # of a side wall's reading; no wall ahead can be so near
_EARLIEST = 0.1  # cells before that, from which a wall may show
_ANSWERING_STEPS = 3  # from a sample to braking: to fetch it, to send the command, and for that to act
_LEAST_SPEED = 150.0  # mm/s; a robot that would have to be slower is not slowed at all


def _watchers(config: RobotConfig) -> list[WallSensor]:
    """Pick the ranger on the left and the one on the right that look most nearly ahead; or none."""
    rangers = config.sensors.rangers().values()
    sides = [[each for each in rangers if AHEAD < way * each.angle <= _WIDEST] for way in (1, -1)]
    if not (all(sides) and any(each.looks_ahead for each in rangers)):
        return []
    return [min(side, key=lambda sensor: abs(sensor.angle)) for side in sides]


def _first_sight(config: RobotConfig) -> float:
    """Find the mm past a cell's centre from which both sensors meet the wall ahead, and not a side wall."""
    room = config.maze.room
    return max(
        room - each.x - (room - abs(each.y)) / math.tan(math.radians(abs(each.angle)))
        for each in _watchers(config)
    )


def wary_stretch(config: RobotConfig, braking: float) -> tuple[float, float]:
    """Find until how many mm past a cell's centre the robot must be ready to stop, and its most mm/s there.

    `braking` is in mm/s². The speed is infinite for a robot that could not stop anyway.
    """
    watchers = _watchers(config)
    if not watchers:
        return 0.0, math.inf
    by_brightness = any(each.kind == "reflective" for each in watchers)
    shows_after = _SHOWS_BY_BRIGHTNESS_AFTER_MM if by_brightness else _SHOWS_AFTER_MM
    shows_at = _first_sight(config) + shows_after * config.maze.scale
    gap = max(config.maze.room - config.body.front - shows_at, 0)
    delay = max(each.latency + each.period for each in watchers) + _ANSWERING_STEPS * config.driving.period
    # Solve speed * delay + speed² / (2 braking) = gap.
    speed = math.sqrt((braking * delay) ** 2 + 2 * braking * gap) - braking * delay
    if speed < _LEAST_SPEED * config.maze.scale:
        return 0.0, math.inf
    return max(shows_at + speed * delay, 0.0), speed


class _Nearness(NamedTuple):
    """The standard deviations by which a reading is nearer than any side wall."""

    if_usual: float = 0.0
    if_bright: float = 0.0
    """The same, if the side walls are unusually bright."""


class NoseWatch:
    """Holds the readings on both sides against what side walls would give, which is the nearest possible."""

    def __init__(self, config: RobotConfig, localiser: Localiser) -> None:
        self.side: Site | None = None
        """The side that the robot is about to cross for the first time, if any."""
        self._false_alarm: Site | None = None  # the last side before which it has stopped and found no wall
        watchers = _watchers(config)
        self._too_near = {each: _Nearness() for each in localiser.sensors if each.model.spec in watchers}
        self._usual = dict.fromkeys(self._too_near, 0.0)
        self._earliest = _first_sight(config) - _EARLIEST * config.maze.cell if watchers else math.inf
        self._maze, self._estimate, self._shades = config.maze, localiser.estimate, localiser.judge.shades.odd

    @property
    def suspects_a_wall(self) -> bool:
        """Whether the latest readings on both sides seem to come from something ahead."""
        if self.tries_again:
            return self.sees_a_wall
        # Askew, one side meets the wall first. So this goes by the geometric mean of the two.
        leads = [max(each.if_usual, 0) for each in self._too_near.values()]
        return bool(leads) and math.prod(leads) > _TO_BRAKE**2

    @property
    def sees_a_wall(self) -> bool:
        """Whether they surely do."""
        return min((each.if_bright for each in self._too_near.values()), default=0) > _TO_BE_SURE

    @property
    def tries_again(self) -> bool:
        """Whether it has stopped before this side already. It then goes slowly, and stops only if sure."""
        return self.side is not None and self.side == self._false_alarm

    def call_off(self) -> None:
        """Note that the robot has stopped for its suspicion, and is not sure of a wall."""
        self._false_alarm, self.side = self.side, None

    def hear(self, sensor: LearnedSensor, reading: float, now: float, elapsed: float) -> None:
        """Take a ranger's reading in mm."""
        if sensor not in self._too_near:
            return
        self._too_near[sensor] = _Nearness()
        past_the_centre = self._progress()
        if past_the_centre > self._maze.room - sensor.model.spec.x:  # it would be in the wall by now
            return
        if past_the_centre > self._earliest:
            nearness = self._nearness(sensor, reading, now, elapsed)
            self._too_near[sensor] = _Nearness(*(each - self._usual[sensor] for each in nearness))
        elif past_the_centre > self._earliest - self._maze.cell / 5:  # an error of the pose shows here too
            anyway = clamp(self._nearness(sensor, reading, now, elapsed).if_usual, 0, _TO_BE_SURE)
            self._usual[sensor] += (anyway - self._usual[sensor]) / _USUAL_SAMPLES

    def _progress(self) -> float:
        """Find the mm that the robot is past its cell's centre; minus infinity unless it faces the side."""
        if not self.side:
            return -math.inf
        x, y, heading = self._estimate.pose
        half_cell = self._maze.cell / 2
        dx, dy = self.side[0] * half_cell - x, self.side[1] * half_cell - y
        to_side = dx * math.cos(heading) + dy * math.sin(heading)
        facing = abs(math.cos(heading) if self.side[0] % 2 else math.sin(heading)) > math.cos(_SQUARE)
        return half_cell - to_side if facing and to_side > 0 else -math.inf

    def _nearness(self, sensor: LearnedSensor, reading: float, now: float, elapsed: float) -> _Nearness:
        """Hold a reading against what the sensor would read between side walls."""
        assert self.side
        model, beam = sensor.model, sensor.beam(sensor.sample(reading, now, elapsed))
        side_walls = Walls(self._maze, {self.side: False}, shades=self._shades)
        half = model.rays // 2
        angles = [beam.angle + ray * model.spacing for ray in range(-half, half + 1)]
        fan = [side_walls.cast(beam.x, beam.y, angle, model.horizon) for angle in angles]
        if not (axis := fan[half]):
            return _Nearness()
        expected = sensor.expected(model.reading(fan), axis.cos_incidence)
        if reading < _COVERED * expected:
            return _Nearness()
        deviation = math.sqrt(model.noise(expected) + (model.surface_error * expected) ** 2 + 2)
        usual = min(expected, model.farthest)
        bright = sensor.shaded(usual, _BRIGHT_SIDES)
        return _Nearness((usual - reading) / deviation, (bright - reading) / deviation)
