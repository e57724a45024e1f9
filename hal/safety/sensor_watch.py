"""Noticing a wall sensor that is silent, stuck or covered, and a robot that sees nothing at all."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from hal.errors import RobotFault
from hal.estimation.range_update import Agreement
from hal.estimation.sensor_models import SensorModel
from hal.model.body import MazeSection
from hal.model.segments import Pose

_SILENCE = 0.3  # seconds without a sample
_REPEATS, _SUSPECT_REPEATS = 20, 8  # equal readings in a row, while moving, of a sensor that is lively:
_LIVELY = 0.6  # the share of its readings that differ from the last
_STEADY_MM = 6.0
_SURE_TURN, _SUSPECT_TURN = math.radians(120), math.radians(80)  # in which no true reading stays steady
_HELD_TURN = math.radians(65)  # one reading of a flat wall stays steady for at most 58°
_BLIND_MISSES, _SUSPECT_MISSES = 3, 10
_MISSES = Agreement.MISSES_A_WALL, Agreement.MISSES_AN_EDGE, Agreement.MOVES_AN_EDGE, Agreement.TOO_NEAR
_AHEAD = 20.0  # degrees within which a sensor looks ahead; any other must see a post
_POSTS_EVERY = 2.2  # so many cells: a thin beam may slip past one
_STEP_SECONDS = 0.05  # the longest that is no stall
_BLIND_SECONDS = 0.2
_CLOSE, _NEAR = 0.6, 0.8  # of what a sensor reads from the centre of a closed cell


@dataclass
class _SensorHistory:
    name: str
    model: SensorModel
    heard: float
    raw: float = math.inf
    repeats: int = 0
    liveliness: float = 0.0
    recent: deque[float] = field(default_factory=lambda: deque([math.inf] * 3, maxlen=3))
    steady_at: float = math.inf
    steady_since: float = 0.0
    """The reading near which it has stayed, and the robot's heading when that began."""
    steady_samples: int = 0
    steady_misses: int = 0
    steady_driven: float = 0.0
    steady_turned: float = 0.0
    """The samples under way, the known walls missed, the mm driven and the radians turned either way,
    meanwhile. A sensor that sees nothing counts as steady."""

    @property
    def reading(self) -> float:
        """mm, with a wild one passed over; infinity if nothing is near."""
        return sorted(self.recent)[1]

    @property
    def looks_ahead(self) -> bool:
        return abs(self.model.spec.angle) <= _AHEAD


