"""Arguments and options that several commands share."""

from typing import Annotated

import typer

from hal import robotfile
from micromouse.output import err
from micromouse.runs import Level
from simulator import Maze, load_maze, mazefile

MAZE_HELP = f"A maze file, or one that ships: {', '.join(mazefile.SHIPPED)}."
DEFAULT_MAZE = "contest"
DEFAULT_ROBOT = "pi-zero"

MazeName = Annotated[str, typer.Argument(metavar="MAZE", help=MAZE_HELP)]
RobotName = Annotated[
    str,
    typer.Option(
        "--robot",
        metavar="NAME|FILE",
        help=f"A robot file, or one that ships: {', '.join(robotfile.SHIPPED)}.",
    ),
]
Sim = Annotated[Level, typer.Option("--sim", help="How much is simulated.")]
Seed = Annotated[int, typer.Option(min=0, help="Draws the robot's errors. The same seed gives the same run.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object, and nothing else.")]


def open_maze(name: str) -> Maze:
    maze = load_maze(name)
    if maze.default_goal:
        err.print(f"{name} marks no goal (G), so the goal is the middle of the maze.", style="yellow")
    elif not maze.goals:
        err.print(f"{name} marks no exit, so there is nothing to find.", style="yellow")
    return maze
