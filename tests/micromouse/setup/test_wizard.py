import os
import pty
import sys
from dataclasses import replace
from random import Random
from types import SimpleNamespace

import pytest

from hal import RobotFileError, load_robot
from hal.config.cautions import cautions
from hal.config.load import dump_robot, parse_robot
from hal.connection import with_port
from hal.doctor.hostcheck import check_motor_pins
from hal.drivers.boards.chips import CHIPS
from micromouse.setup.wizard import answers, catalogue, ports
from micromouse.setup.wizard.dialogue import Dialogue
from micromouse.setup.wizard.draft import draft
from micromouse.setup.wizard.interview import Interview
from micromouse.setup.wizard.kits import KITS
from micromouse.setup.wizard.pinouts import ChipPins
from micromouse.setup.wizard.pins import Use
from tests.helpers import ROOT

CHOICES = {
    "Which one": ["1", "2", "3", "4", "5"],
    "serial port": ["", "/dev/serial0", "socket://robot:7800"],
    "cells": ["90", "18cm", "250", "300", "600"],
    "shape": list(catalogue.SHAPES),
    "with wheels": ["40", "70", "120", "170"],
    "Which motors": [*catalogue.MOTORS, "other"],
    "rpm": ["20", "300", "10000"],
    "wheels' diameter": ["", "10", "200"],
    "driver": list(catalogue.BRIDGES),
    "encoders": list(catalogue.ENCODERS),
    "nominal": ["1S", "4xAA", "7,4", "15V"],
    "wall sensors": [*catalogue.SENSORS, "mixed", "mixed"],
    "kind of sensor": list(catalogue.SENSORS),
    "degrees": [
        "",
        "0 90",
        "90 45 0 -45 -90",
        "90 90 0 0 -90 -90 180 135",
        "0",
        "0 0",
        "0 25 25",
        "-90 -90 -90 -90",
    ],
    "gyro": list(catalogue.GYROS),
    "(y/n)": ["Y", "no"],
}


def pins_of(config):
    pins = [pin for part in config.inputs().values() for pin in (*part.pins(), *part.shared_pins())]
    return pins + [pin for taken in config.board.pins().values() for pin in taken]


def test_any_answers_give_a_safe_file_or_a_refusal_with_its_key():
    random, written, refused = Random(0), [], set()

    def answer(question):
        return random.choice(next((choices for word, choices in CHOICES.items() if word in question), [""]))

    for board in [*catalogue.BOARDS] * 50:
        parts = Interview(Dialogue(answer, say=len), []).parts(board)
        try:
            text, wiring = draft(parts, 'a "name"\n[led]\x7f')
        except RobotFileError as refusal:
            refused |= {line.partition(":")[0].partition(".")[0] for line in str(refusal).splitlines()}
            continue
        config = parse_robot(text, "the draft")
        written.append(board)
        assert not cautions(config)
        assert config.name == 'a "name"?[led]?'
        assert not any(finding.cure for finding in check_motor_pins(config))
        assert len(config.sensors.named()) == len(parts.sensors)
        assert all(f"GPIO {pin} " in " ".join([*wiring, ""]) for pin in pins_of(config))
        if config.board.has_own_pins:
            motors = *config.board.left.bridge_pins, *config.board.right.bridge_pins
            assert set(motors).isdisjoint(CHIPS[config.board.chip].awkward)
        else:
            assert {0, 1, 2, 3, 14, 15}.isdisjoint(pins_of(config))
    assert len(written) > 30
    assert set(written) == set(catalogue.BOARDS)
    assert refused == {"maze", "body", "motors", "wheels", "battery", "sensors"}


class Builder:
    """Answers each question that has a key's words with that key's next answer, and any other with Enter."""

    def __init__(self, replies):
        self.replies = {
            words: list(each) if isinstance(each, tuple) else [each] for words, each in replies.items()
        }
        self.asked, self.told = [], []

    def answer(self, question):
        self.asked.append(question)
        assert len(self.asked) < 99, self.told[-1]
        return next((left.pop(0) for words, left in self.replies.items() if words in question and left), "")

    def describe(self):
        robot = Interview(Dialogue(self.answer, self.told.append), []).robot("my")
        assert not any(self.replies.values())
        return parse_robot(robot.text, "the draft")


WIRED = {
    "wired already": "y",
    "left motor": "12, 13",
    "left encoder": "GPIO 16 and GPIO 17",
    "right motor": "18 19",
    "right encoder": "[21, 22]",
    "nSLEEP": "none",
    "front sensor": "4, 5",
    "the floor sensor": "26",
    "the button": "27",
    "wall sensors": "sonar",
    "degrees": "0",
    "cells": "250",
    "an LED": "n",
}


