"""Judging floors: each reading of the target sensor votes on whether the cell under it is pale."""

from hal.config.sections import RobotConfig
from hal.estimation.votes import Votes
from hal.model.grid import Cell
from hal.model.segments import Pose

# Set by judgement, and tried in simulation.
_MARGIN = 0.4  # of a cell, from its centre: nearer its edge the sensor may see the next
_MIDDLE = 0.33  # of a cell, from its centre: this much a card surely covers
_FLICKER_READINGS, _WORST_FLICKER = 60, 0.2  # beyond this share of changes, chance could win a vote


class FloorJudge:
    """Turns the target sensor's readings into votes on cells. Yes is pale."""

    def __init__(self, config: RobotConfig) -> None:
        self.votes: Votes[Cell] = Votes()
        self._ahead = config.target.ahead if config.target else 0.0
        self._pitch = config.maze.cell
        self._pale = False  # the last reading
        self._flicker = 0.0  # the share of the latest that were a change
        self._shades: set[tuple[Cell, bool]] = set()  # firmly seen in a cell's middle, on the move

    @property
    def flickers(self) -> bool:
        """Whether the sensor has lately changed its mind too often to be believed."""
        return self._flicker > _WORST_FLICKER

    def is_patchy(self, cell: Cell) -> bool:
        """Tell whether this cell's middle has seemed both pale and dark, so that part was the next cell."""
        return (cell, True) in self._shades and (cell, False) in self._shades

    def sees(self, cell: Cell, pose: Pose) -> bool:
        """Tell whether the sensor of a robot in this pose is well inside this cell."""
        under, off_centre = self._spot(pose)
        return under == cell and off_centre < _MARGIN

    def take(self, pale: bool, pose: Pose, moving: bool) -> None:
        """Vote with one reading."""
        change = 1 if pale != self._pale else 0
        self._flicker += (change - self._flicker) / _FLICKER_READINGS
        self._pale = pale
        cell, off_centre = self._spot(pose)
        if off_centre < _MARGIN:
            self.votes.cast(cell, pale)
        if moving and off_centre < _MIDDLE and self.votes.is_firm(cell):
            self._shades.add((cell, self.votes.verdicts[cell]))

    def _spot(self, pose: Pose) -> tuple[Cell, float]:
        """Find the cell under the sensor, and how far it is from its centre along either axis, in cells."""
        x, y, _ = pose.advanced(self._ahead, 0)
        x, y = x / self._pitch, y / self._pitch
        column, row = round(x), round(y)
        return (column, row), max(abs(x - column), abs(y - row))
