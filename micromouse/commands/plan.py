"""`micromouse plan`: the fastest and the shortest route through a known maze."""

import typer

import controller
from controller.planner import plan_shortest
from hal import load_robot
from hal.model.route import Agility, Route
from micromouse import draw
from micromouse.commands import options
from micromouse.files import write_atomically
from micromouse.terminal import Status, count, out, print_json
from micromouse.view.svg import maze_svg
from simulator import Maze, MazeError

app = typer.Typer()

_LARGEST = 256  # cells each way; a judgement, since planning grows slow


@app.command(epilog="Example: micromouse plan contest --robot ukmarsbot")
def plan(
    maze_name: options.MazeName = options.DEFAULT_MAZE,
    robot: options.RobotName = options.DEFAULT_ROBOT,
    start: options.Start = None,
    goal: options.Goals = None,
    svg: options.Svg = None,
    json: options.Json = False,
) -> None:
    """Draw the fastest and the shortest route, with their times. Exits 1 if there is none."""
    maze = options.open_maze(maze_name, start, goal)
    agility = load_robot(robot).agility
    if max(maze.width, maze.height) > _LARGEST:
        raise MazeError(f"{maze_name}: plan takes at most {_LARGEST} cells each way")
    routes = _plan_routes(maze, agility)
    if svg:
        write_atomically(svg, _picture(maze, routes, agility.cell))
    if json:
        print_json(
            {
                "found": bool(routes),
                "fastest": _as_json(maze, routes.get("fastest")),
                "shortest": _as_json(maze, routes.get("shortest")),
            }
        )
    elif routes:
        for name, route in routes.items():
            _print_route(maze, name, route)
    else:
        out.print("The goal cannot be reached.", style="bold")
    raise typer.Exit(Status.YES if routes else Status.NO)


def _plan_routes(maze: Maze, agility: Agility) -> dict[str, Route]:
    """Plan the "fastest" and the "shortest" route. There are none if no goal can be reached."""
    if not maze.goals:
        return {}
    walls = controller.WallMap.of(maze)
    routes = {"fastest": controller.plan(walls, agility), "shortest": plan_shortest(walls, agility)}
    return {name: route for name, route in routes.items() if route}


def _picture(maze: Maze, routes: dict[str, Route], pitch: float) -> str:
    """Draw the routes as SVG, with their curves as they are driven. `pitch` is a cell's size in mm."""
    start_x, start_y = maze.start
    lines = {}
    for name, route in routes.items():
        points = route.points(start_x * pitch, start_y * pitch)
        lines[f"The {name} route: {route.seconds:.2f} s"] = [(x / pitch, y / pitch) for x, y in points]
    return maze_svg(maze, lines)


def _as_json(maze: Maze, route: Route | None) -> dict[str, object] | None:
    if route is None:
        return None
    cells = route.cells(maze.start)
    return {"seconds": round(route.seconds, 3), "moves": len(cells) - 1, "cells": cells}


def _print_route(maze: Maze, name: str, route: Route) -> None:
    cells = route.cells(maze.start)
    draw.draw(maze, draw.route_marks(cells), f"^>v< the {name} route")
    out.print(f"The {name} route: {count(len(cells) - 1, 'move')}, {route.seconds:.2f} s.", style="bold")
