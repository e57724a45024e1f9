"""`micromouse replay`: a recorded run as a page, a table or a test.

The command imports what it needs when it runs, so that `--help` is quick.
"""

import os
from pathlib import Path
from typing import Annotated

import typer

from hal.explain.findings import Explanation
from micromouse import files
from micromouse.cli import options
from micromouse.terminal import Status, count, err, out, print_json

app = typer.Typer()


@app.command(epilog="Example: micromouse replay run.jsonl --explain")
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
    explain: Annotated[
        bool, typer.Option("--explain", help="Say what differs from the robot file, and what to do.")
    ] = False,
    json: options.Json = False,
) -> None:
    """Play a recorded run. With no option, this writes its page beside LOG."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # on a busy machine more are several times slower
    from micromouse.logs.reader import LogReader
    from micromouse.logs.recordings import explain_log
    from micromouse.logs.signals import signals_csv
    from micromouse.run.outputs import write_page_of_log

    options.refuse(
        {"--json": json and (check or not explain)}, "needs --explain, and does not go with --check"
    )
    if not (html or signals or check or explain):
        html = log.with_suffix(".html")
    if log.resolve() in (path.resolve() for path in (html, signals) if path):
        raise typer.BadParameter("that would overwrite the log")
    explanation, gap = explain_log(log) if explain or html else (None, None)
    if explanation and explain:
        _print(explanation, json)
    console = err if json else out
    if html:
        write_page_of_log(log, html, explanation)
        console.print(f"Wrote {html}.")
    if signals:
        read = LogReader(log)
        with read.blamed():
            table = signals_csv(read.header.robot_file, read.records)
        files.write_atomically(signals, table)
        gap = read.gap
        console.print(f"Wrote {signals}.")
    if check:
        _check(log)
    else:
        _mention_gap(log, gap)


def _print(explanation: Explanation, json: bool) -> None:
    """Print the findings, most important first."""
    findings, plots, unchecked = explanation
    if json:
        listed = [{"cause": each.cause, "text": each.text, "time": each.time} for each in findings]
        print_json({"findings": listed, "unchecked": unchecked})
        return
    for rank, finding in enumerate(findings, start=1):
        out.print(f"{rank}. {finding.text}")
    if plots and not findings:
        out.print(f"There is nothing to mend{' in what could be measured' if unchecked else ''}.")
    for sentence in unchecked:
        out.print(sentence, style="yellow")


def _mention_gap(path: Path, gap: str | None) -> None:
    if gap:
        err.print(f"Warning: {path} is incomplete: {gap}.", style="yellow")


def _check(path: Path) -> None:
    """Feed the log's readings to today's code, and report the first command that differs."""
    from hal.config.load import parse_robot
    from hal.journal.replay import first_difference
    from micromouse.logs.reader import LogError, LogReader

    log = LogReader(path)
    with log.blamed():
        config = parse_robot(log.header.robot_file, "its robot file", check_wiring=False)
        steps, difference = first_difference(config, log.records)
    line = log.line_number
    for _ in log.records:  # damage after a difference is not passed over either
        pass
    _mention_gap(path, log.gap)
    if difference:
        place = f"step {difference.step}, at t = {difference.time:.3f}, in line {line}"
        out.print(f"The first difference is at {place}.", style="bold")
        out.print(f"Recorded: {difference.recorded}\nNow:      {difference.today}")
        out.print("A log differs where it is damaged, and wherever the robot's code has changed since.")
        raise typer.Exit(Status.NO)
    if not steps:
        raise LogError(f"{log.path}: it holds no readings to check (a run on the grid never does)")
    of_what = " that this incomplete log has" if log.gap else ""
    out.print(f"Today's code gives the same commands in all {count(steps, 'step')}{of_what}.")
