"""A log's steps as a table of signals, for a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable

from hal.config.load import robot_table
from hal.config.sensors import CLASSIC
from hal.journal.records import Record, StepRecord
from micromouse.logs.encoding import to_json


def signals_csv(robot_file: str, records: Iterable[Record]) -> str:
    """Write a row for each step. It holds numbers only, so no spreadsheet can take a cell for a formula."""
    table = _columns(robot_file)
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(column for columns in table.values() for column in columns)
    writer.writerows(_row(record, table) for record in records if isinstance(record, StepRecord))
    return text.getvalue()


def _columns(robot_file: str) -> dict[str, list[str]]:
    """Name the columns for each key of a step. The robot's drivers need not be installed for this."""
    robot = robot_table(robot_file, "its robot file")
    sensors = CLASSIC if set(robot["sensors"]) == set(CLASSIC) else robot["sensors"]
    return {
        "t": ["seconds"],
        "counts": ["left_count", "right_count"],
        "ranges": [re.sub(r"\W", "_", name) + "_raw" for name in sensors],
        "target": ["target_raw"],
        "battery": ["battery_raw"],
        "button": ["button_raw"],
        "volts": ["left_volts", "right_volts"],
        "speeds": ["speed", "turn_rate"],
        "pose": ["x", "y", "heading"],
        "truth": ["true_x", "true_y", "true_heading"],
        **({"gyro": ["gyro_raw"]} if "gyro" in robot else {}),
    }


def _row(step: StepRecord, table: dict[str, list[str]]) -> list[float | str]:
    line, values = to_json(step), []
    for key, columns in table.items():
        if len(columns) == 1:
            values.append(line.get(key))
        else:
            values += line.get(key) or [None] * len(columns)
    return [round(value, 6) if isinstance(value, int | float) else "" for value in values]
