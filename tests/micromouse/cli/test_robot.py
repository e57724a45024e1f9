import math
import re

import pytest

from hal import RobotFault, load_robot
from hal.config.load import read_robot_file
from simulator.conditions import ROUGH
from simulator.faults import faults_of
from simulator.mazes.generate import corridor
from simulator.physics.world import World


def comments(text):
    return re.findall("#.*", text)


def test_init_keeps_the_comments_and_overwrites_only_when_told(cli, mine):
    assert comments(mine.read_text("utf-8")) == comments(read_robot_file("pi-zero"))
    assert load_robot(mine).name == "mine"
    assert cli("robot", "init", mine, "--robot", "ukmarsbot").status == 2
    assert load_robot(mine).board.driver == "gpio"
    assert cli("robot", "init", mine, "--robot", "ukmarsbot", "--force").status == 0
    assert load_robot(mine).board.driver == "ukmarsey"


def test_doctor_gives_the_line_that_mends_the_file(cli, mine):
    mine.write_text(
        mine.read_text("utf-8").replace("reverse_encoder = false", "reverse_encoder = true", 1), "utf-8"
    )
    status, out, _ = cli(
        "robot", "doctor", "--robot", mine, "--sim", "wire", "--actual", "pi-zero", "--seconds", 0.5
    )
    assert status == 1
    assert "The left encoder is reversed. Set reverse_encoder = false in [board.left]." in out
    assert out.endswith("1 thing to fix. 2 checks skipped.\n")


def test_a_rehearsal_flags_a_motor_pin_that_boots_high(cli, mine, mocker):
    mocker.patch("micromouse.cli.robot.check_robot", return_value=[])
    mine.write_text(mine.read_text("utf-8").replace("motor = [12, 16]", "motor = [0, 16]"), "utf-8")
    status, out, _ = cli("robot", "doctor", "--robot", mine, "--sim", "physics", "--seconds", 0.5)
    assert status == 1
    assert "FIX  Motor pin 0 is high" in out


def test_a_sensor_on_the_wrong_side_draws_one_warning(cli, mine):
    mine.write_text(text := mine.read_text("utf-8").replace("y = 20", "y = -20"), "utf-8")
    place = f"{mine}, line {text.splitlines().index('y = -20') + 1}: sensors.left.y: it looks left"
    with pytest.warns(UserWarning, match=re.escape(place)):
        load_robot(mine)
    status, _, err = cli("find", "practice", "--robot", mine, "--actual", mine, "--sim", "grid")
    assert status == 0
    assert err.count("\n") == 1
    assert err.startswith(f"Warning: {place}")


@pytest.mark.soak
def test_calibrate_writes_what_it_measured_and_keeps_the_comments(cli, tmp_path):
    path = tmp_path / "rough.toml"
    path.write_text(before := read_robot_file("ukmarsbot"), "utf-8")
    status, out, _ = cli(
        "robot", "calibrate", "--robot", path, "--sim", "wire", "--conditions", "rough", "--seed", 1
    )
    assert status == 0
    assert re.search(r"Measured, with these standard deviations: .*sensors\.left\.scale to \d", out)
    assert comments(path.read_text("utf-8")) == comments(before)

    stated, measured = load_robot("ukmarsbot"), load_robot(path)
    true = World(corridor(3), stated, 1, ROUGH).sensors["left"]
    assert measured.sensors.left.angle == pytest.approx(math.degrees(true.aim), abs=1)
    assert measured.sensors.left.incidence_power == pytest.approx(true.optics.power, abs=0.25)
    assert measured.sensors.left.beam
    assert measured.motors == stated.motors  # the firmware drives them


@pytest.mark.soak
def test_calibrate_writes_the_threshold_and_the_motors_of_a_robot_with_one_sensor(cli, tmp_path):
    path = tmp_path / "xrp.toml"
    path.write_text(read_robot_file("xrp").replace("active_low = true  #", "active_low = false  #"), "utf-8")
    status, out, _ = cli("robot", "calibrate", "--robot", path, "--sim", "wire", "--actual", "xrp")
    assert status == 0
    assert re.search(r"target.active_low +false -> true", out)
    measured, true = load_robot(path), World(corridor(3), load_robot("xrp")).chassis
    assert measured.target.threshold == pytest.approx((328 + 1023) / 2, abs=2)
    assert measured.motors.left_gain == pytest.approx(true.left.gain, rel=0.04)


