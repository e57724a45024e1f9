"""`micromouse replay`: a recorded run as a page, a table or a test."""

from pathlib import Path
from typing import Annotated

import typer

from hal.config.load import parse_robot
from hal.journal.replay import first_difference
from micromouse import files
from micromouse.commands import options
from micromouse.logs.logfile import LogError, blaming_the_log, read_log
from micromouse.logs.signals import signals_csv
from micromouse.outputs import write_page_of_log
from micromouse.terminal import Status, count, out

app = typer.Typer()


@app.command(epilog="Example: micromouse replay run.jsonl --check")
def replay(
    log: Annotated[
        Path, typer.Argument(metavar="LOG", dir_okay=False, help="From --log, or from a real run.")
    ],
    html: options.Html = None,
    signals: Annotated[
        Path | None, options.output(files.SIGNALS, "--csv", help="Export the signals.")
    ] = None,
    check: Annotated[
        bool,
        typer.Option("--check", help="Feed the readings to today's code. Exits 1 if it differs."),
    ] = False,
) -> None:
    """Play a recorded run. With no option, this writes its page beside LOG."""
    if not (html or signals or check):
        html = log.with_suffix(".html")
    if log.resolve() in (path.resolve() for path in (html, signals) if path):
        raise typer.BadParameter("that would overwrite the log")
    if html:
        write_page_of_log(log, html)
        out.print(f"Wrote {html}.")
    if signals:
        header, records = read_log(log)
        with blaming_the_log(log):
            table = signals_csv(header.robot_file, records)
        files.write_atomically(signals, table)
        out.print(f"Wrote {signals}.")
    if check:
        _check(log)


def _check(log: Path) -> None:
    header, records = read_log(log)
    with blaming_the_log(log):
        steps, difference = first_difference(
            parse_robot(header.robot_file, f"{log}, its robot file"), records
        )
    if difference:
        out.print(
            f"The first difference is at step {difference.step}, at t = {difference.time:.3f}.", style="bold"
        )
        out.print(f"Recorded: {difference.recorded}\nNow:      {difference.today}")
        out.print("A log of an earlier release differs wherever the robot's code has changed since.")
        raise typer.Exit(Status.NO)
    if not steps:
        raise LogError(f"{log}: it holds no readings to check (a run on the grid never does)")
    out.print(f"Today's code gives the same commands in all {count(steps, 'step')}.")
