"""Finding where a search tests for the maze's edge, as in `row + down >= 0` or `x in range(9)`."""

import ast
import re
from collections.abc import Iterator
from itertools import pairwise

from micromouse.solvers.source import names
from micromouse.solvers.source.outline import Function, calls_in

_ROW_OR_COLUMN = re.compile("(n|new|next)?(row|col|column|[rcxy])[0-9]?")
_STEP = re.compile("d(elta)?(row|col|[rcxyij])")


def edge_test(function: Function) -> int | None:
    """Find the first line that sets a limit to a row or a column.

    Those are known by their names, or else by coming as a pair, of which each is compared with zero.
    One comparison does that for both in `all(value >= 0 for value in cell)`.
    """
    limited = list(_limited(function))
    lines = [value.lineno for value, limit in limited if _is_coordinate(value) and not _is_coordinate(limit)]
    lines += _tests_for_first_line(function)
    by_zero = [value for value, limit in limited if ast.unparse(limit) in ("0", "-1") and _may_be_one(value)]
    compared = set(map(ast.unparse, by_zero))
    if len(compared) > 1 or compared & _standing_for_several(function):
        lines += [value.lineno for value in by_zero]
    return min(lines, default=None)


def _limited(function: Function) -> Iterator[tuple[ast.expr, ast.expr]]:
    """Yield each value that is compared with a limit, and that limit. A range stands for its start, 0."""
    for node in function.all_nodes:
        if isinstance(node, ast.Compare):
            for operator, (left, right) in zip(
                node.ops, pairwise([node.left, *node.comparators]), strict=True
            ):
                if isinstance(operator, names.ORDERINGS):
                    yield from ((left, right), (right, left))
                elif isinstance(operator, ast.In | ast.NotIn) and "range" in calls_in([right]):
                    yield left, ast.Constant(0)
                elif isinstance(operator, ast.Eq | ast.NotEq) and ast.unparse(right) == "-1":
                    yield left, right


def _standing_for_several(function: Function) -> set[str]:
    """List the variables with which `all` or `any` goes through several values."""
    calls = [node for node in function.all_nodes if isinstance(node, ast.Call)]
    return names.bound(names.run_at_once(call for call in calls if ast.unparse(call.func) in ("all", "any")))


def _tests_for_first_line(function: Function) -> list[int]:
    """List the lines with a test such as `row == 0`. Two that are joined ask for the start instead."""
    tests = {node for node in function.all_nodes if isinstance(node, ast.Compare) and _is_at_zero(node)}
    joined = [tests.intersection(node.values) for node in function.all_nodes if isinstance(node, ast.BoolOp)]
    return [test.lineno for test in tests.difference(*(each for each in joined if len(each) > 1))]


def _is_at_zero(test: ast.Compare) -> bool:
    match test:
        case ast.Compare(ops=[ast.Eq() | ast.NotEq()], comparators=[ast.Constant(value=0)]):
            return _is_coordinate(test.left)
    return False


def _is_coordinate(value: ast.AST) -> bool:
    """Tell whether an expression is a row or a column by its name, such as `self.row + 1` or `pos[0]`."""
    match value:
        case ast.BinOp(left=left, op=ast.Add() | ast.Sub(), right=right):
            return _is_coordinate(left) != _is_coordinate(right)  # or else it is a distance
        case ast.Subscript(value=pair):
            return names.is_position(names.last_name(pair))
        case ast.Call(func=ast.Name(id="min" | "max"), args=arguments):
            return any(_is_coordinate(each) or names.is_position(names.last_name(each)) for each in arguments)
    name = names.plain(names.last_name(value))
    return bool(_ROW_OR_COLUMN.fullmatch(name)) or (names.is_coordinate(name) and name not in ("i", "j"))


def _may_be_one(value: ast.expr) -> bool:
    """Tell whether an expression could be a row or a column. A length or a step is none."""
    is_step = _STEP.fullmatch(names.plain(names.last_name(value)))
    return not (is_step or isinstance(value, ast.Call | ast.Constant))