def test_a_calibration_whose_steps_are_all_skipped_claims_no_update(cli, tmp_path, mocker):
    cli("robot", "init", tmp_path / "my.toml", "--robot", "xrp")
    for request in ("switch_on", "face_wall"):
        mocker.patch(f"simulator.operator.VirtualOperator.{request}", return_value=False)
    result = cli("robot", "calibrate", "--robot", tmp_path / "my.toml", "--sim", "physics")
    assert "No value has changed" in result.out
    assert "Updated" not in result.out


@pytest.mark.parametrize("command", [("find", "--real", "--no-log"), ("robot", "doctor")])
def test_a_forgotten_robot_option_is_pointed_out(cli, mine, mocker, command):
    mocker.patch("hal.connection.Rig.open", side_effect=RobotFault("No robot is here."))
    mocker.patch("hal.connection.Watchdog")
    assert "add --robot FILE" in cli(*command).err
    assert "add --robot FILE" not in cli(*command, "--robot", mine).err


def test_a_robot_file_in_the_mazes_place_is_pointed_out(cli):
    assert "write --robot my.toml" in cli("find", "my.toml").err


def test_a_calibration_that_fails_leaves_the_file_alone(cli, mine):
    mine.write_text(
        before := mine.read_text("utf-8").replace('response = "linear"', 'response = "inverse"', 1), "utf-8"
    )
    status, _, err = cli("robot", "calibrate", "--robot", mine, "--sim", "physics", "--actual", "pi-zero")
    assert status == 3
    assert mine.read_text("utf-8") == before
    assert "The left sensor" in err


@pytest.mark.parametrize(
    "arguments",
    [
        ["robot", "install", "--robot", "pi-zero", "--user", "root", "--dry-run"],
        ["robot", "emulate", "--robot", "pi-zero"],
        ["robot", "calibrate", "--robot", "pi-zero", "--sim", "wire"],
        ["robot", "calibrate", "--robot", "pi-zero", "--dry-run", "--yes", "--conditions", "rough"],
        ["robot", "calibrate", "--robot", "xrp", "--dry-run", "--sim", "physics", "--yes"],
        ["find", "--port", "loop://", "--robot", "ukmarsbot"],
        ["find", "practice", "--real"],
        ["find", "--real", "--port", "loop://"],
    ],
    ids=" ".join,
)
def test_what_makes_no_sense_is_refused(cli, arguments):
    assert cli(*arguments).status == 2


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("x = " + "[" * 5000, "nested too deeply"),
        ("x = " + "1" * 5000, "line 1 has a number of over"),
        ("x = 0x" + "f" * 5000, "line 1 has a number of over"),
        ("a." * 20_000 + "a = 1", "line 1 has over 300 dots"),
        ("[" + "a." * 20_000 + "a]", "line 1 has over 300 dots"),
        ("format = " + ("[{" + "a." * 250 + "a = [\n") * 20 + "]}]" * 20, "format"),
    ],
    ids=["lists", "digits", "hex digits", "key", "table", "lists of keys"],
)
@pytest.mark.parametrize("option", ["--robot", "--conditions"])
def test_toml_that_would_cost_the_parser_dear_is_refused(cli, tmp_path, option, line, cause):
    (path := tmp_path / "costly.toml").write_text(line, "utf-8")
    status, _, err = cli("find", option, path)
    assert status == 2
    assert cause in err


def test_control_characters_do_not_reach_the_terminal(cli, mine):
    mine.write_text(mine.read_text("utf-8").replace('"mine"', r'"a\u001b[2J\u009b\nb"', 1), "utf-8")
    assert (
        r"a\x1b[2J\x9b\nb, simulated"
        in cli("find", "practice", "--robot", mine, "--max-moves", 0, "--goal", "0,0").out
    )
    assert r"Error: \x1b[2J: " in cli("find", "\x1b[2J").err


@pytest.mark.parametrize(
    ("kind", "line"),
    [("sunlight", "FIX  Sunlight blinds the "), ("dead bus", "FIX  Nothing answers on the I2C bus")],
)
def test_doctor_counts_the_sun_or_a_dead_bus_as_one_thing_to_fix(cli, mocker, kind, line):
    def faulty_world(*arguments):
        world = World(*arguments)
        faults_of(world.config)[kind].inject(world)
        return world

    mocker.patch("simulator.simulation.World", faulty_world)
    status, out, _ = cli("robot", "doctor", "--sim", "wire", "--seconds", 0.5)
    assert status == 1
    assert line in out
    assert "1 thing to fix." in out
