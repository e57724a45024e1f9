"""The robot file of a board with our firmware, and its key."""

import pytest

from hal import RobotFileError
from hal.config.load import SHIPPED, dump_robot, parse_robot
from hal.doctor.hostcheck import libraries
from hal.drivers.host import key_file, load_key
from micromouse.setup.flash import store_key
from tests.firmware.helpers import PICO, on_our_firmware
from tests.helpers import example


@pytest.mark.parametrize(
    ("robot", "old", "new", "said"),
    [
        ("pico", "rate = 50", "rate = 100", "driving.rate: must be from 40 to 50"),
        ("pico", "pin = 12", "pin = 35", 'led.pin: with chip = "rp2040", .* from 0 to 29, not 35'),
        ("pico", "[5, 4]", "[19, 4]", "right.motor: .* pins 3 and 19 share one PWM channel"),
        ("pico", "# uart = [0, 1]", "uart = [1, 0]", "uart: .* must be the TX and then the RX"),
        ("pico", "pin = 27", "pin = 3", "sensors.front.input: pin 3 is also used by board.left.motor"),
        ("pico", "# uart = [0, 1]", "uart = [8, 9]", "pin 8 is also used by board.left.encoder"),
        ("pico", '"adc", pin = 27, emitter = 21', '"mcp3008", channel = 0', "the firmware reads no mcp3008"),
        ("pico", '"adc", pin = 27, emitter = 21', '"board", channel = "A0"', 'use "adc" or "pin"'),
        ("pico", "[button]", '[gyro]\ninput = { driver = "lsm6ds" }\n[button]', r"i2c = \[SDA, SCL\]"),
        ("pico", "\nencoder = ", "\n# ", "needs an `encoder` or a `disc`"),
        (
            "pico",
            '"adc", pin = 27, emitter = 21',
            '"hc-sr04", trigger = 16, echo = 17, power = 18',
            "`power`",
        ),
        ("pico", '"rp2040"', '"esp32"', "left.motor: .* pin 3 belongs to the console"),
        ("pico", '"rp2040"', '"rp2350b"', "pin 27 is not analogue: use one from 40 to 47"),
        ("xrp", "pin = 36", "pin = 27", "button.input: .* pin 27 belongs to the radio"),
        ("xrp", "[38, 39]", "[37, 38]", "i2c: .* must be the SDA and then the SCL"),
        ("xrp-beta", "pin = 64", "pin = 25", "led.pin: .* pin 25 belongs to the radio"),
        ("xrp-beta", '"pico-w"', '"rp2040"', "led.pin: .* from 0 to 29, not 64"),
        ("pico", "two-input", "tb6612", "left.pwm: is missing"),
        ("pi-zero", '"mcp3008", channel = 0', '"adc", pin = 20', "a Pi has no analogue pins"),
        ("pi-zero", "pin = 26", "pin = 28", "led.pin: a pin must be from 0 to 27, not 28"),
    ],
)
def test_mistakes_in_a_robot_file(robot, old, new, said):
    with pytest.raises(RobotFileError, match=said):
        parse_robot(SHIPPED[robot].read_text(encoding="utf-8").replace(old, new), "my.toml")


def test_the_host_needs_no_pins_and_no_bus():
    config = on_our_firmware(example("five-sensors"))
    assert parse_robot(dump_robot(config), "my.toml") == config
    assert libraries(PICO) == []
    assert not {"lgpio", "adafruit_extended_bus"} & set(libraries(config))


@pytest.mark.linux
def test_keys_are_private_and_stay_in_their_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    assert load_key("ab12") is None
    assert store_key("ab12", bytes(range(32))).stat().st_mode & 0o777 == 0o600
    assert load_key("ab12") == bytes(range(32))
    assert key_file("../../x\0").parent == tmp_path / "micromouse"  # the id comes over the network
