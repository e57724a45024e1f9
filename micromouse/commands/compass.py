"""`micromouse compass`: how often the way out of a maze needs a compass."""

from typing import Annotated

import typer

import controller
from controller import CompassRoute
from micromouse import draw
from micromouse.commands import options
from micromouse.files import write_atomically
from micromouse.terminal import Status, count, out, print_json
from micromouse.view.svg import maze_svg
from simulator import Maze

app = typer.Typer()


@app.command(epilog="Example: micromouse compass contest --budget 12")
def compass(
    maze_name: options.MazeName,
    budget: Annotated[
        int | None, typer.Option(min=0, metavar="K", help="Ask whether K uses are enough.")
    ] = None,
    exact: Annotated[bool, typer.Option("--exact", help="Ask whether exactly K are needed.")] = False,
    start: options.Start = None,
    goal: options.Goals = None,
    svg: options.Svg = None,
    json: options.Json = False,
) -> None:
    """Count the uses of a compass on the best way out: one in each cell with more than one way on."""
    if exact and budget is None:
        raise typer.BadParameter("needs --budget K", param_hint="--exact")
    maze = options.open_maze(maze_name, start, goal)
    route = controller.compass(maze)
    enough = _is_enough(route, budget, exact)
    if svg:
        write_atomically(svg, _picture(maze, route))
    if json:
        needed = route.needed if route else None
        uses = route.uses if route else None
        print_json({"needed": needed, "enough": enough, "uses": uses})
    elif route is None:
        draw.draw(maze, {}, "")
        out.print("There is no way out.", style="bold")
    else:
        _print_route(maze, route)
        if budget is not None:
            question = f"Exactly {budget} needed?" if exact else f"Is {budget} enough?"
            out.print(question, "Yes." if enough else "No.")
    raise typer.Exit(Status.YES if enough else Status.NO)


def _is_enough(route: CompassRoute | None, budget: int | None, exact: bool) -> bool:
    """Tell whether there is a way out within the budget, or with `exact`, one that needs just that."""
    if route is None:
        return False
    if budget is None:
        return True
    return route.needed == budget if exact else route.needed <= budget


def _picture(maze: Maze, route: CompassRoute | None) -> str:
    """Draw the maze as SVG, with the route and a dot for each use of the compass."""
    if route is None:
        return maze_svg(maze, {})
    return maze_svg(maze, {f"{count(route.needed, 'use')} of the compass": route.cells}, spots=route.uses)


def _print_route(maze: Maze, route: CompassRoute) -> None:
    marks = {**draw.route_marks(route.cells), **dict.fromkeys(route.uses, ("*", "bold yellow"))}
    draw.draw(maze, marks, "^>v< the route   * compass used")
    out.print(f"The best route needs {count(route.needed, 'use')} of the compass.", style="bold")
