"""Checking that this computer is set up for a robot. It only looks at files."""

import importlib.util
import os
from collections.abc import Iterator
from pathlib import Path

from hal.config.sections import RobotConfig
from hal.config.sensors import BoardChannel
from hal.hardware.boards import gpio
from hal.hardware.boards._serial import SerialWiring
from hal.setup.finding import Finding

_HEADER_PORTS = ("/dev/serial0", "/dev/ttyAMA0", "/dev/ttyS0")
_HIGH_AT_BOOT = {*range(9), 14}  # a Pi pulls GPIO 0 to 8 up at power-on, and 14 goes high as it boots
_FAST_I2C = 400_000  # Hz; a VL53L4CD's sample then takes 0.6 ms, and 2.3 ms at a Pi's default of 100 kHz


def check_host(config: RobotConfig, root: Path = Path("/")) -> Iterator[Finding]:
    """Check the libraries, devices and settings that this robot needs, in the file system at `root`."""
    inputs = [wiring for wiring in config.inputs().values() if not isinstance(wiring, BoardChannel)]
    buses = {wiring.bus for wiring in inputs}
    if inputs or config.board.pins() or config.led:
        yield from _check_gpio(root)
    if "i2c" in buses:
        yield from _check_i2c(root)
    if "spi" in buses:
        yield _device(root, "/dev/spidev0.0", "spi", "Run `sudo raspi-config nonint do_spi 0`.")
    if isinstance(config.board, gpio.Wiring):
        for pin in sorted(_HIGH_AT_BOOT & {*config.board.left.motor, *config.board.right.motor}):
            yield Finding(f"Motor pin {pin} is high while the Pi boots.", "Move it to 12, 13, or 16 to 27.")
    if isinstance(config.board, SerialWiring) and "://" not in config.board.port:
        yield from _check_port(config.board.port, root)


def _check_gpio(root: Path) -> Iterator[Finding]:
    yield _library(
        "lgpio", "Run `sudo apt install python3-lgpio`, and make the venv with --system-site-packages."
    )
    chip = min((path.name for path in root.glob("dev/gpiochip*")), default="gpiochip0")
    yield _device(root, f"/dev/{chip}", "gpio", "This robot needs a Raspberry Pi.")


def _check_i2c(root: Path) -> Iterator[Finding]:
    yield _library("adafruit_extended_bus", 'In the micromouse folder, run `pip install ".[pi]"`.')
    yield _device(root, "/dev/i2c-1", "i2c", "Run `sudo raspi-config nonint do_i2c 0`.")
    stated = _read(root, "/sys/class/i2c-adapter/i2c-1/of_node/clock-frequency")
    hertz = int.from_bytes(stated)
    if stated and hertz < _FAST_I2C:
        yield Finding(
            f"I2C runs at {hertz // 1000} kHz, too slow for three sensors.",
            "Add dtparam=i2c_arm_baudrate=400000 to /boot/firmware/config.txt, and reboot.",
        )


def _check_port(port: str, root: Path) -> Iterator[Finding]:
    """Check that a serial port can be used, is the right one, and is not the login console's."""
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
    elif on_header and _is_console(port, root):
        yield Finding(
            f"The login console uses {port}.", "Run `sudo raspi-config nonint do_serial_cons 1`, and reboot."
        )


def _is_console(port: str, root: Path) -> bool:
    """Tell whether the kernel's command line puts a console on the device that `port` links to."""
    device = (root / port.lstrip("/")).resolve().name
    return f"console={device},".encode() in _read(root, "/proc/cmdline")


def _library(name: str, cure: str) -> Finding:
    """Check that a library is installed, without importing it."""
    if importlib.util.find_spec(name):
        return Finding(f"The library {name} is installed.")
    return Finding(f"The library {name} is missing.", cure)


def _device(root: Path, name: str, group: str, if_absent: str) -> Finding:
    """Check that a device exists, and that the user may use it, as the members of `group` may."""
    path = root / name.lstrip("/") if os.path.isabs(name) else Path(name)
    if not path.exists():
        return Finding(f"There is no {name}.", if_absent)
    if not os.access(path, os.R_OK | os.W_OK):
        return Finding(f"You may not use {name}.", f"Run `sudo usermod -aG {group} $USER`, and log in again.")
    return Finding(f"{name} can be used.")


def _read(root: Path, name: str) -> bytes:
    """Read a file under `root`; a missing one is empty."""
    path = root / name.lstrip("/")
    return path.read_bytes() if path.is_file() else b""
