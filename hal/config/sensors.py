"""The robot file's wall sensors, and the `input` keys that say where any sensor is wired."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

from hal.model.ranges import Range

CLASSIC = "left", "front", "right"
"""The order of the sensors in a file that has just these three."""
AHEAD = 20.0
"""The degrees within which a sensor counts as looking ahead, or straight back. A judgement."""

Signal = Literal["level", "switch", "sonar", "turn rate"]
"""What an input gives: any number, on or off, the mm to a sonar's echo, or a gyro's radians a second."""
SensorKind = Literal["time-of-flight", "triangulating", "reflective", "sonar", "digital"]

_KINDS: dict[str, SensorKind] = {
    "linear": "time-of-flight",
    "inverse": "triangulating",
    "reflective": "reflective",
    "digital": "digital",
}
_POWERS = {"linear": 1.0, "inverse": -1.0, "reflective": -0.5}
_NEARLY_FULL = 950  # of 1023 counts, so that a converter may lose some
_SPOT_DEGREES = 3.0  # of a triangulating sensor: the middle of the standard conditions' 2° to 4°


@dataclass(frozen=True)
class InputSection:
    """An `input` key, as far as the file's checks need it. `InputWiring` adds the means to open it."""

    driver: str
    bus: ClassVar[Literal["i2c", "spi"] | None] = None
    """The Pi's bus that it shares with others, if any."""

    @property
    def signal(self) -> Signal:
        """What it gives."""
        return "level"

    def pins(self) -> tuple[int, ...]:
        """List the pins that it has to itself."""
        return ()

    def shared_pins(self) -> tuple[int, ...]:
        """List the pins that it may share with other inputs of its driver."""
        return ()

    def shortest_period(self, alike: int) -> float:
        """State the fewest seconds between two samples, on a robot that has so many inputs of its driver."""
        return 0.0

    def longest_reach(self) -> float:
        """State the most mm at which it can see a wall."""
        return math.inf


@dataclass(frozen=True)
class BoardChannel(InputSection):
    """An input on the board's own microcontroller. The board's driver reads it."""

    channel: str

    @property
    def signal(self) -> Signal:
        """What it gives. Boards name their digital pins as an Arduino does: D4."""
        return "switch" if self.channel[:1] == "D" and self.channel[1:].isdigit() else "level"


@dataclass(frozen=True)
class WallSensor:
    """`[sensors.NAME]`: where a wall sensor sits, when it samples, and how raw values become mm."""

    x: Annotated[float, Range(-300, 300)]
    y: Annotated[float, Range(-300, 300)]
    angle: Annotated[float, Range(-180, 180)]
    cone: Annotated[float, Range(1, 45)]
    reach: Annotated[float, Range(30, 1000)]
    """Beyond it a reading means "nothing near". For a digital module it is the distance at which it trips."""
    period: Annotated[float, Range(0.001, 0.2)]
    latency: Annotated[float, Range(0, 0.1)]
    response: Literal["linear", "inverse", "reflective", "digital"]
    scale: Annotated[float, Range(1e-3, 1e7)]
    offset: Annotated[float, Range(-100, 100)]
    input: InputSection
    noise: Annotated[float, Range(0.1, 30)] = 2.0
    """The standard deviation of a reading, in mm."""
    beam: Annotated[float, Range(0.5, 60)] | None = None
    """The width in degrees over which it really averages, if that has been measured."""
    falloff: Annotated[float, Range(0, 40)] = 3.0
    """A ranging sensor weights each ray of its beam by cos(incidence) / distance ** falloff."""
    incidence_power: Annotated[float, Range(0, 5)] = 1.0
    """A reflective sensor's light goes with cos(incidence) ** incidence_power."""
    dead_band: Annotated[float, Range(0, 300)] = 0.0
    """The true counts below which an analogue sensor's converter reads 0."""
    lost_counts: Annotated[float, Range(-300, 300)] = 0.0
    """The counts by which it reads too low above that."""
    active_low: bool = True
    """Whether a digital module's output is low before a wall."""

    @property
    def kind(self) -> SensorKind:
        """How it senses a wall: by its `response`, unless its input tells."""
        if self.input.signal == "sonar":
            return "sonar"
        return "digital" if self.input.signal == "switch" else _KINDS[self.response]

    @property
    def is_ranger(self) -> bool:
        """Whether it measures a distance. A digital module only says that a wall is there."""
        return self.kind != "digital"

    @property
    def looks_ahead(self) -> bool:
        """Whether it faces the way that the robot drives."""
        return abs(self.angle) <= AHEAD

    @property
    def looks_aside(self) -> bool:
        """Whether it faces the walls that the robot passes."""
        return AHEAD < abs(self.angle) < 180 - AHEAD

    @property
    def beam_width(self) -> float:
        """The radians over which it averages. A triangulating one ranges on a spot, whatever its cone."""
        usual = min(self.cone, _SPOT_DEGREES) if self.response == "inverse" else self.cone
        return math.radians(self.beam or usual)

    @property
    def straightening_power(self) -> float:
        """The power of a ranger's true level that is linear in distance."""
        return _POWERS[self.response]

    def straighten(self, raw: float) -> float:
        """Bend a ranger's raw reading so that it is linear in distance."""
        power = self.straightening_power
        if power > 0:
            return raw
        level = raw + self.lost_counts
        return math.pow(level, power) if raw > 0 and level > 0 else math.inf

    def is_flooded(self, distance: float) -> bool:
        """Tell whether a reading of so many mm is a reflective sensor's at the top of its scale."""
        return self.kind == "reflective" and distance <= self.distance(_NEARLY_FULL)

    def distance(self, raw: float) -> float:
        """Turn a raw reading into mm. A digital module gives 0 before a wall, and otherwise infinity."""
        if not self.is_ranger:
            return 0.0 if (raw > 0.5) != self.active_low else math.inf
        return self.scale * self.straighten(raw) + self.offset


@dataclass(frozen=True, init=False)
class WallSensors:
    """`[sensors]`: two to eight of them. Each is also an attribute, such as `sensors.front`."""

    _by_name: dict[str, WallSensor]

    def __init__(self, /, _by_name: Mapping[str, WallSensor] = {}, **more: WallSensor) -> None:
        """Take the sensors in their file's order. So `dataclasses.replace` can change one by its name."""
        sensors = {**_by_name, **more}
        if sensors.keys() == set(CLASSIC):
            sensors = {name: sensors[name] for name in CLASSIC}
        object.__setattr__(self, "_by_name", sensors)

    def __getattr__(self, name: str) -> WallSensor:
        try:
            return self.__dict__["_by_name"][name]  # type: ignore[no-any-return]
        except KeyError:
            raise AttributeError(f"there is no [sensors.{name}]") from None

    def named(self) -> Mapping[str, WallSensor]:
        """List the sensors by name, in the order of `Readings.ranges`."""
        return self._by_name

    def rangers(self) -> dict[str, WallSensor]:
        """List those that measure a distance, by name."""
        return {name: sensor for name, sensor in self._by_name.items() if sensor.is_ranger}
