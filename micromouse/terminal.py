"""Printing, and exit statuses. Users' text is never read as markup."""

import json
import os
import sys
from enum import IntEnum
from typing import Any

from rich.console import Console
from rich.text import Text

from hal import RobotFault
from hal.errors import ButtonStop
from hal.text import printable

_BROKEN_PIPE = 141  # 128 + SIGPIPE, as a shell reports it


class _Console(Console):
    """A console that spells out control characters, and ends quietly when its reader has gone."""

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
    def of_answer(cls, found: bool | None, mistake: str | None) -> "Status":
        """Give the status of a run that has raised no fault. A wrong answer counts as one."""
        if mistake:
            return cls.FAULT
        return cls.YES if found else cls.NO


def print_json(result: object) -> None:
    """Print a result to standard output as one line of JSON."""
    out.print(json.dumps(result))


def count(number: int, noun: str) -> str:
    """Put a number before its noun: "1 move", "1,024 moves"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def describe_fault(fault: BaseException | None) -> str | None:
    """Give a fault's message, or None if there was no fault. Ctrl-C has no message of its own."""
    if fault is None:
        return None
    return str(fault) or "Interrupted."


def report_fault(fault: BaseException) -> Status:
    """Print the fault that has ended a command, and give its exit status."""
    if isinstance(fault, ButtonStop | KeyboardInterrupt):
        if str(fault):
            err.print(str(fault))
        return Status.INTERRUPTED
    err.print(f"Robot fault: {fault}", style="red")
    return Status.FAULT


def fault_as_json(fault: BaseException | None) -> dict[str, object]:
    """Give a result's keys `fault`, which is the message, and `fault_details`."""
    details = None
    if isinstance(fault, RobotFault):
        time = None if fault.time is None else round(fault.time, 3)
        details = {"causes": fault.causes, "time": time, "cell": fault.cell, "phase": fault.phase}
    return {"fault": describe_fault(fault), "fault_details": details}
