"""The host's pins and ports. `.ci/pretend_pi.py` runs the real lgpio; network ports go to a local server."""

import gc
import socket
import threading
import time
import weakref
from contextlib import closing, contextmanager, suppress
from types import SimpleNamespace

import pytest
import serial
from gpiozero.pins.mock import MockFactory
from serial.rfc2217 import PortManager

from hal import RobotFault
from hal.drivers import host as host_module
from hal.drivers.clock import undisturbed
from hal.drivers.host import Host, header_chip

REPLY = b"57600\r\n" * 20


@pytest.fixture
def host(mocker):
    mocker.patch.object(host_module, "load_pin_factory", return_value=MockFactory)
    with closing(Host(mocker.Mock(**{"now.return_value": 0.0}))) as host:
        yield host


@pytest.mark.parametrize("pull", ["up", "down"])
def test_a_watched_pin_reports_both_edges_to_a_callback_that_nothing_else_keeps(host, pull):
    levels = []
    pin = host.watch(17, lambda ticks, level: levels.append(level), pull)
    assert pin.pull == pull
    pin.drive_low()
    levels.clear()
    pin.drive_high()
    pin.drive_low()
    assert levels == [True, False]


def test_close_cancels_a_callback_by_setting_its_pins_function(mocker, host):
    pin = host.watch(17, mocker.Mock())
    mocker.patch.object(pin, "close")
    set_function = mocker.patch.object(type(pin), "function", new_callable=mocker.PropertyMock)
    host.close()
    set_function.assert_called_once_with("input")
    assert pin.when_changed  # for an edge that is on its way


def test_the_first_watch_gives_lgpios_edge_thread_time_to_doze_off(mocker, host):
    for number in (17, 27):
        host.watch(number, mocker.Mock())
    host.clock.sleep_until.assert_called_once_with(pytest.approx(0.05))


def test_close_finalises_devices_that_linger_in_cycles(mocker, host):
    mocker.patch("gc.collect", lambda *_, collect=gc.collect: collect(0))  # the young ones, which is quick
    with undisturbed():
        assert host.pins
        device = type("Device", (), {})()
        device.close = device
        lingering = weakref.ref(device)
        del device
        host.close()
        assert lingering() is None


def test_the_header_is_found_by_its_label(tmp_path):
    labels = {0: "gpio-brcmstb@107d508500", 4: "pinctrl-rp1", 10: "other"}
    for number in labels:
        (tmp_path / f"gpiochip{number}").touch()
    lgpio = SimpleNamespace(
        error=OSError,
        gpiochip_open=int,
        gpiochip_close=int,
        gpio_get_chip_info=lambda n: [0, 54, "", labels[n]],
    )
    assert header_chip(lgpio, tmp_path) == 4
    labels[4] = "other"
    with pytest.raises(RobotFault, match="no GPIO header"):
        header_chip(lgpio, tmp_path)


def echo(listener, scheme):
    """Send back to one client whatever it sends."""
    connection, _ = listener.accept()
    with connection, serial.serial_for_url("loop://") as line, suppress(OSError):
        telnet = PortManager(line, SimpleNamespace(write=connection.sendall)) if scheme == "rfc2217" else None
        while data := connection.recv(4096):
            connection.sendall(b"".join(telnet.filter(data)) if telnet else data)


@contextmanager
def echoing_port(scheme):
    with socket.create_server(("127.0.0.1", 0)) as listener, closing(Host()) as host:
        threading.Thread(target=echo, args=(listener, scheme), daemon=True).start()
        yield host.open_port(f"{scheme}://127.0.0.1:{listener.getsockname()[1]}", 57_600)


@pytest.mark.filterwarnings("ignore::DeprecationWarning:serial.rfc2217")
@pytest.mark.parametrize("scheme", ["rfc2217", "socket"])
def test_one_read_gives_all_that_has_arrived_and_no_more_than_is_asked(scheme):
    with echoing_port(scheme) as port:
        assert port.read(4096) == b""
        port.write(REPLY)
        reads = []
        while len(b"".join(reads)) < len(REPLY) and len(reads) < 20:
            time.sleep(0.02 * len(reads))
            reads.append(port.read(100))
    assert b"".join(reads) == REPLY
    assert max(map(len, reads)) <= 100
