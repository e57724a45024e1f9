import csv
import json
import os
import subprocess
import sys
import threading
import urllib.error
import urllib.request
from contextlib import closing
from xml.etree import ElementTree

import pytest

from hal.config.load import edited, read_robot_file
from hal.journal.records import ResumeRecord
from micromouse.logs import logfile
from micromouse.logs.encoding import from_json, to_json
from micromouse.logs.reader import LogReader
from micromouse.view.live_map import live_map
from micromouse.view.live_server import LiveServer
from tests.helpers import ROBOTS, SAMPLES, timeline_of

SAMPLE = SAMPLES / "log-format-1.jsonl"
HEADER = LogReader(SAMPLE).header


def test_format_1_opens_whole():
    timeline = timeline_of(SAMPLE)
    assert timeline.events[-1][1:] == ["end", "Found the cheese at (0, 1) after 1 move."]
    assert timeline.frames[-1].truth[:2] == pytest.approx([0, 180], abs=8)
    assert "| ^ |" in live_map(timeline)


def test_a_route_of_format_1_becomes_its_line():
    records = LogReader(SAMPLES / "log-format-1-race.jsonl").records
    (route,) = next(record.arguments for record in records if getattr(record, "name", "") == "follow")
    assert route.line[-1][:3] == pytest.approx((360, 360, 0), abs=0.1)
    assert (route.line[0].speed, route.line[-1].speed) == (0, 0)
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


@pytest.mark.parametrize(
    "damage", ["[0.0,0.0],", '[0,0,0,0,0,"luck"],', "[0,NaN,0,0,0,null],", "[0,0,0,0,0,null],"]
)
def test_a_damaged_line_is_named(cli, tmp_path, damage):
    text = (SAMPLES / "log-format-2.jsonl").read_text().replace('"line":[', f'"line":[{damage}')
    (log := tmp_path / "bad.jsonl").write_text(text)
    status, _, err = cli("replay", log)
    assert (status, "a record is damaged" in err) == (2, True)


def test_dashes_are_a_part_of_exploring(cli, tmp_path):
    result = cli(
        "race", "contest", "--sim", "grid", "--runs", 1, "--json", "--log", log := tmp_path / "log"
    ).json
    events = timeline_of(log).events
    assert '"is_a_dash":true' in log.read_text()
    assert [event[2] for event in events if event[1] == "phase"] == ["Exploring", "Run 1"]
    assert f"Exploring: {result['explore_moves']} moves" in [
        event[3] for event in events if event[1] == "outcome"
    ]


@pytest.mark.parametrize("sample", [SAMPLE, SAMPLES / "log-format-2.jsonl"])
def test_a_log_is_written_as_it_is_read(sample):
    _, *lines = map(json.loads, sample.read_text().splitlines())
    assert [json.loads(json.dumps(to_json(from_json(line)))) for line in lines] == lines


@pytest.mark.parametrize(
    ("command", "name"),
    [("find", "pi-zero"), *(pytest.param("race", name, marks=pytest.mark.soak) for name in ROBOTS[1:])],
)
def test_a_log_replays_exactly_until_the_code_changes(cli, tmp_path, mocker, command, name):
    log = tmp_path / "run.jsonl"
    options = [command, "practice", "--robot", name, "--sim", "wire", "--json"]
    if command == "race":
        options += ["--runs", 1]
    assert cli(*options, "--log", log).json == cli(*options).json
    assert "the same commands" in cli("replay", log, "--check").out
    mocker.patch("hal.motion.follower._DAMPING", 0.6)
    status, out, _ = cli("replay", log, "--check")
    assert (status, "first difference is at step" in out) == (1, True)


