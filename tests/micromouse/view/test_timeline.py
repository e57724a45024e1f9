"""What a page is made of. These tests need no browser."""

import re
from dataclasses import replace

from hal.journal.records import StepRecord
from hal.model.segments import Pose
from micromouse.logs.reader import LogReader
from micromouse.view.page import page
from micromouse.view.timeline import Timeline
from tests.helpers import SAMPLES, timeline_of

SAMPLE = SAMPLES / "log-format-1.jsonl"
HEADER = LogReader(SAMPLE).header


def test_a_correction_of_the_estimate_is_no_speed():
    timeline = Timeline(replace(HEADER, level="real", maze=None))
    for step in range(40):
        timeline(StepRecord(step / 50, 0, Pose(0, 4 * step + 40 * (step > 20), 0)))
    assert max(frame.speed for frame in timeline.frames) == 200


def test_ten_minutes_stay_under_5_mb():
    timeline, steps = (
        Timeline(HEADER),
        [each for each in LogReader(SAMPLE).records if isinstance(each, StepRecord)],
    )
    for index in range(60_000):
        far = Pose(1234.5, 2345.6, 123.456)
        timeline(replace(steps[index % len(steps)], time=index / 100, truth=far, pose=far))
    assert len(timeline.frames) >= 15_000
    assert len(page(timeline).encode()) < 5_000_000


def test_the_timeline_of_a_race_has_the_terminals_lines(cli, tmp_path):
    out = cli("race", "practice", "--sim", "grid", "--runs", 2, "--log", log := tmp_path / "log").out
    outcomes = {event[2]: event[3] for event in timeline_of(log).events if event[1] == "outcome"}
    runs = [line for line in outcomes.values() if line.startswith("Run")]
    assert len(runs) == 2
    assert runs == re.findall("^Run .*", out, re.MULTILINE)


def test_the_page_of_a_log_that_was_cut_off_holds_a_warning(cli, tmp_path):
    (log := tmp_path / "cut.jsonl").write_bytes(SAMPLE.read_bytes()[:12_000])
    assert "is incomplete" in cli("replay", log).err
    assert "This log is incomplete" in log.with_suffix(".html").read_text("utf-8")
