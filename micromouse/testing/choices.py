"""Reading pytest's options and a test's markers: which robot, which maze, and whether it is real."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pytest

from hal import RobotConfig, RobotFileError, load_robot
from hal.config.load import as_config
from hal.connection import with_port
from hal.drivers.driver import board_wiring
from micromouse.run.setting import Level, NamedConditions, Setting
from micromouse.testing.bench import Bench, RealBench, SimulatedBench
from micromouse.testing.evidence import Evidence
from micromouse.testing.person import Person
from simulator import STANDARD, Conditions, Maze
from simulator.conditionsfile import load_conditions
from simulator.mazes.mazefile import as_maze

_SIMULATION_KEYS = "seed", "seeds", "conditions", "robot", "actual", "wire"
_ROBOT, _PERSON = pytest.StashKey[RobotConfig](), pytest.StashKey[Person]()


def _option(config: pytest.Config, name: str) -> Any:
    """Get one of our options. `getoption` would prefer another plugin's of that name."""
    return vars(config.option)[name]


def _has_gone_elsewhere(config: pytest.Config, name: str) -> bool:
    """Tell whether one of our short options has been typed, and another plugin has taken it."""
    typed = {str(word).partition("=")[0] for word in config.invocation_params.args}
    return name in typed and not _option(config, name)


def _is_real(config: pytest.Config) -> bool:
    return bool(_option(config, "--robot")) and not _option(config, "--sim")


def _robot(config: pytest.Config) -> RobotConfig:
    """Load the robot that the options name, or else the project's own, or else the default one."""
    if _ROBOT not in config.stash:
        if name := _option(config, "--robot"):
            robot = load_robot(_beside(config.invocation_params.dir, name))
        elif name := config.getini("micromouse_robot"):
            robot = load_robot(_beside(config.inipath.parent if config.inipath else config.rootpath, name))
        else:
            robot = load_robot()
        config.stash[_ROBOT] = with_port(robot, _option(config, "--port")) if _is_real(config) else robot
    return config.stash[_ROBOT]


def _beside(folder: Path, source: Any) -> Any:
    """Give the path of the file in this folder that `source` names, if it does; or else `source` itself."""
    if isinstance(source, str | os.PathLike) and (path := folder / Path(source).expanduser()).is_file():
        return path
    return source


def check_options(config: pytest.Config) -> None:
    """Refuse options with which no test could run, once and before the first."""
    if _option(config, "--port") and not _option(config, "--robot"):
        raise pytest.UsageError("--port is for a real robot: name its file with --robot.")
    if _is_real(config) and config.getoption("numprocesses", None):
        raise pytest.UsageError("A real robot takes one test at a time: add -n 0, or --sim.")
    try:
        _robot(config)
    except RobotFileError as error:
        raise pytest.UsageError(str(error)) from None


def describe_options(config: pytest.Config) -> list[str]:
    """Say which robot is tested, and which of our short options another plugin has taken."""
    robot = _robot(config)
    if _is_real(config):
        lines = [f"micromouse: the real {robot.name} ({board_wiring(robot).address})"]
    else:
        lines = [f"micromouse: {robot.name}, simulated ({_option(config, '--sim') or Level.PHYSICS})"]
    for name in ("robot", "sim", "port"):
        if _has_gone_elsewhere(config, f"--{name}"):
            lines.append(f"micromouse: --{name} has gone to another plugin. Ours is --micromouse-{name}.")
    return lines


def seed_parameters(seeds: object) -> list[Any]:
    """Make a test's parameter for each seed."""
    if not isinstance(seeds, Iterable) or not (seeds := list(seeds)):
        pytest.fail(f"seeds are such as range(5) or [3, 7], not {seeds!r}", pytrace=False)
    return [pytest.param(seed, id=f"seed {seed}", marks=pytest.mark.simulation(seed=seed)) for seed in seeds]


def bench_for(request: pytest.FixtureRequest, temporary: pytest.TempPathFactory) -> Bench:
    """Make the bench that a test asks for, or skip the test if a real robot cannot be that."""
    config, test = request.config, request.node
    if _is_real(config) and test.get_closest_marker("simulation"):
        pytest.skip("it chooses what is simulated, and this is a real robot")
    if _is_real(config) and "simulation" in request.fixturenames:
        pytest.skip("it needs the simulator, and this is a real robot")
    evidence = Evidence(config.invocation_params.dir, test.nodeid)
    try:
        maze = _maze(test)
        if _is_real(config):
            sim_option = "--micromouse-sim" if _has_gone_elsewhere(config, "--sim") else "--sim"
            person = config.stash.setdefault(_PERSON, Person(request.session, sim_option))
            return RealBench(_robot(config), maze, evidence, person)
        log = temporary.mktemp("micromouse") / "run.jsonl"
        return SimulatedBench(_simulated(request, maze), evidence, log)
    except (TypeError, ValueError) as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None


def _maze(test: pytest.Item) -> Maze:
    """Load a test's maze. A path may be relative to the test's file."""
    marker = test.get_closest_marker("maze") or pytest.mark.maze("practice").mark
    if len(marker.args) != 1 or marker.kwargs:
        raise TypeError('The maze marker takes one name, path or Maze, as in @pytest.mark.maze("small")')
    return as_maze(_beside(test.path.parent, marker.args[0]))


def _simulated(request: pytest.FixtureRequest, maze: Maze) -> Setting:
    """Read what a test's `simulation` markers choose. The one nearest to the test has the last word."""
    test = request.node
    chosen: dict[str, Any] = {}
    for marker in (each for node in test.listchain() for each in node.own_markers):
        if marker.name == "simulation":
            if marker.args or not set(marker.kwargs) <= set(_SIMULATION_KEYS):
                raise TypeError(
                    f"The simulation marker takes only the keywords {', '.join(_SIMULATION_KEYS)}"
                )
            chosen |= {key: _beside(test.path.parent, value) for key, value in marker.kwargs.items()}
    if "seeds" in chosen and "seed" not in chosen:
        raise TypeError("seeds= belongs on a test. A pytest.param takes one, as in seed=3")
    seed = chosen.get("seed", 0)
    if not isinstance(seed, int):
        raise TypeError(f"A seed is a whole number, not {seed!r}. For several, use seeds=")
    is_wired = chosen.get("wire", _option(request.config, "--sim") == Level.WIRE)
    return Setting(
        config=as_config(chosen.get("robot") or _robot(request.config)),
        maze=maze,
        level=Level.WIRE if is_wired else Level.PHYSICS,
        seed=seed,
        actual=as_config(chosen["actual"]) if chosen.get("actual") else None,
        conditions=_conditions(chosen.get("conditions", STANDARD)),
    )


def _conditions(source: object) -> NamedConditions:
    if isinstance(source, Conditions):
        return NamedConditions.of(source)
    if not isinstance(source, str | os.PathLike):
        raise TypeError(f'conditions are such as "rough" or Conditions(grip=4500), not {source!r}')
    return NamedConditions.of(load_conditions(os.fspath(source)))
