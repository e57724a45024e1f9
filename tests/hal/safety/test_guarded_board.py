"""The board that feeds our watchdog and systemd's."""

import socket
import tempfile

import pytest

from hal import Limits
from hal.drivers.board import commands_of
from hal.safety.guarded_board import GuardedBoard


@pytest.mark.parametrize("command", ["set_volts", "set_speeds"])
def test_each_command_feeds_the_watchdog_first(mocker, command):
    both = mocker.Mock()
    getattr(GuardedBoard(both.board, both.dog), command)(1, 2)
    assert both.mock_calls == [mocker.call.dog.beat(), getattr(mocker.call.board, command)(1, 2)]


def test_a_board_that_takes_only_volts_feeds_it_too(mocker):
    dog = mocker.Mock()
    GuardedBoard(mocker.Mock(spec=["limits", "set_volts"]), dog).set_volts(1, 1)
    dog.beat.assert_called_once()


def test_the_watchdog_rests_only_once_the_motors_are_cut(mocker):
    both, call = mocker.Mock(), mocker.call
    GuardedBoard(both.board, both.dog).close()
    assert both.mock_calls == [call.board.stop(), call.dog.rest(), call.board.close()]


def test_a_board_keeps_its_limits(mocker):
    assert GuardedBoard(mocker.Mock(limits=Limits(grip=1)), None).limits == Limits(grip=1)


def test_a_board_without_a_speed_loop_gains_none(mocker):
    assert commands_of(GuardedBoard(mocker.Mock(spec=["limits"]), None)) == "volts"


@pytest.mark.parametrize("commands", ["speeds", "plans"])
def test_a_board_keeps_its_kind_of_commands(mocker, commands):
    assert commands_of(GuardedBoard(mocker.Mock(commands=commands), None)) == commands


@pytest.mark.parametrize("abstract", [False, True])
@pytest.mark.linux
def test_systemd_hears_from_us_twice_a_second(mocker, abstract):
    now = mocker.patch("hal.safety.guarded_board.time").monotonic
    board = GuardedBoard(mocker.Mock(), None)
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(f"\0{folder}" if abstract else f"{folder}/notify")
        systemd.settimeout(10)
        mocker.patch.dict("os.environ", NOTIFY_SOCKET=f"@{folder}" if abstract else f"{folder}/notify")
        for moment in (5.0, 5.4, 5.6):
            now.return_value = moment
            board.read()
        board.close()
        assert [systemd.recv(100) for _ in range(3)] == [b"READY=1\nWATCHDOG=1"] * 2 + [b"STOPPING=1"]
    board.close()  # that systemd has gone is no reason to fail


@pytest.mark.linux
def test_a_busy_systemd_cannot_hold_up_the_loop(mocker):
    sender = mocker.patch("socket.socket").return_value.__enter__.return_value
    mocker.patch.dict("os.environ", NOTIFY_SOCKET="notify")
    GuardedBoard(mocker.Mock(), None).read()
    sender.sendto.assert_called_once_with(mocker.ANY, socket.MSG_DONTWAIT, "notify")
