"""What a search's callers tell of it: which of them gives the real answer, and what they pass to it."""

import ast
import re
from collections.abc import Iterable
from contextlib import suppress

from micromouse.solvers.source import names
from micromouse.solvers.source.outline import Function, Outline, asked, calls_in

_TRIAL = re.compile("test|demo|example|check|verify|bench")
_SOLUTION = re.compile("solve|solution|search|find|cheese")
_REPEATING = (ast.For, ast.While, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_EMPTY = {"list()": "[]", "dict()": "{}"}


def answers_for(outline: Outline, caller: Function, search: Function) -> bool:
    """Tell whether a function calls the search, and has an answer of its own that is the solution's.

    One that only passes the search's answer on has none, and nor has one that tries the search out.
    """
    returned, reached = _returned(caller), outline.reach([caller])[1:]
    if search not in reached:
        return False
    calls = _calls_of({each.name for each in reached if search in outline.reach([each])}, caller.nodes)
    if not calls or _is_trial(caller, calls):
        return False
    is_solution = bool(_SOLUTION.search(names.plain(caller.name)))
    if not returned:  # it has forgotten to, if the file expects an answer of it
        return is_solution and _is_asked_for_answer(outline, caller)
    if not _returned(search):
        return any(_is_truth(outline, value) or not isinstance(value, ast.Constant) for value in returned)
    if not (is_solution or _may_be_solution(outline, caller, calls)):
        return False
    passed_on = _passed_on(caller, calls)
    own = [value for value in returned if value not in passed_on]
    if not all(_is_truth(outline, each) or (is_solution and ast.unparse(each) in ("0", "1")) for each in own):
        return False
    if not passed_on:
        return True
    uses_mouse = bool(asked(caller.nodes)) or "move" in calls_in(caller.nodes)
    return uses_mouse or any(ast.unparse(value) != "False" for value in own)


def blank_arguments(outline: Outline, search: Function) -> dict[str, object]:
    """Get what the file's own calls start a search with, if that is blank, as in `search(0, 0, set())`."""
    within = {node for function in outline.reach([search]) for node in function.all_nodes}
    outside = [node for node in ast.walk(outline.tree) if node not in within]
    blanks = {}
    for call in _calls_of({search.name}, outside):
        given = dict(zip(search.required, call.args, strict=False))
        given |= {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}
        for parameter, argument in given.items():
            for value in _values_of(argument, outside)[:1] or [argument]:
                with suppress(ValueError, TypeError):  # it is no literal
                    text = ast.unparse(value)
                    literal = ast.literal_eval(_EMPTY.get(text, text))
                    if literal in (None, [], {}, set(), [(0, 0)], {(0, 0)}):
                        blanks[parameter] = literal
    return blanks


def _calls_of(called: set[str], nodes: Iterable[ast.AST]) -> list[ast.Call]:
    return [node for node in nodes if isinstance(node, ast.Call) and names.last_name(node.func) in called]


def _returned(function: Function) -> list[ast.expr]:
    """List what a function returns, apart from None."""
    values = (node.value for node in function.nodes if isinstance(node, ast.Return))
    return [value for value in values if value and ast.unparse(value) != "None"]


def _values_of(variable: ast.AST, nodes: Iterable[ast.AST]) -> list[ast.expr]:
    """List what these nodes assign to a variable or an attribute of this name."""
    name = names.last_name(variable)
    assignments = (node for node in nodes if isinstance(node, ast.Assign))
    return [node.value for node in assignments if name and name in map(names.last_name, node.targets)]


def _passed_on(caller: Function, calls: list[ast.Call]) -> list[ast.expr]:
    """List the returned values that are the answer of these calls, or are True because that answer is."""

    def is_answer(value: ast.expr) -> bool:
        return set(_values_of(value, caller.nodes) or [value]) <= set(calls)

    branches = [node.body for node in caller.nodes if isinstance(node, ast.If) and is_answer(node.test)]
    if_found = [node.value for body in branches for node in body if isinstance(node, ast.Return)]
    return [
        value
        for value in _returned(caller)
        if is_answer(value) or (value in if_found and ast.unparse(value) == "True")
    ]


def _may_be_solution(outline: Outline, caller: Function, calls: list[ast.Call]) -> bool:
    """Tell whether a function prints nothing, and works on what it is given or is asked for an answer."""
    if "print" in calls_in(caller.nodes):
        return False
    drops_answer = any(isinstance(node, ast.Expr) and node.value in calls for node in caller.nodes)
    return bool(caller.required or caller.owner) or (drops_answer and _is_asked_for_answer(outline, caller))


def _is_asked_for_answer(outline: Outline, function: Function) -> bool:
    """Tell whether the file uses what a call of a function returns."""
    nodes = list(ast.walk(outline.tree))
    dropped = [node.value for node in nodes if isinstance(node, ast.Expr)]
    return any(call not in dropped for call in _calls_of({function.name}, nodes))


def _is_trial(caller: Function, calls: list[ast.Call]) -> bool:
    """Tell whether a function is a test: by its name, by what it asserts, or by searching several mazes."""
    name = names.plain(caller.name)
    loops = [node for node in caller.nodes if isinstance(node, _REPEATING)]
    if _TRIAL.search(name) or any(node in calls for loop in loops for node in ast.walk(loop)):
        return True
    asserts = any(isinstance(node, ast.Assert) for node in caller.nodes)
    return (len(calls) > 1 or asserts) and not _SOLUTION.search(name)


def _is_truth(outline: Outline, value: ast.expr) -> bool:
    """Tell whether an expression is plainly True or False. A flag is known by what it is set to."""
    match value:
        case ast.Constant(value=bool()) | ast.UnaryOp(op=ast.Not()) | ast.BoolOp():
            return True
        case ast.Compare(comparators=[ast.Constant()]):
            return True
        case ast.IfExp(body=one, orelse=other):
            return _is_truth(outline, one) and _is_truth(outline, other)
        case ast.Call(func=called):
            return names.last_name(called) == "bool" or bool(asked([called]))
    return any(ast.unparse(each) in ("True", "False") for each in _values_of(value, ast.walk(outline.tree)))
