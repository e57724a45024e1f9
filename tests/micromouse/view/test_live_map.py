"""The live map of a real run, as a terminal shows it."""

import re
from dataclasses import replace
from io import StringIO

import pytest
from rich.live import Live

from hal.journal.records import FaultRecord, StepRecord, WallRecord
from hal.model.segments import Pose
from micromouse import terminal
from micromouse.logs.reader import LogReader
from micromouse.run.outputs import Outputs, recording
from micromouse.terminal import err
from tests.helpers import SAMPLES

HEADER = replace(LogReader(SAMPLES / "log-format-1.jsonl").header, maze=None, size=None)
REQUEST = "Put the robot in the start cell, facing up, and press its button."


class Screen(StringIO):
    """A terminal that wraps, scrolls, and obeys the codes with which Rich moves up and erases a line."""

    def __init__(self, columns, rows):
        super().__init__()
        self.columns, self.rows = columns, rows

    def isatty(self):
        return True

    def lines(self):
        lines, row, column = [""] * self.rows, 0, 0
        for sign in re.findall(r"\x1b\[[\d;?]*[A-Za-z]|.", self.getvalue(), re.DOTALL):
            is_letter = sign.isprintable()
            if sign == "\n" or (is_letter and column == self.columns):
                row, column = row + 1, 0
            if row == self.rows:
                lines, row = [*lines[1:], ""], row - 1
            if is_letter:
                lines[row] = lines[row][:column].ljust(column) + sign + lines[row][column + 1 :]
                column += 1
            elif sign == "\r":
                column = 0
            elif sign == "\x1b[1A":
                row = max(row - 1, 0)
            elif sign == "\x1b[2K":
                lines[row] = ""
        return lines

    def text(self):
        return "".join(self.lines())


@pytest.fixture(params=[(80, 24), (40, 10), (24, 7), (120, 50)], ids=str)
def screen(request, mocker):
    screen = Screen(*request.param)
    for console in (terminal.out, terminal.err):
        mocker.patch.multiple(console, _file=screen, _width=screen.columns, _height=screen.rows)
        mocker.patch.multiple(console, _force_terminal=True, is_interactive=True, _environ={})
    mocker.patch("rich.live._RefreshThread")  # the tests redraw
    started = mocker.spy(Live, "start")
    screen.redraw = lambda: started.call_args.args[0].refresh()
    return screen


def drive_to_the_middle(journal, seconds):
    for i in range(-1, 32, 2):
        for j in range(0, 31, 2):
            journal(WallRecord((i, j), wall=True))
    journal(StepRecord(seconds, seconds, Pose(8 * 180, 8 * 180, 0)))


def test_the_request_to_put_the_robot_back_stays_in_view(screen):
    crash = "It has hit a wall, and has much to say of that."
    with recording(Outputs(live_map=True), HEADER) as journal:
        drive_to_the_middle(journal, 0)
        screen.redraw()
        journal(FaultRecord(crash))
        err.print(crash, style="red")
        err.print(REQUEST, style="bold")
        for _ in range(3):
            screen.redraw()
            assert crash + REQUEST in screen.text()
        assert "0 s, stopped" in screen.text()
    assert screen.text().endswith(REQUEST)


def test_a_message_before_the_start_stays_in_view_until_the_robot_has_driven_for_a_while(screen):
    ready = "The robot is ready. Press its button to start."
    with recording(Outputs(live_map=True), HEADER) as journal:
        err.print(ready)
        screen.redraw()
        drive_to_the_middle(journal, 0)
        screen.redraw()
        assert ready in screen.text()
        rows_before = sum(line.startswith(("o", "|")) for line in screen.lines())
        drive_to_the_middle(journal, 11)
        screen.redraw()
        drawn = [line for line in screen.lines() if line.startswith(("o", "|"))]
        assert len(drawn) >= max(rows_before, min(screen.rows - 5, 33))
        assert len({len(line) for line in drawn}) == 1
        assert "| > |" in "".join(drawn)
        assert "11 s, 0 mm/s" in screen.text()
