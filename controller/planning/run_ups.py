"""What a search for corridors remembers of the way so far, and the costs that depend on it.

How long a line takes through a cell depends mostly on the turns in the cells round it. So the cost of a turn,
or of going straight on, goes by its *run-up*: the last two turns, or the length of the straight so far.
"""

from collections.abc import Mapping
from itertools import product

from controller.planning.corridor import LEFT, RIGHT, STRAIGHT

RunUp = tuple[int, ...]
CostTable = Mapping[tuple[RunUp, int], float]
"""The seconds that each turn adds to a run, after each run-up. `racing_line.costs` measures them."""

_LONGEST_STRAIGHT = 5  # cells that are told apart

RUN_UPS: list[RunUp] = [
    *(pair for pair in product((STRAIGHT, LEFT, RIGHT), repeat=2) if any(pair)),
    *((STRAIGHT,) * cells for cells in range(2, _LONGEST_STRAIGHT + 1)),
]
STANDING: RunUp = STRAIGHT, STRAIGHT
"""The run-up that stands in for a standing start."""


def run_up_after(run_up: RunUp, turn: int) -> RunUp:
    """Find the run-up with which a cell is left, if it is entered with this one."""
    if turn == STRAIGHT and not any(run_up):
        return (*run_up, turn)[:_LONGEST_STRAIGHT]
    return run_up[-1], turn


def turns_after(run_up: RunUp) -> list[int]:
    """List the turns that may follow, straight on first. A third to one side would close a loop."""
    return [turn for turn in (STRAIGHT, LEFT, RIGHT) if turn == STRAIGHT or run_up != (turn, turn)]
