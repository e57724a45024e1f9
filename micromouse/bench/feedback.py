"""A page of feedback for each student: their marks, and the smallest maze in which their search fails."""

import os
import re
import shlex
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from html import escape
from itertools import count as numbers
from itertools import pairwise
from pathlib import Path
from string import Template
from typing import Any, NamedTuple
from urllib.parse import quote

from hal.model.grid import Cell, Direction, cells_along
from hal.text import printable
from micromouse.bench.harness import Benchmark
from micromouse.bench.smallest import Smallest, find_smallest, layouts
from micromouse.files import OutputKind, check_replaceable, write_atomically
from micromouse.run.pool import Case
from micromouse.solvers.handins import HandIn
from micromouse.solvers.solver import Allowance, SolverError, what_was_run
from micromouse.terminal import count
from micromouse.view.svg import maze_svg
from simulator import Maze
from simulator.mazes.formats import drawing

FEEDBACK = OutputKind("page of feedback", b"<!doctype html><!-- micromouse feedback -->")

_MAZE_FILE = "smallest.txt"
_SHOWN_TRIES, _SHOWN_FAILURES = 40, 20
_DRAWN_MOVES = 2000
_OUT_OF_TIME = "The time for trying further mazes ran out."
_LANE = 0.1  # cells; the line keeps so far to its right, so that the way back does not hide the way there


class Student(NamedTuple):
    """Whom a page is for."""

    hand_in: HandIn
    marks: dict[str, Any]
    """The student's own grades, as JSON has them."""
    page: Path


def page_paths(folder: Path, hand_ins: Sequence[HandIn]) -> list[Path]:
    """Name each student's page. Raises `SolverError` if that would cost a file of another kind."""
    paths: list[Path] = []
    taken = set()
    for hand_in in hand_ins:
        student = _student(hand_in)
        names = (f"{student}.html" if number == 1 else f"{student}-{number}.html" for number in numbers(1))
        name = next(name for name in names if _as_disks_compare(name) not in taken)
        taken.add(_as_disks_compare(name))
        paths.append(folder / name)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        for path in paths:
            check_replaceable(path, FEEDBACK)
    except ValueError as error:
        raise SolverError(f"{error}. Give --feedback another folder.") from None
    return paths


def write_page(benchmark: Benchmark, allowance: Allowance, student: Student) -> bool:
    """Write a student's page, with the smallest maze in which the search fails. Tell whether it has one."""
    hand_in, marks, path = student
    failed = _smallest_failed(benchmark.cases, marks["results"])
    setting = replace(benchmark.setting, seed=failed.seed if failed else 0)
    found = None
    if hand_in.solver:
        found = find_smallest(hand_in.solver, setting, allowance, failed.maze if failed else None)
    options = ["--seed", str(setting.seed), *allowance.as_options()]
    write_atomically(path, _page(hand_in, marks, found, options))
    return bool(found and found.failure)


def _smallest_failed(cases: list[Case], results: list[dict[str, Any]]) -> Case | None:
    """Pick the smallest of the teacher's mazes in which a search has failed on the grid, as it then was."""
    by_path = {str(case.path): case for case in cases}
    failed = []
    for result in results:
        if result["problem"] and result["robot_seconds"] is None:
            case = by_path[result["maze"]]
            failed.append(case if result["cheese"] else replace(case, maze=case.maze.without_cheese()))
    return min(failed, key=lambda case: len(case.maze.distances()), default=None)


def _page(hand_in: HandIn, marks: dict[str, Any], found: Smallest | None, options: Sequence[str]) -> bytes:
    """Write one student's page. `options` are those with which `find` repeats a search in a small maze."""
    failures = [result for result in marks["results"] if result["problem"]]
    sections = [_marks(marks)]
    if marks["function"]:
        has_failed = bool(failures or (found and found.failure))
        sections.append(f"<p>{_text(what_was_run(marks['function'], has_failed))}</p>")
    if found is None:
        sections.append(f"<h2>Your search could not be run</h2>{_problem(hand_in, marks['first_problem'])}")
    else:
        sections.append(_smallest(hand_in, found, options, has_failed=bool(failures)))
        sections += [_failures(hand_in, failures)] if failures else []
    template = Template(Path(__file__).with_name("feedback.html").read_text(encoding="utf-8"))
    html = template.substitute(student=_text(_student(hand_in)), sections="\n".join(sections))
    return html.encode(errors="replace")


