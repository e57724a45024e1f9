"""A log's steps as a table of signals, for a spreadsheet."""

import csv
import io
from collections.abc import Iterable

from hal.journal.records import Record, StepRecord
from micromouse.logs.encoding import to_json

_COLUMNS = {
    "t": ["seconds"],
    "counts": ["left_count", "right_count"],
    "ranges": ["left_raw", "front_raw", "right_raw"],
    "target": ["target_raw"],
    "battery": ["battery_raw"],
    "button": ["button_raw"],
    "volts": ["left_volts", "right_volts"],
    "speeds": ["speed", "turn_rate"],
    "pose": ["x", "y", "heading"],
    "truth": ["true_x", "true_y", "true_heading"],
}
"""For each key of a step."""


def signals_csv(records: Iterable[Record]) -> str:
    """Write a row for each step. It holds numbers only, so no spreadsheet can take a cell for a formula."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(column for columns in _COLUMNS.values() for column in columns)
    writer.writerows(_row(record) for record in records if isinstance(record, StepRecord))
    return text.getvalue()


def _row(step: StepRecord) -> list[float | str]:
    line, values = to_json(step), []
    for key, columns in _COLUMNS.items():
        if len(columns) == 1:
            values.append(line.get(key))
        else:
            values += line.get(key) or [None] * len(columns)
    return [round(value, 6) if isinstance(value, int | float) else "" for value in values]
