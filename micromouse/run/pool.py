"""Running one job for each maze of a folder, on all cores."""

import multiprocessing
import os
import signal
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from multiprocessing.pool import IMapIterator, Pool
from pathlib import Path
from typing import TypeVar

from rich.progress import MofNCompleteColumn, Progress

from hal import Cell
from micromouse.run.setting import Setting
from micromouse.terminal import err
from simulator import Maze, MazeError, load_maze

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

_NOT_MAZES = {".md", ".py", ".pyc", ".toml"}
_POLL_SECONDS = 0.2
_SEEDS_EACH = 100_000  # each `--seed` has a block of this many, from which a maze's file name picks one


@dataclass(frozen=True)
class Case:
    """One maze of a benchmark, and the seed of its run."""

    path: Path
    maze: Maze
    seed: int

    @classmethod
    def of(cls, path: Path, maze: Maze, seed: int) -> "Case":
        """Derive a maze's seed from its file's name, so that it does not depend on the other files."""
        return cls(
            path, maze, seed * _SEEDS_EACH + zlib.crc32(path.name.encode(errors="replace")) % _SEEDS_EACH
        )

    def applied_to(self, setting: Setting) -> Setting:
        """Give a setting this maze and this seed."""
        return replace(setting, maze=self.maze, seed=self.seed)


def load_cases(
    folder: Path,
    seed: int,
    sample: int | None,
    start: Cell | None = None,
    goals: frozenset[Cell] | None = None,
) -> tuple[list[Case], dict[Path, str]]:
    """Load the mazes under `folder`, or an evenly spread `sample` of them, each with a seed of its own.

    Also return each other file, with why it is not a maze. `start` and `goals` override the marks of each.
    """
    cases = []
    skipped = {}
    for path in _candidates(folder):
        try:
            cases.append(Case.of(path, load_maze(path, start=start, goals=goals), seed))
        except MazeError as error:
            skipped[path] = str(error)
    if not cases:
        raise MazeError("\n".join([f"{folder}: holds no maze", *skipped.values()]))
    return spread(cases, sample or len(cases)), skipped


def spread(cases: list[Case], sample: int) -> list[Case]:
    """Pick so many cases, evenly spread; or all, if there are no more."""
    sample = min(sample, len(cases))
    return [cases[index * len(cases) // sample] for index in range(sample)]


def _candidates(folder: Path) -> Iterator[Path]:
    """Yield the files under `folder` that may be mazes, in order."""
    for path in sorted(folder.rglob("*")):
        hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        if path.is_file() and not hidden and path.suffix not in _NOT_MAZES:
            yield path


def run_all(
    job: Callable[[Job], Outcome], cases: Sequence[Job], title: str, alone: bool = False
) -> list[Outcome]:
    """Run `job` on each case, on all cores or `alone`, with a progress bar. The results keep their order."""
    results: list[Outcome] = []
    if not cases:
        return results
    report_every = max(len(cases) // 10, 10)  # where there is no terminal for a progress bar
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with (
        workers(1 if alone else len(cases)) as pool,
        Progress(*columns, console=err, transient=True, disable=not err.is_terminal) as progress,
    ):
        for result in progress.track(_as_they_come(pool.imap(job, cases)), len(cases), description=title):
            results.append(result)
            if not err.is_terminal and len(results) % report_every == 0:
                err.print(f"{title}: {len(results)}/{len(cases)}")
    return results


def _as_they_come(results: "IMapIterator[Outcome]") -> Iterator[Outcome]:
    """Yield a pool's results. The waits are short, since Ctrl-C does not end one on Windows."""
    while True:
        try:
            yield results.next(_POLL_SECONDS)
        except multiprocessing.TimeoutError:
            continue
        except StopIteration:
            return


def workers(jobs: int, tasks_each: int | None = None) -> Pool:
    """Start a process for each core, but no more than there are `jobs` at a time.

    They ignore Ctrl-C, which the parent handles. Each is replaced after `tasks_each` tasks, if that is given.
    """
    processes = min(jobs, os.cpu_count() or 1)
    deaf = signal.SIGINT, signal.SIG_IGN
    handler = signal.signal(*deaf)  # inherited where that can be, so that it holds while they start
    try:
        return multiprocessing.get_context("spawn").Pool(processes, signal.signal, deaf, tasks_each)
    finally:
        signal.signal(signal.SIGINT, handler)
