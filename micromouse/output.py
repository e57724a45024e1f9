"""Printing, and exit statuses. Users' text is never read as markup."""

import json
from enum import IntEnum

from rich.console import Console

out = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
err = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)


class Status(IntEnum):
    YES = 0
    NO = 1
    BAD_INPUT = 2
    FAULT = 3
    INTERRUPTED = 130


def print_json(result: object) -> None:
    print(json.dumps(result))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
