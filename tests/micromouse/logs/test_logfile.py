"""Writing logs, whatever the disk does."""

import os
import subprocess
import sys
import threading

import pytest

from hal.journal.records import ResumeRecord
from micromouse.logs import logfile
from micromouse.logs.reader import LogReader
from tests.helpers import SAMPLES

SAMPLE = SAMPLES / "log-format-1.jsonl"
HEADER = LogReader(SAMPLE).header


def test_a_log_is_replaced_only_by_a_run_that_began(cli, tmp_path):
    (log := tmp_path / "run.jsonl").write_bytes(SAMPLE.read_bytes())
    assert (
        cli("find", "--real", "--robot", "ukmarsbot", "--port", tmp_path / "none", "--log", log).status == 3
    )
    assert log.read_bytes() == SAMPLE.read_bytes()
    cli("find", "practice", "--sim", "grid", "--log", log)
    assert LogReader(log).header.title == "find practice"
    assert log.read_text().count('"title"') == 1


@pytest.mark.soak
def test_a_full_disk_does_not_stop_the_robot(tmp_path):
    limited = (
        "import resource as r, micromouse.cli.main as c; r.setrlimit(r.RLIMIT_FSIZE, (9999, 9999)); c.main()"
    )
    command = [
        sys.executable,
        "-B",
        "-c",
        limited,
        "find",
        "practice",
        "--goal",
        "0,1",
        "--log",
        tmp_path / "run.jsonl",
    ]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert result.returncode == 0
    assert "ends early" in result.stderr


@pytest.mark.linux
def test_a_stuck_disk_never_holds_up_the_caller(tmp_path):
    os.mkfifo(pipe := tmp_path / "run.jsonl")
    never_read = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    writer = logfile.LogWriter(pipe, HEADER, blocking=False)

    def record_much():
        for _ in range(100_000):
            writer(ResumeRecord(done=True))

    caller = threading.Thread(target=record_much)
    caller.start()
    caller.join(30)
    was_held_up = caller.is_alive()
    os.close(never_read)
    writer.close()
    assert not was_held_up
    assert writer.trouble == "the disk is too slow"


def test_default_logs_keep_within_their_space(tmp_path, mocker):
    mocker.patch.dict("os.environ", {"STATE_DIRECTORY": str(tmp_path)})
    for age, name in enumerate(["run-3-0-0.jsonl", "run-2-0-0.jsonl", "run-1-0-0.jsonl", "mine.jsonl"]):
        with (tmp_path / name).open("wb") as file:
            file.truncate(60_000_000)
        os.utime(tmp_path / name, (1000 - age,) * 2)
    writer = logfile.LogWriter(logfile.new_default_path(), HEADER, blocking=True, most_bytes=20_000)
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
