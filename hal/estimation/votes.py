"""Judging from several readings."""

from collections.abc import Hashable
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)

_MAJORITY = 3
_MEMORY = 8


class Votes(Generic[Key]):
    """Yes-or-no questions. A verdict takes a lead of three readings, and so does turning it round."""

    def __init__(self) -> None:
        self.verdicts: dict[Key, bool] = {}
        self._leads: dict[Key, int] = {}

    def cast(self, key: Key, yes: bool) -> None:
        lead = self._leads.get(key, 0) + (1 if yes else -1)
        if abs(lead) <= _MEMORY:
            self._leads[key] = lead
            if abs(lead) >= _MAJORITY:
                self.verdicts[key] = lead > 0

    def decide(self, key: Key, yes: bool) -> None:
        self._leads[key] = _MEMORY if yes else -_MEMORY
        self.verdicts[key] = yes

    def presume(self, key: Key, yes: bool) -> None:
        """A verdict on hearsay, unless there is one already."""
        if key not in self.verdicts:
            self._leads[key], self.verdicts[key] = _MAJORITY if yes else -_MAJORITY, yes

    def forget(self, key: Key) -> None:
        self._leads.pop(key, None)
        self.verdicts.pop(key, None)

    def is_firm(self, key: Key) -> bool:
        return abs(self._leads.get(key, 0)) == _MEMORY
