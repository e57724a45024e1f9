"""Printing, and exit statuses. Users' text is never read as markup."""

import json
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from enum import IntEnum
from itertools import zip_longest
from typing import Any

from rich.console import Console
from rich.text import Text

from hal import RobotFault
from hal.errors import ButtonStop, split_fault
from hal.model.route import SpeedRun
from hal.text import printable
from micromouse.solvers.solver import SolverFault

_BROKEN_PIPE = 141  # 128 + SIGPIPE, as a shell reports it


class _Console(Console):
    """A console that spells out control characters, and ends quietly when its reader has gone."""

    _diversion: Callable[..., None] | None = None

    def print(self, *objects: Any, **how: Any) -> None:
        (self._diversion or super().print)(*objects, **how)

    @contextmanager
    def diverted_to(self, printer: Callable[..., None]) -> Iterator[None]:
        """Hand all that is printed in a `with` block to another function."""
        self._diversion = printer
        try:
            yield
        finally:
            self._diversion = None

    def render_str(self, text: str, **how: Any) -> Text:
        return super().render_str(printable(text, keep="\n\t"), **how)

    def on_broken_pipe(self) -> None:
        """Leave as a shell tool does. Rich's own status, 1, would mean "no"."""
        os.dup2(os.open(os.devnull, os.O_WRONLY), self.file.fileno())
        sys.exit(_BROKEN_PIPE)


out = _Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
err = _Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)


class Status(IntEnum):
    """A command's exit status."""

    YES = 0
    NO = 1
    BAD_INPUT = 2
    FAULT = 3
    INTERRUPTED = 130  # 128 + SIGINT, as a shell reports it

    @classmethod
    def of_run(cls, found: bool | None, mistake: str | None, fault: BaseException | None) -> "Status":
        """Give the status of a run, and print its fault if it has one. A wrong answer counts as a fault."""
        if fault:
            return report_fault(fault)
        if mistake:
            return cls.FAULT
        return cls.YES if found else cls.NO


def print_json(result: object) -> None:
    """Print a result to standard output as one line of JSON."""
    out.print(json.dumps(result))


def count(number: int, noun: str) -> str:
    """Put a number before its noun: "1 move", "1,024 moves", "2 crashes"."""
    plural = "es" if noun.endswith("sh") else "s"
    return f"{number:,} {noun}{'' if number == 1 else plural}"


def print_table(
    headings: Sequence[str],
    rows: Sequence[Sequence[str]],
    remarks: Sequence[str] = (),
    styles: Sequence[str] = (),
) -> None:
    """Print rows of a name and figures. The headings and each row may end in a remark; a row has a style."""
    lines = [headings, *rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line, remark, style in zip_longest(lines, remarks, ["bold", *styles], fillvalue=""):
        figures = [figure.rjust(width) for figure, width in zip(line[1:], widths[1:], strict=True)]
        out.print("  ".join([line[0].ljust(widths[0]), *figures, remark]).rstrip(), style=style)


def describe_run(number: int, run: SpeedRun, about: str = "") -> str:
    """Give the line of a speed run. `about` stands before a time that is not the last word."""
    time = "did not arrive" if run.seconds is None else f"{about}{run.seconds:.2f} s"
    touched = f", {count(run.contacts, 'contact')}" if run.contacts else ""
    return f"Run {number}: {time} (planned {run.planned_seconds:.2f} s){touched}"


def describe_fault(fault: BaseException | None) -> str | None:
    """Give a fault's message, or None if there was no fault. Ctrl-C has no message of its own."""
    if fault is None:
        return None
    return str(fault) or "Interrupted."


def with_causes_listed(message: str) -> str:
    """Lay out a fault's message with a line for each of its likely causes."""
    seen, causes, afterword = split_fault(message)
    if not causes:
        return message
    listed = [f"  {rank}. {cause}" for rank, cause in enumerate(causes, start=1)]
    return "\n".join([f"{seen} Likeliest first:", *listed, f"  {afterword}"]).rstrip()


def report_fault(fault: BaseException) -> Status:
    """Print the fault that has ended a command, and give its exit status."""
    if isinstance(fault, ButtonStop | KeyboardInterrupt):
        if str(fault):
            err.print(str(fault))
        return Status.INTERRUPTED
    whose = "Solver" if isinstance(fault, SolverFault) else "Robot"
    err.print(f"{whose} fault: {with_causes_listed(str(fault))}", style="red")
    for note in getattr(fault, "__notes__", ()):
        err.print(note)
    return Status.FAULT


def fault_as_json(fault: BaseException | None) -> dict[str, object]:
    """Give a result's keys `fault`, which is the message, and `fault_details`."""
    details = None
    if isinstance(fault, RobotFault):
        time = None if fault.time is None else round(fault.time, 3)
        details = {"causes": fault.causes, "time": time, "cell": fault.cell, "phase": fault.phase}
    return {"fault": describe_fault(fault), "fault_details": details}
