"""`micromouse robot`: from parts to a first run."""

import getpass
import os
import re
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

import typer
from rich.live import Live
from rich.text import Text

from hal import RobotConfig, RobotFileError, load_robot
from hal.config import load as robotfile
from hal.connection import open_rig, stop_robot, with_port
from hal.rig import Rig
from hal.setup import calibrate as calibration
from hal.setup import doctor as checks
from hal.setup.finding import Finding
from hal.setup.hostcheck import check_host
from hal.setup.operator import Operator
from micromouse.commands import options
from micromouse.files import write_atomically
from micromouse.operator import ConsoleOperator, confirm
from micromouse.setting import Level
from micromouse.systemd import unit_text
from micromouse.terminal import Status, count, err, out
from simulator import Maze, Simulation
from simulator.generate import corridor, hall
from simulator.operator import VirtualOperator
from simulator.world import World

app = typer.Typer(
    help="Set up, check and deploy a real robot.",
    epilog="Example: micromouse robot doctor --robot my.toml",
    no_args_is_help=True,
)

Rehearse = Annotated[
    Literal["wire", "physics"] | None,
    typer.Option("--sim", help="Rehearse on a virtual board, with a virtual operator."),
]

_LIVE_ORDER = ("left", "front", "right", "target", "button", "battery")
_FAR = 1000  # mm; a longer range does not fit its three digits


@app.command(epilog="Example: micromouse robot init my.toml --robot ukmarsbot")
def init(
    file: Annotated[Path, typer.Argument(help="The robot file to write.")] = Path("robot.toml"),
    robot: Annotated[
        str, typer.Option("--robot", "--from", metavar="NAME", help=f"One of {', '.join(robotfile.SHIPPED)}.")
    ] = options.DEFAULT_ROBOT,
    force: options.Force = False,
) -> None:
    """Write a commented robot file, starting from one that ships."""
    options.check_free(file, force)
    text = robotfile.read_robot_file(robot)
    write_atomically(file, robotfile.edited(text, robot, {"name": file.stem}))
    out.print(f"Wrote {file}. Edit it to match your robot, then run `micromouse robot doctor` with it.")


@app.command(epilog="Example: micromouse robot doctor --robot my.toml")
def doctor(
    robot: options.RobotName = options.DEFAULT_ROBOT,
    port: options.PortName = None,
    sim: Rehearse = None,
    actual: options.Actual = None,
    seed: options.Seed = 0,
    seconds: Annotated[float, typer.Option(min=0.5, max=3600, help="How long to show live values.")] = 3,
) -> None:
    """Check the host, the sensors and, after asking, each wheel. Exits 1 if anything needs a fix."""
    config = with_port(load_robot(robot), port)
    problems = 0 if sim else _report(check_host(config))
    if not problems:
        with _rig(config, hall(3, 3), sim=sim, actual=actual, seed=seed) as (rig, operator):
            problems = _check_robot(rig, operator, seconds)
    out.print(
        f"{count(problems, 'thing')} to fix." if problems else "All that was checked is well.", style="bold"
    )
    raise typer.Exit(Status.NO if problems else Status.YES)


@app.command(epilog="Example: micromouse robot calibrate --robot my.toml")
def calibrate(
    robot: Annotated[Path, typer.Option(metavar="FILE", help="The robot file to update.")],
    port: options.PortName = None,
    sim: Rehearse = None,
    actual: options.Actual = None,
    seed: options.Seed = 0,
    conditions: options.ConditionsName = None,
    cells: Annotated[int, typer.Option(min=2, max=6, help="The corridor's length.")] = calibration.CELLS,
    yes: Annotated[bool, typer.Option("--yes", help="The robot is in place: do not ask.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Measure, but leave the file alone.")] = False,
) -> None:
    """Measure wheels, motors and sensors in a short closed corridor, and update the robot file."""
    text = robotfile.read_robot_file(robot)
    config = with_port(robotfile.parse_robot(text, str(robot)), port)
    if not (robot.is_file() or dry_run):
        raise RobotFileError(
            f"{robot} ships with micromouse. Make your own file with `micromouse robot init`."
        )
    question = (
        f"Put the robot in an end cell of a closed corridor of {cells} cells, facing along it: in the "
        "centre, or with its tail against the rear wall. May it move?"
    )
    if not (sim or yes or confirm(question)):
        raise typer.Exit(Status.NO)
    with _rig(config, corridor(cells), sim=sim, actual=actual, seed=seed, conditions=conditions) as (rig, _):
        measured = calibration.calibrate(rig.board, config, rig.clock, cells=cells, say=out.print)
    before = _measurable(config)
    changes = _changes(before, _measurable(measured))
    for key, value in changes.items():
        old = f"{before[key]:g}" if key in before else "unset"
        out.print(f"{key:<30}{old:>10} -> {value:g}")
    text = robotfile.edited(text, f"{robot}, as measured", changes)
    if not dry_run:
        write_atomically(robot, text)
        out.print(f"Updated {robot}.")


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
    from simulator.wire.emulator import Emulator  # importing gpiozero takes a while

    world = World(options.open_maze(maze_name), load_robot(robot), seed)
    emulator = Emulator(world, uart)
    out.print(emulator.port)
    if sys.stdin.isatty() and os.tcgetpgrp(0) == os.getpgrp():  # a job in the background may not read
        err.print("Press Enter to press the robot's button.")
        threading.Thread(target=_on_enter, args=(emulator.press_button,), daemon=True).start()

    def announce(event: str, when: float) -> None:
        out.print(f"{when:.3f} {event}: cell {world.cell}, {count(world.chassis.contacts, 'contact')}")

    emulator.serve(seconds, announce)


