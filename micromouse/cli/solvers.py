"""The options with which `find` and `bench find` take somebody's solver, and the table of grades."""

import math
import re
from typing import Annotated, Any

import typer

from micromouse.solvers.solver import Allowance
from micromouse.terminal import count, out, print_table

_SHOWN_PROBLEMS = 3  # for each solver; --json has them all
_HEADINGS = ("", "cheese", "no cheese", "moves", "robot time", "contacts")


def _seconds(help: str) -> Any:
    def check(seconds: float | None) -> float | None:
        if seconds is not None and math.isnan(seconds):
            raise typer.BadParameter("must be a number")
        return seconds

    return typer.Option(min=0.1, max=86_400, metavar="SECONDS", callback=check, help=help)


Idle = Annotated[
    float | None,
    _seconds(f"The longest that a solver may think without a move. By default {Allowance.idle_seconds:g}."),
]
Timeout = Annotated[
    float | None,
    _seconds(f"The longest that a solver may think in one maze. By default {Allowance.seconds:g}."),
]


def allowance(max_moves: int | None, idle: float | None, timeout: float | None) -> Allowance:
    """Read the options that bound a solver. One that may think for longer at a time may do so in all."""
    idle = idle or Allowance.idle_seconds
    return Allowance(max_moves, idle, timeout or max(Allowance.seconds, idle))


def print_grades(grades: list[dict[str, Any]], setting: str) -> None:
    """Print what went wrong for each entrant, and then the table."""
    for marks in grades:
        _print_problems(marks)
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
        out.print(f"    {failure['command']}")
    if more := len(failures) - len(shown):
        out.print(f"  It also fails in {count(more, 'other run')}; --json lists them.")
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
