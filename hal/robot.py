"""`Robot`: a mouse made of motors and sensors."""

import operator
from collections.abc import Callable, Mapping, Sequence
from types import TracebackType
from typing import Self, TypeVar

from hal.config.load import RobotSource, as_config
from hal.drivers.board import Board
from hal.drivers.clock import Clock
from hal.model.grid import Direction, Site
from hal.model.route import Lap, Route
from hal.model.segments import Pivot, Pose, Shift
from hal.motion.loop import Loop, LoopTiming, loop_for
from hal.motion.observer import Observer
from hal.motion.step import ControlStep
from hal.motion.supervisor import Supervisor
from hal.mouse import Sighting
from hal.navigation.navigator import Navigator

_Returned = TypeVar("_Returned")


class Robot:
    """Moves from cell to cell over a `Board`, knowing nothing of the maze but what its sensors show.

    Set it down near the centre of any cell, or with its tail against the wall behind; the way that it faces
    is "up". Use it in a `with` block, or `close` it.

    Each call is carried out by the `Navigator`, under the `Supervisor`, which cuts the motors at any error.
    """

    def __init__(
        self,
        board: Board,
        config: RobotSource,
        clock: Clock,
        *,
        wall_correction: bool = True,
        owns_board: bool = True,
        observer: Observer | None = None,
        loop: Loop | None = None,
    ) -> None:
        """Start the control loop. The robot does not move until it is asked something.

        Without `wall_correction` it goes by its wheels alone. If it `owns_board`, it closes the board with
        itself. A `loop` replaces the one that suits the clock, as in a replay.
        """
        config = as_config(config)
        self._board, self._owns_board = board, owns_board
        self._closed = False
        self._observer = observer or Observer()
        loop = loop or loop_for(clock, config.driving.period)
        self.step = ControlStep(board, config, self._observer, loop.timing, wall_correction)
        """What it does many times a second. Hold the `supervisor`'s lock to touch that on real time."""
        self.supervisor = Supervisor(board, clock, self.step, loop, self._observer)
        self._navigator = Navigator(config, self.step, self.supervisor)
        self.supervisor.start()

    def move(self, direction: Direction | str) -> bool:
        """Go one cell, or return False at a wall or the border. The robot may still be rolling on return."""
        direction = Direction(direction)
        return self._call("move", f"moving {direction}", self._navigator.move, direction)

    def hasCheese(self) -> bool:
        """Tell whether a pale card lies in this cell. Yes is only ever said at rest."""
        return self._call("hasCheese", "looking for the cheese", self._navigator.has_cheese)

    def walls(self) -> set[Direction]:
        """List the blocked sides of this cell. The robot turns to look at any that it has not seen."""
        return self._call("walls", "looking at the walls", self._navigator.blocked_sides)

    def rush(self, direction: Direction | str, cells: int) -> None:
        """Promise that the next moves go this way, so that they can be driven as one fast straight.

        Each must still be made with `move`, and any other direction is a fault. Unless all are known to be
        open, the promise is ignored.
        """
        direction, cells = Direction(direction), operator.index(cells)
        self._call("rush", f"moving {direction}", self._navigator.rush, direction, cells)

    def follow(self, route: Route) -> float | None:
        """Drive a route from this cell, and come to rest at its end.

        Returns the seconds from leaving this cell to entering the goal; or None, unmoved, if the route
        crosses a known wall. If the robot has to stop on the way, it drives the rest cell by cell.
        """
        if not isinstance(route, Route):
            raise TypeError(f"follow takes the Route that plan gives if there is one, not {route!r}")
        return self._call("follow", "following a route", self._navigator.follow, route)

    def expect(self, sites: Mapping[Site, bool]) -> None:
        """Take walls that are known from elsewhere, to correct the pose by. Its own verdicts come first."""
        self._call("expect", "at rest", self._navigator.expect, dict(sites))

    def reckon(self, start: Pose, path: Sequence[Shift | Pivot]) -> None:
        """Follow a short path from `start` by dead reckoning alone. This is for `calibrate`."""
        self._call("reckon", "calibrating", self._navigator.reckon, start, path)

    def settle(self) -> None:
        """Wait until the robot is at rest in the centre of its cell. One that has never moved stays put."""
        self._call("settle", "coming to rest", self._navigator.settle)

    def pause(self, seconds: float) -> None:
        """Give no command for so many seconds. Unlike `time.sleep`, this lets simulated time pass too."""
        self._call("pause", "pausing", self._navigator.pause, float(seconds))

    def close(self) -> None:
        """Come to rest, cut the motors and release the board."""
        if self._closed:
            return
        self._closed = True
        try:
            if not self.supervisor.fault:
                self.settle()
        finally:
            try:
                self.supervisor.close()
            finally:
                if self._owns_board:
                    self._board.close()

    @property
    def timing(self) -> LoopTiming:
        """How the control loop has kept time so far."""
        return self.supervisor.loop.timing

    @property
    def lap(self) -> Lap:
        """How it has fared on its last route."""
        return self._navigator.lap

    @property
    def bumps(self) -> int:
        """How often it has felt itself run into something."""
        return self.step.monitor.jolts.bumps

    @property
    def sightings(self) -> Mapping[Site, Sighting]:
        """Its settled verdict on each side that it has seen for itself, counted from its start."""
        walls = self.step.estimator.belief.walls
        with self.supervisor.loop.lock:
            seen = filter(walls.is_first_hand, walls.verdicts)
            return {site: Sighting(walls.verdicts[site], walls.is_firm(site)) for site in seen}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        """Close the robot. After an error its motors are cut at once: it does not drive on to rest."""
        try:
            if error:
                self.supervisor.halt(error)
        finally:
            self.close()

    def _call(self, name: str, phase: str, action: Callable[..., _Returned], *arguments: object) -> _Returned:
        """Carry out one call of a controller, between two control steps, and tell the observer."""
        with self.supervisor.in_control(phase):
            self._observer.called(name, arguments, self._navigator.cell)
            answer = action(*arguments)
            self._observer.answered(name, answer)
            return answer
