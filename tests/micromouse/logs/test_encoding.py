"""The log's format: stored logs open whole, and records keep their keys."""

import json
import math

import pytest

from hal.drivers.board import Command, Readings, Tracking
from hal.journal.records import (
    CallRecord,
    CoastRecord,
    ContactRecord,
    EndRecord,
    FaultRecord,
    StartRecord,
    StepRecord,
)
from hal.model.route import Limits, SpeedRun
from hal.model.segments import Pose
from micromouse.logs.encoding import compact_json, from_json, header_from_json, header_to_json, to_json
from micromouse.logs.reader import LogReader
from micromouse.view.draw import live_map
from tests.helpers import SAMPLES, timeline_of

SAMPLE = SAMPLES / "log-format-1.jsonl"


def test_format_1_opens_whole():
    timeline = timeline_of(SAMPLE)
    assert timeline.events[-1][1:] == ["end", "Found the cheese at (0, 1) after 1 move."]
    assert timeline.frames[-1].truth[:2] == pytest.approx([0, 180], abs=8)
    assert "| ^ |" in live_map(timeline)


def test_a_route_of_format_1_becomes_its_line():
    records = LogReader(SAMPLES / "log-format-1-race.jsonl").records
    (route,) = next(record.arguments for record in records if getattr(record, "name", "") == "follow")
    assert route.line[-1][:3] == pytest.approx((360, 360, 0), abs=0.1)
    assert route.line[0].speed == 0
    assert route.line[-1].speed == 0
    assert 600 < max(point.speed for point in route.line) < 1500
    (strokes,) = (
        event[2] for event in timeline_of(SAMPLES / "log-format-1-race.jsonl").events if event[1] == "route"
    )
    assert [(bound, points[-1]) for bound, points in strokes] == [(None, [360, 360])]


def test_format_2_opens_whole():
    events = timeline_of(SAMPLES / "log-format-2.jsonl").events
    (strokes,) = (event[2] for event in events if event[1] == "route")
    assert {"grip", "acceleration"} <= {bound for bound, _ in strokes}
    assert events[-1][1] == "end"


@pytest.mark.parametrize("sample", [SAMPLE, SAMPLES / "log-format-2.jsonl"])
def test_a_log_is_written_as_it_is_read(sample):
    _, *lines = map(json.loads, sample.read_text().splitlines())
    assert [json.loads(json.dumps(to_json(from_json(line)))) for line in lines] == lines


POSE = Pose(1.5, 2, 0.25)
READINGS = Readings(0.5, (3, -4), (None, math.inf, 7), battery=900, gyro=0.1)
READINGS_KEYS = {
    "t": 0.5,
    "counts": [3, -4],
    "ranges": [None, "far", 7],
    "target": None,
    "battery": 900,
    "button": None,
    "gyro": 0.1,
}


@pytest.mark.parametrize(
    ("record", "line"),
    [
        (
            StartRecord(READINGS, 0.5, Limits(grip=9), False, wall_correction=False, timed_board=True),
            {
                "kind": "start",
                "pace": 0.5,
                "limits": {"grip": 9},
                "speed_board": False,
                "wall_correction": False,
                "timed_board": True,
                **READINGS_KEYS,
            },
        ),
        (
            StepRecord(
                0.5,
                0.75,
                POSE,
                readings=READINGS,
                command=Command("speeds", (1, 2)),
                tracking=Tracking(0.6, True, (1, 2), (3, 4), (5, 6), False),
            ),
            {
                "kind": "step",
                "now": 0.75,
                "pose": [1.5, 2, 0.25],
                "speeds": [1, 2],
                "tracking": [0.6, True, [1, 2], [3, 4], [5, 6], False],
                **READINGS_KEYS,
            },
        ),
        (
            CallRecord("expect", ({(1, 0): True},)),
            {"kind": "call", "name": "expect", "arguments": [[[[1, 0], True]]]},
        ),
        (FaultRecord("Ouch.", []), {"kind": "fault", "message": "Ouch.", "causes": []}),
        (CoastRecord(2, POSE), {"kind": "coast", "t": 2, "truth": [1.5, 2, 0.25]}),
        (ContactRecord((1, 2)), {"kind": "contact", "at": [1, 2]}),
        (
            EndRecord("Done.", (SpeedRun(None, 0, 1.5),)),
            {
                "kind": "end",
                "message": "Done.",
                "runs": [{"seconds": None, "contacts": 0, "planned_seconds": 1.5}],
            },
        ),
    ],
)
def test_a_record_has_the_documented_keys(record, line):
    assert json.loads(compact_json(to_json(record))) == line
    assert from_json(line) == record


def test_a_header_is_written_as_it_is_read():
    line = json.loads((SAMPLES / "log-format-2.jsonl").read_text().splitlines()[0])
    assert json.loads(compact_json(header_to_json(header_from_json(line)))) == line
