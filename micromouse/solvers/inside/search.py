"""Making a solver's entry ready to be called: its object, its arguments, and our mouse's way in.

A search is either given our mouse as an argument, or gets our mouse's calls in place of its stand-ins.
"""

from collections.abc import Callable, Mapping
from functools import partial
from inspect import Parameter, getattr_static, isfunction, signature
from types import ModuleType
from typing import Any, NamedTuple

from micromouse.solvers.inside.reporter import Reporter
from micromouse.solvers.inside.stand_ins import StandIns
from micromouse.solvers.inside.unknown import BLIND, Unknown, origin
from micromouse.solvers.source import names
from micromouse.solvers.source.callers import blank_arguments
from micromouse.solvers.source.edges import edge_test
from micromouse.solvers.source.entry import EntryError, choose_entry
from micromouse.solvers.source.outline import ITSELF, Outline, asked, reads_more

_MOUSE_NAMES = {"mouse", "robot", "rat"}
_MAZE_NAMES = {"maze", "grid", "board", "room", "layout"}
_ANY_ARGUMENTS = Parameter("arguments", Parameter.VAR_POSITIONAL)  # as a decorator's wrapper takes


class Search(NamedTuple):
    """A search that is ready to run."""

    run: Callable[[], object]
    is_given_mouse: bool
    """Whether it gets our mouse as an argument, rather than in place of its stand-ins."""
    stand_ins: StandIns | None = None
    edge_test: tuple[str, int] | None = None
    """The file and the line at which it seems to test for the maze's edge."""


class _Habits(NamedTuple):
    """How a search comes by its mouse."""

    asks: set[str]
    """Whom it asks for the cheese."""
    makes_own: bool
    has_stand_ins: bool
    """Whether its files have any, or take a global mouse as given."""
    reads_more: bool
    """Whether it reads more of a mouse than the calls, as `mouse.row` does."""
    edge_test: tuple[str, int] | None

    @property
    def drives_itself(self) -> bool:
        """Whether it calls only its own `hasCheese`, or a global one."""
        return bool(self.asks) and self.asks <= ITSELF


def prepare(reporter: Reporter, modules: Mapping[ModuleType, Outline], entry: str, mouse: Any) -> Search:
    """Make the search ready. The reporter's place becomes the search's first line."""
    cls, name, function = _look_up(modules, entry)
    code = getattr(function, "__code__", None)
    definition = [(code.co_filename, code.co_firstlineno)] if code else []
    takes_self = bool(cls) and isfunction(getattr_static(cls, name))
    of_search = _parameters(function, takes_self)
    of_constructor = _parameters(cls.__init__, takes_self=True) if cls else []  # type: ignore[misc]
    habits = _habits(modules, cls, name)
    takes_only_mouse = not cls and _takes_only_mouse(of_search, habits)
    if takes_only_mouse and entry == "find":
        reporter.locate(definition)
        return Search(partial(function, mouse), is_given_mouse=True)

    reporter.tell("runs", f"{cls.__name__}.{name}" if cls else name)
    for_mouse = of_search[:1] if takes_only_mouse else _for_mouse(of_search + of_constructor, habits)
    own_class = _stand_in_class(modules) if for_mouse and habits.reads_more else None
    stand_ins = StandIns(modules, mouse) if habits.drives_itself or own_class or not for_mouse else None
    if stand_ins and own_class:
        mouse = _own_mouse(own_class, stand_ins, mouse)
    given = {parameter.name: mouse for parameter in for_mouse}
    if cls and stand_ins and not own_class:
        stand_ins.equip(cls)
    searcher = _with_arguments(cls, cls.__name__, of_constructor, given, mouse)() if cls else None
    if stand_ins:
        stand_ins.hide_mazes(searcher)

    reporter.locate(definition)
    bound = getattr(searcher, name) if cls else function
    run = _with_arguments(bound, name, of_search, _blank_arguments(modules, cls, name) | given, mouse)
    return Search(run, bool(for_mouse), stand_ins, habits.edge_test)


def _stand_in_class(modules: Mapping[ModuleType, Outline]) -> type | None:
    """Find the class of the solver's own mouse. Of several, the last is likeliest to build on the others."""
    for module, outline in modules.items():
        for stand_in in reversed(outline.stand_ins):
            if isinstance(cls := getattr(module, stand_in.owner or "", None), type):
                return cls
    return None


def _own_mouse(cls: type, stand_ins: StandIns, mouse: Any) -> object:
    """Make a mouse of the solver's own class, which has our mouse's calls and its own position."""
    stand_ins.equip(cls)
    parameters = _parameters(cls.__init__, takes_self=True)  # type: ignore[misc]
    own = _with_arguments(cls, cls.__name__, parameters, {}, mouse)()
    stand_ins.hide_mazes(own)
    return own