class SensorWatch:
    def __init__(self, models: dict[str, SensorModel], maze: MazeSection, now: float) -> None:
        first_due = now + _SILENCE  # the first sample may take longer
        self._records = [_SensorHistory(name, model, first_due) for name, model in models.items()]
        self._maze, self._now, self._last_sight = maze, now, now
        self._pose = self._pose_at_sight = Pose(0, 0, 0)
        self._moving = False

    def hear(self, index: int, raw: float, reading: float, fit: Agreement) -> None:
        """Take a sample, and raise the fault of a sensor that is stuck."""
        record = self._records[index]
        record.heard = self._now
        record.recent.append(reading if reading < record.model.farthest else math.inf)
        reading = record.reading
        if reading < math.inf or (fit is Agreement.AGREES_AT_AN_EDGE and record.recent[-1] < math.inf):
            self._last_sight, self._pose_at_sight = self._now, self._pose
        if abs(reading - record.steady_at) > _STEADY_MM:  # false if both are infinite
            record.steady_at, record.steady_since = reading, self._pose.heading
            record.steady_samples = record.steady_misses = 0
            record.steady_driven = record.steady_turned = 0.0
        record.steady_samples += self._moving
        record.steady_misses += fit in _MISSES

        if raw == record.raw != math.inf:  # infinity is a considered "no echo", and may well repeat
            record.repeats += self._moving
        else:
            record.liveliness += (1 - record.liveliness * (record.repeats + 1)) / (record.repeats + 10)
            record.raw, record.repeats = raw, 0
        if record.repeats >= _SUSPECT_REPEATS and self._is_stuck(record):
            raise RobotFault(
                f"The {record.name} wall sensor is stuck at a raw value of {raw:g}. Check its cable, and "
                "that nothing covers it.",
                causes=[f"{record.name} sensor"],
            )

    def end_step(self, now: float, pose: Pose, moving: bool) -> None:
        """Raise the fault of a sensor that has fallen silent. `pose` is by dead reckoning."""
        driven, turn = math.dist(pose[:2], self._pose[:2]), pose.heading - self._pose.heading
        stalled = max(now - self._now - _STEP_SECONDS, 0)  # nobody was listening
        self._now, self._pose, self._moving = now, pose, moving
        for record in self._records:
            if stalled:
                record.heard += stalled
                record.steady_since += turn
            record.steady_driven += driven
            record.steady_turned += abs(turn)
            if now - record.heard > _SILENCE:
                raise RobotFault(
                    f"The {record.name} wall sensor is silent. Check its cable and its power.",
                    causes=[f"{record.name} sensor"],
                )

    @property
    def suspects(self) -> list[str]:
        """The sensor that may be stuck, covered or unplugged."""
        names = [record.name for record in self._records if self._is_suspect(record)]
        return names if len(names) == 1 else []  # several at once are a robot that is stuck itself

    @property
    def sees_nothing(self) -> bool:
        return self._now - self._last_sight > _BLIND_SECONDS

    @property
    def blind(self) -> bool:
        """Whether the walls and posts have surely gone."""
        if not self.sees_nothing:
            return False
        passed_posts = self.unseen_cells > 1
        if min(record.steady_turned for record in self._records) > (1 if passed_posts else 2) * _SURE_TURN:
            return True
        enough = 1 if passed_posts else _BLIND_MISSES
        return sum(record.steady_misses >= enough for record in self._records) >= 2

    @property
    def held(self) -> bool:
        """Whether the wheels have turned the robot, while every sensor has gone on seeing the same."""
        for record in self._records:
            if (
                record.steady_samples < _SUSPECT_REPEATS
                or abs(self._pose.heading - record.steady_since) < _HELD_TURN
            ):
                return False
        return any(record.steady_at < math.inf for record in self._records)

    @property
    def unseen_cells(self) -> float:
        """How far the robot has come since it saw anything. Posts should pass in every cell."""
        return math.dist(self._pose[:2], self._pose_at_sight[:2]) / self._maze.cell

    @property
    def at_a_wall(self) -> bool:
        return any(map(self._is_close, self._records))

    @property
    def unseeing(self) -> Sequence[str]:
        """The sensors that look ahead and see nothing, though those on both sides see a wall close by."""
        ahead = [record for record in self._records if record.looks_ahead]
        aside = [record for record in self._records if not record.looks_ahead]
        boxed_in = all(self._is_close(record, _NEAR) for record in aside)
        return [record.name for record in ahead if boxed_in and record.reading == math.inf]

    def nose_gap(self, front: float) -> float:
        """The mm to what lies ahead, from a nose that is `front` mm before the axle."""
        ahead = (record for record in self._records if record.looks_ahead)
        return min((record.reading + record.model.spec.x - front for record in ahead), default=math.inf)

    def _is_close(self, record: _SensorHistory, share: float = _CLOSE) -> bool:
        spec, angle = record.model.spec, math.radians(record.model.spec.angle)
        cos, sin = abs(math.cos(angle)), abs(math.sin(angle))
        distance, incidence = min(
            ((self._maze.room - abs(place)) / max(facing, 0.1), facing)
            for place, facing in ((spec.x, cos), (spec.y, sin))
        )
        return record.reading < max(share * distance * record.model.stretch(incidence), record.model.nearest)

    def _is_stuck(self, record: _SensorHistory) -> bool:
        """Whether a raw value that repeats cannot be true."""
        if self._steady_turn(record) > _SURE_TURN:
            return True
        if record.repeats < _REPEATS or record.liveliness <= _LIVELY:
            return False
        if record.model.nearest < record.reading < math.inf:
            return True
        # At either end of its range a sound sensor repeats too, so there the walls must contradict it.
        return (
            record.steady_misses >= _BLIND_MISSES and self.suspects == [record.name] and not self.sees_nothing
        )

    def _is_suspect(self, record: _SensorHistory) -> bool:
        if record.reading == math.inf:
            unseen = not record.looks_ahead and record.steady_driven / self._maze.cell > _POSTS_EVERY
            others = max(other.steady_misses for other in self._records if other is not record)
            missing = record.steady_misses >= max(_SUSPECT_MISSES, 2 * others)
            return unseen or missing or record.steady_turned > 2 * _SURE_TURN
        repeating = record.repeats >= _SUSPECT_REPEATS and record.liveliness > _LIVELY
        if record.steady_misses >= _BLIND_MISSES:
            covered = self._is_close(record, _NEAR) and record.steady_driven > self._maze.room / 2
        else:
            covered = self._is_close(record) and record.steady_driven > self._maze.room
        return repeating or (covered and not self._is_pinned()) or self._steady_turn(record) > _SUSPECT_TURN

    def _is_pinned(self) -> bool:
        """Whether both sides have long been near, as when the wheels spin with the nose against a wall."""
        aside = [record for record in self._records if not record.looks_ahead]
        return all(self._is_close(each, _NEAR) and each.steady_driven > self._maze.room / 3 for each in aside)

    def _steady_turn(self, record: _SensorHistory) -> float:
        """The radians through which the robot has turned while the sensor saw the same thing."""
        return abs(self._pose.heading - record.steady_since) if record.steady_at < math.inf else 0.0
