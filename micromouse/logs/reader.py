"""Reading a log, and naming the line at which it is damaged or cut off."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from hal.journal.records import EndRecord, Record
from micromouse.logs.encoding import FORMAT, JsonObject, from_json, header_from_json

_LONGEST_LINE = 20_000_000  # characters; a header with the largest maze has 16 million
_MOST_BLANK_LINES = 1000  # in a row


class LogError(ValueError):
    """A log cannot be read. The message names the cause and its place."""


class LogReader:
    """A log's header, and its records as they are asked for. Either may raise `LogError`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.gap: str | None = None
        """Once all records have been read: why the log is incomplete, if it is."""
        self.line_number = 0
        """The number of the line that was read last."""
        self._lines = self._read_lines()
        first = next(self._lines, None)
        if first is None:
            raise LogError(f"{path}: the file is empty")
        if first.get("kind") != "header":
            raise LogError(f"{path}: line {self.line_number}: this is no micromouse log")
        if (found := first.get("format")) not in range(1, FORMAT + 1):
            raise LogError(f"{path}: it has format {found!r}; this micromouse reads formats 1 to {FORMAT}")
        with self.blamed():
            self.header = header_from_json(first)
        self.records = self._read_records()

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Turn the errors that nonsense in a record leads to into a `LogError` that names the latest line."""
        try:
            yield
        except LogError:
            raise
        except (LookupError, TypeError, ValueError, ArithmeticError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)[:500]
            raise LogError(f"{self.path}: line {self.line_number}: a record is damaged ({cause})") from None

    def _read_records(self) -> Iterator[Record]:
        """Yield each record. Only the last line may be broken, as a power cut leaves it."""
        record = None
        for line in self._lines:
            number = self.line_number
            if not line:
                if next(self._lines, None) is not None:
                    raise LogError(f"{self.path}: line {number} is damaged")
                self.gap = f"its last line, {number}, is cut off or damaged"
                return
            with self.blamed():
                record = from_json(line)
            yield record
        if not isinstance(record, EndRecord):
            self.gap = f"it stops after line {self.line_number}, before the run's end"

    def _read_lines(self) -> Iterator[JsonObject]:
        """Yield the object of each line that is not blank; an empty one if it holds no record."""
        with self.path.open(encoding="utf-8-sig", errors="replace") as file:
            for number in count(1):
                text = file.readline(_LONGEST_LINE)
                if not text:
                    return
                if len(text) == _LONGEST_LINE or number > self.line_number + _MOST_BLANK_LINES:
                    raise LogError(f"{self.path}: line {number}: this is no micromouse log, or a damaged one")
                if not text.isspace():
                    self.line_number = number
                    yield _parse(text)


def _parse(text: str) -> JsonObject:
    try:
        line = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return line if isinstance(line, dict) and "kind" in line else {}
