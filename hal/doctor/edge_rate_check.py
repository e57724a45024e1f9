"""The doctor's measure of how many encoder edges a second this Pi can count."""

from hal.doctor.finding import Finding
from hal.drivers.boards.gpio import GpioBoard
from hal.rig import Rig

# These limits are judgements.
_STEP_SECONDS = 1.0  # at each level of volts
_LEAST_STEPS = 0.9  # of the control steps that are due; with fewer the loop has fallen behind
_LEAST_RISE = 1.03  # by which the edge rate must grow with a tenth more of the volts
_EDGE_MARGIN = 0.8  # of the highest edge rate that was counted, for runs to use


def check_edge_rate(rig: Rig, board: GpioBoard) -> Finding:
    """Check that the Pi can count the encoders' edges at the robot's top speed."""
    config = rig.config
    rate, kept_up = _highest_edge_rate(rig, board)
    allowed = int(round(_EDGE_MARGIN * rate, -2))
    speed = rate / 2 * config.wheels.mm_per_count
    what = f"This Pi counts {rate:.0f} encoder edges a second, or {speed:.0f} mm/s."
    if kept_up:
        what += " The motors give no more."
    elif min(board.limits.top_speed, config.race_limits.top_speed) > speed:
        return Finding(what, f"Set edge_rate = {allowed} in [board]; runs would now go faster than that.")
    return Finding(f"{what} In [board], edge_rate may be up to {allowed}.")


def _highest_edge_rate(rig: Rig, board: GpioBoard) -> tuple[float, bool]:
    """Speed the wheels up until the Pi drops edges or falls behind.

    Returns the last good edges a second, and whether the Pi kept up with all that the motors give.
    """
    config = rig.config
    good = 0.0
    for tenths in range(2, 11):
        lost_before = board.lost_edges
        volts = config.most_volts * tenths / 10
        counted = []
        for readings in rig.steps(_STEP_SECONDS):
            rig.board.set_volts(volts, volts)
            counted.append((readings.time, sum(readings.counts) if readings.counts else 0))
        began, first = counted[len(counted) // 2]  # by then the wheels are up to speed
        ended, last = counted[-1]
        rate = (last - first) / (ended - began)
        dropped = board.lost_edges > lost_before
        behind = len(counted) < _LEAST_STEPS * config.driving.rate * _STEP_SECONDS
        # Edges that queue up are not lost yet, but the count no longer rises with the volts. At the very
        # top it may be the battery that has no more to give.
        queueing = rate < _LEAST_RISE * good and tenths < 10
        if dropped or behind or queueing:
            return good, False
        good = max(good, rate)
    return good, True
