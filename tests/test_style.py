"""What keeps the source easy to search."""

import ast
from collections import Counter

from tests.helpers import ROOT


def type_names(module):
    """The classes and type aliases that a module defines."""
    for node in ast.parse(module.read_text(encoding="utf-8")).body:
        if isinstance(node, ast.ClassDef):
            yield node.name.lstrip("_")
        elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            name = node.targets[0].id.lstrip("_")
            if name[0].isupper() and not name.isupper():
                yield name


def test_no_name_is_used_for_two_types():
    """Each driver's module has a `Wiring`, by which it is found."""
    modules = [
        path
        for package in ("controller", "firmware", "hal", "simulator", "micromouse")
        for path in (ROOT / package).rglob("*.py")
    ]
    names = Counter(name for module in modules for name in type_names(module))
    assert [name for name, times in names.items() if times > 1] == ["Wiring"]
