"""Grading solvers beside our own `find`, in a folder of mazes and in the same mazes without cheese."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple, NoReturn

import typer

from hal import RobotFault
from hal.text import printable
from micromouse.bench import feedback
from micromouse.bench.harness import Benchmark
from micromouse.files import write_atomically
from micromouse.run.pool import Case, run_all
from micromouse.run.search import SearchResult, run_find, run_solver
from micromouse.run.setting import Level, Setting
from micromouse.solvers.handins import HandIn
from micromouse.solvers.referee import Referee
from micromouse.solvers.solver import Allowance, SolverError, what_was_run
from micromouse.terminal import Status, count, err, out, print_json, print_table

OURS = "our find"
_FIRST_MAZES = 3  # of each kind. A solver that runs out of time in all of these is spared the others.
_FORMULA_SIGNS = ("=", "+", "-", "@")
_SHOWN_PROBLEMS = 3  # for each solver; --json has them all
_HEADINGS = ("", "cheese", "no cheese", "moves", "robot time", "contacts")


class _Task(NamedTuple):
    """One search. Without a hand-in it is our own."""

    hand_in: HandIn | None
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
    function: str | None = None
    """What has been run, unless it is a plain `find(mouse)`."""


def _attempt(setting: Setting, allowance: Allowance, task: _Task) -> _Attempt:
    setting = task.case.applied_to(setting)
    printed_at = function = None
    if task.hand_in and not task.hand_in.solver:
        return _Attempt(task, setting.level, task.hand_in.problem)
    if task.hand_in and task.hand_in.solver:
        try:
            with Referee(task.hand_in.solver, allowance, task.case.seed, show=None) as referee:
                run = run_solver(setting, referee)
        except SolverError as error:
            run = SearchResult(fault=RobotFault(str(error), causes=error.causes))
        else:
            printed_at, function = referee.printed_at, referee.function
    else:
        run = run_find(setting)
    out_of_time = isinstance(run.fault, RobotFault) and "time limit" in run.fault.causes
    figures = len(run.moves), run.robot_seconds, run.contacts or 0
    return _Attempt(task, setting.level, run.problem, *figures, printed_at, out_of_time, function)


def report_grades(
    benchmark: Benchmark,
    hand_ins: Sequence[HandIn],
    allowance: Allowance,
    table: Path | None,
    pages: Path | None,
    json: bool,
) -> NoReturn:
    """Grade the solvers, and print the grades. Exits 1 if a solver has failed.

    The grades also go into any `table`, and a page for each student into any folder of `pages`.
    """
    paths = feedback.page_paths(pages, hand_ins) if pages else []
    grades = _grade(benchmark, hand_ins, allowance)
    report = benchmark.report
    if json:
        print_json({"mazes": len(benchmark.cases), "skipped": report.skipped, "solvers": grades})
    else:
        report.print_problems()
        _print_grades(grades, benchmark.label)
    if table:
        write_atomically(table, grades_csv(grades).encode(errors="replace"))
    if pages:
        _write_pages(benchmark, allowance, list(map(feedback.Student, hand_ins, grades[1:], paths)))
        err.print(f"Wrote {count(len(paths), 'page')} of feedback into {pages}")
    raise typer.Exit(Status.NO if any(marks["first_problem"] for marks in grades[1:]) else Status.YES)


def _write_pages(benchmark: Benchmark, allowance: Allowance, students: list[feedback.Student]) -> None:
    """Write the pages of feedback. Name each student whose mistake the graded mazes have not shown."""
    failing = run_all(partial(feedback.write_page, benchmark, allowance), students, "feedback")
    for student, fails in zip(students, failing, strict=True):
        if fails and not student.marks["first_problem"]:
            name = student.hand_in.name
            err.print(f"{name} is right in every graded maze, but fails in the small one on its page.")


def _grade(benchmark: Benchmark, hand_ins: Sequence[HandIn], allowance: Allowance) -> list[dict[str, Any]]:
    """Grade our `find` and then each solver, as JSON has it."""
    setting = benchmark.setting
    tasks = {hand_in: _tasks(hand_in, benchmark.cases) for hand_in in (None, *hand_ins)}
    attempts = _on_the_grid(list(chain(*tasks.values())), replace(setting, level=Level.GRID), allowance)
    if setting.level is not Level.GRID:
        # A search that fails on the grid would fail on wheels too, and take a thousand times as long.
        right = [task for task, attempt in attempts.items() if not attempt.problem]
        attempts |= _attempt_all(right, setting, allowance)
    ours = [attempts[task] for task in tasks[None]]
    grades = []
    for own_tasks in tasks.values():
        own = [attempts[task] for task in own_tasks]
        marks = _marks(own, ours, timed=setting.level is not Level.GRID)
        marks["results"] = [_result(attempt, _command(benchmark, allowance, attempt)) for attempt in own]
        grades.append(marks)
    return grades


def _tasks(hand_in: HandIn | None, cases: list[Case]) -> list[_Task]:
    """List an entrant's searches: each maze as it is and, if it has cheese within reach, without."""
    tasks = []
    for case in cases:
        cheese = case.maze.shortest_moves() is not None
        tasks.append(_Task(hand_in, case, emptied=False, cheese=cheese))
        if cheese:
            empty = replace(case, maze=case.maze.without_cheese())
            tasks.append(_Task(hand_in, empty, emptied=True, cheese=False))
    return tasks


