"""The pytest plugin: one test runs in the simulator or on the real robot. docs/testing.md describes it.

pytest loads this file in every project, so it imports the rest of micromouse only when that is asked for.
"""

import os
from collections.abc import Generator, Iterator
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from hal import Robot
    from micromouse.testing import Hardware, Operator
    from micromouse.testing.bench import Bench
    from simulator import Simulation

_OPTIONS: dict[str, dict[str, Any]] = {
    "--robot": {"metavar": "FILE", "help": "Test this robot. Without --sim, it is the real one."},
    "--sim": {"choices": ["physics", "wire"], "help": "Simulate the robot; with wire, its driver too."},
    "--port": {"metavar": "PORT", "help": "The real robot's port, in place of its file's."},
}
_MARKERS = [
    "maze(source): the maze of this test, as a name, a path or a Maze. The default is practice.",
    "simulation(seed, seeds, conditions, robot, actual, wire): what to simulate. Skipped on a real robot.",
]
_BENCH = pytest.StashKey["Bench"]()
_SECTION = "micromouse"


# Options. Another plugin may have the same names, so ours are --micromouse-robot and so on.


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("micromouse")
    for name, option in _OPTIONS.items():
        described = option | {"help": f"{option['help']} For short: {name}"}
        group.addoption(_full_name(name), dest=name, **described)  # so that `getoption(name)` finds it
    parser.addini("micromouse_robot", "The robot to simulate if --robot is not given.")


def _full_name(option: str) -> str:
    return option.replace("--", "--micromouse-", 1)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_load_initial_conftests(
    early_config: pytest.Config, parser: pytest.Parser, args: list[str]
) -> Generator[None, Any, Any]:
    """Take --robot, --sim and --port for ours, unless another plugin or a conftest.py knows them."""
    _start_again_if_misled(early_config.invocation_params)
    words = list(map(str, args))  # `pytest.main` takes paths too
    short = [word for word in words if word.partition("=")[0] in _OPTIONS]
    if not short:
        return (yield)
    # So far pytest takes their values for tests, and would look for conftest.py beside them.
    values = {value for option, value in pairwise(words) if option in _OPTIONS and not _holds_tests(value)}
    early = early_config.known_args_namespace
    early.file_or_dir = [path for path in early.file_or_dir if path not in values]
    result = yield
    _, unknown = parser.parse_known_and_unknown_args(args)
    args[:] = [_full_name(word) if word in short and word in unknown else word for word in words]
    return result


def _start_again_if_misled(invocation: pytest.Config.InvocationParams) -> None:
    """Run pytest anew with `--port=/dev/ttyACM0`, if it was given `--port /dev/ttyACM0`.

    pytest picks its root folder and its settings before it knows any plugin's options. It takes such a value
    for a test, and so would miss the project's settings and keep its cache in /dev.
    """
    ours = [*_OPTIONS, *map(_full_name, _OPTIONS)]
    joined: list[str] = []
    for word in map(str, invocation.args):
        if joined and joined[-1] in ours and _is_file_elsewhere(word, invocation.dir):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    names_robot = any(word.partition("=")[0] in ("--robot", _full_name("--robot")) for word in joined)
    if names_robot and len(joined) < len(invocation.args):
        raise SystemExit(pytest.main(joined, invocation.plugins))


def _is_file_elsewhere(word: str, folder: Path) -> bool:
    is_inside = Path(os.path.abspath(word)).is_relative_to(folder)
    return not is_inside and os.path.exists(word) and not _holds_tests(word)


def _holds_tests(word: str) -> bool:
    return ".py" in word or Path(word).is_dir()


def pytest_configure(config: pytest.Config) -> None:
    for marker in _MARKERS:
        config.addinivalue_line("markers", marker)


def pytest_sessionstart(session: pytest.Session) -> None:
    if _is_asked_for(session.config):
        from micromouse.testing.choices import check_options

        check_options(session.config)


