"""Writing over a file, with a full disk or a kill in the middle."""

import errno
import signal
import subprocess
import sys

import pytest

from hal.drivers.host import load_key
from micromouse.files import write_atomically
from micromouse.logs.reader import LogReader
from micromouse.setup.flash import store_key
from micromouse.setup.wizard.draft import Draft
from tests.helpers import SAMPLES

EARLIER = (SAMPLES / "log-format-2.jsonl").read_bytes()


@pytest.fixture
def fill_the_disk(mocker):
    return lambda: mocker.patch("os.fsync", side_effect=OSError(errno.ENOSPC, "No space left on device"))


def run(code, *arguments):
    command = [sys.executable, "-B", "-c", code, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_a_kill_leaves_the_old_file_and_no_draft(tmp_path):
    (path := tmp_path / "my.toml").write_text("old")
    killed = run(
        "import os, pathlib, sys; from micromouse.files import write_atomically; "
        "os.fsync = lambda _: os.kill(os.getpid(), 9); write_atomically(pathlib.Path(sys.argv[1]), 'new')",
        path,
    )
    assert killed.returncode == -signal.SIGKILL
    assert path.read_text() == "old"
    assert names(tmp_path) == ["my.toml"]


@pytest.mark.parametrize("unnamed_files", [True, False])
def test_the_next_write_clears_a_draft_away_and_keeps_the_permissions(tmp_path, monkeypatch, unnamed_files):
    if not unnamed_files:
        monkeypatch.setattr("hal.system.open_unnamed", lambda folder: None)
    (path := tmp_path / "my.toml").touch(mode=0o640)
    (tmp_path / ".my.toml.draft").write_text("half")
    write_atomically(path, "new")
    assert path.read_text() == "new"
    assert path.stat().st_mode & 0o777 == 0o640
    assert names(tmp_path) == ["my.toml"]


@pytest.mark.parametrize(
    ("room", "left"), [pytest.param(0, [], marks=pytest.mark.soak), (3000, ["run.jsonl.partial"])]
)
def test_a_log_that_ends_early_does_not_cost_the_earlier_one(tmp_path, room, left):
    (log := tmp_path / "run.jsonl").write_bytes(EARLIER)
    code = f"from resource import *; setrlimit(RLIMIT_FSIZE, ({room},) * 2)\n"
    code += "from micromouse.cli.main import main; main()"
    result = run(code, "find", "practice", "--sim", "grid", "--log", log)
    assert result.returncode == 0
    assert "has been kept" in result.stderr
    assert log.read_bytes() == EARLIER
    assert names(tmp_path) == ["run.jsonl", *left]


def test_the_last_whole_log_outlives_any_number_of_kills(cli, tmp_path):
    (log := tmp_path / "run.jsonl").write_bytes(EARLIER)
    code = (
        "import os; from micromouse.cli import main, recording; "
        "recording.end = lambda *_: os.kill(os.getpid(), 9); main.main()"
    )
    for _ in range(2):
        killed = run(code, "find", "contest", "--no-cheese", "--sim", "grid", "--log", log)
        assert killed.returncode == -signal.SIGKILL
        assert (tmp_path / ".run.jsonl.earlier").read_bytes() == EARLIER
    cli("find", "small", "--sim", "grid", "--log", log)
    assert LogReader(log).header.title == "find small"
    assert names(tmp_path) == ["run.jsonl", "run.jsonl.partial"]


@pytest.mark.parametrize(
    ("named", "waiting"), [(b"", EARLIER), (EARLIER[:-9], EARLIER), (EARLIER, b"older")], ids=range(3)
)
def test_the_last_whole_log_is_the_one_that_is_put_back(cli, tmp_path, fill_the_disk, named, waiting):
    (log := tmp_path / "run.jsonl").write_bytes(named)
    (tmp_path / ".run.jsonl.earlier").write_bytes(waiting)
    fill_the_disk()
    cli("find", "small", "--sim", "grid", "--log", log)
    assert log.read_bytes() == EARLIER
    assert names(tmp_path) == ["run.jsonl", "run.jsonl.partial"]


def test_a_whole_log_takes_the_place_of_the_earlier_one(cli, tmp_path):
    (log := tmp_path / "run.jsonl").write_bytes(EARLIER)
    log.chmod(0o600)
    cli("find", "small", "--sim", "grid", "--log", log)
    assert LogReader(log).header.title == "find small"
    assert names(tmp_path) == ["run.jsonl"]
    assert log.stat().st_mode & 0o777 == 0o600


def test_a_page_that_cannot_be_written_does_not_cost_the_result(cli, tmp_path, fill_the_disk):
    fill_the_disk()
    result = cli("find", "practice", "--sim", "grid", "--json", "--html", tmp_path / "run.html")
    assert result.json["found"] is True
    assert "page was not written" in result.err
    assert names(tmp_path) == []


def test_a_key_outlives_a_full_disk(tmp_path, monkeypatch, fill_the_disk):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    store_key("ab12", b"old")
    fill_the_disk()
    with pytest.raises(OSError, match="No space"):
        store_key("ab12", b"new")
    assert load_key("ab12") == b"old"


def test_the_answers_to_init_outlive_a_full_disk(cli, tmp_path, mocker, fill_the_disk):
    mocker.patch("micromouse.cli.setup.sys")  # which then seems to be a terminal
    mocker.patch("micromouse.cli.setup.Interview.robot", return_value=Draft("[maze]\ncell = 250", []))
    fill_the_disk()
    status, out, _ = cli("robot", "init", tmp_path / "my.toml")
    assert status == 2
    assert out == "[maze]\ncell = 250\n"
