"""Finding the entry of a solver's file: the function or the method that starts its search."""

import re
from typing import NamedTuple

from micromouse.solvers.source import names
from micromouse.solvers.source.callers import answers_for
from micromouse.solvers.source.outline import Function, Outline, asked, calls_in

_USUAL_NAME = re.compile("find|(find|get|search|searchfor|locate)(the)?cheese")
_DEMONSTRATION = re.compile("main|test.*|demo.*|example.*")


class EntryError(ValueError):
    """A file has no search, or several. The message says how to name one."""


class Entry(NamedTuple):
    """A function that may start the search. A method's `owner` may have inherited it."""

    owner: str | None
    function: Function

    def __str__(self) -> str:
        return f"{self.owner}.{self.function.name}" if self.owner else self.function.name


def choose_entry(outline: Outline, named: str | None) -> str:
    """Name the entry, as FUNCTION or CLASS.METHOD. The user may have `named` it, or only its class."""
    if named and named not in outline.classes:
        return named
    if not named and _has_find(outline):
        find = outline.members(None).get("find")
        if not find or find.node.args.args or find.node.decorator_list:
            return "find"
        entries = [Entry(None, find)]
    else:
        entries = searches(outline, named)
    entries = list(dict.fromkeys(outer for entry in entries for outer in _outermost(outline, entry, named)))
    if len(entries) > 1:
        listed = ", ".join(map(str, entries))
        raise EntryError(f"it has several searches: {listed}. Name one, as in FILE.py:{entries[0]}.")
    return str(entries[0]) if entries else named or "find"


def searches(outline: Outline, owner: str | None = None) -> list[Entry]:
    """List the likeliest entries that the file defines, or that one class has.

    They ask for the cheese, and no other calls them. Those with a usual name, such as `getCheese`, go first.
    """
    entries = _entries(outline, owner)
    searching = [entry for entry in entries if _searches(outline, entry.function)]
    likeliest = (
        [entry for entry in searching if _is_usual(entry.function)]
        or [entry for entry in searching if not _demonstrates(outline, entry.function)]
        or [entry for entry in entries if _is_usual(entry.function)]
    )
    return _uncalled(outline, likeliest)


def _outermost(outline: Outline, entry: Entry, only: str | None) -> list[Entry]:
    """List the functions that have the last word on an entry's answer. That may be the entry itself."""
    inner = outline.reach([entry.function])
    callers = [
        Entry(function.owner and (only or function.owner), function)
        for function in (outline.members(only).values() if only else outline.functions)
        if not (function.is_nested or function.name.startswith("__") or function in inner)
        and answers_for(outline, function, entry.function)
    ]
    return _uncalled(outline, callers) or [entry]


def _uncalled(outline: Outline, entries: list[Entry]) -> list[Entry]:
    """Keep the entries that no other of them calls, if there are any."""
    helpers = {each for entry in entries for each in outline.reach([entry.function])[1:]}
    return [entry for entry in entries if entry.function not in helpers] or entries


def _has_find(outline: Outline) -> bool:
    """Tell whether the file has a `find` outside any class. One that needs several arguments is a helper."""
    if find := outline.members(None).get("find"):
        return len(find.required) <= 1 or bool(find.node.decorator_list)
    outside = [statement for statement in outline.tree.body if statement not in outline.classes.values()]
    return "find" in names.bound(names.run_at_once(outside))


def _entries(outline: Outline, only: str | None) -> list[Entry]:
    """List all functions and methods that could be entries at all."""
    owners = [only] if only else [None, *(name for name in outline.classes if _adds_to_search(outline, name))]
    return [
        Entry(owner, function)
        for owner in owners
        for function in outline.members(owner).values()
        if function not in outline.stand_ins
        and not function.name.startswith("__")
        and not _DEMONSTRATION.fullmatch(names.plain(function.name))
    ]


def _adds_to_search(outline: Outline, owner: str) -> bool:
    """Tell whether a class is more than a test, or than another class with a maze to try it in."""
    if any(names.last_name(base) == "TestCase" for base in outline.classes[owner].bases):
        return False
    inherited = {name for base in outline.family(owner)[1:] for name in outline.members(base)}
    own = [
        method
        for method in outline.members(owner).values()
        if method.owner == owner and method.name not in names.CONSTRUCTORS and method not in outline.stand_ins
    ]
    return any(method.name in inherited or _searches(outline, method) or _is_usual(method) for method in own)


def _searches(outline: Outline, function: Function) -> bool:
    """Tell whether a function both moves and asks for the cheese, itself or through others."""
    nodes = [node for each in outline.reach([function]) for node in each.all_nodes]
    return bool(asked(nodes)) and "move" in map(names.last_name, nodes)


def _is_usual(function: Function) -> bool:
    return bool(_USUAL_NAME.fullmatch(names.plain(function.name))) and len(function.required) <= 1


def _demonstrates(outline: Outline, function: Function) -> bool:
    """Tell whether a function only tries the search out, with a mouse that it makes itself."""
    makes = outline.makes_stand_in([function])
    return (
        makes and not asked(function.nodes) and not function.owner and "move" not in calls_in(function.nodes)
    )
