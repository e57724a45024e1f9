"""The outline of a solver's file: its functions, which of them call which, and its stand-ins for the mouse.

People write their own `move` and `hasCheese` to try a search out, as empty stubs or over a maze of their
own. Those are *stand-ins*. A `hasCheese` that only asks another mouse is none, and nor is its `move`.
"""

import ast
from collections.abc import Iterable, Iterator
from functools import cached_property

from micromouse.solvers.source import names
from micromouse.solvers.source.names import CONSTRUCTORS, Definition, last_name, mouse_call

ITSELF = {"self", "cls", ""}
"""How `asked` names a call that goes to no other object."""


class Function:
    """A function, a method, or a function inside either."""

    def __init__(self, node: Definition, owner: str | None, is_nested: bool) -> None:
        self.node, self.name, self.is_nested = node, node.name, is_nested
        self.owner = owner
        """The name of the class in which it stands."""
        self.nodes = list(names.run_at_once(node.body))
        """What runs when it is called."""
        self.all_nodes = list(ast.walk(node))
        """The same, with what stands in its lambdas and inner functions."""

    @property
    def is_method(self) -> bool:
        """Whether it stands directly in a class."""
        return bool(self.owner) and not self.is_nested

    @property
    def required(self) -> list[str]:
        """The parameters that have no default, apart from `self`."""
        arguments = self.node.args
        positional = [each.arg for each in (*arguments.posonlyargs, *arguments.args)]
        required = positional[: len(positional) - len(arguments.defaults)]
        return [name for name in required if name not in ("self", "cls")]

    @property
    def is_stub(self) -> bool:
        """Whether its body is only `pass`, `...` or a docstring."""
        return all(isinstance(node, ast.Pass | ast.Expr | ast.Constant) for node in self.nodes)

    @property
    def forwards(self) -> bool:
        """Whether it is a call of the mouse that passes the same call on to another mouse."""
        call = mouse_call(self.name)
        return any(
            mouse_call(last_name(node.func)) == call and len(node.args) == (call == "move")
            for node in self.all_nodes
            if isinstance(node, ast.Call)
        )

    @cached_property
    def changes(self) -> set[str]:
        """The paths that it changes, apart from its local variables."""
        return names.changed(self.nodes) - names.local_names(self.node)


