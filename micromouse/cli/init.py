"""`micromouse robot init`: a first robot file."""

import os
import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from hal import RobotFileError, load_robot
from hal.config import load as robotfile
from micromouse.cli import options
from micromouse.files import write_atomically
from micromouse.setup.operator import ask
from micromouse.setup.wizard.draft import Draft, draft
from micromouse.setup.wizard.interview import TOPICS, Interview
from micromouse.terminal import Status, err, out

_SHIPPED = ", ".join(robotfile.SHIPPED)
_FROM_HELP = f"Ask nothing, and copy one of {_SHIPPED}. Off a terminal it is {options.DEFAULT_ROBOT}."


def init(
    file: Annotated[Path, typer.Argument(help="The robot file to write.")] = Path("robot.toml"),
    robot: Annotated[str | None, typer.Option("--robot", "--from", metavar="NAME", help=_FROM_HELP)] = None,
    force: options.Force = False,
) -> None:
    """Write a commented robot file: by asking what the robot is made of, or from one that ships."""
    options.check_free(file, force)
    if robot is None and sys.stdin.isatty() and sys.stderr.isatty():
        _write_by_asking(file)
    else:
        _copy(options.DEFAULT_ROBOT if robot is None else robot, file)


def _copy(robot: str, file: Path) -> None:
    load_robot(robot)  # for its warnings
    text = robotfile.read_robot_file(robot)
    write_atomically(file, robotfile.edited(text, robot, {"name": file.stem}))
    out.print(f"Wrote {file}. Edit it to match your robot, then run `micromouse robot doctor` with it.")


def _write_by_asking(file: Path) -> None:
    """Interview the builder, write the file, and print the wiring."""
    if file.is_dir() or not os.access(file.parent, os.W_OK) or not file.parent.is_dir():
        raise typer.BadParameter(f"{file} cannot be written")  # better now than after twenty answers
    err.print("What is the robot made of? Enter takes the answer in brackets; Ctrl-C writes nothing.")
    try:
        text, wiring = _agree_on_a_robot(file.stem)
    except (EOFError, KeyboardInterrupt):
        err.print("\nNothing was written.")
        raise typer.Exit(Status.INTERRUPTED) from None
    try:
        write_atomically(file, text)
    except OSError:
        err.print(f"{file} cannot be written. So that your answers are not lost, here is its text:")
        out.print(text, *wiring, sep="\n")
        raise
    out.print("", *wiring, "Join all grounds.", "", sep="\n")
    out.print(f"Wrote {file}. Measure each sensor's x and y and put them in it. Then run:")
    out.print(f"    micromouse robot doctor --robot {shlex.quote(str(file))}")


def _agree_on_a_robot(name: str) -> Draft:
    """Ask until the answers describe a robot that can work."""
    interview = Interview(_answer, err.print)
    while True:
        try:
            return draft(interview.parts(), name)
        except RobotFileError as refusal:
            err.print(f"\nThis robot cannot work yet.\n{refusal}", style="red")
            interview.revise(_topic_of(str(refusal)))


def _topic_of(refusal: str) -> str:
    """Choose the topic that is likeliest to mend a refusal, by the key with which that begins."""
    if refusal.startswith("wheels.counts_per_turn"):
        return "encoders"
    return next((topic for topic in TOPICS if refusal.startswith(topic)), "motors")


def _answer(question: str) -> str:
    line = ask(question)
    if line is None:
        raise EOFError
    return line
