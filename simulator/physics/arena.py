"""A maze as it was built, in true mm: what a ray meets, what a body touches, and where the cards lie.

Cell (0, 0) has its centre at the origin. Walls and posts are made only when something comes near them.
"""

import math
from bisect import bisect
from functools import cache

from hal.model.body import MazeSection, Outline
from hal.model.grid import Cell, Direction, Site, is_post, sites_around
from simulator.conditions import IDEAL, Conditions, RandomStream
from simulator.mazes.maze import Maze
from simulator.physics.block import TINY, Block, Echo, outline

_TILE_MARGIN = 0.01  # mm, so that rounding leaves no block over the edge of its tile
_CONTEST_CELL = 180.0  # mm


class Arena:
    """The walls and posts of a maze as blocks on the floor, with the errors of its building."""

    def __init__(self, maze: Maze, size: MazeSection, conditions: Conditions = IDEAL, seed: int = 0) -> None:
        self.maze = maze
        self.size = size
        self.pitch = size.cell * (1 + RandomStream(seed, "pitch").error(conditions.pitch_spread))
        """The true mm from post to post."""
        light = RandomStream(seed, "brightness")
        self.brightness = light.uniform(*conditions.maze_brightness)
        """That of the usual wall, as a multiple of what the robot's file was made for."""
        self.floor_brightness = self.brightness * light.uniform(*conditions.floor_brightness)
        self._conditions = conditions
        self._seed = seed
        self._columns = self._tile_edges(maze.width)
        self._rows = self._tile_edges(maze.height)
        self.block = cache(self._block)
        """The wall or post at a site, or None."""
        self.blocks_round = cache(self._blocks_round)
        """The walls and posts round a cell, and the walls that lead away from those posts."""
        self._tiles = cache(self._blocks_in_tile)

    def cell_at(self, x: float, y: float) -> Cell:
        """Return the cell that holds a point given in mm."""
        return round(x / self.pitch), round(y / self.pitch)

    def is_solid(self, site: Site) -> bool:
        """Say whether a wall or a post stands at a site."""
        return self._has_post(site) if is_post(site) else self._has_wall(site)

    def cast(self, x: float, y: float, angle: float, sight: float) -> Echo | None:
        """Cast a ray from (x, y) at `angle` radians, and return its first echo within `sight` mm, or None.

        The floor is cut into tiles, one for each post, wall and cell, and the ray walks from tile to tile
        (grid traversal, after Amanatides and Woo).
        """
        columns, rows = self._columns, self._rows
        dx, dy = math.cos(angle) or TINY, math.sin(angle) or TINY
        column, row = bisect(columns, x) - 1, bisect(rows, y) - 1
        # The ray leaves a tile by its east edge (index + 1) or its west edge (index + 0); so too for north.
        east, column_step = (1, 1) if dx > 0 else (0, -1)
        north, row_step = (1, 1) if dy > 0 else (0, -1)
        to_column = (columns[column + east] - x) / dx  # mm along the ray
        to_row = (rows[row + north] - y) / dy
        while True:
            nearest = to_column if to_column < to_row else to_row  # where the ray leaves this tile
            blocks = self._tiles(column, row)
            if blocks:
                first = None
                for block in blocks:
                    echo = block.echo(x, y, dx, dy)
                    if echo and echo[0] <= nearest:
                        first = echo
                        nearest = echo[0]
                if first and nearest <= sight:
                    return first
            if nearest > sight:
                return None
            if to_column < to_row:
                column += column_step
                to_column = (columns[column + east] - x) / dx
            else:
                row += row_step
                to_row = (rows[row + north] - y) / dy

    def clearance(self, body: Outline, x: float, y: float, heading: float, but: Block | None = None) -> float:
        """Return a lower bound on the mm between the body and every wall and post `but` one.

        It is negative if they overlap. Only nearby blocks are tried, so it is a quarter of a cell at most.
        """
        shape = outline(body, x, y, heading)
        gaps = [shape.gap(block) for block in self.blocks_round(self.cell_at(x, y)) if block is not but]
        return min([self.pitch / 4, *gaps])

    def wall_behind(self, x: float, y: float, heading: float) -> Block | None:
        """Return the wall on the side of this cell that the heading points away from, if there is one."""
        column, row = self.cell_at(x, y)
        facing = round(heading / (math.pi / 2)) * math.pi / 2
        return self.block((2 * column - round(math.cos(facing)), 2 * row - round(math.sin(facing))))

    # Finding blocks

    def _tile_edges(self, cells: int) -> list[float]:
        """List the edges of the tiles along one axis, in mm.

        The strip along each line of posts is wide enough for any post's error.
        """
        half = self.size.wall / 2 + self._conditions.post_spread + _TILE_MARGIN
        edges = [-math.inf]
        for index in range(cells + 1):
            line = (index - 0.5) * self.pitch
            edges += [line - half, line + half]
        return [*edges, math.inf]

    def _blocks_in_tile(self, column: int, row: int) -> list[Block]:
        """List the blocks that may reach into a tile. The ends of walls reach into a post's."""
        site = column - 2, row - 2  # tile 0 is the outside, and tile 1 the outer wall
        if is_post(site):
            return self._blocks_at([site, *sites_around(site)])
        is_cell = site[0] % 2 == 0 and site[1] % 2 == 0
        return [] if is_cell else self._blocks_at([site])

    def _blocks_round(self, cell: Cell) -> list[Block]:
        posts = [(2 * cell[0] + i, 2 * cell[1] + j) for i in (-1, 1) for j in (-1, 1)]
        walls = {wall for post in posts for wall in sites_around(post)}
        return self._blocks_at([*posts, *walls])

    def _blocks_at(self, sites: list[Site]) -> list[Block]:
        blocks = [self.block(site) for site in sites]
        return [block for block in blocks if block]

    # Building blocks

    def _block(self, site: Site) -> Block | None:
        """Build the wall or post at a site, if there is one. Its errors depend only on the seed and site."""
        if not self.is_solid(site):
            return None
        rng = RandomStream(self._seed, f"site {site}")
        brightness = self.brightness * (1 + rng.error(self._conditions.brightness_spread))
        if is_post(site):
            return self._post(site, rng, brightness)
        odd = self._conditions.odd_walls
        (factor,) = rng.choices((0.5, 1.5, 1.0), weights=(odd, odd, 1 - 2 * odd))
        return self._wall(site, factor * brightness)

    def _post(self, site: Site, rng: RandomStream, brightness: float) -> Block:
        """Build a square post, a little off the grid."""
        x, y = (index * self.pitch / 2 + rng.error(self._conditions.post_spread) for index in site)
        half = self.size.wall / 2
        return Block(x, y, cos=1.0, sin=0.0, half_length=half, half_width=half, brightness=brightness)

    def _wall(self, site: Site, brightness: float) -> Block:
        """Build a wall that runs from one of its posts to the other, and stops short of each."""
        start, end = self._blocks_at([post for post in sites_around(site) if is_post(post)])
        dx, dy = end.x - start.x, end.y - start.y
        span = math.hypot(dx, dy)
        half_width = self.size.wall / 2
        half_length = span / 2 - half_width - self._conditions.post_gap
        x, y = start.x + dx / 2, start.y + dy / 2
        cos, sin = dx / span, dy / span
        return Block(x, y, cos, sin, half_length, half_width, brightness)

    def _has_wall(self, site: Site) -> bool:
        cell = site[0] // 2, site[1] // 2
        side = Direction.RIGHT if site[0] % 2 else Direction.UP
        if cell not in self.maze:  # it may be the outer wall on the left or at the bottom
            cell, side = side.beyond(cell), side.opposite
        return cell in self.maze and self.maze.has_wall(cell, side)

    def _has_post(self, site: Site) -> bool:
        """Say whether a post stands at a site. One with no wall is absent only inside the goal."""
        if any(self._has_wall(wall) for wall in sites_around(site)):
            return True
        cells = [(site[0] // 2 + i, site[1] // 2 + j) for i in (0, 1) for j in (0, 1)]
        return any(cell in self.maze for cell in cells) and not self.maze.goals.issuperset(cells)


class Cards:
    """The cheese: a square, pale card in each goal cell."""

    def __init__(self, arena: Arena, conditions: Conditions, seed: int) -> None:
        rng, cell = RandomStream(seed, "cards"), arena.size.cell
        self.size = rng.uniform(*(min(end, cell) for end in conditions.card_size))
        """The mm along a card's side."""
        spread = conditions.card_spread * min(cell / _CONTEST_CELL, 1)
        self.offset = rng.error(spread), rng.error(spread)
        """The mm from a cell's centre to the middle of its card."""
        self._arena = arena

    def cover(self, x: float, y: float) -> bool:
        """Say whether a card lies at this point."""
        x, y = x - self.offset[0], y - self.offset[1]
        cell = self._arena.cell_at(x, y)
        off_middle = max(abs(x - cell[0] * self._arena.pitch), abs(y - cell[1] * self._arena.pitch))
        return cell in self._arena.maze.goals and off_middle <= self.size / 2
