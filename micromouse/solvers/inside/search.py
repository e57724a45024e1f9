"""Making a solver's entry ready to be called: its object, its arguments, and our mouse's way in."""

from collections.abc import Callable, Mapping
from functools import partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

from micromouse.solvers.inside.reporter import Reporter
from micromouse.solvers.inside.stand_ins import StandIns
from micromouse.solvers.inside.unknown import BLIND, Unknown, origin
from micromouse.solvers.source import names
from micromouse.solvers.source.entry import EntryError, choose_entry
from micromouse.solvers.source.outline import Function, Outline, asked

_MOUSE_NAMES = {"mouse", "robot", "rat"}
_ITSELF = {"self", "cls", ""}  # as `asked` names a call that goes to no other object
_VARARGS = 4  # the flag of code that takes `*arguments`


class _Parameter(NamedTuple):
    name: str
    is_required: bool
    is_positional: bool


class Search(NamedTuple):
    """A search that is ready to run."""

    run: Callable[[], object]
    is_given_mouse: bool
    """Whether it gets our mouse as an argument, rather than in place of its stand-ins."""


def prepare(reporter: Reporter, modules: Mapping[ModuleType, Outline], entry: str, mouse: Any) -> Search:
    """Make the search ready. The reporter's place becomes the search's first line."""
    cls, name, function = _look_up(modules, entry)
    of_search = _parameters(function, is_method=bool(cls) and not _is_static(cls, name))
    of_constructor = _parameters(cls.__init__, is_method=True) or [] if cls else []  # type: ignore[misc]
    whom, makes_own = _whom_it_asks(modules, [function, cls and cls.__init__])  # type: ignore[misc]
    drives_itself = bool(whom) and whom <= _ITSELF

    parameters = [*(of_search or ()), *of_constructor]
    for_mouse = [each for each in parameters if names.plain(each.name) in _MOUSE_NAMES or each.name in whom]
    if not (for_mouse or drives_itself or makes_own):
        required = [each for each in parameters if each.is_required]
        for_mouse = [each for each in required if len(required) == 1 or origin(each.name) is None][:1]
        if not for_mouse and of_search is None:  # it is wrapped, so that its parameters cannot be seen
            of_search = for_mouse = [_Parameter("mouse", is_required=True, is_positional=True)]
    stand_ins = StandIns(modules, mouse) if drives_itself or not for_mouse else None

    searcher = None
    if cls:
        if stand_ins:
            stand_ins.equip(cls)
        searcher = _with_arguments(cls, cls.__name__, of_constructor, for_mouse, mouse)()
    if stand_ins:
        stand_ins.hide_mazes(searcher)
    if code := getattr(function, "__code__", None):
        reporter.locate([(code.co_filename, code.co_firstlineno)])
    bound = getattr(searcher, name) if cls else function
    return Search(_with_arguments(bound, name, of_search or [], for_mouse, mouse), bool(for_mouse))


def _look_up(modules: Mapping[ModuleType, Outline], entry: str) -> tuple[type | None, str, Any]:
    """Find the entry's class, if it has one, and the name and the function of its search."""
    first, _, method = entry.partition(".")
    found = getattr(next(iter(modules)), first, None)
    if isinstance(found, type):
        name = method or _method_of(modules, found)
        if callable(function := getattr(found, name, None)):
            return found, name, function
        raise EntryError(f"its class {first} has no method {name}. Name another with FILE.py:{first}.METHOD.")
    if method or not callable(found):
        raise EntryError(
            f"it has no function {entry}(mouse), and no class that searches with move and hasCheese. "
            "Name yours with FILE.py:FUNCTION or FILE.py:CLASS."
        )
    return None, entry, found


def _method_of(modules: Mapping[ModuleType, Outline], cls: type) -> str:
    """Name the search of a class that is defined in another of the solver's files, or inherits from one."""
    for base in cls.__mro__:
        for module, outline in modules.items():
            if module.__name__ == base.__module__:
                _, _, method = choose_entry(outline, base.__name__).partition(".")
                if method:
                    return method
    return "find"


def _whom_it_asks(modules: Mapping[ModuleType, Outline], functions: list[Any]) -> tuple[set[str], bool]:
    """List whom these functions ask for the cheese, and tell whether they make a mouse of their own."""
    whom: set[str] = set()
    makes_own = False
    for outline in modules.values():
        reached = outline.reach(
            each for each in outline.functions if any(_is(each, outline, f) for f in functions)
        )
        whom.update(*(asked(function.all_nodes) for function in reached))
        makes_own |= outline.makes_stand_in(reached)
    if whom and whom <= _ITSELF:  # a base class in another file may pass the question on
        calls = [
            each for outline in modules.values() for each in outline.functions if names.mouse_call(each.name)
        ]
        whom.update(*(asked(each.nodes) for each in calls if each.forwards and each.owner))
    return whom, makes_own


def _is(outlined: Function, outline: Outline, function: Any) -> bool:
    """Tell whether a function of an outline is this living one."""
    code: CodeType | None = getattr(getattr(function, "__wrapped__", function), "__code__", None)
    first_line = min(node.lineno for node in (outlined.node, *outlined.node.decorator_list))
    return bool(code and (code.co_filename, code.co_firstlineno) == (outline.file, first_line))


def _is_static(cls: type | None, name: str) -> bool:
    return cls is not None and any(isinstance(vars(each).get(name), staticmethod) for each in cls.__mro__)


def _parameters(function: Any, is_method: bool) -> list[_Parameter] | None:
    """List the parameters that a caller fills, or give None if the function takes anything."""
    if isinstance(function, MethodType):
        function, is_method = function.__func__, True
    if not isinstance(function, FunctionType):
        return None
    code = function.__code__  # `inspect` would take a third as long to import as the process takes to start
    positional = code.co_varnames[: code.co_argcount]
    keywords = code.co_varnames[code.co_argcount :][: code.co_kwonlyargcount]
    required = len(positional) - len(function.__defaults__ or ())
    parameters = [_Parameter(name, index < required, True) for index, name in enumerate(positional)][
        is_method:
    ]
    parameters += [_Parameter(name, name not in (function.__kwdefaults__ or ()), False) for name in keywords]
    takes_anything = code.co_flags & _VARARGS and not parameters
    return None if takes_anything else parameters


def _with_arguments(
    function: Any, name: str, parameters: list[_Parameter], for_mouse: list[_Parameter], mouse: Any
) -> Callable[[], Any]:
    """Fill each parameter with the mouse, one of its calls, the start, its default or an unknown."""
    positional, keywords = [], {}
    for parameter in parameters:
        if parameter in for_mouse:
            value = mouse
        elif names.mouse_call(parameter.name) in ("move", "hasCheese"):
            value = getattr(mouse, parameter.name)
        elif not parameter.is_required:
            continue
        elif (value := origin(parameter.name)) is None:
            value = Unknown(
                f"the parameter {parameter.name} of {name}, for which there is no value: the mouse is blind. "
                f"{BLIND} If {parameter.name} is no part of the maze, give it a default."
            )
        if parameter.is_positional and parameter.is_required:
            positional.append(value)
        else:
            keywords[parameter.name] = value
    return partial(function, *positional, **keywords)
