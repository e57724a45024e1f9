"""Checking that this computer is set up for a robot. It only looks at files."""

import importlib.util
import os
from collections.abc import Collection, Iterator
from pathlib import Path

from hal import system
from hal.config.buses import CHIP_SELECTS, I2C, SPI, UART, UART_PORTS, Bus, a_free_pin, buses_of, claims_on
from hal.config.sections import RobotConfig
from hal.config.sensors import BoardChannel
from hal.doctor.operator import Finding
from hal.drivers.boards import gpio
from hal.drivers.driver import board_wiring
from hal.drivers.host import how_to_install

_BY_ID = "/dev/serial/by-id"  # where each USB serial device has a name that never changes
_PULLED_UP_AT_BOOT = {0, 1, 4, 5, 6, 7, 8}  # by some 50 kΩ, in the processor
_HELD_HIGH = {2, 3}, {2, 3, 14}  # at power-on, by the 1.8 kΩ of I2C; and later in the boot, by the UART too
_LIBRARIES = {
    "lsm6ds": "adafruit_lsm6ds",
    "mpu6050": "adafruit_mpu6050",
    "vl53l0x": "adafruit_vl53l0x",
    "vl53l1x": "adafruit_vl53l1x",
    "vl53l4cd": "adafruit_vl53l4cd",
    "vl6180x": "adafruit_vl6180x",
}

_I2C_SPEED = "/sys/bus/i2c/devices/i2c-1/of_node/clock-frequency"
_FAST_I2C = 400_000  # Hz; a Pi's default is 100 kHz
_SAMPLE_BITS = 25 * 9  # a VL53L4CD's sample moves 25 bytes, each with its acknowledgement; others are alike
# Judgements: shares of the bus's time. Above the first it should be fast; above the second samples go stale.
_BUSY, _FULL = 0.25, 0.6


def check_host(config: RobotConfig, root: Path = Path("/")) -> Iterator[Finding]:
    """Check the libraries, devices and settings that this robot needs, in the file system at `root`."""
    if _uses_pins(config):
        system.need_linux("GPIO")
    buses = buses_of(config)
    yield from map(_library, libraries(config))
    if _uses_pins(config):
        chip = min((path.name for path in root.glob("dev/gpiochip*")), default="gpiochip0")
        yield _device(root, f"/dev/{chip}", "gpio", "This robot needs a Raspberry Pi.")
    if I2C in buses:
        yield _device(root, "/dev/i2c-1", "i2c", "Run `sudo raspi-config nonint do_i2c 0`.")
        yield _check_i2c_speed(config, root)
    if SPI in buses:
        yield _device(root, "/dev/spidev0.0", "spi", "Run `sudo raspi-config nonint do_spi 0`.")
    for bus in (I2C, SPI, UART):
        yield from _check_bus_pins(bus, config, root)
    if board_wiring(config).motor_pins():
        yield _check_strict_gpiod(root)
    port = board_wiring(config).port_on_host()
    if port and "://" not in port:
        yield from _check_port(port, root) if system.is_linux() else [_check_laptop_port(port)]


def check_motor_pins(config: RobotConfig) -> Iterator[Finding]:
    """Check that the pins which are high while the Pi boots run no motor. This needs no Pi."""
    wiring = board_wiring(config)
    running = {pin for held in _HELD_HIGH for pin in wiring.pins_that_run_a_motor(_PULLED_UP_AT_BOOT, held)}
    for pin in sorted(running):
        cure = f"Move it to {a_free_pin(config)}."
        if pin in _PULLED_UP_AT_BOOT and isinstance(wiring, gpio.Wiring):
            answer = sorted((running & _PULLED_UP_AT_BOOT).union(wiring.pulled_down or ()))
            cure += f" Or fit 10 kΩ from it to ground, and then set pulled_down = {answer} in [board]."
        yield Finding(f"Motor pin {pin} is high while the Pi boots, which can run its motor.", cure)
    if wiring.motor_pins() and not running:
        yield Finding("No motor runs while the Pi boots.")