def _blank_arguments(modules: Mapping[ModuleType, Outline], cls: type | None, name: str) -> dict[str, object]:
    """Get the blank values, such as an empty set, with which the solver's own file starts its search."""
    outline = next(iter(modules.values()))
    search = outline.members(cls.__name__ if cls else None).get(name)
    return blank_arguments(outline, search) if search else {}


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


def _habits(modules: Mapping[ModuleType, Outline], cls: type | None, name: str) -> _Habits:
    """Read them from the search, from its class's constructor, and from all that those call."""
    owners = {each.__name__ for each in cls.__mro__} if cls else {None}
    asks: set[str] = set()
    passed_on: set[str] = set()  # by a base class, which may be in another file
    makes_own = reads_own = False
    edge_tests: list[tuple[str, int]] = []
    for outline in modules.values():
        members = [member for owner in owners for member in outline.members(owner).values()]
        reached = outline.reach(each for each in members if each.name in (name, *names.CONSTRUCTORS))
        asks.update(*(asked(function.all_nodes) for function in reached))
        passed_on.update(*(asked(each.nodes) for each in members if cls and names.mouse_call(each.name)))
        makes_own |= outline.makes_stand_in(reached)
        reads_own |= reads_more(reached)
        searching = outline.reach(each for each in members if each.name == name)
        searching = [each for each in searching if each.name not in names.CONSTRUCTORS]
        edge_tests += [(outline.file, line) for line in map(edge_test, searching) if line]
    has_stand_ins = any(each.stand_ins or each.takes_as_given("mouse") for each in modules.values())
    return _Habits(asks | passed_on, makes_own, has_stand_ins, reads_own, next(iter(edge_tests), None))


def _parameters(function: Any, takes_self: bool) -> list[Parameter]:
    """List the parameters that a caller fills. `*arguments` counts only if there is no other."""
    try:
        parameters = list(signature(function, follow_wrapped=False).parameters.values())
    except ValueError:  # it is written in C, as the wrapper of `functools.cache` is
        return [_ANY_ARGUMENTS]
    named = [each for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    if named or not parameters:
        return named[takes_self:]
    return [_ANY_ARGUMENTS]


def _takes_only_mouse(parameters: list[Parameter], habits: _Habits) -> bool:
    """Tell whether a function is a plain `find(mouse)`, under whichever name it takes the mouse."""
    if not parameters or habits.drives_itself or any(each.default is each.empty for each in parameters[1:]):
        return False
    first = parameters[0]
    if first.kind is first.KEYWORD_ONLY or (habits.makes_own and first.name in _MAZE_NAMES):
        return False
    return first.default is first.empty or not habits.has_stand_ins


def _for_mouse(parameters: list[Parameter], habits: _Habits) -> list[Parameter]:
    """Pick the parameters that get our mouse: those with a mouse's name, or else the first that could."""
    named = [
        each for each in parameters if names.plain(each.name) in _MOUSE_NAMES or each.name in habits.asks
    ]
    if named or habits.drives_itself or habits.makes_own:
        return named
    required = [each for each in parameters if each.default is each.empty]
    required.sort(key=lambda each: each.kind is each.VAR_POSITIONAL)
    return [each for each in required if len(required) == 1 or origin(each.name) is None][:1]


def _with_arguments(
    function: Any, name: str, parameters: list[Parameter], given: Mapping[str, object], mouse: Any
) -> Callable[[], Any]:
    """Fill each parameter with what is given, a call of the mouse, the start, its default or an unknown."""
    positional, keywords = [], {}
    for parameter in parameters:
        is_required = parameter.default is parameter.empty
        if parameter.name in given:
            value = given[parameter.name]
        elif names.mouse_call(parameter.name) in ("move", "hasCheese"):
            value = getattr(mouse, parameter.name)
        elif not is_required or parameter.kind is parameter.VAR_POSITIONAL:
            continue
        elif (value := origin(parameter.name)) is None:
            value = Unknown(_why_no_value(parameter.name, name))
        if parameter.kind is parameter.POSITIONAL_ONLY or (
            is_required and parameter.kind is not parameter.KEYWORD_ONLY
        ):
            positional.append(value)
        else:
            keywords[parameter.name] = value
    return partial(function, *positional, **keywords)


def _why_no_value(parameter: str, function: str) -> str:
    """Say why a parameter is unknown, with the likelier cure first."""
    why = f"the parameter {parameter} of {function}, for which there is no value"
    if parameter in _MAZE_NAMES:
        return f"{why}: the mouse is blind. {BLIND}"
    return f"{why}. Give it a default. If it tells of the maze, do without it instead: the mouse is blind."