@app.command(epilog="Example: micromouse robot install --robot my.toml --dry-run")
def install(
    robot: Annotated[Path, typer.Option(metavar="FILE", help="The robot file.")],
    user: Annotated[str | None, typer.Option(help="Whom to run as. By default you, also under sudo.")] = None,
    folder: Annotated[Path, typer.Option(help="Where to write the unit.")] = Path("/etc/systemd/system"),
    race: Annotated[bool, typer.Option("--race", help="Run the race, rather than find.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the unit instead.")] = False,
) -> None:
    """Write a systemd unit that waits for the robot's button, runs, and waits again."""
    if not load_robot(robot).button:
        raise RobotFileError(f"{robot} has no [button], so the robot would drive off at every boot.")
    user = user or _default_user()
    _check_user(user, must_exist=not dry_run)
    file = robot if robot.is_file() else robotfile.SHIPPED[str(robot)]
    text = unit_text("race" if race else "find", file, user)
    if dry_run:
        out.print(text, end="")
        return
    unit = folder / "micromouse.service"
    write_atomically(unit, text)
    out.print(f"Wrote {unit}. Start it, now and at every boot, with:")
    out.print("    sudo systemctl daemon-reload && sudo systemctl enable --now micromouse")


def _default_user() -> str:
    """Name whoever gave the command, also under sudo. For root itself it is "pi"."""
    you = os.environ.get("SUDO_USER") or getpass.getuser()
    return "pi" if you == "root" else you


def _check_user(user: str, must_exist: bool) -> None:
    """Refuse root, a name that is unsafe in a unit, and with `must_exist` one that has no account."""
    import pwd  # not on Windows

    uids = {account.pw_name: account.pw_uid for account in pwd.getpwall()}
    is_root = uids.get(user) == 0
    well_formed = re.fullmatch(r"[A-Za-z_][\w.-]*", user, re.ASCII)
    missing = must_exist and user not in uids
    if is_root or missing or not well_formed:
        raise typer.BadParameter(f"{user!r} is not an ordinary user of this computer", param_hint="--user")


def _on_enter(action: Callable[[], None]) -> None:
    """Call `action` whenever a line is typed, until standard input ends."""
    while os.read(0, 1000):
        action()


@contextmanager
def _rig(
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
        wire = sim == Level.WIRE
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


def _check_robot(rig: Rig, operator: Operator, seconds: float) -> int:
    """Show live values for `seconds`, then check each part. Return how many things need a fix."""
    with Live(console=out, auto_refresh=False, transient=True) as live:
        seen = checks.sample(rig, seconds, lambda now: live.update(_values(now), refresh=out.is_terminal))
    out.print(_values(seen))
    problems = _report(checks.check_inputs(rig, seen))
    problems += _report(checks.check_sensors(rig, operator))
    problems += _report(checks.check_switches(rig, operator))
    problems += _report(checks.check_wheels(rig, operator))
    return problems


def _report(findings: Iterable[Finding]) -> int:
    """Print each finding as it comes, and return how many need a fix."""
    problems = 0
    for what, cure, checked in findings:
        if cure:
            label, style = "FIX", "red"
            problems += 1
        elif checked:
            label, style = "ok", "green"
        else:
            label, style = "skip", "yellow"
        out.print(f"{label:<5}{what} {cure or ''}".rstrip(), style=style)
    return problems


def _values(values: dict[str, float]) -> Text:
    """Put the inputs' values on one line."""
    return Text("   ".join(f"{name} {_value(name, values[name])}" for name in _LIVE_ORDER if name in values))


def _value(name: str, value: float) -> str:
    """Write one input's value, with its unit."""
    if name in ("target", "button"):
        return "on" if value else "off"
    if name == "battery":
        return f"{value:.1f} V"
    return f"{value:3.0f} mm" if value < _FAR else "   far"


def _measurable(config: RobotConfig) -> dict[str, float]:
    """Collect the numbers of the sections that calibration may change, by their keys in the robot file."""
    sections: dict[str, object] = {
        "wheels": config.wheels,
        "motors": config.motors,
        "driving": config.driving,
    }
    if config.gyro:
        sections["gyro"] = config.gyro
    for name, sensor in config.sensors.named().items():
        sections[f"sensors.{name}"] = sensor
    numbers = {}
    for name, section in sections.items():
        for key, value in vars(section).items():
            if isinstance(value, float):
                numbers[f"{name}.{key}"] = value
    return numbers


def _changes(before: dict[str, float], after: dict[str, float]) -> dict[str, float]:
    """Round the values that have changed to four figures, and return those that still differ."""
    changes = {}
    for key, value in after.items():
        rounded = float(f"{value:.4g}")
        if value != before.get(key) and rounded != before.get(key):
            changes[key] = rounded
    return changes
