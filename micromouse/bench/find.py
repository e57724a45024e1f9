"""How well, and how fast, `find` does in a folder of mazes."""

import shlex
import time
from dataclasses import dataclass, replace
from functools import partial

from hal import RobotConfig, RobotFault, calibrate
from hal.journal.recorder import Record
from hal.setup.calibrate import CELLS
from micromouse.bench.pool import Case, run_all
from micromouse.runs import Level, NamedConditions, Run, Setting, run_find
from micromouse.terminal import count
from simulator.generate import corridor


@dataclass(frozen=True)
class FindTrial:
    case: Case
    level: Level
    run: Run
    cpu_seconds: float
    honest_steps: int = 0

    @property
    def solvable(self) -> bool:
        return self.case.maze.shortest_moves() is not None

    @property
    def mistake(self) -> str | None:
        mistake = self.run.mistake(self.case.maze)
        return mistake and f"wrong answer: {mistake}"

    @property
    def problem(self) -> str | None:
        """Why the run was not clean."""
        return (
            self.mistake
            or (str(self.run.fault) if self.run.fault else None)
            or (count(self.run.contacts, "contact") if self.run.contacts else None)
        )


class _Honesty:
    """A journal that counts the steps in which the true pose is within three of the stated deviations."""

    def __init__(self, start: tuple[float, float]) -> None:
        self.steps = self.honest = 0
        self._origin = *start, 0.0

    def __call__(self, record: Record) -> None:
        if record["kind"] == "step":
            rows = zip(record["pose"], self._origin, record["truth"], record["doubt"], strict=True)
            self.steps += 1
            self.honest += all(abs(pose + origin - truth) <= 3 * doubt for pose, origin, truth, doubt in rows)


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
    return FindTrial(case, level, run, time.process_time() - began, honesty.honest)


def _calibrated(setting: Setting) -> RobotConfig:
    """The same seed draws the same robot in the corridor as in the maze."""
    with replace(setting, maze=corridor(CELLS)).simulation() as simulation:
        rig = simulation.rig
        measured = calibrate(rig.board, setting.config, rig.clock)
    if simulation.contacts:
        raise RobotFault(count(simulation.contacts, "contact"))
    return measured


def measure(cases: list[Case], robot: str, level: Level, method: Method) -> dict[str, object]:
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
        solvable = [trial for trial in driven if trial.solvable]
        runs = [trial.run for trial in solvable or driven]
        moves = max(sum(len(run.moves) for run in runs), 1)
        steps = max(sum(run.timing.steps for run in runs), 1)
        figures |= {
            "solvable": len(solvable),
            "clean": sum(not trial.problem for trial in solvable),
            "seconds_per_move": sum(run.robot_seconds for run in runs) / moves,
            "stops_per_move": sum(run.stops for run in runs) / moves,
            "times_real_time": sum(t.run.robot_seconds for t in driven)
            / (sum(t.cpu_seconds for t in driven) or 1),
            "control_step_ms": 1000 * sum(run.timing.busy_seconds for run in runs) / steps,
            "faults": sum(bool(trial.run.fault) for trial in driven),
            "faults_naming_a_stall": sum("stall" in getattr(t.run.fault, "causes", ()) for t in driven),
        }
        if method.honesty:
            figures["within_3_sigma"] = sum(t.honest_steps for t in solvable or driven) / steps
    return figures


def _command(trial: FindTrial, robot: str, method: Method) -> str:
    """What repeats the run."""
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
