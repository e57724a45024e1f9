"""`micromouse bench`: the benchmarks behind the figures in the docs."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, NoReturn

import typer

from hal import RobotConfig, load_robot
from hal.hardware.boards._serial import SerialWiring
from micromouse import files
from micromouse.bench import cable as cable_bench
from micromouse.bench import faults as faults_bench
from micromouse.bench import find as find_bench
from micromouse.bench import frames as frames_bench
from micromouse.bench import link as link_bench
from micromouse.bench import race as race_bench
from micromouse.bench import scale
from micromouse.bench.grades import grade, grades_csv
from micromouse.bench.pool import load_cases
from micromouse.commands import options, solvers
from micromouse.setting import Level, Setting
from micromouse.solvers.solver import read_solvers
from micromouse.terminal import Status, err, out, print_json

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
            {"mazes": len(cases), "skipped": no_solvers + skipped, "solvers": grades}, label, csv, json
        )
    method = find_bench.Method(config, named, calibrate, honesty)
    figures = find_bench.measure(cases, robot, sim, method) | {"skipped": skipped}
    if large:
        err.print("Timing very large mazes...")
        figures["large"] = scale.measure()
    _report(figures, _find_rows(figures, label), json)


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
    figures = race_bench.measure(cases, robot, config, sim, named, peers) | {"skipped": skipped}
    _report(figures, _race_rows(figures, f"{config.name}, {sim}, {named.name}"), json)


@app.command(epilog="Example: micromouse bench faults mazes/ --sample 32")
def faults(
    folder: Folder,
    robot: options.RobotName = options.DEFAULT_ROBOT,
    sim: Annotated[Literal["physics", "wire"], typer.Option(help="How much is simulated.")] = "physics",
    seed: options.Seed = 0,
    conditions: options.ConditionsName = None,
    sample: SampleSize = None,
    json: options.Json = False,
) -> None:
    """Inject one fault into a search in every maze. Exits 1 if a fault's first-named cause is ever wrong."""
    setting = Setting(load_robot(robot), None, Level(sim), conditions=options.open_conditions(conditions))
    cases, skipped = load_cases(folder, seed, sample)
    figures = faults_bench.measure(cases, setting) | {"skipped": skipped}
    _report(figures, _fault_rows(figures), json)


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
    _report(figures | {"skipped": [], "failures": []}, _link_rows(figures), json)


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
    figures = cable_bench.measure(cases, setting) | {"skipped": skipped}
    _report(figures, _cable_rows(figures), json)


