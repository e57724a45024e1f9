"""Somebody's own search: under `find`, and graded by `bench find`."""

import csv
import os
import re
import runpy
import select
import shlex
import shutil
import subprocess
import sys
from contextlib import chdir, contextmanager

import pytest
from hypothesis import given, settings

from micromouse.bench import grades
from simulator import GridMouse, Simulation
from simulator.mazes.mazefile import SHIPPED
from tests.helpers import EXAMPLES, ROOT, hall, mazes

SOLVERS = EXAMPLES / "solvers"
FLOOD_FILL = SOLVERS / "flood_fill.py"
TUTORIAL = (ROOT / "docs" / "your-own-search.md").read_text(encoding="utf-8")


@pytest.fixture
def solver(tmp_path):
    def write(*body, name="mine.py", top=""):
        (path := tmp_path / name).write_text(top + "def find(mouse):\n" + "".join(f"    {b}\n" for b in body))
        return path

    return write


def on_the_grid(cli, solver, *options):
    return cli("find", "practice", "--sim", "grid", "--solver", solver, *options)


@given(mazes())
@settings(max_examples=60)
def test_the_flood_fill_is_always_right_and_the_wall_follower_always_ends(maze):
    reachable = maze.shortest_moves() is not None
    for name in ("flood_fill", "wall_follower"):
        found = runpy.run_path(str(SOLVERS / f"{name}.py"))["find"](mouse := GridMouse(maze))
        assert mouse.hasCheese() if found else mouse.cell == maze.start
        assert found == reachable or name == "wall_follower"


@pytest.mark.parametrize("sim", ["grid", "physics", "wire"])
def test_a_solver_runs_at_every_level_with_a_log(cli, tmp_path, sim):
    options = ["--sim", sim, "--robot", "ukmarsbot", "--log", log := tmp_path / "run.jsonl", "--json"]
    result = cli("find", "practice", "--solver", FLOOD_FILL, *options)
    assert (result.status, result.json["correct"], result.json["contacts"]) == (0, True, 0)
    assert sim == "grid" or cli("replay", log, "--check").status == 0


def test_the_tutorial(cli, tmp_path):
    """Each of its simulations ends as the comment on its line says."""
    shutil.copytree(SOLVERS, tmp_path / "examples" / "solvers")
    (tmp_path / "mine.py").write_text(re.search(r"```python\n(.*?)```", TUTORIAL, re.DOTALL)[1])
    commands = re.findall(r"^micromouse (find .*--sim grid.*?) +# (.*)", TUTORIAL, re.MULTILINE)
    assert len(commands) >= 5
    with chdir(tmp_path):
        for command, outcome in commands:
            _, out, err = cli(*shlex.split(command))
            assert outcome in out + err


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
            "180",
        ),
        (["pass", "while True: pass"], ["--idle", 0.3], "no move for 0.3 s"),
        (["import time", "time.sleep(999)"], ["--timeout", 0.3], "it has thought for 0.3 s in all"),
    ],
)
def test_a_failing_solver_is_reported_with_its_file_and_line(cli, solver, body, options, message):
    result = on_the_grid(cli, mine := solver(*body), "--json", *options)
    assert (result.status, result.json["found"], result.json["correct"]) == (3, None, None)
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
    assert (status, message in err, opened.called) == (2, True, False)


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
    assert (result.status, result.json["correct"]) == (3, False)


def test_the_same_seed_gives_the_same_run_and_print_spares_the_json(cli, solver):
    mine = solver("import random", "print(random.random(), list(mouse.walls()), set('abcdefgh'))", "return 0")
    first, again = (on_the_grid(cli, mine, "--no-cheese", "--json") for _ in range(2))
    assert (first.json["correct"], first.err) == (True, again.err)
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
    assert (result.status, fault in result.json["fault"]) == (3, True)
    assert (sim.world.chassis.y, sim.world.chassis.speed) == pytest.approx((180, 0), abs=20)


