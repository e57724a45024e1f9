"""Noticing that an answer which the robot has given no longer holds.

A search cannot unlearn what it was told. Going on could end in a wrong result, so this is a fault.
"""

from hal import causes
from hal.errors import RobotFault
from hal.estimation.mapping.floor import CARD_OFF_CENTRE_MM, FloorJudge
from hal.estimation.mapping.votes import WallVotes
from hal.model.grid import Cell, Site

_MOST_OVERTURNED = 3  # sides. One or two may have been misread, unless an answer rests on them.
_MOST_CHANGED = 2  # after it was lost: as many as a quarter turn changes in a dead end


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

    @property
    def refused_wrongly(self) -> bool:
        """Whether a wall that refused a move has since been judged open."""
        return any(self._walls.verdicts.get(site) is False for site in self.refused)

    @property
    def has_lost_the_walls(self) -> bool:
        """Whether sides that it was sure of have proved otherwise, as they do in another cell."""
        overturned, verdicts = self._walls.overturned, self._walls.verdicts
        walled_in = any(verdicts.get(site) for site in overturned & (self.crossed | self.refused))
        changed = sum(verdicts.get(site) == (not wall) for site, wall in self._before_the_loss.items())
        return walled_in or len(overturned) >= _MOST_OVERTURNED or changed >= _MOST_CHANGED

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
