"""Hold the maze reader and the compass against a folder's expected.csv."""

import csv
import sys
from pathlib import Path

from controller import compass
from simulator import load_maze

folder = Path(sys.argv[1])
with (folder / "expected.csv").open() as file:
    rows = list(csv.DictReader(file))
wrong = []
for row in rows:
    maze = load_maze(folder / row["file"])
    route = compass(maze)
    found = [
        row["file"],
        maze.width,
        maze.height,
        maze.inner_walls(),
        maze.shortest_moves(),
        route and route.needed,
    ]
    if ["" if value is None else str(value) for value in found] != list(row.values()):
        wrong.append(f"expected {list(row.values())}, found {found}")
print(f"{len(rows) - len(wrong)} of {len(rows)} mazes are as expected")
sys.exit("\n".join(wrong) or None)
