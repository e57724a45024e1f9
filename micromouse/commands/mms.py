"""`micromouse mms`: an algorithm for the mms simulator, and a judge for others' algorithms."""

import shutil
import signal
import statistics
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from controller import find
from controller.mms_player import play_mms
from hal import Robot, RobotFault
from hal.errors import ButtonStop
from hal.mms import MmsMouse, ResetPressed
from hal.model.grid import middle
from micromouse.bench.pool import Case, load_cases, run_all
from micromouse.commands import options
from micromouse.setting import Level, Setting
from micromouse.terminal import Status, count, err, out, print_json
from simulator import MazeError, Simulation
from simulator.mms.game import Game
from simulator.mms.judge import Bounds
from simulator.mms.judge import judge as run_algorithm
from simulator.mms.terrain import MazeTerrain, RobotTerrain

app = typer.Typer(
    help="Work with the mms simulator, in both directions.",
    epilog="Example: micromouse mms judge contest -- micromouse mms solve",
    no_args_is_help=True,
)

_ROBOT_SECONDS = 600  # for each maze, by default: as long as a race
_COLUMNS = {
    "score": 10,
    "best-run-effective-distance": 16,
    "best-run-turns": 7,
    "total-effective-distance": 17,
    "total-turns": 7,
}
"""The statistics in the table, and their widths."""


@app.command(epilog="Example: enter `micromouse mms solve`, with its full path, as the Run Command in mms")
def solve(
    blind: Annotated[bool, typer.Option("--blind", help="Use plain find.")] = False,
    whole_cells: Annotated[
        bool, typer.Option("--whole-cells", help="Use no half steps and no diagonals.")
    ] = False,
) -> None:
    """Be an mms algorithm: explore, draw what is learned, and make a speed run."""
    mouse = MmsMouse(partial(print, flush=True), sys.stdin.readline)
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
    timeout: Annotated[
        float | None,
        typer.Option(min=0.1, metavar="SECONDS", help="For each maze. By default 60, or 600 with a robot."),
    ] = None,
    idle: Annotated[
        float, typer.Option(min=0.1, metavar="SECONDS", help="The longest time without a move or a turn.")
    ] = Bounds.idle_seconds,
    max_commands: Annotated[int, typer.Option(min=1, metavar="N", help="For each maze.")] = Bounds.commands,
    json: options.Json = False,
) -> None:
    """Be mms without its window: run an algorithm and score it. Exits 1 unless it reaches every goal."""
    name, command = (None, words) if real else (words[0], words[1:])
    if not command or not shutil.which(command[0]):
        raise typer.BadParameter(
            f"there is no program {command[0]!r}" if command else "add -- and the algorithm's command"
        )
    folder = Path(name) if name and Path(name).is_dir() else None
    level = sim if real else sim or Level.GRID
    setting = options.setting(None if folder else name, robot, sim=level, seed=seed, real=real, port=port)
    if timeout is None:
        timeout = Bounds.seconds if setting.level is Level.GRID else _ROBOT_SECONDS
    bounds = Bounds(timeout, idle, max_commands)
    skipped: list[str] = []
    _exit_on_signals()
    if folder:
        cases, skipped = load_cases(folder, seed, None)
        for reason in skipped:
            err.print(f"Skipped {reason}", style="yellow")
        results = run_all(partial(_judge_case, setting, command, bounds), cases, "mazes")
    else:
        results = [_judge(setting, command, bounds, name or "the real maze", chatty=True)]
    _report(results, bool(folder), json)
    if faults := [result["fault"] for result in results if result["fault"]]:
        raise RobotFault(faults[0])
    if skipped:
        raise MazeError(f"{count(len(skipped), 'file')} in {folder} could not be read as a maze.")
    raise typer.Exit(Status.YES if all(result["reached_goal"] for result in results) else Status.NO)


def _find_blind(mouse: MmsMouse) -> bool:
    """Search with plain `find`, and anew after each Reset."""
    while True:
        with suppress(ResetPressed):
            return find(mouse)


def _exit_on_signals() -> None:
    """Have SIGTERM and SIGHUP exit by way of the clean-up that ends the algorithm."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: sys.exit(Status.INTERRUPTED))


def _judge_case(setting: Setting, command: list[str], bounds: Bounds, case: Case) -> dict[str, Any]:
    _exit_on_signals()
    return _judge(
        replace(setting, maze=case.maze, seed=case.seed), command, bounds, str(case.path), chatty=False
    )


def _judge(setting: Setting, command: list[str], bounds: Bounds, name: str, chatty: bool) -> dict[str, Any]:
    """Run the algorithm in one maze, and give its result as JSON has it. If `chatty`, show its stderr."""

    def log(text: str) -> None:
        if chatty or text.startswith(("Warning: unknown command", "As in mms")):
            err.print(text if chatty else f"{name}: {text}", end="")

    if maze := setting.maze:
        setting = replace(setting, maze=replace(maze, start=(0, 0), goals=middle(maze.width, maze.height)))
        if setting.maze != maze:
            log(f"As in mms, the start is (0, 0) and the goal is the middle, whatever {name} marks.\n")
    result: dict[str, Any] = {"maze": name, "ending": "robot fault", "fault": None, "contacts": None}
    game = None
    try:
        with _game(setting, result) as game:
            result["ending"] = run_algorithm(game, command, bounds, log)
    except RobotFault as fault:
        if not game or isinstance(fault, ButtonStop):
            raise
        result["fault"] = str(fault)
    assert game
    stats = game.score.stats()
    return result | {
        "reached_goal": game.score.solved,
        "crashes": game.crashes,
        "score": stats["score"],
        "stats": stats,
    }


@contextmanager
def _game(setting: Setting, result: dict[str, Any]) -> Iterator[Game]:
    """Set up a game. With a simulated robot, `result` is told the truth when the block ends."""
    maze, race = setting.maze, setting.config.race
    if not maze:
        with setting.connection().rig() as rig:
            yield Game(race.width, race.height, RobotTerrain(rig.robot(), None))
    elif setting.level is Level.GRID:
        yield Game(maze.width, maze.height, MazeTerrain(maze))
    else:
        truth = setting.simulation()
        try:
            with truth:
                yield Game(maze.width, maze.height, RobotTerrain(truth.robot, partial(_put_back, truth)))
        finally:
            result |= {
                "contacts": truth.contacts,
                "robot_seconds": round(truth.seconds, 3),
                "cell": truth.cell,
            }


def _put_back(truth: Simulation) -> Robot:
    truth.put_back()
    return truth.rig.robot()


def _report(results: list[dict[str, Any]], folder: bool, json: bool) -> None:
    solved = [result["score"] for result in results if result["reached_goal"]]
    mean = statistics.fmean(solved) if solved else None
    if json:
        print_json(
            {"mazes": len(results), "solved": len(solved), "mean_score": mean, "results": results}
            if folder
            else results[0]
        )
        return
    width = max(len(result["maze"]) for result in results)
    out.print(
        f"{'':<{width}}     score  best: distance  turns  total: distance  turns  crashes  ending",
        style="bold",
    )
    for result in results:
        cells = "".join(_statistic(result["stats"][name]).rjust(size) for name, size in _COLUMNS.items())
        line = f"{result['maze']:<{width}}{cells}{result['crashes']:>9}  {result['ending']}"
        out.print(line, style="" if result["reached_goal"] else "red")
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


def _statistic(value: float) -> str:
    """Show one of mms's statistics, which are -1 until they are known."""
    return "-" if value < 0 else f"{value:g}"
