"""`micromouse find`"""

from typing import Annotated

import typer

from hal import RobotFault, load_robot
from micromouse import draw
from micromouse.commands import options
from micromouse.output import Status, count, out, print_json
from micromouse.runs import FindRun, Level, simulate_find

app = typer.Typer()


@app.command(epilog="Example: micromouse find practice --seed 3")
def find(
    maze_name: options.MazeName = options.DEFAULT_MAZE,
    robot: options.RobotName = options.DEFAULT_ROBOT,
    sim: options.Sim = Level.PHYSICS,
    seed: options.Seed = 0,
    max_moves: Annotated[
        int | None, typer.Option(min=0, help="End with a fault after this many moves.")
    ] = None,
    json: options.Json = False,
) -> None:
    """Search blind for the cheese. Exits 0 if it is found, 1 if there is none, 3 after a fault."""
    maze, config = options.open_maze(maze_name), load_robot(robot)
    run = simulate_find(maze, config, sim, seed, max_moves)
    if json:
        print_json(_as_json(run))
    else:
        if draw.fits(maze):
            draw.draw(maze, draw.trail_marks(maze.start, run.moves), "^>v< the way taken   . tried and left")
        out.print(_outcome(run), style="bold")
        if sim is not Level.GRID:
            out.print(
                f"{config.name}, simulated ({sim}, seed {seed}): {run.robot_seconds:.1f} s, "
                f"{count(run.stops, 'stop')}, {count(run.contacts, 'contact')}."
            )
    if run.fault:
        raise RobotFault(run.fault)
    raise typer.Exit(Status.YES if run.found else Status.NO)


def _outcome(run: FindRun) -> str:
    result = {True: "Found the cheese at", False: "No cheese within reach. Back at", None: "Stopped at"}
    return f"{result[run.found]} {run.cell} after {count(len(run.moves), 'move')}."


def _as_json(run: FindRun) -> dict[str, object]:
    return {
        "found": run.found,
        "cell": run.cell,
        "moves": len(run.moves),
        "robot_seconds": round(run.robot_seconds, 3),
        "contacts": run.contacts,
        "fault": run.fault,
    }
