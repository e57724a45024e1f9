"""The doctor's check of the link to our own firmware."""

from dataclasses import replace

from hal.doctor.finding import Finding
from hal.drivers.link.board import FirmwareBoard
from hal.rig import Rig

# Judgements.
_SECONDS = 2.0
_MOST_LOST = 0.02  # of the frames: a sound cable loses none, though the robot drives with several times this
_OLDEST_SECONDS = 0.08  # that readings may be; from 0.1 they are not steered by


def check_link(rig: Rig, board: FirmwareBoard) -> Finding:
    """Check that few frames are lost either way, and that the readings are fresh."""
    if board.welcome.trouble:
        return Finding(f"The firmware cannot open its {board.welcome.trouble}.", board.welcome.cure)
    before, after = replace(board.counts), board.counts
    ages = sorted(board.tracking.now - readings.time for readings in rig.steps(_SECONDS))
    frames = after.sent - before.sent + after.samples - before.samples
    lost = after.sent_lost - before.sent_lost + after.samples_lost - before.samples_lost
    oldest = ages[int(0.95 * len(ages))]  # but for a few, such as those after an overrun
    what = f"The link lost {lost} of {frames} frames, and its readings were up to {1000 * oldest:.0f} ms old."
    if lost > _MOST_LOST * frames:
        return Finding(what, "Check the cable and its ground, and keep it away from the motors.")
    if oldest > _OLDEST_SECONDS:
        return Finding(what, "That is slow: on Wi-Fi, move nearer the access point or to a quiet channel.")
    return Finding(what)
