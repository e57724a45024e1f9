"""Judging from several readings."""

from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from hal.model.numbers import clamp

Key = TypeVar("Key", bound=Hashable)

# Leads of one side's votes over the other's.
# With 0.5% of readings wild, three wild ones in a row come once in 8 million.
_LEANING = 2
_MAJORITY = 3
_MEMORY = 8  # the most, so that a wall which is moved is noticed within a few more votes


class Votes(Generic[Key]):
    """Counts votes on yes-or-no questions. A verdict takes a lead of three, and so does turning it round."""

    def __init__(self) -> None:
        self.verdicts: dict[Key, bool] = {}
        self.leanings: dict[Key, bool] = {}
        """The verdicts and, where there is none yet, the side that leads by two."""
        self.listener: Callable[[Key, bool], None] = lambda key, yes: None
        """Hears of each verdict that is new, or turned round."""
        self.overturned: set[Key] = set()
        """Those whose verdict has been turned round after it was firm."""
        self._once_firm: set[Key] = set()
        self._leads: dict[Key, int] = {}
        self._disputed: set[Key] = set()  # by their latest vote
        self._presumed: set[Key] = set()  # whose votes have yet to make a majority of their own

    def cast(self, key: Key, yes: bool) -> None:
        """Count one vote."""
        lead = self._leads.get(key, 0) + (1 if yes else -1)
        lead = int(clamp(lead, -_MEMORY, _MEMORY))
        self._leads[key] = lead
        if abs(lead) >= _MAJORITY:
            if abs(lead) >= 2 * _MAJORITY or self.verdicts.get(key) != (lead > 0):
                self._presumed.discard(key)
            self._conclude(key, lead > 0)
        elif key not in self.verdicts:
            self.leanings.pop(key, None)
            if abs(lead) >= _LEANING:
                self.leanings[key] = lead > 0
        if self.verdicts.get(key) == yes:
            self._disputed.discard(key)
        else:
            self._disputed.add(key)

    def dispute(self, key: Key, yes: bool) -> None:
        """Unsettle a verdict that a reading goes against, though it is too poor to be a vote."""
        if self.verdicts.get(key) != yes:
            self._disputed.add(key)

    def unsettle(self, key: Key) -> None:
        """Keep a verdict, but ask for a whole new majority before it is settled again."""
        self._leads[key] = 0
        self._once_firm.discard(key)

    def decide(self, key: Key, yes: bool) -> None:
        """Give a firm verdict, whatever the votes."""
        self._leads[key] = _MEMORY if yes else -_MEMORY
        self._disputed.discard(key)
        self._presumed.discard(key)
        self._conclude(key, yes)

    def presume(self, key: Key, yes: bool) -> None:
        """Give a verdict on hearsay, unless there is one already."""
        if key not in self.verdicts:
            self._leads[key] = _MAJORITY if yes else -_MAJORITY
            self._disputed.discard(key)
            self._presumed.add(key)
            self._conclude(key, yes)

    def forget(self, key: Key) -> None:
        """Drop the votes and the verdict."""
        self._leads.pop(key, None)
        self._once_firm.discard(key)
        self.overturned.discard(key)
        self.verdicts.pop(key, None)
        self.leanings.pop(key, None)

    def has_majority(self, key: Key) -> bool:
        """Tell whether there is a verdict with its full majority."""
        return abs(self._leads.get(key, 0)) >= _MAJORITY

    def is_settled(self, key: Key) -> bool:
        """Tell whether there is a verdict with its full majority, and the latest vote agrees."""
        return self.has_majority(key) and key not in self._disputed

    def is_hearsay(self, key: Key) -> bool:
        """Tell whether a verdict was presumed, and the votes have yet to bear it out."""
        return key in self._presumed

    def is_first_hand(self, key: Key) -> bool:
        """Tell whether there is a settled verdict that the votes would give without any hearsay."""
        return self.is_settled(key) and key not in self._presumed

    def is_firm(self, key: Key) -> bool:
        """Tell whether the lead is as large as it can be."""
        return abs(self._leads.get(key, 0)) == _MEMORY

    def _conclude(self, key: Key, yes: bool) -> None:
        if self.verdicts.get(key) == (not yes) and key in self._once_firm:
            self.overturned.add(key)
        if self.is_firm(key):
            self._once_firm.add(key)
        if self.verdicts.get(key) != yes:
            self.verdicts[key] = self.leanings[key] = yes
            self.listener(key, yes)
