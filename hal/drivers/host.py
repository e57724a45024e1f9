"""The computer's pins, bus and ports: the lowest seam, at which a virtual board takes a real one's place."""

import gc
import importlib
import os
import re
import socket
import tempfile
from collections.abc import Callable, Hashable, Iterator
from contextlib import ExitStack, chdir, contextmanager, suppress
from functools import cache, cached_property, partial
from pathlib import Path
from types import ModuleType
from typing import Any, Literal, Protocol, TypeVar

import serial

from hal import causes, system
from hal.drivers.clock import Clock, RealClock, TaskThread
from hal.errors import RobotFault

KEY_BYTES = 32


def key_file(board: str) -> Path:
    """Name the file that holds the key of the board with this id."""
    folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "micromouse"
    return folder / f"{re.sub('[^0-9a-f]', '_', board[:32])}.key"


def load_key(board: str) -> bytes | None:
    """Read a board's key, if this computer has a file with one."""
    try:
        return bytes.fromhex(key_file(board).read_text(encoding="ascii")) or None
    except (OSError, ValueError):
        return None


_CHECK_THE_NETWORK = (
    "Check that the robot is switched on, that it is on this computer's network, and that it still has this "
    "address: your router lists it."
)
CHECK_THE_BUS = (
    "Check its SDA and SCL wires and the chips' power. Unplug one chip at a time: one may hold it low."
)
"""What to do about an I2C bus on which nothing answers."""
FREE_THE_PIN = (
    "Check that no other program or overlay has the pin. On a Pi, SPI holds pins 7 and 8 while it is on: "
    "use other pins or, if the robot needs no SPI, run `sudo raspi-config nonint do_spi 1` and reboot."
)
"""What to do about a pin that cannot be taken."""

_PACKAGES = {
    "adafruit_bus_device": "adafruit-circuitpython-busdevice",
    "adafruit_extended_bus": "adafruit-extended-bus",
}
_HEADER_I2C_BUS = 1  # on GPIO 2 and 3
_READ_BYTES = 4096  # taken from a port at a time
_WRITE_TIMEOUT_SECONDS = 0.25  # a judgement; by default a full buffer blocks a write for ever
# Closing a chip, as an earlier host or the search for the header does, sends lgpio's edge thread to sleep.
# A pin that is watched before it has dozed off fails to wake it, and no edge ever comes. A judgement.
_EDGE_THREAD_SECONDS = 0.05


class Closable(Protocol):
    """A device or a port that must be released."""

    def close(self) -> None:
        """Give back the pins or the port that it holds."""


class Port(Closable, Protocol):
    """The part of pyserial that the drivers use. Neither call waits; trouble is an OSError."""

    def read(self, size: int, /) -> bytes:
        """Return the bytes that have arrived, at most `size` of them."""

    def write(self, data: bytes, /) -> int | None:
        """Queue bytes for sending."""


class Output(Protocol):
    """A pin that is driven high or low."""

    def on(self) -> None:
        """Make it high."""

    def off(self) -> None:
        """Make it low."""


class _DrainedPort:
    """Makes a `Port` of pyserial's rfc2217 client, which hands over one byte a read when it may not wait."""

    def __init__(self, port: Port) -> None:
        self._port = port

    def read(self, size: int, /) -> bytes:
        arrived = bytearray()
        while len(arrived) < size and (more := self._port.read(size - len(arrived))):
            arrived += more
        return bytes(arrived)

    def write(self, data: bytes, /) -> int | None:
        return self._port.write(data)

    def close(self) -> None:
        self._port.close()


class BoardPort:
    """The serial port of a board. Any trouble with it is a `RobotFault`."""

    def __init__(self, host: "Host", name: str, baud: int) -> None:
        self._name = name
        self._port = host.open_port(name, baud)

    def read(self) -> bytes:
        """Return the bytes that have arrived, without waiting."""
        try:
            return self._port.read(_READ_BYTES)
        except OSError as error:
            raise self._gone(error) from error

    def write(self, data: bytes) -> None:
        """Queue bytes for sending."""
        try:
            self._port.write(data)
        except OSError as error:
            raise self._gone(error) from error

    def _gone(self, error: OSError) -> RobotFault:
        return RobotFault(
            f"The port {self._name} has gone ({error}). Check the board's cable or its network.",
            causes=[causes.CABLE],
        )


