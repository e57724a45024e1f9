"""Solutions as people write them, with classes and stand-ins for the mouse."""

import pytest

from tests.helpers import EXAMPLES
from tests.micromouse.solvers.pieces import (
    BY_GLOBAL_POSITION,
    BY_OWN_POSITION,
    CONSTRUCTOR,
    FIND,
    GLOBAL_MAZE,
    GLOBALS,
    OWN_MAZE,
    STEPS,
    STUBS,
    USUAL,
    a_class,
    searching,
)


def refusing(test):
    """Write stand-ins whose `move` refuses a step if this test holds."""
    return OWN_MAZE.replace("not (0 <= self.x + dx < self.size and 0 <= self.y + dy < self.size)", test)


FORMS = {
    "a class with its own maze": USUAL,
    "a position that its own move keeps": a_class(CONSTRUCTOR, OWN_MAZE, BY_OWN_POSITION),
    "a position that its own move keeps, with rows counted down": a_class(
        CONSTRUCTOR,
        OWN_MAZE.replace("self.y + dy", "self.y - dy"),
        BY_OWN_POSITION.replace("self.y + dy", "self.y - dy"),
    ),
    "a global position, and a maze from a file": """
        MAZE = open("none.txt").read()
        at, seen = (0, 0), set()
        ROWS = {"up": -1, "right": 0, "down": 1, "left": 0}
        def move(side):
            global at
            row, column = at[0] + ROWS[side], at[1] + STEPS[side][0]
            if row < 0 or row >= len(MAZE) or MAZE[row][column] == "#":
                return False
            at = row, column
            print("Now in", at)
            return True
        def hasCheese(): return MAZE[at[0]][at[1]] == "C"
        def find():
            if at in seen:
                return False
            seen.add(at)
            sides = list(STEPS)
            def try_side(i): return move(sides[i]) and (find() or not move(sides[i - 2]))
            return hasCheese() or any(map(try_side, range(4)))
        """,
    "a decorated method": "def timed(f): return lambda *given: f(*given)\n"
    + a_class(CONSTRUCTOR, OWN_MAZE, "@timed\n" + FIND),
    "stubs, snake case and get_cheese": a_class(
        STUBS.replace("hasCheese", "has_cheese"),
        "def get_cheese(self): return walk(self.has_cheese, self.move, set())",
    ),
    "calls that are taken as given": a_class("def run(self): return walk(self.hasCheese, self.move, set())"),
    "only hasCheese taken as given": a_class("seen = set()", "def move(self, side): pass", FIND),
    "abstract methods": "from abc import *"
    + a_class(STUBS.replace("def", "@abstractmethod\ndef"), "seen = set()", FIND, name="Mouse(ABC)"),
    "a dataclass": "from dataclasses import *\n@dataclass"
    + a_class("maze: list\nx: int\ny: int\nseen: set = field(default_factory=set)", OWN_MAZE, FIND),
    "a base class with the maze": a_class(CONSTRUCTOR, OWN_MAZE) + a_class(FIND, name="Clever(Mouse)"),
    "a subclass with the maze": a_class(STUBS, "seen = set()", FIND)
    + a_class(CONSTRUCTOR, OWN_MAZE, name="Trial(Mouse)"),
    "a Solution that is given a mouse": a_class(CONSTRUCTOR, OWN_MAZE)
    + a_class("def solve(self, m: Given): return walk(m.has_cheese, m.move, set())", name="Solution"),
    "a constructor that is given a mouse": a_class(
        "def __init__(self, api, limit=9): self.it, self.first = api, api.hasCheese()",
        "def find(self): return walk(self.it.hasCheese, self.it.move, set())",
    ),
    "a wrapper that keeps its place": a_class(
        "def __init__(self, mouse): self.mouse, self.seen, self.steps = mouse, set(), 0",
        "def move(self, side):\n    self.steps += 1\n    return self.mouse.move(side)",
        "def hasCheese(self): return self.mouse.hasCheese()",
        "def find(self): return walk(self.hasCheese, self.move, self.seen) and self.steps > 0",
    ),
    "a solver that makes its own mouse": a_class(CONSTRUCTOR, OWN_MAZE)
    + a_class(
        "def __init__(self, grid): self.mouse = Mouse(grid, 0, 0)",
        "def find(self): return walk(self.mouse.hasCheese, self.mouse.move, set())",
        name="Solver",
    ),
    "a global mouse": a_class(CONSTRUCTOR, OWN_MAZE)
    + "def find(): return walk(mouse.hasCheese, mouse.move, set())\nmouse = Mouse(['C'], 0, 0)",
    "global stubs": GLOBALS,
    "globals that are taken as given": "def find(): return walk(hasCheese, move, set())",
    "the two calls as arguments": "def find(move, hasCheese): return walk(lambda: hasCheese(), move, set())",
    "a find that is a helper": """
        def find(mouse, seen): return walk(mouse.hasCheese, mouse.move, seen)
        def start(mouse): return find(mouse, set())
        """,
    "a model of its own beside find(mouse)": a_class(CONSTRUCTOR, OWN_MAZE)
    + "def go(it): return walk(it.hasCheese, it.move, set())\n"
    + "def find(m, robot='any'): return Mouse(['C'], 0, 0).hasCheese() and go(m)",
    "a function that makes its own mouse": a_class(CONSTRUCTOR, OWN_MAZE)
    + "def find(grid):\n    it = Mouse(grid, 0, 0)\n    return walk(it.hasCheese, it.move, set())",
    "a cached find": "import functools\n@functools.cache\n"
    "def find(m): return walk(m.hasCheese, m.move, set())",
    "a find that a factory makes": """
        def make():
            def search(m): return walk(m.hasCheese, m.move, set())
            return search
        find = make()
        """,
    "a decorator that adds an argument": """
        def fresh(function): return lambda *given: function(*given, set())
        @fresh
        def find(m, seen): return walk(m.hasCheese, m.move, seen)
        """,
    "set-up below the search": """
        def find(mouse): return walk(mouse.hasCheese, mouse.move, set(), sides=SIDES)
        def add(side): SIDES.append(side)
        SIDES = ["up"]
        for side in ("right", "down"):
            SIDES += [side]
        add("left")
        """,
    "set-up that changes a table by another name": """
        def find(mouse): return walk(mouse.hasCheese, mouse.move, set(), sides=SETTINGS["sides"])
        SETTINGS = {"sides": []}
        sides = SETTINGS["sides"]
        sides.extend(STEPS)
        """,
    "set-up by a decorator, above a demonstration": """
        def find(mouse): return walk(mouse.hasCheese, mouse.move, set(), sides=SIDES)
        SIDES = ["up", "right", "down"]
        def add(function): SIDES.append(function.__name__)
        @add
        def left(): pass
        find(None)
        """,
    "tests at the bottom": "def find(m): return walk(m.hasCheese, m.move, set())\n"
    "import unittest\nunittest.main()",
    "a constructor that checks and scans its maze": a_class(
        """
        def __init__(self, maze):
            if not isinstance(maze, list) or not maze:
                raise ValueError
            self.maze = [list(row) for row in maze]
            self.size, self.seen = len(maze), set()
            self.place(maze)

        def place(self, maze):
            for y, row in enumerate(maze):
                if "S" in row:
                    self.x, self.y = row.index("S"), y
            self.sides = list(STEPS)
        """,
        OWN_MAZE,
        "def find(self): return walk(self.hasCheese, self.move, self.seen, self.x, self.y, self.sides)",
    ),
    "a stand-in's state that decides nothing": searching("self.note = f'{self.x:3} {self.steps + 1}'"),
    "a global list as its position": GLOBAL_MAZE + BY_GLOBAL_POSITION,
    "a position that it knows by another name": GLOBAL_MAZE
    + "me = at\n"
    + BY_GLOBAL_POSITION.replace("at[", "me["),
    "a move that looks its cell up in a set": a_class(
        CONSTRUCTOR, refusing("self.maze[self.y + dy][self.x + dx] in {'#', 'X'}"), BY_OWN_POSITION
    ),
    "a move that looks its row up in a range": a_class(
        CONSTRUCTOR, refusing("self.y + dy not in range(self.size)"), BY_OWN_POSITION
    ),
    "a move that looks its place up in a set": a_class(
        CONSTRUCTOR, refusing("(self.x + dx, self.y + dy) not in {(0, 0), (0, 1)}"), BY_OWN_POSITION
    ),
    "a named tuple as its position": "from collections import namedtuple\nAt = namedtuple('At', 'x y')"
    + a_class(
        "def __init__(self, maze): self.maze, self.at, self.seen = maze, At(0, 0), set()",
        """
        def move(self, side):
            at = At(self.at.x + STEPS[side][0], self.at.y + STEPS[side][1])
            if at in self.maze:
                self.at = at
            return at == self.at
        def hasCheese(self): return self.maze[self.at] == "C"
        """,
        BY_OWN_POSITION.replace("self.x", "self.at.x").replace("self.y", "self.at.y"),
    ),
    "a function that reads the position of the mouse that it is given": a_class(CONSTRUCTOR, OWN_MAZE)
    + BY_OWN_POSITION.replace("self.find()", "look(it)").replace("find", "look").replace("self", "it")
    + "print(look(Mouse(['C'], 0, 0)))",
    "a class that reads the position of the mouse that it is given": a_class(CONSTRUCTOR, OWN_MAZE)
    + a_class(
        "def __init__(self, maze): self.maze, self.seen = maze, {(maze.x, maze.y)}",
        BY_OWN_POSITION.replace("self.", "self.maze.").replace("maze.find", "find").replace("maze.s", "s"),
        name="Solver",
    ),
    "a position that is set to where the mouse already is": a_class(
        CONSTRUCTOR,
        OWN_MAZE,
        BY_OWN_POSITION.replace("self.seen.add(", "self.seen.add(here := ").replace(
            "index - 2])", "index - 2]); self.x, self.y = here"
        ),
    ),
    "a counter that the search sets back": searching("self.steps = 0"),
    "a comparison of its position that is no test for the edge": searching("self.west = self.x < 0"),
    "a global mouse that is given the global maze": "maze = ['.C']"
    + a_class(CONSTRUCTOR, OWN_MAZE)
    + "it = Mouse(maze, 0, 0)\ndef find(): return walk(it.hasCheese, it.move, it.seen)",
    "a maze that is read above the class": "with open('none.txt') as file:\n    MAZE = file.read()" + USUAL,
}


