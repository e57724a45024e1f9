"""`micromouse bench`: the benchmarks behind the figures in the docs."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, NoReturn

import typer

from hal import RobotConfig, load_robot
from hal.config.load import SHIPPED
from hal.drivers.boards._serial import SerialWiring
from micromouse import files
from micromouse.bench import answers as answers_bench
from micromouse.bench import cable as cable_bench
from micromouse.bench import faults as faults_bench
from micromouse.bench import find as find_bench
from micromouse.bench import frames as frames_bench
from micromouse.bench import link as link_bench
from micromouse.bench import race as race_bench
from micromouse.bench import scale, tables
from micromouse.bench.grades import grade, grades_csv
from micromouse.cli import options, solvers
from micromouse.run.pool import load_cases
from micromouse.run.setting import Level, Setting
from micromouse.solvers.solver import read_solvers
from micromouse.terminal import Status, err, out, print_json
from simulator.faults import faults_of

app = typer.Typer(
    help="Measure the figures that the docs give.",
    epilog="Example: micromouse bench find mazes/",
    no_args_is_help=True,
)

Folder = Annotated[Path, typer.Argument(exists=True, file_okay=False, help="Searched with its subfolders.")]
SampleSize = Annotated[int | None, typer.Option(min=1, metavar="N", help="Use only N mazes, evenly spread.")]


@app.command(epilog="Example: micromouse bench find mazes/ --sample 20 --no-large")
def find(
    folder: Folder,
    robot: options.RobotName = options.DEFAULT_ROBOT,
    sim: options.Sim = Level.PHYSICS,
    seed: options.Seed = 0,
    conditions: options.ConditionsName = None,
    sample: SampleSize = None,
    large: Annotated[
        bool, typer.Option(help="Also time find and compass on up to 1000 x 1000 cells.")
    ] = True,
    calibrate: Annotated[
        bool, typer.Option("--calibrate", help="Calibrate each run's robot in a corridor first.")
    ] = False,
    honesty: Annotated[
        bool, typer.Option("--honesty", help="Also hold the pose filter's doubt against the truth. Slower.")
    ] = False,
    solver: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE.py[:FUNCTION]", help="Grade this solver, or a folder's. May be repeated."),
    ] = None,
    max_moves: Annotated[
        int | None,
        typer.Option(
            min=0, metavar="N", help="A solver's moves, made or refused. By default 20 for each cell."
        ),
    ] = None,
    idle: solvers.Idle = None,
    timeout: solvers.Timeout = None,
    csv: Annotated[Path | None, options.output(files.GRADES, help="Also write the solvers' grades.")] = None,
    json: options.Json = False,
) -> None:
    """Run find in every maze, on all cores. Exits 1 if any run is not clean.

    With --solver, grade each beside find, in every maze with and without its cheese. Exits 1 if a solver
    fails in any. Solvers run with your rights: this is no sandbox.
    """
    if solver:
        options.refuse({"--calibrate": calibrate, "--honesty": honesty}, "does not go with --solver")
    else:
        for_solvers = {"--max-moves": max_moves, "--idle": idle, "--timeout": timeout, "--csv": csv}
        options.refuse(for_solvers, "needs --solver")
    entrants, no_solvers = read_solvers(solver or [])
    config = load_robot(robot)
    named = options.open_conditions(conditions)
    cases, skipped = load_cases(folder, seed, sample)
    label = f"{config.name}, {sim}, {named.name}"
    if entrants:
        setting = Setting(config, None, sim, conditions=named)
        grades = grade(entrants, cases, setting, solvers.allowance(max_moves, idle, timeout), robot)
        _report_grades(
            {"mazes": len(cases), "skipped": [*no_solvers, *skipped.values()], "solvers": grades},
            label,
            csv,
            json,
        )
    method = find_bench.Method(config, named, calibrate, honesty)
    figures = find_bench.measure(cases, robot, sim, method) | {"skipped": [*skipped.values()]}
    if large:
        err.print("Timing very large mazes...")
        figures["large"] = scale.measure()
    _report(figures, tables.find_rows(figures, label), json)


@app.command(epilog="Example: micromouse bench race mazes/ --sim grid")
def race(
    folder: Folder,
    robot: options.RobotName = options.DEFAULT_ROBOT,
    sim: options.Sim = Level.PHYSICS,
    seed: options.Seed = 0,
    conditions: options.ConditionsName = None,
    sample: SampleSize = None,
    peers: Annotated[
        Path | None,
        typer.Option(
            exists=True, dir_okay=False, metavar="CSV", help="Other explorers' results: maze, peer, total."
        ),
    ] = None,
    json: options.Json = False,
) -> None:
    """Explore and race in every maze, on all cores. Exits 1 if any has no proven route or no clean run."""
    config = load_robot(robot)
    named = options.open_conditions(conditions)
    cases, skipped = load_cases(folder, seed, sample)
    figures = race_bench.measure(cases, robot, config, sim, named, peers) | {"skipped": [*skipped.values()]}
    _report(figures, tables.race_rows(figures, f"{config.name}, {sim}, {named.name}"), json)


@app.command(epilog="Example: micromouse bench faults mazes/ --sample 32")
def faults(
    folder: Folder,
    robot: options.RobotName = options.DEFAULT_ROBOT,
    sim: Annotated[Literal["physics", "wire"], typer.Option(help="How much is simulated.")] = "physics",
    seed: options.Seed = 0,
    conditions: options.ConditionsName = None,
    sample: SampleSize = None,
    kind: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Inject only this kind. May be repeated.")
    ] = None,
    json: options.Json = False,
) -> None:
    """Inject one fault into a search in every maze. Exits 1 if a fault's first-named cause is ever wrong."""
    setting = Setting(load_robot(robot), None, Level(sim), conditions=options.open_conditions(conditions))
    cases, skipped = load_cases(folder, seed, sample)
    kinds = list(faults_of(setting.config))
    if not set(kind or ()) <= set(kinds):
        raise typer.BadParameter(f"this robot's kinds are: {', '.join(kinds)}", param_hint="--kind")
    figures = faults_bench.measure(cases, setting, kind or kinds) | {"skipped": [*skipped.values()]}
    _report(figures, tables.fault_rows(figures), json)


