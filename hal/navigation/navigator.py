"""Carrying out a controller's calls, cell by cell: look, lay a path, wait for the steps, recover.

This runs in the caller's thread, which holds the loop's lock except while it waits.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeVar

from hal import causes
from hal.config.sections import RobotConfig
from hal.errors import Crash, RobotFault
from hal.estimation.noise import SURE_SIGMAS
from hal.model.grid import STEPS, Cell, Direction, Site, cells_along, is_post, wall_site
from hal.model.route import Lap, Route
from hal.model.segments import Pivot, Pose, Shift
from hal.motion.path_builder import PathBuilder
from hal.motion.step import ControlStep
from hal.motion.supervisor import MOVE_SECONDS, Supervisor
from hal.navigation.border import LOOK_SAMPLES, BorderCheck
from hal.navigation.cheese import CheeseCheck
from hal.navigation.lap import LapRecorder
from hal.navigation.lookout import Lookout, TurningLookout
from hal.navigation.speed_trial import SpeedTrial
from hal.navigation.waiting import PathGivenUp, Waiter
from hal.relocalise.recovery import Recovery
from hal.safety.answer_watch import AnswerWatch

_Answer = TypeVar("_Answer")

# Bounds on waits. Each is several times what a sound robot needs at its slowest pace.
_LOOK_SECONDS = 0.5  # for a verdict, at rest
_ROUTE_PATIENCE = 5  # times a route's planned seconds
_ARRIVAL_MARGIN = 0.04  # cells past the edge: twice the usual error, so that arrival is not just believed


class Navigator:
    """Knows which cell the robot is in, and gets it to the next. `Robot` describes the public methods."""

    def __init__(self, config: RobotConfig, step: ControlStep, supervisor: Supervisor) -> None:
        self.cell: Cell = (0, 0)
        """Where the controller takes the robot to be, counted from its start."""
        self.lap = Lap()
        """How it has fared on its last route."""
        estimator, monitor = step.estimator, step.monitor
        self._config, self._supervisor, self._follower = config, supervisor, step.follower
        self._estimator, self._belief, self._walls = estimator, estimator.belief, estimator.belief.walls
        self._monitor, self._diagnosis = monitor, monitor.diagnosis
        self._path_builder = PathBuilder(step.follower, config, monitor.nose)
        self._waiter = Waiter(step, supervisor)
        self._cheese = CheeseCheck(config, self._belief, self._path_builder, self._waiter)
        self._border = BorderCheck(config, estimator, monitor, self._path_builder, self._waiter)
        lookout = TurningLookout if config.sensors.turn_to_look else Lookout
        self._lookout = lookout(
            config, estimator.pose_filter, self._path_builder, self._waiter, self._diagnosis
        )
        self._answers = AnswerWatch(self._walls, self._belief.floor)
        self._recovery = Recovery(config, step, supervisor, self._answers)
        self._speed_trial = SpeedTrial(estimator.odometry, config.limits.search_speed)
        foremost = estimator.foremost.spec
        self._looking_angle = 0.0 if foremost.looks_ahead else math.radians(foremost.angle)
        self._look_seconds = max(_LOOK_SECONDS, LOOK_SAMPLES * foremost.period)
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

        site = wall_site(here, direction)
        self._monitor.check_view()
        moved = site not in self._border.exits and self._with_recovery(get_there, way=[here, target])
        moved = moved and (promised or self._stay_inside(direction))
        if moved:
            if not self._promised:
                self._confirm_refusals_behind(direction)
            self._measure_speed(direction)
        elif promised:
            raise self._wall_in_the_way(direction)
        elif site not in self._border.exits:
            self._answers.refused.add(site)
        self._with_recovery(self._check_answers)
        return moved

    def has_cheese(self) -> bool:
        """Tell whether the floor of this cell is pale."""
        if not self._config.target:
            raise RobotFault("This robot cannot sense cheese: its file has no [target] section.")
        self._monitor.check_view()
        pale = self._with_recovery(lambda: self._cheese.is_pale(self.cell))
        if not pale:
            self._answers.without_cheese.add(self.cell)
        self._check_walls()
        return pale

    def blocked_sides(self) -> set[Direction]:
        """Judge each side of this cell, turning to the left for those that are unseen."""

        def look() -> set[Direction]:
            in_turn = sorted(Direction, key=lambda side: self._path_builder.quarter_turns(side) % 4)
            exits = {side for side in Direction if wall_site(self.cell, side) in self._border.exits}
            return {side for side in in_turn if side in exits or self._is_wall(side)}

        blocked = self._with_recovery(look)
        self._check_walls()
        return blocked

    def rush(self, direction: Direction, cells: int) -> None:
        """Lay one fast straight for the next moves, if they are known to be open."""
        moves = [direction] * cells
        known_open = all(self._walls.verdicts.get(site) is False for site in self._sites(moves))
        ready = self._lookout.passes_cells and not self._promised and not self._recovery.needed
        if cells > 1 and known_open and ready:
            self._path_builder.extend(direction, cells)
            self._promised = moves

    def follow(self, route: Route) -> float | None:
        """Drive a route at speed. Returns its seconds; or None, unmoved, if it crosses a known wall."""
        self.lap, called = Lap(), self._elapsed
        self._with_recovery(self._waiter.come_to_rest)
        if self._any_wall(self._sites(route.moves)):
            return None
        if not route.moves:
            return 0.0
        cells, goal = cells_along(self.cell, route.moves), route.cells(self.cell)[-1]
        began = self._elapsed
        entered: dict[Cell, float] = {}
        if self._lookout.passes_cells:
            with suppress(PathGivenUp):
                self._race(route, entered)
        self._with_recovery(lambda: self._walk(cells, route.moves, entered), way=cells)
        left = entered.get(cells[1], began)
        self.lap.lead_seconds = left - called
        return entered.get(goal, self._elapsed) - left

    def expect(self, sites: Mapping[Site, bool]) -> None:
        """Presume these walls and posts."""
        for site, solid in sites.items():
            if not is_post(site):
                self._walls.presume(site, solid)
            else:
                self._belief.posts.presume(site, solid)

    def reckon(self, start: Pose, path: Sequence[Shift | Pivot]) -> None:
        """Follow a short path by dead reckoning."""
        self._recovery.reckon(start, path)

    def settle(self) -> None:
        """Come to rest, unless the robot has yet to move at all."""
        if self._follower.path or self._monitor.alarm or not self._recovery.needed:
            self._with_recovery(self._waiter.come_to_rest)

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
        is_judged = partial(self._estimator.has_judged, site)
        if not is_judged():
            self._path_builder.face(side, self._looking_angle)
            self._waiter.finish_path(unless=is_judged)
            self._waiter.wait(is_judged, self._look_seconds)
        if not is_judged():
            self._waiter.give_up(
                f"The robot cannot tell whether there is a wall on the {side} side of this cell."
            )
        return walls.verdicts[site]

    def _is_clear(self, side: Direction) -> bool:
        """Tell whether a side is open, and if it is, make ready to drive through it."""
        if not self._is_wall(side):
            self._lookout.prepare_to_leave(side)
        return not self._is_wall(side)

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
        elif not self._is_clear(side):
            return False
        else:
            untried = site not in self._answers.crossed
            self._monitor.nose.side = site if untried else None
            self._path_builder.extend(side, cautious=untried)

        self._waiter.finish_path(unless=lambda: walls.verdicts.get(site) or self._has_arrived(target, side))
        self._monitor.nose.side = None
        if walls.verdicts.get(site):
            if rushing or not self._path_builder.take_back():
                self._waiter.give_up(f"A wall appeared on the {side} side, which had been judged open.")
            return False
        walls.decide(site, False)
        self._answers.crossed.add(site)
        self.cell = target
        with self._monitor.allow_open_floor():
            self._lookout.take_bearings()
        return True

    def _stay_inside(self, going: Direction) -> bool:
        """Tell whether the cell that it has just entered is in the maze. If not, go back."""
        with self._monitor.allow_open_floor():
            outside = self._with_recovery(lambda: self._border.is_outside(self.cell, going))
            if outside:
                self._border.exits.add(wall_site(self.cell, going.opposite))
                self._walk_on([going.opposite])
        return not outside

    def _measure_speed(self, direction: Direction) -> None:
        """Drive back and return after this move, if the robot must still measure its speed."""
        for moves in self._speed_trial.after(direction, may_stop=not self._promised):
            self._walk_on(moves)

    def _walk_on(self, moves: Sequence[Direction]) -> None:
        """Make moves of its own through sides that are open, and come to rest."""
        cells = cells_along(self.cell, moves)
        self._with_recovery(partial(self._walk, cells, moves, {}), way=cells)

    def _has_arrived(self, cell: Cell, going: Direction) -> bool:
        """Tell whether the robot is inside `cell`, and knows its sides."""
        x, y, _ = self._belief.pose_filter.pose
        pitch, (dx, dy) = self._config.maze.cell, STEPS[going]
        past_the_edge = (x / pitch - cell[0]) * dx + (y / pitch - cell[1]) * dy + 0.5
        if past_the_edge <= _ARRIVAL_MARGIN:
            return False
        if self._promised:
            return True
        onward = [side for side in Direction if side is not going.opposite]
        return all(self._estimator.has_judged(wall_site(cell, side)) for side in onward)

    def _race(self, route: Route, entered: dict[Cell, float]) -> None:
        """Drive a route to its end at speed, and note the time at which each cell is `entered`."""
        sites, cells = self._sites(route.moves), cells_along(self.cell, route.moves)
        recorder = LapRecorder(self.lap, cells, self._monitor.jolts)

        def is_over() -> bool:
            cell = self._belief.cell
            entered.setdefault(cell, self._elapsed)
            recorder.take(cell, self._follower.off_path + SURE_SIGMAS * self._belief.pose_filter.sideways_std)
            return not self._follower.path or self._any_wall(sites)

        self._path_builder.add(route)
        try:
            self._waiter.drive_until(is_over, MOVE_SECONDS + _ROUTE_PATIENCE * route.seconds)
            if self._follower.path:
                self._waiter.give_up("A wall appeared on the route.")
            if self._belief.cell not in cells:
                self._waiter.give_up("The robot has come to rest beside its route.")
        except (PathGivenUp, Crash):
            recorder.note_mishap()
            raise
        self.cell = self._belief.cell

    def _walk(self, cells: list[Cell], moves: Sequence[Direction], entered: dict[Cell, float]) -> None:
        """Drive what is left of a route cell by cell, and come to rest."""
        way_out = dict(zip(cells, moves, strict=False))  # of a cell that is passed twice, the later one
        while self.cell != cells[-1]:
            side = way_out[self.cell]
            if not self._go(side):
                raise self._wall_in_the_way(side)
            entered.setdefault(self.cell, self._elapsed)
        self._waiter.come_to_rest()

    # Checking earlier answers

    def _check_answers(self) -> None:
        """Raise a fault if a wall or a floor near here has proved other than the controller was told."""
        self._answers.check_floors()
        if not self._promised:
            self._confirm_refusals()
        self._check_walls()

    def _check_walls(self) -> None:
        if self._answers.may_have_misturned:
            seen = "The walls of the start cell show that the robot may not have turned as it meant to."
            raise self._diagnosis.direct_fault(seen, [causes.MOTORS, causes.PUSHED])
        if self._answers.has_lost_its_bearings:
            seen = "The way that was open at the start has a wall: the robot may not have turned as told."
            raise self._diagnosis.fault(seen, [causes.OBSTACLE, causes.PUSHED, causes.WALL_MOVED])
        if self._answers.has_lost_the_walls:
            seen = "Walls that it had seen are not where they were: the robot was lifted or slid."
            raise self._diagnosis.moved_fault(seen)
        if self._answers.refused_wrongly:
            seen = "A wall that refused an earlier move is not there now."
            raise self._diagnosis.fault(seen, [causes.WALL_MOVED, causes.FALSE_ECHO, causes.PUSHED])

    def _confirm_refusals(self) -> None:
        """Look again at each wall of this cell that has refused a move, if its verdict is not settled."""
        for side in Direction:
            if wall_site(self.cell, side) in self._answers.refused:
                self._is_wall(side)

    def _confirm_refusals_behind(self, going: Direction) -> None:
        """Go back, if a wall that refused a move in the last cell has lost its majority since it left."""
        behind = going.opposite.beyond(self.cell)
        if any(self._answers.needs_another_look(wall_site(behind, side)) for side in Direction):
            self._walk_on([going.opposite])
            self._with_recovery(self._check_answers)
            self._walk_on([going])

    def _wall_in_the_way(self, side: Direction) -> RobotFault:
        return self._diagnosis.fault(
            f"The {side} side, which was open, has a wall.", [causes.WALL_MOVED, causes.PUSHED]
        )

    # Recovering

    def _with_recovery(self, action: Callable[[], _Answer], way: Sequence[Cell] = ()) -> _Answer:
        """Do `action`. Each time that the path is given up, find the robot's place and do it again.

        It begins from a cell of the `way`: by default, from this one. `Recovery` raises a fault if the
        stops do not end.
        """
        way = way or [self.cell]
        while True:
            with suppress(PathGivenUp):
                if self._recovery.needed:
                    self._find_place()
                    self._return_to(way)
                return action()

    def _find_place(self) -> None:
        """Localise the robot, and begin a new path from the cell that this shows."""
        self._recovery.rest()
        phase = self._supervisor.phase
        self._supervisor.phase = "finding its place"
        self._recovery.run()
        self._supervisor.phase = phase
        self.cell = self._belief.cell
        self._promised = []
        self._path_builder.restart(self.cell, self._belief.pose_filter.pose.heading)
        self._lookout.take_bearings()

    def _return_to(self, way: Sequence[Cell]) -> None:
        """Drive back to the nearest cell of the `way`, if the robot has overshot it."""

        def distance_after(side: Direction) -> float:
            return min(math.dist(side.beyond(self.cell), cell) for cell in way)

        while self.cell not in way:
            side = min(Direction, key=distance_after)
            known_open = self._walls.verdicts.get(wall_site(self.cell, side)) is False
            if not (known_open and self._go(side)):
                raise self._diagnosis.fault("The robot has left its way.", [causes.PUSHED, causes.GRIP])

    @property
    def _elapsed(self) -> float:
        return self._supervisor.loop.timing.elapsed
