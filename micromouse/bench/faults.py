"""How often the robot names the true cause of a fault that is injected into a search."""

from collections import Counter
from dataclasses import replace
from functools import partial
from random import Random
from typing import NamedTuple

from controller import MoveLimitError
from hal import RobotFault
from micromouse.bench.pool import Case, run_all
from micromouse.runs import Setting, run_find
from simulator.faults import FAULTS, strike

_STRIKES_BETWEEN = 8.0, 16.0  # seconds: the robot has found its place, and is under way
_MOST_MOVES = 120


class FaultTrial(NamedTuple):
    case: Case
    kind: str
    fault: RobotFault | None
    """None if the robot carried on."""
    mistake: str | None

    @property
    def named(self) -> bool:
        return self.fault is not None and self.fault.causes[:1] == [FAULTS[self.kind].cause]


def _try(setting: Setting, job: tuple[Case, str]) -> FaultTrial:
    case, kind = job
    injection = partial(strike, fault=FAULTS[kind], after=Random(case.seed).uniform(*_STRIKES_BETWEEN))
    run = run_find(replace(setting, maze=case.maze, seed=case.seed, prepare=injection), _MOST_MOVES)
    fault = run.fault
    if not isinstance(fault, RobotFault) or isinstance(fault, MoveLimitError):
        fault = None
    return FaultTrial(case, kind, fault, run.mistake(case.maze))


def measure(cases: list[Case], setting: Setting) -> dict[str, object]:
    """Each maze gets one kind of fault, in turn."""
    kinds = list(FAULTS)
    jobs = [(case, kinds[index % len(kinds)]) for index, case in enumerate(cases)]
    trials = run_all(partial(_try, setting), jobs, "faults")
    faults = Counter(trial.kind for trial in trials if trial.fault)
    named = Counter(trial.kind for trial in trials if trial.named)
    return {
        "injected": len(trials),
        "faults": faults.total(),
        "named": named.total(),
        "wrong_answers": sum(bool(trial.mistake) for trial in trials),
        "kinds": {kind: {"faults": faults[kind], "named": named[kind]} for kind in kinds},
        "failures": [
            {"maze": str(t.case.path), "problem": f"{t.kind}: {t.mistake or t.fault}", "command": None}
            for t in trials
            if t.mistake or (t.fault and not t.named)
        ],
    }
