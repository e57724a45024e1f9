"""Running a solver's file, and those of its folder that it imports, each without its demonstration."""

import __future__

import ast
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from micromouse.solvers.inside import unknown
from micromouse.solvers.inside.directions import given_direction
from micromouse.solvers.inside.reporter import Reporter
from micromouse.solvers.source import names
from micromouse.solvers.source.constructors import UNKNOWN, guard_constructors
from micromouse.solvers.source.demonstration import without_demonstration
from micromouse.solvers.source.entry import choose_entry
from micromouse.solvers.source.lookups import guard_lookups
from micromouse.solvers.source.outline import Outline

_NAME = "__solver__"


class _Compiled(NamedTuple):
    outline: Outline
    code: CodeType
    left_out: list[ast.stmt]


class Loader:
    """Loads one solver, afresh for each search. It is also the finder of the solver's own modules."""

    def __init__(self, reporter: Reporter, file: str, source: str, named: str | None) -> None:
        """Raises SyntaxError or `EntryError`. Nothing of the solver is run yet."""
        outline = Outline(file, source)
        self.entry = choose_entry(outline, named)
        self.modules: dict[ModuleType, Outline] = {}
        """The solver's modules that have been loaded, its own first."""
        self._reporter, self._file = reporter, file
        self._compiled = {file: _compile(outline, self.entry)}
        self._path = Path(file).absolute()
        # After Python's own modules, so that a classmate's queue.py hides nothing.
        installed = [at for at, folder in enumerate(sys.path) if folder.endswith("-packages")]
        sys.path.insert(min(installed, default=len(sys.path)), str(self._path.parent))
        # A file in a package `src` may import `src.tools`.
        imported = outline.imports()
        sys.path += [str(folder.parent) for folder in self._path.parents if folder.name in imported]
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)

    def load(self) -> ModuleType:
        """Run the solver's file as an imported module. Nothing remains of an earlier search."""
        for module in self.modules:
            sys.modules.pop(module.__name__, None)
        self.modules = {}
        module = sys.modules[_NAME] = ModuleType(_NAME)
        module.__file__ = str(self._path)
        module.__package__, module.__path__ = _NAME, [str(self._path.parent)]  # for `from . import tools`
        self._run(module, self._file)
        return module

    def left_out(self, name: str) -> int | None:
        """Find a line that would have set this variable, had it not been taken for a demonstration."""
        statements = (statement for compiled in self._compiled.values() for statement in compiled.left_out)
        setting = (each for each in statements if name in names.bound(names.run_at_once([each])))
        return next((statement.lineno for statement in setting), None)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """Find a module as Python would. If it is one of the solver's own, become its loader."""
        spec: Any = PathFinder.find_spec(name, path, target)
        if spec and isinstance(spec.loader, SourceFileLoader) and self._reporter.own_name(spec.origin):
            spec.loader = _OwnFileLoader(name, spec.origin, self._run)
            return spec  # type: ignore[no-any-return]
        return None

    def _run(self, module: ModuleType, file: str) -> None:
        if file not in self._compiled:
            self._compiled[file] = _compile(Outline(file, Path(file).read_bytes()), entry=None)
        outline, code, _ = self._compiled[file]
        self.modules[module] = outline
        vars(module)[UNKNOWN] = unknown
        if outline.takes_as_given("Direction"):
            vars(module)["Direction"] = given_direction()
        exec(code, vars(module))


class _OwnFileLoader(SourceFileLoader):
    """Python's loader of source files, with another way to run them."""

    def __init__(self, name: str, file: str, run: Callable[[ModuleType, str], None]) -> None:
        super().__init__(name, file)
        self._run = run

    def exec_module(self, module: ModuleType) -> None:
        self._run(module, self.path)


def _compile(outline: Outline, entry: str | None) -> _Compiled:
    """Compile what is to be run of a file. Annotations are not evaluated, as they may name what is given."""
    kept = outline.statements = without_demonstration(outline, entry)
    guard_lookups(outline)
    guard_constructors(outline)
    flags = __future__.annotations.compiler_flag
    code = compile(ast.Module(kept, []), outline.file, "exec", flags)
    return _Compiled(outline, code, [statement for statement in outline.tree.body if statement not in kept])
