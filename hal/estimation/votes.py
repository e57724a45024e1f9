"""Judging from several readings."""

from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)

_MAJORITY = 3
_LEANING = 2
_MEMORY = 8


class Votes(Generic[Key]):
    """Yes-or-no questions. A verdict takes a lead of three readings, and so does turning it round."""

    def __init__(self) -> None:
        self.verdicts: dict[Key, bool] = {}
        self.leanings: dict[Key, bool] = {}
        """The verdicts and, where there is none yet, the side that leads by two."""
        self.listener: Callable[[Key, bool], None] = lambda key, yes: None
        """Hears of each verdict that is new, or turned round."""
        self._leads: dict[Key, int] = {}
        self._disputed: set[Key] = set()  # by their latest vote

    def cast(self, key: Key, yes: bool) -> None:
        lead = self._leads.get(key, 0) + (1 if yes else -1)
        self._leads[key] = lead = min(max(lead, -_MEMORY), _MEMORY)
        if abs(lead) >= _MAJORITY:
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
        """A reading that is too poor to be a vote, yet enough to unsettle a verdict that it goes against."""
        if self.verdicts.get(key) != yes:
            self._disputed.add(key)

    def decide(self, key: Key, yes: bool) -> None:
        self._leads[key] = _MEMORY if yes else -_MEMORY
        self._disputed.discard(key)
        self._conclude(key, yes)

    def presume(self, key: Key, yes: bool) -> None:
        """A verdict on hearsay, unless there is one already."""
        if key not in self.verdicts:
            self._leads[key] = _MAJORITY if yes else -_MAJORITY
            self._disputed.discard(key)
            self._conclude(key, yes)

    def forget(self, key: Key) -> None:
        self._leads.pop(key, None)
        self.verdicts.pop(key, None)
        self.leanings.pop(key, None)

    def is_settled(self, key: Key) -> bool:
        """Whether there is a verdict with its full majority, and the latest vote agrees."""
        return abs(self._leads.get(key, 0)) >= _MAJORITY and key not in self._disputed

    def is_firm(self, key: Key) -> bool:
        return abs(self._leads.get(key, 0)) == _MEMORY

    def _conclude(self, key: Key, yes: bool) -> None:
        if self.verdicts.get(key) != yes:
            self.verdicts[key] = self.leanings[key] = yes
            self.listener(key, yes)
