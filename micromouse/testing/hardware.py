"""The `hardware` fixture: a robot's sensors and wheels, below `move` and `hasCheese`."""

import _thread
import threading
from collections.abc import Iterable

from hal import Readings
from hal.doctor.input_checks import check_inputs
from hal.doctor.live_values import Values, sample
from hal.doctor.operator import Finding
from hal.doctor.wheel_checks import check_wheels
from hal.journal.records import Record, StepRecord
from micromouse.testing.bench import Bench
from simulator import IDEAL, Simulation

_SAMPLE_SECONDS = 1.0


class Hardware:
    """The open board of the robot under test. Reading it closes the test's `robot`, so do that last."""

    def __init__(self, bench: Bench) -> None:
        self._bench, self._rig = bench, bench.rig
        self.config = bench.rig.config
        """The robot's file, as a `RobotConfig`."""

    def readings(self, seconds: float, *, commanding: bool = False) -> list[Readings]:
        """Collect the raw `Readings` of each control step for so many seconds.

        If it is `commanding`, each step sends the motors 0 V, which loads the link as a run does.
        """
        collected = []
        for readings in self._rig.steps(seconds):
            if commanding:
                self._rig.board.set_volts(0, 0)
            collected.append(readings)
        return collected

    def values(self, seconds: float = _SAMPLE_SECONDS) -> Values:
        """Give the median of each input that answers, by name: in mm, volts, or 1 for a switch that is on."""
        return sample(self._rig, seconds)

    def ideal_values(self) -> Values:
        """Give the `values` that a flawless robot would have in the centre of the maze's start."""
        with Simulation(self._bench.maze, self.config, conditions=IDEAL) as flawless:
            return sample(flawless.rig, _SAMPLE_SECONDS / 4)

    def input_problems(self) -> list[str]:
        """List the inputs that are silent, and what is wrong with the battery, as `doctor` would."""
        return _problems(check_inputs(self._rig, self.values()))

    def wheel_problems(self) -> list[str]:
        """Have the robot propped up, turn each wheel as `doctor` does, and list what is wrong."""
        with self._bench.hands() as hands:
            findings = list(check_wheels(self._rig, hands))
        if not any(finding.checked for finding in findings):
            return [finding.what for finding in findings]
        return _problems(findings)

    def press_ctrl_c(self, ahead: float) -> None:
        """Have Ctrl-C interrupt the test once, when the robot has come so many mm up from its start."""
        pressed = threading.Event()

        def listen(record: Record) -> None:
            if isinstance(record, StepRecord) and record.pose.y > ahead and not pressed.is_set():
                pressed.set()
                if threading.current_thread() is threading.main_thread():
                    raise KeyboardInterrupt
                _thread.interrupt_main()  # a real robot's steps have a thread of their own

        self._bench.listeners.append(listen)


def _problems(findings: Iterable[Finding]) -> list[str]:
    return [f"{finding.what} {finding.cure}" for finding in findings if finding.cure]
