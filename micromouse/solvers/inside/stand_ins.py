"""Putting our mouse's calls in place of a solver's own `move` and `hasCheese`.

The position that their `move` keeps is kept up. Whatever else they would have changed becomes unknown, and so
does their maze. A search that leans on either is told so, instead of running on with untrue values.
So is one that sets the position itself, since that does not move our mouse.
"""

import abc
import ast
import builtins
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from types import FunctionType, MethodType, ModuleType
from typing import Any

from micromouse.solvers.inside import unknown
from micromouse.solvers.inside.position import KEEP_TRACK, Variable, follow, forget
from micromouse.solvers.inside.unknown import BLIND, Unknown
from micromouse.solvers.source import names
from micromouse.solvers.source.outline import Function, Outline, calls_in
from micromouse.solvers.source.own_maze import made_from, maze_of
from micromouse.solvers.source.own_position import line_that_sets, position_among

_SPELLINGS = ("move", "hasCheese", "has_cheese")
_WAITING = {"sleep", "input"}
_OWN_MAZE = f"which is part of its own maze, not of ours. {BLIND}"
_MADE_FROM_IT = f"which is made from its own maze, and does not fit ours. {BLIND}"


class StandIns:
    """The stand-ins in a solver's modules. Making this replaces them."""

    def __init__(self, modules: Mapping[ModuleType, Outline], mouse: Any) -> None:
        self._modules, self._mouse = modules, mouse
        self._mazes = _mazes(modules)
        self._position: list[tuple[Variable, tuple[int, ...]]] = []  # as the latest move has left it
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

    def hide_mazes(self, instance: object) -> None:
        """Make the stand-ins' mazes unknown, in the modules and in one of the solver's objects."""
        classes = {(cls.__module__, cls.__name__) for cls in type(instance).__mro__}
        for (module, owner), maze in self._mazes.items():
            is_its_class = (module.__name__, owner) in classes
            variables = _variables(maze, module, instance if is_its_class else None)
            forget(each for each in variables if not self._holds_a_mouse(each))

    def check_position(self) -> None:
        """Fail the search if it has changed its position since the latest move."""
        for variable, numbers in self._position:
            if variable.numbers() != numbers and not unknown.guess:
                line = line_that_sets(variable.path, self._modules.values())
                unknown.fail(
                    f"it has set {variable.path} itself{f', on line {line}' if line else ''}, but that does "
                    "not move our mouse. Get everywhere with move, and step back out of a dead end with a "
                    "move in the opposite direction."
                )

    def _holds_a_mouse(self, variable: Variable) -> bool:
        """Tell whether a variable holds an object that has been given the maze, rather than the maze."""
        cls = type(variable.get())
        is_own = any(cls.__module__ == module.__name__ for module in self._modules)
        return is_own and variable.why_unknown == _MADE_FROM_IT

    def _replace(self, module: ModuleType, owner: str | None, stand_ins: list[Function]) -> None:
        """Replace the stand-ins of one class, or of the module itself."""
        outline = self._modules[module]
        scope: Any = getattr(module, owner, None) if owner else module
        if scope is None:  # only the demonstration has used it
            return
        for function in stand_ins:
            original = vars(scope).get(function.name)
            call = self._call(module, function, original)
            if owner:
                setattr(scope, function.name, _as_method(call, original))
            else:
                self._rebind(original, lambda *given, call=call, **more: call(None, *given, **more))
        for stub in outline.members(owner).values():
            if stub.is_stub and stub not in stand_ins and not stub.name.startswith("__"):
                setattr(scope, stub.name, Unknown(f"{stub.name}, which is empty. {BLIND}"))

    def _call(self, module: ModuleType, stand_in: Function, original: Any) -> Callable[..., Any]:
        """Make a method that calls our mouse, and then sees to what the stand-in would have changed."""
        outline = self._modules[module]
        run = outline.run_by(stand_in)
        nodes = [node for function in run for node in function.nodes]
        waits = [node for node in nodes if isinstance(node, ast.Call) and calls_in([node]) & _WAITING]
        changes = {path for function in run for path in function.changes}
        stale = {path: _why_stale(stand_in.name, path, nodes, waits) for path in changes}
        is_followed = stand_in.name == "move" and type(original) is FunctionType and not waits
        position = position_among(changes, outline)

        def call(instance: object, *arguments: object, **keywords: object) -> Any:
            self.check_position()
            result = getattr(self._mouse, stand_in.name)(*arguments, *keywords.values())
            self.hide_mazes(instance)
            changed = list(_variables(stale, module, instance))
            before = [variable.get() for variable in changed]
            if is_followed:
                own_move = MethodType(original, instance) if stand_in.owner else original
                follow(partial(own_move, *arguments, **keywords), outline.file, result, changed)
                kept_up = (variable for variable in changed if variable.path in position)
                self._position = [(each, numbers) for each in kept_up if (numbers := each.numbers())]
            else:
                forget(changed)
            for variable, old in zip(changed, before, strict=True):
                if type(old) in (list, set, dict) and type(variable.get()) is Unknown:
                    self._rebind(old, variable.get())
            return result

        return call

    def _rebind(self, original: object, replacement: object) -> None:
        """Replace a function or a collection in every module that has it, under whichever name."""
        for module in self._modules:
            for name, value in list(vars(module).items()):
                if original is not None and value is original:
                    setattr(module, name, replacement)


def _as_method(call: Callable[..., Any], original: object) -> object:
    """Make the same kind of method as the original is."""
    if isinstance(original, staticmethod):
        return staticmethod(lambda *arguments, **keywords: call(None, *arguments, **keywords))
    return type(original)(call) if isinstance(original, classmethod | property) else call


def _mazes(modules: Mapping[ModuleType, Outline]) -> dict[tuple[ModuleType, str | None], dict[str, str]]:
    """Find the paths of the maze in each module and each class, and say why each is unknown."""
    own = {
        (module, owner): maze_of(outline, [each for each in outline.stand_ins if each.owner == owner])
        for module, outline in modules.items()
        for owner in (None, *outline.classes)
    }
    known: set[str] = set().union(*own.values())
    mazes = {}
    for module, outline in reversed(list(modules.items())):  # a file comes after those that it imports
        for owner in (None, *outline.classes):
            made = made_from(outline, owner, known)
            known |= made
            reasons = dict.fromkeys(made, _MADE_FROM_IT) | dict.fromkeys(own[module, owner], _OWN_MAZE)
            mazes[module, owner] = reasons
    return mazes


def _why_stale(stand_in: str, path: str, nodes: list[ast.AST], waits: list[ast.Call]) -> str:
    """Say why a path that a stand-in's nodes change is not kept up, and name the line."""
    if waits:
        why = f"it waits on line {waits[0].lineno}, and so is not run"
    else:
        line = next(getattr(node, "lineno", 0) for node in nodes if path in names.changed([node]))
        why = f"our mouse's {stand_in} has taken that one's place, and cannot do what line {line} does"
    return f"which its own {stand_in} keeps up to date, but {why}. {KEEP_TRACK}"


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
            yield Variable(holder, name, path, reason)
