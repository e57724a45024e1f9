"""What a class hands in: for each student a Python file, or a folder with a solver somewhere in it."""

import os
import re
import warnings
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from micromouse.solvers.solver import Solver, SolverError, read_solver
from micromouse.solvers.source.entry import searches
from micromouse.solvers.source.outline import Outline

_MOST_FILES = 200  # of Python, in one student's folder
_PACKED = {".zip", ".7z", ".rar", ".tar", ".gz", ".tgz"}
_TESTS = re.compile(r"tests?|test_.*|.*_tests?|conftest")
_NO_STUDENTS = re.compile(r"index|readme|licen[cs]e|manifest|(submission_)?metadata|grades|desktop|thumbs")
_LIBRARIES = {"site-packages", "node_modules"}


@dataclass(frozen=True)
class HandIn:
    """One student's work. Without a solver it has a `problem`, and still gets its row and its page."""

    name: str
    """As the table shows it."""
    path: Path
    """The student's file or folder."""
    solver: Solver | None
    problem: str | None = None


class _Candidate(NamedTuple):
    """A file that may be a student's solver."""

    solver: Solver
    has_find: bool
    imports: set[str]


def read_hand_ins(names: list[str], ours: Collection[Path] = ()) -> tuple[list[HandIn], list[str]]:
    """Read each of these solvers once. A folder stands for the files and the folders in it.

    Also return what in such a folder is no student's, and why. `ours` are the folders of the mazes and of
    the feedback, and the table of grades.
    """
    hand_ins, skipped = [], []
    for name in names:
        if not os.path.isdir(name):
            solver = read_solver(name)
            hand_ins.append(HandIn(name, solver.path, solver))
            continue
        for path in sorted(Path(name).iterdir()):
            if _is_hidden(path.name):
                continue
            if why := _why_no_student(path, {each.resolve() for each in ours}):
                skipped.append(f"{path}: {why}")
            else:
                hand_ins.append(_hand_in(path))
    if names and not hand_ins:
        raise SolverError("\n".join([f"{names[0]}: this folder holds no .py file, and no folder", *skipped]))
    return list(dict.fromkeys(hand_ins)), skipped


def _why_no_student(path: Path, ours: set[Path]) -> str | None:
    """Say why something in the folder of a class is no student's work, or give None if it may be."""
    if path.resolve() in ours:
        return "a folder of mazes or of feedback" if path.is_dir() else "the table of grades"
    if path.is_dir() or path.suffix.lower() in (".py", ".ipynb", *_PACKED):
        return None
    if path.parent.resolve() in ours:
        return "no .py file, in the folder of the mazes or of the feedback"
    return "no student's work, by its name" if _NO_STUDENTS.fullmatch(path.stem.lower()) else None


def _hand_in(path: Path) -> HandIn:
    """Read one student's file or folder."""
    try:
        if path.is_dir():
            return HandIn(str(path), path, _solver_in(path))
        if path.suffix.lower() != ".py":
            raise SolverError(f"{path}: it is no .py file. {_cure_for([path])}")
        return HandIn(str(path), path, read_solver(str(path)))
    except SolverError as error:
        return HandIn(str(path), path, None, str(error))


def _solver_in(folder: Path) -> Solver:
    """Find the one file that holds a student's search, among its helpers and its tests."""
    files = list(islice((path for path in _files(folder) if path.suffix.lower() == ".py"), _MOST_FILES + 1))
    if not files:
        raise SolverError(f"{folder}: it holds no .py file. {_cure_for(list(_files(folder)))}")
    if len(files) > _MOST_FILES:
        raise SolverError(f"{folder}: it holds over {_MOST_FILES} .py files. Hand in only the search.")
    files = [path for path in files if not _is_test(path.relative_to(folder))] or files
    if len(files) == 1:
        return read_solver(str(files[0]))
    candidates = list(filter(None, map(_candidate, files)))
    candidates = [each for each in candidates if each.has_find] or candidates
    imported = {name for each in candidates for name in each.imports - {each.solver.path.stem}}
    candidates = [each for each in candidates if each.solver.path.stem not in imported] or candidates
    if not candidates:
        raise SolverError(
            f"{folder}: none of its {len(files)} .py files has a find, or a search with move and hasCheese."
        )
    if len({each.solver.source for each in candidates}) > 1:
        listed = ", ".join(each.solver.path.relative_to(folder).as_posix() for each in candidates)
        raise SolverError(
            f"{folder}: several files hold a search: {listed}. Keep one, or name it with --solver."
        )
    return candidates[0].solver


def _candidate(path: Path) -> _Candidate | None:
    """Read a file, if it seems to hold a search. One that does not compile is judged by its words."""
    try:
        solver = read_solver(str(path))
    except SolverError:
        return None
    has_find = bool(re.search(r"^\s*def find\(|^find\s*=", solver.source, re.MULTILINE))
    try:
        with warnings.catch_warnings(action="ignore"):
            outline = Outline(str(path), solver.source)
        entries = searches(outline)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        seems_to = has_find or re.search(r"has_?cheese", solver.source, re.IGNORECASE)
        return _Candidate(solver, has_find, set()) if seems_to else None
    has_find = any(entry.function.name == "find" for entry in entries)
    return _Candidate(solver, has_find, outline.imports()) if entries else None


def _files(folder: Path) -> Iterator[Path]:
    """Yield a student's own files, in order. Virtual environments and what archivers add are passed over."""
    for parent, folders, files in os.walk(folder):
        if "pyvenv.cfg" in files and Path(parent) != folder:
            folders.clear()
            continue
        folders[:] = sorted(name for name in folders if not (_is_hidden(name) or name in _LIBRARIES))
        paths = (Path(parent, name) for name in sorted(files) if not name.startswith("."))
        yield from filter(os.path.isfile, paths)


def _is_hidden(name: str) -> bool:
    """Tell whether a name is such as `.git`, `__pycache__` or `__MACOSX`."""
    return name.startswith((".", "__"))


def _is_test(path: Path) -> bool:
    return any(_TESTS.fullmatch(part.lower()) for part in path.with_suffix("").parts)


def _cure_for(files: list[Path]) -> str:
    """Say how to get a solver from these files."""
    suffixes = {path.suffix.lower() for path in files}
    if suffixes & _PACKED:
        return "Unpack the archive first."
    if ".ipynb" in suffixes:
        return "Export the notebook as a Python script."
    if any(path.stem.lower().endswith(".py") for path in files):
        return "Rename the file, so that its name ends in .py."
    return "The search must be in a Python file."
