"""The commands that need a maze and no robot: `micromouse maze` and `micromouse compass`."""

import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

import controller
from controller import CompassRoute
from micromouse.cli import options
from micromouse.files import write_atomically
from micromouse.terminal import Status, count, err, out, print_json
from micromouse.view import draw
from micromouse.view.svg import Ink, maze_svg
from simulator import Maze, generate_maze
from simulator.mazes.mazefile import Format, load_readings, losses, write_maze
from simulator.mazes.rules import RuleReport, check_rules

app = typer.Typer(
    help="Show, check, convert and generate mazes.",
    epilog="Example: micromouse maze show contest",
    no_args_is_help=True,
)
compass_app = typer.Typer()

Destination = Annotated[
    Path | None, typer.Argument(metavar="[FILE]", dir_okay=False, help="Without it, standard output.")
]
To = Annotated[
    Format | None, typer.Option("--to", "--format", help="By default from FILE's ending, or else a drawing.")
]

_ENDINGS = {".num": Format.NUM, ".maze": Format.PLUS, ".map": Format.PLUS, ".bin": Format.BINARY}


@app.command(epilog="Example: micromouse maze show contest --goal 15,15")
def show(
    name: options.MazeName,
    start: options.Start = None,
    goal: options.Goals = None,
    svg: options.Svg = None,
    json: options.Json = False,
) -> None:
    """Draw a maze, with its size and its shortest route."""
    maze = options.open_maze(name, start, goal)
    moves = maze.shortest_moves()
    if svg:
        write_atomically(svg, maze_svg(maze))
    if json:
        print_json(
            {
                "width": maze.width,
                "height": maze.height,
                "start": maze.start,
                "goals": sorted(maze.goals),
                "default_goal": maze.default_goal,
                "gaps": sorted(maze.gaps),
                "inner_walls": maze.inner_walls(),
                "shortest_moves": moves,
            }
        )
    else:
        draw.draw(maze, {}, "")
        way = "no goal can be reached" if moves is None else f"the shortest route has {count(moves, 'move')}"
        out.print(f"{maze.width} x {maze.height} cells, {count(maze.inner_walls(), 'inner wall')}; {way}.")


@app.command(epilog="Example: micromouse maze check contest")
def check(
    name: options.MazeName,
    start: options.Start = None,
    goal: options.Goals = None,
    json: options.Json = False,
) -> None:
    """Report on the contest rules. Exits 1 if the maze breaks one."""
    report = check_rules(options.open_maze(name, start, goal))
    if json:
        print_json({"legal": report.legal, **asdict(report)})
    else:
        for kept, text in _rule_lines(report):
            out.print(f"{'ok' if kept else 'NO':<4}{text}", style="green" if kept else "red")
    raise typer.Exit(Status.YES if report.legal else Status.NO)


@app.command(epilog="Example: micromouse maze convert contest contest.num")
def convert(
    name: options.MazeName,
    file: Destination = None,
    to: To = None,
    start: options.Start = None,
    goal: options.Goals = None,
    force: options.Force = False,
) -> None:
    """Write a maze in another format, and say what that format cannot keep."""
    _write(options.open_maze(name, start, goal), file, to, force)


@app.command(epilog="Example: micromouse maze generate new.txt --size 16x16 --contest --seed 7")
def generate(
    file: Destination = None,
    size: Annotated[str, typer.Option(metavar="WxH", help="In cells.")] = "16x16",
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed gives the same maze.")] = 0,
    loops: Annotated[
        float, typer.Option(metavar="SHARE", help="Of the spare walls, how many to take out: 0 to 1.")
    ] = 0,
    contest: Annotated[bool, typer.Option("--contest", help="Keep the contest rules.")] = False,
    to: To = None,
    force: options.Force = False,
) -> None:
    """Make a random maze, with its start at the bottom left and its goal in the middle."""
    width, height = options.pair(size, "--size")
    _write(generate_maze(width, height, seed=seed, loops=loops, contest=contest), file, to, force)


def _rule_lines(report: RuleReport) -> Iterator[tuple[bool, str]]:
    """Yield for each contest rule whether the maze keeps it, and a sentence that says how."""
    outer_wall = f"has {count(report.gaps, 'gap')}; the rules allow none" if report.gaps else "is whole"
    yield not report.gaps, f"The outer wall {outer_wall}."

    walls, entrances = report.start_walls, report.goal_entrances
    yield walls == 3, f"The start is walled on {count(walls, 'side')}; the rule is 3."
    yield entrances == 1, f"The goal has {count(entrances, 'entrance')}; the rule is 1."

    posts = report.bare_posts
    if posts:
        yield (
            False,
            f"No wall touches {count(len(posts), 'post')}, such as that at the top right of {posts[0]}.",
        )
    else:
        yield True, "A wall touches every post outside the goal."

    yield report.solvable, f"The goal {'can' if report.solvable else 'cannot'} be reached."

    if report.wall_following:
        yield False, f"Following the {' or '.join(report.wall_following)} wall finds the goal."
    else:
        yield True, "Following a wall does not find the goal."

    yield True, f"{count(report.unreachable_cells, 'cell')} cannot be reached; the rules allow that."


def _write(maze: Maze, file: Path | None, to: Format | None, force: bool) -> None:
    """Write a maze to a file or to standard output, and warn of what the format cannot keep."""
    ending = file.suffix.lower() if file else ""
    if ending == ".maz" and not to:
        raise typer.BadParameter(".maz is used for three formats: add --to binary, num or drawing")
    form = to or _ENDINGS.get(ending, Format.DRAWING)
    data = write_maze(maze, form)
    lost = losses(maze, data)
    if file and str(file) != "-":
        options.check_free(file, force)
        write_atomically(file, data)
        out.print(f"Wrote {file} ({form}).")
    else:
        sys.stdout.buffer.write(data)
    for loss in lost:
        err.print(f"The {form} format cannot keep {loss}.", style="yellow")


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


@compass_app.command(epilog="Example: micromouse compass contest --budget 12")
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
        write_atomically(svg, _compass_picture(first.maze, first.route))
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
            _describe_compass_route(answer)
    raise typer.Exit(Status.YES if enough else Status.NO)


def _compass_picture(maze: Maze, route: CompassRoute | None) -> str:
    """Draw the maze as SVG, with the route and a dot for each use of the compass."""
    if route is None:
        return maze_svg(maze)
    return maze_svg(
        maze, [Ink(f"{count(route.needed, 'use')} of the compass", [route.cells])], spots=route.uses
    )


def _describe_compass_route(answer: _CompassAnswer) -> None:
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
