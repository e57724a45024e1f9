"""`micromouse robot`: from parts to a first run."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from rich.live import Live
from rich.text import Text

from hal import RobotConfig, RobotFault, load_robot
from hal.calibration import calibrate as calibration
from hal.config import load as robotfile
from hal.connection import open_rig, stop_robot, with_port
from hal.doctor.doctor import check_robot
from hal.doctor.hostcheck import check_host, check_motor_pins
from hal.doctor.live_values import Values, in_words, sample
from hal.doctor.operator import Finding, Operator
from hal.doctor.speed_check import check_speed
from hal.drivers.driver import board_wiring
from hal.errors import NeedsLinux
from hal.rig import Rig
from micromouse.cli import options
from micromouse.cli.hardware_tests import run_tests
from micromouse.cli.install import install
from micromouse.cli.setup import flash, init
from micromouse.cli.tune import tune
from micromouse.files import write_atomically
from micromouse.setup.operator import ConsoleOperator, confirm
from micromouse.terminal import Status, count, out
from simulator import Maze, Simulation
from simulator.mazes.generate import corridor, hall, open_floor
from simulator.operator import VirtualOperator
from simulator.physics.world import World

_NO_HOST = Finding("This computer was not checked: a rehearsal does not use it.", checked=False)
_NO_ROBOT = Finding("The robot itself was not checked: it cannot be opened yet.", checked=False)
_NO_MORE = Finding("The rest of the robot was not checked: mend that first.", checked=False)
_ENDING = ["sunlight"], ["i2c bus"]  # the causes of faults that end the checks, as one more thing to fix

app = typer.Typer(
    help="Set up, check and deploy a real robot.",
    epilog="Example: micromouse robot doctor --robot my.toml",
    no_args_is_help=True,
)

app.command(epilog="Example: micromouse robot init my.toml")(init)
app.command(epilog="Example: micromouse robot flash --robot my.toml")(flash)


@app.command(epilog="Example: micromouse robot doctor --robot my.toml")
def doctor(
    robot: options.RobotName = options.DEFAULT_ROBOT,
    port: options.PortName = None,
    sim: options.Rehearse = None,
    actual: options.Actual = None,
    seed: options.Seed = 0,
    seconds: Annotated[float, typer.Option(min=0.5, max=3600, help="How long to show live values.")] = 3,
) -> None:
    """Check the host, the sensors and, after asking, each wheel. Exits 1 if anything needs a fix."""
    config = with_port(load_robot(robot), port)
    if not sim:
        options.mention_default_robot(robot)
    findings = _report([_NO_HOST] if sim else [*check_host(config), check_speed(config)])
    findings += _report(check_motor_pins(config))
    if any(finding.blocking for finding in findings):
        findings += _report([_NO_ROBOT])
    else:
        try:
            with _rig_and_operator(config, hall(3, 3), sim=sim, actual=actual, seed=seed) as (rig, operator):
                for finding in check_robot(rig, operator, _show_live_values(rig, seconds)):
                    findings += _report([finding])
        except RobotFault as fault:
            if fault.causes not in _ENDING:
                raise
            what, _, cure = str(fault).partition(". ")
            findings += _report([Finding(f"{what}.", cure), _NO_MORE])

    problems = sum(bool(finding.cure) for finding in findings)
    skipped = sum(not finding.checked for finding in findings)
    summary = f"{count(problems, 'thing')} to fix." if problems else "All that was checked is well."
    out.print(f"{summary} {count(skipped, 'check')} skipped." if skipped else summary, style="bold")
    raise typer.Exit(Status.NO if problems else Status.YES)


@app.command(epilog="Example: micromouse robot calibrate --robot my.toml")
def calibrate(
    robot: Annotated[Path, typer.Option(metavar="FILE", help="The robot file to update.")],
    logs: Annotated[
        list[Path] | None,
        typer.Option(
            "--from", metavar="LOG", dir_okay=False, help="Fit this run, and do not drive. May be repeated."
        ),
    ] = None,
    port: options.PortName = None,
    sim: options.Rehearse = None,
    actual: options.Actual = None,
    seed: options.Seed = 0,
    conditions: options.ConditionsName = None,
    cells: Annotated[int, typer.Option(min=2, max=6, help="The corridor's length.")] = calibration.CELLS,
    yes: Annotated[bool, typer.Option("--yes", help="The robot is in place: do not ask.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Measure, but leave the file alone.")] = False,
) -> None:
    """Measure wheels, motors and sensors in a short closed corridor or from logs, and update the robot file.

    Without --from, a robot with one wall sensor is measured before a wall instead, with your help.
    """
    text = robotfile.read_robot_file(robot)
    config = with_port(load_robot(robot), port)
    if not dry_run:
        options.check_own_file(robot)
    if logs:
        for_driving = {"--port": port, "--sim": sim, "--actual": actual, "--conditions": conditions}
        options.refuse(for_driving | {"--cells": cells != calibration.CELLS}, "does not go with --from")
        _update(robot, text, config, _fitted(config, logs), dry_run)
        return
    question = (
        f"Put the robot in an end cell of a closed corridor of {cells} cells, facing along it: in the "
        "centre, or with its tail against the rear wall. May it move?"
    )
    place = corridor(cells)
    if config.sensors.turn_to_look:
        for_corridor = {"--yes": yes, "--cells": cells != calibration.CELLS}
        options.refuse(for_corridor, "is for a corridor, and this robot is measured before a wall")
        place = open_floor(config.maze.cell)
    elif not (sim or yes or confirm(question)):
        raise typer.Exit(Status.NO)
    opening = _rig_and_operator(config, place, sim=sim, actual=actual, seed=seed, conditions=conditions)
    with opening as (rig, operator):
        measured = calibration.calibrate(
            rig.board, config, rig.clock, cells=cells, say=out.print, assistant=operator
        )
    _update(robot, text, config, measured, dry_run)


def _fitted(config: RobotConfig, logs: list[Path]) -> RobotConfig:
    """Calibrate a robot from its logs. One that is given twice counts once."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # on a busy machine more are several times slower
    from hal.calibration.proof import measure
    from micromouse.logs.recordings import recording_for

    paths = {path.resolve(): path for path in logs}.values()
    return measure(config, [recording_for(config, path) for path in paths], out.print).config


