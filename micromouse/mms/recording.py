"""Recording an mms algorithm's game on the bare maze."""

import math

from hal.journal.records import AnswerRecord, CallRecord, ContactRecord, Journal, StepRecord, WallRecord
from hal.model.grid import TOWARDS, Site
from hal.model.route import Agility
from hal.model.segments import Pose
from micromouse.mms.mouse import HEADINGS, NORTH, cell_crossed
from micromouse.mms.terrain import MazeTerrain
from simulator import Maze

_TURN_SECONDS = 0.1  # long enough to be seen


class RecordedTerrain(MazeTerrain):
    """The bare maze, which tells a journal what the mouse sees and where it goes, at search speed."""

    def __init__(self, maze: Maze, agility: Agility, journal: Journal) -> None:
        super().__init__(maze)
        self._journal = journal
        self._half_step, self._speed = agility.cell / 2, agility.limits.search_speed
        self._time, self._heading = 0.0, NORTH
        self._told: set[Site] = set()
        self._home = 2 * maze.start[0], 2 * maze.start[1]
        self._set_down()

    def free_steps(self, place: Site, heading: int, most: int) -> int:
        free = super().free_steps(place, heading, most)
        for steps in range(1, min(free + 1, most) + 1):
            site = _ahead(place, heading, steps)
            if sum(site) % 2 and site not in self._told:
                self._told.add(site)
                self._journal(WallRecord(self._from_home(site), wall=steps > free))
        return free

    def go(self, place: Site, heading: int, steps: int) -> int:
        free = self.free_steps(place, heading, steps)
        for _ in range(free):
            self._take_half_step()
        if free < steps:
            self._journal(ContactRecord((self._place[0] * self._half_step, self._place[1] * self._half_step)))
        return free

    def turn(self, eighths: int) -> None:
        self._heading = (self._heading + eighths) % len(HEADINGS)
        self._show(self._place, _TURN_SECONDS)

    def reset(self) -> None:
        self._time += 1  # so that a page sees it carried, and not driven
        self._set_down()

    def _set_down(self) -> None:
        self._place, self._cell = self._home, self._maze.start
        self._heading = NORTH
        self._show(self._place, seconds=0)

    def _take_half_step(self) -> None:
        """Show a half step in two parts. One in a new cell ends a move: at the centre, or else halfway."""
        here, following = self._place, _ahead(self._place, self._heading, 1)
        cell = cell_crossed(here, following)
        seconds = math.dist(here, following) * self._half_step / self._speed
        side = TOWARDS.get((cell[0] - self._cell[0], cell[1] - self._cell[1]))
        if side:
            self._journal(CallRecord("move", (side,)))
        self._show(((here[0] + following[0]) / 2, (here[1] + following[1]) / 2), seconds / 2)
        in_the_centre = following == (2 * cell[0], 2 * cell[1])
        if side and not in_the_centre:
            self._journal(AnswerRecord("move", True))
        self._show(following, seconds / 2)
        self._place, self._cell = following, cell

    def _show(self, place: tuple[float, float], seconds: float) -> None:
        self._time = round(self._time + seconds, 3)
        x, y = ((place[axis] - self._home[axis]) * self._half_step for axis in (0, 1))
        pose = Pose(round(x, 1), round(y, 1), round(self._heading * math.pi / 4, 3))
        self._journal(StepRecord(self._time, now=self._time, pose=pose))

    def _from_home(self, site: Site) -> Site:
        return site[0] - self._home[0], site[1] - self._home[1]


def _ahead(place: Site, heading: int, steps: int) -> Site:
    di, dj = HEADINGS[heading]
    return place[0] + steps * di, place[1] + steps * dj
