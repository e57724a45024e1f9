"""A board whose use feeds the watchdogs: ours with each command, and systemd's with the readings."""

import time
from collections.abc import Sequence
from typing import Any, cast

from hal.drivers.board import Board, Readings, Tracking, commands_of
from hal.safety.watchdog import Watchdog
from hal.system import notify_systemd

_NOTICE_SECONDS = 0.5  # a sixth of the unit's WatchdogSec


class GuardedBoard:
    """Passes everything on to the `inner` board. The watchdog is armed before a command, never after."""

    def __init__(self, board: Board, watchdog: Watchdog | None) -> None:
        """A board that stops by itself has no `watchdog`, which would end a host that it can wait for."""
        self.inner: Any = board
        self.limits, self.commands = board.limits, commands_of(board)
        self._watchdog = watchdog
        self._next_notice = 0.0

    def read(self) -> Readings:
        self._show_life()
        return cast(Readings, self.inner.read())

    def set_volts(self, left: float, right: float) -> None:
        self._beat()
        self.inner.set_volts(left, right)

    def set_speeds(self, speed: float, turn_rate: float) -> None:
        self._beat()
        self.inner.set_speeds(speed, turn_rate)

    @property
    def tracking(self) -> Tracking:
        return cast(Tracking, self.inner.tracking)

    def read_next(self) -> Readings:
        self._show_life()
        return cast(Readings, self.inner.read_next())

    def set_points(self, start: float, points: Sequence[tuple[float, float]]) -> None:
        self.inner.set_points(start, points)

    def stop(self) -> None:
        self.inner.stop()
        if self._watchdog:
            self._watchdog.rest()

    def close(self) -> None:
        self.stop()
        notify_systemd("STOPPING=1")
        self.inner.close()

    def _beat(self) -> None:
        if self._watchdog:
            self._watchdog.beat()

    def _show_life(self) -> None:
        if time.monotonic() > self._next_notice:
            self._next_notice = time.monotonic() + _NOTICE_SECONDS
            notify_systemd("READY=1\nWATCHDOG=1")
