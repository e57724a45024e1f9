"""A user's tests in the simulator."""

from pathlib import Path

import pytest

from hal.config.load import edited, read_robot_file
from micromouse.logs.reader import LogReader
from simulator import Simulation

CORRIDOR = "o---o\n| G |\no   o\n| S |\no---o\n"


def named_files(result):
    """The log and the page that a report names."""
    return [Path(line[10:]) for line in result.outlines if line.startswith(("Its log:", "Its page:"))]


def test_the_two_tests_of_the_contract_pass(run, pytester):
    tests = """
    def test_reaches_the_cheese(robot):
        assert find(robot)

    @pytest.mark.maze("practice")
    def test_ends_there(robot, operator):
        find(robot)
        assert operator.cell() == (2, 2)
        assert operator.sees_it_stopped() and not operator.saw_contact()
    """
    run(tests, "--strict-markers").assert_outcomes(passed=2)
    assert not (pytester.path / "micromouse-failures").exists()


def test_a_maze_is_a_name_a_path_beside_the_test_or_a_maze(run, pytester, monkeypatch, tmp_path):
    pytester.makefile(".txt", corridor=CORRIDOR)
    tests = """
    from simulator import generate_maze
    mazes = {"small": 8, "corridor.txt": 2, generate_maze(3, 4): 4}

    @pytest.mark.parametrize("rows", [pytest.param(n, marks=pytest.mark.maze(m)) for m, n in mazes.items()])
    def test_it(operator, rows):
        assert operator.maze.height == rows
    """
    monkeypatch.chdir(tmp_path)
    run(tests, str(pytester.path)).assert_outcomes(passed=3)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], ("mine", False)),
        (["--sim", "wire"], ("mine", True)),
        (["--robot", "ukmarsbot", "--sim=physics"], ("ukmarsbot", False)),
        (["--robot=ukmarsbot", "--sim", "wire", "--port", "COM9"], ("ukmarsbot", True)),
    ],
)
def test_the_options_and_the_projects_settings_choose_the_robot(run, pytester, options, expected):
    pytester.makefile(".toml", my=edited(read_robot_file("arduino-bridge"), "", {"name": "mine"}))
    pytester.makeini("[pytest]\nmicromouse_robot = my.toml")
    tests = f"def test_it(simulation):\n    assert (simulation.config.name, simulation.wire) == {expected}"
    run(tests, *options).assert_outcomes(passed=1)


def test_markers_choose_seeds_and_conditions_and_the_nearest_wins(run):
    tests = """
    from simulator import IDEAL, ROUGH
    pytestmark = pytest.mark.simulation(conditions="rough", seed=7)
    seen = []

    @pytest.mark.simulation(seeds=range(3))
    def test_each(simulation):
        seen.append(simulation.seed)
        assert simulation.world.conditions == ROUGH

    @pytest.mark.simulation(conditions=IDEAL, robot="ukmarsbot", actual="arduino-bridge")
    def test_last(simulation):
        assert (seen, simulation.seed, simulation.world.conditions) == ([0, 1, 2], 7, IDEAL)
        assert (simulation.config.name, simulation.world.config.name) == ("ukmarsbot", "arduino-bridge")

    @pytest.mark.simulation(seeds=range(2))
    class TestMany:
        @pytest.mark.simulation(seed=9)
        def test_one(self, simulation):
            assert simulation.seed == 9
    """
    run(tests).assert_outcomes(passed=5)


def test_a_seed_drives_as_it_does_in_a_simulation_of_ones_own(run):
    with Simulation("practice", seed=4) as own:
        own.robot.move("up")
        seconds = own.seconds
    tests = f"""
    @pytest.mark.simulation(seed=4)
    def test_it(robot, simulation):
        robot.move("up")
        assert simulation.seconds == {seconds}
    """
    run(tests).assert_outcomes(passed=1)


@pytest.mark.parametrize(
    ("marker", "message"),
    [
        ("maze('nowhere.txt')", "nowhere.txt: no such file"),
        ("maze()", "takes one name, path or Maze"),
        ("simulation(sead=1)", "takes only the keywords seed, seeds"),
        ("simulation(seed=[1, 2])", "For several, use seeds="),
        ("simulation(seeds=5)", "such as range(5)"),
        ("simulation(seeds=[])", "such as range(5)"),
        ("simulation(conditions='ruff')", "ruff: "),
        ("simulation(conditions=3)", 'such as "rough"'),
        ("simulation(robot='nobody')", "nobody: "),
    ],
)
def test_a_mistaken_marker_is_named_without_a_traceback(run, marker, message):
    result = run(f"@pytest.mark.{marker}\ndef test_it(robot): pass")
    result.assert_outcomes(errors=1)
    assert message in result.stdout.str()
    assert "choices.py" not in result.stdout.str()


def test_faults_are_injected_and_one_whose_part_is_lacking_skips_the_test(run):
    tests = """
    @pytest.mark.parametrize("fault", ["blocked wheel", "pulled cable"])
    def test_it(robot, simulation, fault):
        simulation.inject(fault, after=0.5)
        with pytest.raises(RobotFault):
            find(robot)
    """
    result = run(tests)
    result.assert_outcomes(passed=1, skipped=1)
    result.stdout.fnmatch_lines(["SKIPPED*test_mine.py*pi-zero has no board on a cable*"])
    run(tests, "--robot=ukmarsbot", "--sim=wire").assert_outcomes(passed=2)


FIXTURE = "def test_it(mine): pass\n@pytest.fixture\ndef mine(robot):\n"
FAILURES = {
    "under way": "def test_it(robot):\n    assert not robot.move('up')",
    "before any step": "def test_it(robot):\n    assert False",
    "without a robot": "def test_it(hardware):\n    assert hardware.values(0.1) == {}",
    "in a fixture": FIXTURE + "    robot.move('up')\n    1 / 0",
    "at teardown": FIXTURE + "    yield robot.move('up')\n    1 / 0",
    "by passing": "@pytest.mark.xfail(strict=True)\ndef test_it(robot):\n    robot.move('up')",
}


@pytest.mark.parametrize("tests", FAILURES.values(), ids=FAILURES)
def test_a_failed_test_leaves_its_log_and_its_page_and_the_report_names_them(run, tests):
    log, page = named_files(run(tests))
    assert "test_mine.py::test_it" in page.read_text("utf-8")
    reader = LogReader(log)
    assert len(list(reader.records)) > 10
    assert not reader.gap


def test_they_are_named_without_tracebacks_too_and_go_once_the_test_passes(run, pytester):
    log, page = named_files(run("def test_it(robot):\n    assert False", "--tb=no", "-q"))
    run("def test_it(robot):\n    pytest.skip()").assert_outcomes(skipped=1)
    assert page.exists()
    run("def test_it(robot):\n    assert robot").assert_outcomes(passed=1)
    assert not log.parent.exists()


def test_each_parameter_has_files_of_its_own_whatever_its_name(run):
    tests = """
    @pytest.mark.parametrize("name", ["../a", "<a>", "a" * 300, "A"])
    def test_it(robot, name):
        assert False
    """
    files = named_files(run(tests))
    assert len({str(file).lower() for file in files if file.exists()}) == 8
    assert {file.parent.name for file in files} == {"micromouse-failures"}


def test_a_folder_that_cannot_be_written_does_not_hide_the_failure(run, pytester):
    (pytester.path / "micromouse-failures").touch()
    result = run("def test_it(robot):\n    assert 1 == 2")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["E*assert 1 == 2", "*could not be kept*"])
