"""Converting the header and the records to the JSON objects of a log, and back. See docs/replay.md.

cattrs converts each class by its annotations, so a field's name is its key in the log. The hooks at the end
of this file list where the log differs from that.
"""

import json
import math
import reprlib
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise
from typing import Any

from cattrs import Converter, override
from cattrs.cols import namedtuple_dict_structure_factory
from cattrs.gen import make_dict_structure_fn, make_dict_unstructure_fn

from hal.drivers.board import Command, Readings
from hal.journal import records
from hal.journal.records import AnswerRecord, CallRecord, Record, StartRecord, StepRecord
from hal.model.grid import Cell, Direction, Site, as_cell
from hal.model.route import Limits, Route, SpeedRun
from hal.model.segments import Pose
from micromouse.logs.format_1 import line_of_sections


@dataclass(frozen=True)
class LogHeader:
    """The first line of a log. It holds all that a page needs beside the records."""

    title: str
    subtitle: str
    level: str
    """How much was simulated, or "real"."""
    seed: int | None
    robot_file: str
    """The whole text of the robot file."""
    maze: str | None
    """A drawing of the true maze. A real run has none."""
    size: tuple[int, int] | None
    """The maze's size in cells. It is None if the robot searched a real maze that it knew nothing about."""
    start: Cell
    goals: list[Cell]


FORMAT = 2
"""The format that is written. Format 1 differs only in its routes, and is still read."""

JsonObject = dict[str, Any]

_FAR = "far"  # stands for an infinite range, since JSON has no infinity
_RECORD_OF_KIND: dict[str, type[Record]] = {
    "start": records.StartRecord,
    "step": records.StepRecord,
    "wall": records.WallRecord,
    "call": records.CallRecord,
    "resume": records.ResumeRecord,
    "answer": records.AnswerRecord,
    "fault": records.FaultRecord,
    "coast": records.CoastRecord,
    "contact": records.ContactRecord,
    "end": records.EndRecord,
}
_KIND_OF_RECORD = {record: kind for kind, record in _RECORD_OF_KIND.items()}

# Without detailed validation, a damaged line raises a plain LookupError, TypeError or ValueError.
_converter = Converter(detailed_validation=False, omit_if_default=True)


def compact_json(value: object) -> str:
    """Write JSON without spaces. NumPy's numbers, which a board may give, are written as plain ones."""
    return json.dumps(value, separators=(",", ":"), default=lambda number: number.item())


def header_to_json(header: LogHeader) -> JsonObject:
    """Convert a header to the first line of a log."""
    return {"kind": "header", "format": FORMAT, **_converter.unstructure(header)}


def header_from_json(line: JsonObject) -> LogHeader:
    """Convert the first line of a log to a header. If it is damaged, this raises as `from_json` does."""
    return _converter.structure(line, LogHeader)


def to_json(record: Record) -> JsonObject:
    """Convert a record to a line of the log. The keys of its readings and its command stand among its own."""
    line = {"kind": _KIND_OF_RECORD[type(record)], **_converter.unstructure(record)}
    line |= line.pop("readings", {})
    line |= line.pop("command", {})
    if isinstance(record, StepRecord) and record.now == record.time:
        del line["now"]
    return line


def from_json(line: JsonObject) -> Record:
    """Convert a line of the log to a record. Raises LookupError, TypeError or ValueError if it is damaged."""
    record_type = _RECORD_OF_KIND.get(line["kind"])
    if not record_type:
        raise ValueError(f"no record is of the kind {line['kind']!r}")
    fields = dict(line)
    if record_type is StartRecord or "ranges" in line:
        fields["readings"] = line
    if record_type is StepRecord:
        fields.setdefault("now", line["t"])
        for kind in line.keys() & {"volts", "speeds"}:
            fields["command"] = kind, line[kind]
    return _converter.structure(fields, record_type)


def _checked(value: Any, kind: type) -> Any:
    """Return the value if it is of this type. By itself, cattrs would turn anything into a str or a bool."""
    if not isinstance(value, kind):
        raise TypeError(f"{reprlib.repr(value)} is no {kind.__name__}")
    return value


def _number(value: Any) -> Any:
    """Return the value if it is a number. It need not be finite, and a whole number stays whole."""
    if not isinstance(value, int | float):
        raise TypeError(f"{reprlib.repr(value)} is no number")
    return value


def _finite(value: Any) -> Any:
    if not math.isfinite(_number(value)):
        raise ValueError(f"{value!r} is no finite number")
    return value


def _pair(values: Any) -> Any:
    first, second = map(_number, values)
    return first, second


