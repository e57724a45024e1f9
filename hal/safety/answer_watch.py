"""Noticing that an answer which the robot has given no longer holds.

A search cannot unlearn what it was told. Going on could end in a wrong result, so this is a fault.
"""

from hal.errors import RobotFault
from hal.estimation.votes import Votes
from hal.model.grid import Cell, Direction, Site


class AnswerWatch:
    """Remembers each "no", and holds it against the latest verdicts."""

    def __init__(self, walls: Votes[Site], floors: Votes[Cell]) -> None:
        self.refused: set[Site] = set()
        """The walls that have refused a move."""
        self.without_cheese: set[Cell] = set()
        """The cells that were said to have no cheese."""
        self._walls, self._floors = walls, floors

    @property
    def refused_wrongly(self) -> bool:
        """Whether a wall that refused a move has since been judged open."""
        return any(self._walls.verdicts.get(site) is False for site in self.refused)

    def check_floors(self, here: Cell) -> None:
        """Raise a fault if this cell or a neighbour was said to have no cheese, and is surely pale."""
        for cell in (here, *(side.beyond(here) for side in Direction)):
            if cell in self.without_cheese and self._floors.is_firm(cell) and self._floors.verdicts[cell]:
                raise RobotFault(
                    "The floor of a cell that was said to have no cheese is pale now. Check the target "
                    "sensor's threshold, and that the card was not moved.",
                    causes=["target sensor"],
                )
