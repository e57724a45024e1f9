"""The options of a race that a real robot can have. `race` and `robot install` both take them from here."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from controller import WallMap
from controller.rules import NAMED, Rules
from hal import RobotConfig
from micromouse.cli import options, recording
from micromouse.run.paces import LISTED, check_pace
from micromouse.run.rulesfile import MOST_RUNS, RUNS, limited, load_rules
from micromouse.terminal import err
from simulator import Maze, MazeError


def _checked_pace(pace: float | None) -> float | None:
    try:
        if pace is not None:
            check_pace(pace)
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None
    return pace


RulesName = Annotated[
    str | None,
    typer.Option(
        "--rules",
        metavar=f"{'|'.join(NAMED)}|FILE",
        help="Keep to a contest's limits, and race for its score. By default the fastest run counts.",
    ),
]


@dataclass(frozen=True)
class RunOptions:
    """The options that a race shares with `find`."""

    port: options.PortName = None
    start: options.Start = None
    goal: options.Goals = None
    log: recording.Log = None
    no_log: recording.NoLog = False
    html: options.Html = None
    watch: recording.Watch = False
    watch_at: recording.WatchAt = None
    json: options.Json = False


@dataclass(frozen=True)
class RaceOptions:
    """The options that only a race has."""

    size: Annotated[str | None, typer.Option(metavar="WxH", help="The size of a real maze.")] = None
    rules: RulesName = None
    time_limit: Annotated[
        float | None,
        options.seconds(f"For all of it. By default {Rules.time_limit:g}, or what the rules allow.", least=1),
    ] = None
    runs: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=MOST_RUNS,
            metavar="N",
            help=f"The most speed runs. By default {RUNS}, or what the rules allow.",
        ),
    ] = None
    pace: Annotated[
        float | None,
        typer.Option(
            metavar="SHARE", callback=_checked_pace, help=f"Of the usual speeds: {LISTED}. By default 1."
        ),
    ] = None
    map: Annotated[
        Path | None,
        typer.Option(
            "--map", metavar="FILE", dir_okay=False, help="Keep the learned map here, and resume from it."
        ),
    ] = None

    def limits(self) -> tuple[Rules, int]:
        """Give the race's rules and its most speed runs. Warn of an option that asks for too much."""
        stated = None if self.rules is None else load_rules(self.rules)
        rules, runs = limited(stated, self.time_limit, self.runs)
        if self.time_limit and self.time_limit > rules.time_limit:
            err.print(
                f"The rules allow only {rules.time_limit:g} s, whatever --time-limit says.", style="yellow"
            )
        if self.runs and self.runs >= rules.runs:
            err.print(
                f"The rules allow only {rules.runs:g} runs, and the search is one of them.", style="yellow"
            )
        return rules, runs

    def check_map_path(self, run: RunOptions) -> None:
        """Refuse a map that the log or the page would be written over."""
        if self.map and self.map.resolve() in [path.resolve() for path in (run.log, run.html) if path]:
            raise typer.BadParameter("the map needs a file of its own", param_hint="--map")

    def empty_map(self, maze: Maze | None, config: RobotConfig, run: RunOptions) -> WallMap:
        """Make the map that the race begins with."""
        from micromouse.run.racing import empty_map  # it loads NumPy, which `robot stop` must not wait for

        size = options.pair(self.size, "--size") if self.size else None
        try:
            return empty_map(maze, config, size, options.start_cell(run.start), options.goal_cells(run.goal))
        except MazeError:
            raise
        except ValueError as error:
            raise MazeError(f"{error}; see [race], --size, --goal and --start") from None


def flag(field: str) -> str:
    """Give the option that a field of these dataclasses stands for."""
    return f"--{field.replace('_', '-')}"


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command take a dataclass of options as one parameter. Typer sees an option for each field."""
    own = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: each.annotation for name, each in own.items() if is_dataclass(each.annotation)
    }
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}

    @wraps(command)
    def gather(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{field: values.pop(field) for field in members[name]})
        command(**values)

    spread = [each for name in own for each in members.get(name, {name: own[name]}).values()]
    signature = inspect.Signature([each.replace(kind=each.KEYWORD_ONLY) for each in spread])
    vars(gather)["__signature__"] = signature
    gather.__annotations__ = {each.name: each.annotation for each in spread}
    return gather