def pytest_report_header(config: pytest.Config) -> list[str]:
    if not _is_asked_for(config):
        return []
    from micromouse.testing.choices import describe_options

    return describe_options(config)


def _is_asked_for(config: pytest.Config) -> bool:
    return any(vars(config.option).get(name) for name in _OPTIONS)


# Fixtures


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    """Run a test once for each of the `seeds` in its `simulation` marker, unless a nearer one has a seed."""
    if "micromouse_bench" not in metafunc.fixturenames:
        return
    for marker in metafunc.definition.iter_markers("simulation"):
        if "seed" in marker.kwargs and "seeds" not in marker.kwargs:
            return
        if "seeds" in marker.kwargs:
            from micromouse.testing.choices import seed_parameters

            metafunc.parametrize("micromouse_bench", seed_parameters(marker.kwargs["seeds"]), indirect=True)
            return


@pytest.fixture
def micromouse_bench(
    request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory
) -> Iterator["Bench"]:
    """What the other fixtures share: the open robot, and the record of what it does. It is not for tests."""
    from micromouse.testing.choices import bench_for

    request.node.stash[_BENCH] = bench = bench_for(request, tmp_path_factory)
    bench.open()
    yield bench
    bench.close()


@pytest.fixture
def robot(micromouse_bench: "Bench") -> "Robot":
    """A `Robot` in the start cell, facing up: a simulated one, or the real one if only --robot is given."""
    return micromouse_bench.robot


@pytest.fixture
def operator(micromouse_bench: "Bench") -> "Operator":
    """Says what has really happened, such as `cell()`. The simulator knows, and a person is asked."""
    return micromouse_bench.operator


@pytest.fixture
def hardware(micromouse_bench: "Bench") -> "Hardware":
    """The robot's sensors and wheels, for tests of single parts."""
    from micromouse.testing import Hardware

    return Hardware(micromouse_bench)


@pytest.fixture
def simulation(micromouse_bench: "Bench") -> "Simulation":
    """The `Simulation` of the robot, which can `inject` faults. On a real robot the test is skipped."""
    return micromouse_bench.simulation or pytest.skip("it needs the simulator, and this is a real robot")


# The end of a test


def _stopping_the_robot(item: pytest.Item) -> Generator[None, Any, Any]:
    """Cut the motors as soon as anything is raised. A teardown would wait for the report and the debugger."""
    __tracebackhide__ = True
    try:
        return (yield)
    except BaseException as error:
        if bench := item.stash.get(_BENCH, None):
            bench.stop(error)
            bench.skip_if_impossible(error)
        raise


@pytest.hookimpl(wrapper=True, trylast=True)
def pytest_runtest_setup(item: pytest.Item) -> Generator[None, Any, Any]:
    return (yield from _stopping_the_robot(item))


@pytest.hookimpl(wrapper=True, trylast=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, Any, Any]:
    return (yield from _stopping_the_robot(item))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    """Keep the log and the page of a test that has failed, and name them in its report."""
    report = yield
    bench = item.stash.get(_BENCH, None)
    if bench and report.failed:
        bench.stop(call.excinfo.value if call.excinfo else AssertionError())
        said = bench.keep_evidence()
        report.user_properties.append((_SECTION, said))
        if add_section := getattr(report.longrepr, "addsection", None):
            add_section(_SECTION, said)
        else:
            report.sections.append((_SECTION, said))
    if bench and call.when == "call" and report.passed:
        bench.discard_old_evidence()
    if bench and call.when == "teardown":
        bench.tidy_up()
        del item.stash[_BENCH]
    return report


def pytest_terminal_summary(terminalreporter: Any, config: pytest.Config) -> None:
    """Name the logs and the pages even if the reports themselves are not shown."""
    if config.option.tbstyle not in ("no", "line"):
        return
    for report in terminalreporter.getreports("failed") + terminalreporter.getreports("error"):
        if said := dict(getattr(report, "user_properties", ())).get(_SECTION):
            terminalreporter.write_line(f"{report.nodeid}: {said}")
