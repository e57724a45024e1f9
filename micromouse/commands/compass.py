"""`micromouse compass`"""

from typing import Annotated

import typer

import controller
from micromouse import draw
from micromouse.commands import options
from micromouse.files import write_atomically
from micromouse.terminal import Status, count, out, print_json
from micromouse.view.svg import maze_svg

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
    enough = route is not None and (
        budget is None or (route.needed == budget if exact else route.needed <= budget)
    )
    if svg:
        routes = {f"{count(route.needed, 'use')} of the compass": route.cells} if route else {}
        write_atomically(svg, maze_svg(maze, routes, route.uses if route else ()))
    if json:
        print_json({"needed": route and route.needed, "enough": enough, "uses": route and route.uses})
    elif route is None:
        draw.draw(maze, {}, "")
        out.print("There is no way out.", style="bold")
    else:
        marks = {**draw.route_marks(route.cells), **dict.fromkeys(route.uses, ("*", "bold yellow"))}
        draw.draw(maze, marks, "^>v< the route   * compass used")
        out.print(f"The best route needs {count(route.needed, 'use')} of the compass.", style="bold")
        if budget is not None:
            question = f"Exactly {budget} needed?" if exact else f"Is {budget} enough?"
            out.print(question, "Yes." if enough else "No.")
    raise typer.Exit(Status.YES if enough else Status.NO)
