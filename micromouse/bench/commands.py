"""`micromouse bench`: the benchmarks behind the figures in the docs."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer.core import TyperGroup

from hal import load_robot
from hal.config.load import SHIPPED, read_robot_file
from hal.drivers.driver import board_wiring
from micromouse import files
from micromouse.bench import answers, cable, faults, find, frames, grades, host, link, race, scale
from micromouse.bench.harness import Benchmark, Report
from micromouse.cli import options
from micromouse.cli.race_options import RulesName
from micromouse.run.pool import load_cases
from micromouse.run.setting import Level, Setting
from micromouse.solvers.handins import read_hand_ins
from micromouse.terminal import err
from simulator.faults import faults_of

_HEADINGS = {
    "Commands": ["find", "race"],
    "Commands for maintainers": ["faults", "logs", "answers", "host", "link", "cable", "frames"],
}


class _GroupWithHeadings(TyperGroup):
    """Lists its commands under `_HEADINGS`, which Typer's plain help cannot do by itself."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for heading, names in _HEADINGS.items():
            with formatter.section(heading):
                formatter.write_dl([(name, self.commands[name].get_short_help_str(100)) for name in names])


app = typer.Typer(
    cls=_GroupWithHeadings,
    help="Measure the figures that the docs give.",
    epilog="Example: micromouse bench find mazes/",
    no_args_is_help=True,
)

Folder = Annotated[Path, typer.Argument(exists=True, file_okay=False, help="Searched with its subfolders.")]
SampleSize = Annotated[int | None, typer.Option(min=1, metavar="N", help="Use only N mazes, evenly spread.")]


@app.command("find", epilog="Example: micromouse bench find mazes/ --sample 20 --no-large")
def bench_find(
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
        bool, typer.Option("--honesty", help="Also hold the pose filter against the truth. Slower.")
    ] = False,
    solver: Annotated[
        list[str] | None,
        typer.Option(
            metavar=options.SOLVER,
            help="Grade this solver, or each file and folder in a folder. May be repeated.",
        ),
    ] = None,
    max_moves: Annotated[
        int | None,
        typer.Option(
            min=0, metavar="N", help="A solver's moves, made or refused. By default 20 for each cell."
        ),
    ] = None,
    idle: options.Idle = None,
    timeout: options.Timeout = None,
    csv: Annotated[Path | None, options.output(files.GRADES, help="Also write the solvers' grades.")] = None,
    feedback: Annotated[
        Path | None,
        typer.Option(
            file_okay=False, metavar="FOLDER", help="Also write each student a page, into this folder."
        ),
    ] = None,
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
        options.refuse(for_solvers | {"--feedback": feedback}, "needs --solver")
    hand_ins, no_solvers = read_hand_ins(solver or [], ours=list(filter(None, [folder, feedback, csv])))
    benchmark = _benchmark(folder, robot, sim, seed, conditions, sample)
    if hand_ins:
        benchmark.report.skipped[:0] = no_solvers
        allowance = options.allowance(max_moves, idle, timeout)
        grades.report_grades(benchmark, hand_ins, allowance, csv, feedback, json)
    report = find.measure(benchmark, calibrate, honesty)
    if large:
        err.print("Timing very large mazes...")
        scale.measure(report)
    report.finish(json)


@app.command("race", epilog="Example: micromouse bench race mazes/ --sim grid")
def bench_race(
    folder: Folder,
    robot: options.RobotName = options.DEFAULT_ROBOT,
    sim: options.Sim = Level.PHYSICS,
    seed: options.Seed = 0,
    conditions: options.ConditionsName = None,
    sample: SampleSize = None,
    rules: RulesName = None,
    peers: Annotated[
        Path | None,
        typer.Option(
            exists=True, dir_okay=False, metavar="CSV", help="Other explorers' results: maze, peer, total."
        ),
    ] = None,
    json: options.Json = False,
) -> None:
    """Explore and race in every maze, on all cores. Exits 1 if any has no proven route or no clean run."""
    race.measure(_benchmark(folder, robot, sim, seed, conditions, sample), peers, rules).finish(json)


@app.command("faults", epilog="Example: micromouse bench faults mazes/ --sample 32")
def bench_faults(
    folder: Folder,
    robot: options.RobotName = options.DEFAULT_ROBOT,
    sim: options.PhysicalSim = "physics",
    seed: options.Seed = 0,
    conditions: options.ConditionsName = None,
    sample: SampleSize = None,
    kind: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Inject only this kind. May be repeated.")
    ] = None,
    json: options.Json = False,
) -> None:
    """Inject one fault into a search in every maze. Exits 1 if a fault's first-named cause is ever wrong."""
    benchmark = _benchmark(folder, robot, Level(sim), seed, conditions, sample)
    kinds = list(faults_of(benchmark.setting.config))
    if not set(kind or ()) <= set(kinds):
        raise typer.BadParameter(f"this robot's kinds are: {', '.join(kinds)}", param_hint="--kind")
    faults.measure(benchmark, kind or kinds).finish(json)


