"""Judging from several readings which sides of the cells are walls."""

from collections import deque
from collections.abc import Callable

from hal.estimation.noise import LIKELY_IN_A_ROW, SURE_IN_A_ROW
from hal.model.grid import Site
from hal.model.numbers import clamp

_MOST_RETRACTABLE = 30  # verdicts
_MEMORY = 8  # the longest lead of votes, so that a wall which is moved is noticed within a few more


class WallVotes:
    """Counts votes for and against walls. A verdict takes a lead of three, and so does turning it round."""

    def __init__(self) -> None:
        self.verdicts: dict[Site, bool] = {}
        self.provisional: dict[Site, bool] = {}
        """The verdicts and, where there is none yet, the answer that leads by two."""
        self.listener: Callable[[Site, bool], None] = lambda site, wall: None
        """Hears of each verdict that is new, or turned round."""
        self.overturned: set[Site] = set()
        """Those whose verdict has been turned round after it was firm."""
        self._once_firm: set[Site] = set()
        self._leads: dict[Site, int] = {}
        self._disputed: set[Site] = set()  # by their latest vote
        self._presumed: set[Site] = set()  # whose votes have yet to make a majority of their own
        self._reached: deque[tuple[float, Site]] = deque(maxlen=_MOST_RETRACTABLE)  # each verdict, and when

    def cast(self, site: Site, wall: bool, now: float) -> None:
        """Count one vote."""
        lead = self._leads.get(site, 0) + (1 if wall else -1)
        lead = int(clamp(lead, -_MEMORY, _MEMORY))
        self._leads[site] = lead
        if abs(lead) >= SURE_IN_A_ROW:
            is_new = self.verdicts.get(site) != (lead > 0)
            if is_new:
                self._reached.append((now, site))
            if is_new or abs(lead) >= 2 * SURE_IN_A_ROW:
                self._presumed.discard(site)
            self._conclude(site, lead > 0)
        elif site not in self.verdicts:
            self.provisional.pop(site, None)
            if abs(lead) >= LIKELY_IN_A_ROW:
                self.provisional[site] = lead > 0
        if self.verdicts.get(site) == wall:
            self._disputed.discard(site)
        else:
            self._disputed.add(site)

    def unsettle(self, since: float) -> None:
        """Ask for a whole new majority on the walls that were found since then, from an uncertain pose."""
        for time, site in self._reached:
            if time >= since and self.verdicts.get(site):
                self._leads[site] = 0
                self._once_firm.discard(site)

    def decide(self, site: Site, wall: bool) -> None:
        """Give a firm verdict, whatever the votes."""
        self._leads[site] = _MEMORY if wall else -_MEMORY
        self._disputed.discard(site)
        self._presumed.discard(site)
        self._conclude(site, wall)

    def presume(self, site: Site, wall: bool) -> None:
        """Give a verdict on hearsay, unless there is one already."""
        if site not in self.verdicts:
            self._leads[site] = SURE_IN_A_ROW if wall else -SURE_IN_A_ROW
            self._disputed.discard(site)
            self._presumed.add(site)
            self._conclude(site, wall)

    def retract(self, since: float) -> None:
        """Forget the verdicts that were reached since then, from a pose that may have been wrong."""
        while self._reached and self._reached[-1][0] >= since:
            _, site = self._reached.pop()
            self._leads.pop(site, None)
            self._once_firm.discard(site)
            self.overturned.discard(site)
            self.verdicts.pop(site, None)
            self.provisional.pop(site, None)

    def has_majority(self, site: Site) -> bool:
        """Tell whether there is a verdict with its full majority."""
        return abs(self._leads.get(site, 0)) >= SURE_IN_A_ROW

    def is_settled(self, site: Site) -> bool:
        """Tell whether there is a verdict with its full majority, and the latest vote agrees."""
        return self.has_majority(site) and site not in self._disputed

    def is_hearsay(self, site: Site) -> bool:
        """Tell whether a verdict was presumed, and the votes have yet to bear it out."""
        return site in self._presumed

    def is_first_hand(self, site: Site) -> bool:
        """Tell whether there is a settled verdict that the votes would give without any hearsay."""
        return self.is_settled(site) and site not in self._presumed

    def is_firm(self, site: Site) -> bool:
        """Tell whether the lead is as large as it can be."""
        return abs(self._leads.get(site, 0)) == _MEMORY

    def _conclude(self, site: Site, wall: bool) -> None:
        if self.verdicts.get(site) == (not wall) and site in self._once_firm:
            self.overturned.add(site)
        if self.is_firm(site):
            self._once_firm.add(site)
        if self.verdicts.get(site) != wall:
            self.verdicts[site] = self.provisional[site] = wall
            self.listener(site, wall)
