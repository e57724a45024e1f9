"""A user's tests on what the plugin takes for a real robot."""

import io
import subprocess
import sys
from contextlib import contextmanager

import pytest

from micromouse.bench.link import emulation
from simulator import Simulation

DRIVES = "def test_it(robot, operator):\n    robot.move('up')\n    assert operator.cell() == (0, 1)\n"


class Floor:
    """Stands in for the robot's board and for the terminal, and notes what happens in which order."""

    def __init__(self):
        self.events, self.answers, self.simulations = [], io.StringIO(), []

    def isatty(self):
        return False

    def readline(self):
        self.events.append("asked")
        return self.answers.readline()

    def is_powered(self):
        """Whether the first robot's motors run, once its board has heard the last command."""
        world = self.simulations[0].world
        world.advance_to(world.time + 0.02)
        return world.powered

    @contextmanager
    def open_rig(self, config):
        self.events.append(f"opened {config.board.port}")
        with Simulation("practice", config) as simulation:
            self.simulations.append(simulation)
            yield simulation.rig
        self.events.append("closed")


@pytest.fixture
def floor(mocker):
    floor = Floor()
    mocker.patch("hal.connection.open_rig", floor.open_rig)
    mocker.patch("hal.connection.fit_to_host", lambda config: mocker.Mock(config=config))
    return floor


@pytest.fixture
def run_real(run, floor, mocker):
    def run_real(tests, answers, plugins=()):
        floor.answers = io.StringIO(answers)
        mocker.patch("micromouse.setup.operator.sys", stdin=floor)
        return run(tests, "--robot", "ukmarsbot", "--port", "COM7", plugins=plugins)

    return run_real


def test_the_operator_is_asked_before_the_port_is_opened_and_then_where_the_robot_is(run_real, floor):
    result = run_real(DRIVES, "y\n0,1\n")
    result.assert_outcomes(passed=1)
    assert floor.events == ["asked", "opened COM7", "asked", "closed"]
    result.stdout.fnmatch_lines(["micromouse: the real ukmarsbot (COM7)"])
    result.stderr.fnmatch_lines(
        ["Build this maze, with cells of 180 mm:", "| S |*", "*centre of S*May it move?*"]
    )


@pytest.mark.parametrize(("answer", "passes"), [("(0, 1)", True), ("up there\n0 1", True), ("1,0", False)])
def test_the_operators_word_decides(run_real, answer, passes):
    run_real(DRIVES, f"YES\n{answer}\n").assert_outcomes(passed=passes, failed=not passes)


@pytest.mark.parametrize("answers", ["n\n", "\n\n\n\n\n", ""], ids=["no", "Enter", "nobody"])
def test_without_a_yes_nothing_is_opened_and_the_test_does_not_pass(run_real, floor, answers):
    run_real(DRIVES, answers).assert_outcomes(errors=1)
    assert set(floor.events) == {"asked"}


def test_if_nobody_answers_the_other_tests_are_not_tried(run_real, floor):
    result = run_real(DRIVES + DRIVES.replace("test_it", "test_too"), "")
    assert (result.ret, floor.events) == (pytest.ExitCode.TESTS_FAILED, ["asked"])
    assert "add --sim physics" in result.stdout.str()


def test_a_maze_is_built_only_when_it_changes(run_real):
    tests = "def test_a(robot): 0\ndef test_b(robot): 0\n@pytest.mark.maze('small')\ndef test_c(robot): 0"
    asked = run_real(tests, "y\ny\ny\n").stderr.str()
    assert (asked.count("Build this maze"), asked.count("May it move?")) == (2, 3)


def test_tests_that_need_the_simulator_are_skipped_with_the_reason_and_nobody_is_asked(run_real, floor):
    tests = """
    def test_a(robot, simulation): assert False

    @pytest.mark.simulation(seeds=[1, 2])
    def test_b(robot): assert False
    """
    result = run_real(tests, "y\ny\ny\n")
    result.assert_outcomes(skipped=3)
    result.stdout.fnmatch_lines_random(
        ["*needs the simulator*real robot", "*chooses what is simulated*real robot"]
    )
    assert floor.events == []


@pytest.mark.parametrize(
    "ending",
    ["assert False", "pytest.skip()", "pytest.exit('')", "raise SystemExit", "raise KeyboardInterrupt"],
)
def test_the_motors_are_cut_as_a_test_ends_and_before_anything_is_torn_down(run_real, floor, ending):
    powered = []

    class Probe:
        @pytest.fixture
        def probe(self, robot):
            yield lambda: powered.append(floor.is_powered())
            powered.append(floor.is_powered())

    run_real(f"def test_it(robot, probe):\n    robot.move('up')\n    probe()\n    {ending}", "y\n", [Probe()])
    assert powered == [True, False]


def test_a_robot_that_passes_comes_to_rest_and_one_that_is_not_used_never_moves(run_real, floor):
    run_real("def test_a(robot): robot.move('up')\ndef test_b(robot): assert False", "y\ny\n")
    moved, unused = floor.simulations
    assert (moved.cell, moved.contacts, floor.is_powered()) == ((0, 1), 0, False)
    assert unused.world.chassis.left.travel == 0


def test_a_port_that_cannot_be_opened_is_named_without_a_traceback(run, mocker, tmp_path):
    mocker.patch("micromouse.setup.operator.sys", stdin=io.StringIO("y\n"))
    result = run(DRIVES, "--robot=pico", f"--port={tmp_path / 'none'}")
    result.assert_outcomes(errors=1)
    assert "Cannot open the port" in result.stdout.str()
    assert "bench.py" not in result.stdout.str()


@pytest.mark.soak
def test_in_real_time_the_watchdog_stops_the_robot_of_a_test_that_ends_the_process(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    (tmp_path / "test_mine.py").write_text(
        "import os, threading\n"
        "from hal.safety import watchdog\n"
        "watchdog.PATIENCE = 30\n"
        "def test_it(robot):\n"
        "    threading.Thread(target=lambda: os.read(KEYS, 1) and os._exit(7), daemon=True).start()\n"
        "    robot.move('up'), robot.move('up')\n"
        "KEYS = os.open('keys', os.O_RDWR)\n"
    )
    subprocess.run(["mkfifo", tmp_path / "keys"], check=True)
    with emulation("practice", "ukmarsbot", "--uart") as board:
        command = [sys.executable, "-m", "pytest", "--robot=ukmarsbot", f"--port={board.port}"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen(command, cwd=tmp_path, **pipes) as tests:
            tests.stdin.write(b"y\n")
            tests.stdin.flush()
            board.wait_for("motors on")
            (tmp_path / "keys").write_text("x")
            board.wait_for("motors off")
            assert b"The motors have been cut" in tests.communicate(timeout=60)[1]
    assert tests.returncode == 7


def test_a_test_that_is_not_started_keeps_the_files_of_its_last_failure(run_real, pytester):
    run_real(DRIVES, "y\n1,0\n").assert_outcomes(failed=1)
    run_real(DRIVES, "n\n").assert_outcomes(errors=1)
    assert len(list(pytester.path.glob("micromouse-failures/*"))) == 2


def test_the_advice_to_simulate_names_the_option_that_is_ours(run, pytester, mocker, floor):
    pytester.makeconftest("def pytest_addoption(parser):\n    parser.addoption('--sim')")
    mocker.patch("micromouse.setup.operator.sys", stdin=floor)
    assert "add --sim physics" in run(DRIVES, "--robot=pico").stdout.str()
    assert "add --micromouse-sim physics" in run(DRIVES, "--robot=pico", "--sim=theirs").stdout.str()
