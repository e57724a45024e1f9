from textwrap import dedent

import pytest

from hal import load_robot
from micromouse.run.search import run_solver
from micromouse.run.setting import Level, Setting
from micromouse.solvers.referee import Referee
from micromouse.solvers.solver import Allowance, SolverError, read_solver
from simulator import Maze
from tests.micromouse.solvers.pieces import STEPS, WALK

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


@pytest.fixture
def solver(tmp_path):
    def write(*body, name="mine.py", top=""):
        (path := tmp_path / name).write_text(top + "def find(mouse):\n" + "".join(f"    {b}\n" for b in body))
        return path

    return write


@pytest.fixture
def hand_in(tmp_path):
    """Write a student's files into the folder of the class."""

    def write(student, files):
        (folder := tmp_path / "class" / student).mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
        return folder

    return write


@pytest.fixture
def verdicts(tmp_path):
    """Give what is wrong with a search in the maze, with its cheese and without. Nothing may be printed."""

    def judge(text, entry="", **other_files):
        (mine := tmp_path / "mine.py").write_text(STEPS + WALK + dedent(text), "utf-8")
        for name, other in other_files.items():
            (tmp_path / f"{name}.py").write_text(other, "utf-8")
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
