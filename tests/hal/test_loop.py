"""`Robot` on real time, where a thread runs the control steps."""

import threading

import pytest

from hal import Robot, RobotFault, load_robot
from hal.hardware.board import Readings
from hal.hardware.clock import RealClock
from hal.model.limits import Limits


class BrokenBoard:
    """Only the five members of `Board`. It fails in the very first step."""

    limits = Limits()

    def __init__(self):
        self.stopped, self.closed = threading.Event(), False

    def read(self):
        return Readings(RealClock().now(), (0, 0), (None, None, None))

    def set_volts(self, left, right):
        raise ZeroDivisionError

    def stop(self):
        self.stopped.set()

    def close(self):
        self.closed = True


def test_an_error_in_the_thread_stops_the_motors_and_reaches_the_caller(monkeypatch):
    board, start = BrokenBoard(), threading.Thread.start
    # The thread gets as far ahead of its creator as it can.
    monkeypatch.setattr(threading.Thread, "start", lambda thread: start(thread) or board.stopped.wait(30))
    with Robot(board, load_robot(), RealClock()) as robot:
        assert board.stopped.is_set()
        with pytest.raises(RobotFault, match=r"ZeroDivisionError|silent"):
            robot.move("up")
    assert board.closed


def test_a_clock_that_fails_stops_the_motors_and_reaches_the_caller():
    class BrokenClock(RealClock):
        def sleep_until(self, moment):
            raise ZeroDivisionError

    board = BrokenBoard()
    with Robot(board, load_robot(), BrokenClock()) as robot:
        assert board.stopped.wait(10)
        with pytest.raises(RobotFault, match="ZeroDivisionError"):
            robot.move("up")
