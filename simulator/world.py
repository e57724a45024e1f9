"""Everything that is really there, and the time in which it moves."""

import math
from collections import deque
from collections.abc import Callable
from typing import Protocol

from hal.config.sections import RobotConfig, Switch
from hal.model.grid import Cell
from simulator.arena import Arena
from simulator.chassis import Chassis
from simulator.conditions import STANDARD, Conditions
from simulator.dice import Dice
from simulator.maze import Maze
from simulator.sensors import RangeSensor
from simulator.timing import Scheduler

_LONGEST_STEP, _FAST = 0.005, 500.0  # seconds, or twice as many below this many mm/s
_EPSILON = 1e-9
_STOPPED, _UNDER_WAY = 20.0, 60.0  # mm/s

Duty = float | None
"""From -1 to 1, or None for a motor that is let go."""


class Electronics(Protocol):
    """Electronics with a clock of their own."""

    due: float

    def tick(self) -> None: ...


class World:
    """Also the robot's `Clock`: the world moves while the robot sleeps."""

    runs_by_itself = False

    def __init__(self, maze: Maze, config: RobotConfig, seed: int = 0, conditions: Conditions = STANDARD):
        self.config, self.conditions = config, conditions
        self.random = Dice(seed, "noise")
        self.arena = Arena(maze, config.maze, conditions, seed)
        self.chassis = Chassis(self.arena, config, conditions, seed)
        self.sensors = {
            name: RangeSensor(spec, self.arena, self.chassis, conditions, Dice(seed, f"sensor {name}"))
            for name, spec in config.sensors.named().items()
        }
        self.button_pressed = self.card_held = False
        self.motor_wiring: Callable[[Duty, Duty], tuple[Duty, Duty]] = lambda left, right: (left, right)
        self.encoder_wiring: Callable[[int, int], tuple[int, int]] = lambda left, right: (left, right)
        """What the wires between the board and the wheels make of the duties, and of the counts."""
        self.device: Electronics | None = None
        self.watchers: list[Callable[[], None]] = []
        """Called whenever time has passed."""
        self.time = 0.0
        self.stops = 0
        self.crossings = [(0.0, maze.start)]
        """When each cell was entered."""
        self.contact_times: list[float] = []
        self._commands: deque[tuple[float, Duty, Duty]] = deque()
        self._next_slip = 0.0
        self.scheduler = Scheduler(conditions, Dice(seed, "timing"))
        self._under_way = False

    @property
    def cell(self) -> Cell:
        return self.arena.cell_at(self.chassis.x, self.chassis.y)

    # What a board reads and writes

    def drive(self, left: Duty, right: Duty, delay: float = 0.0) -> None:
        """Set the motors' duties, from -1 to 1, `delay` seconds from now."""
        while self._commands and self._commands[-1][0] > self.time + delay:
            self._commands.pop()
        self._commands.append((self.time + delay, *self.motor_wiring(left, right)))

    def counts(self) -> tuple[int, int]:
        step = self.config.wheels.mm_per_count
        left, right = self.chassis.left.travel, self.chassis.right.travel
        return self.encoder_wiring(math.floor(left / step), math.floor(right / step))

    def level(self, name: str) -> float:
        """The raw value of one of `RobotConfig.inputs`."""
        config, chassis = self.config, self.chassis
        if name == "battery":
            return round(chassis.battery / config.battery.scale)
        if name == "button" and config.button:
            return _level(config.button, self.button_pressed)
        if name == "target" and config.target:
            x = chassis.x + config.target.ahead * math.cos(chassis.heading)
            y = chassis.y + config.target.ahead * math.sin(chassis.heading)
            pale = self.card_held or (
                self.arena.cell_at(x, y) in self.arena.maze.goals and not chassis.lifted
            )
            return _level(config.target, pale != (self.random.random() < self.conditions.wrong_targets))
        return self.sensors[name].raw

    @property
    def powered(self) -> bool:
        return bool(self.chassis.left.duty or self.chassis.right.duty)

    # Time

    def now(self) -> float:
        return self.time

    def sleep_until(self, moment: float) -> None:
        self.advance_to(self.scheduler.wake_up(moment))

    def advance_to(self, moment: float) -> None:
        chassis, commands, device, sensors = self.chassis, self._commands, self.device, self.sensors.values()
        while self.time < moment - _EPSILON:
            while commands and commands[0][0] <= self.time + _EPSILON:
                _, chassis.left.duty, chassis.right.duty = commands.popleft()
            if self.time >= self._next_slip - _EPSILON:
                chassis.redraw_slip()
                self._next_slip += self.config.driving.period
            longest = _LONGEST_STEP if abs(chassis.speed) > _FAST else 2 * _LONGEST_STEP
            end = min(moment, self.time + longest, commands[0][0] if commands else moment)
            if device and device.due < end:
                end = device.due
            chassis.advance(end - self.time)
            self.time = end
            for sensor in sensors:
                while sensor.due <= end:
                    sensor.sample()
            if device and device.due <= end + _EPSILON:
                device.tick()
        self._count_stops()
        if (cell := self.cell) != self.crossings[-1][1]:
            self.crossings.append((self.time, cell))
        self.contact_times += [self.time] * (chassis.contacts - len(self.contact_times))
        for watcher in self.watchers:
            watcher()

    def coast(self, longest: float) -> None:
        """Let time pass until the body is at rest."""
        end = self.time + longest
        while self.time < end and (self.chassis.speed or self.chassis.turn_rate):
            self.advance_to(self.time + _LONGEST_STEP)

    def _count_stops(self) -> None:
        speed = abs(self.chassis.speed)
        if self._under_way and speed < _STOPPED:
            self.stops += 1
        self._under_way = speed > (_STOPPED if self._under_way else _UNDER_WAY)


def _level(switch: Switch, on: bool) -> float:
    """A raw value well to one side of the threshold."""
    return round(switch.threshold * (1.6 if on != switch.active_low else 0.4))
