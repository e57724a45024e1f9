"""A robot's description: one class for each section of its file.

The fields keep the file's units (mm, seconds, volts, degrees); properties give radians.
"""

import math
from dataclasses import dataclass, replace
from typing import Annotated, ClassVar, Literal

from hal.config.schema import Pin
from hal.model.body import Body, MazeSection
from hal.model.limits import Limits
from hal.model.race_turns import shapes_for
from hal.model.ranges import Range
from hal.model.route import Agility

FORMAT = 1
LARGEST_RACE = 64  # cells each way
_HEADROOM = 0.8  # of the volts, by judgement; the rest is for a weak motor, and for steering
_SAMPLES_PER_CELL = 16  # found in simulation: with fewer, a wall is reached before it is judged


@dataclass(frozen=True)
class InputSection:
    """An `input` key, as far as the file's checks need it. `InputWiring` adds the means to open it."""

    driver: str
    bus: ClassVar[Literal["i2c", "spi"] | None] = None
    """The Pi's bus that it shares with others, if any."""

    def pins(self) -> tuple[int, ...]:
        """List the Pi's pins that it has to itself."""
        return ()


@dataclass(frozen=True)
class BoardChannel(InputSection):
    """An input on the board's own microcontroller. The board's driver reads it."""

    channel: str


@dataclass(frozen=True)
class BoardSection:
    """The `[board]` section, as far as the file's checks need it. `BoardWiring` adds the means to open it."""

    driver: str
    channels: ClassVar[tuple[str, ...]] = ()
    """The inputs on the board itself, for `input = { driver = "board", channel = ... }`."""

    def pins(self) -> dict[str, tuple[int, ...]]:
        """List the Pi's pins that each key takes."""
        return {}

    def limits(self, config: "RobotConfig") -> Limits:
        """State what the link allows, whatever the motors could do."""
        return Limits()

    def duty_steps(self) -> int:
        """Count the levels of motor power between none and full."""
        return 255


@dataclass(frozen=True)
class Wheels:
    """`[wheels]`: their size, and their encoders."""

    diameter: Annotated[float, Range(5, 200)]
    track: Annotated[float, Range(10, 500)]
    counts_per_turn: Annotated[float, Range(20, 100_000)]

    @property
    def mm_per_count(self) -> float:
        """The mm that a wheel rolls from one encoder edge to the next."""
        return math.pi * self.diameter / self.counts_per_turn


@dataclass(frozen=True)
class Motors:
    """`[motors]`: a first-order model of each. Gains are in mm/s a volt, and friction is in volts."""

    left_gain: Annotated[float, Range(20, 5000)]
    right_gain: Annotated[float, Range(20, 5000)]
    time_constant: Annotated[float, Range(0.03, 2)]
    friction: Annotated[float, Range(0, 3)]
    max_volts: Annotated[float, Range(1, 30)]


@dataclass(frozen=True)
class Battery:
    """`[battery]`: its nominal and its lowest volts. `scale` is the volts for each raw count."""

    volts: Annotated[float, Range(2, 30)]
    low: Annotated[float, Range(0, 30)]
    scale: Annotated[float, Range(1e-6, 100)] = 1.0
    input: InputSection | None = None


@dataclass(frozen=True)
class Driving:
    """`[driving]`: the control loop's rate, and how hard the robot may be driven."""

    rate: Annotated[float, Range(40, 200)]
    search_speed: Annotated[float, Range(50, 2000)]
    top_speed: Annotated[float, Range(50, 6000)]
    acceleration: Annotated[float, Range(200, 20_000)]
    grip: Annotated[float, Range(200, 30_000)]
    turn_rate: Annotated[float, Range(45, 2000)]
    diagonal_speed: Annotated[float, Range(0, 6000)] = 0.0

    @property
    def period(self) -> float:
        """The seconds from one control step to the next."""
        return 1 / self.rate


_SPOT_DEGREES = 3.0  # of a triangulating sensor: the middle of the standard conditions' 2° to 4°
_POWERS = {"linear": 1.0, "inverse": -1.0, "reflective": -0.5}


@dataclass(frozen=True)
class WallSensor:
    """`[sensors.NAME]`: where a wall sensor sits, when it samples, and how raw values become mm."""

    x: Annotated[float, Range(-300, 300)]
    y: Annotated[float, Range(-300, 300)]
    angle: Annotated[float, Range(-90, 90)]
    cone: Annotated[float, Range(1, 45)]
    reach: Annotated[float, Range(30, 1000)]
    period: Annotated[float, Range(0.001, 0.07)]
    latency: Annotated[float, Range(0, 0.07)]
    response: Literal["linear", "inverse", "reflective"]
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

    @property
    def beam_width(self) -> float:
        """The radians over which it averages. A triangulating one ranges on a spot, whatever its cone."""
        usual = min(self.cone, _SPOT_DEGREES) if self.response == "inverse" else self.cone
        return math.radians(self.beam or usual)

    def straighten(self, raw: float) -> float:
        """Bend a raw reading so that it is linear in distance."""
        power = _POWERS[self.response]
        return math.inf if raw <= 0 and power < 0 else math.pow(raw, power)

    def distance(self, raw: float) -> float:
        """Turn a raw reading into mm."""
        return self.scale * self.straighten(raw) + self.offset


