"""How well, and how fast, `find` does in a folder of mazes."""

import time
from dataclasses import dataclass
from functools import partial

from hal import RobotConfig
from micromouse.bench.pool import Case, run_all
from micromouse.output import count
from micromouse.runs import Level, NamedConditions, Run, Setting, run_find


@dataclass(frozen=True)
class Trial:
    case: Case
    level: Level
    run: Run
    cpu_seconds: float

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


def _try(config: RobotConfig, conditions: NamedConditions, level: Level, case: Case) -> Trial:
    began = time.process_time()
    run = run_find(Setting(config, case.maze, level, case.seed, conditions=conditions))
    return Trial(case, level, run, time.process_time() - began)


def measure(
    cases: list[Case], robot: str, config: RobotConfig, level: Level, conditions: NamedConditions
) -> dict[str, object]:
    on_grid = run_all(partial(_try, config, conditions, Level.GRID), cases, "grid")
    driven = [] if level is Level.GRID else run_all(partial(_try, config, conditions, level), cases, level)
    figures: dict[str, object] = {
        "mazes": len(cases),
        "grid_right": sum(not trial.problem for trial in on_grid),
        "wrong_answers": sum(bool(trial.mistake) for trial in on_grid + driven),
        "failures": [
            {
                "maze": str(trial.case.path),
                "problem": trial.problem,
                "command": trial.case.command("find", robot, trial.level, conditions.name),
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
            "times_real_time": sum(t.run.robot_seconds for t in driven) / sum(t.cpu_seconds for t in driven),
            "control_step_ms": 1000 * sum(run.timing.busy_seconds for run in runs) / steps,
        }
    return figures
