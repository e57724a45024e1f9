import os
import pwd
import re
import shutil
import subprocess
import sys

import pytest

from hal import load_robot
from micromouse.setup.preflight import obstacles


@pytest.fixture
def sound_computer(mocker):
    return mocker.patch("micromouse.setup.preflight.obstacles", return_value=[])


def test_the_unit_keeps_a_strange_file_name_as_one_word(cli, mine, sound_computer):
    strange = mine.rename(mine.with_name('my "100%" $HOME\nExecStart=x.toml'))
    status, unit, _ = cli("robot", "install", "--robot", strange, "--user", "builder", "--dry-run")
    assert status == 0
    assert unit.count(r'my \x22100%%\x22 $$HOME\x0aExecStart=x.toml"') == 2
    for part in ("\nUser=builder\n", "--real --wait", "WatchdogSec=", "robot stop"):
        assert part in unit


def test_the_unit_lets_the_watchdog_outlive_the_program(cli, mine, sound_computer):
    _, unit, _ = cli("robot", "install", "--robot", mine, "--user", "builder", "--dry-run")
    assert [line for line in unit.splitlines() if "Kill" in line] == ["KillMode=control-group"]


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd-analyze")
def test_systemd_accepts_the_unit(cli, mine, tmp_path, sound_computer):
    assert cli("robot", "install", "--robot", mine, "--user", "daemon", "--folder", tmp_path).status == 0
    command = ["systemd-analyze", "verify", tmp_path / "micromouse.service"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert result.returncode == 0
    assert "micromouse.service" not in result.stderr


def test_a_robot_without_a_floor_sensor_needs_a_goal(cli, mine, sound_computer):
    mine.write_text(re.sub(r"(?s)\[target\].*?\n\n", "", mine.read_text()))
    install = "robot", "install", "--robot", mine, "--user", "builder", "--dry-run"
    status, out, err = cli(*install)
    assert status == 2
    assert out == ""
    assert "--goal X,Y" in err
    unit = cli(*install, "--goal", "(3, 4)\n", "--goal", "2x2", "--start", "1,0").out
    assert " find --start 1,0 --goal 2,2 --goal 3,4 --real --wait " in unit


@pytest.mark.parametrize("cells", [["--goal", "16,3"], ["--start", "7,7"]])
def test_a_race_that_cannot_be_run_is_refused(cli, mine, cells):
    status, out, err = cli("robot", "install", "--robot", mine, "--race", "--dry-run", *cells)
    assert status == 2
    assert out == ""
    assert "[race]" in err


def test_an_obstacle_keeps_the_unit_from_being_written(cli, mine, tmp_path, sound_computer):
    sound_computer.return_value = ["No lgpio."]
    install = "robot", "install", "--robot", mine, "--user", "daemon", "--folder", tmp_path
    status, _, err = cli(*install)
    assert status == 2
    assert "Error: No lgpio." in err
    assert not (tmp_path / "micromouse.service").exists()
    status, _, err = cli(*install, "--force")
    assert status == 0
    assert "Warning: No lgpio." in err
    assert (tmp_path / "micromouse.service").exists()


def test_python_is_tried_without_this_shells_folder_and_path(mine, tmp_path, monkeypatch):
    """A Python without site-packages stands for one in which nothing was installed."""
    (python := tmp_path / "python").write_text(f'#!/bin/sh\nexec "{sys.executable}" -S "$@"\n')
    monkeypatch.setattr(sys, "executable", str(python))
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(sys.path))
    user = pwd.getpwuid(os.geteuid()).pw_name
    (cannot_run,) = obstacles(load_robot(mine), mine, user)
    assert f"cannot run {python}: Permission denied" in cannot_run
    python.chmod(0o755)
    found = "\n".join(obstacles(load_robot(mine), mine, user))
    for part in ("library lgpio", "library adafruit_vl53l4cd", "cannot import micromouse"):
        assert part in found
