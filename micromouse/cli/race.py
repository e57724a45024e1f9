"""`micromouse race`: a whole contest."""

from pathlib import Path
from typing import Annotated

import typer

from controller import WallMap
from micromouse.cli import options, recording
from micromouse.run.explain import mention_lowered_limits
from micromouse.run.racing import RUNS, TIME_LIMIT, RaceResult, empty_map, run_race
from micromouse.run.setting import Setting
from micromouse.terminal import (
    Status,
    count,
    describe_run,
    fault_as_json,
    out,
    print_json,
    with_causes_listed,
)
from micromouse.view import draw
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
    time_limit: Annotated[float, options.seconds("For all of it.", least=1)] = TIME_LIMIT,
    runs: Annotated[int, typer.Option(min=1, max=100, metavar="N", help="The most speed runs.")] = RUNS,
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
    setting = options.setting(
        maze_name,
        robot,
        sim=sim,
        seed=seed,
        real=real,
        port=port,
        wait=wait,
        actual=actual,
        conditions=conditions,
        start=start,
        goals=goal,
    )
    walls = _empty_map(setting, size, start, goal)
    mention_lowered_limits(setting.config)
    title = options.title("race", maze_name, real)
    with recording.outputs(
        setting, log=log, no_log=no_log, html=html, watch=watch, watch_at=watch_at, json=json
    ) as outputs:
        with recording.recorded(setting, outputs, title, robot, walls) as setting:
            result = run_race(setting.environment(), walls, time_limit, runs, map_file)
            recording.end(setting, result.headline, result.fault, result.runs)
        if json:
            correct = None if result.fault else not result.mistake
            print_json(_as_json(result) | ({} if real else {"correct": correct}))
        elif result.robot_seconds or not result.fault:
            _describe(setting, result)
        raise typer.Exit(Status.of_run(result.found, result.mistake, result.fault))


def _empty_map(setting: Setting, size: str | None, start: str | None, goals: list[str] | None) -> WallMap:
    cells = options.pair(size, "--size") if size else None
    try:
        return empty_map(
            setting.maze, setting.config, cells, options.start_cell(start), options.goal_cells(goals)
        )
    except MazeError:
        raise
    except ValueError as error:
        raise MazeError(f"{error}; see --goal and --start") from None


def _describe(setting: Setting, result: RaceResult) -> None:
    """Print the map, the crashes, each run and the outcome."""
    draw.draw_map(result.map, draw.route_marks(result.route or []), "^>v< the fastest route   . not seen")
    ending = "; the clock did not leave enough time." if result.out_of_time else "."
    out.print(f"Explored in {count(result.explore_moves, 'move')}{ending}")
    if result.corrected:
        out.print(f"The map file had {count(result.corrected, 'side')} wrong.", style="yellow")
    if result.route:
        out.print(result.proof, style=None if result.proven else "yellow")
    for crash in result.crashes:
        out.print(f"Crashed: {with_causes_listed(crash)}", style="yellow")
    for number, run in enumerate(result.runs, start=1):
        out.print(describe_run(number, run))
    out.print(result.outcome, style="bold red" if result.mistake else "bold")
    contacts = "" if result.contacts is None else f", {count(result.contacts, 'contact')}"
    out.print(f"{setting.label}: {result.robot_seconds:.1f} s in all{contacts}.")


def _as_json(result: RaceResult) -> dict[str, object]:
    runs = [
        {
            "seconds": _rounded(run.seconds),
            "contacts": run.contacts,
            "planned_seconds": _rounded(run.planned_seconds),
        }
        for run in result.runs
    ]
    return {
        "found": result.found,
        "explore_moves": result.explore_moves,
        "explore_seconds": _rounded(result.explore_seconds),
        "out_of_time": result.out_of_time,
        "runs": runs,
        "best_seconds": _rounded(result.best_seconds),
        "route": result.route,
        "proven": result.proven,
        "from_file": result.from_file,
        "corrected": result.corrected,
        "robot_seconds": _rounded(result.robot_seconds),
        "contacts": result.contacts,
        "crashes": result.crashes,
        **fault_as_json(result.fault),
    }


def _rounded(seconds: float | None) -> float | None:
    return None if seconds is None else round(seconds, 3)
