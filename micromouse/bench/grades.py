"""Grading solvers beside our own `find`, in a folder of mazes and in the same mazes without cheese."""

import csv
import io
import shlex
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from functools import partial
from statistics import fmean
from typing import Any, NamedTuple

from hal import RobotFault
from hal.text import printable
from micromouse.run.pool import Case, run_all
from micromouse.run.runs import Run, run_find, run_solver
from micromouse.run.setting import Level, Setting
from micromouse.solvers.referee import Referee
from micromouse.solvers.solver import Allowance, Solver, SolverError

OURS = "our find"
_FIRST_MAZES = 3  # of each kind. A solver that runs out of time in all of these is spared the others.
_FORMULA_SIGNS = ("=", "+", "-", "@")


class _Task(NamedTuple):
    """One search. Without a solver it is our own."""

    solver: Solver | None
    case: Case
    emptied: bool
    """Whether the cheese has been taken out of the file's maze."""
    cheese: bool
    """Whether any can be reached."""


@dataclass(frozen=True)
class _Attempt:
    """How a task has gone."""

    task: _Task
    level: Level
    problem: str | None
    """None for a right answer."""
    moves: int = 0
    robot_seconds: float = 0.0
    contacts: int = 0
    printed_at: str | None = None
    out_of_time: bool = False


def _attempt(setting: Setting, allowance: Allowance, task: _Task) -> _Attempt:
    setting = replace(setting, maze=task.case.maze, seed=task.case.seed)
    printed_at = None
    if task.solver:
        try:
            with Referee(task.solver, allowance, task.case.seed, show=None) as referee:
                run = run_solver(setting, referee)
        except SolverError as error:
            run = Run(fault=RobotFault(str(error), causes=error.causes))
        else:
            printed_at = referee.printed_at
    else:
        run = run_find(setting)
    mistake = run.mistake(task.case.maze)
    problem = f"it answers {run.found}, but {mistake}" if mistake else str(run.fault) if run.fault else None
    out_of_time = isinstance(run.fault, RobotFault) and "time limit" in run.fault.causes
    figures = len(run.moves), run.robot_seconds, run.contacts or 0
    return _Attempt(task, setting.level, problem, *figures, printed_at, out_of_time)


def grade(
    solvers: Sequence[Solver], cases: Sequence[Case], setting: Setting, allowance: Allowance, robot: str
) -> list[dict[str, Any]]:
    """Grade our `find` and then each solver, as JSON has it. `robot` names the setting's robot."""
    entrants = [None, *solvers]
    tasks = [task for solver in entrants for case in cases for task in _tasks(solver, case)]
    attempts = _on_the_grid(tasks, partial(_attempt, replace(setting, level=Level.GRID), allowance))
    if setting.level is not Level.GRID:
        # A search that fails on the grid would fail on wheels too, and take a thousand times as long.
        right = [index for index, attempt in enumerate(attempts) if not attempt.problem]
        driven = run_all(partial(_attempt, setting, allowance), [tasks[i] for i in right], setting.level)
        for index, attempt in zip(right, driven, strict=True):
            attempts[index] = attempt
    each = len(tasks) // len(entrants)
    ours = attempts[:each]
    command = partial(_command, robot, setting.conditions.name, allowance)
    return [
        _marks(attempts[at : at + each], ours, timed=setting.level is not Level.GRID)
        | {
            "results": [
                _result(attempt) | {"command": command(attempt)} for attempt in attempts[at : at + each]
            ]
        }
        for at in range(0, len(attempts), each)
    ]


def _tasks(solver: Solver | None, case: Case) -> list[_Task]:
    """List the searches in one maze: as it is and, if it has cheese within reach, without."""
    if case.maze.shortest_moves() is None:
        return [_Task(solver, case, emptied=False, cheese=False)]
    empty = replace(case, maze=case.maze.without_cheese())
    return [_Task(solver, case, emptied=False, cheese=True), _Task(solver, empty, emptied=True, cheese=False)]


