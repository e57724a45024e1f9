"""How little `explore` needs, and how fast the race is run, in a folder of mazes."""

import csv
import io
import statistics
import time
from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from controller import WallMap, explore, plan
from controller.planning.corridor_search import CorridorSearch
from controller.planning.planner import Planner
from hal import Direction, RobotConfig
from hal.config.sections import LARGEST_RACE
from hal.model.route import Agility
from hal.text import decode
from micromouse.run.pool import Case, run_all
from micromouse.run.racing import RUNS, TIME_LIMIT, RunResult, empty_map, run_race
from micromouse.run.setting import Level, NamedConditions, Setting
from simulator import GridMouse, Maze, MazeError, generate_maze

_AIMS = "shortest", "fastest"
_CLASSIC_SIDE = 16  # cells; decisions are timed in mazes up to this size


class _Stopwatch(GridMouse):
    """A mouse that notes the processor time between each move and the next: the explorer's decisions."""

    def __init__(self, maze: Maze, decisions: list[float]) -> None:
        super().__init__(maze)
        self._decisions, self._since = decisions, time.thread_time()

    def move(self, direction: Direction | str) -> bool:
        self._decisions.append(time.thread_time() - self._since)
        moved = super().move(direction)
        self._since = time.thread_time()
        return moved


@dataclass
class RaceTrial:
    """What one maze has shown. Dictionaries are by the aim of the exploration."""

    case: Case
    solvable: bool
    cells: dict[str, int] = field(default_factory=dict)
    decisions: dict[str, list[float]] = field(default_factory=dict)
    planning: float = 0.0
    loss: float = 0.0
    """The share by which the plan in what was explored is slower than that in the whole maze."""
    home_seconds: float = 0.0
    best: RunResult | None = None
    runs: list[RunResult] = field(default_factory=list)
    contacts: int = 0
    mistake: str | None = None
    problem: str | None = None


def _try(config: RobotConfig, conditions: NamedConditions, level: Level, case: Case) -> RaceTrial:
    trial = RaceTrial(case, solvable=case.maze.shortest_moves() is not None)
    _explore(trial, config)
    if level is not Level.GRID:
        _race(trial, Setting(config, case.maze, level, case.seed, conditions=conditions))
    return trial


def _explore(trial: RaceTrial, config: RobotConfig) -> None:
    """Explore on the grid for each aim, and hold the route against that of the whole maze."""
    maze, agility = trial.case.maze, config.agility
    whole = WallMap.of(maze)
    began = time.thread_time()
    fastest = plan(whole, agility)
    trial.planning = time.thread_time() - began

    for aim in _AIMS:
        mouse = _Stopwatch(maze, trial.decisions.setdefault(aim, []))
        racing = agility if aim == "fastest" else None
        learned, route = explore(mouse, maze.width, maze.height, maze.goals, maze.start, agility=racing)
        trial.cells[aim] = mouse.moves
        if racing and fastest:
            known = plan(learned, agility)
            proven = _least_cost(learned, agility) < _least_cost(whole, agility) + 1e-6
            if known and fastest.seconds:
                trial.loss = known.seconds / fastest.seconds - 1
        else:
            proven = (len(route) - 1 if route else None) == maze.shortest_moves()
        if not proven or mouse.cell != maze.start:
            trial.problem = f"explore did not come home with the {aim} route"


def _least_cost(walls: WallMap, agility: Agility) -> float:
    """Find the cost of the best known corridor, by the table that an explorer proves with."""
    search = CorridorSearch(walls, walls.start, walls.goals, Planner(agility).costs)
    search.run()
    return 0.0 if walls.start in walls.goals else search.seconds


def _race(trial: RaceTrial, setting: Setting) -> None:
    """Hold a whole race. A best run counts only if it has ended in time."""
    result = run_race(setting.venue(), empty_map(setting.maze, setting.config), TIME_LIMIT, RUNS)
    trial.runs, trial.mistake = result.runs, result.mistake
    trial.home_seconds = result.explore_seconds
    trial.contacts = result.contacts or 0
    if result.best and result.best.ended <= TIME_LIMIT:
        trial.best = result.best
    if trial.mistake:
        trial.problem = f"wrong answer: {trial.mistake}"
    elif bool(trial.best) != trial.solvable:
        trial.problem = str(result.fault or "no clean speed run inside the time limit")