def _marks(marks: dict[str, Any]) -> str:
    """Say how often the search was right."""
    said = (
        f"Your search was right in <b>{marks['right_with_cheese']} of {marks['with_cheese']}</b> mazes with "
        f"cheese, and in <b>{marks['right_without_cheese']} of {marks['without_cheese']}</b> without."
    )
    if marks["moves_over_ours"]:
        said += (
            f" Where it was right, it made {marks['moves_over_ours']:.2f} times as many moves as our find."
        )
    return f"<p>{said}</p>"


def _smallest(hand_in: HandIn, found: Smallest, options: Sequence[str], has_failed: bool) -> str:
    """Show the smallest maze, what the mouse did there, what was wrong, and how to repeat it."""
    run = found.failure
    if not (run and run.maze):
        nothing = "No small maze was found in which it fails" if has_failed else "No mistake was found"
        return f"<h2>{nothing}</h2><p>{_right_up_to(found)} {'' if found.finished else _OUT_OF_TIME}</p>"
    maze = run.maze
    unmarked = "" if has_failed else "<p>This maze does not count in the marks above.</p>"
    return f"""{_how_small(found, len(maze.distances()))}{unmarked}
<figure>
<div role="img" aria-label="The maze and the mouse's way">{_picture(maze, run.moves)}</div>
<figcaption>{_caption(maze, run.cell)}</figcaption>
</figure>
<h3>What was wrong</h3>{_problem(hand_in, run.problem)}
<h3>The way that the mouse went</h3>{_way(found)}
<h3>How to repeat it</h3>{_repeating(hand_in, maze, options)}"""


def _caption(maze: Maze, end: Cell) -> str:
    """Say in words what the picture shows."""
    cheese = "There is no cheese."
    if maze.goals:
        colour = "" if maze.start in maze.goals else ", which is yellow"
        cheese = f"The cheese is in {' and '.join(map(str, sorted(maze.goals)))}{colour}."
    return (
        f"The mouse starts in the green cell, {maze.start}, and ends at the blue dot, {end}. {cheese} "
        "Cells are counted as (x, y) from the bottom left."
    )


def _right_up_to(found: Smallest) -> str:
    if not found.right_up_to:
        return ""
    mazes = sum(len(layouts(cells + 1)) for cells in range(found.right_up_to))
    return (
        f"Your search was right in all {mazes} mazes of up to {count(found.right_up_to, 'cell')}, with every "
        "start, and with one cheese in any cell or with none."
    )


def _how_small(found: Smallest, cells: int) -> str:
    """Write the heading, and say in what sense a maze of so many cells is the smallest."""
    size = f"The mouse can reach {count(cells, 'cell')} here."
    if cells <= found.right_up_to + 1:
        return f"<h2>The smallest maze in which it fails</h2><p>{size} {_right_up_to(found)}</p>"
    no_less = "Wall up any one of its passages, and your search is right."
    return (
        f"<h2>The smallest maze that we found in which it fails</h2><p>{size} This maze was cut down from "
        f"one in which your search failed. {no_less if found.finished else _OUT_OF_TIME} "
        f"{_right_up_to(found)} Not all mazes between those sizes were tried, so a smaller one may exist.</p>"
    )


