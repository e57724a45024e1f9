"""Solutions as people write them: classes, stand-ins for the mouse, demonstrations, and directions."""

from textwrap import dedent, indent

import pytest

from hal import load_robot
from micromouse.run.search import run_solver
from micromouse.run.setting import Level, Setting
from micromouse.solvers.referee import Referee
from micromouse.solvers.solver import Allowance, SolverError, read_solver
from simulator import Maze
from tests.helpers import EXAMPLES

# Two loops beside the start, and a spur that holds the cheese.
LOOPS = Maze.from_rows(
    [
        [{"right", "down"}, {"left", "down"}, {"down"}],
        [{"up", "right", "down"}, {"up", "left", "right"}, {"left", "up"}],
        [{"up", "right"}, {"left", "right"}, {"left"}],
    ],
    start=(1, 1),
    cheese=(2, 0),
)
ROBOT = load_robot("pi-zero")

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


@pytest.fixture
def verdicts(tmp_path):
    """Give what is wrong with a search in the maze, with its cheese and without. Nothing may be printed."""

    def judge(text, entry="", **other_files):
        (mine := tmp_path / "mine.py").write_text(STEPS + WALK + dedent(text))
        for name, other in other_files.items():
            (tmp_path / f"{name}.py").write_text(other)
        problems = []
        try:
            with Referee(read_solver(f"{mine}{entry}"), Allowance(), seed=0, show=None) as referee:
                for maze in (LOOPS, LOOPS.without_cheese()):
                    if problems:
                        referee.load()
                    run = run_solver(Setting(ROBOT, maze, Level.GRID), referee)
                    problems.append(run.problem)
                    if run.fault:
                        break
        except SolverError as error:
            return str(error)
        return " / ".join(filter(None, problems)) or referee.printed_at or "right"

    return judge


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


DEMONSTRATION = """
import a_library_that_is_missing, sys, unittest
print("Trying it out")
size = int(input("Size? "))
seen.add((0, 0))
result = {search}
seen.update([(0, 1), (-1, 0)])
assert result, "no cheese"
def main():
    print({search})
    open("report.txt", "w")
main()
class Test(unittest.TestCase):
    def test_it(self): self.assertTrue({search})
if __name__ == "__main__":
    unittest.main()
while True: pass
sys.exit(1)
"""


@pytest.mark.parametrize(
    ("form", "search"),
    [
        (USUAL, "Mouse(['.C'], 0, 0).find()"),
        (GLOBALS, "find()"),
        ("seen = set()\ndef find(mouse): return walk(mouse.hasCheese, mouse.move, seen)", "find(None)"),
    ],
    ids=["class", "globals", "function"],
)
def test_a_demonstration_is_not_run(verdicts, form, search):
    assert verdicts(form + DEMONSTRATION.format(search=search)) == "right"


def test_stand_ins_and_demonstrations_in_the_files_beside_it(verdicts):
    world = STEPS + a_class(CONSTRUCTOR, OWN_MAZE) + "m = Mouse(input(), 0, 0)\nprint(m.move('up'))\n"
    assert verdicts("from world import Mouse" + a_class(FIND, name="Mine(Mouse)"), world=world) == "right"
    api = "def move(side): pass\ndef hasCheese(): pass\nprint(move('up'))"
    mine = "from .api import move as go, hasCheese\ndef find(): return walk(lambda: hasCheese(), go, set())"
    assert verdicts(mine, api=api) == "right"
    assert verdicts("from search import Mouse", ":Mouse", search=STEPS + WALK + USUAL) == "right"


def test_a_stand_in_that_is_run_for_its_position_does_not_move_our_mouse(verdicts):
    counting = (
        "def move(self, side):\n    self.x += 1\n    return super().move(side)\ndef hasCheese(self): ..."
    )
    assert verdicts(a_class(CONSTRUCTOR, OWN_MAZE) + a_class(counting, FIND, name="Mine(Mouse)")) == "right"