def measure(
    cases: list[Case],
    robot: str,
    config: RobotConfig,
    level: Level,
    conditions: NamedConditions,
    peers: Path | None,
) -> dict[str, object]:
    """Explore and race in each maze. Returns the figures as JSON has them."""
    others = _read_peers(peers) if peers else {}
    raceable = [case for case in cases if case.maze.goals and _side(case.maze) <= LARGEST_RACE]
    if not raceable:
        raise MazeError(f"no maze here has a goal and at most {LARGEST_RACE} cells each way")
    trials = run_all(partial(_try, config, conditions, level), raceable, level)
    solvable = [trial for trial in trials if trial.solvable]
    figures: dict[str, object] = {
        "mazes": len(trials),
        "solvable": len(solvable),
        "failures": [
            {
                "maze": str(trial.case.path),
                "problem": trial.problem,
                "command": trial.case.command("race", robot, level, conditions.name),
            }
            for trial in trials
            if trial.problem
        ],
        "planning_seconds": max(_plan_large(config), *(trial.planning for trial in trials)),
    }
    for aim in _AIMS:
        figures[f"cells_{aim}"] = _mean([trial.cells[aim] for trial in solvable])
        figures[f"decision_ms_{aim}"] = _slow_decision_ms(trials, aim)
    losses = [trial.loss for trial in solvable]
    figures |= {"explored_loss": _mean(losses), "worst_explored_loss": max(losses, default=None)}
    figures["peers"] = _peer_figures(others, solvable)
    if level is not Level.GRID:
        figures |= _driven_figures(trials, solvable)
    return figures


def _side(maze: Maze) -> int:
    return max(maze.width, maze.height)


def _slow_decision_ms(trials: list[RaceTrial], aim: str) -> float | None:
    """Find the 99th percentile of the explorer's time for a decision."""
    timed = [trial for trial in trials if _side(trial.case.maze) <= _CLASSIC_SIDE]
    decisions = sorted(seconds for trial in timed for seconds in trial.decisions[aim])
    return 1000 * decisions[int(0.99 * len(decisions))] if decisions else None


def _peer_figures(
    peers: dict[str, dict[tuple[str, ...], float]], trials: list[RaceTrial]
) -> dict[str, object]:
    """Average each peer's cells over those of these mazes that it has explored."""
    names = [trial.case.path.resolve().parts[-2:] for trial in trials]
    figures: dict[str, object] = {}
    for peer, by_maze in peers.items():
        totals = [by_maze[name] for name in names if name in by_maze]
        if totals:
            figures[peer] = {"mazes": len(totals), "cells": _mean(totals)}
    return figures


def _driven_figures(trials: list[RaceTrial], solvable: list[RaceTrial]) -> dict[str, object]:
    best = [trial.best for trial in solvable if trial.best]
    return {
        "clean": len(best),
        "home_seconds": _mean([trial.home_seconds for trial in solvable]),
        "speed_runs": sum(len(trial.runs) for trial in trials),
        "clean_speed_runs": sum(run.clean for trial in trials for run in trial.runs),
        "wrong_answers": sum(bool(trial.mistake) for trial in trials),
        "without_contact": sum(not trial.contacts for trial in solvable),
        "best_seconds": _mean([run.seconds or 0 for run in best]),
        "best_by_maze": {trial.case.path.name: trial.best.seconds for trial in solvable if trial.best},
        "driven_over_planned": _mean(
            [run.seconds / run.planned_seconds for run in best if run.seconds and run.planned_seconds]
        ),
    }


def _mean(values: list[float] | list[int]) -> float | None:
    return statistics.fmean(values) if values else None


def _plan_large(config: RobotConfig) -> float:
    """Time the longest plan in three 32 x 32 mazes, from narrow to nearly open, from corner to corner."""
    times = []
    for loops in (0.05, 0.4, 0.8):
        walls = WallMap.of(generate_maze(32, 32, loops=loops))
        walls.goals = frozenset([(31, 31)])
        began = time.thread_time()
        plan(walls, config.agility)
        times.append(time.thread_time() - began)
    return max(times)


def _read_peers(path: Path) -> dict[str, dict[tuple[str, ...], float]]:
    """Read, for each peer, the cells until home in each maze, by its folder and name."""
    peers: dict[str, dict[tuple[str, ...], float]] = defaultdict(dict)
    rows = csv.DictReader(io.StringIO(decode(path.read_bytes()), newline=""))
    try:
        for row in rows:
            if any(row.values()):
                peers[row["peer"]][Path(row["maze"]).parts[-2:]] = float(row["total"])
    except (KeyError, TypeError, ValueError, csv.Error):
        raise MazeError(
            f"{path}: line {rows.line_num}: expected the columns maze, peer and total (a number), split by "
            "commas"
        ) from None
    return peers
