"""`micromouse race`"""

import math
from pathlib import Path
from typing import Annotated

import typer

from controller import WallMap
from hal.config.sections import LARGEST_RACE
from hal.model.grid import middle
from micromouse import draw
from micromouse.commands import options, recording
from micromouse.racing import RaceResult, run_race
from micromouse.runs import Setting
from micromouse.terminal import Status, count, describe_fault, fault_as_json, out, print_json
from simulator import MazeError

app = typer.Typer()


@app.command(epilog="Example: micromouse race contest --runs 3 --map learned.json")
def race(
    maze_name: options.OptionalMaze = None,
    robot: options.RobotName = options.DEFAULT_ROBOT,
    sim: options.OptionalSim = None,
    seed: options.Seed = 0,
    actual: options.Actual = None,
    conditions: options.ConditionsName = None,
    real: options.Real = False,
    port: options.PortName = None,
    wait: options.WaitForButton = False,
    size: Annotated[str | None, typer.Option(metavar="WxH", help="With --real: the maze's size.")] = None,
    start: options.Start = None,
    goal: options.Goals = None,
    time_limit: Annotated[
        float, typer.Option(min=1, max=86_400, metavar="SECONDS", help="For all of it.")
    ] = 600,
    runs: Annotated[int, typer.Option(min=1, max=100, metavar="N", help="The most speed runs.")] = 5,
    map_file: Annotated[
        Path | None,
        typer.Option(
            "--map", metavar="FILE", dir_okay=False, help="Keep the learned map here, and resume from it."
        ),
    ] = None,
    log: recording.Log = None,
    no_log: recording.NoLog = False,
    html: options.Html = None,
    watch: recording.Watch = False,
    watch_at: recording.WatchAt = None,
    json: options.Json = False,
) -> None:
    """Explore, prove the fastest route, and run it. Exits 1 if the goal is not reached.

    A simulated race in which the robot is wrong about the goal exits 3, as after a fault.
    """
    if size and not real:
        raise typer.BadParameter("needs --real; a simulation has the size of its maze", param_hint="--size")
    if math.isnan(time_limit):
        raise typer.BadParameter("must be a number", param_hint="--time-limit")
    setting = options.setting(maze_name, robot, sim, seed, actual, real, port, wait, start, goal, conditions)
    walls = _empty_map(setting, size, start, goal)
    outputs = recording.outputs(setting, log, no_log, html, watch, watch_at, json)
    with recording.recorded(setting, outputs, options.title("race", maze_name, real), robot, walls) as (
        setting,
        end,
    ):
        result = run_race(setting, walls, time_limit, runs, map_file)
        end(f"{_outcome(result)} {describe_fault(result.fault) or ''}".strip())
    if json:
        correct = None if result.fault else not result.mistake
        print_json(_as_json(result) | ({} if real else {"correct": correct}))
    elif result.robot_seconds or not result.fault:
        _describe(setting, result)
    if result.fault:
        raise result.fault
    raise typer.Exit(Status.FAULT if result.mistake else Status.YES if result.race.found else Status.NO)


def _empty_map(setting: Setting, size: str | None, start: str | None, goals: list[str] | None) -> WallMap:
    maze, stated = setting.maze, setting.config.race
    width, height = (
        (maze.width, maze.height)
        if maze
        else options.pair(size, "--size")
        if size
        else (stated.width, stated.height)
    )
    if not 1 <= min(width, height) <= max(width, height) <= LARGEST_RACE:
        raise MazeError(f"a race has 1 to {LARGEST_RACE} cells each way, not {width} x {height}")
    try:
        if maze:
            return WallMap(width, height, maze.goals, maze.start)
        cells = options.goal_cells(goals) or stated.goals or middle(width, height)
        return WallMap(width, height, cells, options.pair(start, "--start") if start else stated.start)
    except ValueError as error:
        raise MazeError(f"{error}; see --goal and --start") from None


def _describe(setting: Setting, result: RaceResult) -> None:
    race, walls = result.race, result.race.walls
    route = race.route.cells(walls.start) if race.route else []
    draw.draw_map(walls, draw.route_marks(route), "^>v< the fastest route   . not seen")
    ending = "; the clock did not leave enough time." if race.out_of_time else "."
    out.print(f"Explored in {count(race.explore_moves, 'move')}{ending}")
    for crash in race.crashes:
        out.print(f"Crashed: {crash}", style="yellow")
    for number, run in enumerate(result.runs, start=1):
        time = "did not arrive" if run.seconds is None else f"{run.seconds:.2f} s"
        touched = f", {count(run.contacts, 'contact')}" if run.contacts else ""
        out.print(f"Run {number}: {time} (planned {run.planned_seconds:.2f} s){touched}")
    out.print(_outcome(result), style="bold red" if result.mistake else "bold")
    contacts = "" if result.contacts is None else f", {count(result.contacts, 'contact')}"
    out.print(f"{setting.label}: {result.robot_seconds:.1f} s in all{contacts}.")


def _outcome(result: RaceResult) -> str:
    if result.mistake:
        return f"Wrong: {result.mistake}."
    if best := result.best:
        return f"Best run: {best.seconds:.2f} s."
    if result.race.found:
        return "The goal was reached, but no speed run was completed."
    return "The goal cannot be reached." if result.unreachable else "The goal was not reached."


def _as_json(result: RaceResult) -> dict[str, object]:
    def rounded(value: float | None) -> float | None:
        return None if value is None else round(value, 3)

    race, best = result.race, result.best
    return {
        "found": race.found,
        "explore_moves": race.explore_moves,
        "out_of_time": race.out_of_time,
        "runs": [
            {key: rounded(value) for key, value in run._asdict().items() if key != "ended"}
            for run in result.runs
        ],
        "best_seconds": rounded(best.seconds) if best else None,
        "route": race.route and race.route.cells(race.walls.start),
        "robot_seconds": rounded(result.robot_seconds),
        "contacts": result.contacts,
        "crashes": race.crashes,
        **fault_as_json(result.fault),
    }
