"""Finding the variables in which a solver's own `move` keeps the position, and what else sets them."""

import ast
from collections.abc import Iterable

from micromouse.solvers.source import names
from micromouse.solvers.source.outline import Outline, calls_in


def position_among(paths: set[str], outline: Outline) -> set[str]:
    """Pick the paths that say where the mouse is: by their names, or because `hasCheese` reads them."""
    asking = [each for each in outline.stand_ins if names.mouse_call(each.name) == "hasCheese"]
    read = names.paths_of(node for each in asking for run in outline.run_by(each) for node in run.nodes)
    return {path for path in paths if path in read or names.is_coordinate(path) or names.is_position(path)}


def line_that_sets(path: str, outlines: Iterable[Outline]) -> int | None:
    """Find the likeliest line on which a search sets this path: the last in a function that moves."""
    name = path.removeprefix("self.")
    for outline in outlines:
        by_stand_ins = [function for stand_in in outline.stand_ins for function in outline.run_by(stand_in)]
        others = [each for each in outline.functions if each.name not in names.CONSTRUCTORS]
        setting = [
            (function not in by_stand_ins, "move" in calls_in(function.nodes), node.lineno)
            for function in others
            if function not in outline.stand_ins
            for node in function.nodes
            if isinstance(node, ast.Name | ast.Attribute | ast.Subscript) and isinstance(node.ctx, ast.Store)
            if names.last_name(node) == name or names.path_of(node) == path
        ]
        if setting:
            return max(setting)[-1]
    return None
