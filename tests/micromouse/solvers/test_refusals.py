"""Searches that need what a blind mouse cannot give, and what they are told."""

import pytest

from tests.micromouse.solvers.pieces import (
    BY_GLOBAL_POSITION,
    BY_OWN_POSITION,
    CONSTRUCTOR,
    FIND,
    GLOBAL_MAZE,
    GLOBALS,
    OWN_MAZE,
    SNIFFING,
    STEPS,
    STUBS,
    USUAL,
    WALK,
    a_class,
    searching,
)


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


def line_of(words, text):
    """Find the line on which some words stand, in the file that `verdicts` writes."""
    return (STEPS + WALK + text).partition(words)[0].count("\n") + 1


BY_COUNTING = """
def search(a, b):
    if hasCheese():
        return True
    seen.add((a, b))
    for index, (side, (dx, dy)) in enumerate(STEPS.items()):
        x, y = to = a + dx, b + dy
        if EDGE and to not in seen and move(side):
            if search(*to):
                return True
            move(list(STEPS)[index - 2])
    return False
seen = set()
def find(): return search(0, 0)
"""


@pytest.mark.parametrize(
    "test",
    [
        "x >= 0 and y >= 0",
        "a + dx > -1 and b + dy > -1",
        "not (to[0] < 0 or to[1] < 0)",
        "min(x, y) >= 0",
        "y in range(9)",
        "y != -1",
        "all(0 <= value < 9 for value in to)",
        "not any(value < 0 for value in (x, y))",
        "all([value in range(9) for value in to])",
        "not (side == 'down' and y + 1 == 0 or side == 'left' and x + 1 == 0)",
    ],
)
def test_a_test_for_the_edge_is_named_however_the_position_is_counted(verdicts, test):
    text = GLOBAL_MAZE + BY_COUNTING.replace("EDGE", test)
    assert f"line {line_of(test, text)}: it uses its row or column to look for the maze's" in verdicts(text)


@pytest.mark.parametrize(
    "test",
    [
        "len(seen) > 0 and dx >= 0 and dy >= 0 and (x != 0 or y != 0)",
        "not [step for step in (dx, dy) if step < 0]",
    ],
)
def test_another_mistake_is_not_taken_for_a_test_for_the_edge(verdicts, test):
    text = GLOBAL_MAZE + BY_COUNTING.replace("EDGE", test)
    assert verdicts(text) == "it answers False, but the cheese can be reached"


def test_a_plain_find_is_judged_by_its_answer_alone(verdicts):
    text = "def find(mouse, x=0): return x > 0 and walk(mouse.hasCheese, mouse.move, set())"
    assert verdicts(text) == "it answers False, but the cheese can be reached"


@pytest.mark.parametrize(
    ("setting_up", "test", "name"),
    [
        ("HIGH = len(MAZE)", "y < HIGH", "HIGH"),
        ("HIGH = len(MAZE)\nCELLS = HIGH * HIGH", "len(seen) < CELLS", "CELLS"),
        ("table = [[True] * 2 for row in MAZE]", "table[y][x]", "table"),
        ("def blank(): return [[True] * 2 for row in MAZE]\ntable = blank()", "table[y][x]", "table"),
        ("table = []\nfor row in MAZE: table.append([True] * 2)", "table[y][x]", "table"),
    ],
)
def test_what_is_made_from_its_own_maze_is_unknown(verdicts, setting_up, test, name):
    search = setting_up + BY_COUNTING.replace("EDGE", test)
    message = f"it uses {name}, which is made from its own maze"
    assert message in verdicts(GLOBAL_MAZE + search)
    assert message in verdicts("from api import MAZE, hasCheese, move\n" + search, api=STEPS + GLOBAL_MAZE)


def test_what_a_constructor_makes_from_its_own_maze_is_unknown(verdicts):
    text = searching("self.table[self.y][self.x] or 1").replace("maze, x, y)", "maze=['.C'], x=0, y=0)")
    text = text.replace("self.size = len(maze)", "self.size, self.table = 2, [[0] * 2 for row in maze]")
    assert "it uses self.table, which is made from its own maze" in verdicts(text)


def test_an_imported_set_that_its_own_move_fills_is_unknown(verdicts):
    api = STEPS + "seen = set()" + GLOBAL_MAZE.replace("at[0], at[1] = x, y", "seen.add((x, y))")
    mine = "from api import *\ndef find(): return walk(hasCheese, move, set()) and len(seen)"
    assert "it uses seen, which its own move keeps up to date" in verdicts(mine, api=api)


@pytest.mark.parametrize(
    ("text", "step_back", "assignment"),
    [
        (a_class(CONSTRUCTOR, OWN_MAZE, BY_OWN_POSITION), "self.move(list", "self.x, self.y = here"),
        (GLOBAL_MAZE + BY_GLOBAL_POSITION, "move(list", "at[:] = here"),
    ],
    ids=["attributes", "a list"],
)
def test_a_search_that_steps_back_by_assignment_is_told_to_move(verdicts, text, step_back, assignment):
    text = text.replace("seen.add(", "seen.add(here := ").replace(
        f"{step_back}(STEPS)[index - 2])", assignment
    )
    told = f"itself, on line {line_of(assignment, text)}, but that does not move our mouse. Get everywhere"
    assert told in verdicts(text)


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("{'.': 1}[self.maze[self.y][self.x]]", "cannot run without its maze, because of line {}."),
        ("time.sleep(1)", "but it waits on line {}, and so is not run"),
    ],
)
def test_the_line_of_move_that_keeps_its_position_from_us_is_named(verdicts, line, told):
    text = "import time" + a_class(CONSTRUCTOR, OWN_MAZE.replace("self.steps += 1", line), BY_OWN_POSITION)
    assert told.format(line_of(line, text)) in verdicts(text)