def libraries(config: RobotConfig) -> list[str]:
    """Name the optional libraries that this robot needs."""
    needed = ["lgpio"] if _uses_pins(config) else []
    for wiring in config.inputs().values():
        if wiring.bus == "i2c" and not config.board.has_own_pins:
            needed.append("adafruit_extended_bus")
        if wiring.driver in _LIBRARIES:
            needed.append(_LIBRARIES[wiring.driver])
    return list(dict.fromkeys(needed))


def _uses_pins(config: RobotConfig) -> bool:
    if config.board.has_own_pins:
        return False
    on_the_pi = any(not isinstance(wiring, BoardChannel) for wiring in config.inputs().values())
    return bool(on_the_pi or config.board.pins() or config.led)


def _check_bus_pins(bus: Bus, config: RobotConfig, root: Path) -> Iterator[Finding]:
    """Check that a bus which is switched on has none of the pins that the robot needs for something else."""
    taken = _pins_taken_by(bus, root)
    clashes = [claim for claim in claims_on(bus, config) if claim.pin in taken]
    if not clashes:
        return
    listed = ", ".join(f"{claim.pin} ({claim.key})" for claim in clashes)
    if bus in buses_of(config):
        cure = f"Move each to {a_free_pin(config)}, on the Pi and in the file."
    else:
        cure = f"The robot does not need it: run `sudo raspi-config nonint {bus.setting} 1`, and reboot."
    is_refused = any(claim.pin in CHIP_SELECTS for claim in clashes)
    yield Finding(f"While {bus.name} is on, it takes these pins: {listed}.", cure, blocking=is_refused)


def _pins_taken_by(bus: Bus, root: Path) -> set[int]:
    """Tell from the Pi's devices which pins a bus has. It has none while it is off."""
    uart = "dev/ttyAMA0" if _is_pi_5(root) else "dev/serial0"
    if not (root / {I2C: "dev/i2c-1", SPI: "dev/spidev0.0", UART: uart}[bus]).exists():
        return set()
    _, second_select = CHIP_SELECTS  # an overlay can do without it
    return set(bus.pins) if (root / "dev/spidev0.1").exists() else set(bus.pins) - {second_select}


def _is_pi_5(root: Path) -> bool:
    """Tell whether this is a Pi 5, or another model with its processor."""
    return b"bcm2712" in _read(root, "/proc/device-tree/compatible")


def _check_i2c_speed(config: RobotConfig, root: Path) -> Finding:
    """Check that the bus has time for the samples of all that is on it."""
    hertz = int.from_bytes(_read(root, _I2C_SPEED))
    if not hertz:
        return Finding(f"The speed of I2C was not checked: {_I2C_SPEED} cannot be read.", checked=False)
    periods = {name: sensor.period for name, sensor in config.sensors.named().items()}
    on_the_bus = [name for name, wiring in config.inputs().items() if wiring.bus == "i2c"]
    load = sum(_SAMPLE_BITS / periods.get(name, config.driving.period) for name in on_the_bus) / hertz
    what = (
        f"I2C runs at {hertz // 1000} kHz, and is busy for {load:.0%} of the time ({', '.join(on_the_bus)})."
    )
    if load > _BUSY and hertz < _FAST_I2C:
        return Finding(what, "Add dtparam=i2c_arm_baudrate=400000 to /boot/firmware/config.txt, and reboot.")
    return Finding(what, "Give its sensors a longer `period`." if load > _FULL else None)