@pytest.mark.parametrize("killed", [False, True])
def test_no_process_of_a_solver_outlives_the_command(solver, tmp_path, killed):
    os.mkfifo(fifo := tmp_path / "alive")
    reader = os.open(fifo, os.O_RDONLY | os.O_NONBLOCK)
    end = "while True: pass" if killed else "subprocess.Popen(['sleep', '600'], stdin=alive)"
    mine = solver(f"alive = open({str(fifo)!r}, 'w')", "print('ready')", end, top="import subprocess\n")
    command = [sys.executable, "-m", "micromouse", "find", "--sim", "grid", "--solver", mine, "--idle", "600"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout.readline() == b"ready\n"
        if killed:
            process.kill()
        process.wait(60)
    assert select.select([reader], [], [], 60)[0]
    assert os.read(reader, 1) == b""
    os.close(reader)


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "mazes").mkdir()
    shutil.copy(SHIPPED["practice"], folder)
    return folder


@pytest.fixture
def in_this_process(mocker):
    mocker.patch.object(grades, "run_all", lambda job, tasks, title: list(map(job, tasks)))


def test_a_class_is_graded_and_no_solver_spoils_another(cli, solver, folder, tmp_path):
    names = {
        "=cmd.py": ["1 / 0"],
        "asks.py": ["return input()"],
        "broken.py": ["("],
        "chatty.py": ["print('{')", "return False"],
        "quits.py": ["exit()"],
    }
    for name, body in names.items():
        solver(*body, name=name)
    with chdir(tmp_path):
        options = ["--solver", FLOOD_FILL, "--solver", ".", "--sim", "grid", "--csv", "grades.csv", "--json"]
        result = cli("bench", "find", folder, *options)
    marks = {each["solver"]: each for each in result.json["solvers"]}
    assert (result.status, list(marks)) == (1, ["our find", str(FLOOD_FILL), *names])
    right = [(each["right_with_cheese"], each["right_without_cheese"]) for each in marks.values()]
    assert right == [(1, 1), (1, 1), (0, 0), (0, 0), (0, 0), (0, 1), (0, 0)]
    assert result.json["skipped"][0].startswith("mazes: a folder")
    assert marks["asks.py"]["first_problem"].startswith("asks.py, line 2: EOFError")
    assert marks["broken.py"]["first_problem"].startswith("broken.py, line 2: SyntaxError")
    assert marks["chatty.py"]["prints_at"] == "chatty.py, line 2"
    row = list(csv.DictReader((tmp_path / "grades.csv").read_text().splitlines()))[2]
    assert (row["solver"], row["right"], row["first_problem"][:9]) == ("'=cmd.py", "0", "'=cmd.py,")


@pytest.mark.usefixtures("in_this_process")
@pytest.mark.soak
def test_the_table_has_robot_time_beside_ours_and_each_command_repeats_its_run(cli, solver, folder):
    copy = solver("return ours(mouse)", top="from controller import find as ours\n")
    hasty = solver("return False", name="hasty.py")
    (folder / "practice.txt").write_text("S-D")
    out = cli("bench", "find", folder, "--solver", copy, "--solver", hasty).out
    assert re.search(r"mine\.py +1 of 1 +1 of 1 +3\.0 \(1\.00\) +\d+\.\d s \(1\.00\) +0\n", out)
    (command,) = re.findall(r"^    micromouse (find .*)", out, re.MULTILINE)
    assert "but the cheese can be reached" in cli(*shlex.split(command)).out


@pytest.mark.usefixtures("in_this_process")
def test_a_solver_that_only_hangs_is_spared_the_other_mazes(cli, solver, folder, mocker):
    mocker.patch.object(grades, "_FIRST_MAZES", 1)
    shutil.copy(SHIPPED["small"], folder)
    options = ["--solver", solver("while True: pass"), "--idle", 0.1, "--sim", "grid", "--json"]
    results = cli("bench", "find", folder, *options).json["solvers"][1]["results"]
    assert ["not tried" in each["problem"] for each in results] == [False, False, True, True]
