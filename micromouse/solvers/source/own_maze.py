"""Finding the maze in which a solver's author has tried the search out, and all that is made from it."""

import ast
from collections.abc import Iterable, Iterator

from micromouse.solvers.source import names
from micromouse.solvers.source.outline import Function, Outline


def maze_of(outline: Outline, stand_ins: list[Function]) -> set[str]:
    """List the paths that hold the stand-ins' maze: what `hasCheese` looks at, and the limits in `move`."""
    maze: set[str] = set()
    for stand_in in stand_ins:
        looks_for_cheese = names.mouse_call(stand_in.name) == "hasCheese"
        for function in outline.run_by(stand_in):
            seen: list[ast.AST] = []
            for node in function.nodes:
                if isinstance(node, ast.Compare | ast.Subscript) and looks_for_cheese:
                    seen += ast.walk(node)
                elif isinstance(node, ast.Compare) and isinstance(node.ops[0], names.ORDERINGS):
                    seen += [node.left, *node.comparators, *_measured(node)]
            maze |= names.paths_of(seen) - names.local_names(function.node)
    return _fixed(outline, maze)


def made_from(outline: Outline, owner: str | None, maze: set[str]) -> set[str]:
    """List the paths that a class's constructor, or the file itself, makes from the maze or imports of it.

    Such are its size, and a table of that size. `maze` has the paths of the maze in any of the files.
    """
    constructors = [each for each in outline.members(owner).values() if each.name in names.CONSTRUCTORS]
    setting_up = [node for each in constructors for run in outline.run_by(each) for node in run.nodes]
    attributes = {path.removeprefix("self.") for path in maze}
    variables = attributes if owner else maze  # a constructor's `grid` is what becomes `self.grid`
    made: set[str] = set()
    for paths, source in _assignments(setting_up if owner else names.run_at_once(outline.statements)):
        makes_object = isinstance(source, ast.Call) and names.last_name(source.func) in outline.classes
        called = outline.called_by(ast.walk(source), owner)
        calls_reader = any(names.globals_read(function.node) & (maze | made) for function in called)
        if not makes_object and (calls_reader or _reads(source, variables | made, attributes)):
            made |= _fixed(outline, paths)
    return {path for path in made if path.startswith("self.") == bool(owner)}


def _reads(node: ast.AST, paths: set[str], attributes: set[str]) -> bool:
    """Tell whether an expression reads any of these, for more than a position such as `maze.row`."""
    match node:
        case ast.Attribute(attr=name) if names.is_coordinate(name) or names.is_position(name):
            return False
        case ast.Attribute(attr=name) if name in attributes or ast.unparse(node) in paths:
            return True
        case ast.Name(id=name):
            return name in paths
    loop_variables = names.bound(part for loop in getattr(node, "generators", ()) for part in ast.walk(loop))
    return any(_reads(part, paths - loop_variables, attributes) for part in ast.iter_child_nodes(node))


def _assignments(nodes: Iterable[ast.AST]) -> Iterator[tuple[set[str], ast.AST]]:
    """Yield the paths that each assignment, import or loop sets, and the expression that they come from."""
    for node in nodes:
        match node:
            case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)):
                for target, value in zip(targets, values, strict=False):
                    yield names.changed(ast.walk(target)), value
            case ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value) | ast.For(iter=value):
                yield names.changed(ast.walk(node)), value
            case ast.alias(name=name):
                yield names.bound([node]), ast.Name(name, ast.Load())


def _measured(comparison: ast.Compare) -> list[ast.expr]:
    """List what a comparison takes the length of."""
    calls = (node for node in ast.walk(comparison) if isinstance(node, ast.Call))
    return [argument for call in calls if names.last_name(call.func) == "len" for argument in call.args]


def _fixed(outline: Outline, paths: set[str]) -> set[str]:
    """Keep the paths that can be part of a maze: they are no position, and no search or move sets them."""
    methods = [function for function in outline.functions if function.name not in names.CONSTRUCTORS]
    assigned = {path for function in methods for path in _assigned(function) & function.changes}
    assigned.update(*(stand_in.changes for stand_in in outline.stand_ins))
    return {path for path in paths - assigned if not (names.is_coordinate(path) or names.is_position(path))}


def _assigned(function: Function) -> set[str]:
    """List the paths to which a function gives a new value."""
    targets = (node for node in function.nodes if isinstance(node, ast.Name | ast.Attribute))
    return names.paths_of(node for node in targets if isinstance(node.ctx, ast.Store))
