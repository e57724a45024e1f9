"""Time and memory on very large mazes, file reading included."""

import tempfile
import time
from dataclasses import replace
from pathlib import Path

from controller import compass, find
from hal.system import peak_memory
from micromouse.bench.harness import Report
from micromouse.run.pool import workers
from simulator import GridMouse, generate_maze, load_maze
from simulator.mazes.formats import drawing

SIDES = (500, 1000)  # cells
_LOOPS = 0.05  # a judgement: the share of spare walls taken out, so that there is more than one way


def measure(report: Report, sides: tuple[int, ...] = SIDES) -> None:
    """Time `find` and `compass` on a square maze of each size.

    Each job has a process of its own, so that the peak memory is that job's.
    """
    with tempfile.TemporaryDirectory() as folder, workers(2 * len(sides), tasks_each=1) as pool:
        files = pool.starmap(_write, [(Path(folder), side) for side in sides], chunksize=1)
        jobs = [(job, file) for job in ("find", "compass") for file in files]
        report.figures["large"] = pool.starmap(_time, jobs, chunksize=1)
    for row in report.figures["large"]:
        label = f"{row['job']}, {row['side']} x {row['side']}"
        report.add_line(label, f"{row['seconds']:.1f} s, {row['megabytes']:.0f} MB")


def _write(folder: Path, side: int) -> Path:
    """Generate a maze of `side` cells each way, and save it in `folder`."""
    path = folder / f"{side}.txt"
    path.write_text(drawing.write(generate_maze(side, side, loops=_LOOPS)))
    return path


def _time(job: str, path: Path) -> dict[str, object]:
    """Load a maze and run `job`, "find" or "compass". Return the time and this process's peak memory."""
    began = time.perf_counter()
    maze = replace(load_maze(path), goals=frozenset())  # with no goal, every cell must be tried
    if job == "find":
        find(GridMouse(maze))
    else:
        compass(maze)
    seconds = time.perf_counter() - began
    return {"job": job, "side": maze.width, "seconds": seconds, "megabytes": peak_memory() / 1e6}
