"""`Robot`: a mouse made of motors and sensors."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import TracebackType
from typing import Self

from hal.beam import Site, wall_site
from hal.board import Board
from hal.clock import Clock
from hal.config import RobotConfig
from hal.errors import RobotFault
from hal.grid import STEPS, Cell, Direction
from hal.loop import Loop, LoopTiming
from hal.path import Leg, Pivot
from hal.pilot import Pilot
from hal.pose import Pose
from hal.turns import corner

_TURN_REACH = 1 / 3  # of a cell, each side of its centre. Wider turns leave no time to judge the next cell.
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
        self._heading = math.pi / 2  # at the end of the path
        self._tail: Leg | None = None  # the path's last leg, which a corner may replace
        self._refused: set[Site] = set()
        self._fault: RobotFault | None = None
        self._closed = False
        self._loop = Loop(self._step, config.driving.period, clock)
        self._loop.start()

    def move(self, direction: Direction | str) -> bool:
        """Go one cell, or return False if there is a wall. The robot may still be rolling on return."""
        direction = Direction(direction)
        with self._in_control():
            if self._is_wall(direction) or not self._go(direction):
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
            nearest_first = sorted(Direction, key=lambda side: self._quarter_turns(side) % 4)
            return {side for side in nearest_first if self._is_wall(side)}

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
                self._halt(RobotFault(f"The robot was stopped by {error!r}."))
        finally:
            self.close()

    # Cells to paths

    def _is_wall(self, side: Direction) -> bool:
        site, verdicts = wall_site(self._cell, side), self._walls.verdicts
        for glance in (0, 0.15, -0.15):
            if site in verdicts:
                break
            self._face(side)
            self._follower.path.append(Pivot(self._heading + glance))
            self._tail = None
            self._wait(lambda: site in verdicts or not self._follower.path, _MOVE_SECONDS)
            self._wait(lambda: site in verdicts, _LOOK_SECONDS)
            if glance:
                self._follower.path.append(Pivot(self._heading))
        if site not in verdicts:
            raise RobotFault(
                f"Cannot tell whether there is a wall on the {side} side of this cell. Check the front wall "
                "sensor, the cell size in the robot file, and that the robot started in a cell's centre."
            )
        return verdicts[site]

    def _go(self, side: Direction) -> bool:
        """Drive through a side that was judged open. False if it proves a wall in time to stay here."""
        follower, verdicts = self._follower, self._walls.verdicts
        site, target = wall_site(self._cell, side), side.beyond(self._cell)
        stay = self._plan_move(side)

        def blocked() -> bool:
            return verdicts[site]

        def judged() -> bool:
            cheese_seen = not self._config.target or target in self._pilot.cards.verdicts
            return cheese_seen and all(wall_site(target, s) in verdicts for s in Direction)

        self._arrive(lambda: blocked() or not follower.path or (self._is_in(target) and judged()))
        if blocked():
            if not any(piece is stay for piece in follower.path):
                raise RobotFault(
                    f"A wall appeared on the {side} side, which had been judged open. Check the wall "
                    "sensors, and that nothing was put in the way."
                )
            while follower.path[-1] is not stay:
                follower.path.pop()
            self._tail = None
            return False
        self._walls.decide(site, False)
        self._cell = target
        return True

    def _plan_move(self, side: Direction) -> Leg | Pivot | None:
        """Extend the path to the next cell's centre. Returns the last piece that stays in this cell."""
        follower, limits, pitch = self._follower, self._follower.limits, self._config.maze.cell
        reach, quarters, tail = pitch * _TURN_REACH, self._quarter_turns(side), self._tail
        turn, track = corner(reach), self._config.wheels.track
        speeds = {way: min(turn.speed(limits, track, way), limits.search_speed) for way in (1, -1)}
        stay: Leg | Pivot | None = None
        begun = 0.0
        if tail and abs(quarters) == 1 and follower.can_slow_to(speeds[quarters], tail):
            follower.path[-1] = Leg(tail.start, turn.length, speeds[quarters], turn, quarters)
            self._heading += quarters * math.pi / 2
            begun = reach
        else:
            if tail and not quarters:
                tail.speed = limits.search_speed
            self._face(side)
            stay = follower.path[-1] if follower.path else None
        centre = Pose(self._cell[0] * pitch, self._cell[1] * pitch, self._heading)
        follower.path.append(Leg(centre.advanced(begun, 0), pitch - reach - begun, limits.search_speed))
        self._tail = Leg(centre.advanced(pitch - reach, 0), reach, min(speeds.values()))
        follower.path.append(self._tail)
        return stay

    def _face(self, side: Direction) -> None:
        if quarters := self._quarter_turns(side):
            self._heading += quarters * math.pi / 2
            self._follower.path.append(Pivot(self._heading))
            self._tail = None

    def _quarter_turns(self, side: Direction) -> int:
        """From -1 to 2: an about-turn goes to the left."""
        dx, dy = STEPS[side]
        return (round((math.atan2(dy, dx) - self._heading) / (math.pi / 2)) + 1) % 4 - 1

    def _is_in(self, cell: Cell) -> bool:
        """With a margin for the estimate's error, so that it is true as well as believed."""
        (x, y, _), pitch = self._pilot.estimate.pose, self._config.maze.cell
        return max(abs(x / pitch - cell[0]), abs(y / pitch - cell[1])) < 0.46

    def _check_refusals(self) -> None:
        """A search cannot unlearn a wall, so its answer could be wrong from here on."""
        near = (wall_site(self._cell, side) for side in Direction)
        if any(site in self._refused and not self._walls.verdicts.get(site) for site in near):
            raise RobotFault(
                "A wall that refused an earlier move is not there now. Check the wall sensors, and that no "
                "wall was moved."
            )

    # Waiting, and stopping

    def _come_to_rest(self) -> None:
        self._arrive(lambda: self._pilot.at_rest)

    def _arrive(self, done: Callable[[], bool]) -> None:
        if not self._wait(done, _MOVE_SECONDS):
            raise RobotFault(
                f"A move did not end within {_MOVE_SECONDS:.0f} s. Check the wheels and encoders."
            )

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
            self._halt(error if isinstance(error, RobotFault) else RobotFault(f"Stopped by {error!r}."))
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
