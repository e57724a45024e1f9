"""The simulated world: the maze, the robot in it, and the clock that moves them on."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from hal.config.sections import RobotConfig, Switch
from hal.model.grid import Cell
from simulator.conditions import STANDARD, Conditions, RandomStream
from simulator.mazes.maze import Maze
from simulator.physics.arena import Arena, Cards
from simulator.physics.chassis import Chassis
from simulator.physics.motors import Duty
from simulator.physics.odometry import Gyro, encoder_of
from simulator.physics.sensors import AnalogueConverter, RangeSensor

# The integration step. A judgement: the body moves no more than 5 mm in a step at up to 1 m/s.
_FAST_STEP = 0.005  # seconds, above _FAST
_SLOW_STEP = 2 * _FAST_STEP
_FAST = 500.0  # mm/s
_EPSILON = 1e-9  # seconds: moments this close are the same

# A stop is a fall from above one speed to below the other. A judgement: far enough apart to ignore ripple.
_UNDER_WAY = 60.0  # mm/s
_STOPPED = 20.0  # mm/s

# A switch's raw value, as a multiple of its threshold. A judgement: well to either side.
_SWITCH_HIGH = 1.6
_SWITCH_LOW = 0.4

_INTERVAL_SPAN = 0.5, 1.5  # a judgement: the time between pauses, as multiples of its mean


class Electronics(Protocol):
    """Electronics with a clock of their own."""

    due: float
    """The time of the next tick, in seconds."""

    def tick(self) -> None:
        """Do the work that is due, and move `due` on."""


@dataclass
class _Pause:
    """A pause of `seconds` that comes about `every` so many seconds, and next when it is `due`."""

    seconds: float
    every: float
    due: float


class Scheduler:
    """The lateness of the host's wake-ups: jitter, and short and long pauses."""

    def __init__(self, conditions: Conditions, rng: RandomStream) -> None:
        self._jitter = conditions.jitter
        self._rng = rng
        self._pauses: list[_Pause] = []
        self.add_pause(conditions.stall_seconds, conditions.stall_every)
        self.add_pause(conditions.long_stall_seconds, conditions.long_stall_every)

    def add_pause(self, seconds: float, every: float, first: float | None = None) -> None:
        """Add a pause of `seconds` that comes about `every` so many seconds, and first at `first`."""
        self._pauses.append(_Pause(seconds, every, self._interval(every) if first is None else first))

    def wake_up(self, moment: float) -> float:
        """Return when a sleeper that asked for `moment` really wakes."""
        paused = 0.0
        for pause in self._pauses:
            if moment >= pause.due:
                paused += pause.seconds
                pause.due = moment + pause.seconds + self._interval(pause.every)
        return moment + paused + self._jitter * self._rng.random()

    def _interval(self, mean: float) -> float:
        return mean * self._rng.uniform(*_INTERVAL_SPAN)