Shared = TypeVar("Shared")
Device = TypeVar("Device", bound=Closable)
EdgeCallback = Callable[[float, int], None]
"""Takes an edge's timestamp in seconds, from any origin, and the pin's new level."""


class Host:
    """A real computer. Each resource is opened when first asked for, and released by `close`."""

    sure_edge_rate = 3600.0
    """Encoder edges a second that are allowed until `doctor` has measured this Pi.

    A judgement: two wheels give this many at 500 mm/s, with 0.28 mm to an edge.
    """

    def __init__(self, clock: Clock | None = None) -> None:
        self.clock = clock or RealClock()
        self._closing = ExitStack()
        self._callbacks: list[EdgeCallback] = []  # gpiozero holds them only weakly
        self._shared: dict[Hashable, Any] = {}

    def keep(self, device: Device) -> Device:
        """Have `close` close this device, and return it."""
        self.on_close(device.close)
        return device

    def on_close(self, action: Callable[[], object]) -> None:
        """Have `close` call `action`."""
        self._closing.callback(action)

    def shared(self, key: Hashable, make: Callable[[], Shared]) -> Shared:
        """Return what several inputs have in common, such as a pin. The first to ask for a `key` makes it."""
        if key not in self._shared:
            self._shared[key] = make()
        thing: Shared = self._shared[key]
        return thing

    @property
    def has_threads(self) -> bool:
        """Whether anything can be done `in_background`. On simulated time it cannot."""
        return self.clock.runs_by_itself

    def in_background(self, name: str, task: Iterator[float]) -> Callable[[], bool]:
        """Run a task in a thread until `close`. Returns a function that tells whether it still runs."""
        return self.keep(TaskThread(name, task)).is_alive

    def close(self) -> None:
        """Release everything, the newest first."""
        self._shared.clear()
        self._closing.close()

    @cached_property
    def pins(self) -> Any:
        """A gpiozero pin factory. It is named: gpiozero's own search falls back with a mere warning."""
        factory = self.keep(load_pin_factory()())
        # A closed SPI device lingers in a reference cycle, and its finaliser takes gpiozero's pin lock. Left
        # to the collector, it may run while a later host holds that lock, and wait for ever.
        self.on_close(gc.collect)
        return factory

    def watch(self, number: int, callback: EdgeCallback, pull: Literal["up", "down"] = "up") -> Any:
        """Have `callback` hear of both edges of an input until `close`, and return gpiozero's bare pin.

        The callback must be quick and must not raise: that would end the one thread that runs them all.
        """
        pin = self.keep(need("gpiozero").InputDevice(number, pull_up=pull == "up", pin_factory=self.pins)).pin
        if not self._callbacks and self.clock.runs_by_itself:
            self.clock.sleep_until(self.clock.now() + _EDGE_THREAD_SECONDS)
        self._callbacks.append(callback)
        pin.edges = "both"
        pin.when_changed = callback
        # Closing a pin leaves its callback with lgpio, and clearing `when_changed` raises in that thread if
        # an edge is on its way. Setting the function cancels the callback, and lets such an edge arrive.
        self.on_close(partial(setattr, pin, "function", "input"))
        return pin

    def output(self, number: int) -> Output:
        """Take a pin as an output, which starts low."""
        pin: Output = self.keep(need("gpiozero").OutputDevice(number, pin_factory=self.pins))
        return pin

    def key_for(self, board: str) -> bytes | None:
        """Get the key that lets this computer drive the board of this id over Wi-Fi, if it has one."""
        return load_key(board)

    @cached_property
    def i2c(self) -> Any:
        """The header's I2C bus, in the form that Adafruit's drivers take."""
        system.need_linux("GPIO")
        with failing_as("Cannot open the I2C bus", "Enable I2C with raspi-config, and join the group i2c."):
            return need("adafruit_extended_bus").ExtendedI2C(_HEADER_I2C_BUS, frequency=None)

    def open_port(self, name: str, baud: int, exclusive: bool = True) -> Port:
        """Open a serial port by its path or its pyserial URL.

        An `exclusive` port is refused to others who also ask for it exclusively. On Windows every port is
        refused to all others.
        """
        cure = _CHECK_THE_NETWORK if "://" in name else _check_the_port()
        rfc2217 = name.lower().startswith("rfc2217://")
        with failing_as(f"Cannot open the port {name}", cure):
            # rfc2217 refuses a write time-out, and has one of its own.
            patience = None if rfc2217 else _WRITE_TIMEOUT_SECONDS
            port: Any = serial.serial_for_url(
                name, baud, timeout=0, write_timeout=patience, exclusive=exclusive or None
            )
        with suppress(AttributeError, NotImplementedError, ValueError):
            port.set_low_latency_mode(True)  # or an FTDI adapter holds each reply for 16 ms
        if name.lower().startswith("socket://"):  # or a write waits for the last one's acknowledgement
            with socket.fromfd(port.fileno(), socket.AF_INET, socket.SOCK_STREAM) as connection:
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return self.keep(_DrainedPort(port) if rfc2217 else port)