def _update(robot: Path, text: str, config: RobotConfig, measured: RobotConfig, dry_run: bool) -> None:
    """Print the values that have changed, and write them into the robot file's `text`."""
    before = _measurable(config)
    changes = _changes(before, _measurable(measured))
    for key, value in changes.items():
        old = _shown(before[key]) if key in before else "unset"
        out.print(f"{key:<30}{old:>10} -> {_shown(value)}")
    text = robotfile.edited(text, f"{robot}, as measured", changes)
    if not changes:
        out.print(f"No value has changed, so {robot} is as it was.")
    elif not dry_run:
        write_atomically(robot, text)
        out.print(f"Updated {robot}.")


app.command("test", epilog="Example: micromouse robot test --robot my.toml --sim wire")(run_tests)
app.command(epilog="Example: micromouse robot tune learned.json --robot my.toml")(tune)


@app.command(epilog="Example: micromouse robot stop --robot my.toml")
def stop(
    robot: options.RobotName,
    port: options.PortName = None,
    if_free: Annotated[
        bool, typer.Option("--if-free", help="Leave the robot alone if a program has it.")
    ] = False,
) -> None:
    """End the program that has the robot, if any, and cut the motors."""
    ended = stop_robot(with_port(load_robot(robot), port), end_others=not if_free)
    if ended:
        out.print(f"Ended process {ended}.")
    out.print("The motors have been cut.")


