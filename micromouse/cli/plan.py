"""`micromouse plan`: the fastest and the shortest route through a known maze."""

from collections.abc import Container
from typing import Annotated

import typer

import controller
from controller import WallMap
from controller.planning.planner import plan_shortest
from hal import load_robot
from hal.model.route import Agility, Bound, Route
from micromouse.cli import options
from micromouse.files import write_atomically
from micromouse.run.explain import MORE, LimitEffect, explain_route, mention_lowered_limits
from micromouse.terminal import Status, count, out, print_json, print_table
from micromouse.view import draw
from micromouse.view.svg import BOUND_COLOURS, Ink, Points, maze_svg, strokes_of
from simulator import Maze, MazeError

app = typer.Typer()

_LARGEST = 256  # cells each way; a judgement, since planning grows slow
_DARK, _GREY = "#343a40", "#757d85"


@app.command(epilog="Example: micromouse plan contest --robot ukmarsbot")
def plan(
    maze_name: options.MazeName = options.DEFAULT_MAZE,
    robot: options.RobotName = options.DEFAULT_ROBOT,
    start: options.Start = None,
    goal: options.Goals = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Say which limits bind, and what more of each would gain.")
    ] = False,
    svg: options.Svg = None,
    json: options.Json = False,
) -> None:
    """Draw the fastest and the shortest route, with their times. Exits 1 if there is none."""
    config = load_robot(robot)
    maze = options.open_maze(maze_name, start, goal, config)
    if max(maze.width, maze.height) > _LARGEST:
        raise MazeError(f"{maze_name}: plan takes at most {_LARGEST} cells each way")
    routes = _plan_routes(maze, config.agility)
    effects = explain_route(WallMap.of(maze), config, routes["fastest"]) if explain and routes else []
    if svg:
        write_atomically(svg, maze_svg(maze, _inks(maze, routes, config.maze.cell)))
    if not explain:
        mention_lowered_limits(config)
    if json:
        result: dict[str, object] = {"found": bool(routes)}
        result |= {name: _as_json(maze, routes.get(name)) for name in ("fastest", "shortest")}
        print_json(result | ({"limits": list(map(_limit_as_json, effects))} if explain else {}))
    elif routes:
        for name, route in routes.items():
            if name == "fastest" or not explain:
                _print_route(maze, name, route)
        if explain:
            _print_limits(effects)
    else:
        out.print("The goal cannot be reached.", style="bold")
    raise typer.Exit(Status.YES if routes else Status.NO)


def _plan_routes(maze: Maze, agility: Agility) -> dict[str, Route]:
    """Plan the "fastest" and the "shortest" route. There are none if no goal can be reached."""
    if not maze.goals:
        return {}
    walls = WallMap.of(maze)
    fastest, shortest = controller.plan(walls, agility), plan_shortest(walls, agility)
    return {"fastest": fastest, "shortest": shortest} if fastest and shortest else {}


def _inks(maze: Maze, routes: dict[str, Route], pitch: float) -> list[Ink]:
    """Colour the fastest line by the limit that binds, and the shortest grey. `pitch` is a cell's mm."""

    def lines(route: Route, bounds: Container[Bound | None]) -> list[Points]:
        strokes = strokes_of(route, maze.start[0] * pitch, maze.start[1] * pitch)
        return [[(x / pitch, y / pitch) for x, y in points] for bound, points in strokes if bound in bounds]

    if not routes:
        return []
    fastest, shortest = routes["fastest"], routes["shortest"]
    inks = [Ink(f"The fastest route: {fastest.seconds:.2f} s", [], _DARK)]
    for bound, colour in BOUND_COLOURS.items():
        if held := lines(fastest, [bound]):
            inks.append(Ink(f"held by {bound}", held, colour))
    return [
        *inks,
        Ink(f"The shortest route: {shortest.seconds:.2f} s", lines(shortest, list(Bound)), _GREY, 0.05),
    ]


def _as_json(maze: Maze, route: Route | None) -> dict[str, object] | None:
    if route is None:
        return None
    cells = route.cells(maze.start)
    return {"seconds": round(route.seconds, 3), "moves": len(cells) - 1, "cells": cells}


def _print_route(maze: Maze, name: str, route: Route) -> None:
    cells = route.cells(maze.start)
    draw.draw(maze, draw.route_marks(cells), f"^>v< the {name} route")
    out.print(f"The {name} route: {count(len(cells) - 1, 'move')}, {route.seconds:.2f} s.", style="bold")


def _limit_as_json(effect: LimitEffect) -> dict[str, object]:
    limit, share, gain = effect
    return {
        "name": limit.bound,
        "value": round(limit.value, 2),
        "unit": limit.unit,
        "why": limit.why,
        "share": round(share, 3),
        "gain_seconds": round(gain, 3),
    }


def _print_limits(effects: list[LimitEffect]) -> None:
    rows = [
        [
            limit.bound,
            f"{round(limit.value, 1 if limit.bound is Bound.VOLTS else 0):g} {limit.unit:5}",
            f"{share:.0%}",
            f"{gain:.2f} s",
        ]
        for limit, share, gain in effects
    ]
    whys = [effect.limit.why for effect in effects]
    print_table(["Limit", "In effect", "Binds", f"+{MORE - 1:.0%} gains"], rows, ["Why", *whys])