def _raw(value: Any) -> Any:
    """Read a sensor's raw value. The log keeps whatever the board gave, even if that is not finite."""
    if value is None:
        return None
    return math.inf if value == _FAR else _number(value)


def _write_readings(readings: Readings) -> JsonObject:
    line = readings._asdict()
    line["t"] = line.pop("time")
    line["ranges"] = [_FAR if raw == math.inf else raw for raw in readings.ranges]
    if readings.gyro is None:
        del line["gyro"]
    return line


def _read_readings(line: JsonObject, _: type) -> Readings:
    counts = None if line["counts"] is None else _pair(line["counts"])
    ranges = tuple(map(_raw, line["ranges"]))
    target, battery, button = (_raw(line[key]) for key in ("target", "battery", "button"))
    return Readings(_finite(line["t"]), counts, ranges, target, battery, button, _raw(line.get("gyro")))


def _write_call(call: CallRecord) -> JsonObject:
    arguments = list(call.arguments)
    if call.name == "follow":
        arguments = [_converter.unstructure(arguments[0]), call.cell]
    elif call.name == "expect":
        arguments = [list(arguments[0].items())]
    return {"name": call.name, "arguments": arguments}


def _read_call(line: JsonObject, _: type) -> CallRecord:
    name, arguments = line["name"], line["arguments"]
    if name not in records.CALLS:
        raise ValueError(f"no call is named {name!r}")
    if name == "follow":
        route, cell = arguments
        return CallRecord(name, (_read_route(route),), as_cell(cell, "cell"))
    if name == "expect":
        (sites,) = _converter.structure(arguments, tuple[list[tuple[Site, Any]]])
        return CallRecord(name, (dict(sites),))
    if name == "move":
        return CallRecord(name, _converter.structure(arguments, tuple[Direction]))
    return CallRecord(name, tuple(arguments))


def _read_route(fields: JsonObject) -> Route:
    if "sections" in fields:
        fields = fields | {"line": line_of_sections(fields)}
    route = _converter.structure(fields, Route)
    repeats_a_point = any(first[:2] == second[:2] for first, second in pairwise(route.line))
    if route.moves and (len(route.line) < 3 or repeats_a_point):
        raise ValueError("a route's line lacks points, or repeats one")
    return route


def _write_answer(record: AnswerRecord) -> JsonObject:
    return {"name": record.name, "answer": sorted(record.answer) if record.name == "walls" else record.answer}


def _read_answer(line: JsonObject, _: type) -> AnswerRecord:
    if line["name"] == "walls":
        return AnswerRecord("walls", frozenset(map(Direction, line["answer"])))
    return AnswerRecord(line["name"], _finite(line["answer"]))


def _add_hooks() -> None:
    """Tell the converter where the log differs from the annotations. A class comes after its fields."""
    read, write = _converter.register_structure_hook, _converter.register_unstructure_hook
    read(str, _checked)
    read(bool, _checked)
    read(int, lambda value, _: _finite(value))
    read(float, lambda value, _: _finite(value))
    _converter.register_structure_hook_func(lambda kind: kind == Cell, lambda cell, _: as_cell(cell, "cell"))
    write(bool, bool)
    read(StrEnum, lambda value, kind: kind(value))
    write(StrEnum, str)

    # A robot that has gone wrong may have a pose or a command that is not finite. Its log must still open.
    read(Pose, lambda values, _: Pose(*map(_number, values)))
    read(Command, lambda command, _: Command(command[0], _pair(command[1])))
    write(Command, lambda command: {command.kind: command.values})

    read(Limits, lambda limits, _: Limits(**limits))
    read(SpeedRun, namedtuple_dict_structure_factory(SpeedRun, _converter))
    write(
        SpeedRun, lambda run: {key: getattr(run, key) for key in ("seconds", "contacts", "planned_seconds")}
    )
    read(Readings, _read_readings)
    write(Readings, _write_readings)
    read(CallRecord, _read_call)
    write(CallRecord, _write_call)
    read(AnswerRecord, _read_answer)
    write(AnswerRecord, _write_answer)

    keys: dict[str, Any] = {
        "time": override(rename="t"),
        "std": override(rename="doubt"),
        "causes": override(omit_if_default=False),
        "fault": override(omit=True),
    }
    for record in (StepRecord, records.CoastRecord, records.FaultRecord, records.EndRecord):
        read(record, make_dict_structure_fn(record, _converter, **keys))
        write(record, make_dict_unstructure_fn(record, _converter, _cattrs_omit_if_default=True, **keys))


_add_hooks()
