"""`micromouse mms`: an algorithm for the mms simulator, and a judge for others' algorithms.

Each command imports what it needs when it runs, so that `--help` is quick.
"""

import shutil
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from hal import Cell, RobotFault, system
from micromouse.cli import options, recording
from micromouse.run.setting import Level
from micromouse.solvers.solver import Allowance
from micromouse.terminal import Status, count, err

app = typer.Typer(
    help="Work with the mms simulator, in both directions.",
    epilog="Example: micromouse mms judge contest -- micromouse mms solve",
    no_args_is_help=True,
)

_ROBOT_SECONDS = 600  # for each maze, by default: as long as a race
_MOST_COMMANDS = 1_000_000  # for each maze, by default

MmsStart = Annotated[str | None, typer.Option(metavar="X,Y", help="The start, in place of mms's 0,0.")]
MmsGoals = Annotated[
    list[str] | None,
    typer.Option("--goal", metavar="X,Y", help="A goal cell, in place of mms's middle. May be repeated."),
]


@app.command(epilog="Example: enter `micromouse mms solve`, with its full path, as the Run Command in mms")
def solve(
    blind: Annotated[bool, typer.Option("--blind", help="Use plain find.")] = False,
    whole_cells: Annotated[
        bool, typer.Option("--whole-cells", help="Use no half steps and no diagonals.")
    ] = False,
    start: MmsStart = None,
    goal: MmsGoals = None,
) -> None:
    """Be an mms algorithm: explore, draw what is learned, and make a speed run."""
    from controller import find
    from micromouse.mms.mouse import MmsMouse, despite_resets
    from micromouse.mms.player import play_mms

    start_cell, goals = options.start_cell(start) or (0, 0), options.goal_cells(goal)
    mouse = MmsMouse(partial(print, flush=True), sys.stdin.readline, start_cell, goals)
    _check_inside(mouse.width, mouse.height, start_cell, goals)
    found = despite_resets(partial(find, mouse)) if blind else play_mms(mouse, whole_cells)
    err.print("Reached the goal." if found else "The goal cannot be reached.")
    raise typer.Exit(Status.YES if found else Status.NO)


@app.command(epilog=f"Example: micromouse mms judge mazes/ --json -- {system.PYTHON} main.py")
def judge(
    words: Annotated[
        list[str],
        typer.Argument(
            metavar="MAZE -- COMMAND",
            help="A maze or a folder of them (none with --real), then the algorithm.",
        ),
    ],
    robot: options.RobotName = options.DEFAULT_ROBOT,
    sim: Annotated[
        Level | None, typer.Option(help="With physics or wire, a robot carries out the moves.")
    ] = None,
    seed: options.Seed = 0,
    real: options.Real = False,
    port: options.PortName = None,
    start: MmsStart = None,
    goal: MmsGoals = None,
    reset: Annotated[
        list[str] | None,
        typer.Option(metavar="N|goal", help="Press Reset after N moves, or in the goal. May be repeated."),
    ] = None,
    max_moves: Annotated[
        int | None,
        typer.Option(
            min=1, metavar="N", help="For each maze. By default 20 for each cell, and at least 1000."
        ),
    ] = None,
    timeout: Annotated[
        float | None,
        typer.Option(min=0.1, metavar="SECONDS", help="For each maze. By default 60, or 600 with a robot."),
    ] = None,
    idle: Annotated[
        float, typer.Option(min=0.1, metavar="SECONDS", help="The longest time without a move or a turn.")
    ] = Allowance.idle_seconds,
    max_commands: Annotated[
        int, typer.Option(min=1, metavar="N", help="For each maze. Drawing does not count.")
    ] = _MOST_COMMANDS,
    log: recording.Log = None,
    no_log: recording.NoLog = False,
    html: options.Html = None,
    json: options.Json = False,
) -> None:
    """Be mms without its window: run an algorithm and score it. Exits 1 unless it reaches every goal."""
    from micromouse.mms.judge import as_in_mms, play, play_all
    from micromouse.mms.report import fault_of, headline, print_results
    from micromouse.mms.umpire import Algorithm
    from micromouse.run.pool import load_cases
    from simulator import MazeError, load_maze

    name, command = (None, words) if real else (words[0], words[1:])
    _check_program(command)
    start_cell, goals = options.start_cell(start), options.goal_cells(goal)
    setting = options.setting(
        None, robot, sim=sim if real else sim or Level.GRID, seed=seed, real=real, port=port
    )
    if timeout is None:
        timeout = Allowance.seconds if setting.level is Level.GRID else _ROBOT_SECONDS
    algorithm = Algorithm(command, Allowance(max_moves, idle, timeout), max_commands, _presses(reset or []))
    unread: list[Path] = []
    in_a_folder = bool(name and Path(name).is_dir())
    if name and in_a_folder:
        options.refuse({"--log": log, "--html": html}, "is for one maze, not a folder")
        cases, skipped = load_cases(Path(name), seed, None, start_cell, goals)
        unread = [path for path in skipped if path.suffix != ".csv"]  # which may be a table of results
        for reason in skipped.values():
            err.print(f"Skipped {reason}", style="yellow")
        cases = [
            replace(case, maze=as_in_mms(case.maze, str(case.path), start_cell, goals)) for case in cases
        ]
        results = play_all(algorithm, setting, cases)
    else:
        if name:
            maze = load_maze(name, start=start_cell, goals=goals)
            setting = replace(setting, maze=as_in_mms(maze, name, start_cell, goals))
        else:
            options.refuse({"--reset": reset}, "is for simulations: a real robot cannot jump to the start")
            _check_inside(setting.config.race.width, setting.config.race.height, start_cell, goals)
            setting = replace(setting, real_start=start_cell or (0, 0), real_goals=goals)
        with (
            recording.outputs(setting, log=log, no_log=no_log, html=html, json=json) as outputs,
            recording.recorded(setting, outputs, options.title("mms judge", name, real), robot) as setting,
        ):
            results = [play(algorithm, setting, name or "the real maze")]
            recording.end(setting, headline(results[0]), fault_of(results[0]))
    print_results(results, in_a_folder, json)
    if faults := [result["fault"] for result in results if result["fault"]]:
        raise RobotFault(faults[0])
    if unread:
        raise MazeError(f"{count(len(unread), 'file')} in {name} could not be read as a maze.")
    raise typer.Exit(Status.YES if all(result["reached_goal"] for result in results) else Status.NO)


def _check_inside(width: int, height: int, start: Cell | None, goals: frozenset[Cell] | None) -> None:
    """Raise MazeError if the start or a goal lies outside a maze of this size."""
    from simulator import Maze

    Maze(width, height, b"", start or (0, 0), goals or frozenset())


def _presses(moments: list[str]) -> list[int | Literal["goal"]]:
    """Read each --reset."""
    for moment in moments:
        if moment != "goal" and not (moment.isdecimal() and len(moment) < 10 and int(moment) > 0):
            raise typer.BadParameter(
                f"{moment!r} is neither a number of moves nor goal", param_hint="--reset"
            )
    return ["goal" if moment == "goal" else int(moment) for moment in moments]


def _check_program(command: list[str]) -> None:
    """Refuse an algorithm's command that cannot be run."""
    if not command:
        raise typer.BadParameter("add -- and the algorithm's command")
    program = command[0]
    if shutil.which(program):
        return
    hint = ""
    if Path(program).is_file():
        hint = f"; a script needs its interpreter: {system.command_line([system.PYTHON, program])}"
    raise typer.BadParameter(f"there is no program {program!r}{hint}")
