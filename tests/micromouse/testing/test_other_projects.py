"""What the plugin does to projects that do not use it, and to options that others have too."""

import pytest

from hal.config.load import read_robot_file

THEIRS = """
def pytest_addoption(parser):
    parser.addoption("--port", type=int, default=80)
"""
USES_THEIRS = "def test_theirs(pytestconfig):\n    assert pytestconfig.getoption('--port') == {}\n"
USES_OURS = "def test_ours(simulation):\n    assert simulation.config.name == 'ukmarsbot'\n"


def test_it_is_installed_and_imports_nothing_until_a_fixture_is_used(pytester):
    pytester.makepyfile("""
    import sys

    def test_it():
        roots = {"micromouse", "hal", "controller", "simulator", "numpy", "serial", "typer", "psutil"}
        loaded = {name for name in sys.modules if name.partition(".")[0] in roots}
        assert loaded == {"micromouse", "micromouse.pytest_plugin"}
    """)
    result = pytester.runpytest_subprocess("-p", "no:xdist", "-p", "no:hypothesispytest", timeout=120)
    result.assert_outcomes(passed=1)
    assert "micromouse:" not in result.stdout.str()


@pytest.mark.parametrize("options", [[], ["--sim", "wire"]])
def test_a_program_may_give_pytest_a_path(pytester, monkeypatch, options):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    tests = pytester.makepyfile(test_by_path="def test_it(): pass")
    assert pytest.main(["-p", "micromouse.pytest_plugin", *options, tests]) == pytest.ExitCode.OK


@pytest.mark.parametrize("where", ["plugin", "conftest"])
def test_another_port_option_stays_its_owners(run, pytester, where):
    pytester.makepyfile(**{where: THEIRS})
    pytester.syspathinsert()
    loading = ["-p", "plugin"] if where == "plugin" else []
    run(USES_THEIRS.format(80), *loading).assert_outcomes(passed=1)
    result = run(
        USES_THEIRS.format(8) + USES_OURS, *loading, "--port", "8", "--robot=ukmarsbot", "--sim=wire"
    )
    result.assert_outcomes(passed=2)
    result.stdout.fnmatch_lines(["*--port has gone to another plugin. Ours is --micromouse-port."])


def test_ours_can_still_be_given_by_its_full_name(run, pytester):
    pytester.makeconftest(THEIRS)
    result = run("", "--robot=pico", "--port=8", "--micromouse-port=COM4")
    result.stdout.fnmatch_lines(["micromouse: the real pico (COM4)"])


def test_a_conftest_that_is_found_late_may_have_a_port_too(run, pytester):
    pytester.makepyfile(**{"deep/er/conftest": THEIRS, "deep/er/test_deep": USES_THEIRS.format(80)})
    run("").assert_outcomes(passed=1)


def test_a_robot_file_is_not_taken_for_the_place_of_the_tests(run, pytester):
    pytester.makepyfile(**{"tests/conftest": THEIRS})
    (pytester.path / "ukmarsbot.toml").write_text(read_robot_file("ukmarsbot"), encoding="utf-8")
    run(USES_THEIRS.format(8), "--robot", "ukmarsbot.toml", "--sim=wire", "--port=8").assert_outcomes(
        passed=1
    )


def test_a_port_is_not_taken_for_the_place_of_the_project(pytester, tmp_path):
    port = tmp_path / "ttyACM0"
    port.touch()
    pytester.makeini("[pytest]\npython_functions = check")
    pytester.makepyfile("def check(pytestconfig):\n    assert pytestconfig.getoption('--port') is None")
    result = pytester.runpytest_subprocess("--robot", "pico", "--port", port)
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines([f"micromouse: the real pico ({port})", f"rootdir: {pytester.path}"])
    assert result.ret == pytest.ExitCode.TESTS_FAILED


def test_a_projects_own_fixtures_and_markers_of_our_names_are_left_alone(run):
    tests = """
    @pytest.fixture
    def robot():
        return "theirs"

    @pytest.mark.simulation(seeds="theirs")
    @pytest.mark.maze(1, 2)
    def test_it(robot):
        assert robot == "theirs"
    """
    run(tests).assert_outcomes(passed=1)


def test_a_conftest_can_read_our_options_by_their_short_names(run):
    tests = (
        "def test_it(pytestconfig):\n    assert [pytestconfig.getoption(n) for n in ('--robot', '--sim')] == "
    )
    run(tests + "[None, 'wire']", "--sim", "wire").assert_outcomes(passed=1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--robot=nobody.toml"], "nobody.toml: "),
        (["--port=COM3"], "name its file with --robot"),
        (["--robot=pi-zero", "--port=COM3"], "has no port"),
        (["--sim=grid"], "invalid choice"),
        (["--robot=pico", "-p", "xdist.plugin", "-n2"], "one test at a time"),
    ],
)
def test_mistaken_options_are_refused_before_any_test(run, options, message):
    result = run(USES_OURS, *options)
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    assert message in result.stderr.str()
