"""`micromouse robot doctor`: checking a computer and a robot, part by part."""

from collections.abc import Iterable
from typing import Annotated

import typer
from rich.live import Live
from rich.text import Text

from hal import RobotFault, load_robot
from hal.connection import with_port
from hal.doctor.doctor import check_robot
from hal.doctor.finding import Finding
from hal.doctor.hostcheck import check_host, check_motor_pins
from hal.doctor.live_values import Values, in_words, sample
from hal.rig import Rig
from micromouse.cli import options
from micromouse.cli.rehearsal import Rehearse, rig_and_operator
from micromouse.terminal import Status, count, out
from simulator.mazes.generate import hall

_NO_HOST = Finding("This computer was not checked: a rehearsal does not use it.", checked=False)
_NO_ROBOT = Finding("The robot itself was not checked: it cannot be opened yet.", checked=False)
_NO_MORE = Finding("The rest of the robot was not checked: mend that first.", checked=False)
_ENDING = ["sunlight"], ["i2c bus"]  # the causes of faults that end the checks, as one more thing to fix


def doctor(
    robot: options.RobotName = options.DEFAULT_ROBOT,
    port: options.PortName = None,
    sim: Rehearse = None,
    actual: options.Actual = None,
    seed: options.Seed = 0,
    seconds: Annotated[float, typer.Option(min=0.5, max=3600, help="How long to show live values.")] = 3,
) -> None:
    """Check the host, the sensors and, after asking, each wheel. Exits 1 if anything needs a fix."""
    config = with_port(load_robot(robot), port)
    findings = _report([_NO_HOST] if sim else check_host(config))
    findings += _report(check_motor_pins(config))
    if any(finding.blocking for finding in findings):
        findings += _report([_NO_ROBOT])
    else:
        try:
            with rig_and_operator(config, hall(3, 3), sim=sim, actual=actual, seed=seed) as (rig, operator):
                for finding in check_robot(rig, operator, _show_live_values(rig, seconds)):
                    findings += _report([finding])
        except RobotFault as fault:
            if fault.causes not in _ENDING:
                raise
            what, _, cure = str(fault).partition(". ")
            findings += _report([Finding(f"{what}.", cure), _NO_MORE])

    problems = sum(bool(finding.cure) for finding in findings)
    skipped = sum(not finding.checked for finding in findings)
    verdict = f"{count(problems, 'thing')} to fix." if problems else "All that was checked is well."
    out.print(f"{verdict} {count(skipped, 'check')} skipped." if skipped else verdict, style="bold")
    raise typer.Exit(Status.NO if problems else Status.YES)


def _show_live_values(rig: Rig, seconds: float) -> Values:
    """Show the inputs as they change, for so many seconds. Print and return their medians."""
    with Live(console=out, auto_refresh=False, transient=True) as live:

        def show(now: Values) -> None:
            live.update(Text(in_words(rig.config, now)), refresh=out.is_terminal)

        seen = sample(rig, seconds, show)
    out.print(in_words(rig.config, seen))
    return seen


def _report(findings: Iterable[Finding]) -> list[Finding]:
    """Print each finding as it comes, and return them all."""
    printed = []
    for finding in findings:
        if finding.cure:
            label, style = "FIX", "red"
        elif finding.checked:
            label, style = "ok", "green"
        else:
            label, style = "skip", "yellow"
        out.print(f"{label:<5}{finding.what} {finding.cure or ''}".rstrip(), style=style)
        printed.append(finding)
    return printed
