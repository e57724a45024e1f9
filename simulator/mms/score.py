"""mms's statistics. Distances are in half steps, and a lower score is better."""

from dataclasses import dataclass, replace

from hal.mms import effective_distance

_RESET_PENALTY = 15
_UNSOLVED = 2000


@dataclass
class _Tally:
    distance: float = 0
    effective_distance: float = 0
    turns: float = 0

    @property
    def cost(self) -> float:
        return self.turns + self.effective_distance


class Score:
    def __init__(self) -> None:
        self._total, self._current = _Tally(), _Tally()
        self._best: _Tally | None = None
        self._running, self._penalty = False, 0

    @property
    def solved(self) -> bool:
        return self._best is not None

    def stats(self) -> dict[str, float]:
        """By mms's names."""
        best = self._best
        tallies = {"total": self._total, "current-run": self._current, "best-run": best or _Tally(-1, -1, -1)}
        stats = {
            f"{name}-{key}".replace("_", "-"): value
            for name in tallies
            for key, value in vars(tallies[name]).items()
        }
        return stats | {"score": round(best.cost + 0.1 * self._total.cost, 6) if best else _UNSOLVED}

    def turn(self) -> None:
        self._total.turns += 1
        self._current.turns += self._running

    def set_off(self, half_steps: int, from_start: bool) -> None:
        if from_start:
            self._running, self._current = True, _Tally(effective_distance=self._penalty)
            self._total.effective_distance += self._penalty
            self._penalty = 0
        for tally in (self._total, self._current)[: 1 + self._running]:
            tally.distance += half_steps
            tally.effective_distance += effective_distance(half_steps)

    def stop(self, in_goal: bool, in_start: bool) -> None:
        if in_goal and self._running and (not self._best or self._current.cost < self._best.cost):
            self._best = replace(self._current)
        self._running &= not (in_goal or in_start)

    def reset(self) -> None:
        self._running, self._penalty = False, _RESET_PENALTY
