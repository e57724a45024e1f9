"""How often the robot names the true cause of a fault that is injected into a search."""

from dataclasses import replace
from functools import partial
from random import Random
from typing import NamedTuple

from controller import MoveLimitError
from hal import RobotFault
from hal.journal.records import Record
from micromouse.bench.harness import Benchmark, Report, share
from micromouse.run.search import run_find
from micromouse.run.setting import Setting
from simulator.faults import faults_of, strike

# Both are judgements.
_STRIKES_BETWEEN = 8.0, 16.0  # seconds: the robot has found its place, and is under way
_MOST_MOVES = 120  # enough for the fault to strike and to show


class FaultTrial(NamedTuple):
    """One search with an injected fault, and what came of it."""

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
    explained: bool
    """Whether the true cause comes first in the explanation of its record."""

    @property
    def named(self) -> bool:
        """Whether the first cause that the robot named is the true one."""
        return self.fault is not None and self.fault.causes[:1] == [self.cause]

    @property
    def problem(self) -> str | None:
        """The wrong answer that the robot gave, or the fault that names a wrong cause."""
        problem = self.mistake or (None if self.named else self.fault)
        return f"{self.kind}: {problem}" if problem else None


def _trial(kind: str, setting: Setting) -> FaultTrial:
    """Search one maze, and inject one kind of fault on the way."""
    from hal.explain.explain import explain  # it loads SciPy

    seconds = Random(setting.seed).uniform(*_STRIKES_BETWEEN)
    injected = faults_of(setting.config)[kind]
    records: list[Record] = []
    striking = partial(strike, fault=injected, after=seconds)
    run = run_find(replace(setting, prepare=striking, journal=records.append), _MOST_MOVES)
    explained = [each.cause for each in explain(setting.config, records).findings[:1]] == [injected.cause]
    fault = run.fault
    if not isinstance(fault, RobotFault) or isinstance(fault, MoveLimitError):
        fault = None
    return FaultTrial(kind, injected.cause, fault, run.mistake, bool(run.contacts), explained)


def measure(benchmark: Benchmark, kinds: list[str]) -> Report:
    """Inject the `kinds` of fault in turn, one in each maze."""
    trials = benchmark.run([partial(_trial, kind) for kind in kinds], title="faults")
    report, total = benchmark.report, _tally(trials)
    wrong = sum(bool(trial.mistake) for trial in trials)
    by_kind = {kind: _tally([trial for trial in trials if trial.kind == kind]) for kind in kinds}
    report.figures |= {"injected": len(trials), "kinds": by_kind}
    report.add_share("faults", "Runs that ended in a fault", total["faults"], len(trials))
    report.add("wrong_answers", "Wrong answers or cells without a fault", wrong)
    report.add_share(
        "named", "Faults whose first-named cause is the true one", total["named"], total["faults"]
    )
    hindsight = sum(trial.explained for trial in trials if trial.fault)
    report.add_share("explained_faults", "    and with hindsight, by --explain", hindsight, total["faults"])
    report.add_share("explained", "All runs, with hindsight", total["explained"], len(trials))
    for kind, counts in by_kind.items():
        untouched = f"no contact in {counts['without_contact']} of {counts['runs']}"
        report.add_line(f"    {kind}", f"{share(counts['named'], counts['faults'])}; {untouched}")
    return report


def _tally(trials: list[FaultTrial]) -> dict[str, int]:
    return {
        "runs": len(trials),
        "without_contact": sum(not trial.touched for trial in trials),
        "faults": sum(bool(trial.fault) for trial in trials),
        "explained": sum(trial.explained for trial in trials),
        "named": sum(trial.named for trial in trials),
    }
