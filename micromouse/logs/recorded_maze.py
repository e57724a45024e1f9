"""A log as a maze: the map that the robot has recorded. What only a simulator knows is not read."""

import math
import warnings
from dataclasses import replace
from pathlib import Path

from hal.journal.records import AnswerRecord, CallRecord, StepRecord, WallRecord
from hal.model.grid import Cell, Site, as_cell
from hal.text import parse_toml
from micromouse.files import LOG
from micromouse.logs.reader import LogError, LogReader
from simulator.mazes.formats.saved_map import maze_of_sides
from simulator.mazes.maze import Maze, MazeWarning


def is_log(path: Path) -> bool:
    """Say whether this file is a log, by its name or by how it begins."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return ".jsonl" in path.suffixes or file.read(len(LOG.beginning)) == LOG.beginning


def load_recorded_maze(
    path: Path, start: Cell | None = None, goals: frozenset[Cell] | None = None, pitch: float | None = None
) -> Maze:
    """Load a log's map. `start` and `goals` override its own, and `pitch` is the mm of a cell in its use."""
    log = LogReader(path)
    with log.blamed():
        own_pitch = float(parse_toml(log.header.robot_file)["maze"]["cell"])
        maze, notes = _read_map(log, own_pitch)
    maze = replace(maze, start=start or maze.start, goals=goals or maze.goals)
    if log.gap:
        notes.append(f"the log is incomplete: {log.gap}")
    if pitch and not math.isclose(pitch, own_pitch):
        notes.append(f"its cells were {own_pitch:g} mm, but are built at the robot file's {pitch:g} mm")
    for note in notes:
        warnings.warn(f"{path}: {note}", MazeWarning, stacklevel=2)
    if maze.shortest_moves() is None:
        raise LogError(
            f"{path}: the robot saw no way from its start, {maze.start}, to a goal. Use the log of a run "
            "that reached one, or give --goal X,Y to `race`, `find`, `plan` or `maze`."
        )
    return maze


def _read_map(log: LogReader, pitch: float) -> tuple[Maze, list[str]]:
    """Read the verdict on each side, and the goal. Returns the maze and its warnings."""
    x0, y0 = log.header.start
    sides: dict[Site, bool] = {}
    place, cheese, at_speed = (0.0, 0.0), set(), False
    for record in log.records:
        match record:
            case WallRecord(site, wall):
                i, j = as_cell(site, "site")
                site = i + 2 * x0, j + 2 * y0
                if not (at_speed and site in sides):  # a robot that is about to crash misjudges walls
                    sides[site] = wall
            case CallRecord("move" | "follow" as name):
                at_speed = name == "follow"
            case StepRecord(pose=pose):
                place = pose.x, pose.y
            case AnswerRecord("hasCheese", True):
                cheese.add((x0 + round(place[0] / pitch), y0 + round(place[1] / pitch)))
    goals = cheese or set(log.header.goals)
    if log.header.size and not cheese:
        (left, bottom), (width, height) = (0, 0), log.header.size
    else:  # a search knows no size, so its maze is the box round the cells that it has seen into
        beside = [((i + k) // 2, (j + k) // 2) for (i, j), wall in sides.items() if not wall for k in (0, 1)]
        xs, ys = zip((x0, y0), *goals, *beside, strict=True)
        left, bottom, width, height = min(xs), min(ys), max(xs) - min(xs) + 1, max(ys) - min(ys) + 1
    sides = {(i - 2 * left, j - 2 * bottom): wall for (i, j), wall in sides.items()}
    moved_goals = frozenset((x - left, y - bottom) for x, y in goals)
    reading = maze_of_sides(width, height, sides, (x0 - left, y0 - bottom), moved_goals)
    return reading.maze, list(reading.warnings)
