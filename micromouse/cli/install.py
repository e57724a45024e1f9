"""`micromouse robot install`: a service that runs the robot at every boot."""

import getpass
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from hal import RobotConfig, RobotFileError, load_robot
from hal.config import load as robotfile
from hal.errors import NeedsLinux
from micromouse.cli import options
from micromouse.files import write_atomically
from micromouse.terminal import Status, err, out


def install(
    robot: Annotated[Path, typer.Option(metavar="FILE", help="The robot file.")],
    user: Annotated[str | None, typer.Option(help="Whom to run as. By default you, also under sudo.")] = None,
    folder: Annotated[Path, typer.Option(help="Where to write the unit.")] = Path("/etc/systemd/system"),
    race: Annotated[bool, typer.Option("--race", help="Run the race, rather than find.")] = False,
    start: options.Start = None,
    goal: options.Goals = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the unit instead.")] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Write the unit though this computer could not run it yet.")
    ] = False,
) -> None:
    """Write a systemd unit that waits for the robot's button, runs, and waits again.

    A unit whose command could not run is refused.
    """
    if sys.platform != "linux":
        raise NeedsLinux("The boot service")
    from micromouse.setup import preflight, systemd

    config = load_robot(robot)
    if not config.button:
        raise RobotFileError(f"{robot} has no [button], so the robot would drive off at every boot.")
    if race:
        _check_race(config, robot, start, goal)
    else:
        options.check_findable(config, str(robot), goal)
    command = " ".join(["race" if race else "find", *_cell_options(start, goal)])
    user = user or _default_user()
    if not preflight.is_ordinary_user(user, must_exist=not dry_run):
        raise typer.BadParameter(f"{user!r} is not an ordinary user of this computer", param_hint="--user")
    file = robot if robot.is_file() else robotfile.SHIPPED[str(robot)]
    if not preflight.can_act_as(user):
        err.print(f"What {user} may read was not checked: that takes sudo, and an account.", style="yellow")
    _report(preflight.obstacles(config, file, user), strict=not (dry_run or force))

    text = systemd.unit_text(command, file, user)
    if dry_run:
        out.print(text, end="")
        return
    unit = folder / "micromouse.service"
    write_atomically(unit, text)
    out.print(f"Wrote {unit}. Start it, now and at every boot, with:")
    out.print("    sudo systemctl daemon-reload && sudo systemctl enable --now micromouse")


def _cell_options(start: str | None, goals: list[str] | None) -> list[str]:
    """Write --start and each --goal anew from their numbers, so that no other text reaches the unit."""
    cells = [("--start", options.pair(start, "--start"))] if start else []
    cells += [("--goal", goal) for goal in sorted(options.goal_cells(goals) or ())]
    return [f"{option} {x},{y}" for option, (x, y) in cells]


def _check_race(config: RobotConfig, robot: Path, start: str | None, goals: list[str] | None) -> None:
    """Refuse a race whose start or goal lies outside its maze, or that has nowhere to go."""
    from micromouse.run.racing import empty_map  # it loads NumPy, which `robot stop` must not wait for

    try:
        walls = empty_map(None, config, None, options.start_cell(start), options.goal_cells(goals))
    except ValueError as error:
        raise RobotFileError(f"{robot}: {error}; see [race], --goal and --start") from None
    if walls.start in walls.goals:
        raise RobotFileError(f"{robot}: the race would start in its goal; see [race], --goal and --start")


def _report(obstacles: list[str], strict: bool) -> None:
    """Say what would keep the service from starting on this computer. If `strict`, that ends the command."""
    label, style = ("Error", "red") if strict else ("Warning", "yellow")
    for obstacle in obstacles:
        err.print(f"{label}: {obstacle}", style=style)
    if obstacles and strict:
        err.print("The service could not start, so no unit is written. --force writes it all the same.")
        raise typer.Exit(Status.BAD_INPUT)


def _default_user() -> str:
    """Name whoever gave the command, also under sudo. For root itself it is "pi"."""
    you = os.environ.get("SUDO_USER") or getpass.getuser()
    return "pi" if you == "root" else you
