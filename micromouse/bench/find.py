"""How well, and how fast, `find` does in a folder of mazes."""

import math
import shlex
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from hal import RobotConfig, RobotFault, calibrate
from hal.calibration.calibrate import CELLS
from hal.journal.records import AnswerRecord, Record, StepRecord
from micromouse.run.pool import Case, run_all
from micromouse.run.runs import Run, run_find
from micromouse.run.setting import Level, NamedConditions, Setting
from micromouse.terminal import count
from simulator.mazes.generate import corridor


@dataclass(frozen=True)
class FindTrial:
    """One run, and the processor time that it took."""

    case: Case
    level: Level
    run: Run
    cpu_seconds: float
    honest_steps: int = 0
    judged_steps: int = 0
    heading_errors: Sequence[float] = ()

    @property
    def solvable(self) -> bool:
        """Whether the cheese can be reached."""
        return self.case.maze.shortest_moves() is not None

    @property
    def mistake(self) -> str | None:
        """What is wrong with an answer that came without a fault."""
        mistake = self.run.mistake(self.case.maze)
        return f"wrong answer: {mistake}" if mistake else None

    @property
    def problem(self) -> str | None:
        """Why the run was not clean."""
        if self.mistake:
            return self.mistake
        if self.run.fault:
            return str(self.run.fault)
        return count(self.run.contacts, "contact") if self.run.contacts else None


class _Honesty:
    """A journal that counts the steps in which the true pose is within three of the stated deviations."""

    def __init__(self, start: tuple[float, float]) -> None:
        """`start` is the mm of the start cell's centre, from which the robot's poses count."""
        self.honest_steps = self.judged_steps = 0
        self.heading_errors: list[float] = []
        """In radians, from the robot's first answer on: until then it looks for its place."""
        self._located = False
        self._origin = *start, 0.0

    def __call__(self, record: Record) -> None:
        if isinstance(record, AnswerRecord):
            self._located = True
        elif isinstance(record, StepRecord) and record.truth and record.std:
            self.judged_steps += 1
            if self._located:
                self.heading_errors.append(record.pose.heading - record.truth.heading)
            axes = zip(record.pose, self._origin, record.truth, record.std, strict=True)
            if all(abs(pose + origin - truth) <= 3 * std for pose, origin, truth, std in axes):
                self.honest_steps += 1


@dataclass(frozen=True)
class Method:
    """How each run is made."""

    config: RobotConfig
    conditions: NamedConditions
    calibrate: bool = False
    """Whether the robot is first calibrated in a corridor."""
    honesty: bool = False
    """Whether the pose filter is held against the truth, which slows the run."""


def _try(method: Method, level: Level, case: Case) -> FindTrial:
    config, start = method.config, case.maze.start
    setting = Setting(config, case.maze, level, case.seed, actual=config, conditions=method.conditions)
    if method.calibrate and level is not Level.GRID:
        try:
            setting = replace(setting, config=_calibrated(setting))
        except RobotFault as fault:
            return FindTrial(case, level, Run(fault=RobotFault(f"calibrate: {fault}")), 0)
    honesty = _Honesty((start[0] * config.maze.cell, start[1] * config.maze.cell))
    if method.honesty and level is not Level.GRID:
        setting = replace(setting, journal=honesty)
    began = time.process_time()
    run = run_find(setting)
    cpu_seconds = time.process_time() - began
    return FindTrial(
        case, level, run, cpu_seconds, honesty.honest_steps, honesty.judged_steps, honesty.heading_errors
    )


def _calibrated(setting: Setting) -> RobotConfig:
    """Calibrate the robot in a corridor. The same seed draws the same robot there as in the maze."""
    with replace(setting, maze=corridor(CELLS)).simulation() as simulation:
        rig = simulation.rig
        measured = calibrate(rig.board, setting.config, rig.clock)
    if simulation.contacts:
        raise RobotFault(count(simulation.contacts, "contact"))
    return measured


def measure(cases: list[Case], robot: str, level: Level, method: Method) -> dict[str, object]:
    """Search each maze on the grid, and at this level. Returns the figures as JSON has them."""
    on_grid = run_all(partial(_try, method, Level.GRID), cases, "grid")
    driven = [] if level is Level.GRID else run_all(partial(_try, method, level), cases, level)
    figures: dict[str, object] = {
        "mazes": len(cases),
        "grid_right": sum(not trial.problem for trial in on_grid),
        "wrong_answers": sum(bool(trial.mistake) for trial in on_grid + driven),
        "failures": [
            {
                "maze": str(trial.case.path),
                "problem": trial.problem,
                "command": _command(trial, robot, method),
            }
            for trial in on_grid + driven
            if trial.problem
        ],
    }
    if driven:
        figures |= _driven_figures(driven, method)
    return figures


def _driven_figures(trials: list[FindTrial], method: Method) -> dict[str, object]:
    """Sum up the runs of a robot with a body. Means are over the solvable mazes, if there are any."""
    solvable = [trial for trial in trials if trial.solvable]
    counted = solvable or trials
    runs = [trial.run for trial in counted]
    moves = max(sum(len(run.moves) for run in runs), 1)
    steps = max(sum(run.timing.steps for run in runs), 1)
    faults = [trial.run.fault for trial in trials if isinstance(trial.run.fault, RobotFault)]
    cpu_seconds = sum(trial.cpu_seconds for trial in trials) or 1
    figures: dict[str, object] = {
        "solvable": len(solvable),
        "clean": sum(not trial.problem for trial in solvable),
        "seconds_per_move": sum(run.robot_seconds for run in runs) / moves,
        "stops_per_move": sum(run.stops for run in runs) / moves,
        "times_real_time": sum(trial.run.robot_seconds for trial in trials) / cpu_seconds,
        "control_step_ms": 1000 * sum(run.timing.busy_seconds for run in runs) / steps,
        "faults": len(faults),
        "faults_naming_a_stall": sum("stall" in fault.causes for fault in faults),
    }
    if method.honesty:
        judged = max(sum(trial.judged_steps for trial in counted), 1)
        figures["within_3_sigma"] = sum(trial.honest_steps for trial in counted) / judged
        squares = [error**2 for trial in counted for error in trial.heading_errors]
        figures["heading_error_degrees"] = math.degrees(math.sqrt(sum(squares) / max(len(squares), 1)))
    return figures


def _command(trial: FindTrial, robot: str, method: Method) -> str:
    """Write the command line that repeats a run."""
    conditions = method.conditions.name
    if not method.calibrate:
        return trial.case.command("find", robot, trial.level, conditions)
    actual = shlex.join(["--actual", robot])
    rehearsal = shlex.join(["--sim", trial.level, "--seed", str(trial.case.seed), "--conditions", conditions])
    return (
        f"micromouse robot init measured.toml {shlex.join(['--robot', robot])} && "
        f"micromouse robot calibrate --robot measured.toml {actual} {rehearsal} && "
        f"{trial.case.command('find', 'measured.toml', trial.level, conditions)} {actual}"
    )
