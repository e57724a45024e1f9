"""`Robot`: a mouse made of motors and sensors."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from types import TracebackType
from typing import Self

from hal.config.sections import RobotConfig
from hal.control.loop import Loop, LoopTiming
from hal.control.path_builder import Course
from hal.control.step import Pilot
from hal.errors import Crash, RobotFault
from hal.hardware.board import Board
from hal.hardware.clock import Clock
from hal.model.grid import STEPS, Cell, Direction, Site, cells_along, is_post, wall_site
from hal.model.route import Route

_LOOK_SECONDS = 0.5
_MOVE_SECONDS = 20.0


class Robot:
    """Moves from cell to cell over a `Board`, knowing nothing of the maze but what its sensors show.

    Place it in the centre of any cell; the way that it faces is "up".
    Use it in a `with` block, or `close` it.
    """

    def __init__(
        self,
        board: Board,
        config: RobotConfig,
        clock: Clock,
        *,
        wall_correction: bool = True,
        owns_board: bool = True,
    ):
        self._board, self._config, self._owns_board = board, config, owns_board
        self._pilot = Pilot(board, config, wall_correction)
        self._follower, self._walls = self._pilot.follower, self._pilot.survey.walls
        self._cell: Cell = (0, 0)
        self._course = Course(self._follower, config)
        self._promised: list[Direction] = []  # moves that the path already holds
        self._refused: set[Site] = set()
        self._fault: RobotFault | None = None
        self._closed = False
        self._loop = Loop(self._step, config.driving.period, clock)
        self._loop.start()

    def move(self, direction: Direction | str) -> bool:
        """Go one cell, or return False if there is a wall. The robot may still be rolling on return."""
        direction = Direction(direction)
        with self._in_control():
            if self._promised and self._promised[-1] is not direction:
                raise RobotFault(f"The robot was promised a move {self._promised[-1]}, not {direction}.")
            if (not self._promised and self._is_wall(direction)) or not self._go(direction):
                self._refused.add(wall_site(self._cell, direction))
                return False
            self._check_refusals()
            return True

    def hasCheese(self) -> bool:
        """Whether the floor of this cell is pale. Yes is only ever said at rest."""
        cards = self._pilot.cards
        with self._in_control():
            if not self._config.target:
                raise RobotFault("This robot cannot sense cheese: its file has no [target] section.")
            if cards.verdicts.get(self._cell) is False:
                return False
            self._come_to_rest()
            cards.forget(self._cell)
            if not self._wait(lambda: cards.is_firm(self._cell), _LOOK_SECONDS):
                raise RobotFault(
                    "The target sensor gives no steady answer at rest. Check its cable, its height and its "
                    "threshold."
                )
            return cards.verdicts[self._cell]

    def walls(self) -> set[Direction]:
        """The blocked sides of this cell. The robot turns to look at any that it has not seen."""
        with self._in_control():
            nearest_first = sorted(Direction, key=lambda side: self._course.quarter_turns(side) % 4)
            return {side for side in nearest_first if self._is_wall(side)}

    def rush(self, direction: Direction | str, cells: int) -> None:
        """Promise the next moves. If they are known to be open, they are driven as one fast straight."""
        direction = Direction(direction)
        with self._in_control():
            sites = self._sites([direction] * cells)
            if cells > 1 and not self._promised and all(self._walls.verdicts.get(s) is False for s in sites):
                self._course.extend(direction, cells)
                self._promised = [direction] * cells

    def follow(self, route: Route) -> float | None:
        """The seconds from leaving this cell to entering the goal; or None, unmoved, if it meets a wall."""
        with self._in_control():
            sites, verdicts, cells = self._sites(route.moves), self._walls.verdicts, route.cells(self._cell)
            self._come_to_rest()
            if any(map(verdicts.get, sites)):
                return None
            if not route.moves:
                return 0.0

            def drive_until(done: Callable[[], bool]) -> float:
                self._arrive(
                    lambda: done() or not self._follower.path or any(map(verdicts.get, sites)),
                    _MOVE_SECONDS + 2 * route.seconds,
                )
                if not done():
                    raise Crash(
                        "The robot has lost its route. Check the wall sensors, and that no wall was moved."
                    )
                return self.timing.elapsed

            self._course.add(route)
            left = drive_until(lambda: self._past(cells[1], route.moves[0]) > 0)
            entered = drive_until(lambda: self._pilot.cell == cells[-1])
            self._come_to_rest()
            self._cell = self._pilot.cell
            return entered - left

    def expect(self, sites: Mapping[Site, bool]) -> None:
        """Walls known from elsewhere help to correct the pose. The robot's own verdicts come first."""
        with self._in_control():
            for site, solid in sites.items():
                if not is_post(site):
                    self._walls.presume(site, solid)
                elif not solid:
                    self._pilot.survey.hollow.add(site)

    def settle(self) -> None:
        """Wait until the robot is at rest in the centre of its cell."""
        with self._in_control():
            self._come_to_rest()

    def pause(self, seconds: float) -> None:
        """Give no command for a while. Unlike `time.sleep`, this lets simulated time pass too."""
        with self._in_control():
            self._wait(lambda: False, seconds)

    def close(self) -> None:
        """Come to rest, cut the motors and release the board."""
        if self._closed:
            return
        try:
            if not self._fault:
                self.settle()
        finally:
            self._closed = True
            try:
                self._halt(RobotFault("This robot has been closed."))
            finally:
                self._loop.close()
                if self._owns_board:
                    self._board.close()

    @property
    def timing(self) -> LoopTiming:
        return self._loop.timing

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        try:
            if error:
                self._halt(_stopped_by(error))
        finally:
            self.close()

    # Looking and going

    def _is_wall(self, side: Direction) -> bool:
        site, verdicts = wall_site(self._cell, side), self._walls.verdicts
        if self._promised and site not in verdicts:
            raise RobotFault("The robot cannot stop to look at a wall while moves are promised.")
        for glance in (0, 0.15, -0.15):
            if site in verdicts:
                break
            self._course.face(side, glance)
            self._wait(lambda: site in verdicts or not self._follower.path, _MOVE_SECONDS)
            self._wait(lambda: site in verdicts, _LOOK_SECONDS)
            if glance:
                self._course.face(side)
        if site not in verdicts:
            raise Crash(
                f"Cannot tell whether there is a wall on the {side} side of this cell. Check the front wall "
                "sensor, the cell size in the robot file, and that the robot started in a cell's centre."
            )
        return verdicts[site]

    def _go(self, side: Direction) -> bool:
        """Drive through a side that was judged open. False if it proves a wall in time to stay here."""
        path, verdicts = self._follower.path, self._walls.verdicts
        site, target, rushing = wall_site(self._cell, side), side.beyond(self._cell), bool(self._promised)
        if rushing:
            self._promised.pop()
        else:
            self._course.extend(side)

        def judged() -> bool:
            cheese_seen = not self._config.target or target in self._pilot.cards.verdicts
            return cheese_seen and all(wall_site(target, s) in verdicts for s in Direction)

        def arrived() -> bool:
            # With a margin for the estimate's error, so that it is true as well as believed.
            return self._past(target, side) > 0.04 and (bool(self._promised) or judged())

        self._arrive(lambda: verdicts[site] or not path or arrived())
        if verdicts[site]:
            if rushing or not self._course.take_back():
                raise Crash(
                    f"A wall appeared on the {side} side, which had been judged open. Check the wall "
                    "sensors, and that nothing was put in the way."
                )
            return False
        self._walls.decide(site, False)
        self._cell = target
        return True

    def _past(self, cell: Cell, side: Direction) -> float:
        """How far the robot, going that way, is beyond the edge of `cell`; in cells."""
        (x, y, _), pitch, (dx, dy) = self._pilot.estimate.pose, self._config.maze.cell, STEPS[side]
        return (x / pitch - cell[0]) * dx + (y / pitch - cell[1]) * dy + 0.5

    def _sites(self, moves: Sequence[Direction]) -> list[Site]:
        return list(map(wall_site, cells_along(self._cell, moves), moves))

    def _check_refusals(self) -> None:
        """A search cannot unlearn a wall, so its answer could be wrong from here on."""
        near = (wall_site(self._cell, side) for side in Direction)
        if any(site in self._refused and not self._walls.verdicts.get(site) for site in near):
            raise Crash(
                "A wall that refused an earlier move is not there now. Check the wall sensors, and that no "
                "wall was moved."
            )

    # Waiting, and stopping

    def _come_to_rest(self) -> None:
        self._arrive(lambda: self._pilot.at_rest)

    def _arrive(self, done: Callable[[], bool], seconds: float = _MOVE_SECONDS) -> None:
        if not self._wait(done, seconds):
            raise RobotFault(f"A move did not end within {seconds:.0f} s. Check the wheels and encoders.")

    def _wait(self, done: Callable[[], bool], seconds: float) -> bool:
        finished = self._loop.wait(lambda: self._fault or done(), seconds)
        if self._fault:
            raise self._fault
        return finished

    @contextmanager
    def _in_control(self) -> Iterator[None]:
        """Whatever goes wrong inside, Ctrl-C included, stops the motors for good."""
        try:
            with self._loop.lock:
                if self._fault:
                    raise self._fault
                yield
        except BaseException as error:
            self._halt(_stopped_by(error))
            raise

    def _step(self) -> None:
        if self._fault:
            return
        try:
            readings = self._board.read()
            began = time.thread_time()
            self._pilot.step(readings)
            self.timing.busy_seconds += time.thread_time() - began
        except RobotFault as fault:
            self._halt(fault)
        except Exception as error:
            bug = RobotFault(f"The control step failed with {error!r}. This is a bug: please report it.")
            bug.__cause__ = error
            self._halt(bug)

    def _halt(self, fault: RobotFault) -> None:
        with self._loop.lock:
            if not self._fault:
                self._fault = fault
                self._board.stop()


def _stopped_by(error: BaseException) -> RobotFault:
    if isinstance(error, RobotFault):
        return error
    return RobotFault("Interrupted." if isinstance(error, KeyboardInterrupt) else f"Stopped by {error!r}.")