@app.command(epilog="Example: micromouse bench frames --count 100000")
def frames(
    count: Annotated[int, typer.Option(min=1, metavar="N", help="How many frames are damaged.")] = 1_000_000,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Give damaged frames to our firmware's parser and to the host's. Exits 1 if either takes one."""
    figures = frames_bench.measure(count, seed) | {"skipped": []}
    rows = [
        ("Damaged frames, to each end", f"{count:,}"),
        ("Wrong frames that the firmware took", str(figures["taken_by_firmware"])),
        ("Wrong frames that the host took", str(figures["taken_by_host"])),
        ("Sound frames lost behind a damaged one", str(figures["sound_frames_lost"])),
    ]
    _report(figures, rows, json)


def _serial_robot(robot: str) -> RobotConfig:
    config = load_robot(robot)
    if not isinstance(config.board, SerialWiring):
        raise typer.BadParameter(f"{robot} has no serial board", param_hint="--robot")
    return config


def _find_rows(figures: dict[str, Any], setting: str) -> Iterator[tuple[str, str]]:
    """Yield the label and the value of each line of `bench find`'s table."""
    yield "Right answer on the grid", _share(figures["grid_right"], figures["mazes"])
    yield "Wrong answers or cells without a fault", str(figures["wrong_answers"])
    if "clean" in figures:
        yield f"Clean runs, solvable mazes ({setting})", _share(figures["clean"], figures["solvable"])
        yield "Faults that name a stall", _share(figures["faults_naming_a_stall"], figures["faults"])
        if "within_3_sigma" in figures:
            yield "Steps with the truth within 3 deviations", f"{figures['within_3_sigma']:.1%}"
            yield "Heading error, root mean square", f"{figures['heading_error_degrees']:.2f}°"
        yield "Robot time per move", f"{figures['seconds_per_move']:.3f} s"
        yield "Stops per move", f"{figures['stops_per_move']:.3f}"
        yield "Physics and control, one core", f"{figures['times_real_time']:.0f} times real time"
        yield "One control step", f"{figures['control_step_ms']:.3f} ms"
    for row in figures.get("large", ()):
        yield (
            f"{row['job']}, {row['side']} x {row['side']}",
            f"{row['seconds']:.1f} s, {row['megabytes']:.0f} MB",
        )


def _race_rows(figures: dict[str, Any], setting: str) -> Iterator[tuple[str, str]]:
    """Yield the label and the value of each line of `bench race`'s table."""

    def shown(key: str, style: str) -> str:
        return "none" if figures[key] is None else style.format(figures[key])

    yield "Solvable mazes", _share(figures["solvable"], figures["mazes"])
    for aim in ("shortest", "fastest"):
        yield f"Cells until home, {aim} route proven (grid)", shown(f"cells_{aim}", "{:.1f}")
    for peer, result in figures["peers"].items():
        yield f"    {peer}, in {result['mazes']} of them", f"{result['cells']:.1f}"
    if figures["peers"]:
        yield "    Peers stop by their own time models:", "close work, but not the same"
    for aim in ("shortest", "fastest"):
        yield f"One decision, {aim}, 99th percentile", shown(f"decision_ms_{aim}", "{:.2f} ms")
    yield "Longest planning, with three 32 x 32 mazes", shown("planning_seconds", "{:.3f} s")
    if "clean" in figures:
        yield f"A clean speed run in time ({setting})", _share(figures["clean"], figures["solvable"])
        yield (
            "Clean speed runs, of all that were made",
            _share(figures["clean_speed_runs"], figures["speed_runs"]),
        )
        yield "Wrong answers without a fault", str(figures["wrong_answers"])
        yield "No contact in the whole race", _share(figures["without_contact"], figures["solvable"])
        yield "Best run", shown("best_seconds", "{:.2f} s")
        yield "Driven over planned time", shown("driven_over_planned", "{:.3f}")


def _fault_rows(figures: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Yield the label and the value of each line of `bench faults`' table."""
    yield "Runs that ended in a fault", _share(figures["faults"], figures["injected"])
    yield "Wrong answers or cells without a fault", str(figures["wrong_answers"])
    yield "Faults whose first-named cause is the true one", _share(figures["named"], figures["faults"])
    for kind, counts in figures["kinds"].items():
        yield f"    {kind}", _share(counts["named"], counts["faults"])


def _link_rows(figures: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Yield the label and the value of each line of `bench link`'s table."""
    if figures["fault"]:
        yield "The run", figures["fault"]
    else:
        yield "The run", f"found: {figures['found']}; {figures['truth']}"
    yield "Control period", f"{figures['loop_period_ms']} ms"
    yield "Worst lateness", f"{figures['worst_lateness_ms']} ms"
    for name, ms in figures["stop_ms"].items():
        yield f"Motors off after {name}, at worst", f"{ms:.0f} ms"


def _cable_rows(figures: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Yield the label and the value of each line of `bench cable`'s table."""
    for key, title in (("search", "Searches"), ("speed_run", "Speed runs")):
        part = figures[key]
        pulls, worst = part["pulls"], part["worst_ms_to_brake"]
        yield f"{title} that carried on after every pull", _share(part["carried_on"], part["runs"])
        yield "    Pulls without a contact", _share(part["without_contact"], pulls)
        yield "    Braking began within 100 ms", _share(part["braking_within_100_ms"], pulls)
        if pulls:
            yield "    At the latest", "not at rest after 1 s" if worst is None else f"{worst:.0f} ms"
        yield "    At rest in braking distance + 100 ms", _share(part["within_distance"], pulls)
        yield "    The same, by the speed at the pull", _share(part["within_distance_from_pull"], pulls)


def _share(part: int, whole: int) -> str:
    """Write a share as "3 of 4 (75.0%)"."""
    return f"{part} of {whole} ({part / whole:.1%})" if whole else "none to try"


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
