"""Somebody's own search under `find`, whatever it does."""

import os
import shutil
import socket
import subprocess
import sys
from contextlib import closing, contextmanager, suppress

import pytest

from micromouse.solvers import referee
from micromouse.solvers.channel import Listener
from micromouse.solvers.solver import SolverError, read_solver
from simulator import Simulation
from tests.helpers import EXAMPLES, hall

SOLVERS = EXAMPLES / "solvers"
FLOOD_FILL = SOLVERS / "flood_fill.py"


def on_the_grid(cli, solver, *options):
    return cli("find", "practice", "--sim", "grid", "--solver", solver, *options)


@pytest.mark.parametrize("sim", ["grid", "physics", pytest.param("wire", marks=pytest.mark.soak)])
def test_a_solver_runs_at_every_level_with_a_log(cli, tmp_path, sim):
    options = ["--sim", sim, "--robot", "ukmarsbot", "--log", log := tmp_path / "run.jsonl", "--json"]
    (maze := tmp_path / "maze.txt").write_text("D\nS\n")
    result = cli("find", maze, "--solver", FLOOD_FILL, *options)
    assert result.status == 0
    assert result.json["correct"]
    assert result.json["contacts"] == 0
    assert cli("replay", log, "--check").status == (2 if sim == "grid" else 0)


def test_the_mouse_offers_three_calls_and_nothing_of_the_maze(cli, solver):
    mine = solver(
        "from hal import Direction",
        "print([name for name in dir(mouse) if not name.startswith('__')], vars(mouse))",
        "print(sorted(mouse.walls()), {type(side) for side in mouse.walls()} == {Direction})",
        "mouse.maze",
    )
    _, out, err = on_the_grid(cli, mine)
    assert out == "['hasCheese', 'move', 'walls'] {}\n['down', 'left', 'right'] True\n"
    assert (
        "line 5: AttributeError: the mouse has move(direction), hasCheese() and walls(), but no maze" in err
    )


@pytest.mark.parametrize(
    ("body", "options", "message"),
    [
        (["mouse.move('up')", "1 / 0"], [], "line 3: ZeroDivisionError"),
        (["mouse.move('ahead')"], [], "line 2: ValueError: 'ahead' is no direction"),
        (["import sys", "sys.exit(0)"], [], "line 3: it called sys.exit"),
        (["mouse.walls()", "import os; os._exit(0)"], [], "line 2: after this, its process exited without"),
        (["mouse.move('up')"], [], "line 1: find returned None"),
        (["return find(mouse)"], [], "line 2: RecursionError"),
        (
            ["while True: mouse.move('down')"],
            [],
            "line 2: no answer after 0 moves, and 180 that walls refused",
        ),
        (["while True: mouse.move('down')"], ["--max-moves", 9999], "line 2: 1,000 calls in a row"),
        (["while True: mouse.hasCheese()"], [], "line 2: 1,000 calls in a row"),
        (
            ["while True:", " try: mouse.move('up'); mouse.move('down')", " except BaseException: pass"],
            [],
            "no answer after 180 moves",
        ),
        (["pass", "while True: pass"], ["--idle", 0.2], "no move for 0.2 s"),
        (["import time", "time.sleep(999)"], ["--timeout", 0.3], "it has thought for 0.3 s in all"),
    ],
)
def test_a_failing_solver_is_reported_with_its_file_and_line(cli, solver, body, options, message):
    result = on_the_grid(cli, mine := solver(*body), "--json", *options)
    assert result.status == 3
    assert result.json["found"] is None
    assert result.json["correct"] is None
    assert result.json["fault"].startswith(f"{mine}, line ")
    assert message in result.json["fault"]
    assert f"Solver fault: {mine}" in result.err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x = 1\ndef find(mouse:\n", "mine.py, line 2: SyntaxError"),
        ("import nothing_of_this_name\n", "mine.py, line 1: ModuleNotFoundError"),
        ("def solve(mouse): pass\n", "mine.py: it has no function find(mouse)"),
    ],
)
def test_a_solver_that_does_not_load_never_opens_the_robot(cli, tmp_path, mocker, text, message):
    opened = mocker.patch("hal.connection.open_rig")
    (mine := tmp_path / "mine.py").write_text(text)
    status, _, err = cli("find", "--real", "--no-log", "--solver", mine)
    assert status == 2
    assert message in err
    assert not opened.called


def test_another_function_a_file_beside_it_and_any_encoding(cli, tmp_path):
    shutil.copy(FLOOD_FILL, tmp_path / "solver.py")
    (tmp_path / "queue.py").write_text("a classmate's")
    (mine := tmp_path / "mine.py").write_text(
        "# Köln\r\nimport queue\r\nfrom solver import find as go\r\n", encoding="utf-16"
    )
    assert on_the_grid(cli, f"{mine}:go").status == 0
    assert not (tmp_path / "__pycache__").exists()


def test_an_error_in_a_package_beside_it_has_its_own_file_and_line(cli, solver, tmp_path):
    (tmp_path / "tools").mkdir()
    (tmp_path / "tools" / "first.py").write_text("def of(items):\n    return items[0]\n")
    mine = solver("from tools import first", "first.of([])")
    assert f"{tmp_path / 'tools' / 'first.py'}, line 2: IndexError" in on_the_grid(cli, mine).err


