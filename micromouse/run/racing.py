"""A race on the grid, in simulation or on the real robot, and its outcome."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from controller import WallMap
from controller.mapfile import dump_map, load_map
from controller.race import Contest, Race, Scorecard, TimedRun
from hal import Cell, Robot, RobotConfig, RobotFault
from hal.config.sections import LARGEST_RACE
from hal.connection import Connection
from hal.errors import Crash
from hal.journal.records import SpeedRun
from hal.model.grid import middle
from hal.model.map_text import MAX_BYTES, MapError
from hal.mouse import RacingMouse
from hal.rig import Rig
from hal.text import decode
from micromouse.files import write_atomically
from micromouse.run.setting import Venue
from micromouse.terminal import count, err
from simulator import Maze, MazeError, Simulation

TIME_LIMIT, RUNS = 600.0, 5  # by default: ten minutes and five runs, as in many contests


class RunResult(NamedTuple):
    """One speed run. Under simulation its time and its contacts are the true ones."""

    seconds: float | None
    """None if it did not arrive."""
    contacts: int | None
    """None for the real robot, which cannot tell."""
    planned_seconds: float
    ended: float
    """By the race's clock."""

    @property
    def clean(self) -> bool:
        """Whether it arrived without a contact."""
        return self.seconds is not None and not self.contacts


@dataclass(frozen=True)
class RaceResult:
    """How a race has gone."""

    map: WallMap = field(repr=False)
    found: bool = False
    """Whether the robot says that it has reached the goal."""
    out_of_time: bool = False
    """Whether the clock cut the exploring short."""
    explore_moves: int = 0
    explore_seconds: float = 0.0
    """By the race's clock, until the first speed run; or all of it, if there was none."""
    route: list[Cell] | None = field(default=None, repr=False)
    """The fastest that is known, from the start to the first cell of the goal."""
    proven: bool = False
    """Whether the route's sides, and the walls that rule out a faster one, were all seen in this race."""
    from_file: bool = False
    """Whether the route is not proven, and was chosen by a saved map."""
    corrected: int = 0
    """The number of sides that have proved other than the saved map had them."""
    runs: list[RunResult] = field(default_factory=list)
    crashes: list[str] = field(default_factory=list)
    robot_seconds: float = 0.0
    contacts: int | None = 0
    fault: RobotFault | KeyboardInterrupt | None = None
    mistake: str | None = None
    """What is wrong with a simulated race that raised no fault."""

    @property
    def unreachable(self) -> bool:
        """Whether the robot's answer is that the goal cannot be reached."""
        return not (self.found or self.out_of_time or self.crashes or self.fault)

    @property
    def best(self) -> RunResult | None:
        """The fastest run that arrived without a contact."""
        return min((run for run in self.runs if run.clean), key=lambda run: run.seconds or 0, default=None)

    @property
    def best_seconds(self) -> float | None:
        """The time of that run."""
        return self.best.seconds if self.best else None

    @property
    def outcome(self) -> str:
        """The result in a sentence."""
        if self.mistake:
            return f"Wrong: {self.mistake}."
        if self.best:
            return f"Best run: {self.best_seconds:.2f} s."
        if self.found:
            return "The goal was reached, but no speed run was completed."
        return "The goal cannot be reached." if self.unreachable else "The goal was not reached."

    @property
    def proof(self) -> str:
        """What the route rests on, in a sentence."""
        if self.proven:
            return "The route was proven the fastest in this maze."
        if self.from_file:
            return "The route was taken from the map file, and not proven in this maze."
        return "The route is the fastest that was found, but was not proven."

    @property
    def headline(self) -> str:
        """The outcome, with the crashes and the contacts if there were any."""
        mishaps = ((len(self.crashes), "crash"), (self.contacts, "contact"))
        tally = " and ".join(count(number, noun) for number, noun in mishaps if number)
        return f"{self.outcome} {tally}." if tally else self.outcome

    @property
    def speed_runs(self) -> tuple[SpeedRun, ...]:
        """The runs, as the terminal, the log and the page have them."""
        return tuple(SpeedRun(run.seconds, run.contacts, run.planned_seconds) for run in self.runs)


def empty_map(
    maze: Maze | None,
    config: RobotConfig,
    size: tuple[int, int] | None = None,
    start: Cell | None = None,
    goals: Iterable[Cell] | None = None,
) -> WallMap:
    """Make the map that a race begins with: of this maze or, in a real race, as stated here or in [race]."""
    if maze:
        size, start, goals = (maze.width, maze.height), maze.start, maze.goals
    stated = config.race
    width, height = size or (stated.width, stated.height)
    if min(width, height) < 1 or max(width, height) > LARGEST_RACE:
        raise MazeError(f"a race has 1 to {LARGEST_RACE} cells each way, not {width} x {height}")
    if goals is None:
        goals = stated.goals or middle(width, height)
    return WallMap(width, height, goals, start or stated.start)


