"""`Robot`: a mouse made of motors and sensors."""

import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from types import TracebackType
from typing import NoReturn, Self, TypeVar

from hal.config.sections import RobotConfig
from hal.control.loop import Loop, LoopTiming
from hal.control.path_builder import PathBuilder
from hal.control.recovery import Recovery
from hal.control.step import Pilot
from hal.errors import RobotFault
from hal.hardware.board import Board
from hal.hardware.clock import Clock
from hal.hardware.realtime import collect_garbage
from hal.model.grid import STEPS, Cell, Direction, Site, cells_along, is_post, wall_site
from hal.model.route import Route

Answer = TypeVar("Answer")

_LOOK_SECONDS = 0.5
_MOVE_SECONDS = 20.0


class _Stopped(Exception):
    """The robot has given up its path, and must find its place before it goes on."""


class Robot:
    """Moves from cell to cell over a `Board`, knowing nothing of the maze but what its sensors show.

    Set it down near the centre of any cell, or with its tail against the wall behind; the way
    that it faces is "up".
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
        self._clock, self._pilot = clock, Pilot(board, config, wall_correction)
        self._follower, self._walls = self._pilot.follower, self._pilot.walls
        self._cell: Cell = (0, 0)
        self._course = PathBuilder(self._follower, config)
        self._promised: list[Direction] = []  # moves that the path already holds
        self._refused: set[Site] = set()
        self._bare: set[Cell] = set()  # said to have no cheese
        self._phase, self._now = "at rest", clock.now()
        self._fault: RobotFault | None = None
        self._closed = False
        self._loop = Loop(self._step, config.driving.period, clock, self._abort)
        self._recovery = Recovery(config, self._pilot, self._loop, self._wait)
        self._loop.start()

    def move(self, direction: Direction | str) -> bool:
        """Go one cell, or return False if there is a wall. The robot may still be rolling on return."""
        direction = Direction(direction)
        with self._in_control(f"moving {direction}"):
            if self._promised and self._promised[-1] is not direction:
                raise RobotFault(f"The robot was promised a move {self._promised[-1]}, not {direction}.")
            here, target, promised = self._cell, direction.beyond(self._cell), bool(self._promised)
            if self._persevere(lambda: self._cell == target or self._go(direction), [here, target]):
                self._persevere(self._check_answers)
                return True
            if promised:
                raise self._wall_in_the_way(direction)
            self._refused.add(wall_site(here, direction))
            self._check_refusals()
            return False

    def hasCheese(self) -> bool:
        """Whether the floor of this cell is pale. Yes is only ever said at rest."""
        with self._in_control("looking for the cheese"):
            if not self._config.target:
                raise RobotFault("This robot cannot sense cheese: its file has no [target] section.")
            pale = self._persevere(self._is_pale)
            if not pale:
                self._bare.add(self._cell)
            return pale

    def walls(self) -> set[Direction]:
        """The blocked sides of this cell. The robot turns to look at any that it has not seen."""

        def look() -> set[Direction]:
            nearest_first = sorted(Direction, key=lambda side: self._course.quarter_turns(side) % 4)
            return {side for side in nearest_first if self._is_wall(side)}

        with self._in_control("looking at the walls"):
            return self._persevere(look)

    def rush(self, direction: Direction | str, cells: int) -> None:
        """Promise the next moves. If they are known to be open, they are driven as one fast straight."""
        direction = Direction(direction)
        with self._in_control(f"moving {direction}"):
            known = all(self._walls.verdicts.get(site) is False for site in self._sites([direction] * cells))
            if cells > 1 and known and not (self._promised or self._recovery.needed):
                self._course.extend(direction, cells)
                self._promised = [direction] * cells

    def follow(self, route: Route) -> float | None:
        """The seconds from leaving this cell to entering the goal; or None, unmoved, if it meets a wall.

        If the robot has to stop on the way, it finds its place and drives the rest cell by cell.
        """
        with self._in_control("following a route"):
            self._persevere(self._come_to_rest)
            if any(map(self._walls.verdicts.get, self._sites(route.moves))):
                return None
            if not route.moves:
                return 0.0
            cells, goal = cells_along(self._cell, route.moves), route.cells(self._cell)[-1]
            entered: dict[Cell, float] = {}
            began = self.timing.elapsed

            def walk() -> None:
                while self._cell != cells[-1]:
                    side = route.moves[len(cells) - 1 - cells[::-1].index(self._cell)]
                    if not self._go(side):
                        raise self._wall_in_the_way(side)
                    entered.setdefault(self._cell, self.timing.elapsed)
                self._come_to_rest()

            with suppress(_Stopped):
                self._race(route, entered)
            self._persevere(walk, cells)
            return entered.get(goal, self.timing.elapsed) - entered.get(cells[1], began)

    def expect(self, sites: Mapping[Site, bool]) -> None:
        """Walls known from elsewhere help to correct the pose. The robot's own verdicts come first."""
        with self._in_control("at rest"):
            for site, solid in sites.items():
                if not is_post(site):
                    self._walls.presume(site, solid)
                elif not solid:
                    self._pilot.localiser.hollow.add(site)

    def settle(self) -> None:
        """Wait until the robot is at rest in the centre of its cell. One that has never moved stays put."""
        with self._in_control("coming to rest"):
            if self._follower.path or self._pilot.trouble or not self._recovery.needed:
                self._persevere(self._come_to_rest)

    def pause(self, seconds: float) -> None:
        """Give no command for a while. Unlike `time.sleep`, this lets simulated time pass too."""
        with self._in_control("pausing"):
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
        site, walls = wall_site(self._cell, side), self._walls
        if self._promised:
            if site not in walls.verdicts:
                raise RobotFault("The robot cannot stop to look at a wall while moves are promised.")
            return walls.verdicts[site]
        if not walls.is_settled(site):
            self._course.face(side)
            self._until(lambda: walls.is_settled(site) or not self._follower.path, _MOVE_SECONDS)
            if not self._until(lambda: walls.is_settled(site), _LOOK_SECONDS):
                self._stop(f"The robot cannot tell whether there is a wall on the {side} side of this cell.")
        return walls.verdicts[site]

    def _is_pale(self) -> bool:
        floor, cards, cell = self._pilot.floor, self._pilot.floor.votes, self._cell
        if cards.is_settled(cell) and not cards.verdicts[cell] and not floor.flickers:
            return False
        self._come_to_rest()
        if not floor.sees(cell, self._pilot.estimate.pose):
            self._stop("The robot stands too far from the cell's centre to see its floor.")
        cards.forget(cell)
        if not self._until(lambda: cards.is_firm(cell), _LOOK_SECONDS) or floor.flickers:
            raise RobotFault(
                "The target sensor gives no steady answer. Check its cable, its height and its threshold.",
                causes=["target sensor"],
            )
        if cards.verdicts[cell] and floor.is_patchy(cell):
            seen = "The floor of this cell is partly pale and partly dark: the card may lie in the next one."
            raise self._pilot.fault(seen, ["placement", "pushed"])
        return cards.verdicts[cell]

    def _go(self, side: Direction) -> bool:
        """Drive to the next cell. False if that side is a wall, or proves one in time to stay here."""
        path, walls = self._follower.path, self._walls
        site, target, rushing = wall_site(self._cell, side), side.beyond(self._cell), bool(self._promised)
        if rushing:
            self._promised.pop()
        elif self._is_wall(side):
            return False
        else:
            self._course.extend(side)

        def judged() -> bool:
            cheese_seen = not self._config.target or self._pilot.floor.votes.is_settled(target)
            return cheese_seen and all(walls.is_settled(wall_site(target, s)) for s in sides_beyond)

        def arrived() -> bool:
            # With a margin for the estimate's error, so that it is true as well as believed.
            return self._past(target, side) > 0.04 and (bool(self._promised) or judged())

        sides_beyond = [each for each in Direction if each is not side.opposite]
        self._arrive(lambda: walls.verdicts.get(site) or not path or arrived())
        if walls.verdicts.get(site):
            if rushing or not self._course.take_back():
                self._stop(f"A wall appeared on the {side} side, which had been judged open.")
            return False
        walls.decide(site, False)
        self._cell = target
        return True

    def _race(self, route: Route, entered: dict[Cell, float]) -> None:
        """Drive a route to its end, and note when each cell is `entered`."""
        sites, verdicts = self._sites(route.moves), self._walls.verdicts

        def over() -> bool:
            entered.setdefault(self._pilot.cell, self.timing.elapsed)
            return not self._follower.path or any(map(verdicts.get, sites))

        self._course.add(route)
        self._arrive(over, _MOVE_SECONDS + 5 * route.seconds)
        if self._follower.path:
            self._stop("A wall appeared on the route.")
        self._cell = self._pilot.cell

    def _past(self, cell: Cell, side: Direction) -> float:
        """How far the robot, going that way, is beyond the edge of `cell`; in cells."""
        (x, y, _), pitch, (dx, dy) = self._pilot.estimate.pose, self._config.maze.cell, STEPS[side]
        return (x / pitch - cell[0]) * dx + (y / pitch - cell[1]) * dy + 0.5

    def _sites(self, moves: Sequence[Direction]) -> list[Site]:
        return list(map(wall_site, cells_along(self._cell, moves), moves))

    def _check_answers(self) -> None:
        """A search cannot unlearn what it was told, so its answer could be wrong if that no longer holds."""
        for side in Direction:
            if wall_site(self._cell, side) in self._refused and not self._promised:
                self._is_wall(side)  # it looks again, if that has come into doubt
        self._check_refusals()
        cards = self._pilot.floor.votes
        for cell in (self._cell, *(side.beyond(self._cell) for side in Direction)):
            if cell in self._bare and cards.is_firm(cell) and cards.verdicts[cell]:
                raise RobotFault(
                    "The floor of a cell that was said to have no cheese is pale now. Check the target "
                    "sensor's threshold, and that the card was not moved.",
                    causes=["target sensor"],
                )

    def _check_refusals(self) -> None:
        if False in map(self._walls.verdicts.get, self._refused):
            seen = "A wall that refused an earlier move is not there now."
            raise self._pilot.fault(seen, ["wall moved", "false echo", "pushed"])

    def _wall_in_the_way(self, side: Direction) -> RobotFault:
        return self._pilot.fault(f"The {side} side, which was open, has a wall.", ["wall moved", "pushed"])

    # Recovering

    def _persevere(self, action: Callable[[], Answer], way: Sequence[Cell] = ()) -> Answer:
        """Do `action`, and again after each stop, from a cell of the `way`: by default, from this one.

        `Recovery` raises a fault if the stops do not end.
        """
        way = way or [self._cell]
        while True:
            with suppress(_Stopped):
                if self._recovery.needed:
                    self._regain(way)
                return action()

    def _regain(self, way: Sequence[Cell]) -> None:
        """Find the robot's place, and drive back to the `way` if it has overshot."""
        self._recovery.rest()
        phase, self._phase = self._phase, "finding its place"
        self._recovery.run()
        self._phase, self._cell, self._promised = phase, self._pilot.cell, []
        self._course.restart(self._cell, self._pilot.estimate.pose.heading)
        while self._cell not in way:
            side = min(Direction, key=lambda side: min(math.dist(side.beyond(self._cell), c) for c in way))
            if self._walls.verdicts.get(wall_site(self._cell, side)) is not False or not self._go(side):
                raise self._pilot.fault("The robot has left its way.", ["pushed", "grip"])

    def _stop(self, seen: str) -> NoReturn:
        self._pilot.give_up_path(seen, lost=True)
        raise _Stopped

    # Waiting, and stopping

    def _come_to_rest(self) -> None:
        self._arrive(lambda: self._pilot.at_rest)
        collect_garbage()

    def _arrive(self, done: Callable[[], object], seconds: float = _MOVE_SECONDS) -> None:
        if not self._until(done, seconds):
            raise self._pilot.fault(
                f"A move did not end within {seconds:.0f} s.", ["obstacle", "motor power"]
            )

    def _until(self, done: Callable[[], object], seconds: float) -> bool:
        """`_wait`, unless the robot gives up its path meanwhile."""
        finished = self._wait(lambda: bool(self._pilot.trouble or done()), seconds)
        if self._pilot.trouble:
            raise _Stopped
        return finished

    def _wait(self, done: Callable[[], bool], seconds: float) -> bool:
        finished = self._loop.wait(lambda: self._fault or done(), seconds)
        if self._fault:
            raise self._fault
        return finished

    @contextmanager
    def _in_control(self, phase: str) -> Iterator[None]:
        """Whatever goes wrong inside, Ctrl-C included, stops the motors for good."""
        try:
            with self._loop.lock:
                if self._fault:
                    raise self._fault
                self._phase = phase
                yield
        except BaseException as error:
            self._halt(_stopped_by(error))
            raise

    def _step(self) -> None:
        if self._fault:
            return
        try:
            self._now, readings = self._clock.now(), self._board.read()
            began = time.thread_time()
            self._pilot.step(readings, self._now)
            self.timing.busy_seconds += time.thread_time() - began
        except Exception as error:
            self._abort(error)

    def _abort(self, error: Exception) -> None:
        """Stop for good, after an error in the control loop."""
        if isinstance(error, RobotFault):
            self._halt(error)
            return
        if isinstance(error, OSError):
            fault = RobotFault(f"The board failed with {error!r}. Check its cables.", causes=["cable"])
        else:
            fault = RobotFault(f"The control loop failed with {error!r}. This is a bug: please report it.")
        fault.__cause__ = error
        self._halt(fault)

    def _halt(self, fault: RobotFault) -> None:
        with self._loop.lock:
            if not self._fault:
                self._fault = fault
                self._board.stop()
                if not self._closed:
                    self._pilot.diagnosis.mention_stall(fault)
                    fault.time, fault.cell, fault.phase = self.timing.elapsed, self._pilot.cell, self._phase


def _stopped_by(error: BaseException) -> RobotFault:
    if isinstance(error, RobotFault):
        return error
    return RobotFault("Interrupted." if isinstance(error, KeyboardInterrupt) else f"Stopped by {error!r}.")
