"""Leaving out a file's demonstration: the statements with which its author has tried the search out.

A file with a function that is given the mouse, and with no demonstration, is run whole. In any other file,
a statement below the search is run only if it makes or changes something that the search needs, and never if
it runs the search itself.
"""

import ast

from micromouse.solvers.source import names
from micromouse.solvers.source.outline import Outline, asked, calls_in, reads_more

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
_EVERY_NAME = "*"  # as `from module import *` binds
_TESTING = {"unittest.main", "pytest.main", "doctest.testmod"}
_SHOWING = {"print", "pprint", "exit", "quit"}


class _Statement:
    """A statement outside any function or class, and what it does to the file's variables."""

    def __init__(self, outline: Outline, node: ast.stmt, entry: str | None, unused: list[ast.AST]) -> None:
        self.node = node
        self.is_definition = isinstance(node, _DEFINITIONS)
        nodes = [] if _is_main_guard(node) else list(names.run_at_once([node]))
        decorators = [ast.Call(each, [], []) for each in getattr(node, "decorator_list", ())]
        called = outline.called_by(nodes + decorators)
        calls = calls_in(nodes).union(*(calls_in(function.nodes) for function in called))
        self.binds = names.bound([node] if isinstance(node, ast.ClassDef) else nodes)
        self.reads = names.globals_read(node, unused) if nodes else set()
        self.changes = self.binds.union(*(function.changes for function in called))
        if not self.is_definition:
            self.changes |= names.changed(nodes) | _handed_over(nodes)
        asks = asked(nodes) or any(asked(function.nodes) for function in called)
        moves_stand_in = any(function in outline.stand_ins for function in called)
        calls_entry = entry in calls_in(each for each in nodes if _calls_a_name(each))
        runs_tests = any(isinstance(each, ast.Call) and ast.unparse(each.func) in _TESTING for each in nodes)
        self.searches = bool(asks or moves_stand_in or calls_entry or runs_tests) and entry not in self.binds
        self.waits_for_input = "input" in calls


def without_demonstration(outline: Outline, entry: str | None) -> list[ast.stmt]:
    """List the statements that are to be run. `entry` is None for a file that the solver imports."""
    root = entry and entry.partition(".")[0]
    drives_another = any(asked(function.nodes) - {"self", ""} for function in outline.functions)
    unused: list[ast.AST] = [] if drives_another else [function.node for function in outline.stand_ins]
    statements = [_Statement(outline, node, root, unused) for node in outline.tree.body]
    if _is_plain(outline, root) and not any(statement.searches for statement in statements):
        return outline.tree.body
    if root and not any({root, _EVERY_NAME} & statement.binds for statement in statements):
        root = None
    above = statements[: _start_of_search(statements, root)]
    if outline.stand_ins and root:  # the maze of a stand-in may well be read from a file that is not here
        above = [each for each in above if not each.binds or _imports(each)]
    candidates = _apart_from_trials(statements, input_too=not root)
    constants = [statement for statement in candidates if _is_constant(statement.node)]
    needed = {root} if root else {name for statement in candidates for name in statement.binds}
    needed |= _own_mice(outline, entry)
    return [statement.node for statement in _needed(candidates, above + constants, needed | {_EVERY_NAME})]


def _own_mice(outline: Outline, entry: str | None) -> set[str]:
    """List the classes with stand-ins, if the search needs a mouse of such a class for its attributes."""
    if not entry or entry == "find":
        return set()
    owner, _, name = entry.rpartition(".")
    search = [each for each in outline.members(owner or None).values() if each.name == name]
    owners = {stand_in.owner for stand_in in outline.stand_ins if stand_in.owner}
    return owners if reads_more(outline.reach(search)) else set()


def _is_plain(outline: Outline, root: str | None) -> bool:
    """Tell whether a file can do without a maze of its own, as one with a `find(mouse)` can."""
    if root is None:
        return not outline.stand_ins
    return root not in outline.classes and all(function.owner for function in outline.stand_ins)


def _start_of_search(statements: list[_Statement], root: str | None) -> int:
    """Count the statements above the entry, and above any other that has to do with the cheese."""
    for index, statement in enumerate(statements):
        nodes = list(ast.walk(statement.node))
        defines_has_cheese = "hasCheese" in map(names.mouse_call, names.bound(nodes))
        if root in statement.binds or defines_has_cheese or asked(nodes):
            return index
    return len(statements)


def _apart_from_trials(statements: list[_Statement], input_too: bool) -> list[_Statement]:
    """Drop what runs the search (or asks for input), and what goes on from there.

    That is whatever uses a result, or changes a variable that was set before the search was run.
    """
    kept = []
    results: set[str] = set()
    known: set[str] = set()
    settled: set[str] = set()
    for statement in statements:
        uses_result = not statement.is_definition and (statement.reads - statement.binds) & results
        if statement.searches or uses_result or (input_too and statement.waits_for_input):
            results |= statement.binds - known
            settled = set(known) if statement.searches else settled
        elif statement.is_definition or not statement.changes & settled:
            kept.append(statement)
            known |= statement.binds
            results -= statement.binds
            if isinstance(statement.node, ast.FunctionDef | ast.ClassDef):
                settled = set()  # the demonstration has not been the end of the file
    return kept


def _needed(statements: list[_Statement], anyway: list[_Statement], needed: set[str]) -> list[_Statement]:
    """Pick some statements `anyway`, those that change a `needed` variable, and all that these need."""
    picked: list[_Statement] = []
    while True:
        more = [statement for statement in statements if statement in anyway or statement.changes & needed]
        if more == picked:
            return picked
        picked = more
        needed = needed.union(*(statement.reads for statement in picked))


def _handed_over(nodes: list[ast.AST]) -> set[str]:
    """List the variables that a call on a line of its own is given, as `shuffle(SIDES)` may change them."""
    calls = [node.value for node in nodes if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)]
    return names.paths_of(
        argument for call in calls if names.last_name(call.func) not in _SHOWING for argument in call.args
    )


def _calls_a_name(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Name)


def _is_constant(node: ast.stmt) -> bool:
    """Tell whether a statement only names a value, such as a table of steps that a stand-in needs."""
    computes = any(isinstance(each, ast.Call | ast.Subscript) for each in ast.walk(node))
    return isinstance(node, ast.Assign) and not computes


def _imports(statement: _Statement) -> bool:
    return any(isinstance(node, ast.alias) for node in names.run_at_once([statement.node]))


def _is_main_guard(node: ast.stmt) -> bool:
    match node:
        case ast.If(test=ast.Compare(left=ast.Name(id="__name__"), ops=[ast.Eq()]), orelse=[]):
            return True
    return False
