"""Pieces of source, from which the tests put together solutions as people write them."""

from textwrap import dedent, indent

STEPS = 'STEPS = {"up": (0, 1), "right": (1, 0), "down": (0, -1), "left": (-1, 0)}\n'
WALK = """
def walk(ask, go, seen, x=0, y=0, sides=("up", "right", "down", "left")):
    if ask():
        return True
    seen.add((x, y))
    for index, (dx, dy) in enumerate([(0, 1), (1, 0), (0, -1), (-1, 0)]):
        if (x + dx, y + dy) not in seen and go(sides[index]):
            if walk(ask, go, seen, x + dx, y + dy, sides):
                return True
            go(sides[index - 2])
    return False
"""
OWN_MAZE = """
def move(self, direction):
    dx, dy = STEPS[direction]
    if not (0 <= self.x + dx < self.size and 0 <= self.y + dy < self.size):
        return False
    self.x, self.y = self.x + dx, self.y + dy
    self.steps += 1
    return True

def hasCheese(self):
    return self.maze[self.y][self.x] == "C"
"""
CONSTRUCTOR = """
def __init__(self, maze, x, y):
    self.maze, self.x, self.y, self.steps = maze, x, y, 0
    self.size = len(maze)
    self.seen = set()
"""
FIND = "def find(self):\n    return walk(self.hasCheese, self.move, self.seen)\n"
STUBS = "def move(self, direction): pass\ndef hasCheese(self): ...\n"


def a_class(*members, name="Mouse"):
    return f"\nclass {name}:\n" + "\n".join(indent(dedent(member), "    ") for member in members) + "\n"


def searching(line, stand_ins=OWN_MAZE):
    """Write a class with its own maze, whose search evaluates this line after each move."""
    go = f"def go(self, side):\n    moved = self.move(side)\n    {line}\n    return moved"
    return a_class(CONSTRUCTOR, stand_ins, go, FIND.replace("self.move", "self.go"))


BY_OWN_POSITION = """
def find(self):
    if self.hasCheese():
        return True
    self.seen.add((self.x, self.y))
    for index, (side, (dx, dy)) in enumerate(STEPS.items()):
        if (self.x + dx, self.y + dy) not in self.seen and self.move(side):
            if self.find():
                return True
            self.move(list(STEPS)[index - 2])
    return False
"""
SNIFFING = OWN_MAZE.replace("self.steps += 1", "if self.maze[self.y][self.x] == 'C': self.steps += 1")
USUAL = a_class(CONSTRUCTOR, OWN_MAZE, FIND)
GLOBALS = """
seen = set()
def move(direction): return False
def has_cheese(): return False
def find():
    return walk(has_cheese, move, seen)
"""
GLOBAL_MAZE = """
MAZE = ["..", ".C"]
at = [0, 0]
def move(side):
    x, y = at[0] + STEPS[side][0], at[1] + STEPS[side][1]
    if min(x, y) < 0 or y >= len(MAZE) or x >= len(MAZE[0]):
        return False
    at[0], at[1] = x, y
    return True
def hasCheese(): return MAZE[at[1]][at[0]] == "C"
"""
BY_GLOBAL_POSITION = "seen = set()" + (
    BY_OWN_POSITION.replace("self.x", "at[0]")
    .replace("self.y", "at[1]")
    .replace("self.", "")
    .replace("self", "")
)
