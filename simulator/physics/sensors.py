"""A wall sensor on the body: where it really points, when it samples, and the rays of each sample."""

import math

from hal.config.sensors import WallSensor
from simulator.conditions import Conditions
from simulator.physics.arena import Arena
from simulator.physics.block import Echo
from simulator.physics.chassis import Chassis
from simulator.physics.floor import FloorView
from simulator.physics.optics import (
    BY_RESPONSE,
    FULL_SCALE,
    Digital,
    Echoes,
    Optics,
    RangeStatus,
    Reflective,
    Triangulating,
)
from simulator.physics.randomness import RandomStream
from simulator.physics.sonar import Sonar
from simulator.physics.trail import BodyPose

_CLOCK_SPREAD = 0.01  # a judgement: the share by which a sensor's own clock may run fast
_WILD_SPAN = 0.05, 1.25  # a judgement: a wild reading lies between these multiples of the sensor's reach
_USUAL_NOISE = 2.0  # mm: the `noise` in a robot file for which `Conditions.sensor_noise` holds
_BY_SIGNAL: dict[str, type[Optics]] = {"sonar": Sonar, "switch": Digital}  # whatever the file's `response`


class AnalogueConverter:
    """The analogue-to-digital converter that a robot's analogue wall sensors share.

    It reads 0 within its dead band. Above that, half of all converters read true, and half count on from 0.
    """

    def __init__(self, conditions: Conditions, rng: RandomStream) -> None:
        self.dead_band = round(rng.uniform(*conditions.converter_dead_band))
        self.lost_counts = rng.choice((0, self.dead_band))

    def read(self, counts: float) -> float:
        """Return what it makes of a level."""
        return 0 if counts < self.dead_band else counts - self.lost_counts


class RangeSensor:
    """A simulated wall sensor, which samples on a clock of its own. Sizes are in mm, radians and seconds."""

    def __init__(
        self,
        spec: WallSensor,
        arena: Arena,
        chassis: Chassis,
        conditions: Conditions,
        rng: RandomStream,
        converter: AnalogueConverter | None = None,
    ) -> None:
        self.samples = -1
        """The number of the newest sample that is ready, counted from 0."""
        self.covered: float | None = None
        """The mm to a hand that is held in front of it."""
        self.on_paper = False
        """Whether the robot stands on white paper, with no wall near."""
        self.sunlit = False
        """Whether the sun shines into it. That saturates a reflective sensor, and drowns any other's echo."""
        self.x = spec.x + rng.error(conditions.sensor_position_spread)
        self.y = spec.y + rng.error(conditions.sensor_position_spread)
        self.aim = math.radians(spec.angle) + rng.error(conditions.sensor_aim_spread)
        self.age = spec.latency * rng.uniform(*conditions.sensor_age)
        """The seconds from the middle of a sample's window until it is ready."""
        self._period = spec.period * (1 - rng.uniform(0, _CLOCK_SPREAD))
        self.due = rng.uniform(0, self._period)
        """When the next sample will be ready."""
        self.optics = (_BY_SIGNAL.get(spec.input.signal) or BY_RESPONSE[spec.response])(spec, conditions, rng)
        self._height, self._arena = conditions.sensor_height, arena
        self.tilt(rng.error(conditions.sensor_pitch_spread))
        self.converter = converter if isinstance(self.optics, Reflective | Triangulating) else None
        self._half_window = min(self._period / 2, self.age)
        self._noise = conditions.sensor_noise * spec.noise / _USUAL_NOISE
        self._wild_share = conditions.wild_readings
        self._reach = spec.reach
        self._chassis = chassis
        self._rng = rng
        self._ready_at = 0.0
        self._reading: tuple[float, RangeStatus] | None = None

    def tilt(self, pitch: float) -> None:
        """Point it so many radians down."""
        self._floor = FloorView(self.optics.cone, pitch, self._height, self._arena.floor_brightness)
        self._paper = FloorView(self.optics.cone, pitch, self._height, brightness=1.0)

    def sample(self) -> None:
        """Make the sample that is due ready. Its rays are cast only if somebody asks for it."""
        self.samples += 1
        self._ready_at = self.due
        self._reading = None
        self.due += self._period

    def ping(self, now: float) -> float:
        """Take a sample on demand, as a sonar does at its trigger, and return its raw value."""
        if self.due < math.inf:  # or it has frozen
            self._ready_at, self._reading = now, None
        return self.raw

    @property
    def reading(self) -> tuple[float, RangeStatus]:
        """The raw value and the status of the newest sample that is ready, as the sensor holds them."""
        if self._reading is None:
            optics = self.optics
            rng = self._rng
            if self.sunlit:
                raw = FULL_SCALE if isinstance(optics, Reflective) else math.inf
            elif rng.random() < self._wild_share:
                raw = optics.nominal(rng.uniform(*_WILD_SPAN) * self._reach)
            else:
                walls, floor = self._echoes()
                raw = optics.read(walls, rng.gauss(0, self._noise), floor)
            if self.converter:
                raw = self.converter.read(raw)
            self._reading = raw, optics.status(raw, rng)
        return self._reading

    @property
    def raw(self) -> float:
        """The newest sample as a driver hands it on: infinity if its status means "no echo"."""
        raw, status = self.reading
        return raw if status is RangeStatus.VALID or status is RangeStatus.NOISY else math.inf

    def _echoes(self) -> tuple[Echoes, Echoes]:
        """Return what comes back to the newest sample from the walls, and from the floor."""
        if self.covered is not None:
            return [(self.covered, 1.0, 1.0)], []
        if self.on_paper and not isinstance(self.optics, Sonar):
            return self._paper.split([None])
        if self._chassis.lifted:
            return [None], []
        middle = self._ready_at - self.age
        if isinstance(self.optics, Sonar):
            return self.optics.listen(self._arena, *self._pose_at(middle)), []
        return self._floor.split(self._cast_fan(middle))

    def _cast_fan(self, middle: float) -> list[Echo | None]:
        """Cast rays in pairs that mirror each other, each pair at its own moment round the time `middle`.

        The fan's phase and the order of the moments change from sample to sample.
        """
        x0, y0, aim0 = self._pose_at(middle - self._half_window)
        x1, y1, aim1 = self._pose_at(middle + self._half_window)
        cast = self._arena.cast
        pairs = self.optics.pairs
        half_cone = self.optics.cone / 2
        sight = self.optics.sight
        phase = self._rng.random()
        first = int(pairs * self._rng.random())
        echoes: list[Echo | None] = []
        for pair in range(pairs):
            aside = half_cone * (pair + phase) / pairs
            moment = ((pair + first) % pairs + 0.5) / pairs  # as a share of the window
            x = x0 + moment * (x1 - x0)
            y = y0 + moment * (y1 - y0)
            aim = aim0 + moment * (aim1 - aim0)
            echoes.append(cast(x, y, aim + aside, sight))
            echoes.append(cast(x, y, aim - aside, sight))
        if self.optics.edge_rays:
            x, y, aim = self._pose_at(middle)
            echoes.append(cast(x, y, aim + half_cone, sight))
            echoes.append(cast(x, y, aim - half_cone, sight))
        return echoes

    def _pose_at(self, time: float) -> BodyPose:
        """Return where the sensor was in the maze at that time, and where it pointed."""
        x, y, heading = self._chassis.trail.at(time)
        cos, sin = math.cos(heading), math.sin(heading)
        return x + cos * self.x - sin * self.y, y + sin * self.x + cos * self.y, heading + self.aim
