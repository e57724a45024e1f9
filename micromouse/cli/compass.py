"""`micromouse compass`: how often the way out of a maze needs a compass."""

from typing import Annotated, NamedTuple

import typer

import controller
from controller import CompassRoute
from micromouse.cli import options
from micromouse.files import write_atomically
from micromouse.terminal import Status, count, err, out, print_json
from micromouse.view import draw
from micromouse.view.svg import Ink, maze_svg
from simulator import Maze
from simulator.mazes.mazefile import load_readings

app = typer.Typer()


class _CompassAnswer(NamedTuple):
    """The best way out of one maze, and the question that was asked of it."""

    maze: Maze
    route: CompassRoute | None
    budget: int | None
    exact: bool

    @property
    def enough(self) -> bool:
        """Whether there is a way out within the budget, or with `exact`, one that needs just that."""
        if self.route is None:
            return False
        if self.budget is None:
            return True
        return self.route.needed == self.budget if self.exact else self.route.needed <= self.budget

    def as_json(self) -> dict[str, object]:
        route = self.route
        needed, uses = (route.needed, route.uses) if route else (None, None)
        return {"needed": needed, "enough": self.enough, "uses": uses}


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
    """Count the uses of a compass on the best way out: one in each cell with more than one way on.

    Each case of the puzzle's input is held against its own budget, unless --budget is given.
    """
    readings = load_readings(maze_name, options.start_cell(start), options.goal_cells(goal))
    answers = []
    for maze, _, own_budget in readings:
        allowed = own_budget if budget is None else budget
        if exact and allowed is None:
            raise typer.BadParameter("needs --budget K", param_hint="--exact")
        answers.append(_CompassAnswer(maze, controller.compass(maze), allowed, exact))
    first, enough = answers[0], all(answer.enough for answer in answers)
    options.mention_goal(maze_name, first.maze)
    if svg:
        write_atomically(svg, _picture(first.maze, first.route))
        if len(answers) > 1:
            err.print(f"{svg} shows the first of {len(answers):,} cases.", style="yellow")
    if json:
        cases = [answer.as_json() | {"budget": answer.budget} for answer in answers]
        is_puzzle = readings[0].budget is not None
        print_json(first.as_json() | {"enough": enough} | ({"cases": cases} if is_puzzle else {}))
    else:
        for number, answer in enumerate(answers, start=1):
            if len(answers) > 1:
                out.print(f"Case {number} of {len(answers)}", style="bold")
            _describe(answer)
    raise typer.Exit(Status.YES if enough else Status.NO)


def _picture(maze: Maze, route: CompassRoute | None) -> str:
    """Draw the maze as SVG, with the route and a dot for each use of the compass."""
    if route is None:
        return maze_svg(maze)
    return maze_svg(
        maze, [Ink(f"{count(route.needed, 'use')} of the compass", [route.cells])], spots=route.uses
    )


def _describe(answer: _CompassAnswer) -> None:
    """Print the route, its uses of the compass, and whether the budget does."""
    maze, route, budget, exact = answer
    if route is None:
        draw.draw(maze, {}, "")
        out.print("There is no way out.", style="bold")
        return
    marks = {**draw.route_marks(route.cells), **dict.fromkeys(route.uses, ("*", "bold yellow"))}
    draw.draw(maze, marks, "^>v< the route   * compass used")
    out.print(f"The best route needs {count(route.needed, 'use')} of the compass.", style="bold")
    if budget is not None:
        question = f"Exactly {budget} needed?" if exact else f"Is {budget} enough?"
        out.print(question, "Yes." if answer.enough else "No.")
