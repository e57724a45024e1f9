"""`micromouse mms`: an algorithm for the mms simulator, and a judge for others' algorithms."""

import shutil
import signal
import statistics
import sys
import textwrap
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from controller import find
from hal import Cell, RobotFault
from hal.model.grid import middle
from micromouse.cli import options, recording
from micromouse.mms.judging import Algorithm, play
from micromouse.mms.mouse import MmsMouse, ResetPressed
from micromouse.mms.player import play_mms
from micromouse.mms.umpire import Bounds, Press
from micromouse.run.pool import Case, load_cases, run_all
from micromouse.run.setting import Level, Setting
from micromouse.terminal import Status, count, err, out, print_json, print_table
from simulator import Maze, MazeError, load_maze

app = typer.Typer(
    help="Work with the mms simulator, in both directions.",
    epilog="Example: micromouse mms judge contest -- micromouse mms solve",
    no_args_is_help=True,
)

_ROBOT_SECONDS = 600  # for each maze, by default: as long as a race
_SHOWN_LINES = 8  # of the stderr of an algorithm that has failed in a folder
_COLUMNS = {
    "score": "score",
    "best-run-distance": "best: distance",
    "best-run-effective-distance": "effective",
    "best-run-turns": "turns",
    "total-distance": "total: distance",
    "total-effective-distance": "effective",
    "total-turns": "turns",
}
"""The statistics in the table, and their headings."""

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
    start_cell, goals = options.start_cell(start) or (0, 0), options.goal_cells(goal)
    mouse = MmsMouse(partial(print, flush=True), sys.stdin.readline, start_cell, goals)
    _check_inside(mouse.width, mouse.height, start_cell, goals)
    found = _find_blind(mouse) if blind else play_mms(mouse, whole_cells)
    err.print("Reached the goal." if found else "The goal cannot be reached.")
    raise typer.Exit(Status.YES if found else Status.NO)


@app.command(epilog="Example: micromouse mms judge mazes/ --json -- python3 main.py")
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
    ] = Bounds.idle_seconds,
    max_commands: Annotated[
        int, typer.Option(min=1, metavar="N", help="For each maze. Drawing does not count.")
    ] = Bounds.commands,
    log: recording.Log = None,
    no_log: recording.NoLog = False,
    html: options.Html = None,
    json: options.Json = False,
) -> None:
    """Be mms without its window: run an algorithm and score it. Exits 1 unless it reaches every goal."""
    name, command = (None, words) if real else (words[0], words[1:])
    _check_program(command)
    start_cell, goals = options.start_cell(start), options.goal_cells(goal)
    setting = options.setting(
        None, robot, sim=sim if real else sim or Level.GRID, seed=seed, real=real, port=port
    )
    if timeout is None:
        timeout = Bounds.seconds if setting.level is Level.GRID else _ROBOT_SECONDS
    algorithm = Algorithm(command, Bounds(timeout, idle, max_commands, max_moves), _presses(reset or []))
    unread: list[Path] = []
    in_a_folder = bool(name and Path(name).is_dir())
    if name and in_a_folder:
        options.refuse({"--log": log, "--html": html}, "is for one maze, not a folder")
        cases, skipped = load_cases(Path(name), seed, None, start_cell, goals)
        unread = [path for path in skipped if path.suffix != ".csv"]  # which may be a table of results
        for reason in skipped.values():
            err.print(f"Skipped {reason}", style="yellow")
        cases = [
            replace(case, maze=_as_in_mms(case.maze, str(case.path), start_cell, goals)) for case in cases
        ]
        results = _play_folder(algorithm, setting, cases)
    else:
        if name:
            maze = load_maze(name, start=start_cell, goals=goals)
            setting = replace(setting, maze=_as_in_mms(maze, name, start_cell, goals))
        else:
            options.refuse({"--reset": reset}, "is for simulations: a real robot cannot jump to the start")
            _check_inside(setting.config.race.width, setting.config.race.height, start_cell, goals)
            setting = replace(setting, real_start=start_cell or (0, 0), real_goals=goals)
        with (
            _exiting_on_signals(),
            recording.outputs(setting, log=log, no_log=no_log, html=html, json=json) as outputs,
            recording.recorded(setting, outputs, options.title("mms judge", name, real), robot) as setting,
        ):
            results = [play(algorithm, setting, name or "the real maze", alone=True)]
            recording.end(setting, _headline(results[0]), None)
    _report(results, in_a_folder, json)
    if faults := [result["fault"] for result in results if result["fault"]]:
        raise RobotFault(faults[0])
    if unread:
        raise MazeError(f"{count(len(unread), 'file')} in {name} could not be read as a maze.")
    raise typer.Exit(Status.YES if all(result["reached_goal"] for result in results) else Status.NO)


def _find_blind(mouse: MmsMouse) -> bool:
    """Search with plain `find`, and anew after each Reset."""
    while True:
        with suppress(ResetPressed):
            return find(mouse)


