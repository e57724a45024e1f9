"""The names that people give to things, and the names that a piece of syntax reads and changes.

A *path* is a variable, such as `visited`, or an attribute of `self`, such as `self.visited`.
"""

import ast
import re
from collections.abc import Iterable, Iterator

Definition = ast.FunctionDef | ast.AsyncFunctionDef
CONSTRUCTORS = ("__init__", "__post_init__")
ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)

_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_CALLS = {"move": "move", "hascheese": "hasCheese", "walls": "walls"}
_OF_THE_MOUSE = "(start|starting|init|initial|cur|curr|current|mouse|pos|s)?"


def plain(name: str) -> str:
    """Take the spelling out of a name or a path, so that `self.has_cheese` and `hasCheese` are the same."""
    return name.rpartition(".")[2].replace("_", "").lower()


def mouse_call(name: str) -> str | None:
    """Give our name for the call of the mouse that is spelled so, if any. A private name is none."""
    return None if name.startswith("_") else _CALLS.get(plain(name))


def is_coordinate(name: str) -> bool:
    """Tell whether this is a name for one of the mouse's coordinates, such as `start_row`."""
    return bool(re.fullmatch(f"{_OF_THE_MOUSE}(row|col|column|[rcxyij])(0|start|pos)?", plain(name)))


def is_position(name: str) -> bool:
    """Tell whether this is a name for the mouse's cell, such as `start`."""
    return bool(re.fullmatch(f"start|origin|{_OF_THE_MOUSE}(pos|position|loc|location|cell)", plain(name)))


def last_name(node: ast.AST) -> str:
    """Get `c` from `c` or from `a.b.c`. Anything else has the name ""."""
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
    return ""


def path_of(node: ast.AST) -> str | None:
    """Get the path at the root of an expression: `self.maze` from `self.maze[0].walls`."""
    match node:
        case ast.Attribute(value=ast.Name(id="self"), attr=name):
            return f"self.{name}"
        case ast.Name(id=name) if name != "self":
            return name
        case ast.Attribute(value=whole) | ast.Subscript(value=whole):
            return path_of(whole)
    return None


def paths_of(nodes: Iterable[ast.AST]) -> set[str]:
    """Get the path of each expression that has one."""
    return set(filter(None, map(path_of, nodes)))


def run_at_once(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Walk through these nodes, but not into the body of a function, which runs only when it is called."""
    for node in nodes:
        yield node
        if isinstance(node, Definition | ast.Lambda):
            yield from run_at_once([node.args, *getattr(node, "decorator_list", ())])
        else:
            yield from run_at_once(ast.iter_child_nodes(node))


def bound(nodes: Iterable[ast.AST]) -> set[str]:
    """List the variables that these nodes assign, define or import."""
    names = set()
    for node in nodes:
        match node:
            case ast.Name(id=name, ctx=ast.Store()):
                names.add(name)
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
                names.add(name)
            case ast.alias(name=name, asname=other):
                names.add(other or name.partition(".")[0])
    return names


def changed(nodes: Iterable[ast.AST]) -> set[str]:
    """List the paths that these nodes assign, or may change in place, as `visited.add(cell)` does."""
    targets: list[ast.AST] = []
    for node in nodes:
        match node:
            case ast.Name(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
                targets.append(node)
            case ast.Subscript(ctx=ast.Store() | ast.Del()):
                targets.append(node)
            case ast.Expr(value=ast.Call(func=ast.Attribute(value=receiver))):
                targets.append(receiver)
    return paths_of(targets)


def local_names(function: Definition | ast.Lambda) -> set[str]:
    """List a function's parameters and other local variables."""
    nodes = list(run_at_once(function.body if isinstance(function.body, list) else [function.body]))
    parameters = {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}
    declared = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    return (parameters | bound(nodes)) - declared


def globals_read(node: ast.AST, without: Iterable[ast.AST] = ()) -> set[str]:
    """List the variables from outside that a statement or its functions read, leaving out some nodes."""
    if node in without:
        return set()
    names = {name for child in ast.iter_child_nodes(node) for name in globals_read(child, without)}
    match node:
        case ast.Name(id=name, ctx=ast.Load()) | ast.AugAssign(target=ast.Name(id=name)):
            names.add(name)
    if isinstance(node, Definition | ast.Lambda):
        return (names - local_names(node)) | globals_read(node.args)
    if isinstance(node, _COMPREHENSIONS):
        return names - bound(run_at_once(loop.target for loop in node.generators))
    return names
