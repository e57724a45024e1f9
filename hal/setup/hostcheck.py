"""Whether this computer is set up for a robot. It only looks at files."""

import importlib.util
import os
from collections.abc import Iterator
from pathlib import Path

from hal.config.sections import BoardChannel, RobotConfig
from hal.hardware.boards import gpio
from hal.hardware.boards._serial import SerialWiring
from hal.setup.finding import Finding

_HEADER_PORTS = ("/dev/serial0", "/dev/ttyAMA0", "/dev/ttyS0")
_HIGH_AT_BOOT = {*range(9), 14}


def check_host(config: RobotConfig, root: Path = Path("/")) -> Iterator[Finding]:
    inputs = [wiring for wiring in config.inputs().values() if not isinstance(wiring, BoardChannel)]
    buses = {wiring.bus for wiring in inputs}
    if inputs or config.board.pins() or config.led:
        yield _library(
            "lgpio", "Run `sudo apt install python3-lgpio`, and make the venv with --system-site-packages."
        )
        chip = min((path.name for path in root.glob("dev/gpiochip*")), default="gpiochip0")
        yield _device(root, f"/dev/{chip}", "gpio", "This robot needs a Raspberry Pi.")
    if "i2c" in buses:
        yield _library("adafruit_extended_bus", 'In the micromouse folder, run `pip install ".[pi]"`.')
        yield _device(root, "/dev/i2c-1", "i2c", "Run `sudo raspi-config nonint do_i2c 0`.")
        speed = _read(root, "/sys/class/i2c-adapter/i2c-1/of_node/clock-frequency")
        if speed and int.from_bytes(speed) < 400_000:
            yield Finding(
                f"I2C runs at {int.from_bytes(speed) // 1000} kHz, too slow for three sensors.",
                "Add dtparam=i2c_arm_baudrate=400000 to /boot/firmware/config.txt, and reboot.",
            )
    if "spi" in buses:
        yield _device(root, "/dev/spidev0.0", "spi", "Run `sudo raspi-config nonint do_spi 0`.")
    if isinstance(config.board, gpio.Wiring):
        for pin in sorted(_HIGH_AT_BOOT & {*config.board.left.motor, *config.board.right.motor}):
            yield Finding(f"Motor pin {pin} is high while the Pi boots.", "Move it to 12, 13, or 16 to 27.")
    if isinstance(config.board, SerialWiring) and "://" not in config.board.port:
        yield from _check_port(config.board.port, root)


def _check_port(port: str, root: Path) -> Iterator[Finding]:
    on_header = port in _HEADER_PORTS
    absent = (
        "Run `sudo raspi-config nonint do_serial_hw 0`, and reboot."
        if on_header
        else "Check the cable and board.port."
    )
    yield _device(root, port, "dialout", absent)
    if port == "/dev/serial0" and b"Raspberry Pi 5" in _read(root, "/proc/device-tree/model"):
        yield Finding(
            "On a Pi 5, /dev/serial0 is the debug connector.",
            'Set port = "/dev/ttyAMA0", and add dtparam=uart0=on to /boot/firmware/config.txt.',
        )
    elif on_header and f"console={(root / port[1:]).resolve().name},".encode() in _read(
        root, "/proc/cmdline"
    ):
        yield Finding(
            f"The login console uses {port}.", "Run `sudo raspi-config nonint do_serial_cons 1`, and reboot."
        )


def _library(name: str, cure: str) -> Finding:
    if importlib.util.find_spec(name):
        return Finding(f"The library {name} is installed.")
    return Finding(f"The library {name} is missing.", cure)


def _device(root: Path, name: str, group: str, if_absent: str) -> Finding:
    path = root / name.lstrip("/") if os.path.isabs(name) else Path(name)
    if not path.exists():
        return Finding(f"There is no {name}.", if_absent)
    if not os.access(path, os.R_OK | os.W_OK):
        return Finding(f"You may not use {name}.", f"Run `sudo usermod -aG {group} $USER`, and log in again.")
    return Finding(f"{name} can be used.")


def _read(root: Path, name: str) -> bytes:
    path = root / name.lstrip("/")
    return path.read_bytes() if path.is_file() else b""
