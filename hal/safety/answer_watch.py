"""Noticing that an answer which the robot has given no longer holds.

A search cannot unlearn what it was told. Going on could end in a wrong result, so this is a fault.
"""

from hal import causes
from hal.errors import RobotFault
from hal.estimation.mapping.floor import CARD_OFF_CENTRE_MM, FloorJudge
from hal.estimation.mapping.votes import WallVotes
from hal.model.grid import Cell, Direction, Site, wall_site

_MOST_OVERTURNED = 3  # sides. One or two may have been misread, unless an answer rests on them.
_MOST_CHANGED = 2  # after it was lost: as many as a quarter turn changes in a dead end
_START_SIDES = [wall_site((0, 0), side) for side in Direction]
_AHEAD_AT_THE_START = wall_site((0, 0), Direction.UP)


class AnswerWatch:
    """Remembers its answers, and holds them against the latest verdicts."""

    def __init__(self, walls: WallVotes, floor: FloorJudge) -> None:
        self.refused: set[Site] = set()
        """The walls that have refused a move."""
        self.crossed: set[Site] = set()
        """The sides that the robot has driven through."""
        self.without_cheese: set[Cell] = set()
        """The cells that were said to have no cheese."""
        self._walls, self._floor = walls, floor
        self._before_the_loss: dict[Site, bool] = {}
        self._before_any_turn: dict[Site, bool] = {}
        self._was_open_ahead = False

    @property
    def refused_wrongly(self) -> bool:
        """Whether a wall that refused a move has since been judged open."""
        return any(self._walls.verdicts.get(site) is False for site in self.refused)

    @property
    def has_lost_the_walls(self) -> bool:
        """Whether sides that it was sure of have proved otherwise, as they do in another cell."""
        overturned, verdicts = self._walls.overturned, self._walls.verdicts
        walled_in = any(verdicts.get(site) for site in overturned & (self.crossed | self.refused))
        changed = self._count_changed(self._before_the_loss)
        return walled_in or len(overturned) >= _MOST_OVERTURNED or changed >= _MOST_CHANGED

    @property
    def may_have_misturned(self) -> bool:
        """Whether a robot that cannot sense its turns may have taken one side of its start for another.

        Then it finds a side changed there or, if it has hardly turned at all, takes the last side for a wall.
        """
        if not self._before_any_turn:
            return False
        walled_in = all(self._walls.verdicts.get(site) for site in _START_SIDES)
        return walled_in or self._count_changed(self._before_any_turn) > 0

    @property
    def has_lost_its_bearings(self) -> bool:
        """Whether the way that lay open ahead of it is a wall, before it has left the start.

        A turn that only the wheels have made, while the body was jammed, has that effect.
        """
        is_a_wall = self._walls.verdicts.get(_AHEAD_AT_THE_START, False)
        return self._was_open_ahead and is_a_wall and not self.crossed

    def note_first_view(self) -> None:
        """Keep what lies ahead of a robot that has yet to move."""
        walls, site = self._walls, _AHEAD_AT_THE_START
        self._was_open_ahead = walls.is_first_hand(site) and not walls.verdicts[site]

    def keep_bearings(self) -> None:
        """Keep the verdicts on the start cell, before the first turn of a robot that cannot sense those."""
        verdicts = self._walls.verdicts
        self._before_any_turn = {site: verdicts[site] for site in _START_SIDES if site in verdicts}

    def note_loss(self) -> None:
        """Keep the verdicts, as the robot is about to look for its place. That may be the wrong cell."""
        walls = self._walls
        self._before_the_loss = {
            site: wall for site, wall in walls.verdicts.items() if not walls.is_hearsay(site)
        }

    def needs_another_look(self, site: Site) -> bool:
        """Tell whether a wall has refused a move, and the votes for it have since been set aside."""
        return site in self.refused and not self._walls.has_majority(site)

    def check_floors(self) -> None:
        """Raise a fault if a cell was said to have no cheese, and is surely pale."""
        if self._floor.pale & self.without_cheese:
            raise RobotFault(
                "The floor of a cell that was said to have no cheese is pale now. Lay the card within "
                f"{CARD_OFF_CENTRE_MM:.0f} mm of a cell's centre before the run. Check that neither it nor "
                "the robot was moved, and the target sensor's threshold.",
                causes=[causes.CARD, causes.PUSHED, causes.TARGET_SENSOR],
            )

    def _count_changed(self, earlier: dict[Site, bool]) -> int:
        """Count these verdicts that have since been turned round."""
        return sum(self._walls.verdicts.get(site) == (not wall) for site, wall in earlier.items())
