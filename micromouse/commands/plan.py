"""`micromouse plan`"""

import typer

import controller
from controller.planner import plan_shortest
from hal import load_robot
from micromouse import draw
from micromouse.commands import options
from micromouse.files import write_atomically
from micromouse.terminal import Status, count, out, print_json
from micromouse.view.svg import maze_svg
from simulator import MazeError

app = typer.Typer()

_LARGEST = 256  # cells each way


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
    maze, agility = options.open_maze(maze_name, start, goal), load_robot(robot).agility
    if max(maze.width, maze.height) > _LARGEST:
        raise MazeError(f"{maze_name}: plan takes at most {_LARGEST} cells each way")
    routes = dict.fromkeys(("fastest", "shortest"))
    if maze.goals:
        walls = controller.WallMap.of(maze)
        routes = {"fastest": controller.plan(walls, agility), "shortest": plan_shortest(walls, agility)}
    found = {name: (route.seconds, route.cells(maze.start)) for name, route in routes.items() if route}
    if svg:
        cell, (x, y) = agility.cell, maze.start
        lines = {
            f"The {name} route: {route.seconds:.2f} s": [
                (a / cell, b / cell) for a, b in route.points(x * cell, y * cell)
            ]
            for name, route in routes.items()
            if route
        }
        write_atomically(svg, maze_svg(maze, lines))
    if json:
        each = {
            name: {"seconds": round(s, 3), "moves": len(cells) - 1, "cells": cells}
            for name, (s, cells) in found.items()
        }
        print_json({"found": bool(found), **dict.fromkeys(routes), **each})
    elif not found:
        out.print("The goal cannot be reached.", style="bold")
    else:
        for name, (seconds, cells) in found.items():
            draw.draw(maze, draw.route_marks(cells), f"^>v< the {name} route")
            out.print(f"The {name} route: {count(len(cells) - 1, 'move')}, {seconds:.2f} s.", style="bold")
    raise typer.Exit(Status.YES if found else Status.NO)
