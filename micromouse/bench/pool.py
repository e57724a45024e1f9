"""Running one job for each maze of a folder, on all cores."""

import multiprocessing
import shlex
import signal
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from multiprocessing.pool import Pool
from pathlib import Path
from typing import TypeVar

from rich.progress import MofNCompleteColumn, Progress

from micromouse.terminal import err
from simulator import Maze, MazeError, load_maze

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

_NOT_MAZES = {".md", ".csv"}


@dataclass(frozen=True)
class Case:
    path: Path
    maze: Maze
    seed: int

    def command(self, name: str, robot: str, level: str, conditions: str) -> str:
        """The command line that repeats this case alone."""
        options = ["--robot", robot, "--sim", level, "--conditions", conditions, "--seed", str(self.seed)]
        return shlex.join(["micromouse", name, str(self.path), *options])


def load_cases(folder: Path, seed: int, sample: int | None) -> tuple[list[Case], list[str]]:
    """The mazes under `folder`, each with a seed of its own, and why any other file is not one."""
    cases, skipped = [], []
    for path in sorted(folder.rglob("*")):
        hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        if path.is_file() and not hidden and path.suffix not in _NOT_MAZES:
            try:
                name = path.name.encode(errors="replace")
                cases.append(Case(path, load_maze(path), seed * 100_000 + zlib.crc32(name) % 100_000))
            except MazeError as error:
                skipped.append(str(error))
    if not cases:
        raise MazeError("\n".join([f"{folder}: holds no maze", *skipped]))
    if sample and sample < len(cases):
        cases = [cases[index * len(cases) // sample] for index in range(sample)]
    return cases, skipped


def run_all(job: Callable[[Job], Outcome], cases: Sequence[Job], title: str) -> list[Outcome]:
    results: list[Outcome] = []
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with (
        workers() as pool,
        Progress(*columns, console=err, transient=True, disable=not err.is_terminal) as progress,
    ):
        for result in progress.track(pool.imap(job, cases), len(cases), description=title):
            results.append(result)
            if not err.is_terminal and len(results) % max(len(cases) // 10, 10) == 0:
                err.print(f"{title}: {len(results)}/{len(cases)}")
    return results


def workers(tasks_each: int | None = None) -> Pool:
    """One process for each core. They are born deaf to Ctrl-C, and leave it to the parent."""
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        return multiprocessing.get_context("spawn").Pool(maxtasksperchild=tasks_each)
    finally:
        signal.signal(signal.SIGINT, handler)
