"""How the end of a run reaches its log and its page, and how a fault's causes are laid out."""

import json
import signal
from contextlib import suppress

import pytest

from hal import Robot, RobotFault
from hal.errors import split_fault
from hal.journal.records import StepRecord
from hal.model.map_text import MapError
from hal.model.segments import Pose
from hal.system import HANG_UP
from micromouse.logs.reader import LogReader
from micromouse.run.outputs import Outputs, end_record, recording
from micromouse.terminal import report_fault
from tests.helpers import SAMPLES

HEADER = LogReader(SAMPLES / "log-format-1.jsonl").header


def last_lines(log):
    return [json.loads(line) for line in log.read_text(encoding="utf-8").splitlines()[-2:]]


@pytest.mark.parametrize("sim", ["grid", "physics"])
def test_a_solvers_fault_is_logged_and_the_log_keeps_its_format(cli, tmp_path, sim):
    (solver := tmp_path / "mine.py").write_text("def find(mouse): mouse.hasCheese(); 1 / 0")
    cli("find", "practice", "--sim", sim, "--solver", solver, "--log", log := tmp_path / "run.jsonl")
    fault, end = last_lines(log)
    assert (fault["kind"], fault["causes"]) == ("fault", ["crash"])
    assert end == {"kind": "end", "message": f"Stopped at (0, 0) after 0 moves. {fault['message']}"}
    assert cli("replay", log, "--check").status == (0 if sim == "physics" else 2)


def test_a_run_that_an_error_breaks_off_has_an_end(tmp_path):
    with suppress(MapError), recording(Outputs(log=tmp_path / "run.jsonl"), HEADER) as journal:
        journal(StepRecord(0, 0, Pose(0, 0, 0)))
        raise MapError("It is of another maze.")
    assert last_lines(tmp_path / "run.jsonl")[1]["message"] == "Stopped. It is of another maze."


def test_a_fault_before_the_start_leaves_the_earlier_log_alone(tmp_path):
    (log := tmp_path / "run.jsonl").write_bytes(earlier := (SAMPLES / "log-format-2.jsonl").read_bytes())
    with recording(Outputs(log=log), HEADER) as journal:
        journal(end_record("Stopped.", RobotFault("There is no such port.")))
    assert log.read_bytes() == earlier


def test_the_terminal_gives_each_cause_a_line(capsys):
    fault = RobotFault("Seen. Likeliest first: 1. Paused for 0.25 s. 2. Held. If the robot is new, check it.")
    fault.time, fault.cell, fault.phase = 2.0, (0, 1), "moving up"
    report_fault(fault)
    assert capsys.readouterr().err.splitlines() == [
        "Robot fault: Seen. Likeliest first:",
        "  1. Paused for 0.25 s.",
        "  2. Held.",
        "  If the robot is new, check it. (At 2.0 s, in cell (0, 1) from its start, moving up.)",
    ]
    assert split_fault("It went 1. Then 2. No list.") == ("It went 1. Then 2. No list.", [], "")


@pytest.fixture(params=[signal.SIGTERM, HANG_UP])
def ending(request):
    """A signal that would end this process."""
    before = signal.signal(request.param, signal.SIG_DFL)
    yield request.param
    signal.signal(request.param, before)


def test_a_simulation_that_is_told_to_end_leaves_its_page_and_a_whole_log(cli, tmp_path, monkeypatch, ending):
    move = Robot.move

    def move_and_be_told(robot, direction):
        move(robot, direction)
        signal.raise_signal(ending)

    monkeypatch.setattr(Robot, "move", move_and_be_told)
    log, page = tmp_path / "run.jsonl", tmp_path / "run.html"
    assert cli("find", "practice", "--log", log, "--html", page).status == 130
    assert page.exists()
    assert json.loads(log.read_text("utf-8").splitlines()[-1])["kind"] == "end"
    assert signal.getsignal(ending) == signal.SIG_DFL
