"""Linear least squares for a dozen unknowns. NumPy has no wheel for every Pi."""

from collections.abc import Iterable, Sequence
from operator import mul


def solve(rows: Iterable[tuple[Sequence[float], float]]) -> list[float]:
    """The x for which each `slopes · x` comes nearest its value. ZeroDivisionError if that is not settled."""
    columns = list(zip(*((*slopes, value) for slopes, value in rows), strict=True))
    normal = [[sum(map(mul, a, b)) for b in columns] for a in columns[:-1]]
    for index in range(len(normal)):
        pivot = [value / normal[index][index] for value in normal[index]]
        normal = [[v - row[index] * p for v, p in zip(row, pivot, strict=True)] for row in normal]
        normal[index] = pivot
    return [row[-1] for row in normal]
