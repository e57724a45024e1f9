"""Putting our mouse's calls in place of a solver's own `move` and `hasCheese`.

The position that their `move` keeps is kept up. Whatever else they would have changed becomes unknown, and so
does their maze. A search that leans on either is told so, instead of running on with untrue values.
"""

import abc
import ast
import builtins
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from types import FunctionType, MethodType, ModuleType
from typing import Any

from micromouse.solvers.inside.position import Variable, follow, forget
from micromouse.solvers.inside.unknown import BLIND, Unknown
from micromouse.solvers.source import names
from micromouse.solvers.source.outline import Function, Outline, calls_in

_SPELLINGS = ("move", "hasCheese", "has_cheese")
_WAITING = {"sleep", "input"}
_ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)


class StandIns:
    """The stand-ins in a solver's modules. Making this replaces them."""

    def __init__(self, modules: Mapping[ModuleType, Outline], mouse: Any) -> None:
        self._modules, self._mouse = modules, mouse
        self._mazes: list[tuple[ModuleType, type | None, dict[str, str]]] = []
        for module, outline in modules.items():
            for owner in dict.fromkeys(function.owner for function in outline.stand_ins):
                self._replace(module, owner, [each for each in outline.stand_ins if each.owner == owner])
            vars(module).setdefault("mouse", mouse)
            if not any(function.owner for function in outline.stand_ins):  # or else `self.` is forgotten
                for name in _SPELLINGS:
                    vars(module).setdefault(name, getattr(mouse, name))

    def equip(self, cls: type) -> None:
        """Give the class of the search the calls that it lacks, or that it has from a library."""
        for name in _SPELLINGS:
            definer = next((each for each in cls.__mro__ if name in vars(each)), None)
            if not (definer and any(definer.__module__ == each.__name__ for each in self._modules)):
                setattr(cls, name, staticmethod(getattr(self._mouse, name)))
        for each in reversed(cls.__mro__[:-1]):
            abc.update_abstractmethods(each)

    def hide_mazes(self, searcher: object) -> None:
        """Make the stand-ins' mazes unknown, in the modules and in the object that is about to search."""
        for module, cls, maze in self._mazes:
            forget(_variables(maze, module, searcher if cls and isinstance(searcher, cls) else None))

    def _replace(self, module: ModuleType, owner: str | None, stand_ins: list[Function]) -> None:
        """Replace the stand-ins of one class, or of the module itself."""
        outline = self._modules[module]
        scope: Any = getattr(module, owner, None) if owner else module
        if scope is None:  # only the demonstration has used it
            return
        maze = dict.fromkeys(
            _maze_of(outline, stand_ins), f"which is part of its own maze, not of ours. {BLIND}"
        )
        self._mazes.append((module, scope if owner else None, maze))
        for function in stand_ins:
            original = vars(scope).get(function.name)
            call = self._call(module, function, original, maze)
            if owner:
                setattr(scope, function.name, _as_method(call, original))
            else:
                self._rebind(original, lambda *given, call=call, **more: call(None, *given, **more))
        for stub in outline.members(owner).values():
            if stub.is_stub and stub not in stand_ins and not stub.name.startswith("__"):
                setattr(scope, stub.name, Unknown(f"{stub.name}, which is empty. {BLIND}"))

    def _call(
        self, module: ModuleType, stand_in: Function, original: Any, maze: dict[str, str]
    ) -> Callable[..., Any]:
        """Make a method that calls our mouse, and then sees to what the stand-in would have changed."""
        run = [stand_in, *self._modules[module].called_by(stand_in.nodes, stand_in.owner)]
        stale = {path: _why_stale(stand_in.name) for function in run for path in function.changes}
        waits = any(calls_in(function.nodes) & _WAITING for function in run)
        is_followed = stand_in.name == "move" and type(original) is FunctionType and not waits

        def call(instance: object, *arguments: object, **keywords: object) -> Any:
            result = getattr(self._mouse, stand_in.name)(*arguments, *keywords.values())
            forget(_variables(maze, module, instance))
            changed = list(_variables(stale, module, instance))
            if is_followed:
                own_move = MethodType(original, instance) if stand_in.owner else original
                follow(partial(own_move, *arguments, **keywords), result, changed)
            else:
                forget(changed)
            return result

        return call

    def _rebind(self, original: object, replacement: object) -> None:
        """Replace a function in every module that has it, under whichever name."""
        for module in self._modules:
            for name, value in list(vars(module).items()):
                if original and value is original:
                    setattr(module, name, replacement)


def _as_method(call: Callable[..., Any], original: object) -> object:
    """Make the same kind of method as the original is."""
    if isinstance(original, staticmethod):
        return staticmethod(lambda *arguments, **keywords: call(None, *arguments, **keywords))
    return type(original)(call) if isinstance(original, classmethod | property) else call


def _why_stale(stand_in: str) -> str:
    return (
        f"which its own {stand_in} keeps up to date, but our mouse's {stand_in} has taken that one's place. "
        "Let the search keep track itself. It can count its position from (0, 0), and pass it along, as in "
        "search(row + 1, column)."
    )


def _maze_of(outline: Outline, stand_ins: list[Function]) -> set[str]:
    """List the paths that hold the stand-ins' maze: what `hasCheese` looks at, and the limits in `move`."""
    maze: set[str] = set()
    for stand_in in stand_ins:
        looks_for_cheese = names.mouse_call(stand_in.name) == "hasCheese"
        for function in (stand_in, *outline.called_by(stand_in.nodes, stand_in.owner)):
            seen: list[ast.AST] = []
            for node in function.nodes:
                if isinstance(node, ast.Compare | ast.Subscript) and looks_for_cheese:
                    seen += ast.walk(node)
                elif isinstance(node, ast.Compare) and isinstance(node.ops[0], _ORDERINGS):
                    seen += [node.left, *node.comparators]
            maze |= names.paths_of(seen) - names.local_names(function.node)
    methods = [function for function in outline.functions if function.name not in names.CONSTRUCTORS]
    assigned = {path for function in methods for path in _assigned(function) & function.changes}
    assigned.update(*(stand_in.changes for stand_in in stand_ins))
    return {path for path in maze - assigned if not (names.is_coordinate(path) or names.is_position(path))}


def _assigned(function: Function) -> set[str]:
    """List the paths to which a function gives a new value."""
    targets = (node for node in function.nodes if isinstance(node, ast.Name | ast.Attribute))
    return names.paths_of(node for node in targets if isinstance(node.ctx, ast.Store))


def _variables(reasons: dict[str, str], module: ModuleType, instance: object) -> Iterator[Variable]:
    """Find the variables that these paths stand for. Functions, classes and modules are passed over."""
    for path, reason in reasons.items():
        _, dot, name = path.rpartition(".")
        holder = instance if dot else module
        if dot and name.startswith("__"):  # Python has put its class's name in front
            spellings = [f"_{cls.__name__}{name}" for cls in type(holder).__mro__]
            name = next((each for each in spellings if hasattr(holder, each)), name)
        value = getattr(holder, name, getattr(builtins, name, None) if holder is module else None)
        if type(value) is Unknown or not (callable(value) or type(value) is ModuleType):
            yield Variable(holder, name, f"{path}, {reason}")