class World:
    """The true state of the maze and the robot, in simulated time.

    It is also the robot's `Clock`: the world moves while the robot sleeps.
    """

    runs_by_itself = False

    def __init__(self, maze: Maze, config: RobotConfig, seed: int = 0, conditions: Conditions = STANDARD):
        self.config, self.seed = config, seed
        self.conditions = conditions
        self.random = RandomStream(seed, "noise")
        self.arena = Arena(maze, config.maze, conditions, seed)
        self.chassis = Chassis(self.arena, config, conditions, seed)
        self.cards = Cards(self.arena, conditions, seed)
        converter = AnalogueConverter(conditions, RandomStream(seed, "converter"))
        self.sensors = {
            name: RangeSensor(
                spec, self.arena, self.chassis, conditions, RandomStream(seed, f"sensor {name}"), converter
            )
            for name, spec in config.sensors.named().items()
        }
        self.gyro: Gyro | None = None
        if config.gyro:
            self.gyro = Gyro(config.gyro, self.chassis, conditions, RandomStream(seed, "gyro"))
        encoder, rng = encoder_of(config), RandomStream(seed, "discs")
        wheels = self.chassis.left, self.chassis.right
        self.encoders = [encoder(wheel, config.wheels.mm_per_count, conditions, rng) for wheel in wheels]
        """The left and the right encoder."""
        self.button_pressed = False
        self.card_held = False
        """Whether somebody holds a pale card to the target sensor."""
        self.i2c_is_dead = False
        self.motor_wiring: Callable[[Duty, Duty], tuple[Duty, Duty]] = lambda left, right: (left, right)
        self.encoder_wiring: Callable[[int, int], tuple[int, int]] = lambda left, right: (left, right)
        """What the wires between the board and the wheels make of the duties, and of the counts."""
        self.device: Electronics | None = None
        self.watchers: list[Callable[[], None]] = []
        """Called whenever time has passed."""
        self.probe: Callable[[], None] | None = None
        """Called after every step of the physics, for a measurement that is finer than the host's steps."""
        self.time = 0.0
        self.stops = 0
        """How often the body has come to rest."""
        self.crossings = [(0.0, maze.start)]
        """When each cell was entered."""
        self.contact_times: list[float] = []
        self._commands: deque[tuple[float, Duty, Duty]] = deque()  # when each acts, left and right
        self._next_slip = 0.0
        self.scheduler = Scheduler(conditions, RandomStream(seed, "timing"))
        self._under_way = False

    @property
    def cell(self) -> Cell:
        """The cell that holds the middle of the axle."""
        return self.arena.cell_at(self.chassis.x, self.chassis.y)

    # What a board reads and writes

    def drive(self, left: Duty, right: Duty, delay: float = 0.0) -> None:
        """Set the motors' duties, from -1 to 1, `delay` seconds from now.

        This cancels any command that would have acted later.
        """
        moment = self.time + delay
        while self._commands and self._commands[-1][0] > moment:
            self._commands.pop()
        self._commands.append((moment, *self.motor_wiring(left, right)))

    def counts(self) -> tuple[int, int]:
        """Read the left and right encoder totals: of slotted discs, the edges that have passed either way."""
        left, right = self.encoders
        return self.encoder_wiring(left.count(), right.count())

    def level(self, name: str) -> float:
        """Read the raw value of one of `RobotConfig.inputs`."""
        config = self.config
        if name == "battery":
            return round(self.chassis.battery / config.battery.scale)
        if name == "gyro" and self.gyro:
            return self.gyro.read(self.time)
        if name == "button" and config.button:
            return _switch_level(config.button, self.button_pressed)
        if name == "target" and config.target:
            seen = self._is_card_at(config.target.ahead)
            if self.random.random() < self.conditions.wrong_targets:
                seen = not seen
            return _switch_level(config.target, seen)
        return self.sensors[name].raw

    def is_sunlit(self, name: str) -> bool:
        """Say whether the sun shines into this one of `RobotConfig.inputs`."""
        return name in self.sensors and self.sensors[name].sunlit

    def _is_card_at(self, ahead: float) -> bool:
        """Say whether a pale card shows `ahead` mm in front of the axle."""
        chassis = self.chassis
        if self.card_held:
            return True
        if chassis.lifted:
            return False
        x = chassis.x + ahead * math.cos(chassis.heading)
        y = chassis.y + ahead * math.sin(chassis.heading)
        return self.cards.cover(x, y)

    @property
    def powered(self) -> bool:
        """Whether either motor is being driven."""
        return bool(self.chassis.left.duty or self.chassis.right.duty)

    # Time

    def now(self) -> float:
        """Return the simulated time in seconds."""
        return self.time

    def sleep_until(self, moment: float) -> None:
        """Let time pass until the host wakes a sleeper that asked for `moment`, which may be late."""
        self.advance_to(self.scheduler.wake_up(moment))

    def advance_to(self, moment: float) -> None:
        """Run the physics, the sensors and the electronics up to `moment`, then call the watchers.

        A step ends early at a motor command or a tick of the electronics, so that each acts on time.
        """
        chassis = self.chassis
        commands = self._commands
        device = self.device
        sensors = self.sensors.values()
        while self.time < moment - _EPSILON:
            while commands and commands[0][0] <= self.time + _EPSILON:
                _, chassis.left.duty, chassis.right.duty = commands.popleft()
            if self.time >= self._next_slip - _EPSILON:
                chassis.redraw_slip()
                self._next_slip += self.config.driving.period

            longest = _FAST_STEP if abs(chassis.speed) > _FAST else _SLOW_STEP
            end = min(moment, self.time + longest)
            if commands and commands[0][0] < end:
                end = commands[0][0]
            if device and device.due < end:
                end = device.due
            chassis.advance(end - self.time)
            self.time = end

            for each in self.encoders:
                each.follow()
            for sensor in sensors:
                while sensor.due <= end:
                    sensor.sample()
            if device and device.due <= end + _EPSILON:
                device.tick()
            if self.probe:
                self.probe()
        self._record_events()
        for watcher in tuple(self.watchers):  # one may remove itself
            watcher()

    def once(self, condition: Callable[[], bool], action: Callable[[], object]) -> None:
        """Do something as soon as a condition holds, which may be now."""

        def watch() -> None:
            if condition():
                self.watchers.remove(watch)
                action()

        self.watchers.append(watch)
        watch()

    def after(self, seconds: float, action: Callable[[], object]) -> None:
        """Do something when so many seconds have passed."""
        due = self.time + seconds
        self.once(lambda: self.time >= due, action)

    def coast(self, longest: float) -> None:
        """Let time pass until the body is at rest, or for `longest` seconds at most."""
        end = self.time + longest
        while self.time < end and (self.chassis.speed or self.chassis.turn_rate):
            self.advance_to(self.time + _FAST_STEP)

    def _record_events(self) -> None:
        """Note any new stop, cell or contact."""
        speed = abs(self.chassis.speed)
        if self._under_way and speed < _STOPPED:
            self.stops += 1
        self._under_way = speed > (_STOPPED if self._under_way else _UNDER_WAY)

        cell = self.cell
        _, last_cell = self.crossings[-1]
        if cell != last_cell:
            self.crossings.append((self.time, cell))

        while len(self.contact_times) < self.chassis.contacts:
            self.contact_times.append(self.time)


def _switch_level(switch: Switch, on: bool) -> float:
    """Return a raw value well to one side of the switch's threshold."""
    high = on != switch.active_low
    return round(switch.threshold * (_SWITCH_HIGH if high else _SWITCH_LOW))
