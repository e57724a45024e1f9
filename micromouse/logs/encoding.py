"""Records as the JSON objects of a log, and back. docs/replay.md lists the keys."""

import json
import math
import reprlib
from dataclasses import asdict
from typing import Any

from hal.drivers.board import Readings, Tracking
from hal.journal.records import (
    CALLS,
    AnswerRecord,
    CallRecord,
    CoastRecord,
    Command,
    ContactRecord,
    EndRecord,
    FaultRecord,
    Record,
    ResumeRecord,
    SpeedRun,
    StartRecord,
    StepRecord,
    WallRecord,
)
from hal.model.grid import Direction, as_cell
from hal.model.limits import Limits
from hal.model.segments import Pose
from micromouse.logs.route_encoding import route_from_json, route_to_json

JsonObject = dict[str, Any]

_FAR = "far"  # JSON has no infinity


def compact_json(value: object) -> str:
    """Write JSON without spaces. A board or a seed may have NumPy's numbers: `item` makes them plain."""
    return json.dumps(value, separators=(",", ":"), default=lambda number: number.item())


def to_json(record: Record) -> JsonObject:
    """Turn a record into what a line of the log holds."""
    match record:
        case StepRecord():
            return {"kind": "step", **_step_to_json(record)}
        case StartRecord():
            return {"kind": "start", **_start_to_json(record)}
        case WallRecord(site, wall):
            return {"kind": "wall", "site": site, "wall": wall}
        case CallRecord(name):
            return {"kind": "call", "name": name, "arguments": _arguments_to_json(record)}
        case ResumeRecord(done):
            return {"kind": "resume", "done": done}
        case AnswerRecord(name, answer):
            return {"kind": "answer", "name": name, "answer": sorted(answer) if name == "walls" else answer}
        case FaultRecord(message, causes):
            return {"kind": "fault", "message": message, "causes": causes}
        case CoastRecord(time, truth):
            return {"kind": "coast", "t": time, "truth": truth}
        case ContactRecord(at):
            return {"kind": "contact", "at": at}
        case EndRecord(message, runs):
            line: JsonObject = {"kind": "end", "message": message}
            return line | ({"runs": [run._asdict() for run in runs]} if runs else {})


def from_json(line: JsonObject) -> Record:
    """Turn a line of the log into a record. Raises LookupError, TypeError or ValueError if it is damaged."""
    match line["kind"]:
        case "step":
            return _step_from_json(line)
        case "start":
            return _start_from_json(line)
        case "wall":
            return WallRecord(as_cell(line["site"], "site"), of_type(line["wall"], bool))
        case "call":
            return _call_from_json(line["name"], line["arguments"])
        case "resume":
            return ResumeRecord(of_type(line["done"], bool))
        case "answer" if line["name"] == "walls":
            return AnswerRecord("walls", frozenset(map(Direction, line["answer"])))
        case "answer":
            return AnswerRecord(line["name"], _finite(line["answer"]))
        case "fault":
            return FaultRecord(of_type(line["message"], str), line.get("causes", []))
        case "coast":
            return CoastRecord(_finite(line["t"]), _pose(line["truth"]))
        case "contact":
            x, y = map(_finite, line["at"])
            return ContactRecord((x, y))
        case "end":
            return EndRecord(of_type(line["message"], str), tuple(map(_run_from_json, line.get("runs", ()))))
    raise ValueError(f"no record is of the kind {line['kind']!r}")


# Starts and steps


def _start_to_json(start: StartRecord) -> JsonObject:
    limits = {name: value for name, value in asdict(start.limits).items() if value != math.inf}
    line = {"pace": start.pace, "limits": limits, "speed_board": start.speed_board, "t": start.readings.time}
    if not start.wall_correction:
        line["wall_correction"] = False
    if start.timed_board:
        line["timed_board"] = True
    return line | _readings_to_json(start.readings)


def _start_from_json(line: JsonObject) -> StartRecord:
    return StartRecord(
        readings=_readings_from_json(line),
        pace=_finite(line["pace"]),
        limits=Limits(**line["limits"]),
        speed_board=line["speed_board"],
        wall_correction=line.get("wall_correction", True),
        timed_board=line.get("timed_board", False),
    )


