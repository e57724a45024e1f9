"""The example solvers, and the tutorial that uses them."""

import re
import runpy
import shlex
import shutil
from contextlib import chdir

from hypothesis import given, settings

from simulator import GridMouse
from tests.helpers import EXAMPLES, ROOT, mazes

SOLVERS = EXAMPLES / "solvers"
TUTORIAL = (ROOT / "docs" / "your-own-search.md").read_text(encoding="utf-8")


@given(mazes())
@settings(max_examples=40)
def test_the_flood_fill_is_always_right_and_the_wall_follower_always_ends(maze):
    reachable = maze.shortest_moves() is not None
    for name in ("flood_fill", "wall_follower"):
        found = runpy.run_path(str(SOLVERS / f"{name}.py"))["find"](mouse := GridMouse(maze))
        assert mouse.hasCheese() if found else mouse.cell == maze.start
        assert found == reachable or name == "wall_follower"


def test_the_tutorial(cli, tmp_path):
    """Each of its simulations ends as the comment on its line says."""
    shutil.copytree(SOLVERS, tmp_path / "examples" / "solvers")
    (tmp_path / "mine.py").write_text(re.search(r"```python\n(.*?)```", TUTORIAL, re.DOTALL)[1])
    commands = re.findall(r"^micromouse (find .*--sim grid.*?) +# (.*)", TUTORIAL, re.MULTILINE)
    assert len(commands) >= 5
    with chdir(tmp_path):
        for command, outcome in commands:
            _, out, err = cli(*shlex.split(command))
            assert outcome in out + err