def _on_the_grid(tasks: list[_Task], attempt: partial[_Attempt]) -> list[_Attempt]:
    """Attempt the tasks, but spare a solver those of a kind in which it has only run out of time."""
    kinds: dict[tuple[Solver | None, bool], list[int]] = {}
    for index, task in enumerate(tasks):
        kinds.setdefault((task.solver, task.cheese), []).append(index)
    attempts: dict[int, _Attempt] = {}

    def run(indices: list[int]) -> None:
        attempts.update(zip(indices, run_all(attempt, [tasks[i] for i in indices], "grid"), strict=True))

    run([index for kind in kinds.values() for index in kind[:_FIRST_MAZES]])
    spared = f"not tried, since it ran out of time in the first {_FIRST_MAZES} mazes of this kind"
    for kind in kinds.values():
        if all(attempts[index].out_of_time for index in kind[:_FIRST_MAZES]):
            attempts.update(
                {index: _Attempt(tasks[index], Level.GRID, spared) for index in kind[_FIRST_MAZES:]}
            )
    run([index for index in range(len(tasks)) if index not in attempts])
    return [attempts[index] for index in range(len(tasks))]


def _marks(attempts: list[_Attempt], ours: list[_Attempt], timed: bool) -> dict[str, Any]:
    """Sum up one entrant. Its means are of its right answers, and are set beside ours in the same mazes."""
    solver = attempts[0].task.solver
    right = [attempt for attempt in attempts if not attempt.problem]
    both = [pair for pair in zip(attempts, ours, strict=True) if not (pair[0].problem or pair[1].problem)]
    marks: dict[str, Any] = {
        "solver": solver.name if solver else OURS,
        "runs": len(attempts),
        "right": len(right),
        "with_cheese": sum(attempt.task.cheese for attempt in attempts),
        "right_with_cheese": sum(attempt.task.cheese for attempt in right),
        "without_cheese": sum(not attempt.task.cheese for attempt in attempts),
        "right_without_cheese": sum(not attempt.task.cheese for attempt in right),
    }
    for figure in ("moves", "robot_seconds"):
        known = right and (timed or figure == "moves")
        theirs, own = (sum(getattr(pair[side], figure) for pair in both) for side in (0, 1))
        marks[figure] = round(fmean(getattr(attempt, figure) for attempt in right), 1) if known else None
        marks[f"{figure}_over_ours"] = round(theirs / own, 3) if known and own else None
    return marks | {
        "contacts": sum(attempt.contacts for attempt in attempts),
        "first_problem": next((attempt.problem for attempt in attempts if attempt.problem), None),
        "prints_at": next((attempt.printed_at for attempt in attempts if attempt.printed_at), None),
    }


def _result(attempt: _Attempt) -> dict[str, Any]:
    return {
        "maze": str(attempt.task.case.path),
        "cheese": attempt.task.cheese,
        "correct": not attempt.problem,
        "moves": attempt.moves,
        "robot_seconds": None if attempt.level is Level.GRID else round(attempt.robot_seconds, 3),
        "contacts": attempt.contacts,
        "problem": attempt.problem,
    }


def _command(robot: str, conditions: str, allowance: Allowance, attempt: _Attempt) -> str:
    """Write the command line that repeats an attempt."""
    solver, case, emptied, _ = attempt.task
    more = ["--no-cheese"] if emptied else []
    if solver:
        more += ["--solver", solver.name]
        options = "--max-moves", "--idle", "--timeout"
        for option, value, default in zip(options, astuple(allowance), astuple(Allowance()), strict=True):
            if value != default:
                more += [option, str(value)]
    return f"{case.command('find', robot, attempt.level, conditions)} {shlex.join(more)}".rstrip()


def grades_csv(grades: list[dict[str, Any]]) -> str:
    """Write a row for each entrant. No spreadsheet can take a file's name or an error for a formula."""
    columns = [column for column in grades[0] if column != "results"]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(columns)
    writer.writerows([_as_text(marks[column]) for column in columns] for marks in grades)
    return text.getvalue()


def _as_text(value: object) -> object:
    """Make a text safe for a terminal and for a spreadsheet. Numbers stay as they are."""
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if text.lstrip(" ").startswith(_FORMULA_SIGNS) else text
