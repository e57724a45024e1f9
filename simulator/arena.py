"""A maze in mm: what a beam meets, and what a body touches. Cell (0, 0) has its centre at the origin."""

import math

from hal.beam import Site, echoes, is_post, sites_around
from hal.config import Body, MazeSection
from hal.grid import Cell, Direction
from simulator.maze import Maze

Box = tuple[float, float, float, float]
"""The centre's x and y, and half the size each way."""


class Arena:
    def __init__(self, maze: Maze, size: MazeSection) -> None:
        self.maze, self.size = maze, size
        self._solid: dict[Site, bool] = {}
        self._boxes: dict[Cell, list[Box]] = {}

    def cell_at(self, x: float, y: float) -> Cell:
        return round(x / self.size.cell), round(y / self.size.cell)

    def is_solid(self, site: Site) -> bool:
        if site not in self._solid:
            self._solid[site] = self._has_post(site) if is_post(site) else self._has_wall(site)
        return self._solid[site]

    def nearest(
        self, x: float, y: float, angle: float, spread: float, reach: float
    ) -> tuple[float, float] | None:
        """The distance to the nearest surface within a cone, and the cosine of the ray's incidence."""
        for distance, site, _, _, _, incidence, _ in echoes(self.size, x, y, angle, spread, reach):
            if self.is_solid(site):
                return distance, incidence
        return None

    def clearance(self, body: Body, x: float, y: float, heading: float) -> float:
        """No more than the gap between the body and all walls and posts; negative if they overlap."""
        cos, sin = math.cos(heading), math.sin(heading)
        length, width, shift = (body.front + body.rear) / 2, body.width / 2, (body.front - body.rear) / 2
        cell = self.cell_at(x, y)
        x, y = x + shift * cos, y + shift * sin
        c, s = abs(cos), abs(sin)
        span_x, span_y = c * length + s * width, s * length + c * width
        least = self.size.cell / 4
        for box_x, box_y, half_x, half_y in self._near(cell):
            dx, dy = box_x - x, box_y - y
            if (gap_x := abs(dx) - half_x - span_x) < least and (gap_y := abs(dy) - half_y - span_y) < least:
                gap_ahead = abs(dx * cos + dy * sin) - length - c * half_x - s * half_y
                gap_aside = abs(dy * cos - dx * sin) - width - s * half_x - c * half_y
                least = min(least, max(gap_x, gap_y, gap_ahead, gap_aside))
        return least

    def _near(self, cell: Cell) -> list[Box]:
        """The walls and posts round a cell, and the walls that lead away from those posts."""
        if cell not in self._boxes:
            half, skin = self.size.cell / 2, self.size.wall / 2
            posts = [(2 * cell[0] + i, 2 * cell[1] + j) for i in (-1, 1) for j in (-1, 1)]
            sites = {*posts, *(wall for post in posts for wall in sites_around(post))}
            self._boxes[cell] = [
                (i * half, j * half, skin if i % 2 else half - skin, skin if j % 2 else half - skin)
                for i, j in sites
                if self.is_solid((i, j))
            ]
        return self._boxes[cell]

    def _has_wall(self, site: Site) -> bool:
        cell, side = (site[0] // 2, site[1] // 2), Direction.RIGHT if site[0] % 2 else Direction.UP
        if cell in self.maze:
            return side not in self.maze.exits(cell)
        return side.beyond(cell) in self.maze

    def _has_post(self, site: Site) -> bool:
        cells = [(site[0] // 2 + i, site[1] // 2 + j) for i in (0, 1) for j in (0, 1)]
        if any(map(self.is_solid, sites_around(site))):
            return True
        return cells[0] in self.maze and not self.maze.goals.issuperset(cells)