def _check_strict_gpiod(root: Path) -> Finding:
    """Check that a dead program's outputs become inputs.

    `dtparam=strict_gpiod` turns `persist_gpio_outputs` off in the driver of the header's pins. A kernel may
    hold the other models' driver too, whose parameter means nothing.
    """
    driver = "rp1" if _is_pi_5(root) else "bcm2835"
    parameter = f"/sys/module/pinctrl_{driver}/parameters/persist_gpio_outputs"
    persists = _read(root, parameter).strip()
    if persists == b"N":
        return Finding("strict_gpiod is on: the pins of a program that dies stop driving.")
    if persists == b"Y":
        return Finding(
            "strict_gpiod is off: the pins of a program that dies go on driving the motors.",
            "Add dtparam=strict_gpiod to /boot/firmware/config.txt, and reboot.",
        )
    return Finding(f"strict_gpiod was not checked: {parameter} cannot be read.", checked=False)


def _check_port(port: str, root: Path) -> Iterator[Finding]:
    """Check that a serial port can be used, is the right one, and is not the login console's."""
    if port not in UART_PORTS:
        yield from _check_usb_port(port, root)
        return
    yield _device(root, port, "dialout", "Run `sudo raspi-config nonint do_serial_hw 0`, and reboot.")
    if port == "/dev/serial0" and b"Raspberry Pi 5" in _read(root, "/proc/device-tree/model"):
        yield Finding(
            "On a Pi 5, /dev/serial0 is the debug connector.",
            'Set port = "/dev/ttyAMA0", and add dtparam=uart0=on to /boot/firmware/config.txt.',
            blocking=True,
        )
    elif _is_console(port, root):
        yield Finding(
            f"The login console uses {port}.",
            "Run `sudo raspi-config nonint do_serial_cons 1`, and reboot.",
            blocking=True,
        )


def _check_usb_port(port: str, root: Path) -> Iterator[Finding]:
    """Check that a port can be used, and offer the name for it that stays the same in any USB socket."""
    links = sorted(root.glob(f"{_BY_ID.lstrip('/')}/*"))
    plugged_in = {f"{_BY_ID}/{link.name}": f"/dev/{link.resolve().name}" for link in links}
    yield _device(root, port, "dialout", _cure_absent_port(plugged_in))
    for name, device in plugged_in.items():
        if device == port:
            yield Finding(f'The number in {port} may change. In [board], port = "{name}" will not.')


def _check_laptop_port(port: str) -> Finding:
    """Check that a serial port exists on Windows or macOS, where everybody may use one."""
    if system.is_port(port):
        return Finding(f"{port} can be used.")
    plugged_in = [each.device for each in system.usb_ports()]
    what = f"There is no {port}. On this computer a port has a name like {system.USUAL_PORT}."
    return Finding(what, _cure_absent_port(plugged_in), blocking=True)


def _cure_absent_port(plugged_in: Collection[str]) -> str:
    if plugged_in:
        return (
            f"Set port in [board] to the board's, among those that are plugged in: {', '.join(plugged_in)}."
        )
    return "Check board.port, and that the board is on. Try another USB cable: some carry only power."


def _is_console(port: str, root: Path) -> bool:
    """Tell whether the kernel's command line puts a console on the device that `port` links to."""
    device = (root / port.lstrip("/")).resolve().name
    return f"console={device},".encode() in _read(root, "/proc/cmdline")


def _library(name: str) -> Finding:
    """Check that a library is installed, without importing it."""
    if importlib.util.find_spec(name):
        return Finding(f"The library {name} is installed.")
    return Finding(f"The library {name} is missing.", how_to_install(name), blocking=True)


def _device(root: Path, name: str, group: str, if_absent: str) -> Finding:
    """Check that a device exists, and that the user may use it, as the members of `group` may."""
    path = root / name.lstrip("/") if os.path.isabs(name) else Path(name)
    if not path.exists():
        return Finding(f"There is no {name}.", if_absent, blocking=True)
    if not os.access(path, os.R_OK | os.W_OK):
        cure = f"Run `sudo usermod -aG {group} $USER`, and log in again."
        return Finding(f"You may not use {name}.", cure, blocking=True)
    return Finding(f"{name} can be used.")


def _read(root: Path, name: str) -> bytes:
    """Read a file under `root`; one that cannot be read is empty."""
    try:
        return (root / name.lstrip("/")).read_bytes()
    except OSError:
        return b""
