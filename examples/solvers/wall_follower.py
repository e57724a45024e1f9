"""Keep your right hand on the wall.

It needs no map. But it only ever sees the cells along one wall, so it misses cheese that lies on an island,
as a contest's does.
"""

SIDES = ["up", "right", "down", "left"]  # clockwise
STEPS = {"up": (0, 1), "right": (1, 0), "down": (0, -1), "left": (-1, 0)}


def find(mouse):
    x, y, heading = 0, 0, 0
    ways_out = set()  # by which it has left the start
    while not mouse.hasCheese():
        walls = mouse.walls()
        if len(walls) == 4:
            return False
        heading = (heading + 1) % 4  # try the right first, then ahead, the left and back
        while SIDES[heading] in walls:
            heading = (heading - 1) % 4
        if (x, y) == (0, 0):
            if heading in ways_out:  # from here on it would do the same again
                return False
            ways_out.add(heading)
        mouse.move(SIDES[heading])
        dx, dy = STEPS[SIDES[heading]]
        x, y = x + dx, y + dy
    return True
