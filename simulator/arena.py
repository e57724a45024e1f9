"""A maze in mm: what a beam meets, and what a body touches. Cell (0, 0) has its centre at the origin."""

from hal.estimation.sensor_models import echoes
from hal.model.body import Body, Box, MazeSection
from hal.model.grid import Cell, Direction, Site, is_post, sites_around
from simulator.maze import Maze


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
        return body.gap(x, y, heading, self._near(self.cell_at(x, y)), self.size.cell / 4)

    def _near(self, cell: Cell) -> list[Box]:
        """The walls and posts round a cell, and the walls that lead away from those posts."""
        if cell not in self._boxes:
            posts = [(2 * cell[0] + i, 2 * cell[1] + j) for i in (-1, 1) for j in (-1, 1)]
            sites = {*posts, *(wall for post in posts for wall in sites_around(post))}
            self._boxes[cell] = [self.size.box(site) for site in sites if self.is_solid(site)]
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
