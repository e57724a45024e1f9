"""Recording and racing from Python: what the commands do, for a `Simulation` or a real robot."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from numbers import Integral, Real
from pathlib import Path
from typing import Any, overload

from controller import WallMap
from hal import Robot, RobotFault
from hal.config.load import dump_robot
from hal.connection import Connection
from hal.journal.records import EndRecord, Journal
from micromouse import files
from micromouse.logs.truth import TruthRecorder
from micromouse.run.outputs import Outputs, recording, write_page_of_log
from micromouse.run.racing import RUNS, TIME_LIMIT, RaceResult, empty_map, run_race
from micromouse.run.setting import Level, NamedConditions, Setting
from micromouse.terminal import describe_fault
from simulator import Simulation
from simulator.conditions import NAMED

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
    _check_venue(venue, "record")
    if not (log or html):
        raise ValueError('record needs a file to write: log="run.jsonl", html="run.html", or both')
    with _journal_of(venue, _outputs(log, html), title) as journal:
        try:
            with venue as opened:
                yield opened
        except BaseException as error:
            reason = (
                describe_fault(error) if isinstance(error, RobotFault | KeyboardInterrupt) else repr(error)
            )
            journal(EndRecord(f"Stopped. {reason}"))
            raise
        journal(EndRecord("The program has ended."))


def race(
    venue: Simulation | Connection,
    *,
    runs: int = RUNS,
    time_limit: float = TIME_LIMIT,
    map_file: FileName | None = None,
    log: FileName | None = None,
    html: FileName | None = None,
) -> RaceResult:
    """Explore, prove the fastest route and run it, in `Simulation(...)` or on `connect(...)`.

    A real race takes its maze's size, start and goal from the robot file's [race]. Crashes are part of the
    result, but a fault that ends the race is raised.
    """
    _check_venue(venue, "race")
    if not (isinstance(runs, Integral) and runs >= 1):
        raise ValueError(f"a race has a whole number of runs, at least one; not {runs!r}")
    if not (isinstance(time_limit, Real) and time_limit > 0):
        raise ValueError(f"time_limit is a number of seconds, above 0; not {time_limit!r}")
    walls = empty_map(_setting_of(venue).maze, venue.config)
    with _journal_of(venue, _outputs(log, html), "race", walls) as journal:
        result = run_race(venue, walls, time_limit, runs, _path(map_file) if map_file else None)
        journal(
            EndRecord(f"{result.headline} {describe_fault(result.fault) or ''}".strip(), result.speed_runs)
        )
    if result.fault:
        raise result.fault
    return result


def write_page(log: FileName, html: FileName) -> None:
    """Write the page that plays a recorded run."""
    files.check_replaceable(_path(html), files.PAGE)
    write_page_of_log(_path(log), _path(html))


def _check_venue(venue: object, function: str) -> None:
    if not isinstance(venue, Simulation | Connection):
        raise TypeError(
            f"{function} takes `Simulation(...)` or `connect(...)` itself, and opens the robot; "
            f"not a {type(venue).__name__}"
        )
    if isinstance(venue, Simulation) and not venue.is_fresh:
        raise ValueError(f"{function} needs a new Simulation, which has not been used or recorded")


def _path(name: FileName) -> Path:
    """Read a file's name as a shell would, and hold it against a change of folder."""
    return Path(name).expanduser().absolute()


def _outputs(log: FileName | None, html: FileName | None) -> Outputs:
    """Check that these files may be written, before the robot moves."""
    outputs = Outputs(log=_path(log) if log else None, html=_path(html) if html else None)
    outputs.check()
    return outputs


def _setting_of(venue: Simulation | Connection) -> Setting:
    if isinstance(venue, Connection):
        return Setting(venue.config, maze=None)
    errors = venue.world.conditions
    name = next((name for name, named in NAMED.items() if named == errors), "custom")
    level = Level.WIRE if venue.wire else Level.PHYSICS
    return Setting(venue.config, venue.maze, level, venue.seed, conditions=NamedConditions(name, errors))


@contextmanager
def _journal_of(
    venue: Simulation | Connection, outputs: Outputs, title: str, walls: WallMap | None = None
) -> Iterator[Journal]:
    """Have the venue's robots recorded to these outputs, if there are any."""
    header = _setting_of(venue).log_header(title, dump_robot(venue.config), walls)
    with recording(outputs, header) as journal:
        if outputs.any and isinstance(venue, Connection):
            venue.journal = journal
        elif outputs.any and isinstance(venue, Simulation):
            venue.rig.journal = TruthRecorder(journal, venue.world)
        try:
            yield journal
        finally:
            if isinstance(venue, Connection):
                venue.journal = None  # it may be opened again
