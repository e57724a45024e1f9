"""Walls that are darker or brighter than the rest, and so read too far or too near to a reflective sensor.

A *shade* is the factor by which a wall reads too far: 1.41 if it returns half of the usual light.
"""

import statistics
from collections import defaultdict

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
_FEWEST, _MOST = 2, 7  # readings that settle a shade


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


ANY_LIGHT = Light({-1: 0.2, 0: 0.0, 1: 0.4, 2: 1.8})
"""For mazes from about 1.5 to 0.45 times as bright as the file's."""
KNOWN_LIGHT = Light({0: 0.0})


class Shades:
    """Measures each wall's shade by its first readings, before those can pull the pose aside."""

    def __init__(self) -> None:
        self.odd: dict[Site, float] = {}
        """The shade of each wall that is not as the rest."""
        self._ratios: defaultdict[Site, list[float]] = defaultdict(list)
        self._latest: tuple[Site, float, float] | None = None  # the last new wall, if odd, and its `pull`

    def is_settled(self, site: Site) -> bool:
        """Tell whether a wall needs no more readings."""
        return len(self._ratios.get(site, ())) >= (_MOST if site in self.odd else _FEWEST)

    def take(self, hit: Hit, ratio: float, doubt: float, towards: float) -> None:
        """Take a wall's reading over that of a usual one, and the standard deviation of that.

        `towards` is positive if the wall lies up or to the right of the sensor.
        """
        site = hit.site
        if self.is_settled(site):
            return
        ratios = self._ratios[site]
        ratios.append(ratio)
        if site in self.odd:
            self.odd[site] = statistics.median(ratios)
        elif len(ratios) == _FEWEST:
            least = max(_SIGMAS * doubt, _LEAST_ODD)
            if min(ratios) > 1 + least or max(ratios) < 1 - least:
                self._note_odd(hit, statistics.fmean(ratios), towards * (ratio - 1))
            else:
                self._latest = None

    def forget(self) -> None:
        """Measure the odd walls anew, since the pose may have been wrong."""
        for site in self.odd:
            del self._ratios[site]
        self.odd.clear()
        self._latest = None

    def _note_odd(self, hit: Hit, shade: float, pull: float) -> None:
        """Note an odd wall. But if the last one was odd too, and pulled the same way, the pose is wrong."""
        if self._latest:
            site, normal, last_pull = self._latest
            if normal == hit.normal and pull * last_pull > 0:
                self.odd.pop(site, None)
                return
        self.odd[hit.site] = shade
        self._latest = hit.site, hit.normal, pull
