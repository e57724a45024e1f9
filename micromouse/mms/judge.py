"""Judging an mms algorithm in one maze or in a folder: on the bare maze, in simulation or on the robot."""

import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from hal import Cell, Robot, RobotFault, system
from hal.errors import ButtonStop
from hal.model.grid import middle
from micromouse.mms.conversation import Conversation
from micromouse.mms.game import Game
from micromouse.mms.terrain import MazeTerrain, RecordedTerrain, RobotTerrain
from micromouse.mms.umpire import Algorithm, Umpire
from micromouse.run.environment import SimulatedEnvironment
from micromouse.run.pool import Case, run_all
from micromouse.run.setting import Level, Setting
from micromouse.terminal import Status, err
from simulator import Maze, Simulation

Result = dict[str, Any]
"""The outcome of one game, as `--json` prints it. docs/mms.md lists the keys."""


@contextmanager
def _exiting_on_signals() -> Iterator[None]:
    """Turn SIGTERM and SIGHUP into a worker's orderly exit, which ends the algorithm's processes too."""
    with ExitStack() as stack:
        for number in (signal.SIGTERM, system.HANG_UP):
            before = signal.signal(number, lambda *_: sys.exit(Status.INTERRUPTED))
            stack.callback(signal.signal, number, before)
        yield


def as_in_mms(maze: Maze, name: str, start: Cell | None, goals: frozenset[Cell] | None) -> Maze:
    """Give a maze mms's start and goal, unless the user has named others. Warn if its file marks others."""
    played = replace(maze, start=start or (0, 0), goals=goals or middle(maze.width, maze.height))
    if played != maze:
        err.print(
            f"As in mms, the marks of {name} do not count: the start is {played.start} and the goal is "
            f"{'as given' if goals else 'the middle'}. --start and --goal move them.",
            style="yellow",
        )
    return played


def play(algorithm: Algorithm, setting: Setting, name: str, alone: bool = True) -> Result:
    """Run the algorithm in the maze of this name. If it runs `alone`, its stderr is shown as it comes."""

    def warn(text: str) -> None:
        err.print(text if alone else f"{name}: {text}", style="yellow")

    result: Result = {"maze": name, "ending": "robot fault", "stderr": "", "fault": None, "contacts": None}
    game = None
    try:
        with _open_game(setting, result) as game:
            conversation = Conversation(Umpire(game, algorithm, warn), show_stderr=alone)
            result["ending"] = conversation.run(algorithm.command)
            result["stderr"] = conversation.end_of_stderr.decode(errors="replace")
    except RobotFault as fault:
        if not game or isinstance(fault, ButtonStop):
            raise
        result["fault"] = str(fault)
    assert game
    if game.reset_pressed:
        warn("Warning: Reset was pressed, but the algorithm never answered with ackReset.")
    stats = game.score.stats()
    result.update(reached_goal=game.score.solved, crashes=game.crashes, score=stats["score"], stats=stats)
    return result


def play_all(algorithm: Algorithm, setting: Setting, cases: list[Case]) -> list[Result]:
    """Run the algorithm in each of these mazes, on all cores."""
    return run_all(partial(_play_case, algorithm, setting), cases, "mazes")


@_exiting_on_signals()
def _play_case(algorithm: Algorithm, setting: Setting, case: Case) -> Result:
    return play(algorithm, replace(setting, maze=case.maze, seed=case.seed), str(case.path), alone=False)


@contextmanager
def _open_game(setting: Setting, result: Result) -> Iterator[Game]:
    """Set up a game on the terrain that the setting names. A simulation adds its truth to `result`."""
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
            seen = SimulatedEnvironment(truth).observe()
            result.update(contacts=seen.contacts, robot_seconds=round(seen.robot_seconds, 3), cell=seen.cell)
    elif setting.journal:
        yield game_on(RecordedTerrain(maze, setting.config.agility, setting.journal))
    else:
        yield game_on(MazeTerrain(maze))


def _put_back(truth: Simulation) -> Robot:
    truth.put_back()
    return truth.rig.robot()
