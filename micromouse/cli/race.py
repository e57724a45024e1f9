"""`micromouse race`: a whole contest."""

import typer

from controller.rules import Rules
from hal.model.route import SpeedRun
from micromouse.cli import options, recording
from micromouse.cli.race_options import RaceOptions, RunOptions, with_option_groups
from micromouse.run.explain import mention_lowered_limits
from micromouse.run.paces import USUAL_PACE
from micromouse.run.racing import RaceResult, run_race
from micromouse.run.rulesfile import formula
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

app = typer.Typer()


@app.command(epilog="Example: micromouse race contest --rules uk --map learned.json")
@with_option_groups
def race(
    maze_name: options.OptionalMaze = None,
    robot: options.RobotName = options.DEFAULT_ROBOT,
    sim: options.OptionalSim = None,
    seed: options.Seed = 0,
    actual: options.Actual = None,
    conditions: options.ConditionsName = None,
    real: options.Real = False,
    wait: options.WaitForButton = False,
    *,
    race: RaceOptions,
    run: RunOptions,
) -> None:
    """Explore, prove the fastest route, and run it. Exits 1 if the goal is not reached.

    A simulated race in which the robot is wrong about the goal exits 3, as after a fault.
    """
    if race.size and not real:
        raise typer.BadParameter("needs --real; a simulation has the size of its maze", param_hint="--size")
    setting = options.setting(
        maze_name,
        robot,
        sim=sim,
        seed=seed,
        real=real,
        port=run.port,
        wait=wait,
        actual=actual,
        conditions=conditions,
        start=run.start,
        goals=run.goal,
        log=run.log,
    )
    rules, runs = race.limits()
    race.check_map_path(run)
    walls = race.empty_map(setting.maze, setting.config, run)
    mention_lowered_limits(setting.config)
    title = options.title("race", maze_name, real)
    with recording.outputs(
        setting,
        log=run.log,
        no_log=run.no_log,
        html=run.html,
        watch=run.watch,
        watch_at=run.watch_at,
        json=run.json,
    ) as outputs:
        with recording.recorded(setting, outputs, title, robot, walls) as setting:
            result = run_race(
                setting.environment(), walls, rules, runs, race.map, pace=race.pace or USUAL_PACE
            )
            recording.end(setting, result.headline, result.fault, result.runs)
        if run.json:
            correct = None if result.fault else not result.mistake
            print_json(_as_json(result) | ({} if real else {"correct": correct}))
        elif result.robot_seconds or not result.fault:
            _describe(setting, result, rules if race.rules else None)
        raise typer.Exit(Status.of_run(result.found, result.mistake, result.fault))


def _describe(setting: Setting, result: RaceResult, rules: Rules | None) -> None:
    """Print the map, the crashes, each run and the outcome; and the scores, if `rules` were given."""
    draw.draw_map(result.map, draw.route_marks(result.route or []), "^>v< the fastest route   . not seen")
    ending = "; the clock did not leave enough time." if result.out_of_time else "."
    out.print(f"Explored in {count(result.explore_moves, 'move')}{ending}")
    if result.corrected:
        out.print(f"The map file had {count(result.corrected, 'side')} wrong.", style="yellow")
    if result.route:
        out.print(result.proof, style=None if result.proven else "yellow")
    for crash in result.crashes:
        out.print(f"Crashed: {with_causes_listed(crash)}", style="yellow")
    if rules and result.search:
        time = "did not arrive" if result.search.seconds is None else f"{result.search.seconds:.2f} s"
        touched = f", {count(result.search.contacts, 'contact')}" if result.search.contacts else ""
        out.print(f"Search: {time}{touched}{_its_score(result.search)}")
    for number, run in enumerate(result.runs, start=1):
        out.print(describe_run(number, run) + (_its_score(run) if rules else ""))
    if rules and result.departures >= rules.runs and not result.runs:
        out.print("Exploring took every run that the rules allow.", style="yellow")
    if result.aborts:
        out.print(f"The operator stepped in {count(result.aborts, 'time')}.", style="yellow")
    if result.bumps:
        out.print(f"The robot felt {count(result.bumps, 'bump')}.", style="yellow")
    out.print(result.outcome, style="bold red" if result.mistake else "bold")
    if rules:
        out.print(
            "No run has a score." if result.score is None else f"Score: {result.score:.2f}.", style="bold"
        )
        out.print(formula(rules))
    contacts = "" if result.contacts is None else f", {count(result.contacts, 'contact')}"
    out.print(f"{setting.label}: {result.robot_seconds:.1f} s in all{contacts}.")


def _its_score(run: SpeedRun) -> str:
    """Give the end of a run's line, in a race that has rules."""
    score = "no score" if run.score is None else f"score {run.score:.2f}"
    return f"; started at {run.started:.1f} s{' after a touch' if run.touched else ''}, {score}"


def _run_as_json(run: SpeedRun) -> dict[str, object]:
    return {
        "seconds": _rounded(run.seconds),
        "contacts": run.contacts,
        "planned_seconds": _rounded(run.planned_seconds),
        "started": _rounded(run.started),
        "score": _rounded(run.score),
    }


def _as_json(result: RaceResult) -> dict[str, object]:
    return {
        "found": result.found,
        "explore_moves": result.explore_moves,
        "explore_seconds": _rounded(result.explore_seconds),
        "out_of_time": result.out_of_time,
        "search": _run_as_json(result.search) if result.search else None,
        "runs": list(map(_run_as_json, result.runs)),
        "score": _rounded(result.score),
        "best_seconds": _rounded(result.best_seconds),
        "route": result.route,
        "proven": result.proven,
        "from_file": result.from_file,
        "corrected": result.corrected,
        "robot_seconds": _rounded(result.robot_seconds),
        "contacts": result.contacts,
        "bumps": result.bumps,
        "crashes": result.crashes,
        "aborts": result.aborts,
        **fault_as_json(result.fault),
    }


def _rounded(seconds: float | None) -> float | None:
    return None if seconds is None else round(seconds, 3)
