"""The doctor's check of how much each encoder counts in one turn of its wheel.

A motor cannot show that, since its speed may be as far off as the encoder. A hand can.
"""

from collections.abc import Iterator

from hal.config.sections import RobotConfig
from hal.doctor.finding import Finding
from hal.doctor.live_values import COUNTS, sample
from hal.doctor.operator import Operator
from hal.doctor.wheel_spin import SIDES
from hal.rig import Rig

# Both are judgements.
_TOLERANCE = 0.12  # of a turn: 43°, which nobody misses a mark by
_SECONDS = 0.3  # of readings to take the median of


def check_counts(rig: Rig, operator: Operator) -> Iterator[Finding]:
    """Have each wheel turned once by hand, and hold its counts against the file's."""
    config = rig.config
    stated = config.wheels.counts_per_turn
    if config.encoders == "none" or not stated:
        return
    before = sample(rig, _SECONDS)
    after = sample(rig, _SECONDS) if operator.turn_wheels() else {}
    if not all(name in before and name in after for name in COUNTS):
        yield Finding("The encoders' counts in a turn were not checked.", checked=False)
        return
    left, right = (abs(after[name] - before[name]) for name in COUNTS)
    what = (
        f"In one turn the left encoder counts {left:.0f} and the right {right:.0f}; the file says {stated:g}."
    )
    wrong = {side: n for side, n in zip(SIDES, (left, right), strict=True) if not _is_near(n, stated)}
    if not wrong:
        yield Finding(what)
    elif len(wrong) == 2 and left and _is_near(right, left):
        yield Finding(
            what, f"If each wheel made one turn, set counts_per_turn = {(left + right) / 2:.0f} in [wheels]."
        )
    else:
        for side, count in wrong.items():
            yield _judge(config, what, side, too_many=count > stated)


def _is_near(count: float, wanted: float) -> bool:
    """Tell whether a count is as near to the wanted one as a turn by hand allows."""
    return abs(count - wanted) <= _TOLERANCE * wanted + 1


def _judge(config: RobotConfig, counted: str, side: str, too_many: bool) -> Finding:
    what = f"{counted} The {side} encoder miscounts."
    if config.encoders != "slotted":
        return Finding(what, "Check its magnet, its wires, and that both motors have the same gears.")
    if too_many:
        cure = (
            "Check its number of slots. If that is right, its signal bounces: put 100 nF from it to ground."
        )
        return Finding(f"{what} Its disc gives too many counts.", cure)
    return Finding(what, "Check that its disc is clean and tight, and has as many slots as the other.")
