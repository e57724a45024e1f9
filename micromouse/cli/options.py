"""Arguments and options that several commands share."""

import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from hal import Cell, RobotConfig, RobotFileError, load_robot
from hal.config import load as robotfile
from hal.connection import with_port
from micromouse import files
from micromouse.logs.recorded_maze import is_log, load_recorded_maze
from micromouse.run.setting import Level, NamedConditions, Setting
from micromouse.solvers.solver import Allowance
from micromouse.terminal import err
from simulator import Maze, load_maze
from simulator.conditionsfile import load_conditions
from simulator.mazes import mazefile

MAZE_HELP = f"A maze file, a run's log, or a maze that ships: {', '.join(mazefile.SHIPPED)}."
DEFAULT_MAZE = "contest"
DEFAULT_ROBOT = "pi-zero"
SOLVER = "FILE.py[:FUNCTION|:CLASS]"


def output(kind: files.OutputKind, *names: str, help: str) -> Any:
    """Make an option for a file to write. It may replace an earlier file of its kind, and no other."""

    def check(path: Path | None) -> Path | None:
        try:
            if path:
                files.check_replaceable(path, kind)
        except ValueError as error:
            raise typer.BadParameter(str(error)) from None
        return path

    return typer.Option(*names, metavar="FILE", dir_okay=False, callback=check, help=help)


def seconds(help: str, least: float = 0.1) -> Any:
    """Make an option for a number of seconds, up to a day."""

    def check(value: float | None) -> float | None:
        if value is not None and math.isnan(value):
            raise typer.BadParameter("must be a number")
        return value

    return typer.Option(min=least, max=86_400, metavar="SECONDS", callback=check, help=help)


MazeName = Annotated[str, typer.Argument(metavar="MAZE", help=MAZE_HELP)]
RobotName = Annotated[
    str,
    typer.Option(
        "--robot",
        metavar="NAME|FILE",
        help=f"A robot file, or one that ships: {', '.join(robotfile.SHIPPED)}.",
    ),
]
OptionalMaze = Annotated[
    str | None, typer.Argument(metavar="MAZE", help=f"{MAZE_HELP} By default {DEFAULT_MAZE}.")
]
OptionalSim = Annotated[
    Level | None, typer.Option("--sim", help="How much is simulated. By default physics.")
]
Actual = Annotated[
    str | None,
    typer.Option(metavar="NAME|FILE", help="Simulate this robot, while --robot is what is believed."),
]
ConditionsName = Annotated[
    str | None,
    typer.Option(
        "--conditions",
        metavar="standard|rough|ideal|FILE",
        help="How far the simulated robot and maze differ from their files. By default standard.",
    ),
]
Real = Annotated[bool, typer.Option("--real", help="Drive the real robot. Nothing else moves hardware.")]
Rehearse = Annotated[
    Literal["wire", "physics"] | None,
    typer.Option("--sim", help="Rehearse on a virtual board, with a virtual operator."),
]
PortName = Annotated[
    str | None, typer.Option("--port", metavar="PORT", help="A path or pyserial URL, in place of the file's.")
]
WaitForButton = Annotated[
    bool, typer.Option("--wait", help="With --real: start when the robot's button is pressed.")
]
Sim = Annotated[Level, typer.Option("--sim", help="How much is simulated.")]
PhysicalSim = Annotated[Literal["physics", "wire"], typer.Option("--sim", help="How much is simulated.")]
Seed = Annotated[
    int, typer.Option(min=0, metavar="N", help="Draws the robot's errors. The same seed gives the same run.")
]
Start = Annotated[
    str | None, typer.Option(metavar="X,Y", help="The start, in place of the file's. 0,0 is bottom left.")
]
Goals = Annotated[
    list[str] | None,
    typer.Option("--goal", metavar="X,Y", help="A goal cell, in place of the file's. May be repeated."),
]
Force = Annotated[bool, typer.Option("--force", help="Overwrite a file that exists.")]
Svg = Annotated[Path | None, output(files.SVG, help="Also draw it as SVG.")]
Html = Annotated[Path | None, output(files.PAGE, help="Write a page that plays the run.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object, and nothing else.")]
Idle = Annotated[
    float | None,
    seconds(f"The longest that a solver may think without a move. By default {Allowance.idle_seconds:g}."),
]
Timeout = Annotated[
    float | None,
    seconds(f"The longest that a solver may think in one maze. By default {Allowance.seconds:g}."),
]


def pair(text: str, option: str) -> tuple[int, int]:
    """Read two whole numbers, as people type a cell or a size."""
    found = re.fullmatch(r"[\s(\[]*(\d{1,9})\s*[,xX ]\s*(\d{1,9})[\s)\]]*", text)
    if not found:
        below_zero = option == "--goal" and "-" in text
        hint = ". No cell is below 0,0: say where the robot stands with --start" if below_zero else ""
        raise typer.BadParameter(f"{text!r} is not two whole numbers, such as 7,8{hint}", param_hint=option)
    return int(found[1]), int(found[2])