@app.command("logs", epilog="Example: micromouse bench logs mazes/ --sample 20")
def bench_logs(
    folder: Folder,
    robot: options.RobotName = options.DEFAULT_ROBOT,
    seed: options.Seed = 0,
    sample: SampleSize = None,
    json: options.Json = False,
) -> None:
    """Calibrate from searches, and explain them. Exits 1 if one is explained wrongly or spoils a file."""
    from micromouse.bench import logs  # it loads SciPy

    logs.measure(_benchmark(folder, robot, Level.PHYSICS, seed, None, sample)).finish(json)


@app.command("answers", epilog="Example: micromouse bench answers --count 200")
def bench_answers(
    robot: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME|FILE", help="May be repeated. By default, all robots that ship."),
    ] = None,
    sim: options.PhysicalSim = "physics",
    count: Annotated[int, typer.Option(min=1, max=1_000_000, metavar="N", help="How many searches.")] = 5000,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Hold every answer against the truth, in short searches of small random mazes. Exits 1 at a wrong one.

    Half have no cheese. A fifth have gaps in the outer wall, a fifth have rough conditions, and in a fifth a
    hand lifts or slides the robot.
    """
    configs = [load_robot(name) for name in robot or SHIPPED]
    answers.measure(configs, count, seed, wire=sim == "wire").finish(json)


@app.command("host", epilog="Example: micromouse bench host mazes/ --sample 4 --only find")
def bench_host(
    folder: Folder,
    robot: options.RobotName = options.DEFAULT_ROBOT,
    factor: Annotated[
        float, typer.Option(min=1, max=100, metavar="N", help="How many times slower it is.")
    ] = 12,
    only: Annotated[Literal["find", "race"] | None, typer.Option(help="Leave the other out.")] = None,
    adapt: Annotated[
        bool, typer.Option("--adapt", help="Let it lower its rate, as a real one does.")
    ] = False,
    overlap: Annotated[
        bool, typer.Option("--overlap", help="Count a step's time toward its command's delay, not on top.")
    ] = False,
    seed: options.Seed = 0,
    conditions: options.ConditionsName = None,
    sample: SampleSize = None,
    json: options.Json = False,
) -> None:
    """Run find and race on a slower computer, on wire. Exits 1 if any run there is not clean."""
    benchmark = _benchmark(folder, robot, Level.WIRE, seed, conditions, sample)
    if adapt:
        benchmark = host.adapted(benchmark, factor)
    tasks = [only] if only else list(host.TASKS)
    host.measure(benchmark, read_robot_file(robot), tasks, host.SlowHost(factor, overlap)).finish(json)


@app.command("link", epilog="Example: micromouse bench link --robot arduino-bridge")
def bench_link(
    maze: options.MazeName = "small",
    robot: options.RobotName = "ukmarsbot",
    repeats: Annotated[int, typer.Option(min=1, metavar="N", help="How often each signal is tried.")] = 3,
    json: options.Json = False,
) -> None:
    """Time a serial robot's control loop and its emergency stops, in real time over a pseudo-terminal."""
    options.open_maze(maze)
    _check_serial(robot)
    link.measure(maze, robot, repeats).finish(json)


@app.command("cable", epilog="Example: micromouse bench cable mazes/ --sample 20")
def bench_cable(
    folder: Folder,
    robot: options.RobotName = "pico",
    seed: options.Seed = 0,
    conditions: options.ConditionsName = None,
    sample: SampleSize = None,
    json: options.Json = False,
) -> None:
    """Pull a serial robot's cable in searches and speed runs, on wire. Exits 1 at any contact or fault."""
    _check_serial(robot)
    cable.measure(_benchmark(folder, robot, Level.WIRE, seed, conditions, sample)).finish(json)


@app.command("frames", epilog="Example: micromouse bench frames --count 100000")
def bench_frames(
    count: Annotated[int, typer.Option(min=1, metavar="N", help="How many frames are damaged.")] = 1_000_000,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Give damaged frames to our firmware's parser and to the host's. Exits 1 if either takes one."""
    frames.measure(count, seed).finish(json)


def _benchmark(
    folder: Path, robot: str, level: Level, seed: int, conditions: str | None, sample: int | None
) -> Benchmark:
    """Read the options that all benchmarks in a folder of mazes share."""
    setting = Setting(load_robot(robot), None, level, conditions=options.open_conditions(conditions))
    cases, skipped = load_cases(folder, seed, sample)
    return Benchmark(robot, setting, cases, Report(skipped=list(skipped.values())))


def _check_serial(robot: str) -> None:
    if not board_wiring(load_robot(robot)).port_on_host():
        raise typer.BadParameter(f"{robot} has no serial board", param_hint="--robot")