@app.command(epilog="Example: micromouse bench answers --count 200")
def answers(
    robot: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME|FILE", help="May be repeated. By default, all robots that ship."),
    ] = None,
    sim: Annotated[Literal["physics", "wire"], typer.Option(help="How much is simulated.")] = "physics",
    count: Annotated[int, typer.Option(min=1, max=1_000_000, metavar="N", help="How many searches.")] = 5000,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Hold every answer against the truth, in short searches of small random mazes. Exits 1 at a wrong one.

    Half have no cheese. A fifth have gaps in the outer wall, a fifth have rough conditions, and in a fifth a
    hand lifts or slides the robot.
    """
    configs = [load_robot(name) for name in robot or SHIPPED]
    figures = answers_bench.measure(configs, count, seed, wire=sim == "wire") | {"skipped": []}
    _report(figures, tables.answer_rows(figures), json)


@app.command(epilog="Example: micromouse bench link --robot arduino-bridge")
def link(
    maze: options.MazeName = "small",
    robot: options.RobotName = "ukmarsbot",
    repeats: Annotated[int, typer.Option(min=1, metavar="N", help="How often each signal is tried.")] = 3,
    json: options.Json = False,
) -> None:
    """Time a serial robot's control loop and its emergency stops, in real time over a pseudo-terminal."""
    options.open_maze(maze)
    _serial_robot(robot)
    figures = link_bench.measure(maze, robot, repeats)
    _report(figures | {"skipped": [], "failures": []}, tables.link_rows(figures), json)


@app.command(epilog="Example: micromouse bench cable mazes/ --sample 20")
def cable(
    folder: Folder,
    robot: options.RobotName = "pico",
    seed: options.Seed = 0,
    conditions: options.ConditionsName = None,
    sample: SampleSize = None,
    json: options.Json = False,
) -> None:
    """Pull a serial robot's cable in searches and speed runs, on wire. Exits 1 at any contact or fault."""
    setting = Setting(_serial_robot(robot), None, Level.WIRE, conditions=options.open_conditions(conditions))
    cases, skipped = load_cases(folder, seed, sample)
    figures = cable_bench.measure(cases, setting) | {"skipped": [*skipped.values()]}
    _report(figures, tables.cable_rows(figures), json)


@app.command(epilog="Example: micromouse bench frames --count 100000")
def frames(
    count: Annotated[int, typer.Option(min=1, metavar="N", help="How many frames are damaged.")] = 1_000_000,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Give damaged frames to our firmware's parser and to the host's. Exits 1 if either takes one."""
    figures = frames_bench.measure(count, seed) | {"skipped": []}
    _report(figures, tables.frame_rows(figures), json)


def _serial_robot(robot: str) -> RobotConfig:
    config = load_robot(robot)
    if not isinstance(config.board, SerialWiring):
        raise typer.BadParameter(f"{robot} has no serial board", param_hint="--robot")
    return config


def _report(figures: dict[str, Any], rows: Iterable[tuple[str, str]], json: bool) -> None:
    """Print the figures, as JSON or as the table `rows`, and exit: with 1 if there were failures."""
    if json:
        print_json(figures)
    else:
        _print_problems(figures)
        _print_table(list(rows))
    raise typer.Exit(Status.NO if figures["failures"] else Status.YES)


def _report_grades(figures: dict[str, Any], setting: str, csv: Path | None, json: bool) -> NoReturn:
    """Print the solvers' grades, and exit: with 1 if any of them has failed in a maze."""
    grades = figures["solvers"]
    if json:
        print_json(figures)
    else:
        _print_problems(figures | {"failures": []})
        solvers.print_grades(grades, setting)
    if csv:
        files.write_atomically(csv, grades_csv(grades).encode(errors="replace"))
    raise typer.Exit(Status.NO if any(marks["first_problem"] for marks in grades[1:]) else Status.YES)


def _print_problems(figures: dict[str, Any]) -> None:
    """Print the files that were skipped, and each failure with the command that repeats it."""
    for reason in figures["skipped"]:
        out.print(f"Skipped {reason}", style="yellow")
    for failure in figures["failures"]:
        out.print(f"{failure['maze']}: {failure['problem']}", style="red")
        if failure["command"]:
            out.print(f"    {failure['command']}")


def _print_table(rows: list[tuple[str, str]]) -> None:
    width = max(len(label) for label, _ in rows)
    for label, value in rows:
        out.print(f"{label:<{width}}  {value}")
