"""What all benchmarks share: running a trial in each maze, and reporting the figures."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import cycle
from typing import Any, NoReturn, Protocol, Self, TypeVar

import typer

from hal.system import command_line
from micromouse.run.pool import Case, run_all
from micromouse.run.setting import Level, Setting
from micromouse.terminal import Status, out, print_json


@dataclass
class Report:
    """A benchmark's result. Each figure has a key for --json, and most have a line in the table."""

    figures: dict[str, Any] = field(default_factory=dict)
    lines: list[tuple[str, str]] = field(default_factory=list)
    failures: list[dict[str, str | None]] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    """For each file that was left out, the reason."""

    def add(self, key: str, label: str, value: float | None, style: str = "{}") -> None:
        """Add a figure, which the table shows in the format `style`."""
        self.figures[key] = value
        self.add_line(label, "none" if value is None else style.format(value))

    def add_share(self, key: str, label: str, part: int, whole: int) -> None:
        """Add a count, which the table shows as a share of `whole`."""
        self.figures[key] = part
        self.add_line(label, share(part, whole))

    def add_line(self, label: str, text: str) -> None:
        """Add a line to the table alone."""
        self.lines.append((label, text))

    def section(self, key: str) -> Self:
        """Give a report whose figures go under this key, and whose lines go into the same table."""
        return replace(self, figures=self.figures.setdefault(key, {}))

    def fail(self, maze: str, problem: str, command: str | None = None) -> None:
        """Note a failure, with the command line that repeats it if there is one."""
        self.failures.append({"maze": maze, "problem": problem, "command": command})

    def print_problems(self) -> None:
        """Print the files that were skipped, and the failures."""
        for reason in self.skipped:
            out.print(f"Skipped {reason}", style="yellow")
        for failure in self.failures:
            out.print(f"{failure['maze']}: {failure['problem']}", style="red")
            if failure["command"]:
                out.print(f"    {failure['command']}")

    def finish(self, json: bool) -> NoReturn:
        """Print the report, as JSON or as a table, and exit: with 1 if there were failures."""
        if json:
            print_json(self.figures | {"failures": self.failures, "skipped": self.skipped})
        else:
            self.print_problems()
            width = max(len(label) for label, _ in self.lines)
            for label, text in self.lines:
                out.print(f"{label:<{width}}  {text}")
        raise typer.Exit(Status.NO if self.failures else Status.YES)


def share(part: int, whole: int) -> str:
    """Write a share as "3 of 4 (75.0%)"."""
    return f"{part} of {whole} ({part / whole:.1%})" if whole else "none to try"


class Outcome(Protocol):
    """What a trial returns."""

    @property
    def problem(self) -> str | None:
        """Why the trial has failed, or None if it has not."""


AnyOutcome = TypeVar("AnyOutcome", bound=Outcome)


@dataclass(frozen=True)
class Benchmark:
    """One robot in a folder of mazes, and the report that is being made of it."""

    robot: str
    """As --robot names it."""
    setting: Setting
    """All but the maze and the seed, which each case has."""
    cases: list[Case]
    report: Report

    @property
    def label(self) -> str:
        """The robot, the level and the conditions, for a table."""
        return f"{self.setting.config.name}, {self.setting.level}, {self.setting.conditions.name}"

    def at(self, level: Level) -> Self:
        """Give the same benchmark at another level. It adds to the same report."""
        return replace(self, setting=replace(self.setting, level=level))

    def run(
        self,
        trials: Sequence[Callable[[Setting], AnyOutcome]],
        title: str | None = None,
        repeat: Callable[[Case, Level], str] | None = None,
        alone: bool = False,
    ) -> list[AnyOutcome]:
        """Make one trial in each maze, on all cores or each `alone`. The mazes get the `trials` in turn.

        Each failure goes into the report, with the command line that `repeat` writes for it.
        """
        level = self.setting.level
        jobs = [
            partial(trial, case.applied_to(self.setting)) for trial, case in zip(cycle(trials), self.cases)
        ]
        outcomes: list[AnyOutcome] = run_all(operator.call, jobs, title or level, alone)
        for case, outcome in zip(self.cases, outcomes, strict=True):
            if outcome.problem:
                self.report.fail(str(case.path), outcome.problem, repeat(case, level) if repeat else None)
        return outcomes

    def command(self, name: str, case: Case, level: Level, *more: str) -> str:
        """Write the command line that runs one case alone, with any `more` options."""
        options = ["--robot", self.robot, "--sim", level, "--conditions", self.setting.conditions.name]
        return command_line(["micromouse", name, str(case.path), *options, "--seed", str(case.seed), *more])
