"""Dividing a run into phases by its controller's calls: exploring, each speed run, and the way home."""

from collections.abc import Callable, Collection, Sequence

from hal.model.grid import Cell
from hal.model.route import Route, SpeedRun
from micromouse.terminal import count, describe_run

_EXPLORING, _GOING_HOME = "Exploring", "The way home"


class Phases:
    """Adds the events "phase" (its name) and "outcome" (its index, a line of text, whether it failed)."""

    def __init__(self, add_event: Callable[..., None], goals: Collection[Cell], simulated: bool) -> None:
        """A `simulated` robot's own times are only rough: the simulator's replace them at the end."""
        self._add_event, self._goals = add_event, goals
        self._about = "about " if simulated else ""
        self._index = -1
        self._name: str | None = None  # of the phase that is under way
        self._moves = 0
        self._dash_moves = 0  # of a dash that is under way
        self._route: Route | None = None
        self._runs: list[int] = []  # the index of each speed run's phase

    def explore(self) -> None:
        """Note a call that only a search makes."""
        if self._name != _EXPLORING:
            self._begin(_EXPLORING)

    def count_move(self) -> None:
        """Note a move that has been made."""
        self._moves += 1

    def follow(self, route: Route, cell: Cell) -> None:
        """Note that a route is asked for from this cell."""
        if route.is_a_dash:
            self.explore()
            self._dash_moves = len(route.moves)
            return
        self._dash_moves = 0
        self._finish()
        is_a_run = route.cells(cell)[-1] in self._goals
        self._begin(f"Run {len(self._runs) + 1}" if is_a_run else _GOING_HOME)
        self._route = route
        if is_a_run:
            self._runs.append(self._index)

    def arrive(self, seconds: float | None) -> None:
        """Note the robot's own time for its route; None if it has been halted on the way."""
        if seconds is not None:
            self._moves += self._dash_moves
        self._dash_moves = 0
        if self._route and self._name == _GOING_HOME:
            took = "did not arrive" if seconds is None else f"{seconds:.2f} s"
            self._add_event("outcome", self._index, f"{_GOING_HOME}: {took}", seconds is None)
        elif self._route:
            self._add_result(len(self._runs), SpeedRun(seconds, None, self._route.seconds), self._about)
        self._route = None

    def halt(self) -> None:
        """Note a fault."""
        self.arrive(None)
        self._finish()

    def end(self, runs: Sequence[SpeedRun]) -> None:
        """Note the end, with the race's result for each run."""
        self.halt()
        for number, run in enumerate(runs[: len(self._runs)], start=1):
            self._add_result(number, run)

    def _add_result(self, number: int, run: SpeedRun, about: str = "") -> None:
        failed = run.seconds is None or bool(run.contacts)
        self._add_event("outcome", self._runs[number - 1], describe_run(number, run, about), failed)

    def _begin(self, name: str) -> None:
        self._finish()
        self._index, self._name, self._moves = self._index + 1, name, 0
        self._add_event("phase", name)

    def _finish(self) -> None:
        """Close the phase that is under way. A route that has had no answer was refused, and is no run."""
        if self._name == _EXPLORING:
            self._add_event("outcome", self._index, f"{_EXPLORING}: {count(self._moves, 'move')}", False)
        elif self._route:
            self._add_event("outcome", self._index, "A route was refused: it crosses a wall", False)
            if self._name != _GOING_HOME:
                self._runs.pop()
        self._name = self._route = None
