"""Recording and racing from Python: what the commands do, for a `Simulation` or a real robot."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from numbers import Integral, Real
from pathlib import Path
from typing import Any, overload

from controller.rules import Rules
from hal import Robot, RobotFault, RobotFileError
from hal.config.load import dump_robot
from hal.connection import Connection
from hal.errors import ButtonStop
from hal.journal.records import EndRecord, Journal
from micromouse import files
from micromouse.logs.encoding import LogHeader
from micromouse.run.environment import RealEnvironment, RobotEnvironment, SimulatedEnvironment
from micromouse.run.outputs import Outputs, end_record, recording, write_page_of_log
from micromouse.run.paces import USUAL_PACE, check_pace
from micromouse.run.racing import RaceResult, empty_map, run_race
from micromouse.run.rulesfile import limited, load_rules
from micromouse.run.setting import Level, NamedConditions, Setting
from micromouse.terminal import describe_fault
from simulator import Simulation

FileName = str | os.PathLike[str]


@overload
def record(
    venue: Simulation, *, log: FileName | None = None, html: FileName | None = None, title: str = "run"
) -> AbstractContextManager[Simulation]: ...


@overload
def record(
    venue: Connection, *, log: FileName | None = None, html: FileName | None = None, title: str = "run"
) -> AbstractContextManager[Robot]: ...


@contextmanager
def record(
    venue: Simulation | Connection,
    *,
    log: FileName | None = None,
    html: FileName | None = None,
    title: str = "run",
) -> Iterator[Any]:
    """Wrap `Simulation(...)` or `connect(...)` in a `with` statement, and write its log, its page or both.

    They are written however the block ends.
    """
    environment, setting = _take(venue, "record")
    if not (log or html):
        raise ValueError('record needs a file to write: log="run.jsonl", html="run.html", or both')
    header = setting.log_header(title, dump_robot(setting.config))
    with _recording(environment, header, log, html) as journal:
        try:
            with venue as opened:
                yield opened
        except BaseException as error:
            is_fault = isinstance(error, RobotFault | KeyboardInterrupt)
            journal(EndRecord(f"Stopped. {describe_fault(error) if is_fault else repr(error)}"))
            raise
        journal(EndRecord("The program has ended."))


def race(
    venue: Simulation | Connection,
    *,
    rules: Rules | FileName | None = None,
    runs: int | None = None,
    time_limit: float | None = None,
    pace: float = USUAL_PACE,
    wait: bool = False,
    map_file: FileName | None = None,
    log: FileName | None = None,
    html: FileName | None = None,
) -> RaceResult:
    """Explore, prove the fastest route and run it, in `Simulation(...)` or on `connect(...)`.

    A real race takes its maze's size, start and goal from the robot file's [race]. Crashes are part of the
    result, but a fault that ends the race is raised.

    `rules` are a name such as "uk", a file, or `Rules`; `runs` and `time_limit` can only lower their limits.
    With `wait`, or `connect(wait=True)`, the race is run by the robot's button, in a simulation too.
    """
    environment, setting = _take(venue, "race")
    if not (runs is None or (isinstance(runs, Integral) and runs >= 1)):
        raise ValueError(f"a race has a whole number of runs, at least one; not {runs!r}")
    if not (time_limit is None or (isinstance(time_limit, Real) and time_limit > 0)):
        raise ValueError(f"time_limit is a number of seconds, above 0; not {time_limit!r}")
    check_pace(pace)
    if wait and not setting.config.button:
        raise RobotFileError(f"{setting.config.name} has no [button] to wait for.")
    environment.is_attended |= wait
    rules, runs = limited(_as_rules(rules), time_limit, runs)
    walls = empty_map(setting.maze, setting.config)
    header = setting.log_header("race", dump_robot(setting.config), walls)
    with _recording(environment, header, log, html) as journal:
        result = run_race(environment, walls, rules, runs, _path(map_file) if map_file else None, pace=pace)
        journal(end_record(result.headline, result.fault, result.runs))
    ended_by_the_operator = environment.is_attended and isinstance(result.fault, ButtonStop)
    if result.fault and not ended_by_the_operator:
        raise result.fault
    return result


def write_page(log: FileName, html: FileName) -> None:
    """Write the page that plays a recorded run."""
    files.check_replaceable(_path(html), files.PAGE)
    write_page_of_log(_path(log), _path(html))


def _take(given: object, function: str) -> tuple[RobotEnvironment, Setting]:
    """Check what a function has been given, and return its environment and the setting that describes it."""
    if isinstance(given, Connection):
        return RealEnvironment(given), Setting(given.config, maze=None)
    if not isinstance(given, Simulation):
        raise TypeError(
            f"{function} takes `Simulation(...)` or `connect(...)` itself, and opens the robot; "
            f"not a {type(given).__name__}"
        )
    if not given.is_fresh:
        raise ValueError(f"{function} needs a new Simulation, which has not been used or recorded")
    conditions = NamedConditions.of(given.world.conditions)
    level = Level.WIRE if given.wire else Level.PHYSICS
    setting = Setting(given.config, given.maze, level, given.seed, conditions=conditions)
    return SimulatedEnvironment(given), setting


def _as_rules(given: Rules | FileName | None) -> Rules | None:
    """Load the rules that a name or a file stands for."""
    if given is None or isinstance(given, Rules):
        return given
    if not isinstance(given, str | os.PathLike):
        raise TypeError(
            f'rules are such as "uk", the name of a file, or Rules(time_limit=300); not {given!r}'
        )
    return load_rules(os.path.expanduser(given))


def _path(name: FileName) -> Path:
    """Read a file's name as a shell would, and make it absolute in case the program changes its folder."""
    return Path(name).expanduser().absolute()


@contextmanager
def _recording(
    environment: RobotEnvironment, header: LogHeader, log: FileName | None, html: FileName | None
) -> Iterator[Journal]:
    """Have the run recorded in these files, if any. They are checked before the robot moves."""
    outputs = Outputs(log=_path(log) if log else None, html=_path(html) if html else None)
    outputs.check()
    with recording(outputs, header) as journal:
        if outputs.any:
            environment.record_to(journal)
        try:
            yield journal
        finally:
            environment.record_to(None)  # a connection may be opened again