def _check_the_port() -> str:
    """Say what to do about a serial port that cannot be opened."""
    if system.is_linux():
        return (
            "Check the cable, the port's name, that you are in the group dialout, and that it is not in use."
        )
    return (
        f"Check the cable, that the port is not in use, and its name, which is like {system.USUAL_PORT}. "
        "`python -m serial.tools.list_ports` lists the ports."
    )


def how_to_install(module: str) -> str:
    """Say how to install a library that only some robots need."""
    if module == "lgpio":
        return "Run `sudo apt install python3-lgpio`, and make the venv with --system-site-packages."
    package = module.partition(".")[0]
    package = _PACKAGES.get(package, package.replace("adafruit_", "adafruit-circuitpython-"))
    return f"Run `pip install {package}`."


def need(module: str) -> ModuleType:
    """Import a library that only some robots need, or raise a fault that says how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError:
        raise RobotFault(f"The library {module} is not installed. {how_to_install(module)}") from None


@contextmanager
def failing_as(what: str, cure: str) -> Iterator[None]:
    """Turn any error into a `RobotFault` that says `what` failed, and its `cure`.

    Device libraries raise errors of every kind. The builder needs one that says what to do.
    """
    try:
        yield
    except RobotFault:
        raise
    except Exception as error:
        raise RobotFault(f"{what}: {str(error).rstrip('.')}. {cure}") from error


@cache
def load_pin_factory() -> Callable[[], Any]:
    """Load lgpio, find the header, and return what opens a gpiozero pin factory on it.

    It is done once in a process, since lgpio sleeps 0.1 s for each chip that is probed.
    """
    system.need_linux("GPIO")
    # Importing lgpio makes a FIFO in the working directory, and fails if it cannot.
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        lgpio = need("lgpio")
    return partial(importlib.import_module("gpiozero.pins.lgpio").LGPIOFactory, chip=header_chip(lgpio))


def header_chip(lgpio: ModuleType, devices: Path = Path("/dev")) -> int:
    """Find the number of the header's GPIO chip by its label: it differs between Pi models and kernels."""
    for number in sorted(int(path.name.removeprefix("gpiochip")) for path in devices.glob("gpiochip*")):
        with suppress(lgpio.error):
            handle = lgpio.gpiochip_open(number)
            label = lgpio.gpio_get_chip_info(handle)[3]
            lgpio.gpiochip_close(handle)
            if re.match("pinctrl-(rp1|bcm2)", label):
                return number
    raise RobotFault(
        "Found no GPIO header. Check that this is a Raspberry Pi, and that you are in the group gpio."
    )
