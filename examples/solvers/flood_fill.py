"""Flood the known maze from the nearest cells that are still unseen, and walk downhill.

A contest mouse floods from the goal. This one does not know where the cheese is, so every unseen cell is a
goal, and when there is none left, the start is.
"""

STEPS = {"up": (0, 1), "right": (1, 0), "down": (0, -1), "left": (-1, 0)}


def find(mouse):
    here = start = (0, 0)
    exits = {}  # for each cell that it has seen, the neighbour beyond each open side
    while True:
        if here not in exits:
            if mouse.hasCheese():
                return True
            walls = mouse.walls()
            x, y = here
            exits[here] = {side: (x + dx, y + dy) for side, (dx, dy) in STEPS.items() if side not in walls}
        unseen = {cell for ways in exits.values() for cell in ways.values()} - exits.keys()
        if not unseen and here == start:
            return False
        distance = flood(exits, unseen or {start})
        side = min(exits[here], key=lambda side: distance[exits[here][side]])
        if mouse.move(side):
            here = exits[here][side]
        else:  # a wall that the sensors had missed
            del exits[here][side]


def flood(exits, goals):
    """Count the moves from each cell to the nearest of the goals."""
    distance = dict.fromkeys(goals, 0)
    queue = list(goals)
    for x, y in queue:
        for dx, dy in STEPS.values():
            neighbour = x + dx, y + dy
            if neighbour not in distance and (x, y) in exits.get(neighbour, {}).values():
                distance[neighbour] = distance[x, y] + 1
                queue.append(neighbour)
    return distance