def _step_to_json(step: StepRecord) -> JsonObject:
    line: JsonObject = {"t": step.time}
    if step.readings:
        line |= _readings_to_json(step.readings)
    if step.command:
        line[step.command.kind] = step.command.values
    if step.now != step.time:
        line["now"] = step.now
    if step.tracking:
        line["tracking"] = step.tracking
    poses = {"pose": step.pose, "doubt": step.std, "truth": step.truth}
    return line | {key: pose for key, pose in poses.items() if pose}


def _step_from_json(line: JsonObject) -> StepRecord:
    return StepRecord(
        time=_finite(line["t"]),
        now=_finite(line.get("now", line["t"])),
        pose=_pose(line["pose"]),
        std=_pose(line["doubt"]) if line.get("doubt") else None,
        readings=_readings_from_json(line) if "ranges" in line else None,
        command=_command_from_json(line),
        truth=_pose(line["truth"]) if line.get("truth") else None,
        tracking=_tracking_from_json(line["tracking"]) if "tracking" in line else None,
    )


def _tracking_from_json(values: Any) -> Tracking:
    now, is_newest, *pairs, stalled = values
    speeds, lags, volts = ((_finite(left), _finite(right)) for left, right in pairs)
    return Tracking(_finite(now), of_type(is_newest, bool), speeds, lags, volts, of_type(stalled, bool))


def _readings_to_json(readings: Readings) -> JsonObject:
    return {
        "counts": readings.counts,
        "ranges": [_FAR if raw == math.inf else raw for raw in readings.ranges],
        "target": readings.target,
        "battery": readings.battery,
        "button": readings.button,
        **({} if readings.gyro is None else {"gyro": readings.gyro}),
    }


def _readings_from_json(line: JsonObject) -> Readings:
    counts = None
    if line["counts"] is not None:
        left, right = map(_number, line["counts"])
        counts = left, right
    ranges = tuple(_raw(raw) for raw in line["ranges"])
    target, battery, button = (_raw(line[key]) for key in ("target", "battery", "button"))
    return Readings(_finite(line["t"]), counts, ranges, target, battery, button, _raw(line.get("gyro")))


def _command_from_json(line: JsonObject) -> Command | None:
    for kind in ("volts", "speeds"):
        if kind in line:
            first, second = map(_number, line[kind])
            return Command(kind, (first, second))
    return None


# Calls


def _arguments_to_json(call: CallRecord) -> list[Any]:
    if call.name == "follow":
        return [route_to_json(call.arguments[0]), call.cell]
    if call.name == "expect":
        return [list(call.arguments[0].items())]
    return list(call.arguments)


def _call_from_json(name: str, arguments: list[Any]) -> CallRecord:
    if name not in CALLS:
        raise ValueError(f"no call is named {name!r}")
    if name == "follow":
        route, cell = arguments
        return CallRecord(name, (route_from_json(route),), as_cell(cell, "cell"))
    if name == "expect":
        (sites,) = arguments
        return CallRecord(name, ({as_cell(site, "site"): solid for site, solid in sites},))
    if name == "move":
        (direction,) = arguments
        return CallRecord(name, (Direction(direction),))
    return CallRecord(name, tuple(arguments))


def _run_from_json(run: JsonObject) -> SpeedRun:
    seconds, contacts = (None if run[key] is None else _finite(run[key]) for key in ("seconds", "contacts"))
    return SpeedRun(seconds, contacts, _finite(run["planned_seconds"]))


# Values. A whole number stays whole.


def of_type(value: Any, kind: type) -> Any:
    """Return the value, or raise TypeError if it is of another type."""
    if not isinstance(value, kind):
        raise TypeError(f"{reprlib.repr(value)} is no {kind.__name__}")
    return value


def _number(value: Any) -> Any:
    if not isinstance(value, int | float):
        raise TypeError(f"{value!r} is no number")
    return value


def _finite(value: Any) -> Any:
    if not math.isfinite(_number(value)):
        raise ValueError(f"{value!r} is no finite number")
    return value


def _raw(value: Any) -> Any:
    if value is None:
        return None
    return math.inf if value == _FAR else _number(value)


def _pose(values: Any) -> Pose:
    x, y, heading = map(_number, values)
    return Pose(x, y, heading)
