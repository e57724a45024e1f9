"""A maze to scale, with routes, as SVG."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape

from hal.model.grid import Cell, Direction
from simulator import Maze

Points = Sequence[tuple[float, float]]
"""In cells."""

_WALL = 'fill="none" stroke="#343a40" stroke-width=".067" stroke-linecap="square"'
_LINE = 'fill="none" stroke-linejoin="round" stroke-linecap="round"'
_FONT = 'font-family="sans-serif" font-size="16"'
_COLOURS = ("#e8590c", "#1971c2")


def maze_svg(maze: Maze, routes: Mapping[str, Points], spots: Iterable[Cell] = ()) -> str:
    """The routes' names make the legend."""
    top, text = maze.height - 1, max(maze.width, 8) / 36
    walls = [f"M-.5 -.5h{maze.width}v{maze.height}h-{maze.width}z"]
    for x, y in maze.cells():
        walls += [f"M{x - 0.5} {top - y - 0.5}h1"] * (y < top and Direction.UP not in maze.exits((x, y)))
        walls += [f"M{x + 0.5} {top - y - 0.5}v1"] * (
            x < maze.width - 1 and Direction.RIGHT not in maze.exits((x, y))
        )
    width, height = max(maze.width, 8 * bool(routes)) + 1, maze.height + 1 + 1.5 * text * len(routes)
    parts = [f'<rect x="-1" y="-1" width="{width}" height="{height:g}" fill="#fbfaf7"/>']
    solid = [cell for cell in maze.cells() if not maze.exits(cell)]
    for cells, colour in ((solid, "#868e96"), (sorted(maze.goals), "#ffe8a3"), ([maze.start], "#c3efd0")):
        parts += (
            f'<rect x="{x - 0.5}" y="{top - y - 0.5}" width="1" height="1" fill="{colour}"/>'
            for x, y in cells
        )
    parts.append(f'<path d="{"".join(walls)}" {_WALL}/>')
    for index, (name, points) in reversed(list(enumerate(routes.items()))):
        line, colour = " ".join(f"{x:.2f},{top - y:.2f}" for x, y in points), _COLOURS[index]
        parts.append(
            f'<polyline points="{line}" stroke="{colour}" stroke-width="{0.12 - 0.06 * index}" {_LINE}/>'
        )
        place = f"translate(-.5 {maze.height - 0.3 + text * (1 + 1.5 * index):.2f}) scale({text / 16:.4f})"
        parts.append(f'<text transform="{place}" {_FONT} fill="{colour}">{escape(name)}</text>')
    parts += (f'<circle cx="{x}" cy="{top - y}" r=".22" fill="{_COLOURS[1]}"/>' for x, y in spots)
    frame = f'viewBox="-1 -1 {width} {height:g}" width="{min(40 * width, 900)}"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>', *parts, "</svg>\n"])
