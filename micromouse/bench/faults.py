"""How often the robot names the true cause of a fault that is injected into a search."""

from collections import Counter
from dataclasses import replace
from functools import partial
from random import Random
from typing import NamedTuple

from controller import MoveLimitError
from hal import RobotFault
from micromouse.run.pool import Case, run_all
from micromouse.run.runs import run_find
from micromouse.run.setting import Setting
from simulator.faults import faults_of, strike

# Both are judgements.
_STRIKES_BETWEEN = 8.0, 16.0  # seconds: the robot has found its place, and is under way
_MOST_MOVES = 120  # enough for the fault to strike and to show


class FaultTrial(NamedTuple):
    """One search with an injected fault, and what came of it."""

    case: Case
    kind: str
    """What was injected: a key of `faults_of`."""
    cause: str
    """What the robot should name."""
    fault: RobotFault | None
    """What the robot reported, or None if it carried on."""
    mistake: str | None
    """What is wrong with its answer or its last cell, if anything."""
    touched: bool
    """Whether it has touched a wall."""

    @property
    def named(self) -> bool:
        """Whether the first cause that the robot named is the true one."""
        return self.fault is not None and self.fault.causes[:1] == [self.cause]

    @property
    def failed(self) -> bool:
        """Whether the robot gave a wrong answer, or named a wrong cause."""
        return bool(self.mistake) or (self.fault is not None and not self.named)


def _try(setting: Setting, job: tuple[Case, str]) -> FaultTrial:
    """Search one maze, and inject one kind of fault on the way."""
    case, kind = job
    seconds = Random(case.seed).uniform(*_STRIKES_BETWEEN)
    injected = faults_of(setting.config)[kind]
    injection = partial(strike, fault=injected, after=seconds)
    run = run_find(replace(setting, maze=case.maze, seed=case.seed, prepare=injection), _MOST_MOVES)
    fault = run.fault
    if not isinstance(fault, RobotFault) or isinstance(fault, MoveLimitError):
        fault = None
    return FaultTrial(case, kind, injected.cause, fault, run.mistake(case.maze), bool(run.contacts))


def measure(cases: list[Case], setting: Setting, kinds: list[str]) -> dict[str, object]:
    """Run the trials, and return the figures of `bench faults`. The mazes get the `kinds` in turn."""
    jobs = [(case, kinds[index % len(kinds)]) for index, case in enumerate(cases)]
    trials = run_all(partial(_try, setting), jobs, "faults")
    faults = Counter(trial.kind for trial in trials if trial.fault)
    named = Counter(trial.kind for trial in trials if trial.named)
    runs = Counter(trial.kind for trial in trials)
    untouched = Counter(trial.kind for trial in trials if not trial.touched)
    return {
        "injected": len(trials),
        "faults": faults.total(),
        "named": named.total(),
        "wrong_answers": sum(1 for trial in trials if trial.mistake),
        "kinds": {
            kind: {
                "runs": runs[kind],
                "without_contact": untouched[kind],
                "faults": faults[kind],
                "named": named[kind],
            }
            for kind in kinds
        },
        "failures": [_failure(trial) for trial in trials if trial.failed],
    }


def _failure(trial: FaultTrial) -> dict[str, object]:
    """Describe a failed trial for the report. No command line can repeat an injection."""
    problem = trial.mistake or trial.fault
    return {"maze": str(trial.case.path), "problem": f"{trial.kind}: {problem}", "command": None}