@pytest.mark.parametrize("form", FORMS)
def test_a_right_search_is_right_in_any_form(verdicts, form):
    assert verdicts(FORMS[form]) == "right"


@pytest.mark.parametrize("form", ["a class with its own maze", "global stubs"])
def test_a_wrong_search_is_wrong_in_any_form(verdicts, form):
    never_goes_down = FORMS[form].replace("seen)", "seen | {(x, -1) for x in (-1, 0, 1)})")
    assert verdicts(never_goes_down) == "it answers False, but the cheese can be reached"


def test_the_example_runs_from_the_command_line(cli):
    mine = EXAMPLES / "solvers" / "mouse_maze.py"
    for name in (mine, f"{mine}:MouseMaze", f"{mine}:MouseMaze.find"):
        result = cli("find", "practice", "--sim", "grid", "--solver", name, "--json")
        assert (result.json["correct"], result.err) == (True, "")


def test_a_stand_in_that_is_run_for_its_position_does_not_move_our_mouse(verdicts):
    counting = (
        "def move(self, side):\n    self.x += 1\n    return super().move(side)\ndef hasCheese(self): ..."
    )
    assert verdicts(a_class(CONSTRUCTOR, OWN_MAZE) + a_class(counting, FIND, name="Mine(Mouse)")) == "right"


def test_a_position_that_is_imported_is_kept_up(verdicts):
    mine = "from api import at, hasCheese, move\n" + BY_GLOBAL_POSITION
    assert verdicts(mine, api=STEPS + GLOBAL_MAZE) == "right"
