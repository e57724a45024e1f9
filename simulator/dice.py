"""Random numbers for one part of the world."""

from random import Random


class Dice(Random):
    """A stream of its own for each `part`, so that what one part draws never changes another's errors."""

    def __init__(self, seed: int, part: str) -> None:
        super().__init__(f"{seed} {part}")

    def error(self, spread: float) -> float:
        """A number drawn evenly within ± `spread`."""
        return self.uniform(-spread, spread)
