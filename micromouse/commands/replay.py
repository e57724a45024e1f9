"""`micromouse replay`"""

import csv
import io
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from hal.config.load import parse_robot
from hal.journal.recorder import Record
from hal.journal.replay import first_difference
from micromouse.commands import options
from micromouse.files import write_atomically
from micromouse.logs.logfile import LogError, read_log
from micromouse.terminal import Status, count, out
from micromouse.view.page import page
from micromouse.view.story import Story

app = typer.Typer()

_SIGNALS = {
    "t": ["seconds"],
    "counts": ["left_count", "right_count"],
    "ranges": ["left_raw", "front_raw", "right_raw"],
    "target": ["target_raw"],
    "battery": ["battery_raw"],
    "button": ["button_raw"],
    "volts": ["left_volts", "right_volts"],
    "speeds": ["speed", "turn_rate"],
    "pose": ["x", "y", "heading"],
    "truth": ["true_x", "true_y", "true_heading"],
}


@app.command(epilog="Example: micromouse replay run.jsonl --check")
def replay(
    log: Annotated[
        Path, typer.Argument(metavar="LOG", dir_okay=False, help="From --log, or from a real run.")
    ],
    html: options.Html = None,
    signals: Annotated[
        Path | None, options.output("table of signals", b"seconds,", "--csv", help="Export the signals.")
    ] = None,
    check: Annotated[
        bool,
        typer.Option("--check", help="Feed the readings to today's code. Exits 1 if it differs."),
    ] = False,
) -> None:
    """Play a recorded run. With no option, this writes its page beside LOG."""
    html = html or (None if signals or check else log.with_suffix(".html"))
    if log.resolve() in (path.resolve() for path in (html, signals) if path):
        raise typer.BadParameter("that would overwrite the log")
    try:
        if html:
            story = Story(next(records := read_log(log)))
            for record in records:
                story(record)
            write_atomically(html, page(story))
            out.print(f"Wrote {html}.")
        if signals:
            write_atomically(signals, _table(read_log(log)))
            out.print(f"Wrote {signals}.")
        if check:
            _check(log)
    except LogError:
        raise
    except (LookupError, TypeError, ValueError, ArithmeticError, StopIteration) as error:
        raise LogError(f"{log}: a record is damaged ({error!r})") from None


def _check(log: Path) -> None:
    header = next(records := read_log(log))
    steps, difference = first_difference(parse_robot(header["robot_file"], f"{log}, its robot file"), records)
    if difference:
        out.print(
            f"The first difference is at step {difference.step}, at t = {difference.time:.3f}.", style="bold"
        )
        out.print(f"Recorded: {difference.recorded}\nNow:      {difference.now}")
        out.print("A log of an earlier release differs wherever the robot's code has changed since.")
        raise typer.Exit(Status.NO)
    if not steps:
        raise LogError(f"{log}: it holds no readings to check (a run on the grid never does)")
    out.print(f"Today's code gives the same commands in all {count(steps, 'step')}.")


def _table(records: Iterable[Record]) -> str:
    """Numbers only, so that no spreadsheet can take a cell for a formula."""
    writer = csv.writer(text := io.StringIO())
    writer.writerow(column for columns in _SIGNALS.values() for column in columns)
    for record in (record for record in records if record["kind"] == "step"):
        row = []
        for key, columns in _SIGNALS.items():
            values = record.get(key) if len(columns) > 1 else [record.get(key)]
            row += [
                round(value, 6) if isinstance(value, int | float) else ""
                for value in values or [None] * len(columns)
            ]
        writer.writerow(row)
    return text.getvalue()
