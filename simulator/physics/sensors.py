"""A wall sensor on the body: where it really points, when it samples, and which model it follows."""

import math

from hal.config.sensors import WallSensor
from hal.errors import RobotFileError
from simulator.conditions import Conditions, RandomStream
from simulator.physics.arena import Arena
from simulator.physics.block import Echo
from simulator.physics.chassis import BodyPose, Chassis
from simulator.physics.optics import (
    FULL_SCALE,
    Echoes,
    Optics,
    ProximitySwitch,
    RangeStatus,
    Reflective,
    TimeOfFlight,
    Triangulating,
)
from simulator.physics.sonar import Sonar

MODELS: dict[str, type[Optics]] = {
    "time-of-flight": TimeOfFlight,
    "triangulating": Triangulating,
    "reflective": Reflective,
    "sonar": Sonar,
    "digital": ProximitySwitch,
}
"""The model of each kind of wall sensor."""

_CLOCK_SPREAD = 0.01  # a judgement: the share by which a sensor's own clock may run fast
_WILD_SPAN = 0.05, 1.25  # a judgement: a wild reading lies between these multiples of the sensor's reach
_USUAL_NOISE = 2.0  # mm: the `noise` in a robot file for which `Conditions.sensor_noise` holds
_SLICES = 6  # into which the part of a cone that points down is cut. A judgement: more change little.


def model_of(sensor: WallSensor) -> type[Optics]:
    """Pick the model of a wall sensor, or raise a RobotFileError if the simulator has none."""
    kind = sensor.kind
    if kind not in MODELS:
        raise RobotFileError(
            f"The simulator has no model of a {kind} wall sensor. Add one to MODELS in "
            f"simulator/physics/sensors.py, which has these: {', '.join(MODELS)}."
        )
    return MODELS[kind]


class AnalogueConverter:
    """The analogue-to-digital converter that a robot's analogue wall sensors share.

    It reads 0 within its dead band. Above that, half of all converters read true, and half count on from 0.
    """

    def __init__(self, conditions: Conditions, rng: RandomStream) -> None:
        self.dead_band = round(rng.uniform(*conditions.converter_dead_band))
        self.lost_counts = rng.choice((0, self.dead_band))

    def read(self, counts: float, spec: WallSensor) -> float:
        """Return what it makes of a sensor's level. Its own flaws add to those that the file states."""
        if counts < self.dead_band + spec.dead_band:
            return 0
        return min(max(counts - self.lost_counts - round(spec.lost_counts), 0), FULL_SCALE)


class FloorView:
    """The lower part of one sensor's cone, which meets the floor unless a wall comes first."""

    def __init__(self, cone: float, pitch: float, height: float, brightness: float) -> None:
        """The sensor is `height` mm up, and points `pitch` radians down.

        The floor returns the share `brightness` of the light that a square wall as far away would.
        """
        self._brightness = brightness
        self._slices: list[tuple[float, float]] = []  # each one's mm and share of the cone, nearest first
        half = max(cone / 2, 1e-6)
        lowest, highest = pitch + half, max(pitch - half, 0.0)
        step = (lowest - highest) / _SLICES
        for index in range(_SLICES if lowest > 0 and brightness else 0):
            lower, upper = lowest - index * step, lowest - (index + 1) * step
            share = _share_below((upper - pitch) / half) - _share_below((lower - pitch) / half)
            self._slices.append((height / math.sin((lower + upper) / 2), share))

    def split(self, echoes: Echoes) -> tuple[Echoes, list[Echo]]:
        """Share a fan's light between the walls that its rays meet, and the floor before them.

        Returns the echoes of each. Their shares of the cone are folded into their brightness.
        """
        slices = self._slices
        if not slices:
            return echoes, []
        rays_on = [0] * len(slices)
        walls: list[Echo | None] = []
        for echo in echoes:
            left = 1.0
            for index, (distance, share) in enumerate(slices):
                if echo and echo[0] <= distance:
                    break
                rays_on[index] += 1
                left -= share
            walls.append((echo[0], echo[1], echo[2] * left) if echo and left > 1e-9 else None)
        pairs = zip(slices, rays_on, strict=True)
        return walls, [(mm, 1.0, self._brightness * share * rays) for (mm, share), rays in pairs if rays]


def _share_below(level: float) -> float:
    """Return the share of a unit circle's area that lies more than `level` below its centre."""
    level = min(max(level, -1), 1)
    return (math.acos(level) - level * math.sqrt(1 - level * level)) / math.pi


class RangeSensor:
    """A simulated wall sensor, which samples on a clock of its own. Sizes are in mm, radians and seconds."""

    def __init__(
        self,
        spec: WallSensor,
        arena: Arena,
        chassis: Chassis,
        conditions: Conditions,
        rng: RandomStream,
        converter: AnalogueConverter,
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
        self.optics = model_of(spec)(spec, conditions, rng)
        self._height, self._arena = conditions.sensor_height, arena
        self.tilt(rng.error(conditions.sensor_pitch_spread))
        self.converter = converter if self.optics.is_analogue else None
        self._half_window = min(self._period / 2, self.age)
        self._noise = conditions.sensor_noise * spec.noise / _USUAL_NOISE
        self._wild_share = conditions.wild_readings
        self._spec = spec
        self._chassis = chassis
        self._rng = rng
        self._ready_at = self._body_pitch = 0.0
        self._reading: tuple[float, RangeStatus] | None = None

    def tilt(self, pitch: float) -> None:
        """Point it so many radians down."""
        self._pitch = pitch
        self._paper = self._view(pitch, 1.0)
        self._floor = self._view(pitch, self._arena.floor_brightness)

    def _view(self, pitch: float, brightness: float) -> FloorView:
        """Make its view of a floor that is so bright, while it points so many radians down."""
        return FloorView(self.optics.cone, pitch, self._height, brightness * self.optics.sees_the_floor)

    def sample(self) -> None:
        """Make the sample that is due ready. Its rays are cast only if somebody asks for it."""
        self.samples += 1
        self._ready_at, self._body_pitch = self.due, self._chassis.pitch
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
                raw = optics.raw_in_the_sun
            elif rng.random() < self._wild_share:
                raw = optics.nominal(rng.uniform(*_WILD_SPAN) * self._spec.reach)
            else:
                walls, floor = self._echoes()
                raw = optics.read(walls, rng.gauss(0, self._noise), floor)
            if self.converter:
                raw = self.converter.read(raw, self._spec)
            self._reading = raw, optics.status(raw)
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
        if self.on_paper:
            return self._paper.split([None])
        if self._chassis.lifted:
            return [None], []
        floor = self._floor
        if self._body_pitch:
            pitch = self._pitch + self._body_pitch * math.cos(self.aim)
            floor = self._view(pitch, self._arena.floor_brightness)
        return floor.split(self.optics.echoes(self._arena, self._pose_at))

    def _pose_at(self, moment: float) -> BodyPose:
        """Return the sensor's place and aim at a moment of the newest sample's window, from -1 to 1."""
        x, y, heading = self._chassis.trail.at(self._ready_at - self.age + moment * self._half_window)
        cos, sin = math.cos(heading), math.sin(heading)
        return x + cos * self.x - sin * self.y, y + sin * self.x + cos * self.y, heading + self.aim