def run_race(
    venue: Venue, walls: WallMap, time_limit: float, runs: int, map_file: Path | None = None
) -> RaceResult:
    """Hold a race. A fault or Ctrl-C is part of the result, and is not raised."""
    card = Scorecard()
    contest: Contest | None = None
    fault: RobotFault | KeyboardInterrupt | None = None
    try:
        if map_file:
            _resume(map_file, walls)
        save = partial(_save, map_file, walls) if map_file else None
        with _contest(venue, card) as contest:
            Race(contest, walls, card, time_limit=time_limit, most_runs=runs, save=save).run()
    except (RobotFault, KeyboardInterrupt) as error:
        fault = error
    except MapError as error:
        raise MapError(f"{map_file}: {error}. Name another map file, or remove this one.") from None

    seconds = contest.now() if contest else 0.0
    result = RaceResult(
        map=walls,
        found=card.found,
        out_of_time=card.out_of_time,
        explore_moves=card.explore_moves,
        explore_seconds=card.runs[0].began if card.runs else seconds,
        route=card.route.cells(walls.start) if card.route else None,
        proven=card.proven,
        from_file=card.from_file,
        corrected=card.corrected,
        runs=[_judge_run(run, venue, seconds) for run in card.runs],
        crashes=card.crashes,
        robot_seconds=seconds,
        contacts=venue.contacts if isinstance(venue, Simulation) else _unwitnessed_contacts(venue),
        fault=fault,
    )
    return replace(result, mistake=_mistake(result, card, venue))


# The contest


class _RigContest:
    """A contest for a robot with a body, real or simulated."""

    def __init__(self, rig: Rig, put_back: Callable[[float], None]) -> None:
        """`put_back` waits up to so many seconds for the robot to stand at the start again."""
        self.agility = rig.agility
        self._rig, self._put_back = rig, put_back
        self._began = rig.clock.now()
        self._robot: Robot | None = None

    def now(self) -> float:
        return self._rig.clock.now() - self._began

    def start(self, patience: float, pace: float) -> RacingMouse:
        if self._robot:
            self._put_back(patience)
        self._robot = self._rig.robot(pace=pace)
        return self._robot

    def strays(self) -> Mapping[Cell, float]:
        return self._robot.strays if self._robot else {}


@contextmanager
def _contest(venue: Venue, card: Scorecard) -> Iterator[Contest]:
    if isinstance(venue, Connection):
        with venue.rig() as rig:
            yield _RigContest(rig, partial(_ask_to_put_back, rig, card))
    elif isinstance(venue, Simulation):
        with venue:
            yield _RigContest(venue.rig, lambda patience: venue.put_back())
    else:
        yield venue


def _ask_to_put_back(rig: Rig, card: Scorecard, patience: float) -> None:
    if not rig.config.button:
        raise Crash(f"{card.crashes[-1]} With a [button], the race could have gone on.")
    err.print(card.crashes[-1], style="red")
    err.print("Put the robot in the start cell, facing up, and press its button.", style="bold")
    rig.wait_for_button(patience)


# The map's file


def _save(path: Path, walls: WallMap) -> None:
    try:
        write_atomically(path, dump_map(walls))
    except OSError as error:  # a full disk must not end the race
        err.print(f"The map was not saved: {path}: {error.strerror}", style="yellow")


def _resume(path: Path, walls: WallMap) -> None:
    if path.exists():
        with path.open("rb") as file:
            load_map(decode(file.read(MAX_BYTES)), walls)
    else:
        write_atomically(path, dump_map(walls))  # a path that will not do is found before the robot moves


# The judge


def _unwitnessed_contacts(venue: Venue) -> int | None:
    """Give the contacts where no physics counts them: unknown on the floor, and none on the grid."""
    return None if isinstance(venue, Connection) else 0


def _judge_run(run: TimedRun, venue: Venue, race_ended: float) -> RunResult:
    """Take a run's time from the simulator if there is one, and otherwise from the robot."""
    ended = run.ended or race_ended
    if isinstance(venue, Simulation):
        seconds, contacts = venue.time_run(run.began, ended)
        return RunResult(seconds, contacts, run.planned, ended)
    return RunResult(run.seconds, _unwitnessed_contacts(venue), run.planned, ended)


def _mistake(result: RaceResult, card: Scorecard, venue: Venue) -> str | None:
    """Say where the robot's claims and a simulator's truth part."""
    if result.fault or isinstance(venue, Connection):
        return None
    if result.unreachable and venue.maze.shortest_moves() is not None:
        return "the robot reports that the goal cannot be reached, but it can"
    if isinstance(venue, Simulation) and result.found and not venue.reached_goal:
        return "the robot reports the goal, but was never in it"
    for number, (claimed, true) in enumerate(zip(card.runs, result.runs, strict=True), start=1):
        if claimed.seconds is not None and true.seconds is None:
            return f"the robot reports that run {number} reached the goal, but it did not"
    return None