@pytest.mark.parametrize("board", ["gpio", "pico", "esp32"])
def test_a_wired_robot_keeps_its_pins(board):
    config = Builder({"kit": board, **WIRED}).describe()
    assert (config.board.left.motor, config.board.left.encoder) == ((12, 13), (16, 17))
    assert (config.board.right.motor, config.board.right.encoder) == ((18, 19), (21, 22))
    assert config.board.standby is None
    assert {name: each.pins() for name, each in config.inputs().items()} == {
        "front": (4, 5),
        "target": (26,),
        "button": (27,),
    }


PI, PICO, ESP32 = {"kit": "gpio"}, {"kit": "pico"}, {"kit": "esp32"}
GYRO, BATTERY = {"gyro": "mpu6050"}, {"measured": "y"}


@pytest.mark.parametrize(
    ("replies", "reason"),
    [
        (ESP32 | {"left motor": ("12 6", "13")}, "AIN2: pin 6 belongs to the flash memory"),
        (ESP32 | {"left motor": ("34 13", "12")}, "AIN1: pin 34 can only be an input"),
        (
            ESP32 | BATTERY | {"port": "socket://robot:7800", "for the battery": ("25", "34")},
            "Wi-Fi occupies",
        ),
        (PICO | BATTERY | {"for the battery": ("6", "28")}, "pin 6 is not analogue"),
        (PICO | BATTERY | {"to the battery": ("10", "22k"), "for the battery": "28"}, "Fit 17 kΩ or more"),
        (PICO | {"Which one": "pico w", "the button": ("25", "27")}, "belongs to the radio"),
        (PICO | {"right motor": ("28 19", "18")}, "shares its PWM channel with pin 12"),
        (PICO | GYRO | {"I2C": ("0 3", "1")}, "SCL: SDA and SCL must be those of one I2C bus"),
        (PICO | {"port": "/dev/serial0", "UART": ("0 9", "1")}, "RX: TX and RX must be those of one UART"),
        (PI | {"the button": ("13", "27")}, "is already used by the left motor AIN2"),
        (PI | GYRO | {"the button": ("2", "27")}, "is already used by the I2C SDA"),
        (
            PI | BATTERY | {"for the battery": "ch3", "the button": ("7", "27")},
            "is already used by the SPI CE1",
        ),
        (PI | {"the button": ("36", "27")}, "36 may be a place on the header"),
        (PI | {"the button": ("none", "27")}, "it cannot do without a pin"),
        (PI | {"the button": ("twelve", "27")}, "'twelve' is no GPIO number"),
    ],
)
def test_a_wrong_pin_is_refused_at_once_and_only_it_is_asked_for_again(replies, reason):
    builder = Builder(WIRED | replies)
    assert builder.describe().board.left.motor == (12, 13)
    (refusal,) = [line for line in builder.told if "Once more" in line or "cannot work" in line]
    assert reason in refusal


def test_a_button_may_be_on_a_pin_without_a_pull_up():
    builder = Builder(ESP32 | WIRED | {"the button": "35"})
    assert builder.describe().button.input.pull == "none"
    assert any("GPIO 35; it has no pull-up, so fit 10k" in line for line in builder.told)


def test_a_lone_time_of_flight_sensor_needs_no_xshut():
    config = Builder(PI | WIRED | {"wall sensors": "vl53l0x", "front sensor": "none"}).describe()
    assert config.inputs()["front"].pins() == ()


def test_an_esp32s_divider_keeps_a_full_battery_where_it_measures_well():
    battery = Builder(ESP32 | BATTERY).describe().battery
    assert 8.4 / battery.scale * 3.3 / 1023 < 2.4


def test_a_robot_with_one_sensor_is_refused_cells_in_which_it_would_touch_the_walls():
    builder = Builder({"degrees": "0", "cells": ("180", "210")})
    assert builder.describe().maze.cell == 210
    assert any("needs 27 mm to spare as it turns, not 15" in line for line in builder.told)


def test_going_back_mends_an_earlier_pin_and_keeps_every_other_answer():
    slip = {"left motor": ("12 18", "12 13"), "right motor": ("18 19", "back", "18 19")}
    builder = Builder(PI | WIRED | slip)
    config = builder.describe()
    assert (config.board.left.motor, config.board.left.encoder) == ((12, 13), (16, 17))
    assert config.maze.cell == 250
    assert sum("cells" in question for question in builder.asked) == 1


