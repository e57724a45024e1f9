"""The computer's libraries, devices and settings."""

from dataclasses import replace

import pytest

from hal import load_robot
from hal.config.load import parse_robot, read_robot_file
from hal.config.sections import Led
from hal.connection import with_port
from hal.doctor.hostcheck import check_host, check_motor_pins

pytestmark = pytest.mark.linux

SLOW_I2C = {"sys/bus/i2c/devices/i2c-1/of_node/clock-frequency": (100_000).to_bytes(4)}


PERSIST = "sys/module/pinctrl_{}/parameters/persist_gpio_outputs"


def host(tmp_path, files):
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    return tmp_path


def about(word, name, root):
    (finding,) = [finding for finding in check_host(load_robot(name), root) if word in finding.what]
    return finding


@pytest.mark.parametrize(
    ("name", "files", "cure"),
    [
        ("pi-zero", {}, "do_i2c 0"),
        ("pi-zero", {}, "do_spi 0"),
        ("pi-zero", SLOW_I2C, "400000"),
        ("ukmarsbot", {}, "do_serial_hw 0"),
        ("ukmarsbot", {"dev/serial0": b"", "proc/cmdline": b"console=serial0,115200"}, "do_serial_cons 1"),
        ("ukmarsbot", {"dev/serial0": b"", "proc/device-tree/model": b"Raspberry Pi 5 Model B"}, "ttyAMA0"),
    ],
)
def test_host_problems_come_with_their_cure(tmp_path, name, files, cure):
    assert any(
        cure in (finding.cure or "") for finding in check_host(load_robot(name), host(tmp_path, files))
    )


def test_a_missing_group_and_a_sound_host(tmp_path, mocker):
    config, root = (
        load_robot("ukmarsbot"),
        host(tmp_path, {"dev/serial0": b"", "proc/cmdline": b"console=tty1"}),
    )
    assert [finding.cure for finding in check_host(config, root)] == [None]
    mocker.patch("os.access", return_value=False)
    assert "usermod -aG dialout" in next(check_host(config, root)).cure


def test_a_host_check_that_cannot_run_says_so(tmp_path):
    assert not about("I2C", "pi-zero", tmp_path).checked
    assert not about("strict_gpiod", "pi-zero", tmp_path).checked


def test_a_gyro_alone_needs_no_fast_bus(tmp_path):
    finding = about("I2C", "pi-car", host(tmp_path, SLOW_I2C))
    assert finding.checked
    assert finding.cure is None


@pytest.mark.parametrize(("chip", "strict"), [(b"brcm,bcm2837\0", False), (b"brcm,bcm2712\0", True)])
def test_strict_gpiod_is_read_from_the_driver_of_this_model(tmp_path, chip, strict):
    files = {
        PERSIST.format("bcm2835"): b"Y\n",
        PERSIST.format("rp1"): b"N\n",
        "proc/device-tree/compatible": chip,
    }
    finding = about("strict_gpiod", "pi-zero", host(tmp_path, files))
    assert finding.checked
    assert (finding.cure is None) == strict
    assert not finding.blocking


def with_left_motor(bridge, motor, **keys):
    config = load_robot()
    left = replace(config.board.left, motor=motor)
    return replace(config, board=replace(config.board, bridge=bridge, left=left, **keys))


@pytest.mark.parametrize(
    ("bridge", "motor", "pulled_down", "running"),
    [
        ("two-input", (7, 16), None, ["7"]),
        ("two-input", (7, 16), [7], []),
        ("two-input", (7, 8), None, []),  # with both high it brakes
        ("two-input", (7, 8), [7], ["8"]),
        ("two-input", (8, 14), None, ["8"]),  # until 14 rises
        ("two-input", (14, 16), [14], ["14"]),
        ("l298n", (16, 2), [2], ["2"]),
        ("phase-enable", (7, 16), None, []),
        ("phase-enable", (7, 8), None, ["8"]),
    ],
)
def test_a_pin_that_boots_high_is_named_if_it_runs_a_motor(bridge, motor, pulled_down, running):
    findings = check_motor_pins(with_left_motor(bridge, motor, pulled_down=pulled_down))
    assert [finding.what.split()[2] for finding in findings if finding.cure] == running


def test_the_line_that_the_warning_gives_answers_it():
    text = read_robot_file("pi-zero").replace("[12, 16]", "[0, 16]").replace("[13, 19]", "[13, 1]")
    first, _ = check_motor_pins(parse_robot(text, "mine"))
    line = first.cure.partition("then set ")[2].removesuffix(" in [board].")
    (finding,) = check_motor_pins(parse_robot(text.replace("[board]\n", f"[board]\n{line}\n"), "mine"))
    assert finding.cure is None


def test_no_resistor_is_offered_for_a_pin_that_it_cannot_hold_low():
    (finding,) = check_motor_pins(with_left_motor("two-input", (14, 16)))
    assert finding.cure == "Move it to a free pin (12, 18, 20, 21)."


SPI_ON = {"dev/spidev0.0": b"", "dev/spidev0.1": b""}
PI_5 = {"proc/device-tree/compatible": b"brcm,bcm2712\0"}


@pytest.mark.parametrize(
    ("name", "pin", "files", "cure", "blocking"),
    [
        ("pi-car", 7, SPI_ON, "do_spi 1", True),
        ("pi-car", 9, SPI_ON, "do_spi 1", False),
        ("pi-car", 7, {}, None, None),
        ("pi-zero", 7, SPI_ON, "Move each to a free pin (18, 20, 21, 26)", True),
        ("pi-zero", 7, {"dev/spidev0.0": b""}, None, None),
        ("ukmarsbot", 3, {"dev/i2c-1": b""}, "do_i2c 1", False),
        ("pi-car", 14, {"dev/serial0": b""}, "do_serial_hw 1", False),
        ("pi-car", 14, {"dev/ttyAMA0": b""}, None, None),  # Bluetooth's
        ("pi-car", 14, PI_5 | {"dev/serial0": b""}, None, None),  # the debug connector
        ("pi-car", 15, PI_5 | {"dev/ttyAMA0": b""}, "do_serial_hw 1", False),
        ("ukmarsbot", 15, {"dev/serial0": b""}, "Move each", False),
        ("pico", 7, SPI_ON, None, None),
    ],
)
def test_a_bus_that_is_on_may_have_none_of_the_robots_pins(tmp_path, name, pin, files, cure, blocking):
    config = replace(load_robot(name), led=Led(pin))
    found = [each for each in check_host(config, host(tmp_path, files)) if f"{pin} (led.pin)" in each.what]
    assert [(cure in each.cure, each.blocking) for each in found] == ([(True, blocking)] if cure else [])


def test_a_usb_port_is_offered_its_lasting_name(tmp_path):
    root, lasting = host(tmp_path, {"dev/ttyACM1": b""}), "/dev/serial/by-id/usb-Board-if00"
    (root / "dev/serial/by-id").mkdir(parents=True)
    (root / lasting[1:]).symlink_to("../../ttyACM1")

    def findings(port):
        return [each for each in check_host(with_port(load_robot("pico"), port), root) if "/dev" in each.what]

    (absent,) = findings("/dev/ttyACM0")
    assert lasting in absent.cure
    _, offer = findings("/dev/ttyACM1")
    assert lasting in offer.what
    assert not offer.cure
    assert [each.cure for each in findings(lasting)] == [None]