def _picture(maze: Maze, moves: Sequence[Direction]) -> str:
    """Draw the maze, with a line for the mouse's way and a dot where it has ended."""
    cells = cells_along(maze.start, moves)
    line: list[tuple[float, float]] = [maze.start]
    for (x, y), (next_x, next_y) in pairwise(cells[: _DRAWN_MOVES + 1]):
        dx, dy = _LANE * (next_x - x), _LANE * (next_y - y)
        line += [(x + dx + dy, y + dy - dx), (next_x - dx + dy, next_y - dy - dx)]
    way = " ".join(f"{x:.2f},{maze.height - 1 - y:.2f}" for x, y in line)
    return maze_svg(maze, spots=cells[-1:]).replace("</svg>", f'<polyline class="way" points="{way}"/></svg>')


def _way(found: Smallest) -> str:
    """List the first moves that the search has asked for."""
    if not found.tries:
        return "<p>Your search did not try to move.</p>"
    shown = found.tries[:_SHOWN_TRIES]
    items = "".join(
        f"<li>{side}</li>" if moved else f'<li class="wall">{side}: wall</li>' for side, moved in shown
    )
    more = len(found.tries) - len(shown)
    return f'<ol class="tries">{items}</ol>' + (
        f"<p>It asked for {count(more, 'more move')}.</p>" if more else ""
    )


def _repeating(hand_in: HandIn, maze: Maze, options: Sequence[str]) -> str:
    """Give the maze's file, and the command that searches it."""
    assert hand_in.solver
    text = drawing.write(maze)
    solver = _own(hand_in, hand_in.solver.name).replace(os.sep, "/")
    command = ["micromouse", "find", _MAZE_FILE, "--solver", solver, "--sim", "grid", *options]
    command += [] if maze.goals else ["--no-cheese"]
    link = f'<a download="{_MAZE_FILE}" href="data:text/plain,{quote(text)}">{_MAZE_FILE}</a>'
    where = "in the folder that you handed in" if hand_in.path.is_dir() else "beside your file"
    return f"""<p>Save this maze as {link} {where}.</p>
<pre id="maze">{text}</pre>
<p>Run this command there. Add <code>--html run.html</code> for a page that plays the search step by step.</p>
<pre id="command">{_text(" ".join(map(_quoted, command)))}</pre>"""


def _quoted(word: str) -> str:
    """Quote a word for the student's shell, which may be Windows's. All shells take double quotes."""
    if re.fullmatch(r"[\w./:-]+", word):
        return word
    return shlex.quote(word) if set(word) & set('"$`!\\') else f'"{word}"'


def _failures(hand_in: HandIn, failures: list[dict[str, Any]]) -> str:
    """List the teacher's mazes in which the search has failed."""
    items = []
    for failure in failures[:_SHOWN_FAILURES]:
        maze, cheese = _text(Path(failure["maze"]).name), "with" if failure["cheese"] else "without"
        items.append(f"<li><b>{maze}</b>, {cheese} cheese: {_text(_own(hand_in, failure['problem']))}</li>")
    more = len(failures) - len(items)
    rest = f"<p>It also failed in {count(more, 'other run')}.</p>" if more else ""
    return f"<h2>The graded mazes in which it failed</h2><ul>{''.join(items)}</ul>{rest}"


def _problem(hand_in: HandIn, problem: str | None) -> str:
    return f'<p class="problem">{_text(_own(hand_in, problem or ""))}</p>'


def _own(hand_in: HandIn, text: str) -> str:
    """Name the student's files as the student knows them, without the teacher's folders."""
    path = hand_in.path
    for folder in (path, path.parent) if path.is_dir() else (path.parent,):
        for spelled in (folder.absolute(), folder):
            text = re.sub(rf"(?<![^\s'\"(]){re.escape(str(spelled))}[/\\]", "", text)
    return text


def _student(hand_in: HandIn) -> str:
    return hand_in.path.name if hand_in.path.is_dir() else hand_in.path.stem


def _as_disks_compare(name: str) -> str:
    """Spell a file's name so that two which are the same file on Windows or macOS are equal."""
    return unicodedata.normalize("NFC", name).casefold()


def _text(text: str) -> str:
    """Keep a user's text from being read as markup."""
    return escape(printable(text))
