"""`micromouse find`: a blind search for the cheese."""

from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from hal.estimation.mapping.floor import CARD_OFF_CENTRE_MM, SMALLEST_CARD_MM
from micromouse.cli import options, recording
from micromouse.run.search import SearchResult, run_find, run_solver
from micromouse.run.setting import Level, Setting
from micromouse.solvers.referee import Referee
from micromouse.solvers.solver import SolverFault, read_solver, what_was_run
from micromouse.terminal import Status, count, fault_as_json, out, print_json
from micromouse.view import draw

app = typer.Typer()


@app.command(epilog="Example: micromouse find practice --seed 3")
def find(
    maze_name: options.OptionalMaze = None,
    robot: options.RobotName = options.DEFAULT_ROBOT,
    sim: options.OptionalSim = None,
    seed: options.Seed = 0,
    actual: options.Actual = None,
    conditions: options.ConditionsName = None,
    real: options.Real = False,
    port: options.PortName = None,
    wait: options.WaitForButton = False,
    start: options.Start = None,
    goal: options.Goals = None,
    no_cheese: Annotated[bool, typer.Option("--no-cheese", help="Take the cheese out of the maze.")] = False,
    solver: Annotated[
        str | None,
        typer.Option(metavar=options.SOLVER, help="Search with this file's function or class, not our find."),
    ] = None,
    max_moves: Annotated[
        int | None,
        typer.Option(
            min=0,
            metavar="N",
            help="End with a fault after N moves. A solver has 20 for each cell, and refused ones count.",
        ),
    ] = None,
    idle: options.Idle = None,
    timeout: options.Timeout = None,
    log: recording.Log = None,
    no_log: recording.NoLog = False,
    html: options.Html = None,
    watch: recording.Watch = False,
    watch_at: recording.WatchAt = None,
    json: options.Json = False,
) -> None:
    """Search blind for the cheese. Exits 0 if it is found, 1 if there is none, 3 after a fault.

    With --real and --goal the cheese is known by position, as it is in any simulation of a robot without a
    floor sensor. A real robot's cells count from --start, by default 0,0, and it faces up.

    A simulated run whose answer or final cell is wrong also exits 3. A solver runs with your rights: this
    is no sandbox.
    """
    setting = options.setting(
        maze_name,
        robot,
        sim=sim,
        seed=seed,
        real=real,
        port=port,
        wait=wait,
        actual=actual,
        conditions=conditions,
        start=start,
        goals=goal,
        log=log,
    )
    if setting.maze and no_cheese:
        setting = replace(setting, maze=setting.maze.without_cheese())
    if real:
        options.refuse({"--no-cheese": no_cheese}, "is for simulations, not --real")
        options.check_findable(setting.config, robot, goal)
    title, referee = options.title("find", maze_name, real), None
    if solver:
        title += f", by {Path(solver).name}"
        allowance = options.allowance(max_moves, idle, timeout)
        referee = Referee(read_solver(solver), allowance, seed, show="stderr" if json else "stdout")
    else:
        options.refuse({"--idle": idle, "--timeout": timeout}, "needs --solver")
    with recording.outputs(
        setting, log=log, no_log=no_log, html=html, watch=watch, watch_at=watch_at, json=json
    ) as outputs:
        with referee or nullcontext(), recording.recorded(setting, outputs, title, robot) as setting:
            run = run_solver(setting, referee) if referee else run_find(setting, max_moves)
            if referee and isinstance(run.fault, KeyboardInterrupt):
                run.fault = KeyboardInterrupt(f"Interrupted at {referee.stop()}.")
            recording.end(setting, _headline(setting, run), run.fault)
        function = referee.function if referee else None
        note = function and what_was_run(function, bool(run.mistake) or isinstance(run.fault, SolverFault))
        if json:
            correct = None if run.fault else not run.mistake
            ran = {"function": function, "note": note} if function else {}
            print_json(_as_json(run) | (_loop_figures(run) if real else {"correct": correct}) | ran)
        elif run.moves or run.contacts or not run.fault:
            _describe(setting, run)
        status = Status.of_run(run.found, run.mistake, run.fault)
        if note and not json:
            out.print(note)
        raise typer.Exit(status)


def _describe(setting: Setting, run: SearchResult) -> None:
    """Print the way taken, the answer, and what it took."""
    if maze := setting.maze:
        draw.draw(maze, draw.trail_marks(maze.start, run.moves), "^>v< the way taken   . tried and left")
    out.print(_outcome(setting, run), style="bold red" if run.mistake else "bold")
    if run.found is False and setting.cheese_cells is None and setting.level is not Level.GRID:
        out.print(
            f"To be seen, a card must be at least {SMALLEST_CARD_MM:.0f} mm square, and its middle must lie "
            f"within {CARD_OFF_CENTRE_MM:.0f} mm of a cell's centre."
        )
    took = f"{setting.label}: {run.robot_seconds:.1f} s"
    if run.contacts is None:
        loop = _loop_figures(run)
        period, late = loop["loop_period_ms"], loop["worst_lateness_ms"]
        out.print(f"{took}; a control step every {period} ms, at worst {late} ms late.")
    elif setting.level is not Level.GRID:
        out.print(f"{took}, {count(run.stops, 'stop')}, {count(run.contacts, 'contact')}.")


def _outcome(setting: Setting, run: SearchResult) -> str:
    moves = count(len(run.moves), "move")
    if run.mistake:
        claim = "the cheese" if run.found else "no cheese within reach"
        return f"Wrong: the robot reports {claim} after {moves}, but {run.mistake}."
    if run.found:
        return f"Found the cheese at {run.cell} after {moves}."
    if run.found is None:
        return f"Stopped at {run.cell} after {moves}."
    at = "Back at" if run.cell == setting.start else "Stopped at"
    return f"No cheese within reach. {at} {run.cell} after {moves}."


def _headline(setting: Setting, run: SearchResult) -> str:
    """Sum up the run for its page."""
    contacts = f" {count(run.contacts, 'contact')}." if run.contacts else ""
    return _outcome(setting, run) + contacts


def _as_json(run: SearchResult) -> dict[str, object]:
    return {
        "found": run.found,
        "cell": run.cell,
        "moves": len(run.moves),
        "robot_seconds": round(run.robot_seconds, 3),
        "contacts": run.contacts,
        **fault_as_json(run.fault),
    }


def _loop_figures(run: SearchResult) -> dict[str, object]:
    return {
        "loop_period_ms": round(1000 * run.timing.elapsed / max(run.timing.steps - 1, 1), 2),
        "worst_lateness_ms": round(1000 * run.timing.worst_lateness, 2),
        "real_time_priority": run.timing.real_time_priority,
    }