def _attempt_all(tasks: list[_Task], setting: Setting, allowance: Allowance) -> dict[_Task, _Attempt]:
    attempts = run_all(partial(_attempt, setting, allowance), tasks, setting.level)
    return dict(zip(tasks, attempts, strict=True))


def _on_the_grid(tasks: list[_Task], setting: Setting, allowance: Allowance) -> dict[_Task, _Attempt]:
    """Attempt the tasks, but spare a solver those of a kind in which it has only run out of time."""
    kinds: dict[tuple[HandIn | None, bool], list[_Task]] = {}
    for task in tasks:
        kinds.setdefault((task.hand_in, task.cheese), []).append(task)
    attempts = _attempt_all(
        [task for kind in kinds.values() for task in kind[:_FIRST_MAZES]], setting, allowance
    )
    spared = f"not tried, since it ran out of time in the first {_FIRST_MAZES} mazes of this kind"
    for kind in kinds.values():
        if all(attempts[task].out_of_time for task in kind[:_FIRST_MAZES]):
            attempts |= {task: _Attempt(task, Level.GRID, spared) for task in kind[_FIRST_MAZES:]}
    return attempts | _attempt_all([task for task in tasks if task not in attempts], setting, allowance)


def _marks(attempts: list[_Attempt], ours: list[_Attempt], timed: bool) -> dict[str, Any]:
    """Sum up one entrant. Its means are of its right answers, and are set beside ours in the same mazes."""
    hand_in = attempts[0].task.hand_in
    right = [attempt for attempt in attempts if not attempt.problem]
    both = [pair for pair in zip(attempts, ours, strict=True) if not (pair[0].problem or pair[1].problem)]
    marks: dict[str, Any] = {
        "solver": hand_in.name if hand_in else OURS,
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
        "file": str(hand_in.solver.path) if hand_in and hand_in.solver else None,
        "function": next((attempt.function for attempt in attempts if attempt.function), None),
    }


def _result(attempt: _Attempt, command: str | None) -> dict[str, Any]:
    """Describe one attempt, as JSON has it."""
    return {
        "maze": str(attempt.task.case.path),
        "cheese": attempt.task.cheese,
        "correct": not attempt.problem,
        "moves": attempt.moves,
        "robot_seconds": None if attempt.level is Level.GRID else round(attempt.robot_seconds, 3),
        "contacts": attempt.contacts,
        "problem": attempt.problem,
        "command": command,
    }


def _command(benchmark: Benchmark, allowance: Allowance, attempt: _Attempt) -> str | None:
    """Write the command line that repeats an attempt, if there was a search to attempt it with."""
    hand_in, case, emptied, _ = attempt.task
    more = ["--no-cheese"] if emptied else []
    if hand_in:
        if not hand_in.solver:
            return None
        more += ["--solver", hand_in.solver.name, *allowance.as_options()]
    return benchmark.command("find", case, attempt.level, *more)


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


def _print_grades(grades: list[dict[str, Any]], setting: str) -> None:
    """Print what went wrong for each entrant, and then the table."""
    for marks in grades:
        _print_problems(marks)
    if any(marks["function"] for marks in grades):
        print_table((*_HEADINGS, "function"), [(*_row(each), each["function"] or "") for each in grades])
    else:
        print_table(_HEADINGS, [_row(marks) for marks in grades])
    out.print(
        f"Right answers ({setting}). Moves and time are their means; in brackets, as a multiple of ours in "
        "the same mazes.",
        style="dim",
    )
    if not grades[0]["with_cheese"]:
        out.print("No maze here has cheese within reach, so `return False` gets full marks.", style="yellow")


def _print_problems(marks: dict[str, Any]) -> None:
    """Print an entrant's first few kinds of failure, each with a command that repeats it."""
    failures = [result for result in marks["results"] if result["problem"]]
    if not (failures or marks["prints_at"]):
        return
    out.print(marks["solver"], style="bold")
    if marks["prints_at"]:
        out.print(f"  {marks['prints_at']}: it prints, which only `micromouse find` shows.", style="yellow")
    first_of_each_kind: dict[str, Any] = {}
    for failure in failures:
        first_of_each_kind.setdefault(re.sub("(?<!line )\\b[0-9,]+", "", failure["problem"]), failure)
    shown = list(first_of_each_kind.values())[:_SHOWN_PROBLEMS]
    for failure in shown:
        out.print(f"  {failure['problem']}", style="red")
        if failure["command"]:
            out.print(f"    {failure['command']}")
    if marks["file"] and (more := len(failures) - len(shown)):
        out.print(f"  It also fails in {count(more, 'other run')}; --json lists them.")
    if failures and marks["function"]:
        out.print(f"  {what_was_run(marks['function'], has_failed=True)}")
    out.print()


def _row(marks: dict[str, Any]) -> tuple[str, ...]:
    def mean(figure: str, unit: str) -> str:
        if marks[figure] is None:
            return "-"
        multiple = marks[f"{figure}_over_ours"]
        return f"{marks[figure]:.1f}{unit}" + ("" if multiple is None else f" ({multiple:.2f})")

    return (
        marks["solver"],
        f"{marks['right_with_cheese']} of {marks['with_cheese']}",
        f"{marks['right_without_cheese']} of {marks['without_cheese']}",
        mean("moves", ""),
        mean("robot_seconds", " s"),
        str(marks["contacts"]),
    )