@pytest.mark.parametrize(
    ("body", "mistake"),
    [
        (["return True"], "no cheese can be reached"),
        (["mouse.move('up')", "return False"], "must go back to its start"),
    ],
)
def test_a_wrong_answer_is_not_correct(cli, solver, body, mistake):
    assert mistake in on_the_grid(cli, solver(*body), "--no-cheese").out
    result = on_the_grid(cli, solver(*body), "--no-cheese", "--json")
    assert result.status == 3
    assert not result.json["correct"]


def test_the_same_seed_gives_the_same_run_and_print_spares_the_json(cli, solver):
    mine = solver("import random", "print(random.random(), list(mouse.walls()), set('abcdefgh'))", "return 0")
    first, again = (on_the_grid(cli, mine, "--no-cheese", "--json") for _ in range(2))
    assert first.json["correct"]
    assert first.err == again.err
    assert first.err.startswith("0.844")


@pytest.mark.parametrize(("last", "fault"), [("1 / 0", "ZeroDivision"), ("return True", "finds no cheese")])
def test_a_real_robot_comes_to_rest_when_its_solver_fails(cli, solver, mocker, last, fault):
    sim = Simulation(hall(1, 3))

    @contextmanager
    def open_rig(config):
        with sim.rig:
            yield sim.rig

    mocker.patch("hal.connection.open_rig", open_rig)
    result = cli("find", "--real", "--no-log", "--solver", solver("mouse.move('up')", last), "--json")
    assert result.status == 3
    assert fault in result.json["fault"]
    assert sim.world.chassis.y == pytest.approx(180, abs=20)
    assert sim.world.chassis.speed == pytest.approx(0, abs=20)


@contextmanager
def ended_on_leaving():
    """Give a line of Python, and check afterwards that the process which has run it has ended."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield f"import socket; alive = socket.create_connection({server.getsockname()})"
        server.settimeout(30)
        with server.accept()[0] as alive, suppress(ConnectionResetError):
            alive.settimeout(30)
            assert alive.recv(1) == b""


@pytest.mark.parametrize("own_session", [False, sys.platform == "linux"])
def test_no_child_of_a_solver_outlives_the_command(cli, solver, own_session):
    with ended_on_leaving() as opening:
        command = [
            sys.executable,
            "-c",
            f"{opening}; print('ready', flush=True); import time; time.sleep(60)",
        ]
        child = f"child = subprocess.Popen({command}, stdout=-1, start_new_session={own_session})"
        mine = solver(child, "print(child.stdout.readline().decode())", top="import subprocess\n")
        assert on_the_grid(cli, mine, "--idle", 600).out.startswith("ready")


def test_a_solver_ends_when_the_command_is_killed(solver):
    with ended_on_leaving() as opening:
        mine = solver(opening, "print('ready \\u2192')", "time.sleep(60)", top="import time\n")
        options = ["--sim", "grid", "--solver", mine, "--idle", "600"]
        command = [sys.executable, "-m", "micromouse", "find", *options]
        windows = os.environ | {"PYTHONIOENCODING": "cp1252"}
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=windows
        ) as process:
            arrow = "\u2192".encode() if sys.platform == "win32" else rb"\u2192"  # there, pipes get UTF-8
            assert process.stdout.readline().rstrip() == b"ready " + arrow
            process.kill()


@pytest.mark.parametrize(
    "line",
    [
        "hoard = bytearray(300_000_000); time.sleep(60)",
        "subprocess.run([sys.executable, '-c', 'import time; all = bytearray(3 * 10**8); time.sleep(60)'])",
    ],
)
def test_memory_is_bounded_in_the_solver_and_in_its_children(cli, solver, mocker, line):
    mocker.patch.object(referee, "_MOST_BYTES", 200_000_000)
    mine = solver(line, top="import subprocess, sys, time\n")
    result = on_the_grid(cli, mine, "--idle", 50, "--json")
    assert result.status == 3
    assert result.json["fault"] == f"{mine}, line 3: MemoryError. A solver may use 0.2 GB."


def test_only_who_knows_the_token_is_admitted():
    with closing(Listener()) as listener:
        for token, admitted in (("a guess", False), (listener.token, True)):
            with socket.create_connection(("127.0.0.1", listener.port), timeout=30) as caller:
                caller.sendall(f'"{token}"\n'.encode())
                channel = listener.accept(30)
                assert bool(channel) == admitted
        channel.close()


def test_a_python_that_never_connects_is_reported(cli, solver, tmp_path, mocker):
    (silent := tmp_path / "silent.py").touch()
    mocker.patch.object(referee.runner, "__file__", str(silent))
    status, _, err = on_the_grid(cli, solver("return False"))
    assert status == 2
    assert "has not connected" in err


@pytest.mark.parametrize("file", [r"C:\none\a.py", "C:none.py", "C:/none/a.py", "none:of/a.py"])
@pytest.mark.parametrize("entry", ["", ":find"])
def test_a_drive_is_not_taken_for_the_file(file, entry):
    with pytest.raises(SolverError) as error:
        read_solver(file + entry)
    assert str(error.value).startswith(f"{file}: ")
