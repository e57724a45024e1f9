"""Blind depth-first search for the cheese."""

from controller.arguments import A_MOUSE, require
from hal.errors import RobotFault
from hal.model.grid import Cell, Direction
from hal.mouse import Mouse

# Straight on comes first, because a turn costs a robot time.
_CHOICES = {ahead: (ahead, *(d for d in Direction if d != ahead)) for ahead in Direction}


class MoveLimitError(RobotFault):
    """`find` used up its moves before it had an answer."""


def find(mouse: Mouse, max_moves: int | None = None) -> bool:
    """Search until `mouse` is on the cheese (True), or has tried every cell and is home again (False).

    Cells are recognised by counting steps from the start, so loops do no harm: n reachable cells
    take at most 2(n-1) moves. A maze that is not closed has no end; `max_moves` gives it one.
    """
    require(mouse, ("hasCheese",), A_MOUSE)
    here: Cell = (0, 0)
    seen = {here}
    trail: list[Direction] = []
    moves = 0
    if mouse.hasCheese():
        return True
    untried = [iter(_CHOICES[Direction.UP])]  # for the start and each cell of the trail

    def move(direction: Direction) -> bool:
        nonlocal here, moves
        if max_moves is not None and moves >= max_moves:
            raise MoveLimitError(f"No answer within {max_moves} moves. Is the maze closed all round?")
        moved = mouse.move(direction)
        if moved is None:
            raise TypeError("move() returned None. It must return True if it moved, and False for a wall.")
        if moved:
            here = direction.beyond(here)
            moves += 1
        return moved

    while True:
        for direction in untried[-1]:
            if direction.beyond(here) not in seen and move(direction):
                if mouse.hasCheese():
                    return True
                seen.add(here)
                trail.append(direction)
                untried.append(iter(_CHOICES[direction]))
                break
        else:
            if not trail:
                return False
            untried.pop()
            back = trail.pop().opposite
            if not move(back):
                raise RobotFault(
                    f"The step back ({back}) from {here}, counted from the start, was refused, though the "
                    "mouse came in that way. Check that no wall has moved, and the wall sensors."
                )
