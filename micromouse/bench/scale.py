"""Time and memory on very large mazes, file reading included."""

import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from controller import compass, find
from micromouse.bench.pool import workers
from simulator import GridMouse, generate_maze, load_maze
from simulator.formats import drawing

SIDES = (500, 1000)


def measure(sides: tuple[int, ...] = SIDES) -> list[dict[str, object]]:
    """Each job has a process of its own, so that the peak memory is that job's."""
    with (
        tempfile.TemporaryDirectory() as folder,
        workers(tasks_each=1) as pool,
    ):
        files = pool.starmap(_write, [(Path(folder), side) for side in sides], chunksize=1)
        return pool.starmap(
            _time, [(job, file) for job in ("find", "compass") for file in files], chunksize=1
        )


def _write(folder: Path, side: int) -> Path:
    path = folder / f"{side}.txt"
    path.write_text(drawing.write(generate_maze(side, side, loops=0.05)))
    return path


def _time(job: str, path: Path) -> dict[str, object]:
    import resource  # not on Windows

    began = time.perf_counter()
    maze = replace(load_maze(path), goals=frozenset())  # with no goal, every cell must be tried
    find(GridMouse(maze)) if job == "find" else compass(maze)
    seconds = time.perf_counter() - began
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {"job": job, "side": maze.width, "seconds": seconds, "megabytes": peak / 1e6}
