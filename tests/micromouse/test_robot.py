import re
import shutil
import subprocess

import pytest

from hal import load_robot
from hal.config.load import edited, read_robot_file
from simulator import Simulation
from tests.helpers import ROBOTS, hall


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


@pytest.mark.parametrize(("name", "way"), list(zip(ROBOTS, (-1, 1, -1), strict=True)))
def test_a_file_that_is_far_off_runs_clean_once_calibrated(cli, tmp_path, name, way):
    true, path = load_robot(name), tmp_path / "off.toml"
    wrong = {
        "wheels.diameter": 32 * (1 + 0.05 * way),
        "wheels.track": 76 * (1 - 0.05 * way),
        "motors.left_gain": 475 * (1 + 0.3 * way),
        "motors.right_gain": 475 * (1 - 0.3 * way),
    } | {
        f"sensors.{side}.scale": sensor.scale * (1 + 0.3 * way * sign)
        for (side, sensor), sign in zip(true.sensors.named().items(), (1, -1, -1), strict=True)
    }
    path.write_text(before := edited(read_robot_file(name), name, wrong))
    options = "--robot", path, "--sim", "wire", "--actual", name, "--seed", 2 + way
    assert cli("find", "small", *options).status == 3
    assert cli("robot", "calibrate", *options).status == 0
    result = cli("find", "small", *options, "--json")
    assert (result.status, result.json["contacts"]) == (0, 0)
    assert comments(path.read_text()) == comments(before)

    measured, body = load_robot(path), Simulation(hall(1, 1), true, seed=2 + way)._world.chassis
    assert measured.wheels.diameter == pytest.approx(16 * (body.left.size + body.right.size), rel=0.01)
    assert measured.wheels.track == pytest.approx(body.track, rel=0.01)
    if name != "ukmarsbot":
        motors = measured.motors
        assert (motors.left_gain, motors.right_gain) == pytest.approx(
            (body.left.gain, body.right.gain), rel=0.08
        )
        assert (motors.time_constant, motors.friction) == pytest.approx((0.19, 0.34), rel=0.2)


def test_a_calibration_that_fails_leaves_the_file_alone(cli, mine):
    mine.write_text(before := mine.read_text().replace("angle = 45", "angle = 80"))
    status, _, err = cli("robot", "calibrate", "--robot", mine, "--sim", "physics", "--actual", "pi-zero")
    assert (status, mine.read_text()) == (3, before)
    assert "left sensor's readings miss" in err


def test_the_unit_keeps_a_strange_file_name_as_one_word(cli, mine):
    strange = mine.rename(mine.with_name('my "100%" $HOME\nExecStart=x.toml'))
    status, unit, _ = cli("robot", "install", "--robot", strange, "--user", "builder", "--dry-run")
    assert status == 0
    assert unit.count(r'my \x22100%%\x22 $$HOME\x0aExecStart=x.toml"') == 2
    assert all(part in unit for part in ("\nUser=builder\n", "--real --wait", "WatchdogSec=", "robot stop"))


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
        ["find", "--port", "loop://", "--robot", "ukmarsbot"],
        ["find", "practice", "--real"],
        ["find", "--real", "--port", "loop://"],
    ],
    ids=" ".join,
)
def test_what_makes_no_sense_is_refused(cli, arguments):
    assert cli(*arguments).status == 2
