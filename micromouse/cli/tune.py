"""`micromouse robot tune`: the fastest settings at which the simulated robot stays clean."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hal import RobotConfig, RobotFileError, load_robot
from hal.config.load import read_robot_file
from hal.config.sections import LARGEST_RACE
from micromouse.cli import options
from micromouse.files import write_atomically
from micromouse.run.pool import Case, load_cases, spread
from micromouse.run.setting import Level, Setting
from micromouse.terminal import Status, err, out, print_json, print_table
from simulator import MazeError

if TYPE_CHECKING:
    from micromouse.run.tuning import RaceSummary


def tune(
    mazes: Annotated[
        str, typer.Argument(metavar="MAZES", help="A folder of mazes, a saved map, a log, or any one maze.")
    ],
    robot: options.RobotName = options.DEFAULT_ROBOT,
    sim: options.PhysicalSim = "physics",
    seed: options.Seed = 0,
    conditions: options.ConditionsName = None,
    trials: Annotated[
        int, typer.Option(min=1, max=1000, metavar="N", help="The mazes or seeds that try each setting.")
    ] = 8,
    write: Annotated[bool, typer.Option("--write", help="Put the tuned settings in the robot file.")] = False,
    json: options.Json = False,
) -> None:
    """Find the fastest settings that stay clean in simulation. Exits 1 if none does."""
    from micromouse.run.tuning import Tuner  # it loads NumPy, which `robot stop` must not wait for

    config, text = load_robot(robot), read_robot_file(robot)
    if write:
        options.check_own_file(robot)
    setting = Setting(config, None, Level(sim), conditions=options.open_conditions(conditions))
    tuner = Tuner(text, setting, _cases(mazes, config, seed, trials), trials, say=err.print)
    present, tuned = tuner.tune()

    changed = bool(tuned and tuned.settings != present.settings)
    written = False
    try:
        if tuned and changed and write:
            if read_robot_file(robot) != text:
                raise RobotFileError(f"{robot} has been changed meanwhile, so it was left alone.")
            write_atomically(Path(robot), tuner.edited(tuned.settings))
            written = True
    finally:  # the result has taken minutes, so it is shown even if it cannot be written
        if json:
            print_json({"present": asdict(present), "tuned": tuned and asdict(tuned), "written": written})
        else:
            _describe(present, tuned)
    if changed and not json:
        out.print(f"Updated {robot}." if write else "Nothing was written: add --write for that.")
        grip = setting.conditions.errors.grip
        out.print(f"The simulated tyres give {grip:g} mm/s². Yours may give less: work up to these settings.")
    raise typer.Exit(Status.YES if tuned else Status.NO)


def _cases(mazes: str, config: RobotConfig, seed: int, most: int) -> list[Case]:
    """Load an evenly spread sample of the mazes that have a run to time."""
    if Path(mazes).is_dir():
        cases, skipped = load_cases(Path(mazes), seed, sample=None)
        for reason in skipped.values():
            err.print(f"Skipped {reason}", style="yellow")
    else:
        cases = [Case.of(Path(mazes), options.open_maze(mazes, config=config), seed)]
    cases = [case for case in cases if max(case.maze.width, case.maze.height) <= LARGEST_RACE]
    cases = [case for case in cases if (case.maze.shortest_moves() or 0) > 1]
    if not cases:
        raise MazeError(
            f"{mazes}: tuning needs a maze of at most {LARGEST_RACE} cells each way, with a known way of two "
            "moves or more to its goal"
        )
    return spread(cases, most)


def _describe(present: "RaceSummary", tuned: "RaceSummary | None") -> None:
    """Print the settings and how they have done, side by side."""
    summaries = [present, tuned] if tuned and tuned.settings != present.settings else [present]
    rows = [[key, *(f"{each.settings[key]:g}" for each in summaries)] for key in present.settings]
    best = (f"{each.best_seconds:.2f} s" if each.best_seconds else "not in every race" for each in summaries)
    rows.append(["Best run, mean", *best])
    rows.append(["Clean speed runs", *(f"{each.clean_runs} of {each.runs}" for each in summaries)])
    rows.append(["Races without a mishap", *(f"{each.clean_races} of {each.races}" for each in summaries)])
    print_table(["", "present", "tuned"][: len(summaries) + 1], rows)
    if not tuned:
        out.print("No settings stayed clean. `micromouse race` shows what goes wrong.", style="bold")
    elif len(summaries) == 1:
        out.print("No faster settings stayed clean.", style="bold")
