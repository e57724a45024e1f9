"""A race on the grid, in simulation or on the real robot, and its outcome."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from controller import WallMap
from controller.mapfile import MapError, dump_map, load_map
from controller.race import Contest, Race
from hal import RobotFault
from hal.errors import Crash
from hal.model.route import Agility
from hal.mouse import RacingMouse
from hal.rig import Rig
from hal.text import decode
from micromouse.files import write_atomically
from micromouse.runs import Level, Setting
from micromouse.terminal import err
from simulator import Maze, Simulation

_MAP_BYTES = 1_000_000


class RunResult(NamedTuple):
    seconds: float | None
    """None if it did not arrive."""
    contacts: int | None
    planned_seconds: float
    ended: float
    """By the race's clock."""

    @property
    def clean(self) -> bool:
        """Whether it arrived without a contact."""
        return self.seconds is not None and not self.contacts


@dataclass
class RaceResult:
    race: Race
    runs: list[RunResult] = field(default_factory=list)
    robot_seconds: float = 0.0
    contacts: int | None = 0
    fault: RobotFault | KeyboardInterrupt | None = None
    mistake: str | None = None
    """What is wrong with a simulated race that raised no fault."""

    @property
    def unreachable(self) -> bool:
        """Whether the robot's answer is that the goal cannot be reached."""
        race = self.race
        return not (race.found or race.out_of_time or race.crashes or self.fault)

    @property
    def best(self) -> RunResult | None:
        """The fastest run that arrived without a contact."""
        return min((run for run in self.runs if run.clean), key=lambda run: run.seconds or 0, default=None)


class _RigContest:
    def __init__(self, rig: Rig, put_back: Callable[[float], None]) -> None:
        self._rig, self._put_back = rig, put_back
        self._began, self._started = rig.clock.now(), False

    def now(self) -> float:
        return self._rig.clock.now() - self._began

    def start(self, patience: float, pace: float) -> RacingMouse:
        if self._started:
            self._put_back(patience)
        self._started = True
        return self._rig.robot(pace=pace)


def run_race(
    setting: Setting, walls: WallMap, time_limit: float, runs: int, map_file: Path | None = None
) -> RaceResult:
    try:
        if map_file:
            _resume(map_file, walls)
        result = RaceResult(
            Race(walls, time_limit, runs, partial(_save, map_file, walls) if map_file else None)
        )
        try:
            with _contest(setting, result) as (contest, agility):
                result.race.run(contest, agility)
        except (RobotFault, KeyboardInterrupt) as fault:
            result.fault = fault
        return result
    except MapError as error:
        raise MapError(f"{map_file}: {error}. Give another --map, or remove this one.") from None


def _save(path: Path, walls: WallMap) -> None:
    try:
        write_atomically(path, dump_map(walls))
    except OSError as error:  # a full disk must not end the race
        err.print(f"The map was not saved: {path}: {error.strerror}", style="yellow")


def _resume(path: Path, walls: WallMap) -> None:
    if path.exists():
        with path.open("rb") as file:
            load_map(decode(file.read(_MAP_BYTES)), walls)
    else:
        write_atomically(path, dump_map(walls))  # a path that will not do is found before the robot moves


@contextmanager
def _contest(setting: Setting, result: RaceResult) -> Iterator[tuple[Contest, Agility]]:
    """However the block ends, `result` is told the runs' times: under simulation, the true ones."""
    config, truth = setting.config, None
    contest: Contest | None = None
    result.contacts = 0 if setting.maze else None
    try:
        if not setting.maze:
            with setting.real_rig() as rig:
                yield (contest := _RigContest(rig, partial(_ask_to_put_back, rig, result.race))), rig.agility
        elif setting.level is Level.GRID:
            yield (contest := setting.grid_mouse()), config.agility
        else:
            with setting.simulation() as truth:
                yield (contest := _RigContest(truth.rig, lambda _: truth.put_back())), truth.rig.agility
    finally:
        result.robot_seconds = contest.now() if contest else 0.0
        for run in result.race.runs:
            seconds, contacts = run.seconds, result.contacts
            if truth:
                seconds, contacts = truth.time_run(run.began, run.ended or truth.seconds)
            result.runs.append(RunResult(seconds, contacts, run.planned, run.ended or result.robot_seconds))
        if truth:
            result.contacts = truth.contacts
    if setting.maze:
        result.mistake = _mistake(result, setting.maze, truth)


def _mistake(result: RaceResult, maze: Maze, truth: Simulation | None) -> str | None:
    """Where the robot's claims and the truth part. A mouse on the grid, with no `truth`, is never lost."""
    if result.unreachable and maze.shortest_moves() is not None:
        return "the robot reports that the goal cannot be reached, but it can"
    if truth and result.race.found and not truth.reached_goal:
        return "the robot reports the goal, but was never in it"
    for number, (claimed, true) in enumerate(zip(result.race.runs, result.runs, strict=True), start=1):
        if claimed.seconds is not None and true.seconds is None:
            return f"the robot reports that run {number} reached the goal, but it did not"
    return None


def _ask_to_put_back(rig: Rig, race: Race, patience: float) -> None:
    if not rig.config.button:
        raise Crash(f"{race.crashes[-1]} With a [button], the race could have gone on.")
    err.print(race.crashes[-1], style="red")
    err.print("Put the robot in the start cell, facing up, and press its button.", style="bold")
    rig.wait_for_button(patience)
