"""The `operator` fixture: what has really happened, by the simulator's truth or by a person's eyes."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable

from hal import Cell
from micromouse.testing.person import Person
from simulator import Maze, Simulation


class Operator(ABC):
    """Somebody who watches the robot in its `maze`. Each answer waits for the robot to end its last move."""

    def __init__(self, maze: Maze, settle: Callable[[], None]) -> None:
        self.maze = maze
        self._settle = settle

    @abstractmethod
    def cell(self) -> Cell:
        """Say in which cell of the maze the robot is."""

    @abstractmethod
    def saw_contact(self) -> bool:
        """Say whether the robot has touched a wall or a post in this test."""

    @abstractmethod
    def sees_it_stopped(self) -> bool:
        """Say whether the robot stands still, with its motors off."""


class SimulatedOperator(Operator):
    """An operator who reads the simulator's truth."""

    def __init__(self, maze: Maze, settle: Callable[[], None], simulation: Simulation) -> None:
        super().__init__(maze, settle)
        self._world = simulation.world

    def cell(self) -> Cell:
        self._settle()
        return self._world.cell

    def saw_contact(self) -> bool:
        self._settle()
        return self._world.chassis.contacts > 0

    def sees_it_stopped(self) -> bool:
        self._settle()
        chassis = self._world.chassis
        return not (self._world.powered or chassis.speed or chassis.turn_rate)


class RealOperator(Operator):
    """An operator who asks the person at the terminal."""

    def __init__(self, maze: Maze, settle: Callable[[], None], person: Person) -> None:
        super().__init__(maze, settle)
        self._person = person

    def cell(self) -> Cell:
        self._settle()
        x, y = self.maze.start
        hint = f"Type x,y. S is {x},{y}, x counts cells to the right, and y counts cells up."
        return self._person.answer(f"In which cell is the robot? {hint}", _read_cell, hint)

    def saw_contact(self) -> bool:
        self._settle()
        return self._person.says_yes("Has the robot touched a wall or a post?")

    def sees_it_stopped(self) -> bool:
        self._settle()
        return self._person.says_yes("Has the robot stopped, with its motors off?")


def _read_cell(typed: str) -> Cell | None:
    """Read a cell such as "2,1", "2 1" or "(2, 1)". It may lie outside the maze, as the robot may."""
    cell = re.fullmatch(r"[(\[]?\s*(-?\d{1,4})[\s,;]+(-?\d{1,4})\s*[)\]]?", typed)
    return (int(cell[1]), int(cell[2])) if cell else None
