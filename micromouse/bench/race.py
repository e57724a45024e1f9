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
from hal import Direction, RobotConfig
from hal.config.sections import LARGEST_RACE
from hal.text import decode
from micromouse.bench.pool import Case, run_all
from micromouse.racing import RunResult, run_race
from micromouse.runs import Level, NamedConditions, Setting
from simulator import GridMouse, Maze, MazeError, generate_maze

_TIME_LIMIT, _RUNS = 600.0, 5


class _Stopwatch(GridMouse):
    """Notes the processor time between each move and the next: the explorer's decisions."""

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
    case: Case
    solvable: bool
    cells: dict[str, int] = field(default_factory=dict)
    decisions: dict[str, list[float]] = field(default_factory=dict)
    planning: float = 0.0
    best: RunResult | None = None
    runs: list[RunResult] = field(default_factory=list)
    contacts: int = 0
    mistake: str | None = None
    problem: str | None = None


def _try(config: RobotConfig, conditions: NamedConditions, level: Level, case: Case) -> RaceTrial:
    maze, agility = case.maze, config.agility
    trial = RaceTrial(case, maze.shortest_moves() is not None)
    whole, began = WallMap.of(maze), time.thread_time()
    fastest = plan(whole, agility)
    trial.planning = time.thread_time() - began

    for aim, limits in (("shortest", None), ("fastest", agility)):
        mouse = _Stopwatch(maze, trial.decisions.setdefault(aim, []))
        learned, route = explore(mouse, maze.width, maze.height, maze.goals, maze.start, agility=limits)
        trial.cells[aim] = mouse.moves
        if limits and fastest:
            proven = bool((known := plan(learned, agility)) and known.seconds < fastest.seconds + 1e-6)
        else:
            proven = (len(route) - 1 if route else None) == maze.shortest_moves()
        if not proven or mouse.cell != maze.start:
            trial.problem = f"explore did not come home with the {aim} route"

    if level is not Level.GRID:
        walls = WallMap(maze.width, maze.height, maze.goals, maze.start)
        setting = Setting(config, maze, level, case.seed, conditions=conditions)
        result = run_race(setting, walls, _TIME_LIMIT, _RUNS)
        trial.best, trial.contacts = result.best, result.contacts or 0
        trial.runs, trial.mistake = result.runs, result.mistake
        if trial.best and trial.best.ended > _TIME_LIMIT:
            trial.best = None
        if trial.mistake:
            trial.problem = f"wrong answer: {trial.mistake}"
        elif bool(trial.best) != trial.solvable:
            trial.problem = str(result.fault or "no clean speed run inside the time limit")
    return trial


def measure(
    cases: list[Case],
    robot: str,
    config: RobotConfig,
    level: Level,
    conditions: NamedConditions,
    peers: Path | None,
) -> dict[str, object]:
    others = _read_peers(peers) if peers else {}
    raceable = [c for c in cases if c.maze.goals and max(c.maze.width, c.maze.height) <= LARGEST_RACE]
    if not raceable:
        raise MazeError(f"no maze here has a goal and at most {LARGEST_RACE} cells each way")
    trials = run_all(partial(_try, config, conditions, level), raceable, level)
    solvable = [trial for trial in trials if trial.solvable]
    figures: dict[str, object] = {
        "mazes": len(trials),
        "solvable": len(solvable),
        "failures": [
            {
                "maze": str(t.case.path),
                "problem": t.problem,
                "command": t.case.command("race", robot, level, conditions.name),
            }
            for t in trials
            if t.problem
        ],
        "planning_seconds": max(_plan_large(config), *(t.planning for t in trials)),
    }
    for aim in ("shortest", "fastest"):
        decisions = sorted(
            d for t in trials if max(t.case.maze.width, t.case.maze.height) <= 16 for d in t.decisions[aim]
        )
        figures[f"cells_{aim}"] = _mean([trial.cells[aim] for trial in solvable])
        figures[f"decision_ms_{aim}"] = 1000 * decisions[int(0.99 * len(decisions))] if decisions else None
    figures["peers"] = {
        peer: {"mazes": len(totals), "cells": _mean(totals)}
        for peer, by_maze in others.items()
        if (
            totals := [by_maze[key] for t in solvable if (key := t.case.path.resolve().parts[-2:]) in by_maze]
        )
    }
    if level is not Level.GRID:
        best = [trial.best for trial in solvable if trial.best]
        figures |= {
            "clean": len(best),
            "speed_runs": sum(len(trial.runs) for trial in trials),
            "clean_speed_runs": sum(run.clean for trial in trials for run in trial.runs),
            "wrong_answers": sum(bool(trial.mistake) for trial in trials),
            "without_contact": sum(not trial.contacts for trial in solvable),
            "best_seconds": _mean([run.seconds or 0 for run in best]),
            "driven_over_planned": _mean(
                [run.seconds / run.planned_seconds for run in best if run.seconds and run.planned_seconds]
            ),
        }
    return figures


def _mean(values: list[float] | list[int]) -> float | None:
    return statistics.fmean(values) if values else None


def _plan_large(config: RobotConfig) -> float:
    """The longest of three 32 x 32 mazes, from narrow to nearly open, with the goal in the far corner."""
    times = []
    for loops in (0.05, 0.4, 0.8):
        walls = WallMap.of(generate_maze(32, 32, loops=loops))
        walls.goals, began = frozenset([(31, 31)]), time.thread_time()
        plan(walls, config.agility)
        times.append(time.thread_time() - began)
    return max(times)


def _read_peers(path: Path) -> dict[str, dict[tuple[str, ...], float]]:
    """For each peer, the cells until home in each maze, by its folder and name."""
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
