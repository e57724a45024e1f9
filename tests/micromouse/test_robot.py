import math
import re
import shutil
import subprocess

import pytest

from hal import load_robot
from hal.config.load import read_robot_file
from simulator.conditions import ROUGH
from simulator.generate import corridor
from simulator.world import World


@pytest.fixture
def mine(cli, tmp_path):
    assert cli("robot", "init", tmp_path / "mine.toml").status == 0
    return tmp_path / "mine.toml"


def comments(text):
    return re.findall("#.*", text)


def test_init_keeps_the_comments_and_overwrites_only_when_told(cli, mine):
    assert comments(mine.read_text()) == comments(read_robot_file("pi-zero"))
    assert load_robot(mine).name == "mine"
    assert cli("robot", "init", mine, "--robot", "ukmarsbot").status == 2
    assert load_robot(mine).board.driver == "gpio"
    assert cli("robot", "init", mine, "--robot", "ukmarsbot", "--force").status == 0
    assert load_robot(mine).board.driver == "ukmarsey"


def test_doctor_gives_the_line_that_mends_the_file(cli, mine):
    mine.write_text(mine.read_text().replace("reverse_encoder = false", "reverse_encoder = true", 1))
    status, out, _ = cli(
        "robot", "doctor", "--robot", mine, "--sim", "wire", "--actual", "pi-zero", "--seconds", 0.5
    )
    assert status == 1
    assert "The left encoder is reversed. Set reverse_encoder = false in [board.left]." in out


def test_calibrate_writes_what_it_measured_and_keeps_the_comments(cli, tmp_path):
    path = tmp_path / "rough.toml"
    path.write_text(before := read_robot_file("ukmarsbot"))
    status, out, _ = cli(
        "robot", "calibrate", "--robot", path, "--sim", "wire", "--conditions", "rough", "--seed", 1
    )
    assert status == 0
    old, new = re.search(r"walls by (\S+) mm with the old values, and by (\S+) mm with the new", out).groups()
    assert float(old) > 2 * float(new)
    assert comments(path.read_text()) == comments(before)

    stated, measured = load_robot("ukmarsbot"), load_robot(path)
    true = World(corridor(3), stated, 1, ROUGH).sensors["left"]
    assert measured.sensors.left.angle == pytest.approx(math.degrees(true.aim), abs=1)
    assert measured.sensors.left.incidence_power == pytest.approx(true.optics.power, abs=0.25)
    assert measured.sensors.left.beam
    assert measured.motors == stated.motors  # the firmware drives them


def test_a_calibration_that_fails_leaves_the_file_alone(cli, mine):
    mine.write_text(before := mine.read_text().replace('response = "linear"', 'response = "inverse"', 1))
    status, _, err = cli("robot", "calibrate", "--robot", mine, "--sim", "physics", "--actual", "pi-zero")
    assert (status, mine.read_text()) == (3, before)
    assert "The left sensor" in err


def test_the_unit_keeps_a_strange_file_name_as_one_word(cli, mine):
    strange = mine.rename(mine.with_name('my "100%" $HOME\nExecStart=x.toml'))
    status, unit, _ = cli("robot", "install", "--robot", strange, "--user", "builder", "--dry-run")
    assert status == 0
    assert unit.count(r'my \x22100%%\x22 $$HOME\x0aExecStart=x.toml"') == 2
    assert all(part in unit for part in ("\nUser=builder\n", "--real --wait", "WatchdogSec=", "robot stop"))


def test_the_unit_lets_the_watchdog_outlive_the_program(cli, mine):
    _, unit, _ = cli("robot", "install", "--robot", mine, "--user", "builder", "--dry-run")
    assert [line for line in unit.splitlines() if "Kill" in line] == ["KillMode=control-group"]


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd-analyze")
def test_systemd_accepts_the_unit(cli, mine, tmp_path):
    assert cli("robot", "install", "--robot", mine, "--user", "daemon", "--folder", tmp_path).status == 0
    command = ["systemd-analyze", "verify", tmp_path / "micromouse.service"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert result.returncode == 0
    assert "micromouse.service" not in result.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        ["robot", "install", "--robot", "pi-zero", "--user", "root", "--dry-run"],
        ["robot", "emulate", "--robot", "pi-zero"],
        ["robot", "calibrate", "--robot", "pi-zero", "--sim", "wire"],
        ["robot", "calibrate", "--robot", "pi-zero", "--dry-run", "--yes", "--conditions", "rough"],
        ["find", "--port", "loop://", "--robot", "ukmarsbot"],
        ["find", "practice", "--real"],
        ["find", "--real", "--port", "loop://"],
    ],
    ids=" ".join,
)
def test_what_makes_no_sense_is_refused(cli, arguments):
    assert cli(*arguments).status == 2
