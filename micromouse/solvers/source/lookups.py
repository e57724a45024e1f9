"""Letting a stand-in look a cell up, as in `cell not in WALLS`, although its maze is unknown."""

import ast

from micromouse.solvers.source.constructors import UNKNOWN
from micromouse.solvers.source.outline import Outline


def guard_lookups(outline: Outline) -> None:
    """Change `a in b` to `a in Among(b)` in the syntax tree of every stand-in, and of all that it calls."""
    functions = {function for stand_in in outline.stand_ins for function in outline.run_by(stand_in)}
    for node in {node for function in functions for node in function.nodes}:
        if isinstance(node, ast.Compare) and isinstance(node.ops[-1], ast.In | ast.NotIn):
            among = ast.Attribute(ast.Name(UNKNOWN, ast.Load()), "Among", ast.Load())
            call = ast.copy_location(ast.Call(among, [node.comparators[-1]], []), node)
            node.comparators[-1] = ast.fix_missing_locations(call)