@app.command(epilog="Example: micromouse robot emulate practice --robot ukmarsbot")
def emulate(
    maze_name: options.MazeName = "practice",
    robot: options.RobotName = "ukmarsbot",
    seed: options.Seed = 0,
    uart: Annotated[bool, typer.Option("--uart", help="Opening the port does not reset the board.")] = False,
    seconds: Annotated[float, typer.Option(min=0, help="End after this long.")] = 3600,
) -> None:
    """Serve a virtual serial board in real time. Prints its port, for `--real --port`, then what happens."""
    if sys.platform != "linux":
        raise NeedsLinux("The emulator's pseudo-terminal")
    from micromouse.setup import rehearsal
    from simulator.wire import emulator as virtual  # importing gpiozero takes a while

    config = load_robot(robot)
    if board_wiring(config).port_on_host():
        config = with_port(config, "a pseudo-terminal")  # even if its file says Wi-Fi
    world = World(options.open_maze(maze_name, config=config), config, seed)
    emulator = virtual.Emulator(world, uart)
    out.print(emulator.port)

    def announce(event: str, when: float) -> None:
        out.print(f"{when:.3f} {event}: cell {world.cell}, {count(world.chassis.contacts, 'contact')}")

    with rehearsal.at_the_keyboard(emulator, world) as attend:
        emulator.serve(seconds, announce, attend)


app.command(epilog="Example: micromouse robot install --robot my.toml --dry-run")(install)


@contextmanager
def _rig_and_operator(
    config: RobotConfig,
    maze: Maze,
    *,
    sim: str | None,
    actual: str | None,
    seed: int,
    conditions: str | None = None,
) -> Iterator[tuple[Rig, Operator]]:
    """Open the real robot, with the person at the terminal; or with `sim`, a virtual pair in `maze`."""
    if sim:
        built = load_robot(actual) if actual else None
        errors = options.open_conditions(conditions).errors
        wire = sim == "wire"
        with Simulation(maze, config, seed=seed, conditions=errors, wire=wire, actual=built) as simulation:
            try:
                yield simulation.rig, VirtualOperator(simulation.world)
            finally:
                if simulation.contacts:
                    out.print(f"The simulated robot had {count(simulation.contacts, 'contact')} with walls.")
    elif actual or conditions:
        option = "--actual" if actual else "--conditions"
        raise typer.BadParameter("is for rehearsals: add --sim wire", param_hint=option)
    else:
        with open_rig(config) as rig:
            yield rig, ConsoleOperator()


def _show_live_values(rig: Rig, seconds: float) -> Values:
    """Show the inputs as they change, for so many seconds. Print and return their medians."""
    with Live(console=out, auto_refresh=False, transient=True) as live:

        def show(now: Values) -> None:
            live.update(Text(in_words(rig.config, now)), refresh=out.is_terminal)

        seen = sample(rig, seconds, show)
    out.print(in_words(rig.config, seen))
    return seen


def _report(findings: Iterable[Finding]) -> list[Finding]:
    """Print each finding as it comes, and return them all."""
    printed = []
    for finding in findings:
        if finding.cure:
            label, style = "FIX", "red"
        elif finding.checked:
            label, style = "ok", "green"
        else:
            label, style = "skip", "yellow"
        out.print(f"{label:<5}{finding.what} {finding.cure or ''}".rstrip(), style=style)
        printed.append(finding)
    return printed


def _measurable(config: RobotConfig) -> dict[str, float]:
    """Collect the numbers of the sections that calibration may change, by their keys in the robot file."""
    sections: dict[str, object] = {
        "wheels": config.wheels,
        "motors": config.motors,
        "driving": config.driving,
    }
    if config.gyro:
        sections["gyro"] = config.gyro
    if config.target:
        sections["target"] = config.target
    for name, sensor in config.sensors.named().items():
        sections[f"sensors.{name}"] = sensor
    numbers = {}
    for name, section in sections.items():
        for key, value in vars(section).items():
            if isinstance(value, float | bool):
                numbers[f"{name}.{key}"] = value
    return numbers


def _shown(value: float) -> str:
    """Write a number, or true or false, as a robot file does."""
    return str(value).lower() if isinstance(value, bool) else f"{value:g}"


def _changes(before: dict[str, float], after: dict[str, float]) -> dict[str, float]:
    """Round the values that have changed to four figures, and return those that still differ."""
    changes = {}
    for key, value in after.items():
        rounded = value if isinstance(value, bool) else float(f"{value:.4g}")
        if value != before.get(key) and rounded != before.get(key):
            changes[key] = rounded
    return changes
