"""Post-and-wall drawings.

o---o---o
|     G |
o   o---o
| S     |
o---o---o
"""

import re
from collections.abc import Sequence
from itertools import chain, pairwise

from hal.model.grid import Direction
from simulator.mazes.formats.notes import check_notes, outside
from simulator.mazes.formats.reading import Marks
from simulator.mazes.formats.text import Line, with_first_indented
from simulator.mazes.maze import OPEN_BITS, Maze, check_size

_POSTS = "o+.O"
_UNSEEN = "."
_FIRST_WALL = re.compile(r"\s*[oO+.](-{1,3}| \. )[oO+.]")
_FIRST_GAP = re.compile(r"\s*[oO+.]( {1,3})[oO+.]")
_ONLY_POSTS = re.compile(r"\s*[o+](?:(?:-{1,3}| {1,3})[o+])+")
_ONLY_CELLS = re.compile(r"[ |][ |SGsg]+")
# The beginning of a row of posts, or a whole row of cells.
_ROW = re.compile(r"\s*(?:[oO+.](?:-{2,3}| {2,3})[oO+.]|[o+](?:[- .]| \. )[o+]|\|[ SGsg][ .|SGsg]+$)")
_WORDS = re.compile("[a-zA-Z]{2} [a-zA-Z]|[a-z]{3}")
_WIDE_WALL, _WIDE_GAP = re.compile(r"[o+]-{2,3}[o+]"), re.compile(r"[o+] {2,3}[o+]")
_MARK_IN_A_WALL = re.compile(r"[o+][- ]{0,2}([SGEsge])[- ]{0,2}[o+]")
_MARKS = {"s", "g", "e"}
_LABELS = {"start", "entrance", "entry", "in", "goal", "exit", "out", "end", "finish", "cheese"}
_ARROWS = re.compile(r"\b[vV]\b|[-<>^|()/\\\u2190-\u21ff]")


def recognises(lines: Sequence[Line]) -> bool:
    """Say whether the lines hold a drawing.

    They do with a row of posts next to a row of cells or, where gaps leave no | to tell that by, with both
    walls and gaps between posts.
    """
    for index, line in enumerate(lines):
        nearby = [other.text for other in lines[max(index - 1, 0) : index + 2]]
        if _FIRST_WALL.match(line.text) and any("|" in text for text in nearby):
            return True
        if _ONLY_POSTS.fullmatch(line.text) and any(map(_ONLY_CELLS.fullmatch, nearby)):
            return True
    rows = [line.text for line in lines if _is_row(line.text)]
    return any(map(_WIDE_WALL.search, rows)) and any(map(_WIDE_GAP.search, rows))


def read(lines: Sequence[Line]) -> tuple[Maze, Marks]:
    """Read the drawing and its marks from among any titles and notes. A MazeError names the wrong line."""
    rows = with_first_indented(_find_rows(lines))
    if noted := next((row for row in rows if _has_a_note(row.text)), None):
        raise noted.error("a note stands within or beside the drawing; put it above or below")
    for row in rows:
        if mark := _MARK_IN_A_WALL.search(row.text):
            raise row.error(f"{mark[1]!r} stands in a row of posts; put S or G inside the cell next to it")
    rows, pitch = _lined_up(rows, lines)
    width, height = len(rows[0].text) // pitch, len(rows) // 2
    check_notes(lines, rows)

    floors = [_read_floor(row, pitch, outer=index in (0, height)) for index, row in enumerate(rows[::2])]
    marks = Marks()
    openings = []
    for index, row in enumerate(rows[1::2]):
        sides = _read_sides(row, pitch)
        _read_marks(row, pitch, height - 1 - index, marks)
        cells = zip(floors[index], sides[1:], floors[index + 1], sides, strict=False)  # up, right, down, left
        openings.append(bytes([OPEN_BITS[cell] for cell in cells]))
    _check_for_marks_outside(lines, rows, marks)
    if unseen := _count_unseen(rows, pitch):
        marks.warnings.append(
            f"sides that are marked as not yet seen (.) are taken as open: {unseen:,} in all"
        )
    return Maze(width, height, b"".join(reversed(openings))).with_gaps(), marks


