"""Noticing a hand that lifts or slides the robot while it stands.

Walls repeat, so the next cell may look just like this one. Only the change itself gives the hand away.
"""

import math
from collections import deque
from collections.abc import Sequence

from hal.estimation.noise import SURE_SIGMAS
from hal.estimation.ranging.ranger import Measurement, Ranger
from hal.model.body import MazeSection
from hal.model.segments import Pose

# Set by judgement, and tried in simulation.
_SAMPLES = 5  # in a row that make a view, so that wild ones make none
_SAMPLES_AT_REST = 2  # that must agree, to show what came into a beam as the robot stopped
_CHANGE = 0.22  # cells by which a reading must change: more than the nudge of a finger on the button
_FAR_CHANGE = 0.3  # beyond a sensor's reach, the share by which it must
_WELL_IN_REACH = 0.85
_ROLLED, _TURNED = 0.4, math.radians(45)  # cells and radians, by the wheels and any gyro
_PAUSE_SECONDS = 0.9  # at rest: time enough for a hand, and more than any look of its own takes
_AFTER_A_PAUSE = 2.0  # cells of driving, within which a slide along a wall comes to light


class _StandingView:
    """What one sensor has seen since the robot came to rest."""

    def __init__(self, ranger: Ranger, pitch: float) -> None:
        self._ranger, self._pitch = ranger, pitch
        self._limit = ranger.steady_reaches * ranger.spec.reach  # the longest reading that is heeded
        self._recent: deque[float] = deque(maxlen=_SAMPLES)
        self._first: list[float] = []  # the readings with which it began, in order of size
        self._first_at_rest: list[float] = []  # the first readings since it stopped; `_first` has older ones

    def add(self, reading: float, standing: bool) -> None:
        """Take a reading in mm."""
        self._recent.append(min(reading, self._limit))
        if not standing:
            self._first, self._first_at_rest = [], []
            return
        if not self._first and len(self._recent) == _SAMPLES:
            self._first = sorted(self._recent)
        if len(self._first_at_rest) < _SAMPLES_AT_REST:
            self._first_at_rest.append(self._recent[-1])

    @property
    def has_receded(self) -> bool:
        """Whether what it saw has gone away. No hand before the sensor can do that."""
        if not self._first:
            return False
        before = self._first[-2]  # the longest may be wild
        needed = min(before + self._least_change(before), self._limit)
        return before < _WELL_IN_REACH * self._limit and min(self._recent) >= needed

    @property
    def has_come_nearer(self) -> bool:
        """Whether it sees something much nearer than it did."""
        if not self._first:
            return False
        before, now = min(self._first[1], max(self._first_at_rest)), max(self._recent)  # one may be wild
        return now + self._least_change(now) < before

    def _least_change(self, reading: float) -> float:
        far = _FAR_CHANGE * reading if reading > self._ranger.farthest else 0.0
        return max(_CHANGE * self._pitch, far) + SURE_SIGMAS * math.sqrt(self._ranger.noise(reading))


class RestWatch:
    """Compares what the robot senses with what it sensed when it came to rest."""

    def __init__(self, rangers: Sequence[Ranger], maze: MazeSection) -> None:
        self._views = {ranger: _StandingView(ranger, maze.cell) for ranger in rangers}
        self._pitch = maze.cell
        self._stood_at: Pose | None = None
        self._has_driven = False  # until then it may still be on its way to the start
        self._last_busy = 0.0
        self._paused_at: Pose | None = None  # until it has come far from there

    def hear(self, measurement: Measurement) -> None:
        """Take a ranger's measurement."""
        self._views[measurement.ranger].add(measurement.sample.reading, standing=self._stood_at is not None)

    def has_been_moved(self, pose: Pose, driving: bool, still: bool) -> bool:
        """Take a step's pose by dead reckoning, and tell whether the robot has been moved since it stopped.

        Something that has come nearer may be a hand that lays the card. That counts only if it is still
        there when the robot is about to be `driving` again.
        """
        stood_at = self._stood_at
        if driving:
            self._stood_at, self._has_driven = None, True
            return stood_at is not None and any(view.has_come_nearer for view in self._views.values())
        if stood_at is None:
            self._stood_at = pose if still and self._has_driven else None
            return False
        ahead, aside, turn = stood_at.offset_of(pose)
        rolled = math.hypot(ahead, aside) > _ROLLED * self._pitch or abs(turn) > _TURNED
        return rolled or any(view.has_receded for view in self._views.values())

    def note_pause(self, now: float, pose: Pose, busy: bool) -> None:
        """Take a step's pose by dead reckoning, and whether the robot drives or looks for its place."""
        if busy:
            self._last_busy = now
        if now - self._last_busy > _PAUSE_SECONDS and self._has_driven:
            self._paused_at = pose
        elif self._paused_at and math.dist(pose[:2], self._paused_at[:2]) > _AFTER_A_PAUSE * self._pitch:
            self._paused_at = None

    @property
    def has_just_paused(self) -> bool:
        """Whether the robot is still near where it stood idle. A slide along a wall shows only then."""
        return self._paused_at is not None

    @property
    def view_has_changed(self) -> bool:
        """Whether the robot stands, and sees something much nearer than when it stopped."""
        return self._stood_at is not None and any(view.has_come_nearer for view in self._views.values())
