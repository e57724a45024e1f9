"""Adding what only a simulator knows to a run's records."""

import math
from dataclasses import replace
from itertools import accumulate, pairwise

from hal.journal.records import (
    AnswerRecord,
    CallRecord,
    CoastRecord,
    ContactRecord,
    FaultRecord,
    Journal,
    Record,
    StartRecord,
    StepRecord,
    WallRecord,
)
from hal.model.grid import STEPS, Cell, Direction, wall_site
from hal.model.route import Agility, Route
from hal.model.segments import Pose
from simulator import Maze
from simulator.grid import GridRacer
from simulator.physics.world import World


class TruthRecorder:
    """A journal that adds the true pose and the contacts, also while a robot rolls on after a fault."""

    def __init__(self, journal: Journal, world: World) -> None:
        self._journal, self._world = journal, world
        self._contacts = 0
        self._ahead = 0.0  # the seconds by which the steps' times, if a board's own, lead the world's
        self._coasting = False
        world.watchers.append(self._watch)

    def __call__(self, record: Record) -> None:
        match record:
            case StepRecord():
                self._ahead = record.board_lead
                record = replace(record, truth=self._pose(record.time - self._ahead))
            case FaultRecord():
                self._coasting = True
            case StartRecord():
                self._coasting = False
        self._journal(record)

    def _watch(self) -> None:
        world = self._world
        if self._coasting:
            self._journal(CoastRecord(world.time + self._ahead, self._pose(world.time)))
        while self._contacts < world.chassis.contacts:
            self._contacts += 1
            x, y, _ = self._pose(world.time)
            self._journal(ContactRecord((x, y)))

    def _pose(self, time: float) -> Pose:
        """Get the true pose at this time, scaled from the maze's true pitch to the file's grid."""
        arena, chassis = self._world.arena, self._world.chassis
        scale = arena.size.cell / arena.pitch
        x, y, heading = chassis.trail.at(time)
        return _rounded(x * scale, y * scale, heading)


class RecordedGridMouse(GridRacer):
    """A mouse on the grid that tells a journal where it goes. It has no readings or commands."""

    def __init__(self, maze: Maze, agility: Agility, journal: Journal) -> None:
        super().__init__(maze, agility)
        self._journal, self._pitch = journal, agility.cell
        self._record_pose(self.now(), *self._centre(), math.pi / 2)

    def move(self, direction: Direction | str) -> bool:
        side = Direction(direction)
        self._journal(CallRecord("move", (side,)))
        site = wall_site(self._from_start(), side)
        (x, y), began = self._centre(), self.now()
        moved = super().move(side)
        self._journal(WallRecord(site, not moved))
        if moved:
            dx, dy = STEPS[side]
            for share in (0.25, 0.5, 0.75, 1):
                time = began + share * (self.now() - began)
                self._record_pose(
                    time, x + share * dx * self._pitch, y + share * dy * self._pitch, math.atan2(dy, dx)
                )
        return moved

    def walls(self) -> set[Direction]:
        walls = super().walls()
        for side in Direction:
            self._journal(WallRecord(wall_site(self._from_start(), side), side in walls))
        return walls

    def follow(self, route: Route) -> float | None:
        self._journal(CallRecord("follow", (route,), self._from_start()))
        points, began = [point[:2] for point in route.laid_from(*self._centre())], self.now()
        seconds = super().follow(route)
        if seconds:  # it is shown at a steady speed
            lengths = list(accumulate(math.dist(a, b) for a, b in pairwise(points)))
            for length, ((last_x, last_y), (x, y)) in zip(lengths, pairwise(points), strict=True):
                self._record_pose(
                    began + seconds * length / lengths[-1], x, y, math.atan2(y - last_y, x - last_x)
                )
        if seconds is not None:
            self._journal(AnswerRecord("follow", seconds))
        return seconds

    def _from_start(self) -> Cell:
        return self.cell[0] - self.maze.start[0], self.cell[1] - self.maze.start[1]

    def _centre(self) -> tuple[float, float]:
        x, y = self._from_start()
        return x * self._pitch, y * self._pitch

    def _record_pose(self, time: float, x: float, y: float, heading: float) -> None:
        time = round(time, 3)
        self._journal(StepRecord(time, now=time, pose=_rounded(x, y, heading)))


def _rounded(x: float, y: float, heading: float) -> Pose:
    return Pose(round(x, 1), round(y, 1), round(heading, 3))