def _lined_up(rows: Sequence[Line], lines: Sequence[Line]) -> tuple[list[Line], int]:
    """Give the rows without their indent and all equally long, and the characters from post to post."""
    top = rows[0] if rows else lines[0]
    first_side = _first_side(top)
    if not first_side:
        raise top.error("the outer wall is missing: a drawing begins with a row of posts, such as o---o---o")
    pitch = len(first_side) + 1
    width = (len(top.text) - top.indent - 1) // pitch
    rows = _with_blank_rows(rows)
    check_size(width, max(len(rows) // 2, 1))
    if len(rows) % 2 == 0 or len(rows) == 1:
        raise (rows or lines)[-1].error("the drawing ends without its outer wall, or a line above is missing")
    length = width * pitch + 1
    rows = [_trimmed(row, top.indent, length, may_be_short=index % 2 == 1) for index, row in enumerate(rows)]
    return rows, pitch


def _first_side(line: Line) -> str | None:
    """Return what stands between a line's first two posts, or None if it is no row of posts."""
    match = _FIRST_WALL.match(line.text) or _FIRST_GAP.match(line.text)
    return match[1] if match else None


def _check_for_marks_outside(lines: Sequence[Line], rows: Sequence[Line], marks: Marks) -> None:
    """Raise MazeError at a line above or below the drawing that only points out its start or its goal.

    Words may do so, if the drawing has both marks itself.
    """
    is_marked = marks.start and marks.goals
    for line in chain(*outside(lines, rows)):
        words = _ARROWS.sub(" ", line.text).split()
        found = {word.lower() for word in words}
        if found and found <= _MARKS | _LABELS and (found <= _MARKS or not is_marked):
            raise line.error(f"{words[0]!r} stands outside the drawing; put S or G inside the cell instead")


def _with_blank_rows(rows: Sequence[Line]) -> list[Line]:
    """Put back each blank line between two rows of posts. It is a row of cells that is open at both ends."""
    steps = [
        below.number - above.number
        for above, below in pairwise(rows)
        if not (_first_side(above) and _first_side(below))
    ]
    usual_step = min(steps, default=1)  # over 1 where every line is followed by a blank one
    whole = list(rows[:1])
    for above, below in pairwise(rows):
        if _first_side(above) and _first_side(below) and below.number - above.number == 2 * usual_step:
            whole.append(Line(above.number + usual_step, ""))
        whole.append(below)
    return whole


def _is_row(text: str) -> bool:
    """Say whether a line looks like part of a drawing, and not like a title or a note."""
    return bool(_ROW.match(text)) and not _WORDS.search(text)


def _find_rows(lines: Sequence[Line]) -> Sequence[Line]:
    """Return the lines from the drawing's first row to its last.

    They include any rows with a mistake at its top and its bottom, so that none passes for a note.
    """
    inside = [index for index, line in enumerate(lines) if _is_row(line.text)]
    if not inside:
        return []
    first, last = inside[0], inside[-1]
    length = len(lines[(first + last + 1) // 2].text)

    def is_nearly_row(line: Line) -> bool:
        text = line.text
        if re.fullmatch(r"\s*[o+|].*[o+|] ", text[: length + 1]):
            text = text[:length]  # a note stands beside it
        between_posts = re.search(r"[o+]-+[o+]", text) or _MARK_IN_A_WALL.match(text.lstrip())
        has_walls = (between_posts and not _WORDS.search(text)) or text.count("|") >= 2
        return has_walls and abs(len(text) - length) <= 1

    while first > 0 and is_nearly_row(lines[first - 1]):
        first -= 1
    while last + 1 < len(lines) and is_nearly_row(lines[last + 1]):
        last += 1
    return lines[first : last + 1]


def _has_a_note(text: str) -> bool:
    """Say whether a word follows a gap, with no wall (|) after it."""
    from_last_wall = text[max(text.rfind("|"), 0) :]
    _, *after_gap = re.split("[o+|] ", from_last_wall, maxsplit=1)
    return bool(re.search("[a-z]{2}", "".join(after_gap)))


def _trimmed(line: Line, indent: int, length: int, may_be_short: bool) -> Line:
    """Take the indent off a row, and make it `length` characters long. A gap on the right leaves it short."""
    text = line.text[indent:].ljust(length) if may_be_short else line.text[indent:]
    if line.text[:indent].strip() or len(text) != length:
        raise line.error(
            f"this row ends in column {len(line.text)}, but the first runs from column {indent + 1} to "
            f"{indent + length}: the rows are ragged"
        )
    return Line(line.number, text)


def _read_floor(line: Line, pitch: int, outer: bool) -> list[bool]:
    """Read whether each side on a row of posts is open. On an `outer` row an unseen one is not."""
    if strange := line.text[::pitch].strip(_POSTS + " "):
        raise line.error(f"expected a row of posts (o or +), but found {strange[0]!r} in place of one")
    sides = [line.text[at : at + pitch - 1] for at in range(1, len(line.text), pitch)]
    wall, gap = "-" * (pitch - 1), " " * (pitch - 1)
    if unknown := {side for side in set(sides) - {wall, gap} if side.strip() != _UNSEEN}:
        raise _not_a_wall(line, min(unknown), wall)
    return [side == gap if outer else side != wall for side in sides]


def _read_sides(line: Line, pitch: int) -> list[bool]:
    """Read whether each side on a row of cells is open. At either end an unseen one is not."""
    sides = line.text[::pitch]
    if strange := sides.strip("| " + _UNSEEN):
        raise _not_a_wall(line, strange[0], "|")
    return [sides[0] == " ", *(side != "|" for side in sides[1:-1]), sides[-1] == " "]


def _not_a_wall(line: Line, found: str, wall: str) -> Exception:
    """Make the error for what was `found` in place of a wall or a gap."""
    return line.error(f"expected a wall ({wall}) or blank space, but found {found!r}")


def _count_unseen(rows: Sequence[Line], pitch: int) -> int:
    """Count the inner sides that are marked as not yet seen."""
    in_floors = sum(row.text.count(_UNSEEN) - row.text[::pitch].count(_UNSEEN) for row in rows[2:-1:2])
    return in_floors + sum(row.text[pitch:-1:pitch].count(_UNSEEN) for row in rows[1::2])


def _read_marks(line: Line, pitch: int, y: int, marks: Marks) -> None:
    """Add the start and the goals on a row of cells to `marks`."""
    if line.text.count("|") != line.text[::pitch].count("|"):
        raise line.error("a wall (|) does not line up with the posts")
    for mark in re.finditer(r"[^ |]", line.text):
        cell = mark.start() // pitch, y
        if mark.start() % pitch == 0:
            continue  # an unseen side
        if mark[0] in "Ss":
            marks.set_start(cell, line)
        elif mark[0] in "Gg":
            marks.goals.add(cell)
        else:
            raise line.error(f"cell {cell} holds {mark[0]!r}; the marks are S (start) and G (goal)")


def write(maze: Maze) -> str:
    """Draw a maze with o for its posts, S in its start and G in each goal."""
    labels = dict.fromkeys(maze.goals, " G ")
    labels[maze.start] = "SG " if maze.start in maze.goals else " S "
    top = ["---o" if maze.has_wall(cell, Direction.UP) else "   o" for cell in maze.border(Direction.UP)]
    lines = ["o" + "".join(top)]
    for y in reversed(range(maze.height)):
        row, floor = ["|" if maze.has_wall((0, y), Direction.LEFT) else " "], ["o"]
        for x in range(maze.width):
            row.append(labels.get((x, y), "   "))
            row.append("|" if maze.has_wall((x, y), Direction.RIGHT) else " ")
            floor.append("---o" if maze.has_wall((x, y), Direction.DOWN) else "   o")
        lines.append("".join(row))
        lines.append("".join(floor))
    return "\n".join(lines) + "\n"
