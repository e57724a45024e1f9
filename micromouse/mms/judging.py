"""An mms algorithm's game in one maze: on the bare maze, in simulation or on the real robot."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from hal import Robot, RobotFault
from hal.errors import ButtonStop
from micromouse.mms.game import Game
from micromouse.mms.judge import judge
from micromouse.mms.recording import RecordedTerrain
from micromouse.mms.terrain import MazeTerrain, RobotTerrain
from micromouse.mms.umpire import Bounds, Press
from micromouse.run.setting import Level, Setting
from micromouse.terminal import err
from simulator import Simulation


@dataclass(frozen=True)
class Algorithm:
    """A program to be judged, and the terms."""

    command: Sequence[str]
    bounds: Bounds
    presses: Sequence[Press]


def play(algorithm: Algorithm, setting: Setting, name: str, alone: bool) -> dict[str, Any]:
    """Run the algorithm in the maze of this name, and give its result as JSON has it.

    If it runs `alone`, its stderr is shown as it comes.
    """

    def warn(text: str) -> None:
        err.print(text if alone else f"{name}: {text}", style="yellow")

    result: dict[str, Any] = {
        "maze": name,
        "ending": "robot fault",
        "stderr": "",
        "fault": None,
        "contacts": None,
    }
    game = None
    try:
        with _game(setting, result) as game:
            show = sys.stderr.write if alone else None
            ending = judge(game, algorithm.command, algorithm.bounds, algorithm.presses, warn, show)
            result["ending"], result["stderr"] = ending
    except RobotFault as fault:
        if not game or isinstance(fault, ButtonStop):
            raise
        result["fault"] = str(fault)
    assert game
    if game.reset_pressed:
        warn("Warning: Reset was pressed, but the algorithm never answered with ackReset.")
    stats = game.score.stats()
    return result | {
        "reached_goal": game.score.solved,
        "crashes": game.crashes,
        "score": stats["score"],
        "stats": stats,
    }


@contextmanager
def _game(setting: Setting, result: dict[str, Any]) -> Iterator[Game]:
    """Set up a game. With a simulated robot, `result` is told the truth when the block ends."""
    maze, race = setting.maze, setting.config.race
    if not maze:
        with setting.connection().rig() as rig:
            terrain = RobotTerrain(rig.robot(), race.width, race.height, None)
            yield Game(race.width, race.height, terrain, setting.real_start, setting.real_goals)
        return
    game_on = partial(Game, maze.width, maze.height, start=maze.start, goals=maze.goals)
    if setting.level is not Level.GRID:
        truth = setting.simulation()
        try:
            with truth:
                yield game_on(RobotTerrain(truth.robot, maze.width, maze.height, partial(_put_back, truth)))
        finally:
            result |= {
                "contacts": truth.contacts,
                "robot_seconds": round(truth.seconds, 3),
                "cell": truth.cell,
            }
    elif setting.journal:
        yield game_on(RecordedTerrain(maze, setting.config.agility, setting.journal))
    else:
        yield game_on(MazeTerrain(maze))


def _put_back(truth: Simulation) -> Robot:
    truth.put_back()
    return truth.rig.robot()
