"""Somebody's own search under `find`, whatever it does."""

import os
import select
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest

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
        (["mouse.move('north')"], [], "line 2: ValueError: 'north' is no direction"),
        (["import sys", "sys.exit(0)"], [], "line 3: it called sys.exit"),
        (["mouse.walls()", "import os; os._exit(0)"], [], "line 2: after this, its process exited without"),
        (["mouse.move('up')"], [], "line 1: find returned None"),
        (["return find(mouse)"], [], "line 2: RecursionError"),
        (["bytearray(3_000_000_000)"], [], "line 2: MemoryError"),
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
    assert f"{tmp_path}/tools/first.py, line 2: IndexError" in on_the_grid(cli, mine).err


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
def ended_on_leaving(fifo):
    """Make a pipe, and check afterwards that every process which has opened it has ended."""
    os.mkfifo(fifo)
    reader = os.open(fifo, os.O_RDONLY | os.O_NONBLOCK)
    yield f"alive = open({str(fifo)!r}, 'w')"
    assert select.select([reader], [], [], 30)[0]
    assert os.read(reader, 1) == b""
    os.close(reader)


@pytest.mark.parametrize("own_session", [False, sys.platform == "linux"])
def test_no_child_of_a_solver_outlives_the_command(cli, solver, tmp_path, own_session):
    child = f"subprocess.Popen(['sleep', '60'], stdin=alive, start_new_session={own_session})"
    with ended_on_leaving(tmp_path / "alive") as opening:
        mine = solver(opening, child, "print('ready')", top="import subprocess\n")
        assert on_the_grid(cli, mine).out.startswith("ready")


def test_a_solver_ends_when_the_command_is_killed(solver, tmp_path):
    with ended_on_leaving(tmp_path / "alive") as opening:
        mine = solver(opening, "print('ready')", "time.sleep(60)", top="import time\n")
        options = ["--sim", "grid", "--solver", mine, "--idle", "600"]
        command = [sys.executable, "-m", "micromouse", "find", *options]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
            assert process.stdout.readline() == b"ready\n"
            process.kill()
