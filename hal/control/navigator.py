"""Carrying out a controller's calls, cell by cell: look, lay a path, wait for the steps, recover.

This runs in the caller's thread, which holds the loop's lock except while it waits.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import NoReturn, TypeVar

from hal.config.sections import RobotConfig
from hal.control.pacing import Pacing
from hal.control.path_builder import PathBuilder
from hal.control.recovery import Recovery
from hal.control.step import Pilot
from hal.control.supervisor import Supervisor
from hal.errors import RobotFault
from hal.hardware.realtime import collect_garbage
from hal.model.grid import STEPS, Cell, Direction, Site, cells_along, is_post, wall_site
from hal.model.route import Route
from hal.safety.answer_watch import AnswerWatch

_Answer = TypeVar("_Answer")

# Bounds on waits. Each is several times what a sound robot needs at its slowest pace.
_LOOK_SECONDS, _LOOK_SAMPLES = 0.5, 12  # for a verdict, at rest
_MOVE_SECONDS = 20.0
_ROUTE_PATIENCE = 5  # times a route's planned seconds
_ARRIVAL_MARGIN = 0.04  # cells past the edge: twice the usual doubt, so that arrival is not just believed
_STRAY_DOUBTS = 3  # standard deviations of the pose that count towards a stray
_UNSURE_TURN = math.radians(18)  # by which a turn may miss while nothing has measured the motors


class _PathGivenUp(Exception):
    """The robot has given up its path, and must find its place before it goes on."""


class Navigator:
    """Knows which cell the robot is in, and gets it to the next. `Robot` describes the public methods."""

    def __init__(self, config: RobotConfig, pilot: Pilot, supervisor: Supervisor) -> None:
        self.cell: Cell = (0, 0)
        """Where the controller takes the robot to be, counted from its start."""
        self.strays: dict[Cell, float] = {}
        """The mm by which it may have been beside its last route, in each cell that it reached at speed."""
        self._config, self._pilot, self._supervisor = config, pilot, supervisor
        self._follower, self._walls = pilot.follower, pilot.walls
        self._path_builder = PathBuilder(pilot.follower, config)
        self._recovery = Recovery(config, pilot, supervisor)
        self._answers = AnswerWatch(pilot.walls, pilot.floor.votes)
        foremost = min(config.sensors.rangers().values(), key=lambda sensor: abs(sensor.angle))
        angle = 0.0 if foremost.looks_ahead else math.radians(foremost.angle)
        self._looking_angles = [angle]  # at which it has a wall before it, to judge that
        if config.encoders == "none" and not config.gyro:
            self._looking_angles += [angle + _UNSURE_TURN, angle - _UNSURE_TURN]
        self._look_seconds = max(_LOOK_SECONDS, _LOOK_SAMPLES * foremost.period)
        self._pacing = Pacing(config, pilot.estimate)
        self._promised: list[Direction] = []  # moves that the path already holds

    # The controller's calls

    def move(self, direction: Direction) -> bool:
        """Go one cell, or return False if there is a wall."""
        promised = bool(self._promised)
        if promised and self._promised[-1] is not direction:
            raise RobotFault(f"The robot was promised a move {self._promised[-1]}, not {direction}.")
        here, target = self.cell, direction.beyond(self.cell)

        def get_there() -> bool:
            if self.cell == target:  # a first try was given up, but it came this far
                return True
            return self._go(direction)

        if self._with_recovery(get_there, way=[here, target]):
            self._pace_out(direction)
            self._with_recovery(self._check_answers)
            return True
        if promised:
            raise self._wall_in_the_way(direction)
        self._answers.refused.add(wall_site(here, direction))
        self._check_refusals()
        return False

    def has_cheese(self) -> bool:
        """Tell whether the floor of this cell is pale."""
        if not self._config.target:
            raise RobotFault("This robot cannot sense cheese: its file has no [target] section.")
        pale = self._with_recovery(self._is_pale)
        if not pale:
            self._answers.without_cheese.add(self.cell)
        return pale

    def blocked_sides(self) -> set[Direction]:
        """Judge each side of this cell, turning to the left for those that are unseen."""

        def look() -> set[Direction]:
            in_turn = sorted(Direction, key=lambda side: self._path_builder.quarter_turns(side) % 4)
            return {side for side in in_turn if self._is_wall(side)}

        return self._with_recovery(look)

    def rush(self, direction: Direction, cells: int) -> None:
        """Lay one fast straight for the next moves, if they are known to be open."""
        moves = [direction] * cells
        known_open = all(self._walls.verdicts.get(site) is False for site in self._sites(moves))
        if cells > 1 and known_open and not self._promised and not self._recovery.needed:
            self._path_builder.extend(direction, cells)
            self._promised = moves

    def follow(self, route: Route) -> float | None:
        """Drive a route at speed. Returns its seconds; or None, unmoved, if it crosses a known wall."""
        self.strays = {}
        self._with_recovery(self._come_to_rest)
        if self._any_wall(self._sites(route.moves)):
            return None
        if not route.moves:
            return 0.0
        cells, goal = cells_along(self.cell, route.moves), route.cells(self.cell)[-1]
        began = self._elapsed
        entered: dict[Cell, float] = {}
        with suppress(_PathGivenUp):
            self._race(route, entered)
        self._with_recovery(lambda: self._walk(cells, route.moves, entered), way=cells)
        return entered.get(goal, self._elapsed) - entered.get(cells[1], began)

    def expect(self, sites: Mapping[Site, bool]) -> None:
        """Presume these walls, and allow for the posts that may be absent."""
        for site, solid in sites.items():
            if not is_post(site):
                self._walls.presume(site, solid)
            elif not solid:
                self._pilot.localiser.hollow.add(site)

    def settle(self) -> None:
        """Come to rest, unless the robot has yet to move at all."""
        if self._follower.path or self._pilot.trouble or not self._recovery.needed:
            self._with_recovery(self._come_to_rest)

    def pause(self, seconds: float) -> None:
        """Let the control steps run for so many seconds."""
        self._supervisor.wait(lambda: False, seconds)

    # Looking

    def _is_wall(self, side: Direction) -> bool:
        """Get the verdict on a side of this cell. If it is not settled, stop, face that side and look."""
        site, walls = wall_site(self.cell, side), self._walls
        if self._promised:
            if site not in walls.verdicts:
                raise RobotFault("The robot cannot stop to look at a wall while moves are promised.")
            return walls.verdicts[site]
        for angle in self._looking_angles:
            if not walls.is_settled(site):
                self._path_builder.face(side, angle)
                self._wait(lambda: walls.is_settled(site) or not self._follower.path, _MOVE_SECONDS)
                self._wait(lambda: walls.is_settled(site), self._look_seconds)
        if not walls.is_settled(site):
            self._give_up(f"The robot cannot tell whether there is a wall on the {side} side of this cell.")
        return walls.verdicts[site]

    def _is_pale(self) -> bool:
        """Get the verdict on this cell's floor. A no may be given in passing; a yes takes a look at rest."""
        floor, votes, cell = self._pilot.floor, self._pilot.floor.votes, self.cell
        if votes.is_settled(cell) and not votes.verdicts[cell] and not floor.flickers:
            return False
        self._come_to_rest()
        if not floor.sees(cell, self._pilot.estimate.pose):
            self._give_up("The robot stands too far from the cell's centre to see its floor.")
        votes.forget(cell)
        if not self._wait(lambda: votes.is_firm(cell), _LOOK_SECONDS) or floor.flickers:
            raise RobotFault(
                "The target sensor gives no steady answer. Check its cable, its height and its threshold.",
                causes=["target sensor"],
            )
        if votes.verdicts[cell] and floor.is_patchy(cell):
            seen = "The floor of this cell is partly pale and partly dark: the card may lie in the next one."
            raise self._pilot.fault(seen, ["placement", "pushed"])
        return votes.verdicts[cell]

    def _sites(self, moves: Sequence[Direction]) -> list[Site]:
        """List the sides that these moves from this cell would cross."""
        return list(map(wall_site, cells_along(self.cell, moves), moves))

    def _any_wall(self, sites: Sequence[Site]) -> bool:
        return any(self._walls.verdicts.get(site) for site in sites)

    # Going

    def _go(self, side: Direction) -> bool:
        """Drive to the next cell. Returns False if that side is a wall, or proves one in time to stay."""
        walls, site, target = self._walls, wall_site(self.cell, side), side.beyond(self.cell)
        rushing = bool(self._promised)
        if rushing:
            self._promised.pop()
        elif self._is_wall(side):
            return False
        else:
            self._path_builder.extend(side)

        self._drive_until(
            lambda: walls.verdicts.get(site) or not self._follower.path or self._has_arrived(target, side)
        )
        if walls.verdicts.get(site):
            if rushing or not self._path_builder.take_back():
                self._give_up(f"A wall appeared on the {side} side, which had been judged open.")
            return False
        walls.decide(site, False)
        self.cell = target
        return True

    def _pace_out(self, direction: Direction) -> None:
        """Drive back and return after this move, if the robot must still measure its speed."""
        for moves in self._pacing.after(direction, may_stop=not self._promised):
            cells = cells_along(self.cell, moves)
            self._with_recovery(partial(self._walk, cells, moves, {}), way=cells)

    def _has_arrived(self, cell: Cell, going: Direction) -> bool:
        """Tell whether the robot is inside `cell`, and knows all that the next call may ask about it."""
        x, y, _ = self._pilot.estimate.pose
        pitch, (dx, dy) = self._config.maze.cell, STEPS[going]
        past_the_edge = (x / pitch - cell[0]) * dx + (y / pitch - cell[1]) * dy + 0.5
        if past_the_edge <= _ARRIVAL_MARGIN:
            return False
        if self._promised:
            return True
        if self._config.target and not self._pilot.floor.votes.is_settled(cell):
            return False
        onward = [side for side in Direction if side is not going.opposite]
        return all(self._walls.is_settled(wall_site(cell, side)) for side in onward)

    def _race(self, route: Route, entered: dict[Cell, float]) -> None:
        """Drive a route to its end at speed, and note the time at which each cell is `entered`."""
        sites = self._sites(route.moves)

        def is_over() -> bool:
            cell = self._pilot.cell
            entered.setdefault(cell, self._elapsed)
            stray = self._follower.off_path + _STRAY_DOUBTS * self._pilot.estimate.sideways_doubt
            self.strays[cell] = max(self.strays.get(cell, 0), stray)
            return not self._follower.path or self._any_wall(sites)

        self._path_builder.add(route)
        self._drive_until(is_over, _MOVE_SECONDS + _ROUTE_PATIENCE * route.seconds)
        if self._follower.path:
            self._give_up("A wall appeared on the route.")
        if self._pilot.cell not in cells_along(self.cell, route.moves):
            self._give_up("The robot has come to rest beside its route.")
        self.cell = self._pilot.cell

    def _walk(self, cells: list[Cell], moves: Sequence[Direction], entered: dict[Cell, float]) -> None:
        """Drive what is left of a route cell by cell, and come to rest."""
        way_out = dict(zip(cells, moves, strict=False))  # of a cell that is passed twice, the later one
        while self.cell != cells[-1]:
            side = way_out[self.cell]
            if not self._go(side):
                raise self._wall_in_the_way(side)
            entered.setdefault(self.cell, self._elapsed)
        self._come_to_rest()

    def _come_to_rest(self) -> None:
        self._drive_until(lambda: self._pilot.at_rest)
        collect_garbage()

    # Checking earlier answers

    def _check_answers(self) -> None:
        """Raise a fault if a wall or a floor near here has proved other than the controller was told."""
        for side in Direction:
            if wall_site(self.cell, side) in self._answers.refused and not self._promised:
                self._is_wall(side)  # it looks again, if that has come into doubt
        self._check_refusals()
        self._answers.check_floors(self.cell)

    def _check_refusals(self) -> None:
        if self._answers.refused_wrongly:
            seen = "A wall that refused an earlier move is not there now."
            raise self._pilot.fault(seen, ["wall moved", "false echo", "pushed"])

    def _wall_in_the_way(self, side: Direction) -> RobotFault:
        return self._pilot.fault(f"The {side} side, which was open, has a wall.", ["wall moved", "pushed"])

    # Recovering

    def _with_recovery(self, action: Callable[[], _Answer], way: Sequence[Cell] = ()) -> _Answer:
        """Do `action`. Each time that the path is given up, find the robot's place and do it again.

        It begins from a cell of the `way`: by default, from this one. `Recovery` raises a fault if the
        stops do not end.
        """
        way = way or [self.cell]
        while True:
            with suppress(_PathGivenUp):
                if self._recovery.needed:
                    self._find_place()
                    self._return_to(way)
                return action()

    def _find_place(self) -> None:
        """Look round, and begin a new path from the cell that this shows."""
        self._recovery.rest()
        phase = self._supervisor.phase
        self._supervisor.phase = "finding its place"
        self._recovery.run()
        self._supervisor.phase = phase
        self.cell = self._pilot.cell
        self._promised = []
        self._path_builder.restart(self.cell, self._pilot.estimate.pose.heading)

    def _return_to(self, way: Sequence[Cell]) -> None:
        """Drive back to the nearest cell of the `way`, if the robot has overshot it."""

        def distance_after(side: Direction) -> float:
            return min(math.dist(side.beyond(self.cell), cell) for cell in way)

        while self.cell not in way:
            side = min(Direction, key=distance_after)
            known_open = self._walls.verdicts.get(wall_site(self.cell, side)) is False
            if not (known_open and self._go(side)):
                raise self._pilot.fault("The robot has left its way.", ["pushed", "grip"])

    def _give_up(self, seen: str) -> NoReturn:
        self._pilot.give_up_path(seen, lost=True)
        raise _PathGivenUp

    # Waiting

    @property
    def _elapsed(self) -> float:
        return self._supervisor.loop.timing.elapsed

    def _drive_until(self, done: Callable[[], object], seconds: float = _MOVE_SECONDS) -> None:
        """Wait for a motion to end. If it takes longer than so many seconds, that is a fault."""
        if not self._wait(done, seconds):
            seen = f"A move did not end within {seconds:.0f} s."
            raise self._pilot.fault(seen, ["obstacle", "motor power"])

    def _wait(self, done: Callable[[], object], seconds: float) -> bool:
        """Wait as the supervisor does, but raise `_PathGivenUp` if the robot gives up its path meanwhile.

        Time in which the link is silent does not count.
        """
        while True:
            blind_before = self._pilot.blind_seconds
            finished = self._supervisor.wait(lambda: self._pilot.trouble or done(), seconds)
            seconds = self._pilot.blind_seconds - blind_before
            if finished or not seconds:
                break
        if self._pilot.trouble:
            raise _PathGivenUp
        return finished
