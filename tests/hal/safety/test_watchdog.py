"""The watchdog's own logic. No process is started, and no time passes."""

import io
import os
import pickle
import signal
import subprocess
from dataclasses import dataclass

import psutil
import pytest

from hal import BoardWiring, RobotFault
from hal.safety import watchdog
from hal.safety.watchdog import Watchdog, cut_motors
from hal.system import DETACHED, HANG_UP

SILENCE, END = None, b""


@dataclass(frozen=True)
class Wiring(BoardWiring):
    def open(self, config, host):
        raise NotImplementedError

    def cut_motors(self, host):
        raise NotImplementedError


class Pipe(io.BytesIO):
    def fileno(self):
        return 99


@pytest.fixture
def system(mocker):
    """The operating system, as both ends of the watchdog see it."""
    system = mocker.Mock()
    system.Popen.return_value.stdin, system.Popen.return_value.stdout = Pipe(), Pipe(b"r")
    system.readable.side_effect = lambda pipes, seconds: pipes
    system.write_some.side_effect = lambda pipe, data: system.Popen.return_value.stdin.write(data)
    system.getpid.return_value = 1234
    system.environ, system.pathsep = {}, os.pathsep
    system.DETACHED, system.HANG_UP = DETACHED, HANG_UP
    mocker.patch("subprocess.Popen", system.Popen)
    mocker.patch("psutil.Process", system.Process)
    for module in ("os", "system"):
        mocker.patch.object(watchdog, module, system)
    mocker.patch("signal.signal", system.signal)
    mocker.patch.object(Wiring, "cut_motors", system.cut_motors)
    mocker.patch.object(Wiring, "prepare_to_cut", system.prepare_to_cut)
    mocker.patch.object(watchdog, "ask_for_priority", system.ask_for_priority)
    return system


def watch(mocker, system, *heard):
    """Run the process on what a real `Watchdog` tells it. Returns its last words, and each time-out."""
    Watchdog(Wiring("test"))
    mocker.patch("sys.stdin", mocker.Mock(buffer=Pipe(system.Popen.return_value.stdin.getvalue())))
    mocker.patch("sys.stdout", Pipe())
    system.reset_mock()
    system.readable.side_effect = [[] if signs is SILENCE else [99] for signs in heard]
    system.read.side_effect = [signs for signs in heard if signs is not SILENCE]
    said = None
    try:
        watchdog.main()
    except SystemExit as end:
        said = end.code
    assert all(call.args[0] == [99] for call in system.readable.call_args_list)
    assert all(call.args[0] == 99 for call in system.read.call_args_list)
    return said, [call.args[1] for call in system.readable.call_args_list]


def test_a_program_that_hangs_for_0_3_s_is_killed_and_then_its_motors_are_cut(mocker, system):
    said, waits = watch(mocker, system, b"bb", SILENCE)
    assert waits == [None, 0.3]
    system.Process.assert_called_once_with(1234)
    assert system.mock_calls[-3:] == [
        mocker.call.Process().kill(),
        mocker.call.cut_motors(mocker.ANY),
        mocker.call.Terminal().join(),
    ]
    assert "hung for 0.3 s" in said


def test_it_is_ready_to_cut_and_deaf_to_signals_before_it_answers(mocker, system):
    watch(mocker, system, END)
    signals = signal.SIGINT, signal.SIGTERM, HANG_UP, signal.SIGABRT
    ignored = [mocker.call.signal(each, signal.SIG_IGN) for each in signals]
    known = [mocker.call.Process(1234), mocker.call.Terminal(mocker.ANY)]
    readied = [mocker.call.prepare_to_cut(), mocker.call.ask_for_priority()]
    assert system.mock_calls[:9] == [*ignored, *known, *readied, mocker.call.write(99, b"r")]


def test_it_leaves_the_terminals_session_and_never_blocks_the_loop(system):
    Watchdog(Wiring("test"))
    assert system.Popen.call_args.kwargs.items() >= {**DETACHED, "bufsize": 0}.items()
    system.never_block.assert_called_once_with(99)


def test_a_board_that_needs_it_is_refused_where_it_could_not_outlive_the_program(system):
    system.Popen.side_effect = PermissionError
    with pytest.raises(RobotFault, match="outlives the program"):
        Watchdog(Wiring("test"))


def test_a_program_that_dies_while_driving_has_its_motors_cut(mocker, system):
    said, _ = watch(mocker, system, b"rb", END)
    assert "was killed" in said
    system.cut_motors.assert_called_once()
    system.Process().kill.assert_not_called()


def test_a_program_at_rest_may_take_its_time_and_end(mocker, system):
    said, waits = watch(mocker, system, b"b", b"br", END)
    assert said is None
    assert waits == [None, 0.3, None]
    assert not system.cut_motors.called


def test_the_motors_are_cut_though_another_process_has_taken_the_programs_number(mocker, system):
    system.Process.return_value.kill.side_effect = psutil.NoSuchProcess(1234)  # as psutil then refuses
    watch(mocker, system, b"b", SILENCE)
    system.kill.assert_not_called()
    system.cut_motors.assert_called_once()


def test_beats_and_rests_reach_it_and_its_end_stops_the_robot(mocker, system):
    dog, pipe = Watchdog(Wiring("test")), system.Popen.return_value.stdin
    dog.beat()
    dog.rest()
    pipe.seek(0)
    pickle.load(pipe)
    assert pipe.read() == b"br"
    mocker.patch.object(pipe, "write", side_effect=BrokenPipeError)
    dog.rest()
    with pytest.raises(RobotFault, match="watchdog has ended"):
        dog.beat()


@pytest.mark.parametrize("how", ["silent", "dead"])
def test_without_it_the_robot_does_not_start(system, how):
    process = system.Popen.return_value
    process.wait.side_effect = subprocess.TimeoutExpired("", 0)
    if how == "silent":
        system.readable.side_effect = [[]]
    else:
        process.stdout = Pipe()
    with pytest.raises(RobotFault, match="did not start"):
        Watchdog(Wiring("test"))
    assert process.stdin.closed
    process.kill.assert_called_once()
    assert 0 < system.readable.call_args.args[1] < 60
    assert 0 < process.wait.call_args.kwargs["timeout"] < 60


def test_a_cut_is_tried_again_for_a_while(mocker, system):
    time = mocker.patch.object(watchdog, "time")
    time.monotonic.side_effect = [10, 11, 11.9, 10, 12.1]
    system.cut_motors.side_effect = [OSError(), RobotFault(), None, OSError("busy")]
    cut_motors(Wiring("test"))
    with pytest.raises(RobotFault, match=r"switch the robot off\. busy"):
        cut_motors(Wiring("test"))
    assert time.sleep.call_args.args[0] <= 0.02


def test_a_cut_after_its_end_raises_nothing(system):
    dog = Watchdog(Wiring("test"))
    dog.close()
    dog.rest()
    assert system.Popen.return_value.stdin.closed


def test_one_that_dies_before_it_is_briefed_has_not_started(mocker, system):
    mocker.patch.object(system.Popen.return_value.stdin, "write", side_effect=BrokenPipeError)
    with pytest.raises(RobotFault, match="did not start"):
        Watchdog(Wiring("test"))


def test_a_cut_that_fails_is_reported(mocker, system):
    mocker.patch.object(watchdog, "cut_motors", side_effect=RobotFault("Switch it off."))
    said, _ = watch(mocker, system, b"b", END)
    assert said.endswith("Switch it off.")