def _check_inside(width: int, height: int, start: Cell | None, goals: frozenset[Cell] | None) -> None:
    """Raise MazeError if the start or a goal lies outside a maze of this size."""
    Maze(width, height, b"", start or (0, 0), goals or frozenset())


def _presses(moments: list[str]) -> list[Press]:
    """Read each --reset."""
    for moment in moments:
        if moment != "goal" and not (moment.isdecimal() and len(moment) < 10 and int(moment) > 0):
            raise typer.BadParameter(
                f"{moment!r} is neither a number of moves nor goal", param_hint="--reset"
            )
    return ["goal" if moment == "goal" else int(moment) for moment in moments]


def _as_in_mms(maze: Maze, name: str, start: Cell | None, goals: frozenset[Cell] | None) -> Maze:
    """Give a maze mms's start and goal, unless the user has named others. Warn if its file's then differ."""
    played = replace(maze, start=start or (0, 0), goals=goals or middle(maze.width, maze.height))
    if played != maze:
        err.print(
            f"As in mms, the marks of {name} do not count: the start is {played.start} and the goal is "
            f"{'as given' if goals else 'the middle'}. --start and --goal move them.",
            style="yellow",
        )
    return played


@contextmanager
def _exiting_on_signals() -> Iterator[None]:
    """Have SIGTERM and SIGHUP meanwhile exit by way of the clean-up that ends the algorithm."""
    with ExitStack() as stack:
        for number in (signal.SIGTERM, signal.SIGHUP):
            before = signal.signal(number, lambda *_: sys.exit(Status.INTERRUPTED))
            stack.callback(signal.signal, number, before)
        yield


@_exiting_on_signals()
def _play_case(algorithm: Algorithm, setting: Setting, case: Case) -> dict[str, Any]:
    return play(algorithm, replace(setting, maze=case.maze, seed=case.seed), str(case.path), alone=False)


@_exiting_on_signals()
def _play_folder(algorithm: Algorithm, setting: Setting, cases: list[Case]) -> list[dict[str, Any]]:
    return run_all(partial(_play_case, algorithm, setting), cases, "mazes")


def _check_program(command: list[str]) -> None:
    """Refuse an algorithm's command that cannot be run."""
    if not command:
        raise typer.BadParameter("add -- and the algorithm's command")
    if not shutil.which(command[0]):
        hint = f"; a script needs its interpreter: python3 {command[0]}" if Path(command[0]).is_file() else ""
        raise typer.BadParameter(f"there is no program {command[0]!r}{hint}")


def _headline(result: dict[str, Any]) -> str:
    """Sum up a game for its page."""
    score = "The goal was not reached"
    if result["reached_goal"]:
        score = f"Reached the goal, for a score of {_statistic(result['score'])}"
    crashes = f", with {count(result['crashes'], 'crash')}" if result["crashes"] else ""
    return f"{score}{crashes}. Ending: {result['fault'] or result['ending']}"


def _report(results: list[dict[str, Any]], folder: bool, json: bool) -> None:
    solved = [result["score"] for result in results if result["reached_goal"]]
    mean = round(statistics.fmean(solved), 3) if solved else None
    if json:
        whole = {"mazes": len(results), "solved": len(solved), "mean_score": mean, "results": results}
        print_json(whole if folder else results[0])
        return
    if folder:
        _print_last_words(results)
    rows = [
        [result["maze"], *(_statistic(result["stats"][name]) for name in _COLUMNS), str(result["crashes"])]
        for result in results
    ]
    print_table(
        ["", *_COLUMNS.values(), "crashes"],
        rows,
        remarks=["ending", *(result["ending"] for result in results)],
        styles=["" if result["reached_goal"] else "red" for result in results],
    )
    if folder:
        out.print(
            f"Reached the goal in {len(solved)} of {len(results)}"
            + (f"; their mean score is {mean:.1f}." if solved else ".")
        )
    elif results[0]["contacts"] is not None:
        out.print(
            f"The robot took {results[0]['robot_seconds']:.1f} s, with "
            f"{count(results[0]['contacts'], 'contact')}."
        )


def _print_last_words(results: list[dict[str, Any]]) -> None:
    """Print the end of the stderr of each algorithm that has not exited in good order; the same, once."""
    mazes_of: dict[str, list[str]] = {}
    for result in results:
        if result["ending"] != "exited" and result["stderr"].strip():
            last_words = "\n".join(result["stderr"].splitlines()[-_SHOWN_LINES:])
            mazes_of.setdefault(last_words, []).append(result["maze"])
    for last_words, (first, *others) in mazes_of.items():
        more = f" and {count(len(others), 'other maze')}" if others else ""
        err.print(f"In {first}{more}, its stderr ended with:", style="yellow")
        err.print(textwrap.indent(last_words, "    "))


def _statistic(value: float) -> str:
    """Show one of mms's statistics, which are -1 until they are known."""
    return "-" if value < 0 else f"{value:.10g}"
