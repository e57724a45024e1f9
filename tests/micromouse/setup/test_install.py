import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from typer.main import get_command

from controller.wallmap import WallMap, dump_map
from hal import load_robot
from micromouse.cli.main import application
from tests.helpers import ROOT

if sys.platform != "linux":
    pytest.skip("it needs Linux", allow_module_level=True)

import pwd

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


def parameters_of(*words):
    command = get_command(application(words[0]))
    for word in words:
        command = command.commands[word]
    return {parameter.opts[0]: parameter for parameter in command.params}


def test_install_has_every_option_of_race():
    race, install = parameters_of("race"), parameters_of("robot", "install")
    assert set(race) - set(install) == {"maze_name"}
    shown = {name for name in race.keys() & install.keys() if not install[name].hidden}
    assert set(race) - shown == {
        "maze_name",
        "--sim",
        "--seed",
        "--actual",
        "--conditions",
        "--real",
        "--wait",
    }
    for name in shown - {"--robot"}:
        assert (install[name].help, install[name].default) == (race[name].help, race[name].default)


def words_of(unit, key):
    (line,) = re.findall(f"^{key}=(.*)", unit, re.MULTILINE)
    return shlex.split(line)[3:]


def test_the_unit_races_with_the_options_given(cli, tmp_path, monkeypatch, sound_computer):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "club.toml").write_text("format = 1")
    given = (
        "--size 5x6 --rules {0}club.toml --time-limit 90.5 --runs 2 --pace 0.85 --map {0}m.json "
        "--port {0}tty --start 1,0 --goal 4,4 --log {0}r.jsonl --no-log --html {0}r.html "
        "--watch --watch-at localhost:80 --json"
    )
    install = "robot", "install", "--robot", "pico", "--user", "builder", "--dry-run", "--race"
    unit = cli(*install, *given.format("").split()).out
    assert words_of(unit, "ExecStart")[:-2] == [
        "race",
        *given.format(f"{tmp_path}/").split(),
        "--real",
        "--wait",
    ]
    assert words_of(unit, "ExecStopPost")[-2:] == ["--port", f"{tmp_path}/tty"]
    written = [tmp_path / name for name in ("m.json", "r.jsonl", "r.html")]
    assert sound_computer.call_args.args[3:] == (f"{tmp_path}/club.toml", written)
    assert words_of(cli(*install).out, "ExecStart")[:3] == ["race", "--map", "/var/lib/micromouse/map.json"]


@pytest.mark.parametrize(("size", "warns"), [("3x3", False), ("4x3", True)])
def test_a_map_of_another_size_gets_a_warning(cli, mine, sound_computer, tmp_path, mocker, size, warns):
    mocker.patch("micromouse.setup.systemd.STATE_FOLDER", tmp_path)
    (tmp_path / "map.json").write_text(dump_map(WallMap(3, 3, [(2, 2)])))
    install = "robot", "install", "--robot", mine, "--user", "b", "--dry-run", "--race"
    status, _, err = cli(*install, "--size", size)
    assert (status, "with width 3 instead of 4" in " ".join(err.split())) == (0, warns)


def test_a_strange_map_name_stays_text(cli, mine, sound_computer):
    strange = "/a b; %h $X\nUser=root"
    unit = cli(
        "robot", "install", "--robot", mine, "--user", "b", "--dry-run", "--race", "--map", strange
    ).out
    assert r' --map "/a b; %%h $$X\x0aUser=root" ' in unit


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--race --seed 0", "--seed: is for simulations"),
        ("--race --sim grid", "--sim: is for simulations"),
        ("--runs 2", "--runs: needs --race"),
        ("--map m.json", "--map: needs --race"),
        ("--race --rules nothing", "no such file"),
        ("--race --size 3x3 --goal 5,5", "outside the 3 x 3 maze"),
        ("--race --watch-at a/b", "must be like"),
        ("--race --port x", "has no port"),
        ("--race --map mine.toml", "is no map"),
        ("--race --map a --log a", "a file of its own"),
    ],
)
def test_options_that_could_not_work_are_refused(cli, mine, monkeypatch, options, message):
    monkeypatch.chdir(mine.parent)
    status, out, err = cli("robot", "install", "--robot", mine, "--dry-run", *options.split())
    assert (status, out) == (2, "")
    assert message in err


def test_the_rules_and_the_outputs_are_tried_as_the_service(mine, tmp_path, monkeypatch):
    (python := tmp_path / "python").write_text(
        f'#!/bin/sh\nPYTHONPATH="{ROOT}" exec "{sys.executable}" "$@"\n'
    )
    python.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(python))
    user = pwd.getpwuid(os.geteuid()).pw_name
    written = [tmp_path / "map.json", tmp_path / "gone" / "map.json"]
    found = "\n".join(obstacles(load_robot(mine), mine, user, str(tmp_path / "club.toml"), written))
    assert f"cannot write {written[1]}." in found
    assert str(written[0]) not in found
    assert f"cannot load {tmp_path}/club.toml" in found
