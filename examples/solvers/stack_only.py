"""A backtracker that keeps only a stack of its moves.

In a maze without loops that is enough. With a loop it comes round to a cell that it cannot recognise, takes
the same turning again, and so on for ever.
"""

BACK = {"up": "down", "right": "left", "down": "up", "left": "right"}


def find(mouse):
    stack = [(None, list(BACK))]  # for each cell of the way: the side back, and the sides still to try
    while not mouse.hasCheese():
        back, untried = stack[-1]
        if untried:
            side = untried.pop(0)
            if side != back and mouse.move(side):
                stack.append((BACK[side], list(BACK)))
        elif back:
            mouse.move(back)
            stack.pop()
        else:
            return False
    return True
