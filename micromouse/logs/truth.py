"""Adding what only a simulator knows to a run's records."""

import math
from itertools import accumulate

from hal.journal.recorder import Journal, Record, route_as_json
from hal.model.grid import STEPS, Direction, wall_site
from hal.model.route import Agility, Route
from hal.model.segments import Pose
from simulator import Maze
from simulator.grid import GridRacer
from simulator.world import World


class Witness:
    """A journal that adds the true pose and the contacts, also while a robot rolls on after a fault."""

    def __init__(self, journal: Journal, world: World) -> None:
        self._journal, self._world = journal, world
        self._contacts, self._faulted = 0, False
        world.watchers.append(self._watch)

    def __call__(self, record: Record) -> None:
        if record["kind"] == "step":
            record["truth"] = self._pose(record["t"])  # readings may be a cycle old
        self._faulted = {"fault": True, "start": False}.get(record["kind"], self._faulted)
        self._journal(record)

    def _watch(self) -> None:
        world = self._world
        if self._faulted:
            self._journal({"kind": "coast", "t": world.time, "truth": self._pose(world.time)})
        if world.chassis.contacts > self._contacts:
            self._contacts = world.chassis.contacts
            self._journal({"kind": "contact", "at": self._pose(world.time)[:2]})

    def _pose(self, time: float) -> list[float]:
        """The true pose, scaled from the maze's true pitch to the grid of the robot's file."""
        arena = self._world.arena
        scale = arena.size.cell / arena.pitch
        chassis, ahead = self._world.chassis, time - self._world.time
        x, y, heading = Pose(chassis.x, chassis.y, chassis.heading).advanced(
            ahead * chassis.speed, ahead * chassis.turn_rate
        )
        return [round(x * scale, 1), round(y * scale, 1), round(heading, 3)]


class RecordedGridMouse(GridRacer):
    """It has no readings or commands, only places."""

    def __init__(self, maze: Maze, agility: Agility, journal: Journal) -> None:
        super().__init__(maze, agility)
        self._journal, self._pitch = journal, agility.cell
        self._show(self.now(), *self._centre(), math.pi / 2)

    def move(self, direction: Direction | str) -> bool:
        self._journal({"kind": "call", "name": "move", "arguments": [side := Direction(direction)]})
        site, (x, y), began = wall_site(self._relative(), side), self._centre(), self.now()
        moved, (dx, dy) = super().move(side), STEPS[side]
        self._journal({"kind": "wall", "site": site, "wall": not moved})
        for share in (0.25, 0.5, 0.75, 1) if moved else ():
            self._show(
                began + share * (self.now() - began),
                x + share * dx * self._pitch,
                y + share * dy * self._pitch,
                math.atan2(dy, dx),
            )
        return moved

    def walls(self) -> set[Direction]:
        walls = super().walls()
        for side in Direction:
            self._journal({"kind": "wall", "site": wall_site(self._relative(), side), "wall": side in walls})
        return walls

    def follow(self, route: Route) -> float | None:
        self._journal(
            {"kind": "call", "name": "follow", "arguments": [route_as_json(route), self._relative()]}
        )
        points, began = route.points(*self._centre()), self.now()
        if seconds := super().follow(route):
            lengths = list(accumulate(map(math.dist, points, points[1:])))
            for length, (a, b), (x, y) in zip(lengths, points, points[1:], strict=False):
                self._show(began + seconds * length / lengths[-1], x, y, math.atan2(y - b, x - a))
            self._journal({"kind": "answer", "name": "follow", "answer": seconds})
        return seconds

    def _relative(self) -> tuple[int, int]:
        return self.cell[0] - self._maze.start[0], self.cell[1] - self._maze.start[1]

    def _centre(self) -> tuple[float, float]:
        return self._relative()[0] * self._pitch, self._relative()[1] * self._pitch

    def _show(self, time: float, x: float, y: float, heading: float) -> None:
        self._journal(
            {"kind": "step", "t": round(time, 3), "pose": [round(x, 1), round(y, 1), round(heading, 3)]}
        )
