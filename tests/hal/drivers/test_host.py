"""What the host does about the habits of lgpio and gpiozero. `.ci/pretend_pi.py` runs the real ones."""

import gc
import weakref
from contextlib import closing

import pytest
from gpiozero.pins.mock import MockFactory

from hal.drivers import host as host_module
from hal.drivers.host import Host
from hal.drivers.realtime import undisturbed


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
    set_function = mocker.patch.object(pin, "_set_function")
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
