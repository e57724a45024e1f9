"""How well, and how fast, `find` does in a folder of mazes."""

import math
import time
from dataclasses import dataclass, replace
from functools import partial

from hal import RobotConfig, RobotFault, calibrate
from hal.calibration.calibrate import CELLS
from hal.causes import OVERRUN
from hal.journal.records import AnswerRecord, Record, StepRecord
from hal.system import command_line
from micromouse.bench.harness import Benchmark, Report
from micromouse.run.pool import Case
from micromouse.run.search import SearchResult, run_find
from micromouse.run.setting import Level, Setting
from micromouse.terminal import count
from simulator.mazes.generate import corridor, open_floor
from simulator.operator import VirtualOperator


class _FilterCheck:
    """A journal that counts the steps in which the true pose is within three standard deviations."""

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
class FindTrial:
    """One search, and the processor time that it took."""

    run: SearchResult
    cpu_seconds: float
    check: _FilterCheck

    @property
    def problem(self) -> str | None:
        """Why the run was not clean."""
        if self.run.mistake:
            return f"wrong answer: {self.run.mistake}"
        if self.run.fault:
            return str(self.run.fault)
        return count(self.run.contacts, "contact") if self.run.contacts else None


def _trial(setting: Setting, calibrate_first: bool = False, honesty: bool = False) -> FindTrial:
    maze, pitch = setting.maze, setting.config.maze.cell
    assert maze
    check = _FilterCheck((maze.start[0] * pitch, maze.start[1] * pitch))
    if calibrate_first:
        try:
            setting = replace(setting, config=_calibrated(setting), actual=setting.config)
        except RobotFault as fault:
            return FindTrial(SearchResult(maze, fault=RobotFault(f"calibrate: {fault}")), 0, check)
    began = time.process_time()
    run = run_find(replace(setting, journal=check) if honesty else setting)
    return FindTrial(run, time.process_time() - began, check)


def _calibrated(setting: Setting) -> RobotConfig:
    """Calibrate the robot first. The same seed draws the same robot there as in the maze."""
    config = setting.config
    place = open_floor(config.maze.cell) if config.sensors.turn_to_look else corridor(CELLS)
    with replace(setting, maze=place).simulation() as simulation:
        rig = simulation.rig
        measured = calibrate(rig.board, config, rig.clock, assistant=VirtualOperator(simulation.world))
    if simulation.contacts:
        raise RobotFault(count(simulation.contacts, "contact"))
    return measured


def measure(benchmark: Benchmark, calibrate_first: bool, honesty: bool) -> Report:
    """Search each maze on the grid, and then at the benchmark's level.

    With `honesty` the pose filter is held against the truth, which slows the runs.
    """
    repeat = (
        partial(_command_after_calibration, benchmark)
        if calibrate_first
        else partial(benchmark.command, "find")
    )
    on_grid = benchmark.at(Level.GRID).run([_trial], repeat=repeat)
    driven = []
    if benchmark.setting.level is not Level.GRID:
        trial = partial(_trial, calibrate_first=calibrate_first, honesty=honesty)
        driven = benchmark.run([trial], repeat=repeat)

    report = benchmark.report
    right = sum(not trial.problem for trial in on_grid)
    wrong = sum(bool(trial.run.mistake) for trial in on_grid + driven)
    report.figures["mazes"] = len(on_grid)
    report.add_share("grid_right", "Right answer on the grid", right, len(on_grid))
    report.add("wrong_answers", "Wrong answers or cells without a fault", wrong)
    if driven:
        _report_driven(report, driven, benchmark.label, honesty)
    return report


def _report_driven(report: Report, trials: list[FindTrial], label: str, honesty: bool) -> None:
    """Sum up the runs of a robot with a body. Means are over the solvable mazes, if there are any."""
    solvable = [trial for trial in trials if trial.run.maze and trial.run.maze.shortest_moves() is not None]
    clean = sum(not trial.problem for trial in solvable)
    faults = [trial.run.fault for trial in trials if isinstance(trial.run.fault, RobotFault)]
    pauses = sum(OVERRUN in fault.causes for fault in faults)
    report.figures |= {"solvable": len(solvable), "faults": len(faults)}
    report.add_share("clean", f"Clean runs, solvable mazes ({label})", clean, len(solvable))
    report.add_share("faults_naming_a_stall", "Faults that name a pause of the loop", pauses, len(faults))
    if honesty:
        _report_honesty(report, [trial.check for trial in solvable or trials])

    runs = [trial.run for trial in solvable or trials]
    moves = max(sum(len(run.moves) for run in runs), 1)
    steps = max(sum(run.timing.steps for run in runs), 1)
    seconds_per_move = sum(run.robot_seconds for run in runs) / moves
    cpu_seconds = sum(trial.cpu_seconds for trial in trials) or 1
    speed = sum(trial.run.robot_seconds for trial in trials) / cpu_seconds
    step_ms = 1000 * sum(run.timing.busy_seconds for run in runs) / steps
    report.add("seconds_per_move", "Robot time per move", seconds_per_move, "{:.3f} s")
    report.add("stops_per_move", "Stops per move", sum(run.stops for run in runs) / moves, "{:.3f}")
    report.add("times_real_time", "Physics and control, one core", speed, "{:.0f} times real time")
    report.add("control_step_ms", "One control step", step_ms, "{:.3f} ms")


def _report_honesty(report: Report, checks: list[_FilterCheck]) -> None:
    """Report how well the pose filter has known its own error."""
    within = sum(check.honest_steps for check in checks) / max(sum(check.judged_steps for check in checks), 1)
    squares = [error**2 for check in checks for error in check.heading_errors]
    degrees = math.degrees(math.sqrt(sum(squares) / max(len(squares), 1)))
    report.add("within_3_sigma", "Steps with the truth within 3 deviations", within, "{:.1%}")
    report.add("heading_error_degrees", "Heading error, root mean square", degrees, "{:.2f}°")


def _command_after_calibration(benchmark: Benchmark, case: Case, level: Level) -> str:
    """Write the command line that calibrates a copy of the robot file, and repeats a search with it."""
    robot, conditions = benchmark.robot, benchmark.setting.conditions.name
    rehearsal = ["--actual", robot, "--sim", level, "--seed", str(case.seed), "--conditions", conditions]
    return (
        f"micromouse robot init measured.toml --robot {command_line([robot])} && "
        f"micromouse robot calibrate --robot measured.toml {command_line(rehearsal)} && "
        + replace(benchmark, robot="measured.toml").command("find", case, level, "--actual", robot)
    )
