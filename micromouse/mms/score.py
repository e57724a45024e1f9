"""mms's statistics. Distances are in half steps, and a lower score is better."""

from dataclasses import dataclass, replace

from micromouse.mms.protocol import effective_distance

# As in mms.
_RESET_PENALTY = 15  # added to the effective distance of the next run
_UNSOLVED = 2000  # the score until a run reaches the goal
_TOTAL_WEIGHT = 0.1  # the share of the cost of all driving that counts, beside that of the best run


@dataclass
class _Tally:
    """The distance and the turns of one run, or of the whole game."""

    distance: float = 0
    effective_distance: float = 0
    turns: float = 0

    @property
    def cost(self) -> float:
        """What this driving adds to a score."""
        return self.turns + self.effective_distance


class Score:
    """The statistics of a game. A run lasts from leaving the start until a stop in the goal or the start."""

    def __init__(self) -> None:
        self._total = _Tally()
        self._current = _Tally()
        self._best: _Tally | None = None
        self._running = False
        self._penalty = 0
        self._void = False

    @property
    def solved(self) -> bool:
        """Whether any run has reached the goal."""
        return self._best is not None

    def stats(self) -> dict[str, float | None]:
        """Return every statistic by mms's name for it. Those of the best run are -1 until there is one."""
        best = self._best
        tallies = {"total": self._total, "current-run": self._current, "best-run": best or _Tally(-1, -1, -1)}
        stats: dict[str, float | None] = {}
        for name, tally in tallies.items():
            stats[f"{name}-distance"] = tally.distance
            stats[f"{name}-effective-distance"] = tally.effective_distance
            stats[f"{name}-turns"] = tally.turns
        score = round(best.cost + _TOTAL_WEIGHT * self._total.cost, 6) if best else _UNSOLVED
        stats["score"] = None if self._void else score
        return stats

    def void(self) -> None:
        """Leave the game without a score. Its other statistics remain."""
        self._void = True

    def turn(self) -> None:
        """Count a turn of any size."""
        for tally in self._open_tallies():
            tally.turns += 1

    def set_off(self, half_steps: int, from_start: bool) -> None:
        """Count a move. One from the start begins a run, which pays any penalty that is due."""
        if from_start:
            self._running = True
            self._current = _Tally(effective_distance=self._penalty)
            self._total.effective_distance += self._penalty
            self._penalty = 0
        for tally in self._open_tallies():
            tally.distance += half_steps
            tally.effective_distance += effective_distance(half_steps)

    def stop(self, in_goal: bool, in_start: bool) -> None:
        """Note where a move ended: the goal finishes a run, and the start abandons it."""
        if in_goal and self._running and (not self._best or self._current.cost < self._best.cost):
            self._best = replace(self._current)
        if in_goal or in_start:
            self._running = False

    def reset(self) -> None:
        """Abandon the run, and make the next one pay a penalty."""
        self._running = False
        self._penalty = _RESET_PENALTY

    def _open_tallies(self) -> list[_Tally]:
        """List the tallies that are counting. Between runs, the current run's stays as it was."""
        return [self._total, self._current] if self._running else [self._total]