def test_a_robot_that_cannot_work_is_refused_before_its_pins_are_typed():
    builder = Builder(PI | WIRED | {"Its width": "160", "would you change": "maze", "cells": ("180", "400")})
    builder.describe()
    first = [
        next(i for i, asked in enumerate(builder.asked) if words in asked) for words in ("change", "wired")
    ]
    assert first == sorted(first)


def test_a_robot_with_too_few_safe_pins_can_still_be_given_its_own():
    small = {
        "kit": "esp32",
        "Which one": "c3",
        "cells": "250",
        "wall sensors": "sonar",
        "degrees": "0",
        "an LED": "n",
    }
    builder = Builder(small | {"would you change": "wiring", "wired already": ("n", "y"), "nSLEEP": "no"})
    builder.replies |= {"motor AIN": ["0 1"], "motor BIN": ["3 4"], "encoder A": ["5 6", "7 10"]}
    builder.replies |= {"front sensor": ["2 8"], "the floor sensor": ["11"], "the button": ["9"]}
    assert builder.describe().board.chip == "esp32-c3"
    assert any("the board has no safe pin left" in line for line in builder.told)


@pytest.mark.parametrize(("typed", "mm"), [("65mm", 65), ("6,5", 6.5), ("6.5 CM", 65), ('2"', 50.8)])
def test_sizes_are_read_as_people_type_them(typed, mm):
    assert answers.Quantity("mm", 5, 200)(typed) == mm


@pytest.mark.parametrize("typed", ["l298n", "L298", "L 298 N", "3", "3."])
def test_choices_are_read_as_people_type_them(typed):
    assert answers.one_of(catalogue.BRIDGES, typed) == "l298n"


@pytest.mark.parametrize("typed", ["ESP32", "ESP32-S3", "esp32 c3"])
def test_any_esp32_names_its_kind_of_board(typed):
    assert answers.one_of(catalogue.BOARDS, typed) == "esp32"


@pytest.fixture
def at_a_terminal(cli, monkeypatch, tmp_path):
    """Run `robot init` with these keys typed ahead, on a pseudo-terminal."""

    def run(*lines):
        keyboard, device = pty.openpty()
        with open(keyboard, "wb", buffering=0) as keys, open(device) as terminal:
            keys.write("\n".join(lines).encode() + b"\x04" * 2)
            monkeypatch.setattr(sys, "stdin", terminal)
            monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
            return cli("robot", "init", tmp_path / "my.toml")

    return run


def test_a_robot_that_cannot_work_is_mended_without_losing_the_answers(at_a_terminal, tmp_path):
    car = "", "", "", "round", "17cm", "yellow", "big", "65mm", "", "L298N", "discs", "", "2S LiPo", ""
    sensors = "sonar", "", "mpu6050", "N", "", ""
    status, out, err = at_a_terminal(*car, *sensors, "maze", "300", "", "")
    assert status == 0
    assert "Once more: that is no number of mm." in err
    assert "body: it sweeps 85 mm" in err
    assert "left motor ENA" in out
    config = load_robot(tmp_path / "my.toml")
    assert config.maze.cell == 300
    assert config.body.diameter == 170
    assert config.encoders == "slotted"
    assert config.target is None
    assert config.motors.left_gain == pytest.approx(148, abs=2)


def test_an_interview_that_is_broken_off_writes_nothing(at_a_terminal, tmp_path):
    status, _, err = at_a_terminal("gpio", "")
    assert status == 130
    assert os.listdir(tmp_path) == []
    assert "Nothing was written." in err


@pytest.fixture(autouse=True)
def plug_in(monkeypatch, tmp_path_factory):
    """Plug something into USB, and return its lasting name."""
    dev, plugged_in = tmp_path_factory.mktemp("dev"), []
    (dev / "by-id").mkdir()
    monkeypatch.setattr(ports, "LASTING_NAMES", dev / "by-id")
    monkeypatch.setattr("serial.tools.list_ports.comports", lambda: plugged_in)

    def plug(manufacturer, vid, pid):
        device = dev / f"ttyACM{len(plugged_in)}"
        (link := dev / "by-id" / f"usb-{manufacturer}-{len(plugged_in)}").symlink_to(device)
        plugged_in.append(SimpleNamespace(device=str(device), manufacturer=manufacturer, vid=vid, pid=pid))
        return str(link)

    return plug


XRP, ANY_PICO, ADAPTER = ("MicroPython", 0x1B4F, 0x46), ("MicroPython", 0x2E8A, 5), ("FTDI", 0x403, 0x6001)


