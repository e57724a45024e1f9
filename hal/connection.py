"""Opening a real robot, so that every way out of the program stops its motors."""

import os
import signal
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace

from hal.config.sections import RobotConfig
from hal.errors import RobotFault, RobotFileError
from hal.hardware.board import Board, Readings, SpeedBoard
from hal.hardware.boards._serial import SerialWiring
from hal.hardware.driver import board_wiring
from hal.hardware.host import Host
from hal.hardware.realtime import undisturbed
from hal.rig import Rig
from hal.robot import Robot
from hal.safety.lock import RobotInUse, exclusive
from hal.safety.watchdog import Watchdog, cut_motors

_GRACE_SECONDS = 1.0


@contextmanager
def connect(config: RobotConfig, port: str | None = None) -> Iterator[Robot]:
    """The real robot. `port` overrides its file's. SIGTERM and SIGHUP raise KeyboardInterrupt meanwhile."""
    with open_rig(with_port(config, port)) as rig:
        yield rig.robot()


def with_port(config: RobotConfig, port: str | None) -> RobotConfig:
    if port is None:
        return config
    if not isinstance(config.board, SerialWiring):
        raise RobotFileError(f"{config.name} has a {config.board.driver} board, which has no port.")
    return replace(config, board=replace(config.board, port=port))


@contextmanager
def open_rig(config: RobotConfig) -> Iterator[Rig]:
    with ExitStack() as stack:
        stack.enter_context(exclusive(board_wiring(config).address))
        stack.enter_context(_signals_interrupt())
        stack.enter_context(undisturbed())
        watchdog = stack.enter_context(closing(Watchdog(board_wiring(config))))
        rig = stack.enter_context(Rig.open(config, Host()))
        rig.board = (_GuardedSpeeds if isinstance(rig.board, SpeedBoard) else _Guarded)(rig.board, watchdog)
        yield rig


def stop_robot(config: RobotConfig, end_others: bool = True) -> int | None:
    """End the program that has the robot, if any, and cut the motors. Returns that program's process."""
    ended, began = None, time.monotonic()
    while True:
        try:
            with exclusive(board_wiring(config).address):
                cut_motors(board_wiring(config))
                if isinstance(config.board, SerialWiring):  # only an answer shows that the board has heard
                    Rig.open(config, Host()).board.close()
            return ended
        except RobotInUse as in_use:
            waited = time.monotonic() - began
            if not end_others:
                raise
            if waited > 3 * _GRACE_SECONDS:
                cut_motors(board_wiring(config))
                raise
            try:
                if in_use.process and (in_use.process != ended or waited > _GRACE_SECONDS):
                    os.kill(in_use.process, signal.SIGKILL if in_use.process == ended else signal.SIGTERM)
                    ended = in_use.process
            except PermissionError:
                raise RobotFault(
                    f"Process {in_use.process} has the robot, and is another user's. Use sudo."
                ) from None
            except ProcessLookupError:
                pass
            time.sleep(0.02)


@contextmanager
def _signals_interrupt() -> Iterator[None]:
    """gpiozero stops nothing on these. A caller's own handler is left alone, and so is SIGHUP under nohup."""
    with ExitStack() as stack:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            unhandled = (signal.SIG_DFL,) if number == signal.SIGHUP else (signal.SIG_DFL, signal.SIG_IGN)
            if (
                threading.current_thread() is threading.main_thread()
                and signal.getsignal(number) in unhandled
            ):
                stack.callback(signal.signal, number, signal.signal(number, signal.default_int_handler))
        yield


class _Guarded:
    """A board whose use feeds our watchdog, and systemd's."""

    def __init__(self, board: Board, watchdog: Watchdog) -> None:
        self.inner, self.limits, self._watchdog = board, board.limits, watchdog
        self._next_notice = 0.0

    def read(self) -> Readings:
        if time.monotonic() > self._next_notice:
            self._next_notice = time.monotonic() + 0.5
            _notify_systemd("READY=1\nWATCHDOG=1")
        return self.inner.read()

    def set_volts(self, left: float, right: float) -> None:
        self._watchdog.beat()
        self.inner.set_volts(left, right)

    def stop(self) -> None:
        self.inner.stop()
        self._watchdog.rest()

    def close(self) -> None:
        self.stop()
        _notify_systemd("STOPPING=1")
        self.inner.close()


class _GuardedSpeeds(_Guarded):
    inner: SpeedBoard

    def set_speeds(self, speed: float, turn_rate: float) -> None:
        self._watchdog.beat()
        self.inner.set_speeds(speed, turn_rate)


def _notify_systemd(state: str) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender, suppress(OSError):
            sender.sendto(
                state.encode(), socket.MSG_DONTWAIT, "\0" + address[1:] if address[0] == "@" else address
            )
