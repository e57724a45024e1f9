"""`micromouse robot install`: a service that runs the robot at every boot."""

import getpass
import os
import sys
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

import typer

from controller.rules import NAMED
from controller.wallmap import WallMap, load_map
from hal import RobotConfig, RobotFileError, load_robot
from hal.config import load as robotfile
from hal.connection import with_port
from hal.errors import NeedsLinux
from hal.model.map_text import MapError, unseal
from micromouse.cli import options, recording
from micromouse.cli.race_options import RaceOptions, RunOptions, flag, with_option_groups
from micromouse.files import write_atomically
from micromouse.run.mapfile import read_map_text
from micromouse.terminal import Status, err, out

_Hidden = Annotated[str | None, typer.Option(hidden=True)]


@dataclass(frozen=True)
class _SimulationOptions:
    """What only a simulated run has. These are taken so that the refusal can say why."""

    sim: _Hidden = None
    seed: _Hidden = None
    actual: _Hidden = None
    conditions: _Hidden = None


@with_option_groups
def install(
    robot: Annotated[Path, typer.Option(metavar="FILE", help="The robot file.")],
    user: Annotated[str | None, typer.Option(help="Whom to run as. By default you, also under sudo.")] = None,
    folder: Annotated[Path, typer.Option(help="Where to write the unit.")] = Path("/etc/systemd/system"),
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the unit instead.")] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Write the unit though this computer could not run it yet.")
    ] = False,
    is_a_race: Annotated[bool, typer.Option("--race", help="Run the race, rather than find.")] = False,
    real: Annotated[bool, typer.Option("--real", hidden=True)] = False,  # the service always has these two
    wait: Annotated[bool, typer.Option("--wait", hidden=True)] = False,
    *,
    race: RaceOptions,
    run: RunOptions,
    simulation: _SimulationOptions,
) -> None:
    """Write a systemd unit that waits for the robot's button, runs, and waits again.

    With --race, it takes the options of a real race, and keeps a map even without --map. A unit whose
    command could not run is refused.
    """
    if sys.platform != "linux":
        raise NeedsLinux("The boot service")
    from micromouse.setup import preflight, systemd

    options.refuse(_given(simulation), "is for simulations, and the service drives the real robot")
    race, run = _anywhere(race, run)
    config = with_port(load_robot(robot), run.port)
    if not config.button:
        raise RobotFileError(f"{robot} has no [button], so the robot would drive off at every boot.")
    recording.check_options(run.log, run.html, run.watch_at)
    if is_a_race:
        _check_race(config, robot, race, run)
        map_file = race.map or systemd.STATE_FOLDER / "map.json"
        _mention_an_unfit_map(map_file, race.empty_map(None, config, run))
        race = replace(race, map=map_file)
    else:
        options.refuse(_given(race), "needs --race")
        options.check_findable(config, str(robot), run.goal)

    user = user or _default_user()
    if not preflight.is_ordinary_user(user, must_exist=not dry_run):
        raise typer.BadParameter(f"{user!r} is not an ordinary user of this computer", param_hint="--user")
    file = robot if robot.is_file() else robotfile.SHIPPED[str(robot)]
    if not preflight.can_act_as(user):
        err.print(f"What {user} may read was not checked: that takes sudo, and an account.", style="yellow")
    written = [path for path in (race.map, run.log, run.html) if path and path.parent != systemd.STATE_FOLDER]
    _report(preflight.obstacles(config, file, user, race.rules, written), strict=not (dry_run or force))

    command = ["race" if is_a_race else "find", *_words(race), *_words(run)]
    text = systemd.unit_text(command, file, user, run.port)
    if dry_run:
        out.print(text, end="")
        return
    unit = folder / "micromouse.service"
    write_atomically(unit, text)
    out.print(f"Wrote {unit}. Start it, now and at every boot, with:")
    out.print("    sudo systemctl daemon-reload && sudo systemctl enable --now micromouse")


def _given(group: object) -> dict[str, object]:
    """Collect the options of a group that have been given, by their names on the command line."""
    values = {flag(name): value for name, value in vars(group).items()}
    return {option: value for option, value in values.items() if value is not None and value is not False}


def _words(group: object) -> list[str]:
    """Write a group's options again, as the words of a command."""
    words = []
    for option, given in _given(group).items():
        for value in given if isinstance(given, list) else [given]:
            words += [option] if value is True else [option, str(value)]
    return words


def _anywhere(race: RaceOptions, run: RunOptions) -> tuple[RaceOptions, RunOptions]:
    """Make the options mean the same in the service's folder, and write each cell and size plainly."""
    race = replace(
        race,
        size="{}x{}".format(*options.pair(race.size, "--size")) if race.size else None,
        rules=str(Path(race.rules).absolute()) if race.rules and race.rules not in NAMED else race.rules,
        map=race.map and race.map.absolute(),
    )
    run = replace(
        run,
        port=str(Path(run.port).absolute()) if run.port and "://" not in run.port else run.port,
        start="{},{}".format(*options.pair(run.start, "--start")) if run.start else None,
        goal=[f"{x},{y}" for x, y in sorted(options.goal_cells(run.goal) or ())],
        log=run.log and run.log.absolute(),
        html=run.html and run.html.absolute(),
    )
    return race, run


def _check_race(config: RobotConfig, robot: Path, race: RaceOptions, run: RunOptions) -> None:
    """Refuse a race that has unfit rules, nowhere to go, or a file of another kind for its map."""
    race.limits()
    walls = race.empty_map(None, config, run)
    if walls.start in walls.goals:
        raise RobotFileError(f"{robot}: the race would start in its goal; see [race], --goal and --start")
    race.check_map_path(run)
    try:
        if race.map and race.map.exists():
            unseal(read_map_text(race.map))
    except MapError as error:
        raise MapError(f"{race.map}: {error}. Name another map file, or remove this one.") from None


def _mention_an_unfit_map(path: Path, walls: WallMap) -> None:
    """Warn of a saved map that the service will not start with, such as that of a smaller practice maze."""
    try:
        with suppress(OSError):  # there is none yet, or only the service may read it
            load_map(read_map_text(path), walls)
    except MapError as error:
        advice = "The robot will not start until you hold its button for 12 s, which clears the map."
        err.print(f"Warning: {path}: {error}. {advice}", style="yellow")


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
