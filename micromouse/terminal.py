"""Printing, and exit statuses. Users' text is never read as markup."""

import json
import os
import sys
from enum import IntEnum

from rich.console import Console

from hal import RobotFault


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """Leave as a shell tool does. Rich's own status, 1, would mean "no"."""
        os.dup2(os.open(os.devnull, os.O_WRONLY), self.file.fileno())
        sys.exit(141)


out = _Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
err = _Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)


class Status(IntEnum):
    YES = 0
    NO = 1
    BAD_INPUT = 2
    FAULT = 3
    INTERRUPTED = 130


def print_json(result: object) -> None:
    out.print(json.dumps(result))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def describe_fault(fault: BaseException | None) -> str | None:
    return None if fault is None else str(fault) or "Interrupted."


def fault_as_json(fault: BaseException | None) -> dict[str, object]:
    """The keys `fault`, its message, and `fault_details`."""
    details = None
    if isinstance(fault, RobotFault):
        time = None if fault.time is None else round(fault.time, 3)
        details = {"causes": fault.causes, "time": time, "cell": fault.cell, "phase": fault.phase}
    return {"fault": describe_fault(fault), "fault_details": details}