class Outline:
    """What can be told of a file without running it. Calls are followed by name, within this file."""

    def __init__(self, file: str, source: str | bytes) -> None:
        """Raises SyntaxError if the source is not Python."""
        self.file = file
        self.tree = ast.parse(source, file)
        self.statements = self.tree.body
        """Those that are run. The loader leaves the demonstration out."""
        latest = {node.name: node for node in self.tree.body if isinstance(node, Definition | ast.ClassDef)}
        self.classes = {name: node for name, node in latest.items() if isinstance(node, ast.ClassDef)}
        self.functions = list(_functions(latest.values(), owner=None, is_nested=False))
        self.stand_ins = list(self._stand_ins())
        """The functions in whose place our mouse's calls may go."""
        self._by_name: dict[str, list[Function]] = {}
        for function in self.functions:
            self._by_name.setdefault(function.name, []).append(function)

    def members(self, owner: str | None) -> dict[str, Function]:
        """Get a class's methods, with those that it inherits in this file; or, for None, the functions."""
        family = [owner] if owner is None else reversed(self.family(owner))
        return {
            function.name: function
            for each in family
            for function in self.functions
            if function.owner == each and not function.is_nested
        }

    def family(self, owner: str) -> list[str]:
        """List a class and those in this file from which it inherits."""
        family = [owner]
        for name in family:
            bases = map(last_name, self.classes[name].bases if name in self.classes else ())
            family += [base for base in bases if base in self.classes and base not in family]
        return family

    def reach(self, functions: Iterable[Function]) -> list[Function]:
        """List these functions, and all that they call or name, in any number of steps, but no stand-in."""
        reached = list(functions)
        for function in reached:
            named = (each for node in function.all_nodes for each in self._meant_by(node, function.owner))
            reached += [each for each in dict.fromkeys(named) if each not in (*reached, *self.stand_ins)]
        return reached

    def called_by(self, nodes: Iterable[ast.AST], owner: str | None = None) -> list[Function]:
        """List the functions that these nodes call, in any number of steps."""
        called = list(dict.fromkeys(self._callees(nodes, owner)))
        for function in called:
            callees = dict.fromkeys(self._callees(function.nodes, function.owner))
            called += [each for each in callees if each not in called]
        return called

    def run_by(self, function: Function) -> list[Function]:
        """List a function and all that it calls."""
        return [function, *self.called_by(function.nodes, function.owner)]

    def makes_stand_in(self, functions: Iterable[Function]) -> bool:
        """Tell whether any of these functions makes a mouse of its own."""
        owners = {function.owner for function in self.stand_ins}
        made = {name for function in functions for name in calls_in(function.nodes) if name in self.classes}
        return any(owners.intersection(self.family(name)) for name in made)

    def imports(self) -> set[str]:
        """List the names in the file's imports: "a", "b" and "c" for `from a.b import c`."""
        dotted = [node.name for node in self._nodes if isinstance(node, ast.alias)]
        dotted += [node.module or "" for node in self._nodes if isinstance(node, ast.ImportFrom)]
        return {name for each in dotted for name in each.split(".") if name}

    def takes_as_given(self, name: str) -> bool:
        """Tell whether the file uses a name that it never defines."""
        return name in self._undefined

    @cached_property
    def _nodes(self) -> list[ast.AST]:
        return list(ast.walk(self.tree))

    @cached_property
    def _undefined(self) -> set[str]:
        return names.globals_read(self.tree) - names.bound(self._nodes)

    def _callees(self, nodes: Iterable[ast.AST], owner: str | None) -> Iterator[Function]:
        for node in nodes:
            if isinstance(node, ast.Call):
                yield from self._meant_by(node.func, owner)

    def _meant_by(self, node: ast.AST, owner: str | None) -> list[Function]:
        """List the functions that an expression may stand for. A class stands for its constructor."""
        name = last_name(node)
        if isinstance(node, ast.Name) and name in self.classes:
            return [method for method in self.members(name).values() if method.name in CONSTRUCTORS]
        is_method = isinstance(node, ast.Attribute)
        meant = [function for function in self._by_name.get(name, ()) if function.is_method == is_method]
        own = [function for function in meant if function.owner == owner]
        return own if own and (not is_method or names.path_of(node) == f"self.{name}") else meant

    def _stand_ins(self) -> Iterator[Function]:
        for owner in (None, *self.classes):
            own = [each for each in self.functions if each.owner == owner and not each.is_nested]
            calls = [function for function in own if mouse_call(function.name)]
            has_cheese = [call for call in calls if mouse_call(call.name) == "hasCheese"]
            if any(not call.forwards for call in has_cheese):
                yield from calls
            elif not has_cheese and any(asked(each.all_nodes) & {"self", ""} for each in own):
                yield from (call for call in calls if not call.forwards)  # it takes only hasCheese as given


def _functions(nodes: Iterable[ast.AST], owner: str | None, is_nested: bool) -> Iterator[Function]:
    """List the functions that these statements define, and those inside them."""
    for node in nodes:
        if isinstance(node, ast.ClassDef) and not (owner or is_nested):
            yield from _functions(node.body, node.name, is_nested)
        elif isinstance(node, Definition):
            function = Function(node, owner, is_nested)
            yield function
            yield from _functions(function.nodes, owner, is_nested=True)


def calls_in(nodes: Iterable[ast.AST]) -> set[str]:
    """List the names that these nodes call."""
    return {last_name(node.func) for node in nodes if isinstance(node, ast.Call)}


def reads_more(functions: list[Function]) -> bool:
    """Tell whether these functions read more of another mouse than its calls, as `mouse.row` does."""
    nodes = [node for function in functions for node in function.all_nodes]
    others = [node for node in nodes if isinstance(node, ast.Attribute) and not mouse_call(node.attr)]
    return bool({last_name(node.value) for node in others} & (asked(nodes) - ITSELF))


def asked(nodes: Iterable[ast.AST]) -> set[str]:
    """List whom these nodes ask for the cheese: "mouse" for `self.mouse.hasCheese`, "" for a function."""
    whom = set()
    for node in nodes:
        match node:
            case ast.Attribute(value=receiver, attr=name) if mouse_call(name) == "hasCheese":
                whom.add(last_name(receiver) or "?")
            case ast.Name(id=name, ctx=ast.Load()) if mouse_call(name) == "hasCheese":
                whom.add("")
    return whom