@pytest.mark.parametrize(
    ("command", "mistake", "crashes"),
    [
        ("find", {"wheels.diameter": 24, "wheels.track": 60}, 1),
        ("race", {"motors.left_gain": 2000, "motors.friction": 0}, 5),
    ],
)
@pytest.mark.soak
def test_crashes_are_recorded_and_replayed(cli, tmp_path, command, mistake, crashes):
    log, robot = tmp_path / "run.jsonl", tmp_path / "wrong.toml"
    robot.write_text(edited(read_robot_file("pi-zero"), "", mistake))
    assert cli(command, "practice", "--robot", robot, "--actual", "pi-zero", "--log", log).status == 3
    kinds = [event[1] for event in timeline_of(log).events]
    assert kinds.count("start") == kinds.count("fault") == crashes
    assert kinds[-1] == "end"
    assert cli("replay", log, "--check").status == 0


@pytest.mark.parametrize("command", ["find", "race"])
def test_a_run_on_the_grid_has_a_page_but_nothing_to_check(cli, tmp_path, command):
    cli(command, "practice", "--sim", "grid", "--log", log := tmp_path / "run.jsonl")
    assert timeline_of(log).frames[-1].believed[:2] == pytest.approx([360, 360], abs=1)
    assert (cli("replay", log).status, (tmp_path / "run.html").exists()) == (0, True)
    assert cli("replay", log, "--check").status == 2


@pytest.mark.parametrize("tail", [b"", b"\0" * 300])
def test_a_log_cut_off_by_a_power_loss_opens_up_to_its_last_whole_line(cli, tmp_path, tail):
    (log := tmp_path / "cut.jsonl").write_bytes((kept := SAMPLE.read_bytes()[:12_000]) + tail)
    assert cli("replay", log, "--csv", tmp_path / "signals.csv", "--html", tmp_path / "page.html").status == 0
    rows = list(csv.DictReader((tmp_path / "signals.csv").read_text().splitlines()))
    assert len(rows) == kept.rpartition(b"\n")[0].count(b'"kind":"step"') > 10
    assert float(rows[-1]["true_heading"]) == pytest.approx(1.57, abs=0.1)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"format":1', '"format":3', "format 3"),
        ('{"kind":"header"', "hello", "no micromouse log"),
        ('{"kind":"start"', "x", "line 2 is damaged"),
        ('"pose":[', '"pose":["x",', "line 5: a record is damaged"),
        ('"kind":"resume"', '"kind":"resum"', "line 4: a record is damaged"),
        ('"name":"hasCheese"', '"name":"close"', "no call is named 'close'"),
        ('"start":[0,0]', '"start":"x"', "line 1: a record is damaged"),
        ('"message":"Found', '"message":[],"x":"', "is no str"),
        ('{"kind":"resume"', "\0" * 99 + '\n{"kind":"resume"', "line 4 is damaged"),
    ],
)
def test_a_bad_log_is_named(cli, tmp_path, old, new, cause):
    (log := tmp_path / "bad.jsonl").write_text(SAMPLE.read_text().replace(old, new, 1))
    status, _, err = cli("replay", log)
    assert (status, cause in err) == (2, True)


def test_check_passes_over_no_damage_in_silence(cli, tmp_path):
    lines = SAMPLE.read_text().splitlines()

    def check(kept):
        (log := tmp_path / "run.jsonl").write_text("\n".join(kept))
        return cli("replay", log, "--check")

    assert "incomplete" not in check(lines).err
    assert "incomplete: it stops after line 9," in check(lines[:9]).err
    assert "incomplete: its last line, 10, is cut off" in check([*lines[:9], lines[9][:20]]).err
    assert f"its last line, {len(lines) + 1}, is cut off or damaged" in check([*lines, "junk"]).err
    assert f"line {len(lines) - 1} is damaged" in check([*lines[:-2], "junk", lines[-1]]).err
    assert "line 4: a record is damaged (this step belongs to no robot" in check([lines[0], *lines[2:]]).err


@pytest.mark.parametrize("beginning", [b"", SAMPLE.read_bytes()[:12_000], b"\n" * 2000], ids=len)
def test_a_huge_file_is_refused_without_being_read(cli, tmp_path, beginning):
    with (log := tmp_path / "huge.jsonl").open("wb") as file:
        file.write(beginning)
        file.truncate(10**12)  # a hole; reading it would take hours
    status, _, err = cli("replay", log)
    assert (status, "no micromouse log" in err) == (2, True)


