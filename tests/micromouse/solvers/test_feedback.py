"""The page of feedback for each student, and the smallest maze on it."""

import html
import re
import shlex
import shutil
from contextlib import chdir

import pytest

from hal import load_robot
from micromouse.bench import smallest
from micromouse.bench.smallest import Layout, find_smallest, layouts
from micromouse.run.setting import Setting
from micromouse.solvers.solver import Allowance, read_solver
from simulator import load_maze
from simulator.mazes.formats import drawing
from simulator.mazes.mazefile import SHIPPED
from tests.helpers import EXAMPLES

SOLVERS = EXAMPLES / "solvers"
RIGHT = (SOLVERS / "mouse_maze.py").read_text(encoding="utf-8")
NEVER_BACK = RIGHT.replace("self.move(self.back[direction])", "pass")


@pytest.fixture
def grade(cli, tmp_path, one_process, mocker):
    mocker.patch.object(smallest, "EVERY_MAZE_UP_TO", 2)
    (tmp_path / "mazes").mkdir()
    shutil.copy(SHIPPED["practice"], tmp_path / "mazes")
    options = ["--solver", tmp_path / "class", "--sim", "grid", "--feedback", tmp_path / "pages", "--json"]
    return lambda: cli("bench", "find", tmp_path / "mazes", *options)


def smallest_for(name, failed_in=None):
    return find_smallest(read_solver(str(name)), Setting(load_robot("pi-zero"), None), Allowance(), failed_in)


def block(page, name):
    return html.unescape(re.search(f'<pre id="{name}">(.*?)</pre>', page, re.DOTALL)[1])


def test_every_small_maze_is_listed_once():
    """A grid has 1, 2, 6 and 22 trees of so many cells, and one ring of four. Any cell may be the start."""
    for cells, shapes in enumerate([1, 2, 6, 22 + 1], start=1):
        mazes = [layout.maze() for layout in layouts(cells)]
        assert len(mazes) == len(set(mazes)) == shapes * cells * (cells + 1)
        assert {len(maze.distances()) for maze in mazes} == {cells}


def test_every_small_maze_is_read_back_from_its_page(tmp_path):
    for maze in (layout.maze() for cells in range(1, 5) for layout in layouts(cells)):
        (file := tmp_path / "smallest.txt").write_text(drawing.write(maze))
        read = load_maze(file)
        assert (read if maze.goals else read.without_cheese()) == maze


@pytest.mark.soak
def test_a_search_without_a_memory_first_fails_in_a_ring_of_four_cells():
    found = smallest_for(SOLVERS / "stack_only.py")
    maze = found.failure.maze
    assert (maze.width, maze.height, maze.inner_walls(), found.right_up_to) == (2, 2, 0, 3)


@pytest.mark.soak
def test_a_larger_maze_is_cut_down_until_every_passage_is_needed(mocker):
    mocker.patch.object(smallest, "EVERY_MAZE_UP_TO", 1)
    found = smallest_for(SOLVERS / "wall_follower.py", load_maze("small"))
    layout = Layout.of(found.failure.maze)
    assert (len(layout.cells), len(layout.passages), layout.cheese) == (9, 9, {(1, 1)})  # a ring and a spur
    assert found.finished


def test_the_looking_ends_when_its_time_is_up(mocker):
    mocker.patch.object(smallest, "SECONDS", -1)
    found = smallest_for(SOLVERS / "stack_only.py")
    assert (found.failure, found.right_up_to, found.finished) == (None, 0, False)


def test_what_one_search_leaves_in_the_process_is_not_held_against_the_next(tmp_path, mocker):
    mocker.patch.object(smallest, "EVERY_MAZE_UP_TO", 1)
    (mine := tmp_path / "mine.py").write_text(
        "import os\ndef find(mouse): return os.environ.setdefault('A', str(mouse.hasCheese())) == 'True'"
    )
    found = smallest_for(mine)
    assert (found.failure, found.right_up_to) == (None, 1)


def test_each_student_gets_a_row_and_a_page_of_their_own(grade, cli, hand_in, tmp_path):
    zoe = hand_in("Zoë O'Neil", {"my work/maze search.py": NEVER_BACK, "test_it.py": "import pytest"})
    hand_in("Bartholomew", {"notes.txt": ""})
    hand_in("Quentin", {"mine.py": "def find(mouse): raise ValueError('<script>$x</script>')"})
    hand_in(".", {"quentin.py": RIGHT})
    result = grade()
    rights = {
        each["solver"].removeprefix(str(zoe.parent))[1:]: each["right"] for each in result.json["solvers"][1:]
    }
    assert (result.status, rights.pop("Zoë O'Neil") < 2) == (1, True)
    assert rights == {"Bartholomew": 0, "Quentin": 0, "quentin.py": 2}

    pages = {path.stem: path.read_text(encoding="utf-8") for path in (tmp_path / "pages").iterdir()}
    assert sorted(pages) == ["Bartholomew", "Quentin", "Zoë O'Neil", "quentin-2"]
    for student, page in pages.items():
        assert tmp_path.name not in page
        assert [name for name in ("zoë", "bart", "quen") if name in page.lower()] == [
            student.lower()[:4].strip()
        ]
    assert "Bartholomew: it holds no .py file" in pages["Bartholomew"]
    assert "mine.py, line 1: ValueError: &lt;script&gt;$x&lt;/script&gt;" in pages["Quentin"]
    assert "right in all 14 mazes of up to 2 cells" in pages["quentin-2"]

    page = pages["Zoë O'Neil"]
    assert "The smallest maze in which it fails</h2><p>The mouse can reach 2 cells here." in page
    assert '--solver "my work/maze search.py"' in block(page, "command")  # as every shell quotes
    (zoe / "smallest.txt").write_text(block(page, "maze"))
    with chdir(zoe):
        repeated = cli(*shlex.split(block(page, "command"))[1:])
    (mistake,) = re.findall("Wrong: .*, but (.*)\\.", repeated.out)
    assert f'<p class="problem">it answers False, but {mistake}</p>' in page


def test_the_teacher_hears_of_a_mistake_that_only_a_small_maze_shows(grade, hand_in, tmp_path):
    hand_in(
        "ada", {"mine.py": RIGHT.replace("if self.hasCheese():", "if self.visited and self.hasCheese():")}
    )
    status, _, err = grade()
    assert (status, "ada is right in every graded maze, but fails" in err) == (0, True)
    assert "does not count in the marks" in (tmp_path / "pages" / "ada.html").read_text(encoding="utf-8")


def test_a_page_replaces_only_an_earlier_page_of_feedback(grade, hand_in, tmp_path):
    hand_in("ada", {})
    assert [grade().status, grade().status] == [1, 1]
    (page := tmp_path / "pages" / "ada.html").write_text(notes := "<!doctype html><p>My notes on Ada")
    status, _, err = grade()
    assert (status, page.read_text()) == (2, notes)
    assert "ada.html exists, and is no page of feedback" in err


@pytest.mark.soak
def test_the_page_fits_a_phone_and_its_link_saves_the_maze(grade, hand_in, tmp_path, tab):
    hand_in("ada" * 30, {"mine.py": NEVER_BACK})
    grade()
    tab.set_viewport_size({"width": 320, "height": 640})
    tab.goto(next((tmp_path / "pages").iterdir()).as_uri())
    assert tab.evaluate("document.documentElement.scrollWidth") == 320
    with tab.expect_download() as saving:
        tab.get_by_role("link", name="smallest.txt").click()
    assert saving.value.path().read_text() == tab.locator("#maze").text_content()