@pytest.mark.parametrize(("number", "kit"), list(enumerate(KITS.values(), start=1)))
def test_the_kits_come_first_and_take_one_answer(at_a_terminal, tmp_path, number, kit):
    assert at_a_terminal(str(number), "").status == 0
    assert load_robot(tmp_path / "my.toml").board == load_robot(kit.robot).board


def test_enter_takes_the_xrp_that_is_plugged_in(at_a_terminal, tmp_path, plug_in):
    _, _, xrp = plug_in(*ADAPTER), plug_in(*ANY_PICO), plug_in(*XRP)
    assert "robot flash" in at_a_terminal("", "").out
    assert load_robot(tmp_path / "my.toml").board.port == xrp


@pytest.mark.parametrize(
    ("kit", "plugged_in", "advice"),
    [
        ("xrp", [], "--robot xrp-beta"),
        ("xrp", [ANY_PICO], "--robot xrp-beta"),
        ("xrp-beta", [XRP], "--robot xrp "),
        ("xrp", [XRP, XRP], "usb-MicroPython-1"),
    ],
)
def test_a_kit_takes_no_port_that_may_be_another_boards(cli, tmp_path, plug_in, kit, plugged_in, advice):
    for board in plugged_in:
        plug_in(*board)
    assert advice in cli("robot", "init", tmp_path / "my.toml", "--robot", kit).out
    assert load_robot(tmp_path / "my.toml").board.port == "/dev/ttyACM0"


def advised(result):
    return [line.split("micromouse ")[1] for line in result.out.splitlines() if line.startswith("    micro")]


@pytest.mark.parametrize("kit", ["xrp", "xrp-beta"])
def test_an_xrp_is_advised_the_steps_of_its_page(cli, tmp_path, monkeypatch, kit):
    monkeypatch.chdir(tmp_path)
    steps = advised(cli("robot", "init", "my.toml", "--robot", kit))
    assert [step.split(" --")[0] for step in steps] == ["robot flash", "robot calibrate", "find"]
    assert "--wifi" in steps[0]
    page = (ROOT / "docs" / "xrp.md").read_text(encoding="utf-8")
    assert all(f"micromouse {step}\n" in page for step in steps)


def test_the_advised_steps_have_the_options_that_the_robot_needs(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    own = replace(with_port(load_robot("pico"), "socket://robot.example:7800"), target=None)
    (tmp_path / "own.toml").write_text(dump_robot(own), encoding="utf-8")
    assert advised(cli("robot", "init", "my.toml", "--robot", "own.toml")) == [
        "robot flash --robot my.toml --port USB_PORT --wifi NETWORK_NAME",
        "robot doctor --robot my.toml",
        "robot calibrate --robot my.toml",
        "find --robot my.toml --real --goal X,Y",
    ]


def test_a_kit_may_be_named_as_the_menu_names_it(cli, tmp_path):
    assert cli("robot", "init", tmp_path / "my.toml", "--robot", "gemini").status == 0
    assert load_robot(tmp_path / "my.toml").board == load_robot("pico").board


def test_flash_names_the_usb_port_of_a_robot_that_is_on_wifi(cli, tmp_path, plug_in):
    robot, config = tmp_path / "my.toml", with_port(load_robot("xrp"), "socket://robot.example:7800")
    robot.write_text(dump_robot(config), encoding="utf-8")
    adapter, xrp = plug_in(*ADAPTER), plug_in(*XRP)
    result = cli("robot", "flash", "--robot", robot)
    assert result.status == 2
    assert xrp in result.err
    assert adapter not in result.err


def test_a_copy_of_ones_own_file_keeps_its_port(cli, tmp_path, plug_in):
    cli("robot", "init", tmp_path / "first.toml", "--robot", "pico")
    plug_in(*ANY_PICO)
    cli("robot", "init", tmp_path / "second.toml", "--robot", tmp_path / "first.toml")
    assert load_robot(tmp_path / "second.toml").board.port == "/dev/ttyACM0"


@pytest.mark.soak
@pytest.mark.parametrize("board", [("gpio",), ("pico", "", ""), ("esp32", "s3", "")])
def test_a_new_robot_finds_the_cheese(at_a_terminal, cli, tmp_path, board):
    assert at_a_terminal(*board, *[""] * 30).status == 0
    assert cli("find", "practice", "--robot", tmp_path / "my.toml", "--sim", "wire").status == 0


@pytest.mark.parametrize("chip", CHIPS.values(), ids=CHIPS)
def test_no_motor_is_offered_a_pin_that_steers_the_boot(chip):
    offered = ChipPins(chip, is_on_wifi=False).choices(Use.MOTOR)
    assert len(offered) >= 7
    assert set(offered).isdisjoint(chip.awkward)