@pytest.mark.parametrize(
    "command", [["find", "--log"], ["race", "--html"], ["plan", "--svg"], ["replay", SAMPLE, "--csv"]]
)
def test_a_file_of_another_kind_is_not_overwritten(cli, tmp_path, command):
    (notes := tmp_path / "notes.txt").write_text("mine")
    assert (cli(*command, notes).status, notes.read_text()) == (2, "mine")


def test_a_log_is_replaced_only_by_a_run_that_began(cli, tmp_path):
    (log := tmp_path / "run.jsonl").write_bytes(SAMPLE.read_bytes())
    assert (
        cli("find", "--real", "--robot", "ukmarsbot", "--port", tmp_path / "none", "--log", log).status == 3
    )
    assert log.read_bytes() == SAMPLE.read_bytes()
    cli("find", "practice", "--sim", "grid", "--log", log)
    assert (LogReader(log).header.title, log.read_text().count('"title"')) == ("find practice", 1)


def test_a_pipe_is_written_to_and_stays_a_pipe(cli, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    assert cli("maze", "show", "practice", "--svg", pipe).status == 0
    assert (os.read(reader, 4), pipe.is_fifo()) == (b"<svg", True)
    os.close(reader)


def test_a_full_disk_does_not_stop_the_robot(tmp_path):
    limited = (
        "import resource as r, micromouse.cli.main as c; r.setrlimit(r.RLIMIT_FSIZE, (9999, 9999)); c.main()"
    )
    command = [sys.executable, "-B", "-c", limited, "find", "practice", "--log", tmp_path / "run.jsonl"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert (result.returncode, "ends early" in result.stderr) == (0, True)


def test_a_stuck_disk_never_holds_up_the_caller(tmp_path, mocker):
    freed = threading.Event()
    mocker.patch.object(logfile.LogWriter, "_write", lambda self: freed.wait(60))
    writer = logfile.LogWriter(tmp_path / "run.jsonl", HEADER, patient=False)
    for _ in range(40_000):
        writer(ResumeRecord(done=True))
    assert writer.trouble == "the disk is too slow"
    freed.set()
    writer.close()


def test_default_logs_keep_within_their_space(tmp_path, mocker):
    mocker.patch.dict("os.environ", {"STATE_DIRECTORY": str(tmp_path)})
    for age, name in enumerate(["run-3-0-0.jsonl", "run-2-0-0.jsonl", "run-1-0-0.jsonl", "mine.jsonl"]):
        with (tmp_path / name).open("wb") as file:
            file.truncate(60_000_000)
        os.utime(tmp_path / name, (1000 - age,) * 2)
    writer = logfile.LogWriter(logfile.new_default_path(), HEADER, patient=True, most_bytes=20_000)
    for _ in range(5000):
        writer(ResumeRecord(done=True))
    writer.close()
    assert {path.name for path in tmp_path.iterdir()} == {
        "run-3-0-0.jsonl",
        "run-2-0-0.jsonl",
        "mine.jsonl",
        writer.path.name,
    }
    assert 0 < writer.path.stat().st_size <= 20_000


def test_the_live_server_only_reads():
    timeline, direct = timeline_of(SAMPLE), urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with closing(LiveServer("127.0.0.1", 0)) as server:
        server.show(timeline)
        assert json.load(direct.open(f"{server.url}more/2/0", timeout=60))["frames"] == [
            frame.row() for frame in timeline.frames[2:]
        ]
        for request in (
            urllib.request.Request(server.url, b"stop"),
            urllib.request.Request(f"{server.url}page.js"),
            urllib.request.Request(server.url, headers={"Host": "elsewhere.example"}),
        ):
            with pytest.raises(urllib.error.HTTPError):
                direct.open(request, timeout=60)


@pytest.mark.parametrize(("command", "lines"), [(["maze", "show"], 0), (["compass"], 1)])
def test_svg(cli, tmp_path, command, lines):
    assert cli(*command, "contest", "--svg", path := tmp_path / "maze.svg").status == 0
    assert len(ElementTree.parse(path).findall("{*}polyline")) == lines
