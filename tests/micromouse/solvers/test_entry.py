"""Which function of a solver's file is run, and with which arguments."""

import pytest

from tests.micromouse.solvers.pieces import (
    GLOBAL_MAZE,
    USUAL,
    a_class,
)


def test_two_searches_must_be_told_apart(verdicts):
    both = USUAL + a_class("def find(self): return self.hasCheese() or self.move('up')", name="Hasty(Mouse)")
    assert verdicts(both).endswith("searches: Mouse.find, Hasty.find. Name one, as in FILE.py:Mouse.find.")
    assert verdicts(both, ":Mouse") == "right"
    assert "there is no cheese in (1, 2)" in verdicts(both, ":Hasty")


@pytest.mark.parametrize(
    "outer",
    [
        "def solve(grid):\n    Mouse(grid, 0, 0).find()\n    return True",
        "def solve():\n    print(Mouse(['.C'], 0, 0).find())\n    return True",
        "def reachable(grid): return Mouse(grid, 0, 0).find() is not None",
        "def solve(grid):\n    found = Mouse(grid, 0, 0).find()\n    if found: return found\n    return True",
        "def solve(grid):\n    found = Mouse(grid, 0, 0).find()\n    found = True\n    return found",
        "def solve(grid):\n    Mouse(grid, 0, 0).find()\n    return 1",
        "def main():\n    Mouse(['.C'], 0, 0).find()\n    return True\nprint(main())",
        "    def answer(self): return self.find() or True",
    ],
)
def test_a_caller_that_spoils_the_answer_is_graded(verdicts, outer):
    assert verdicts(USUAL + outer) == "it answers True, but no cheese can be reached"
    assert verdicts(USUAL + outer, ":Mouse.find") == "right"


@pytest.mark.parametrize(
    "outer",
    [
        "def solve(grid):\n    if not grid: return False\n    return Mouse(grid, 0, 0).find()",
        "def solve(grid):\n    it = Mouse(grid, 0, 0)\n    it.find()\n    return it.hasCheese()",
        "def count_steps(grid):\n    it = Mouse(grid, 0, 0)\n    it.find()\n    return it.steps",
        "def main():\n    print(Mouse(['.C'], 0, 0).find())\n    return 0",
        "def show(grid):\n    print(Mouse(grid, 0, 0).find())\n    return True",
        "def works(grid):\n    assert Mouse(grid, 0, 0).find()\n    return True",
        "def solve(grid): print(Mouse(grid, 0, 0).find())\nsolve(['.C'])",
        "def solve(g):\n    print(len(g))\n    if Mouse(g, 0, 0).find(): return True\n    return False",
        "def solve_all(grids):\n    for grid in grids: Mouse(grid, 0, 0).find()\n    return True",
        "def test_find(): return not Mouse(['.'], 0, 0).find()",
    ],
)
def test_a_caller_that_shows_tests_or_passes_on_the_answer_does_no_harm(verdicts, outer):
    assert verdicts(USUAL + outer) == "right"


def test_a_caller_that_forgets_to_return_the_answer_is_graded(verdicts):
    assert "solve returned None" in verdicts(USUAL + "def solve(g): Mouse(g, 0, 0).find()\nprint(solve([]))")


@pytest.mark.parametrize("inner", ["explore", "find"])
def test_a_search_that_sets_a_flag_is_run_by_the_caller_that_returns_it(verdicts, inner):
    flag = f"def {inner}():\n    global found\n    found = walk(hasCheese, move, set())\n"
    assert (
        verdicts(GLOBAL_MAZE + flag + f"def main():\n    {inner}()\n    return found\nprint(main())")
        == "right"
    )


@pytest.mark.parametrize(
    "start", ["dfs(0, 0, set())", "dfs(0, 0, been={(0, 0)})", "visited = set()\nprint(dfs(0, 0, visited))"]
)
def test_a_search_is_started_with_the_blank_values_that_its_author_passes(verdicts, start):
    search = "def dfs(x, y, been): return walk(hasCheese, move, been, x, y)\n"
    assert verdicts(GLOBAL_MAZE + search + start) == "right"


def test_a_parameter_without_a_value_is_told_its_cure_first(verdicts):
    search = "def dfs(been): return walk(hasCheese, move, been)\ndfs({(5, 5)})"
    assert "been of dfs, for which there is no value. Give it a default." in verdicts(GLOBAL_MAZE + search)
