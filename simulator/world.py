"""Everything that is really there, and the time in which it moves."""

import math
from collections import deque
from random import Random

from hal.config import RobotConfig, Switch
from hal.grid import Cell
from simulator.arena import Arena
from simulator.chassis import Chassis
from simulator.conditions import STANDARD, Conditions
from simulator.maze import Maze
from simulator.sensors import RangeSensor

_LONGEST_STEP = 0.005
_EPSILON = 1e-9
_STOPPED, _UNDER_WAY = 20.0, 60.0  # mm/s


class World:
    """Also the robot's `Clock`: the world moves while the robot sleeps."""

    runs_by_itself = False

    def __init__(self, maze: Maze, config: RobotConfig, seed: int = 0, conditions: Conditions = STANDARD):
        self.config, self.conditions = config, conditions
        self.random = random = Random(seed)
        self.arena = Arena(maze, config.maze)
        self.chassis = Chassis(self.arena, config, conditions, random)
        self.sensors = [RangeSensor(spec, conditions, random) for spec in config.sensors.named().values()]
        self.time = 0.0
        self.stops = 0
        self._commands: deque[tuple[float, float, float]] = deque()
        self._next_slip = 0.0
        self._next_stall = self._stall_interval()
        self._under_way = False

    @property
    def cell(self) -> Cell:
        return self.arena.cell_at(self.chassis.x, self.chassis.y)

    # What a board reads and writes

    def drive(self, left: float, right: float, delay: float = 0.0) -> None:
        """Set the motors' duties, from -1 to 1, `delay` seconds from now."""
        while self._commands and self._commands[-1][0] > self.time + delay:
            self._commands.pop()
        self._commands.append((self.time + delay, left, right))

    def counts(self) -> tuple[int, int]:
        step = self.config.wheels.mm_per_count
        return math.floor(self.chassis.left.travel / step), math.floor(self.chassis.right.travel / step)

    def target(self) -> float | None:
        if not (target := self.config.target):
            return None
        chassis = self.chassis
        x, y = (target.ahead * along(chassis.heading) for along in (math.cos, math.sin))
        pale = self.arena.cell_at(chassis.x + x, chassis.y + y) in self.arena.maze.goals
        return _level(target, pale != (self.random.random() < self.conditions.wrong_targets))

    def battery(self) -> float:
        return round(self.chassis.battery / self.config.battery.scale)

    # Time

    def now(self) -> float:
        return self.time

    def sleep_until(self, moment: float) -> None:
        if moment >= self._next_stall:
            moment += self.conditions.stall_seconds
            self._next_stall = moment + self._stall_interval()
        self.advance_to(moment)

    def advance_to(self, moment: float) -> None:
        chassis, commands = self.chassis, self._commands
        while self.time < moment - _EPSILON:
            while commands and commands[0][0] <= self.time + _EPSILON:
                _, chassis.left.duty, chassis.right.duty = commands.popleft()
            if self.time >= self._next_slip - _EPSILON:
                chassis.redraw_slip()
                self._next_slip += self.config.driving.period
            end = min(moment, self.time + _LONGEST_STEP, commands[0][0] if commands else moment)
            chassis.advance(end - self.time)
            self.time = end
            for sensor in self.sensors:
                if sensor.due <= end:
                    sensor.sample(end, self.arena, chassis)
        self._count_stops()

    def coast(self, longest: float) -> None:
        """Let time pass until the body is at rest."""
        end = self.time + longest
        while self.time < end and (self.chassis.speed or self.chassis.turn_rate):
            self.advance_to(self.time + _LONGEST_STEP)

    def _stall_interval(self) -> float:
        return self.conditions.stall_every * self.random.uniform(0.5, 1.5)

    def _count_stops(self) -> None:
        speed = abs(self.chassis.speed)
        if self._under_way and speed < _STOPPED:
            self.stops += 1
        self._under_way = speed > (_STOPPED if self._under_way else _UNDER_WAY)


def _level(switch: Switch, on: bool) -> float:
    """A raw value well to one side of the threshold."""
    return round(switch.threshold * (1.6 if on != switch.active_low else 0.4))
