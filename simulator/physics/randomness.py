"""Random numbers for one part of the world."""

from random import Random


class RandomStream(Random):
    """A seeded stream of random numbers for one `part` of the world.

    Each part has its own, so that what one draws never changes another's errors.
    """

    def __init__(self, seed: int, part: str) -> None:
        super().__init__(f"{seed} {part}")

    def error(self, spread: float) -> float:
        """Draw a number uniformly within ± `spread`."""
        return self.uniform(-spread, spread)
