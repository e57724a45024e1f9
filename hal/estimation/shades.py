"""Walls that are darker or brighter than the rest, and so read too far or too near to a reflective sensor.

A *shade* is the factor by which a wall reads too far: 1.41 if it returns half of the usual light.
"""

import math
import statistics
from collections import defaultdict
from collections.abc import Mapping

from hal.estimation.rays import Hit
from hal.model.grid import Site

_STEP = 2**0.25  # between two shades that a look round tries
_BRIGHT, _DARK = -1, 2  # steps: a wall that is brighter by about half, and one that is half as bright
BRIGHTEST_SHADE = _STEP**_BRIGHT
ODD_WALL_COST = 3.5
"""Minus the logarithm of the chance that a wall is odd: one in 30."""

# Tuned in simulation.
_SIGMAS = 2.5  # by which a wall's readings must miss
_LEAST_ODD = 0.1  # and the share by which they must
_IN_A_ROW = 2  # readings that must miss so
_USUAL_READINGS, _ODD_READINGS = 4, 7  # that settle a shade
_ALIKE = 0.35  # the share within which two errors of the pose are the same


class Light:
    """The shades that a maze and its walls may have, for a look round to choose from."""

    def __init__(self, priors: dict[int, float]) -> None:
        """`priors` has the cost beforehand of each shade of the whole maze, by its steps from 1."""
        steps = sorted({maze + wall for maze in priors for wall in (0, _BRIGHT, _DARK)})
        self.shades = [_STEP**step for step in steps]
        """All that a wall may have."""
        self.of_the_maze = [_STEP**step for step in priors]
        self.priors = list(priors.values())
        self.choices = [[steps.index(maze + wall) for wall in (0, _BRIGHT, _DARK)] for maze in priors]
        """For each shade of the maze, where in `shades` a usual, a bright and a dark wall's are."""


ANY_LIGHT = Light({-1: 0.5, 0: 0.0, 1: 0.0, 2: 0.8})
"""For mazes from about 1.5 to 0.45 times as bright as the file's. A dim one is never taken to be unlikely,
since its walls are nearer than they seem."""
KNOWN_LIGHT = Light({0: 0.0})


class Shades:
    """Measures each wall's shade by its first readings, before those can pull the pose aside."""

    def __init__(self) -> None:
        self.odd: dict[Site, float] = {}
        """The shade of each wall that is not as the rest."""
        self._ratios: defaultdict[Site, list[float]] = defaultdict(list)
        self._latest: tuple[Hit, float] | None = None  # the last new wall and its `pull`, if it was odd

    def is_settled(self, site: Site) -> bool:
        """Tell whether a wall needs no more readings."""
        return len(self._ratios.get(site, ())) >= (_ODD_READINGS if site in self.odd else _USUAL_READINGS)

    def take(self, hit: Hit, ratio: float, std: float, towards: float) -> None:
        """Take a wall's reading over that of a usual one, and the standard deviation of that.

        `towards` is the sensor's distance from the wall, negative if that lies down or to the left.
        """
        site = hit.site
        if self.is_settled(site):
            return
        ratios = self._ratios[site]
        ratios.append(ratio)
        least, latest = max(_SIGMAS * std, _LEAST_ODD), ratios[-_IN_A_ROW:]
        if site in self.odd:
            self.odd[site] = statistics.median(ratios)
        elif len(latest) == _IN_A_ROW and (min(latest) > 1 + least or max(latest) < 1 - least):
            del ratios[:-_IN_A_ROW]
            shade = statistics.fmean(latest)
            self._note_odd(hit, shade, pull=towards * (shade - 1))
        elif self.is_settled(site):
            self._latest = None

    def presume(self, odd_walls: Mapping[Site, float]) -> None:
        """Take the shades that a look round has found, for walls that have yet to be measured."""
        for site, shade in odd_walls.items():
            if site not in self._ratios:
                self.odd[site], self._ratios[site] = shade, [shade] * _IN_A_ROW

    def forget(self) -> None:
        """Measure the odd walls anew, since the pose may have been wrong."""
        for site in self.odd:
            del self._ratios[site]
        self.odd.clear()
        self._latest = None

    def _note_odd(self, hit: Hit, shade: float, pull: float) -> None:
        """Note an odd wall, which an error of the pose by `pull` mm would explain as well.

        If the same error explains the last wall too, then it is the pose that is wrong.
        """
        if self._latest:
            last, last_pull = self._latest
            if last.normal == hit.normal and math.isclose(pull, last_pull, rel_tol=_ALIKE):
                self.odd.pop(last.site, None)
                self._ratios[hit.site] = [1.0] * _USUAL_READINGS
                return
        self.odd[hit.site] = shade
        self._latest = hit, pull