def test_two_searches_must_be_told_apart(verdicts):
    both = USUAL + a_class("def find(self): return self.hasCheese() or self.move('up')", name="Hasty(Mouse)")
    assert verdicts(both).endswith("searches: Mouse.find, Hasty.find. Name one, as in FILE.py:Mouse.find.")
    assert verdicts(both, ":Mouse") == "right"
    assert "there is no cheese in (1, 2)" in verdicts(both, ":Hasty")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (searching("range(self.steps)", SNIFFING), "uses self.steps, which its own move keeps up to date"),
        (searching("try: self.steps or 1\n    except: pass", SNIFFING), "uses self.steps, which its own"),
        (searching("self.steps or 1", SNIFFING).replace(".steps", ".__n"), "uses self.__n, which its own"),
        (
            searching("self.steps or 1", SNIFFING.replace("+= 1", "= True")).replace("y, 0", "y, False"),
            "uses self.steps, which its own move",
        ),
        (searching("range(self.size)"), "it uses self.size, which"),
        (
            searching("len(self.maze)").replace("= maze, x", "= ['.C'], x"),
            "self.maze, which is part of its own",
        ),
        (
            USUAL.replace("set()", "[[False] * 9 for row in maze]"),
            "self.seen, which comes from the parameter maze of Mouse, for which there is no value",
        ),
        (USUAL.replace("return walk(", "return self.x - 1 >= 0 and walk("), "to look for the maze's edge"),
        (USUAL.replace("set()", "sett()"), "NameError: name 'sett' is not defined"),
        (USUAL.replace("self.move,", "move,"), "NameError: name 'move' is not defined"),
        (
            GLOBALS.replace("return False\ndef has", "global at; at += 1\nat = 0\ndef has").replace(
                "move, seen", "lambda side: move(side) and at > 0, seen"
            ),
            "it uses at, which its own move keeps up to date",
        ),
        (
            a_class(STUBS, "def can(self, side): pass\nseen = set()", FIND.replace("self.move", "self.can")),
            "it uses can, which is empty",
        ),
        (USUAL.replace("self.move,", "lambda side: self.move(side, 0, 0),"), "move more than a direction"),
        (USUAL.replace("self.hasCheese,", "lambda: self.hasCheese(0, 0),"), "gives hasCheese an argument"),
        (a_class("def find(self): return True"), "Mouse.find has answered without a call of our mouse"),
        (
            GLOBALS.replace("seen = set()", "") + "if __name__ == '__main__':\n    seen = set()",
            "It is set from line 19 on, in the file's demonstration, which is not run",
        ),
        (
            "def find(m): return walk(m.hasCheese, lambda s: m.move(s) or m.move(BACK[s]) and 0, set())\n"
            "BACK = dict(zip(STEPS, ['down', 'left', 'up', 'right']))",
            "It seems to step back after a refused move, but a wall leaves the mouse where it is",
        ),
    ],
    ids=lambda value: value[:40] if "\n" not in value else "",
)
def test_a_search_that_cannot_be_judged_is_told_why(verdicts, text, message):
    assert message in verdicts(text)


def with_sides(sides, top=""):
    return f"from enum import *\n{top}\ndef find(m): return walk(m.hasCheese, m.move, set(), sides={sides})"


@pytest.mark.parametrize(
    ("sides", "top"),
    [
        ("['UP', 'Right', 'south', ' WEST']", ""),
        ("'NESW'", ""),
        ("list(Way)", "Way = IntEnum('Way', 'NORTH EAST SOUTH WEST')"),
        ("list(Way)", "Way = Enum('Way', dict(UP=(0, 1), RIGHT=(1, 0), DOWN=(0, -1), LEFT=(-1, 0)))"),
        ("[way.value for way in Way]", "Way = Enum('Way', 'up right down left')"),
        ("[Way.UP, Way.RIGHT, Way.DOWN, Way.LEFT]", "class Way: LEFT, RIGHT, UP, DOWN = range(4)"),
        ("[Direction.up, Direction.RIGHT, Direction.Down, Direction.left]", ""),
        ("[(-1, 0), (0, 1), [1, 0], (0, -1)]", ""),
    ],
)
def test_a_direction_goes_the_way_that_it_says(cli, tmp_path, sides, top):
    """The maze is a spiral, so only up, right, down and left in turn lead to the cheese."""
    (maze := tmp_path / "maze.txt").write_text(
        "o---o---o\n|       |\no   o   o\n| S |   |\no---o   o\n| G     |\no---o---o"
    )
    route = "all(m.move(sides[turn]) for turn in (0, 1, 2, 2, 3))"
    (mine := tmp_path / "mine.py").write_text(
        f"from enum import *\n{top}\ndef find(m):\n    sides = {sides}\n    return {route}"
    )
    result = cli("find", maze, "--sim", "grid", "--solver", mine, "--json")
    assert (result.json["correct"], result.json["cell"]) == (True, [0, 0])


def test_steps_may_be_meant_as_x_and_y(verdicts):
    assert verdicts(with_sides("list(STEPS.values())")) == "right"


def test_the_walls_understand_every_direction(cli, solver):
    mine = solver("walls = mouse.walls()", "print('north' in walls, 'WEST' in walls, {'UP', 'S'} - walls)")
    assert cli("find", "practice", "--sim", "grid", "--solver", mine).out == "False True {'UP'}\n"


@pytest.mark.parametrize(
    ("sides", "message"),
    [
        ("range(4)", "direction 0 is ambiguous, since people number the four differently. Map your numbers"),
        ("list(Enum('Way', 'A B C D'))", "the direction <Way.A: 1> is ambiguous"),
        ("['up', (1, 0), 'down', (-1, 0)]", "as steps and as words, which is ambiguous"),
        ("'wdsa'", "as the letters N, E, S and W and as the letters U, R, D and L, which is ambiguous"),
    ],
)
def test_an_ambiguous_direction_is_refused(verdicts, sides, message):
    assert message in verdicts(with_sides(sides))