def start_cell(start: str | None) -> Cell | None:
    """Read --start, if it is given."""
    return pair(start, "--start") if start else None


def goal_cells(goals: list[str] | None) -> frozenset[Cell] | None:
    """Read each --goal, if any is given."""
    return frozenset(pair(goal, "--goal") for goal in goals) if goals else None


def open_maze(
    name: str, start: str | None = None, goals: list[str] | None = None, config: RobotConfig | None = None
) -> Maze:
    """Load a maze or a log's map, for the robot of this `config`. Warn if it marks no goal."""
    if is_log(Path(name)):
        pitch = config.maze.cell if config else None
        return load_recorded_maze(Path(name), start_cell(start), goal_cells(goals), pitch)
    maze = load_maze(name, start=start_cell(start), goals=goal_cells(goals))
    mention_goal(name, maze)
    return maze


def mention_goal(name: str, maze: Maze) -> None:
    """Warn if the maze's file marks no goal."""
    if maze.default_goal:
        err.print(f"{name} marks no goal, so the goal is the middle of the maze.", style="yellow")
    elif not maze.goals:
        err.print(f"{name} marks no exit, so there is nothing to find.", style="yellow")


def mention_default_robot(robot: str) -> None:
    """Say whose pins a real robot is taken to have, in case --robot has been forgotten."""
    if robot == DEFAULT_ROBOT:
        err.print(f"Taking this robot for {robot}. For any other, add --robot FILE.", style="yellow")


def open_conditions(name: str | None) -> NamedConditions:
    """Load the conditions that --conditions names; by default the standard ones."""
    return NamedConditions() if name is None else NamedConditions(name, load_conditions(name))


def setting(
    maze: str | None,
    robot: str,
    *,
    sim: Level | None,
    seed: int,
    real: bool,
    port: str | None,
    wait: bool = False,
    actual: str | None = None,
    conditions: str | None = None,
    start: str | None = None,
    goals: list[str] | None = None,
    log: Path | None = None,
) -> Setting:
    """Read the options that say where a run takes place, and refuse those that do not go together."""
    if maze and Path(maze).suffix == ".toml":
        raise typer.BadParameter(f"is no place for a robot file: write --robot {maze}", param_hint="MAZE")
    if maze and log and log.resolve() == Path(maze).resolve():
        raise typer.BadParameter("would replace the log that is the maze", param_hint="--log")
    if real:
        mention_default_robot(robot)
        simulated = {"MAZE": maze, "--sim": sim, "--actual": actual, "--conditions": conditions}
        refuse(simulated, "is for simulations, not --real")
    else:
        refuse({"--port": port, "--wait": wait}, "needs --real")
    config = with_port(load_robot(robot), port)
    if wait and not config.button:
        raise typer.BadParameter(f"{robot} has no [button]", param_hint="--wait")
    if real:
        real_start = start_cell(start) or (0, 0)
        return Setting(config, maze=None, wait=wait, real_start=real_start, real_goals=goal_cells(goals))
    return Setting(
        config,
        actual=load_robot(actual) if actual else None,
        maze=open_maze(DEFAULT_MAZE if maze is None else maze, start, goals, config),
        level=sim or Level.PHYSICS,
        seed=seed,
        conditions=open_conditions(conditions),
    )


def allowance(max_moves: int | None, idle: float | None, timeout: float | None) -> Allowance:
    """Read the options that bound a solver. One that may think for longer at a time may do so in all."""
    idle = idle or Allowance.idle_seconds
    return Allowance(max_moves, idle, timeout or max(Allowance.seconds, idle))


def check_own_file(robot: str | Path) -> None:
    """Refuse to change a robot file that ships."""
    if not Path(robot).is_file():
        raise RobotFileError(
            f"{robot} ships with micromouse. Make your own file with `micromouse robot init`."
        )


def check_findable(config: RobotConfig, robot: str, goals: list[str] | None) -> None:
    """Refuse a real search that could never know its cheese."""
    if not (config.target or goals):
        raise typer.BadParameter(
            f"{robot} has no [target] sensor, so say where the cheese is with --goal X,Y", param_hint="--goal"
        )


def check_free(path: Path, force: bool) -> None:
    """Refuse to overwrite a file without --force."""
    if path.exists() and not force:
        raise typer.BadParameter(f"{path} exists; add --force to overwrite it")


def title(command: str, maze: str | None, real: bool) -> str:
    """Name a run, for its page."""
    return command if real else f"{command} {Path(maze or DEFAULT_MAZE).name}"


def refuse(options: Mapping[str, object], why: str) -> None:
    """Refuse the first of these options that has been given."""
    for name, given in options.items():
        if given:
            raise typer.BadParameter(why, param_hint=name)
