"""Letting a constructor do what it can without the maze that we do not have.

Each of its statements is put in a `try`. If the statement turns out to need the maze, what it would have
set is marked as unknown, and the constructor goes on to its direction tables and its set of visited cells.
"""

import ast
import copy
from typing import Any

from micromouse.solvers.source import names
from micromouse.solvers.source.outline import Function, Outline, calls_in

UNKNOWN = "__unknown__"
"""The global variable under which the file must find the module `inside.unknown`."""


def guard_constructors(outline: Outline) -> None:
    """Change the syntax tree of every constructor, and of the methods that it calls."""
    constructors = [function for function in outline.functions if function.name in names.CONSTRUCTORS]
    setting_up = [function for constructor in constructors for function in outline.run_by(constructor)]
    for function in dict.fromkeys(setting_up):
        if function.is_method:
            function.node.body = [_guarded(outline, function, statement) for statement in function.node.body]


def _guarded(outline: Outline, function: Function, statement: ast.stmt) -> ast.stmt:
    """Put one statement in a `try`. One that returns a value is left to the caller's `try`."""
    nodes = list(names.run_at_once([statement]))
    if any(isinstance(node, ast.Return) and node.value for node in nodes):
        return statement
    parts = [_guarded(outline, function, part) for part in _single_assignments(statement)]
    handler = ast.ExceptHandler(
        _parsed(f"{UNKNOWN}.Needed", statement, "eval").body,
        "__needed__",
        parts or _parsed(_marking(outline, function, nodes), statement, "exec").body,
    )
    return ast.copy_location(ast.Try([statement], [ast.copy_location(handler, statement)], [], []), statement)


def _single_assignments(statement: ast.stmt) -> list[ast.stmt]:
    """Split `a, b = len(maze), set()` in two, since only one half needs the maze."""
    match statement:
        case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)):
            if not any(isinstance(each, ast.Starred) for each in targets + values):
                pairs = zip(copy.deepcopy(targets), copy.deepcopy(values), strict=False)
                return [ast.copy_location(ast.Assign([target], value), statement) for target, value in pairs]
    return []


def _marking(outline: Outline, function: Function, nodes: list[ast.AST]) -> str:
    """Write the code that marks as unknown whatever these nodes would have set."""
    changes = names.changed(nodes).union(*(each.changes for each in outline.called_by(nodes, function.owner)))
    local = names.local_names(function.node)
    own = [
        path for path in sorted(changes) if path in local or (path.startswith("self.") and "self" in local)
    ]
    is_size = isinstance(nodes[0], ast.Assign) and "len" in calls_in(nodes)
    make = "derived" if is_size else "derived_or_origin"
    return "\n".join(f"{path} = __needed__.{make}({path!r})" for path in own) or "pass"


def _parsed(code: str, place: ast.AST, mode: str) -> Any:
    """Parse some code of ours, as if it stood on the solver's line."""
    tree = ast.parse(code, mode=mode)
    for node in ast.walk(tree):
        ast.copy_location(node, place)
    return tree