@dataclass(frozen=True)
class WallSensors:
    """`[sensors]`: all three."""

    left: WallSensor
    front: WallSensor
    right: WallSensor

    def named(self) -> dict[str, WallSensor]:
        """List the sensors by name, in the order of `Readings.ranges`."""
        return {"left": self.left, "front": self.front, "right": self.right}


@dataclass(frozen=True, kw_only=True)
class Switch:
    """An input that is on or off: on above `threshold`, or below it if `active_low`."""

    input: InputSection
    threshold: Annotated[float, Range(0, 65_535)] = 0.5
    active_low: bool = False

    def is_on(self, raw: float) -> bool:
        """Tell whether a raw value means "on"."""
        return (raw > self.threshold) != self.active_low


@dataclass(frozen=True, kw_only=True)
class Target(Switch):
    """`[target]`: the sensor that looks down for the cheese, so many mm `ahead` of the axle."""

    ahead: Annotated[float, Range(-300, 300)]


Coordinate = Annotated[int, Range(0, LARGEST_RACE - 1)]


@dataclass(frozen=True)
class RaceSection:
    """`[race]`: the maze in which a real robot races."""

    width: Annotated[int, Range(1, LARGEST_RACE)] = 16
    height: Annotated[int, Range(1, LARGEST_RACE)] = 16
    start: tuple[Coordinate, Coordinate] = (0, 0)
    goals: list[tuple[Coordinate, Coordinate]] | None = None
    """By default the middle."""


@dataclass(frozen=True)
class Led:
    """`[led]`: it blinks while the robot waits, and is lit during a run."""

    pin: Pin


@dataclass(frozen=True)
class RobotConfig:
    """A whole robot file, as `load_robot` gives it."""

    format: int
    name: str
    maze: MazeSection
    body: Body
    wheels: Wheels
    motors: Motors
    battery: Battery
    driving: Driving
    sensors: WallSensors
    board: BoardSection
    target: Target | None = None
    button: Switch | None = None
    led: Led | None = None
    race: RaceSection = RaceSection()

    def inputs(self) -> dict[str, InputSection]:
        """List the inputs that are fitted, by name."""
        parts: dict[str, WallSensor | Switch | Battery | None] = {
            **self.sensors.named(),
            "target": self.target,
            "battery": self.battery,
            "button": self.button,
        }
        return {name: part.input for name, part in parts.items() if part and part.input}

    def paced(self, pace: float) -> "RobotConfig":
        """Slow the robot's search down: every speed becomes this share of what it was."""
        old = self.driving
        slow = replace(
            old,
            search_speed=old.search_speed * pace,
            acceleration=old.acceleration * pace**2,
            grip=old.grip * pace**2,
            turn_rate=old.turn_rate * pace,
        )
        return replace(self, driving=slow)

    @property
    def limits(self) -> Limits:
        """How hard the robot may be driven: by its file, its sensors, its volts and its board."""
        driving = self.driving
        turn_acceleration = driving.acceleration / (self.wheels.track / 2)
        own = Limits(
            search_speed=min(driving.search_speed, driving.top_speed, self._sensed_speed),
            top_speed=min(driving.top_speed, max(self._powered_speed, driving.search_speed)),
            acceleration=min(driving.acceleration, driving.grip),
            grip=driving.grip,
            turn_rate=math.radians(driving.turn_rate),
            left_turn_acceleration=turn_acceleration,
            right_turn_acceleration=turn_acceleration,
            diagonal_speed=driving.diagonal_speed,
        )
        return own & self.board.limits(self)

    @property
    def agility(self) -> Agility:
        """What a planner must know of the robot."""
        return Agility(self.limits, self.maze.cell, self.wheels.track, shapes_for(self.body, self.maze))

    @property
    def _sensed_speed(self) -> float:
        """The most mm/s at which the slowest sensor still gives enough samples."""
        slowest = max(max(sensor.period, sensor.latency) for sensor in self.sensors.named().values())
        return self.maze.cell / _SAMPLES_PER_CELL / slowest

    @property
    def _powered_speed(self) -> float:
        """The most mm/s at which the weaker motor can still give the full acceleration."""
        motors = self.motors
        volts = _HEADROOM * (min(motors.max_volts, self.battery.volts) - motors.friction)
        gain = min(motors.left_gain, motors.right_gain)
        return volts * gain - motors.time_constant * self.driving.acceleration
