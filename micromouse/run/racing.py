"""A race on the grid, in simulation or on the real robot, and its outcome."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from controller import WallMap
from controller.contest import Scorecard
from controller.race import Race
from controller.rules import Rules
from hal import Cell, RobotConfig, RobotFault
from hal.config.sections import LARGEST_RACE
from hal.model.grid import middle
from hal.model.map_text import MapError
from hal.model.route import SpeedRun
from micromouse.run.drill import Drill
from micromouse.run.environment import Environment, Observation
from micromouse.run.mapfile import MapFile
from micromouse.run.paces import USUAL_PACE
from micromouse.terminal import count
from simulator import Maze, MazeError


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
    """The time until the first speed run; or all of it, if there was none."""
    explore_cells: int | None = None
    """The cells that were entered in that time. Only a simulation with physics counts them."""
    route: list[Cell] | None = field(default=None, repr=False)
    """The fastest that is known, from the start to the first cell of the goal."""
    proven: bool = False
    """Whether the route's sides, and the walls that rule out a faster one, were all seen in this race."""
    from_file: bool = False
    """Whether the route is not proven, and was chosen by a saved map."""
    corrected: int = 0
    """The number of sides that have proved other than the saved map had them."""
    runs: list[SpeedRun] = field(default_factory=list)
    """Under simulation, their times and their contacts are the true ones."""
    search: SpeedRun | None = None
    """The first trip to the goal that was made cell by cell. A contest scores that too."""
    departures: int = 0
    """How often the robot has left the start cell. That is what a contest counts as runs."""
    crashes: list[str] = field(default_factory=list)
    aborts: int = 0
    """How often the operator has had to stop the robot or fetch it, without a crash."""
    bumps: int = 0
    """The contacts that the robot has felt for itself."""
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
    def clean_runs(self) -> list[SpeedRun]:
        """The runs that arrived without a contact."""
        return [run for run in self.runs if run.seconds is not None and not run.contacts]

    @property
    def best(self) -> SpeedRun | None:
        """The fastest clean run."""
        return min(self.clean_runs, key=lambda run: run.seconds or 0, default=None)

    @property
    def best_seconds(self) -> float | None:
        """The time of that run."""
        return self.best.seconds if self.best else None

    @property
    def score(self) -> float | None:
        """The lowest score of any run, the search among them."""
        runs = filter(None, (self.search, *self.runs))
        return min((run.score for run in runs if run.score is not None), default=None)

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
    environment: Environment,
    walls: WallMap,
    rules: Rules,
    runs: int,
    map_file: Path | None = None,
    *,
    pace: float = USUAL_PACE,
) -> RaceResult:
    """Hold a race of up to `runs` speed runs. A fault or Ctrl-C is part of the result, and is not raised.

    A map file that is unfit raises a MapError, unless there is an operator, who can clear it.
    """
    card, file = Scorecard(), MapFile(map_file, walls) if map_file else None
    drill = Drill(walls, file, pace)
    contest = None
    fault: RobotFault | KeyboardInterrupt | None = None

    def refuse_map(error: MapError) -> None:
        if not environment.is_attended:
            raise MapError(f"{map_file}: {error}. Name another map file, or remove this one.") from None
        drill.refuse_map(f"{map_file}: {error}")

    try:
        try:
            if file:
                file.resume()
        except MapError as error:
            refuse_map(error)
        with environment.open_for_race(drill) as contest:
            save, set_aside = (file.save, file.set_aside) if file else (None, None)
            race = Race(contest, walls, card, rules=rules, most_runs=runs, save=save, set_aside=set_aside)
            try:
                race.run()
            except MapError as error:
                refuse_map(error)
                card.aborts += 1  # a hand must fetch the robot
                race.run()  # on the same clock, once the map has been cleared
    except (RobotFault, KeyboardInterrupt) as error:
        fault = error
    return _result(environment, walls, rules, card, contest.now() if contest else 0.0, fault)


def _result(
    environment: Environment,
    walls: WallMap,
    rules: Rules,
    card: Scorecard,
    now: float,
    fault: RobotFault | KeyboardInterrupt | None,
) -> RaceResult:
    """Hold the scorecard of a race that has ended `now` against what is known to be true."""

    def judged(run: SpeedRun) -> SpeedRun:
        return _scored(environment.judge(run._replace(ended=run.ended or now)), rules)

    seen, seconds = environment.observe(), environment.race_seconds()
    explore_seconds = environment.on_the_stopwatch(card.runs[0].began) if card.runs else seconds
    result = RaceResult(
        map=walls,
        found=card.found,
        out_of_time=card.out_of_time,
        explore_moves=card.explore_moves,
        explore_seconds=explore_seconds,
        explore_cells=environment.cells_entered(explore_seconds),
        route=card.route.cells(walls.start) if card.route else None,
        proven=card.proven,
        from_file=card.from_file,
        corrected=card.corrected,
        runs=list(map(judged, card.runs)),
        search=judged(card.search) if card.search else None,
        departures=card.departures,
        crashes=card.crashes,
        aborts=card.aborts,
        bumps=card.bumps,
        robot_seconds=seconds,
        contacts=seen.contacts,
        fault=fault,
    )
    return replace(result, mistake=_mistake(result, card, seen))


def _scored(run: SpeedRun, rules: Rules) -> SpeedRun:
    """Give a run its score, if it has arrived without a contact and within the time limit."""
    if run.seconds is None or run.contacts or run.started + run.seconds > rules.time_limit:
        return run._replace(score=None)
    return run._replace(score=rules.score(run.seconds, run.started, run.touched))


def _mistake(result: RaceResult, card: Scorecard, seen: Observation) -> str | None:
    """Name a claim of the robot's that a simulator knows to be untrue, if there is one."""
    if result.fault or not seen.maze:
        return None
    if result.unreachable and seen.maze.shortest_moves() is not None:
        return "the robot reports that the goal cannot be reached, but it can"
    if result.found and seen.reached_goal is False:
        return "the robot reports the goal, but was never in it"
    for number, (claimed, true) in enumerate(zip(card.runs, result.runs, strict=True), start=1):
        if claimed.seconds is not None and true.seconds is None:
            return f"the robot reports that run {number} reached the goal, but it did not"
    return None
